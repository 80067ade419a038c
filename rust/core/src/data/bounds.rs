//! Each column's least and greatest value, in one pass that also finds non-finite cells.

use super::copy::prefetch_ahead;
use super::points::Points;
use crate::base::buffer;
use crate::base::parallel::{BLOCK_VALUES, blocks};
use crate::base::simd::vectorized;
use crate::{Context, Float, Result};

/// Per-column extremes. Those of row chunks merge.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Bounds {
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    /// Whether no cell was NaN or infinite. NaN is not in the extremes.
    pub finite: bool,
}

impl Bounds {
    fn empty(columns: usize) -> Result<Self> {
        let low = buffer::filled(f64::INFINITY, columns)?;
        Ok(Self { low, high: buffer::filled(f64::NEG_INFINITY, columns)?, finite: true })
    }

    pub fn of(points: &Points, context: &Context) -> Result<Self> {
        if points.is_sparse() {
            Self::of_entries(points, context)
        } else if points.table().is_f32() {
            scan::<f32>(points, context)
        } else {
            scan::<f64>(points, context)
        }
    }

    fn of_entries(points: &Points, context: &Context) -> Result<Self> {
        let width = points.n_columns();
        let new_state = || Ok((Self::empty(width)?, buffer::zeros::<usize>(width)?));
        let context = context.for_work(10 * points.n_rows());
        let mut parts =
            context.fold(blocks(points.n_rows(), 1024), new_state, |(bounds, counts), rows| {
                for row in rows {
                    points.for_each_entry(row, |column, value| {
                        bounds.widen(column, value, value);
                        bounds.finite &= value.is_finite();
                        counts[column] += 1;
                    });
                }
                Ok(())
            })?;
        let (mut bounds, mut counts) = parts.swap_remove(0);
        for (own, own_counts) in parts {
            bounds.merge(&own);
            counts.iter_mut().zip(own_counts).for_each(|(count, own)| *count += own);
        }
        (0..width).filter(|&j| counts[j] < points.n_rows()).for_each(|j| bounds.widen(j, 0.0, 0.0));
        Ok(bounds)
    }

    pub fn merge(&mut self, other: &Self) {
        (0..self.low.len()).for_each(|j| self.widen(j, other.low[j], other.high[j]));
        self.finite &= other.finite;
    }

    pub fn has_infinity(&self) -> bool {
        self.low.contains(&f64::NEG_INFINITY) || self.high.contains(&f64::INFINITY)
    }

    pub fn select(&self, columns: &[usize]) -> Self {
        let pick = |values: &[f64]| columns.iter().map(|&j| values[j]).collect();
        Self { low: pick(&self.low), high: pick(&self.high), finite: self.finite }
    }

    fn widen(&mut self, column: usize, low: f64, high: f64) {
        self.low[column] = self.low[column].min(low);
        self.high[column] = self.high[column].max(high);
    }

    /// Takes in row-major values of the `width` columns that start at `first`.
    fn include<F: Float>(
        &mut self,
        values: &[F],
        first: usize,
        width: usize,
        lanes: &mut Vec<F>,
    ) -> Result<()> {
        // Several narrow rows side by side fill whole vectors.
        let period = if width < 32 { width * 32 } else { width };
        let (low, high) = buffer::scratch(lanes, 2 * period)?.split_at_mut(period);
        low.fill(F::of(f64::INFINITY));
        high.fill(F::of(f64::NEG_INFINITY));
        self.finite &= vectorized!(_ => widen_lanes(values, low, high));
        for (low, high) in low.chunks(width).zip(high.chunks(width)) {
            (0..width).for_each(|j| self.widen(first + j, low[j].wide(), high[j].wide()));
        }
        Ok(())
    }
}

#[inline(always)]
fn widen_lanes<F: Float>(values: &[F], low: &mut [F], high: &mut [F]) -> bool {
    let mut finite = true;
    for chunk in values.chunks(low.len()) {
        // A long row would ask for more than the cache can take in at once.
        prefetch_ahead(&chunk[..chunk.len().min(256)]);
        for ((&x, low), high) in chunk.iter().zip(&mut *low).zip(&mut *high) {
            *low = if x < *low { x } else { *low };
            *high = if x > *high { x } else { *high };
            finite &= x.abs() < F::of(f64::INFINITY);
        }
    }
    finite
}

fn scan<F: Float>(points: &Points, context: &Context) -> Result<Bounds> {
    const COLUMN_STRIP_ROWS: usize = 4096;
    let width = points.n_columns();
    let by_column = points.is_column_major();
    let step = if by_column { COLUMN_STRIP_ROWS } else { (BLOCK_VALUES / width).max(16) };
    let parts = context.for_work(points.n_rows().saturating_mul(width) / 4).fold(
        blocks(points.n_rows(), step),
        || Ok((Bounds::empty(width)?, Vec::<F>::new(), Vec::new())),
        |(bounds, staged, lanes), rows| {
            if !by_column {
                return bounds.include(points.rows(rows, staged)?, 0, width, lanes);
            }
            (0..width).try_for_each(|column| {
                bounds.include(points.column(column, rows.clone(), staged)?, column, 1, lanes)
            })
        },
    )?;
    let mut bounds = Bounds::empty(width)?;
    parts.iter().for_each(|(part, ..)| bounds.merge(part));
    Ok(bounds)
}
