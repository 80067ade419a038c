//! The map from a table's numbers to coordinates whose squares neither overflow nor vanish.

use std::sync::Arc;

use super::metric::Metric;
use super::space::Space;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::data::table::Number;

/// The squares of differences between such values still add up over the widest table.
const LARGEST_EXACT: f64 = 1e149;
/// Below this magnitude a table is enlarged, so that the squares of its small gaps stay normal.
const SMALLEST_EXACT: f64 = 1e-30;

/// Coordinate `j` of a row is `(row[columns[j]] - offsets[j]) * factors[j]`, kept within `±limit`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ColumnScaling {
    /// Positions in the caller's table.
    pub columns: Vec<usize>,
    pub offsets: Vec<f64>,
    pub factors: Vec<f64>,
    pub limit: f64,
    /// A distance between coordinates, times this, is the distance to report.
    pub unit: f64,
}

impl ColumnScaling {
    /// Takes the numbers as given: at most it multiplies them all by a power of two, which is exact.
    /// `bounds` must cover every row that it will be applied to.
    pub fn exact(points: &Points, bounds: &Bounds, metric: Metric) -> Self {
        let shifts = metric.has_units();
        let ends = || bounds.low.iter().zip(&bounds.high);
        let offsets: Vec<f64> =
            ends().map(|(low, high)| if shifts && low == high { *low } else { 0.0 }).collect();
        let largest = (ends().zip(&offsets))
            .map(|((low, high), offset)| (low - offset).abs().max((high - offset).abs()))
            .fold(0.0, f64::max);
        let factor = match largest {
            _ if !shifts => 1.0,
            ..SMALLEST_EXACT => reciprocal_power_of_two(largest),
            LARGEST_EXACT.. => reciprocal_power_of_two(largest / LARGEST_EXACT),
            _ => 1.0,
        };
        Self {
            columns: (0..points.n_columns()).map(|j| points.original_column(j)).collect(),
            factors: vec![factor; offsets.len()],
            offsets,
            limit: f64::MAX,
            unit: 1.0 / factor,
        }
    }

    /// The space of other rows, whose table has the columns of the one that this was fitted to.
    /// `points` must hold all of those columns.
    pub fn apply<'a>(&self, points: &Points<'a>, metric: Metric) -> Space<'a> {
        let points = if self.columns.iter().copied().eq(0..points.n_columns()) {
            points.clone()
        } else {
            points.select_columns(self.columns.clone())
        };
        Space::new(points, Arc::new(self.clone()), metric)
    }

    /// Turns whole rows of values, one for each of `columns`, into coordinates.
    #[inline(always)]
    pub fn transform(&self, rows: &mut [f64]) {
        const NARROW: usize = 16;
        const TOGETHER: usize = 16;
        let (width, limit) = (self.offsets.len(), self.limit);
        let (mut offsets, mut factors) = (&self.offsets[..], &self.factors[..]);
        let mut repeated;
        if width < NARROW && rows.len() >= 4 * TOGETHER * width {
            // Several narrow rows side by side fill whole vectors.
            repeated = [[0.0; NARROW * TOGETHER]; 2];
            for (i, j) in (0..TOGETHER * width).zip((0..width).cycle()) {
                (repeated[0][i], repeated[1][i]) = (offsets[j], factors[j]);
            }
            (offsets, factors) = (&repeated[0][..TOGETHER * width], &repeated[1][..]);
        }
        for values in rows.chunks_mut(offsets.len()) {
            for ((x, offset), factor) in values.iter_mut().zip(offsets).zip(factors) {
                *x = within((*x - offset) * factor, limit);
            }
        }
    }

    /// Writes the coordinates of one row of values.
    #[inline(always)]
    pub fn transform_into<T: Number>(&self, row: &[T], out: &mut [f64]) {
        let (limit, maps) = (self.limit, self.offsets.iter().zip(&self.factors));
        for ((to, x), (offset, factor)) in out.iter_mut().zip(row).zip(maps) {
            *to = within((x.as_f64() - offset) * factor, limit);
        }
    }

    /// Turns a part of a row, from the column `first` on, into coordinates.
    #[inline(always)]
    pub fn transform_part(&self, first: usize, values: &mut [f64]) {
        let (limit, maps) = (self.limit, self.offsets[first..].iter().zip(&self.factors[first..]));
        for (x, (offset, factor)) in values.iter_mut().zip(maps) {
            *x = within((*x - offset) * factor, limit);
        }
    }

    /// Turns values of one column into coordinates.
    #[inline(always)]
    pub fn transform_column(&self, column: usize, values: &mut [f64]) {
        let (offset, factor, limit) = (self.offsets[column], self.factors[column], self.limit);
        for x in values {
            *x = within((*x - offset) * factor, limit);
        }
    }
}

#[inline(always)]
fn within(x: f64, limit: f64) -> f64 {
    let x = if x > limit { limit } else { x };
    if x < -limit { -limit } else { x }
}

/// The power of two that takes `size` into [1, 2), as far as a normal number can. 1 for zero.
pub(crate) fn reciprocal_power_of_two(size: f64) -> f64 {
    if size == 0.0 { 1.0 } else { libm::scalbn(1.0, -libm::ilogb(size).clamp(-1022, 1022)) }
}
