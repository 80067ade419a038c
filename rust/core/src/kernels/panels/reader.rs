//! Tiles of a table in the working precision: in place where they can be, and staged otherwise.

use std::ops::Range;

use ndarray::Array2;

use super::{Strided, TILE, padded, transpose};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::data::points::Points;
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

    fn is_plain(&self) -> bool {
        self.shift.is_empty() && self.exponent == 0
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
        } else {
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
        let in_place = own.filter(|_| frame.is_plain()).unwrap_or_default();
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
        let len = rows.len() * self.shape().1;
        match self.in_place(rows.clone()) {
            Some(block) => Ok(block),
            None => Ok(self.stage(rows, aligned(staged, len + padded::<F>(1))?)),
        }
    }

    /// Up to a tile of rows, as a row of lanes per column with zeros past the last row. Comes with the
    /// halves of the caller's memory that are worth fetching meanwhile.
    pub fn read_columns<'s>(
        &'s self,
        rows: Range<usize>,
        staged: &'s mut Vec<F>,
    ) -> Result<(&'s [F], [&'s [F]; 2])> {
        let len = TILE * self.shape().1;
        let (out, spare) = aligned(staged, 2 * len + padded::<F>(1))?.split_at_mut(len);
        if rows.len() < TILE {
            out.fill(F::of(0.0));
        }
        if let Some(block) = self.in_place(rows.clone()) {
            transpose(out, TILE, block);
            return Ok((out, [block.following_half(0), block.following_half(1)]));
        }
        if self.frame.is_plain() {
            self.points.read_columns(rows, TILE, out);
        } else {
            transpose(out, TILE, self.stage(rows, spare));
        }
        Ok((out, [&[], &[]]))
    }

    fn in_place(&self, rows: Range<usize>) -> Option<Strided<'a, F>> {
        let width = self.shape().1;
        (rows.end * width + padded::<F>(width) - width <= self.in_place.len())
            .then(|| Strided::new(&self.in_place[rows.start * width..], (rows.len(), width), width))
    }

    fn stage<'s>(&self, rows: Range<usize>, staged: &'s mut [F]) -> Strided<'s, F> {
        let width = self.shape().1;
        let out = &mut staged[..rows.len() * width];
        self.points.read_rows(rows.start, out);
        if !self.frame.is_plain() {
            vectorized!(_ => self.frame.apply(out));
        }
        Strided::new(staged, (rows.len(), width), width)
    }

    /// The same rows as one slice.
    pub fn read_flat<'s>(&'s self, rows: Range<usize>, staged: &'s mut Vec<F>) -> Result<&'s [F]> {
        self.read(rows, staged).map(|block| &block.values[..block.rows * block.columns])
    }
}

/// Scratch that starts a cache line.
fn aligned<F: Float>(buffer: &mut Vec<F>, len: usize) -> Result<&mut [F]> {
    let line = padded::<F>(1);
    let buffer = buffer::scratch(buffer, len + line)?;
    let start = buffer.as_ptr().align_offset(line * size_of::<F>()).min(line);
    Ok(&mut buffer[start..][..len])
}
