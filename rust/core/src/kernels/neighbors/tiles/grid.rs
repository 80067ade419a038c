//! The integer grid that rows are rounded onto.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16, u64x8};
use ndarray::Array2;

use super::product::Words;
use super::sketch;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, dot};
use crate::kernels::neighbors::leaf::{LEAF, Lanes};
use crate::kernels::neighbors::plan::strided;
use crate::kernels::neighbors::queries::Demand;
use crate::{Context, Result};

/// No code is longer than this, so a squared distance fits an `i32`.
pub(super) const LONGEST_CODE: f64 = 23_160.0;
/// Covers the round-off of `f64` in coordinates and distances, in cells.
const ROUND_OFF: f64 = 0.01;
/// Adding this leaves the nearest integer in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// A row too far out for the grid is pulled in along its radius and marked as *far*: that only
/// shortens distances, so its codes still give lower bounds.
pub(super) struct Grid {
    center: Vec<f64>,
    /// Cells per unit of distance.
    pub scale: f64,
    /// The length, in cells, that rows are held to before rounding.
    reach: f64,
    /// The most that rounding can move a row, in cells.
    pub worst_error: f64,
    /// Orthonormal rows to sketch on, if that pays.
    pub axes: Option<Array2<f64>>,
}

/// The most that rounding changes a distance, in cells.
#[derive(Clone, Copy)]
pub(super) struct Slack(pub f64);

impl Slack {
    /// For pairs whose two rows were moved by at most these errors.
    pub fn of(first: f64, second: f64) -> Self {
        Self(first + second + ROUND_OFF)
    }

    /// The largest squared code distance of a pair that is within `cells` of each other.
    #[inline(always)]
    pub fn bound(self, cells: f64) -> i32 {
        let widened = cells + self.0;
        (widened * widened + 1.0) as i32
    }
}

impl Grid {
    /// Fits the bulk of the rows, so that a few outliers do not coarsen it for all.
    pub fn fit(space: &Space, context: &Context) -> Result<Self> {
        let (width, center) = (space.n_columns(), center(space, context)?);
        let (sample, mut row) = (strided(space, 512)?, buffer::zeros(width)?);
        let mut lengths = Vec::new();
        for i in 0..sample.n_rows() {
            context.check()?;
            sample.read_row(i, &mut row);
            lengths.push(vectorized!(_ => length_from(&center, &mut row)));
        }
        lengths.sort_unstable_by(f64::total_cmp);
        let (bulk, longest) = (lengths[lengths.len() * 98 / 100], lengths[lengths.len() - 1]);
        let radius = (longest * (1.05 + 2.0 / (width as f64).sqrt())).min(8.0 * bulk);
        let worst_error = 0.5 * (width as f64).sqrt();
        let reach = LONGEST_CODE - worst_error;
        Ok(Self { center, scale: reach / radius.max(1e-120), reach, worst_error, axes: None })
    }

    /// The same, with axes to sketch on if they speed up such a search.
    pub fn for_search(space: &Space, demand: Demand, context: &Context) -> Result<Self> {
        let grid = Self::fit(space, context)?;
        Ok(Self { axes: sketch::choose_axes(space, &grid, demand, context)?, ..grid })
    }

    pub fn width(&self) -> usize {
        self.center.len()
    }

    /// Turns coordinates into cells from the centre. True if the row is far.
    #[inline(always)]
    pub fn place(&self, row: &mut [f64]) -> bool {
        let length = length_from(&self.center, row);
        let is_far = length * self.scale > self.reach;
        let scale = if is_far { self.reach / length } else { self.scale };
        for x in row {
            *x *= scale;
        }
        is_far
    }

    /// The same for the rows of a leaf. Returns the mask of those that are far.
    #[inline(always)]
    pub fn place_leaf<S: Simd>(&self, simd: S, leaf: &mut [Lanes]) -> u32 {
        let (side, mut far) = (S::f64s::LEN, 0);
        for at in (0..LEAF).step_by(side) {
            let mut squares = S::f64s::splat(simd, 0.0);
            for (column, &center) in leaf.iter().zip(&self.center) {
                let x = column.load(simd, at) - center;
                squares += x * x;
            }
            let greatest = S::f64s::splat(simd, self.reach) / squares.sqrt();
            far |= (greatest.simd_lt(self.scale).to_bitmask() as u32) << at;
            let scale = greatest.min(self.scale);
            for (column, &center) in leaf.iter_mut().zip(&self.center) {
                ((column.load(simd, at) - center) * scale).store_slice(&mut column.0[at..][..side]);
            }
        }
        far
    }
}

