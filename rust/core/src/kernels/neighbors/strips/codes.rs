//! Strips of rows as 16-bit codes. Every strip of every row has a scale of its own, so precision
//! depends neither on the width nor on how the rows' lengths differ.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::{ROUNDER, vectorized};
use crate::base::transpose::transpose_lines;
use crate::kernels::geometry::StripReader;
use crate::kernels::neighbors::leaf::{LEAF, Lanes};
use crate::kernels::neighbors::tiles::Words;
use crate::{Context, Result};

const STRIP: usize = 256;
/// The columns that one task encodes: a page of each row.
pub(super) const RUN: usize = 4 * STRIP;
/// No code is longer than this, so its entries fit an `i16` and its products an `i32`.
const LONGEST_CODE: f64 = 32_750.0;
/// Keeps three leading bits of a scale, so that small whole numbers are encoded without error.
const SCALE_BITS: u64 = u64::MAX << 50;

/// [`STRIP`] columns of a panel of rows.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    pub pairs: [Words; STRIP / 2],
    /// A row's code times its weight is as long as the row, and points nearly the same way.
    pub weights: Lanes,
    /// Each row's squared length.
    squares: Lanes,
    /// That, times the fourth power of the angle by which rounding turned the row.
    turns: Lanes,
}

// SAFETY: every field is.
unsafe impl Zeroable for Strip {}

/// What is known of a whole row.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub square: f64,
    pub length: f64,
    /// A mean of the angles by which its strips were turned.
    pub turn: f64,
}

/// Some columns of all rows, and the totals of all columns that were encoded so far.
pub(super) struct Codes<'r> {
    reader: &'r StripReader<'r>,
    strips: Vec<Strip>,
    /// The strips that each panel has room for, and those in use.
    room: usize,
    used: usize,
    totals: Vec<[f64; 2]>,
}

impl<'r> Codes<'r> {
    /// `columns` is a multiple of [`RUN`].
    pub fn new(reader: &'r StripReader<'r>, columns: usize) -> Result<Self> {
        let (n_rows, room) = (reader.space.n_rows(), columns / STRIP);
        let strips = buffer::zeros(n_rows.div_ceil(LEAF) * room)?;
        Ok(Self { reader, strips, room, used: 0, totals: buffer::zeros(n_rows)? })
    }

    pub fn panel(&self, panel: usize) -> &[Strip] {
        &self.strips[panel * self.room..][..self.used]
    }

    /// Encodes the next columns, as seen from `origin`.
    pub fn advance(
        &mut self,
        columns: Range<usize>,
        origin: &[f64],
        context: &Context,
    ) -> Result<()> {
        let (reader, runs) = (self.reader, self.room * STRIP / RUN);
        let tasks = self.strips.chunks_mut(RUN / STRIP).enumerate();
        context.map(tasks, |encoder: &mut Encoder, (task, strips)| {
            let (first_row, first) = (task / runs * LEAF, columns.start + task % runs * RUN);
            let rows = first_row..reader.space.n_rows().min(first_row + LEAF);
            if first >= columns.end {
                return Ok(());
            }
            encoder.encode(reader, rows, first..columns.end.min(first + RUN), origin, strips)
        })?;
        self.used = columns.len().div_ceil(STRIP);
        for (totals, strips) in self.totals.chunks_mut(LEAF).zip(self.strips.chunks(self.room)) {
            for strip in &strips[..self.used] {
                for (lane, total) in totals.iter_mut().enumerate() {
                    *total = [total[0] + strip.squares.0[lane], total[1] + strip.turns.0[lane]];
                }
            }
        }
        Ok(())
    }

    pub fn sizes(&self) -> Result<Vec<Size>> {
        buffer::collect(self.totals.iter().map(|&[square, turns]| Size {
            square,
            length: square.sqrt(),
            turn: 1.001 * (turns / square.max(f64::MIN_POSITIVE)).sqrt().sqrt(),
        }))
    }
}

