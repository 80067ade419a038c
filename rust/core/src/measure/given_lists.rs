//! Neighbours that the caller has found already, in place of a table.

use ndarray::ArrayView2;

use super::neighborhoods::Neighborhoods;
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::data::validate::check_shape;
use crate::kernels::geometry::Metric;
use crate::kernels::neighbors::Nearest;
use crate::prepare::{Repeats, Standardize};
use crate::{DistanceOptions, Result, Table};

/// A neighbour within this share of the farthest one's distance is a copy but for round-off.
pub(crate) const SAME_POINT: f64 = 1e-6;

/// Each row's neighbours from the nearest outwards, as `nearest_neighbors` returns them.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct NeighborLists<'a> {
    /// The distances. A list that starts with NaN is passed over.
    pub distances: ArrayView2<'a, f64>,
    /// The neighbours' positions. `None` if the lists are those of queries from elsewhere.
    pub indices: Option<ArrayView2<'a, usize>>,
    /// Under the cosine metric the distances are 1 − cos.
    pub metric: Metric,
}

/// What an estimator from neighbours reads. Anything that becomes a [`Table`] becomes this, and so
/// does a reference to the result of `nearest_neighbors`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there is one for each call, and it is `Copy`")]
pub enum TableOrLists<'a> {
    /// Rows, whose neighbours are yet to be found.
    Table(Table<'a>),
    /// The neighbours alone.
    Lists(NeighborLists<'a>),
}

impl<'a, T: Into<Table<'a>>> From<T> for TableOrLists<'a> {
    fn from(table: T) -> Self {
        Self::Table(table.into())
    }
}

impl<'a> From<NeighborLists<'a>> for TableOrLists<'a> {
    fn from(lists: NeighborLists<'a>) -> Self {
        Self::Lists(lists)
    }
}

impl<'a> NeighborLists<'a> {
    /// Lists from any search, such as an approximate one. No row may be in its own list.
    pub fn new(
        distances: ArrayView2<'a, f64>,
        indices: Option<ArrayView2<'a, usize>>,
        metric: Metric,
    ) -> Self {
        Self { distances, indices, metric }
    }

    /// Refuses lists that no search could have made, or that are shorter than `wanted`.
    pub(crate) fn check(&self, wanted: usize) -> Result<()> {
        let (count, k) = self.distances.dim();
        check_shape((count, k))?;
        ensure_input!(
            k >= wanted,
            "the estimate needs {wanted} neighbours of each row, but the lists hold {k}; find more"
        );
        ensure_input!(
            self.indices.is_none_or(|indices| indices.dim() == (count, k)),
            "the distances and the indices of neighbours must have one shape"
        );
        for (row, list) in self.distances.outer_iter().enumerate() {
            let is_known = |indices: ArrayView2<usize>| {
                let is_row = |&j: &usize| j < count && !self.distances[(j, 0)].is_nan();
                indices.row(row).iter().all(is_row)
            };
            let is_in_order = list[0] >= 0.0 && list.iter().is_sorted() && list[k - 1].is_finite();
            ensure_input!(
                list[0].is_nan() || is_in_order && self.indices.is_none_or(is_known),
                "the neighbours of row {row} must be among the {count} rows, at finite distances \
                 that are not negative, and in order from the nearest outwards"
            );
        }
        Ok(())
    }
}

/// The lists without the rows that repeat others, which leaves some of them shorter.
pub(crate) struct DistinctLists {
    /// Distances are lengths, so under the cosine metric they are chords. Positions are the caller's.
    lists: Nearest,
    lengths: Vec<usize>,
    /// Each row's first copy.
    first: Vec<usize>,
    /// The first copies that have a list, in ascending order.
    pub rows: Vec<usize>,
}

impl DistinctLists {
    /// `wanted` is the least length that will do.
    pub fn of(given: NeighborLists, wanted: usize, options: &DistanceOptions) -> Result<Self> {
        let problem = "has no effect on neighbours that are found already; apply it to the search";
        ensure_option!(options.theiler == 0, "theiler", "{problem}");
        ensure_option!(options.standardize != Standardize::Always, "standardize", "{problem}");
        ensure_option!(
            [Metric::Euclidean, given.metric].contains(&options.metric),
            "metric",
            "{problem}"
        );
        given.check(wanted)?;
        let (count, k) = given.distances.dim();
        let distance =
            |row: usize, rank: usize| given.metric.length_of(given.distances[(row, rank)]);
        let n_copies = |row: usize| {
            (0..k).take_while(|&j| distance(row, j) <= SAME_POINT * distance(row, k - 1)).count()
        };
        let index = |row: usize, rank: usize| given.indices.map_or(row, |all| all[(row, rank)]);
        let mut first = buffer::collect(0..count)?;
        for row in 0..count {
            first[row] = first[(0..n_copies(row)).map(|j| index(row, j)).fold(row, usize::min)];
        }
        let rows = (0..count).filter(|&row| first[row] == row && !distance(row, 0).is_nan());
        let (rows, mut lengths) = (buffer::collect(rows)?, buffer::zeros(count)?);
        let mut lists = Nearest::new(count, k)?;
        for &row in &rows {
            for rank in (n_copies(row)..k).filter(|&j| first[index(row, j)] == index(row, j)) {
                let to = (row, lengths[row]);
                (lists.distances[to], lists.indices[to]) = (distance(row, rank), index(row, rank));
                lengths[row] += 1;
            }
        }
        Ok(Self { lists, lengths, first, rows })
    }

    pub fn repeats(&self) -> Repeats {
        Repeats::exact(self.first.iter().enumerate().filter(|(row, first)| row != *first).count())
    }

    /// The distances from any of the caller's rows.
    pub fn distances(&self, row: usize) -> &[f64] {
        &self.lists.list(self.first[row]).0[..self.lengths[self.first[row]]]
    }

    /// The length that enough lists have to stand for all.
    pub fn most_neighbors(&self) -> usize {
        let enough = self.rows.len().div_ceil(10).max(1);
        let reach = |k: usize| self.lengths.iter().filter(|&&length| length >= k).count();
        (1..=self.lists.k()).rev().find(|&k| reach(k) >= enough).unwrap_or(0)
    }

    /// The lists that hold `k` neighbours. Positions count among `rows`.
    pub fn neighborhoods(&self, k: usize) -> Result<Neighborhoods> {
        let is_long = |&place: &usize| self.lengths[self.rows[place]] >= k;
        let queries = buffer::collect((0..self.rows.len()).filter(is_long))?;
        let (mut nearest, mut places) =
            (Nearest::new(queries.len(), k)?, buffer::zeros(self.first.len())?);
        self.rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        for (query, &place) in queries.iter().enumerate() {
            let (distances, indices) = self.lists.list(self.rows[place]);
            for rank in 0..k {
                nearest.distances[(query, rank)] = distances[rank];
                nearest.indices[(query, rank)] = places[indices[rank]];
            }
        }
        Ok(Neighborhoods { queries, nearest })
    }
}
