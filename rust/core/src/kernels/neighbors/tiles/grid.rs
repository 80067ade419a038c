//! The integer grid that rows are rounded onto.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i32x16, u64x8};
use ndarray::Array2;

use super::product::Words;
use super::{polar, sketch};
use crate::base::buffer;
use crate::base::simd::{ROUNDER, vectorized};
use crate::kernels::geometry::{Space, dot};
use crate::kernels::neighbors::leaf::{LEAF, Lanes};
use crate::kernels::neighbors::plan::strided;
use crate::kernels::neighbors::queries::Demand;
use crate::{Context, Result};

/// No code is longer than this, so a squared distance fits an `i32`.
pub(super) const LONGEST_CODE: f64 = 23_160.0;
/// Covers the round-off of `f64` in coordinates and distances, in cells.
const ROUND_OFF: f64 = 0.01;

const CENTER_ROWS: usize = 31;

/// A row too far out for the grid is pulled in along its radius and marked as *far*: that only
/// shortens distances, so its codes still give lower bounds.
pub(super) struct Grid {
    center: Vec<f64>,
    /// Whether every row is brought to the length `reach`: see [`polar`](super::polar).
    pub is_polar: bool,
    /// Cells per unit of distance. On a polar grid, one over a short row's length.
    pub scale: f64,
    /// The length, in cells, that rows are held to before rounding.
    pub reach: f64,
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
    /// Fits the bulk of the rows, so that a few outliers do not coarsen it for all. It is polar if
    /// it may be, and its cells would otherwise blur the distances among the shorter rows.
    pub fn fit(space: &Space, may_be_polar: bool, context: &Context) -> Result<Self> {
        let (width, center) = (space.n_columns(), center(space, CENTER_ROWS, context)?);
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
        lengths.retain(|&length| length > 0.0);
        let short = lengths.get(lengths.len() / 10).map_or(radius, |short| short.max(1e-120));
        // The slack grows with the root of the width, and the spread of the distances falls with it.
        let is_polar = may_be_polar && radius > short * (4000.0 / width as f64).max(4.0);
        let (center, scale) = match is_polar {
            true => (polar_origin(space, CENTER_ROWS, context)?, 1.0 / short),
            false => (center, reach / radius.max(1e-120)),
        };
        Ok(Self { center, is_polar, scale, reach, worst_error, axes: None })
    }

    /// The grid for a search, with axes to sketch on if they speed it up.
    pub fn for_search(space: &Space, demand: Demand, context: &Context) -> Result<Self> {
        let grid = Self::fit(space, true, context)?;
        Ok(Self { axes: sketch::choose_axes(space, &grid, demand, context)?, ..grid })
    }

    pub fn width(&self) -> usize {
        self.center.len()
    }

    /// The least length that a row is pulled in from, or on a polar grid pushed out from.
    #[inline(always)]
    fn least_length(&self) -> f64 {
        if self.is_polar { 1e-150 } else { self.reach / self.scale }
    }

    /// Turns coordinates into cells from the centre, and returns the row's distance from that.
    #[inline(always)]
    pub fn place(&self, row: &mut [f64]) -> f64 {
        let length = length_from(&self.center, row);
        let scale = self.reach / length.max(self.least_length());
        for x in row {
            *x *= scale;
        }
        length
    }

    /// Turns the coordinates of a leaf into cells from the centre, and writes its rows' `lengths`.
    #[inline(always)]
    pub fn place_leaf<S: Simd>(&self, simd: S, leaf: &mut [Lanes], lengths: &mut Lanes) {
        let side = S::f64s::LEN;
        for at in (0..LEAF).step_by(side) {
            let mut squares = S::f64s::splat(simd, 0.0);
            for (column, &center) in leaf.iter().zip(&self.center) {
                let x = column.load(simd, at) - center;
                squares += x * x;
            }
            let length = squares.sqrt();
            length.store_slice(&mut lengths.0[at..][..side]);
            let scale = S::f64s::splat(simd, self.reach) / length.max(self.least_length());
            for (column, &center) in leaf.iter_mut().zip(&self.center) {
                ((column.load(simd, at) - center) * scale).store_slice(&mut column.0[at..][..side]);
            }
        }
    }

    /// Scales the `lengths` of placed rows, and returns the mask of those that are far.
    #[inline(always)]
    pub fn far_rows(&self, lengths: &mut Lanes) -> u32 {
        let (longest, mut far) = (if self.is_polar { polar::LONGEST } else { self.reach }, 0);
        for (lane, length) in lengths.0.iter_mut().enumerate() {
            far |= u32::from(*length * self.scale > longest) << lane;
            *length = (*length * self.scale).min(longest);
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

/// The point to take directions from. Rows that were scaled meet at zero, so that is kept unless most
/// of a few rows lie much nearer to their centre.
pub(in crate::kernels::neighbors) fn polar_origin(
    space: &Space,
    most_rows: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    let (mut center, few) = (center(space, most_rows, context)?, strided(space, most_rows)?);
    let mut row = buffer::zeros(center.len())?;
    let is_nearer = |&i: &usize| {
        few.read_row(i, &mut row);
        vectorized!(_ => dot(&row, &row).sqrt() > 2.0 * length_from(&center, &mut row))
    };
    if 2 * (0..few.n_rows()).filter(is_nearer).count() <= few.n_rows() {
        center.fill(0.0);
    }
    Ok(center)
}

/// Each column's median over a few rows.
fn center(space: &Space, most_rows: usize, context: &Context) -> Result<Vec<f64>> {
    let mut few = strided(space, most_rows)?.to_array::<f64>(&context.on_one_thread())?;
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
