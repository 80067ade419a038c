//! Reading values of any number type as `f64` with the widest vectors, where they lie in one piece.

use std::ops::Range;

use ndarray::ArrayView2;

use super::buffer;
use super::parallel::blocks;
use super::points::Points;
use super::simd::vectorized;
use super::table::{Number, with_view};
use crate::Result;

#[inline(always)]
fn widen<T: Number>(values: &[T], out: &mut [f64]) {
    for (to, value) in out.iter_mut().zip(values) {
        *to = value.as_f64();
    }
}

impl Points<'_> {
    /// As `read_rows`.
    pub fn widen_rows(&self, first_row: usize, out: &mut [f64]) {
        let width = self.n_columns();
        if let (Some(rows), None) = (&self.rows, &self.columns) {
            with_view!(&self.table.values, view => if let Some(all) = view.to_slice() {
                return vectorized!(_ => for (out, row) in out.chunks_exact_mut(width).zip(&rows[first_row..]) {
                    widen(&all[row * width..], out);
                });
            });
        }
        if !self.convert_rows(first_row, out) {
            self.read_rows(first_row, out);
        }
    }

    /// As `read_column`.
    pub fn widen_column(&self, column: usize, first_row: usize, out: &mut [f64]) {
        with_view!(&self.table.values, view => {
            let line = view.column(self.original_column(column));
            if let Some(all) = line.to_slice().filter(|_| self.rows.is_none()) {
                return vectorized!(_ => widen(&all[first_row..], out));
            }
        });
        self.read_column(column, first_row, out);
    }

    /// As `read_columns`.
    pub fn widen_columns(&self, rows: Range<usize>, stride: usize, out: &mut [f64]) -> Result<()> {
        const TILE: usize = 8;
        let width = self.n_columns();
        if self.is_column_major() || width < TILE {
            for (column, run) in out.chunks_mut(stride).take(width).enumerate() {
                self.widen_column(column, rows.start, &mut run[..rows.len()]);
            }
        } else if self.contiguous_rows::<f64>(rows.clone()).is_some()
            || self.contiguous_rows::<f32>(rows.clone()).is_some()
        {
            self.read_columns(rows, stride, out);
        } else {
            // The last tile of a strip reads on into one more row.
            let step = (256 / width).max(1) * TILE;
            let mut staged = buffer::zeros((step + 1) * width)?;
            for strip in blocks(rows.len(), step) {
                self.widen_rows(rows.start + strip.start, &mut staged[..strip.len() * width]);
                let view = ArrayView2::from_shape((step + 1, width), &staged).expect("whole rows");
                Points::new(view).read_columns(0..strip.len(), stride, &mut out[strip.start..]);
            }
        }
        Ok(())
    }

    /// Whether two rows hold equal values.
    pub fn are_equal(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.stored_row(a), self.stored_row(b));
        with_view!(&self.table.values, view => {
            let is_equal = |j: usize| view[(a, j)].as_f64() == view[(b, j)].as_f64();
            (0..self.n_columns()).all(|j| is_equal(self.original_column(j)))
        })
    }
}
