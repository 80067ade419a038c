//! Blocks of positions, stored by column, and the keys of their cells.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::frame::Frame;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::{Float, Result};

/// Rows whose keys are built at once, in registers.
pub(super) const STRIP: usize = 32;

/// Whole numbers below this are exact in an `f64`, and adding it leaves them in the low bits.
const WORD: u64 = 1 << 52;

/// One column's part of a key: floor(position · `parts`), as a digit in base `radix` ≥ `parts`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Digit {
    pub parts: f64,
    pub radix: f64,
}

/// How the columns of a block make a key. The product of the radices is at most 2^64.
#[derive(Debug, Clone)]
pub(super) struct KeyLayout {
    digits: Vec<Digit>,
    /// The first digit that does not fit in the leading word, and the base of the rest.
    split: usize,
    trailing_radix: u64,
}

impl KeyLayout {
    /// From `(parts, radix)` pairs, each at most 2^32.
    pub fn new(columns: impl Iterator<Item = (u64, u64)>) -> Self {
        let digits: Vec<_> = columns
            .map(|(parts, radix)| Digit { parts: parts as f64, radix: radix as f64 })
            .collect();
        let mut product = 1.0;
        let fits = |digit: &&Digit| {
            product *= digit.radix;
            product <= WORD as f64
        };
        let split = digits.iter().take_while(fits).count();
        let trailing_radix = digits[split..].iter().map(|digit| digit.radix as u64).product();
        Self { digits, split, trailing_radix }
    }
}

/// Positions of some rows, a padded run per column.
#[derive(Default)]
pub(super) struct Block {
    storage: Vec<f64>,
    start: usize,
    stride: usize,
    pub rows: usize,
}

impl Block {
    /// Makes room for the caller to fill the runs.
    pub fn reshape(&mut self, rows: usize, columns: usize) -> Result<()> {
        const CACHE_LINE: usize = 8;
        // The extra line keeps the columns from competing for one cache set.
        (self.rows, self.stride) = (rows, rows.next_multiple_of(STRIP) + CACHE_LINE);
        let storage = buffer::scratch(&mut self.storage, self.stride * columns + CACHE_LINE)?;
        self.start = storage.as_ptr().align_offset(CACHE_LINE * size_of::<f64>()).min(CACHE_LINE);
        Ok(())
    }

    pub fn runs(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.storage[self.start..].chunks_exact_mut(self.stride).map(|run| &mut run[..self.rows])
    }

    pub fn stage(
        &mut self,
        points: &Points,
        frame: &Frame,
        rows: std::ops::Range<usize>,
    ) -> Result<()> {
        self.reshape(rows.len(), points.n_columns())?;
        if !self.stage_narrow::<f64>(points, frame, rows.start)
            && !self.stage_narrow::<f32>(points, frame, rows.start)
        {
            points.read_columns(rows, self.stride, &mut self.storage[self.start..]);
            self.runs().zip(&frame.axes).for_each(|(run, axis)| axis.place(run));
        }
        Ok(())
    }

    /// Splits and places rows in one step, if they are a few values of `F` that follow each other.
    fn stage_narrow<F: Float>(&mut self, points: &Points, frame: &Frame, first: usize) -> bool {
        let Some(values) = points.view::<F>().and_then(|view| view.to_slice()) else {
            return false;
        };
        match points.n_columns() {
            1 => self.split::<F, 1>(&values.as_chunks().0[first..], frame),
            2 => self.split::<F, 2>(&values.as_chunks().0[first..], frame),
            3 => self.split::<F, 3>(&values.as_chunks().0[first..], frame),
            _ => return false,
        }
        true
    }

    fn split<F: Float, const WIDTH: usize>(&mut self, rows: &[[F; WIDTH]], frame: &Frame) {
        let (rows, mut runs) = (&rows[..self.rows], self.runs());
        let mut runs: [_; WIDTH] = std::array::from_fn(|_| runs.next().unwrap_or_default());
        vectorized!(_ => {
            let axes: [_; WIDTH] = std::array::from_fn(|column| frame.axes[column]);
            let runs = runs.each_mut().map(|run| &mut run[..rows.len()]);
            for (i, row) in rows.iter().enumerate() {
                for column in 0..WIDTH {
                    runs[column][i] = axes[column].position(row[column].wide());
                }
            }
        });
    }

    /// Writes the keys of the rows from `first`, a multiple of [`STRIP`], on.
    /// `keys` holds whole strips, and those past the last row are meaningless.
    #[inline(always)]
    pub fn keys<S: Simd>(&self, simd: S, layout: &KeyLayout, first: usize, keys: &mut [u64]) {
        let (leading, trailing) = layout.digits.split_at(layout.split);
        for (strip, keys) in keys.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
            let at = self.start + first + strip * STRIP;
            *keys = self.word(simd, leading, at);
            if !trailing.is_empty() {
                let rest = self.word(simd, trailing, at + leading.len() * self.stride);
                for (key, rest) in keys.iter_mut().zip(rest) {
                    *key = key.wrapping_mul(layout.trailing_radix).wrapping_add(rest);
                }
            }
        }
    }

    #[inline(always)]
    fn word<S: Simd>(&self, simd: S, digits: &[Digit], mut at: usize) -> [u64; STRIP] {
        let mut sums = [f64x8::splat(simd, 0.0); STRIP / 8];
        for digit in digits {
            let positions = &self.storage[at..at + STRIP];
            for (i, sum) in sums.iter_mut().enumerate() {
                let cells =
                    (f64x8::from_slice(simd, &positions[8 * i..8 * i + 8]) * digit.parts).floor();
                *sum = sum.mul_add(digit.radix, cells);
            }
            at += self.stride;
        }
        let mut word = [0; STRIP];
        for (i, sum) in sums.into_iter().enumerate() {
            ((sum + WORD as f64).to_bits() & (WORD - 1)).store_slice(&mut word[8 * i..8 * i + 8]);
        }
        word
    }
}
