//! How many cells of each column are missing.

use super::points::Points;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::{Context, Result};

const COLUMN_STRIP_ROWS: usize = 4096;

/// The number of NaN in each column.
pub(crate) fn count_gaps(points: &Points, context: &Context) -> Result<Vec<usize>> {
    if points.is_sparse() {
        let mut counts = buffer::zeros(points.n_columns())?;
        for row in 0..points.n_rows() {
            points.for_each_entry(row, |column, x| counts[column] += usize::from(x.is_nan()));
        }
        return Ok(counts);
    }
    let (width, by_column) = (points.n_columns(), points.is_column_major());
    let step = if by_column { COLUMN_STRIP_ROWS } else { rows_per_block(width) };
    let parts = context.for_work(points.n_rows().saturating_mul(width) / 4).fold(
        blocks(points.n_rows(), step),
        || Ok((buffer::zeros::<usize>(width)?, Vec::<f64>::new())),
        |(counts, staged), rows| {
            if by_column {
                for (column, count) in counts.iter_mut().enumerate() {
                    let values = points.column(column, rows.clone(), staged)?;
                    *count += vectorized!(_ => values.iter().filter(|x| x.is_nan()).count());
                }
            } else {
                let values = points.rows(rows, staged)?;
                vectorized!(_ => add_gaps(values, counts));
            }
            Ok(())
        },
    )?;
    buffer::collect((0..width).map(|j| parts.iter().map(|(counts, _)| counts[j]).sum()))
}

#[inline(always)]
fn add_gaps(rows: &[f64], counts: &mut [usize]) {
    for row in rows.chunks_exact(counts.len()) {
        for (count, x) in counts.iter_mut().zip(row) {
            *count += usize::from(x.is_nan());
        }
    }
}
