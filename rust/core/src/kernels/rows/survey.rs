//! Each column's centre, spread, outliers and rounding.

use super::sort::{sort_floats, sorting_room};
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::kernels::linalg::{Eight, LANES};
use crate::{Context, Result};

/// A column with fewer values than this is a set of categories, not a rounded measurement.
pub(crate) const FEWEST_MEASURED_LEVELS: usize = 8;
/// Unrounded values hardly ever have so many gaps that equal the least.
const FEWEST_RECURRENCES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ColumnSurvey {
    pub median: f64,
    /// The width of the central 90%, or the whole range where that is zero.
    pub spread: f64,
    /// Values beyond these, two spreads outside the central 90%, are outliers.
    pub fences: (f64, f64),
    /// The least and greatest value inside the fences.
    pub range: (f64, f64),
    /// The number of different values.
    pub levels: usize,
    /// The typical gap between values if the column is rounded, and otherwise 0.
    pub step: f64,
    /// The least gap between values if it recurs, and otherwise 0. It shows rounding so fine that
    /// few of the steps are filled.
    pub fine_step: f64,
}

/// Sorts a copy of every column, so give it distinct rows, and a sample of some thousands if there are many.
pub(crate) fn survey_columns(points: &Points, context: &Context) -> Result<Vec<ColumnSurvey>> {
    let work = points.n_rows().saturating_mul(points.n_columns()).saturating_mul(10);
    // An odd number of cache lines, so that a row spreads over the cache's sets.
    let (n_rows, stride) = (points.n_rows(), (points.n_rows().div_ceil(LANES) | 1) * LANES);
    // Strips stay in the cache, and use the whole of the cache lines that a row brings.
    let fewest = if points.is_column_major() { 1 } else { LANES };
    let strips = blocks(points.n_columns(), rows_per_block(stride).next_multiple_of(fewest));
    let strips = context.for_work(work).map(strips, |(staged, room), columns| {
        let room = buffer::scratch(room, sorting_room(n_rows))?;
        let staged = buffer::scratch::<f64>(staged, stride * columns.len())?;
        points.read_some_columns(0..n_rows, columns, stride, staged);
        buffer::collect(staged.chunks_mut(stride).map(|values| {
            sort_floats(&mut values[..n_rows], room);
            ColumnSurvey::of_sorted(&mut values[..n_rows], room)
        }))
    })?;
    buffer::collect(strips.into_iter().flatten())
}

/// A survey from means and deviations, for a table too wide to sort. It sees no rounding or outliers.
/// `bounds` hold all of the points.
pub(crate) fn survey_moments(
    points: &Points,
    bounds: &Bounds,
    context: &Context,
) -> Result<Vec<ColumnSurvey>> {
    /// The central 90% of a normal variable spans this many standard deviations.
    const SPREAD_IN_DEVIATIONS: f64 = 3.29;
    const STRIP: usize = 1024;
    const STRIDE: usize = STRIP + LANES;
    let (n_rows, band) = (points.n_rows(), if points.is_column_major() { 32 } else { 1 });
    let strips = context.map(blocks(points.n_columns(), STRIP), |staged, columns| {
        let staged = buffer::scratch::<f64>(staged, band * STRIDE)?;
        // Values are taken from the first row's, as shares of the range, so that squares stay finite.
        let [mut firsts, mut factors, mut sums, mut squares] = [[0.0; STRIP]; 4];
        points.read_part(0..1, columns.clone(), STRIP, &mut firsts);
        for (factor, j) in factors.iter_mut().zip(columns.clone()) {
            *factor = (bounds.high[j] / 2.0 - bounds.low[j] / 2.0).max(f64::MIN_POSITIVE).recip();
        }
        for rows in blocks(n_rows, band) {
            points.read_part(rows.clone(), columns.clone(), STRIDE, staged);
            vectorized!(_ => for row in &staged.as_chunks::<STRIDE>().0[..rows.len()] {
                for j in 0..STRIP {
                    let share = (0.5 * row[j] - 0.5 * firsts[j]) * factors[j];
                    (sums[j], squares[j]) = (sums[j] + share, squares[j] + share * share);
                }
            });
        }
        buffer::collect((0..columns.len()).map(|j| {
            let (mean, half_range) = (sums[j] / n_rows as f64, factors[j].recip());
            let deviation = (squares[j] / n_rows as f64 - mean * mean).max(0.0).sqrt();
            let spread = (2.0 * SPREAD_IN_DEVIATIONS * deviation * half_range).min(f64::MAX);
            let median = firsts[j] + mean * half_range + mean * half_range;
            let (fences, range) =
                ((f64::MIN, f64::MAX), (median - spread / 2.0, median + spread / 2.0));
            ColumnSurvey {
                median,
                spread,
                fences,
                range,
                levels: n_rows,
                step: 0.0,
                fine_step: 0.0,
            }
        }))
    })?;
    let mut surveys = buffer::with_capacity(points.n_columns())?;
    strips.iter().for_each(|strip| surveys.extend_from_slice(strip));
    Ok(surveys)
}