/// Takes the centre from a row, and returns the length that is left.
#[inline(always)]
fn length_from(center: &[f64], row: &mut [f64]) -> f64 {
    for (x, center) in row.iter_mut().zip(center) {
        *x -= center;
    }
    dot(row, row).sqrt()
}

/// Each column's median over a few rows.
fn center(space: &Space, context: &Context) -> Result<Vec<f64>> {
    const CENTER_ROWS: usize = 31;
    let mut few = strided(space, CENTER_ROWS)?.to_array::<f64>(&context.for_work(0))?;
    let ((n_rows, width), values) = (few.dim(), few.as_slice_mut().unwrap_or_default());
    // Each round carries the greatest that is left of every column to its place.
    for last in (n_rows / 2..n_rows).rev() {
        context.check()?;
        let (rest, greatest) = values.split_at_mut(last * width);
        vectorized!(_ => for row in rest.chunks_exact_mut(width) {
            for (a, b) in row.iter_mut().zip(&mut *greatest) {
                (*a, *b) = (if *a < *b { *a } else { *b }, if *a < *b { *b } else { *a });
            }
        });
    }
    buffer::collect(few.row(n_rows / 2).iter().copied())
}

/// Writes a placed row's code and overwrites the row. Returns the squares of the code's length and
/// of the rounding error.
#[inline(always)]
pub(super) fn round(row: &mut [f64], code: &mut [i32]) -> (i32, f64) {
    let code: &mut [i16] = bytemuck::cast_slice_mut(code);
    for (code, x) in code.iter_mut().zip(&mut *row) {
        let rounded = *x + ROUNDER;
        (*code, *x) = (rounded.to_bits() as i16, *x - (rounded - ROUNDER));
    }
    let mut squares = 0;
    for &code in &*code {
        squares += i32::from(code) * i32::from(code);
    }
    (squares, dot(row, row))
}

/// Writes the codes of a placed leaf in pairs of columns, and then their squared lengths. Returns the
/// square of the greatest rounding error.
#[inline(always)]
pub(super) fn round_leaf<S: Simd>(simd: S, leaf: &[Lanes], words: &mut [Words]) -> f64 {
    let (zero, (pairs, rest)) =
        (f64x8::splat(simd, 0.0), words.split_at_mut(leaf.len().div_ceil(2)));
    let mut worst = zero;
    for at in (0..LEAF).step_by(8) {
        let (mut lengths, mut errors) = (zero, zero);
        for (pair, words) in leaf.chunks(2).zip(&mut *pairs) {
            let first = f64x8::from_slice(simd, &pair[0].0[at..][..8]);
            let second =
                if pair.len() == 2 { f64x8::from_slice(simd, &pair[1].0[at..][..8]) } else { zero };
            let (low, high) = (first + ROUNDER, second + ROUNDER);
            let packed = low.bitcast::<u64x8<S>>() & 0xffff | high.bitcast::<u64x8<S>>() << 16;
            store_low_halves(packed, &mut words.0[at..][..8]);
            let (low, high) = (low - ROUNDER, high - ROUNDER);
            lengths += low * low + high * high;
            errors += (first - low) * (first - low) + (second - high) * (second - high);
        }
        store_low_halves((lengths + ROUNDER).bitcast::<u64x8<S>>(), &mut rest[0].0[at..][..8]);
        worst = worst.max(errors);
    }
    worst.reduce_max()
}

#[inline(always)]
fn store_low_halves<S: Simd>(values: u64x8<S>, out: &mut [i32]) {
    let halves = values.simd.split_i32x16(values.bitcast::<i32x16<S>>());
    halves.0.unzip_low(halves.1).store_slice(out);
}
