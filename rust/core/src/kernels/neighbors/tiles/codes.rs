//! Rounding rows onto the integer grid.

use std::ops::Range;

use super::product::Words;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, dot};
use crate::kernels::neighbors::leaf::LEAF;
use crate::kernels::neighbors::plan::strided;
use crate::{Context, Result};

/// No code is longer than this, so a squared distance fits an `i32`.
pub(super) const LONGEST_CODE: f64 = 23_160.0;
/// Covers the round-off of `f64` in coordinates and distances, in cells.
const ROUND_OFF: f64 = 0.01;
/// Two blocks of this size stay in the second-level cache.
const BLOCK_BYTES: usize = 200 << 10;
const MOST_BLOCK_PANELS: usize = 16;

/// The grid. A row too far out for it is pulled in along its radius and marked as *far*: that only
/// shortens distances, so its codes still give lower bounds.
#[derive(Clone)]
pub(super) struct Grid {
    center: Vec<f64>,
    /// Cells per unit of distance.
    pub scale: f64,
    /// The length, in cells, that rows are held to before rounding.
    reach: f64,
    /// The most that rounding can move a row, in cells.
    pub worst_error: f64,
    /// The most that it changes a distance.
    pub slack: f64,
}

/// Rows in panels of [`LEAF`].
#[derive(Default)]
pub(super) struct Codes {
    /// For each panel, its pairs of columns and then its squared lengths.
    words: Vec<Words>,
    far: Vec<u32>,
    rows: Range<usize>,
    panel_words: usize,
    /// The most that rounding moved one of the rows.
    pub error: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Panel<'c> {
    pub pairs: &'c [Words],
    pub lengths: &'c Words,
    pub first_row: usize,
    /// Masks of the lanes that hold a row, and of those whose row is far.
    pub filled: u32,
    pub far: u32,
}

impl Grid {
    /// Fits the bulk of the rows, so that a few outliers do not coarsen it for all.
    pub fn fit(space: &Space, context: &Context) -> Result<Self> {
        const CENTER_ROWS: usize = 31;
        let width = space.n_columns();
        let few = strided(space, CENTER_ROWS)?.to_array::<f64>(&context.for_work(0))?;
        let center = buffer::collect(few.columns().into_iter().map(|column| {
            let mut values = [0.0; CENTER_ROWS];
            values.iter_mut().zip(column).for_each(|(value, &x)| *value = x);
            *values[..column.len()].select_nth_unstable_by(column.len() / 2, f64::total_cmp).1
        }))?;
        let (sample, mut row) = (strided(space, 512)?, buffer::zeros(width)?);
        let mut lengths = buffer::collect((0..sample.n_rows()).map(|i| {
            sample.read_row(i, &mut row);
            row.iter_mut().zip(&center).for_each(|(x, center)| *x -= center);
            dot(&row, &row).sqrt()
        }))?;
        lengths.sort_unstable_by(f64::total_cmp);
        let (bulk, longest) = (lengths[lengths.len() * 98 / 100], lengths[lengths.len() - 1]);
        let radius = (longest * (1.05 + 2.0 / (width as f64).sqrt())).min(8.0 * bulk);
        let worst_error = 0.5 * (width as f64).sqrt();
        let (reach, slack) = (LONGEST_CODE - worst_error, 2.0 * worst_error + ROUND_OFF);
        Ok(Self { center, scale: reach / radius.max(1e-120), reach, worst_error, slack })
    }

    /// The grid for pairs whose two rows were moved by at most these errors.
    pub fn with_errors(&self, first: f64, second: f64) -> Self {
        Self { slack: first + second + ROUND_OFF, ..self.clone() }
    }

    /// The largest squared code distance of a pair that is within `cells` of each other.
    #[inline(always)]
    pub fn bound(&self, cells: f64) -> i32 {
        let widened = cells + self.slack;
        (widened * widened + 1.0) as i32
    }

    fn panel_words(&self) -> usize {
        self.center.len().div_ceil(2) + 1
    }

