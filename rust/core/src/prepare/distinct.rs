//! A table's distinct rows, and an order of them that their places do not affect.

use std::cmp::Ordering;

use crate::data::points::Points;
use crate::kernels::rows::{Copies, row_hashes, sample_key, sort_key};
use crate::{Context, Result};

pub(crate) struct DistinctRows {
    /// Each row's first copy.
    pub first: Vec<u32>,
    /// The first copies: by value if `is_sorted`, and otherwise ascending until they are `shuffled`.
    pub rows: Vec<usize>,
    /// Few rows are known by their rank, which units and offsets do not affect either.
    pub is_sorted: bool,
    /// What each first copy is known by: that rank, or a hash of its contents.
    pub identities: Vec<u64>,
}

impl DistinctRows {
    /// Up to `most_sorted` distinct rows are sorted by value.
    pub fn find(points: &Points, most_sorted: usize, context: &Context) -> Result<Self> {
        let identities = row_hashes(points, context)?;
        let copies = Copies::find(points, &identities, context)?;
        let rows =
            context.positions(copies.first.len(), |row| copies.first[row] as usize == row)?;
        let is_sorted = rows.len() <= most_sorted;
        let mut found = Self { first: copies.first, rows, is_sorted, identities };
        if is_sorted {
            found.rows = found.sorted_by(|row| order_key(points, row, 0), points, context)?;
            (0..).zip(&found.rows).for_each(|(rank, &row)| found.identities[row] = rank);
        }
        Ok(found)
    }

    /// A random number for a first copy, which depends on the table's contents alone.
    pub fn key(&self, row: usize, random_state: u64) -> u64 {
        sample_key(self.identities[row], random_state)
    }

    /// Puts the rows into the order of their keys, unless they are sorted by value.
    pub fn shuffle(&mut self, points: &Points, random_state: u64, context: &Context) -> Result<()> {
        if !self.is_sorted {
            let key = |row| self.key(row, random_state) as i64 ^ i64::MIN;
            self.rows = self.sorted_by(key, points, context)?;
        }
        Ok(())
    }

    /// For each first copy, the total weight of the rows with its contents. 0 for a repeat.
    pub fn totals(
        &self,
        weight: impl Fn(usize) -> f64 + Sync,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let (len, is_repeat) = (self.first.len(), |row: usize| self.first[row] as usize != row);
        let mut totals =
            context.tabulate(len, |row| if is_repeat(row) { 0.0 } else { weight(row) })?;
        for row in context.positions(len, is_repeat)? {
            totals[self.first[row] as usize] += weight(row);
        }
        Ok(totals)
    }

    fn sorted_by(
        &self,
        key: impl Fn(usize) -> i64 + Sync,
        points: &Points,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let mut keyed = context.tabulate(self.rows.len(), |i| (key(self.rows[i]), self.rows[i]))?;
        context.sort_by(&mut keyed, &|a, b| a.0.cmp(&b.0))?;
        for tied in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
            tied.sort_unstable_by(|a, b| by_value(points, a.1, b.1));
        }
        context.tabulate(keyed.len(), |i| keyed[i].1)
    }
}

/// Sorts as the cell does, with gaps last.
fn order_key(points: &Points, row: usize, column: usize) -> i64 {
    let value = points.value(row, column);
    if value.is_nan() { i64::MAX } else { sort_key(value + 0.0) }
}

fn by_value(points: &Points, a: usize, b: usize) -> Ordering {
    let compare = |j| order_key(points, a, j).cmp(&order_key(points, b, j));
    (0..points.n_columns()).map(compare).find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
}
