//! Vectorised copies out of a table that lies in one piece, in any number type.

use std::ops::Range;

use super::points::Points;
use super::simd::{prefetch, vectorized};
use super::table::{Number, with_view};
use crate::Float;

impl Points<'_> {
    /// Fills `out` with whole rows from `first_row` on, if that is how they lie. Says whether it did.
    pub fn convert_rows<F: Float>(&self, first_row: usize, out: &mut [F]) -> bool {
        let first = first_row * self.n_columns();
        self.is_whole()
            && with_view!(&self.table.values, view => view.as_slice().is_some_and(|values| {
                vectorized!(_ => convert(&values[first..], out));
                true
            }))
    }

    /// Starts a run of `RUN` values in `out` with the `rows` of each column from `first_column` on,
    /// if the table lies by columns. Says whether it did.
    pub fn convert_columns<F: Float, const RUN: usize>(
        &self,
        rows: Range<usize>,
        first_column: usize,
        out: &mut [[F; RUN]],
    ) -> bool {
        let (step, len) = (self.n_rows(), rows.len());
        let first = first_column * step + rows.start;
        self.is_whole()
            && with_view!(&self.table.values, view => view.t().to_slice().is_some_and(|values| {
                vectorized!(_ => convert_runs(&values[first..], step, len, out));
                true
            }))
    }

    fn is_whole(&self) -> bool {
        self.rows.is_none() && self.columns.is_none()
    }
}

#[inline(always)]
fn convert<T: Number, F: Float>(values: &[T], out: &mut [F]) {
    out.iter_mut().zip(values).for_each(|(x, value)| *x = F::of(value.as_f64()));
}

#[inline(always)]
fn convert_runs<T: Number, F: Float, const RUN: usize>(
    values: &[T],
    step: usize,
    len: usize,
    out: &mut [[F; RUN]],
) {
    for (i, out) in out.iter_mut().enumerate() {
        let column = &values[i * step..];
        match column[..len].first_chunk::<RUN>() {
            Some(run) => convert(run, out),
            None => convert(&column[..len], out),
        }
        // The processor does not follow this many streams by itself.
        for line in 0..size_of::<[T; RUN]>().div_ceil(64) {
            prefetch(column, RUN + line * 64 / size_of::<T>());
        }
    }
}
