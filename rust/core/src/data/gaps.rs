//! How many cells of each column are missing.

use super::points::Points;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::{Context, Result, Table};

const COLUMN_STRIP_ROWS: usize = 4096;

/// The number of NaN in each column.
pub(crate) fn count_gaps(points: &Points, context: &Context) -> Result<Vec<usize>> {
    if let Some(chunked) = points.table().chunks() {
        let columns = (0..points.n_columns()).map(|j| points.original_column(j));
        return buffer::collect(columns.map(|column| chunked.n_gaps(column)));
    }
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

/// The emptiest columns, as few as must go for half of the rows to be complete. It serves the methods
/// that need complete rows.
///
/// ```
/// let x = datapith::ndarray::array![[1.0, f64::NAN], [2.0, f64::NAN], [f64::NAN, 3.0]];
/// assert_eq!(datapith::costly_columns(&x, &datapith::Context::new())?, [1]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn costly_columns<'a>(table: impl Into<Table<'a>>, context: &Context) -> Result<Vec<usize>> {
    let points = Points::new(table);
    points.table().check_readable()?;
    let (gaps, n_rows) = (count_gaps(&points, context)?, points.n_rows());
    let mut order = buffer::collect((0..gaps.len()).filter(|&j| gaps[j] > 0))?;
    order.sort_by_key(|&j| gaps[j]);
    let (mut complete, mut costly) = (buffer::collect(0..n_rows)?, Vec::new());
    for column in order {
        context.check()?;
        let has_value = |row: &usize| !points.value(*row, column).is_nan();
        if 2 * complete.iter().copied().filter(has_value).count() < n_rows {
            costly.push(column);
        } else {
            complete.retain(has_value);
        }
    }
    costly.sort_unstable();
    Ok(costly)
}

#[inline(always)]
fn add_gaps(rows: &[f64], counts: &mut [usize]) {
    for row in rows.chunks_exact(counts.len()) {
        for (count, x) in counts.iter_mut().zip(row) {
            *count += usize::from(x.is_nan());
        }
    }
}
