//! The nearest rows in each chunk to the same queries. The lists merge into those of the whole table.

use std::sync::Arc;

use ndarray::Array2;

use super::plan::LARGE_TABLE;
use super::{Index, nearest_to};
use crate::base::buffer;
use crate::data::chunks::{Chunk, Pass, merge_all, wire, wire_as};
use crate::data::points::Points;
use crate::kernels::geometry::{ColumnScaling, Metric, Space};
use crate::kernels::rows::{Copies, row_hashes};
use crate::{Context, Result};

/// How a row becomes coordinates, alike in every chunk.
#[derive(Clone)]
pub(crate) struct CoordinateMap {
    pub scaling: ColumnScaling,
    pub metric: Metric,
    /// The rounding steps to spread the values over, if any.
    pub steps: Option<Vec<f64>>,
    /// Whether equal rows count as different points.
    pub keeps_repeats: bool,
    pub random_state: u64,
}

impl CoordinateMap {
    pub fn space<'a>(&self, points: &Points<'a>, context: &Context) -> Result<Space<'a>> {
        let over = |points| Space::new(points, Arc::new(self.scaling.clone()), self.metric);
        let Some(steps) = &self.steps else { return Ok(over(points.clone())) };
        if self.keeps_repeats {
            return Ok(over(points.clone()).dithered(steps, self.random_state));
        }
        // A row's place seeds its noise, and copies in different chunks must move alike.
        let hashes = row_hashes(points, context)?;
        Ok(over(points.placed(|row| hashes[row] as usize)?).dithered(steps, self.random_state))
    }
}

/// Queries that each want their `k` nearest rows.
pub(crate) struct QueryBatch {
    pub queries: Array2<f64>,
    pub k: usize,
}

pub(crate) struct Lists {
    pub(crate) mapping: CoordinateMap,
    pub(crate) batches: Vec<QueryBatch>,
}

#[derive(Clone, Copy)]
pub(crate) struct Neighbor {
    distance: f64,
    pub(crate) place: usize,
    /// Equal for rows that count as one.
    identity: u64,
}

wire!(ColumnScaling { columns, offsets, factors, limit, unit });
wire_as!(Metric => String, |metric| metric.name().into(), |name| name.parse());
wire!(CoordinateMap { scaling, metric, steps, keeps_repeats, random_state });
wire!(QueryBatch { queries, k });
wire!(Lists { mapping, batches });
wire!(Neighbor { distance, place, identity });

impl Pass for Lists {
    const STAGE: &'static str = "finding neighbours";
    /// For each batch, a list of one length for each query.
    type Part = Vec<Vec<Neighbor>>;

    fn map(
        &self,
        points: &Points,
        chunk: &mut Chunk,
        context: &Context,
    ) -> Result<Vec<Self::Part>> {
        let mapping = &self.mapping;
        let place = |row: usize| chunk.first_row + points.stored_row(row);
        if mapping.metric.is_angular() {
            mapping.metric.check_rows(&points.placed(place)?, context)?;
        }
        let hashes = row_hashes(points, context)?;
        let (distinct, placed) = match mapping.keeps_repeats {
            true => (buffer::collect(0..points.n_rows())?, &points.placed(place)?),
            false => (Copies::find(points, &hashes, context)?.distinct()?, points),
        };
        let space = mapping.space(placed, context)?;
        let (rows, mut answers) = (distinct, Vec::new());
        if rows.is_empty() {
            return Ok(vec![self.batches.iter().map(|_| Vec::new()).collect()]);
        }
        let searched = match rows.len() == space.n_rows() {
            true => space.clone(),
            false => space.select_rows(buffer::collect(rows.iter().copied())?),
        };
        // An index serves all the batches, but holds a copy of the rows.
        let is_small = rows.len() * space.n_columns() <= LARGE_TABLE;
        let index = is_small.then(|| Index::new(&searched, context)).transpose()?;
        for batch in &self.batches {
            let queries = Space::of_coordinates(Points::new(&batch.queries), mapping.metric);
            let k = batch.k.min(rows.len());
            let found = match &index {
                Some(index) => index.nearest_to(&queries, k, context)?,
                None => nearest_to(&searched, &queries, k, context)?,
            };
            let neighbors = found.distances.iter().zip(&found.indices).map(|(&distance, &row)| {
                let place = place(rows[row]);
                let identity = if mapping.keeps_repeats { place as u64 } else { hashes[rows[row]] };
                Neighbor { distance, place, identity }
            });
            answers.push(buffer::collect(neighbors)?);
        }
        Ok(vec![answers])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<Self::Part>>) -> Result<Self::Part> {
        merge_all(parts, |answers, more| {
            for ((lists, more), batch) in answers.iter_mut().zip(more).zip(&self.batches) {
                *lists = merged(lists, &more, batch)?;
            }
            Ok(())
        })
    }
}

/// Ties go to the earlier row, and `earlier` has the first copy of any row that is in both.
fn merged(earlier: &[Neighbor], later: &[Neighbor], batch: &QueryBatch) -> Result<Vec<Neighbor>> {
    let count = batch.queries.nrows();
    let mut lists = buffer::with_capacity((earlier.len() + later.len()).min(count * batch.k))?;
    for query in 0..count {
        let [mut earlier, mut later] =
            [earlier, later].map(|all| &all[query * (all.len() / count)..][..all.len() / count]);
        let start = lists.len();
        while lists.len() < start + batch.k {
            let is_later =
                |next: &Neighbor| earlier.first().is_none_or(|own| next.distance < own.distance);
            let list = if later.first().is_some_and(is_later) { &mut later } else { &mut earlier };
            let Some(&next) = list.split_off_first() else { break };
            let tied = lists[start..]
                .iter()
                .rev()
                .take_while(|kept: &&Neighbor| kept.distance == next.distance);
            if tied.into_iter().all(|kept| kept.identity != next.identity) {
                lists.push(next);
            }
        }
    }
    Ok(lists)
}