#[derive(Default)]
struct Encoder {
    staged: Vec<Lanes>,
    /// Row by row. Pairs of codes are held as `f32` to be transposed, which only moves their bits.
    codes: Vec<f32>,
}

impl Encoder {
    fn encode(
        &mut self,
        reader: &StripReader,
        rows: Range<usize>,
        columns: Range<usize>,
        origin: &[f64],
        strips: &mut [Strip],
    ) -> Result<()> {
        /// An odd number of cache lines spreads the rows over the cache's sets.
        const LINE: usize = RUN / 2 + 16;
        const STRIDE: usize = RUN + 8;
        let band = if reader.space.points().is_column_major() { LEAF } else { 1 };
        let staged = buffer::scratch(&mut self.staged, (band * STRIDE).div_ceil(LEAF))?;
        let staged: &mut [f64] = bytemuck::cast_slice_mut(staged);
        let codes = buffer::scratch(&mut self.codes, LEAF * LINE)?;
        let strips = &mut strips[..columns.len().div_ceil(STRIP)];
        for lanes in blocks(rows.len(), band) {
            let part = rows.start + lanes.start..rows.start + lanes.end;
            reader.read(part, columns.clone(), STRIDE, staged);
            vectorized!(_ => for (lane, values) in lanes.zip(staged.chunks_mut(STRIDE)) {
                values.iter_mut().zip(&origin[columns.clone()]).for_each(|(x, origin)| *x -= origin);
                values[columns.len()..RUN].fill(0.0);
                let line: &mut [i16] = bytemuck::cast_slice_mut(&mut codes[lane * LINE..]);
                let parts = values.as_chunks().0.iter().zip(line.as_chunks_mut().0);
                for (strip, (values, code)) in strips.iter_mut().zip(parts) {
                    [strip.weights.0[lane], strip.squares.0[lane], strip.turns.0[lane]] = round(values, code);
                }
            });
        }
        // Lanes past the last row keep old codes, whose products are never read.
        for (i, strip) in strips.iter_mut().enumerate() {
            let line = |lane: usize| &codes[lane * LINE + i * STRIP / 2..];
            let out: &mut [f32] = bytemuck::cast_slice_mut(&mut strip.pairs);
            vectorized!(simd => transpose_lines(simd, line, (LEAF, STRIP / 2), (|x| x, 0), LEAF, out));
        }
        Ok(())
    }
}

/// Writes the code of one row's strip, and returns its entries of [`Strip`]'s last three fields.
#[inline(always)]
fn round(values: &[f64; STRIP], code: &mut [i16; STRIP]) -> [f64; 3] {
    const SIDE: usize = 32;
    let (mut squares, mut errors, mut lengths) = ([0.0; SIDE], [0.0; SIDE], [0.0; SIDE]);
    for values in values.as_chunks::<SIDE>().0 {
        for i in 0..SIDE {
            squares[i] += values[i] * values[i];
        }
    }
    let square = total(squares);
    let scale = f64::from_bits((LONGEST_CODE / square.max(1e-280).sqrt()).to_bits() & SCALE_BITS);
    for at in (0..STRIP / SIDE).map(|part| part * SIDE) {
        let (values, code) = (&values[at..at + SIDE], &mut code[at..at + SIDE]);
        for i in 0..SIDE {
            let (scaled, shifted) = (values[i] * scale, values[i] * scale + ROUNDER);
            let whole = shifted - ROUNDER;
            code[i] = shifted.to_bits() as i16;
            errors[i] += (scaled - whole) * (scaled - whole);
            lengths[i] += whole * whole;
        }
    }
    let length = total(lengths).max(1.0);
    [(square / length).sqrt(), square, square * (total(errors) / length).powi(2)]
}

#[inline(always)]
fn total(mut parts: [f64; 32]) -> f64 {
    for half in [16, 8, 4, 2, 1] {
        for i in 0..half {
            parts[i] += parts[i + half];
        }
    }
    parts[0]
}