impl ColumnSurvey {
    /// The length of `range`.
    pub fn width(&self) -> f64 {
        (self.range.1 - self.range.0).min(f64::MAX)
    }

    /// Whether the column holds a few categories.
    pub fn is_discrete(&self) -> bool {
        self.levels < FEWEST_MEASURED_LEVELS
    }

    fn of_sorted(values: &mut [f64], room: &mut [Eight]) -> Self {
        let (count, last) = (values.len(), values.len() - 1);
        let width = |low: f64, high: f64| (high - low).min(f64::MAX);
        // With few rows the 5% point still steps past the most extreme one.
        let tail = (last / 20).max(usize::from(count >= 10));
        let (low, high) = match (values[tail], values[last - tail]) {
            (low, high) if low < high => (low, high),
            _ => (values[0], values[last]),
        };
        let (median, spread) = (values[last / 2], width(low, high));
        let fences = (low - 2.0 * spread, high + 2.0 * spread);
        let range = (
            values[values.partition_point(|&x| x < fences.0)],
            values[values.partition_point(|&x| x <= fences.1) - 1],
        );
        let (n_gaps, least, n_least) = vectorized!(_ => into_gaps(values));
        let (levels, fine_step) =
            (n_gaps + 1, if n_least >= FEWEST_RECURRENCES { least } else { 0.0 });
        let mut survey = Self { median, spread, fences, range, levels, step: 0.0, fine_step };
        let evenly_spaced = n_least > n_gaps / 2;
        if !survey.is_discrete() && (evenly_spaced || 2 * survey.levels <= count) {
            let mut kept = 0;
            for next in 0..last {
                values[kept] = values[next];
                kept += usize::from(values[kept] > 0.0);
            }
            sort_floats(&mut values[..n_gaps], room);
            survey.step = values[n_gaps / 2];
        }
        survey
    }
}

/// Overwrites sorted values with the gaps between them. Returns how many are not zero, the least of
/// those, and how many are about as small.
#[inline(always)]
fn into_gaps(values: &mut [f64]) -> (usize, f64, usize) {
    let (last, mut least, mut n_gaps) = (values.len() - 1, u64::MAX, 0);
    for i in 0..last {
        let gap = (values[i + 1] - values[i]).abs();
        values[i] = if gap < f64::MAX { gap } else { f64::MAX };
        // Zero wraps round to the greatest.
        least = least.min(values[i].to_bits().wrapping_sub(1));
        n_gaps += usize::from(gap > 0.0);
    }
    let least = f64::from_bits(least.wrapping_add(1));
    let is_least = |&gap: &f64| usize::from((gap > 0.0) & (gap < 1.01 * least));
    (n_gaps, least, values[..last].iter().map(is_least).sum())
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn rounding_categories_and_outliers_are_told_apart() {
        let mut x = Array2::from_shape_fn((200, 3), |(i, j)| {
            [(i % 20) as f64 / 4.0 - 2.0, (i % 3) as f64, (i as f64).sin()][j]
        });
        x[(7, 2)] = 1e6;
        let survey = survey_columns(&Points::new(&x), &Context::new()).unwrap();
        assert_eq!((survey[0].step, survey[0].levels, survey[0].range), (0.25, 20, (-2.0, 2.75)));
        assert!(survey[1].is_discrete() && survey[1].step == 0.0);
        assert!(survey[2].step == 0.0 && survey[2].range.1 <= 1.0);
    }
}
