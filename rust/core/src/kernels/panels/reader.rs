//! Tiles of a table in the working precision: in place where they can be, and staged otherwise.

use std::ops::Range;

use ndarray::Array2;

use super::{Strided, padded, transpose};
use crate::base::buffer;
use crate::base::points::Points;
use crate::base::simd::vectorized;
use crate::{Float, Result};

/// Working units, `(x − shift) · 2^exponent`, in which squares neither overflow nor cancel.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Frame {
    /// One value per column, or none.
    pub shift: Vec<f64>,
    pub exponent: i32,
}

impl Frame {
    /// Leaves values alone if the binary exponent of the `largest` is `harmless`, and otherwise
    /// brings it near `target`. The frame's exponent is even, so that square roots stay exact.
    pub fn scaling(largest: f64, harmless: Range<i32>, target: i32) -> Self {
        let size = libm::frexp(largest).1;
        let exponent = if harmless.contains(&size) { 0 } else { target - size };
        Self { shift: Vec::new(), exponent: exponent.clamp(-1022, 1022) & !1 }
    }

    pub fn scale(&self) -> f64 {
        libm::scalbn(1.0, self.exponent)
    }

    /// Rows in the user's units to working units.
    pub fn enter(&self, rows: &mut Array2<f64>) {
        let scale = self.scale();
        rows.indexed_iter_mut().for_each(|((_, j), x)| *x = (*x - self.shift_of(j)) * scale);
    }

    /// Rows in working units to the user's.
    pub fn leave(&self, rows: &mut Array2<f64>) {
        let scale = self.scale();
        rows.indexed_iter_mut().for_each(|((_, j), x)| *x = *x / scale + self.shift_of(j));
    }

    fn shift_of(&self, column: usize) -> f64 {
        self.shift.get(column).copied().unwrap_or(0.0)
    }

    #[inline(always)]
    fn apply<F: Float>(&self, values: &mut [F]) {
        let scale = self.scale();
        if !self.shift.is_empty() {
            for row in values.chunks_exact_mut(self.shift.len()) {
                for (x, shift) in row.iter_mut().zip(&self.shift) {
                    *x = F::of((x.wide() - shift) * scale);
                }
            }
        } else if self.exponent != 0 {
            values.iter_mut().for_each(|x| *x = F::of(x.wide() * scale));
        }
    }
}

/// Points, seen through a frame.
#[derive(Debug, Clone)]
pub(crate) struct Reader<'a, F> {
    points: Points<'a>,
    frame: Frame,
    /// The caller's memory, if it is row-major and in working units.
    in_place: &'a [F],
}

impl<'a, F: Float> Reader<'a, F> {
    pub fn new(points: Points<'a>, frame: Frame) -> Self {
        let own = points.view().and_then(|view| view.to_slice());
        let in_place = own.filter(|_| frame == Frame::default()).unwrap_or_default();
        Self { points, frame, in_place }
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.points.n_rows(), self.points.n_columns())
    }

    /// Row-major rows, with enough values after them to be the right side of a product.
    pub fn read<'s>(
        &'s self,
        rows: Range<usize>,
        staged: &'s mut Vec<F>,
    ) -> Result<Strided<'s, F>> {
        let (n_rows, width) = self.shape();
        let (shape, len) = ((rows.len(), width), rows.len() * width);
        let with_slack = len + padded::<F>(width) - width;
        if rows.start * width + with_slack <= self.in_place.len() {
            return Ok(Strided::new(&self.in_place[rows.start * width..], shape, width));
        }
        let staged = buffer::scratch(staged, with_slack)?;
        match self.points.view().and_then(|view| view.reversed_axes().to_slice()) {
            Some(columns) if width > 1 && len > 0 => {
                transpose(
                    staged,
                    width,
                    Strided::new(columns, (width, n_rows), n_rows).columns(rows),
                );
            }
            _ => self.points.read_rows(rows.start, &mut staged[..len]),
        }
        vectorized!(_ => self.frame.apply(&mut staged[..len]));
        Ok(Strided::new(staged, shape, width))
    }

    /// The same rows as one slice.
    pub fn read_flat<'s>(&'s self, rows: Range<usize>, staged: &'s mut Vec<F>) -> Result<&'s [F]> {
        self.read(rows, staged).map(|block| &block.values[..block.rows * block.columns])
    }
}