    /// Rows in a block that fits the cache: a whole number of panels.
    pub fn block_rows(&self) -> usize {
        LEAF * (BLOCK_BYTES / (self.panel_words() * size_of::<Words>())).clamp(1, MOST_BLOCK_PANELS)
    }

    /// Replaces what `codes` holds.
    pub fn encode(
        &self,
        space: &Space,
        rows: Range<usize>,
        codes: &mut Codes,
        context: &Context,
    ) -> Result<()> {
        let (panels, words, step) =
            (rows.len().div_ceil(LEAF), self.panel_words(), self.block_rows());
        (codes.rows, codes.panel_words) = (rows.clone(), words);
        let outputs =
            buffer::scratch(&mut codes.words, panels * words)?.chunks_mut(step / LEAF * words);
        let outputs = outputs.zip(buffer::scratch(&mut codes.far, panels)?.chunks_mut(step / LEAF));
        let width = self.center.len();
        let new_state = || Ok((Vec::new(), buffer::zeros::<i32>(words - 1)?, 0.0));
        let states = context.fold(
            blocks(rows.len(), step).zip(outputs),
            new_state,
            |(staged, code, error), (block, (out, far))| {
                let piece = if width > 64 { 4 } else { LEAF };
                far.fill(0);
                for part in blocks(block.len(), piece) {
                    let first = rows.start + block.start + part.start;
                    let values = space.rows(first..first + part.len(), staged)?;
                    vectorized!(_ => for (place, row) in part.zip(values.chunks_exact_mut(width)) {
                        let (panel, lane) = (place / LEAF, place % LEAF);
                        let (length, is_far) = self.round(row, bytemuck::cast_slice_mut(code));
                        *error = dot(row, row).max(*error);
                    far[panel] |= u32::from(is_far) << lane;
                        let out = &mut out[panel * words..][..words];
                        out.iter_mut().zip(&*code).for_each(|(words, &pair)| words.0[lane] = pair);
                        out[words - 1].0[lane] = length;
                    });
                }
                Ok(())
            },
        )?;
        codes.error = states.iter().map(|state| state.2).fold(0.0, f64::max).sqrt();
        Ok(())
    }

    pub fn encode_all(&self, space: &Space, context: &Context) -> Result<Codes> {
        let mut codes = Codes::default();
        self.encode(space, 0..space.n_rows(), &mut codes, context)?;
        Ok(codes)
    }

    /// Writes a row's code and leaves its rounding errors in `row`. Returns the code's squared
    /// length, and whether the row is far.
    #[inline(always)]
    fn round(&self, row: &mut [f64], code: &mut [i16]) -> (i32, bool) {
        /// Adding this leaves the nearest integer in the low bits.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
        for (x, center) in row.iter_mut().zip(&self.center) {
            *x -= center;
        }
        let length = dot(row, row).sqrt();
        let is_far = length * self.scale > self.reach;
        let scale = if is_far { self.reach / length } else { self.scale };
        for (code, x) in code.iter_mut().zip(row) {
            let rounded = *x * scale + ROUNDER;
            (*code, *x) = (rounded.to_bits() as i16, *x * scale - (rounded - ROUNDER));
        }
        let mut squares = 0;
        for &code in &*code {
            squares += i32::from(code) * i32::from(code);
        }
        (squares, is_far)
    }
}

impl Codes {
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// The panels of some of the rows, which start on a panel.
    #[inline(always)]
    pub fn panels(&self, rows: Range<usize>) -> impl Iterator<Item = Panel<'_>> {
        rows.step_by(LEAF).map(|first_row| {
            let index = (first_row - self.rows.start) / LEAF;
            let words = &self.words[index * self.panel_words..][..self.panel_words];
            let (pairs, lengths) = words.split_at(self.panel_words - 1);
            let filled = u32::MAX >> LEAF.saturating_sub(self.rows.end - first_row);
            Panel { pairs, lengths: &lengths[0], first_row, filled, far: self.far[index] }
        })
    }
}
