//! Each column's centre, spread, outliers and rounding.

use crate::base::buffer;
use crate::base::points::Points;
use crate::{Context, Result};

/// A column with fewer values than this is a set of categories, not a rounded measurement.
const FEWEST_MEASURED_LEVELS: usize = 8;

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
}

/// Sorts every column, so give it distinct rows, and a sample of some thousands if there are many.
pub(crate) fn survey_columns(points: &Points, context: &Context) -> Result<Vec<ColumnSurvey>> {
    let work = points.n_rows().saturating_mul(points.n_columns()).saturating_mul(10);
    context.for_work(work).map(0..points.n_columns(), |(values, order), column| {
        let values = buffer::scratch::<f64>(values, points.n_rows())?;
        points.read_column(column, 0, values);
        sort(values, buffer::scratch(order, points.n_rows())?);
        Ok(ColumnSurvey::of_sorted(values))
    })
}

/// An integer in the value's order. Integers sort about twice as fast as floats do with `total_cmp`.
pub(crate) fn sort_key(value: f64) -> i64 {
    flip_negative(value.to_bits() as i64)
}

fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn sort(values: &mut [f64], order: &mut [i64]) {
    order.iter_mut().zip(&*values).for_each(|(key, &value)| *key = sort_key(value));
    order.sort_unstable();
    values
        .iter_mut()
        .zip(&*order)
        .for_each(|(value, &key)| *value = f64::from_bits(flip_negative(key) as u64));
}

impl ColumnSurvey {
    /// Whether the column holds a few categories.
    pub fn is_discrete(&self) -> bool {
        self.levels < FEWEST_MEASURED_LEVELS
    }

    fn of_sorted(values: &mut [f64]) -> Self {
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
        let mut gaps = 0;
        for i in 0..last {
            values[gaps] = width(values[i], values[i + 1]);
            gaps += usize::from(values[gaps] > 0.0);
        }
        let mut survey = Self { median, spread, fences, range, levels: gaps + 1, step: 0.0 };
        if !survey.is_discrete() {
            let (below, &mut typical, _) =
                values[..gaps].select_nth_unstable_by(gaps / 2, f64::total_cmp);
            let evenly_spaced = below.iter().all(|&gap| typical < 1.001 * gap);
            if evenly_spaced || 2 * survey.levels <= count {
                survey.step = typical;
            }
        }
        survey
    }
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
