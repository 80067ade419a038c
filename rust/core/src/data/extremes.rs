//! Cells so large that distances between the other rows vanish beside them.

use super::validate::Validated;
use crate::base::error::ensure_input;
use crate::{Context, Float, Result};

/// No measurement is this large, but the codes that map files keep for missing values are.
const EXTREME: f64 = 1e30;
const SAMPLED_ROWS: usize = 33;

impl Validated<'_> {
    /// Fails if the squares of ordinary differences and of the largest cell do not both fit in `F`.
    pub fn refuse_extreme_cell<F: Float>(&self, context: &Context) -> Result<()> {
        let (points, bounds) = (&self.points, &self.bounds);
        let varying = (0..points.n_columns()).filter(|&j| bounds.low[j] < bounds.high[j]);
        let ends = varying.flat_map(|j| [(j, bounds.low[j]), (j, bounds.high[j])]);
        let largest = ends.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
        let Some((column, value)) = largest.filter(|end| end.1.abs() >= EXTREME) else {
            return Ok(());
        };
        let (n_rows, most_ratio) =
            (points.n_rows(), if size_of::<F>() == 4 { 1e26 } else { 1e280 });
        let some = points
            .take_rows((0..n_rows).step_by(n_rows.div_ceil(SAMPLED_ROWS)).collect(), context)?;
        let is_lost = |row: usize| {
            let gaps =
                (0..some.n_columns()).map(|j| (some.value(row, j) - some.value(row - 1, j)).abs());
            let gap = gaps.fold(0.0, f64::max);
            gap > 0.0 && gap < value.abs() / most_ratio
        };
        let place = || {
            let mut rows = 0..if points.is_chunked() { 0 } else { n_rows };
            let row = rows.find(|&row| points.value(row, column) == value);
            row.map(|row| format!("row {}, ", points.original_row(row))).unwrap_or_default()
        };
        ensure_input!(
            !(1..some.n_rows()).any(is_lost),
            "{}{} is {value:.3e}, so large that distances between other rows vanish beside it; if it marks a missing value, make it NaN and pass nan_policy=\"omit\"",
            place(),
            points.label(&[column])
        );
        Ok(())
    }
}
