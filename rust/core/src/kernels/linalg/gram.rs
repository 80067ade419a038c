//! The products of a matrix with itself, on and below the diagonal. Entries above it are left
//! unspecified. A general product would do twice the work, and take longer to start than to finish
//! on the small ones.

use fearless_simd::prelude::*;
use ndarray::{ArrayView2, ArrayViewMut2};

use super::lanes::LANES;
use super::product::{Part, add_part, has_whole_rows};
use crate::Result;
use crate::base::simd::vectorized;

/// The products of so many rows with so many others fit the registers.
const SIDE: usize = 3;

/// Adds the products of the first `count` columns of `rows`. Both have `stride` values in a row, a
/// multiple of [`LANES`], and `sums` has `count` rows, rounded up likewise.
pub(crate) fn add_column_products(sums: &mut [f64], rows: &[f64], count: usize, stride: usize) {
    vectorized!(simd => by_tiles(simd, sums, rows, count, stride));
}

#[inline(always)]
fn by_tiles<S: Simd>(simd: S, sums: &mut [f64], rows: &[f64], count: usize, stride: usize) {
    let width = S::f64s::LEN;
    for down in (0..count).step_by(LANES) {
        for across in (0..count.min(down + LANES)).step_by(width) {
            let mut tile = [S::f64s::splat(simd, 0.0); LANES];
            for row in rows.chunks_exact(stride) {
                let others = S::f64s::from_slice(simd, &row[across..][..width]);
                for (sum, &own) in tile.iter_mut().zip(&row[down..][..LANES]) {
                    *sum = others.mul_add(own, *sum);
                }
            }
            for (i, sum) in tile.into_iter().enumerate() {
                let out = &mut sums[(down + i) * stride + across..][..width];
                (S::f64s::from_slice(simd, out) + sum).store_slice(out);
            }
        }
    }
}

/// Adds the products of the rows.
pub(crate) fn add_row_products(mut sums: ArrayViewMut2<f64>, rows: ArrayView2<f64>) -> Result<()> {
    /// Up to so many rows, copying them would cost more than it gains.
    const FEW_ROWS: usize = 56;
    if rows.nrows() <= FEW_ROWS && has_whole_rows(&rows) {
        let row =
            |i: usize| rows.index_axis_move(ndarray::Axis(0), i).to_slice().unwrap_or_default();
        let (count, starts) = (rows.nrows(), (0..rows.nrows()).step_by(SIDE));
        let band = |first: usize| std::array::from_fn(|i| row((first + i).min(count - 1)));
        for (down, across) in starts.flat_map(|i| (0..=i).step_by(SIDE).map(move |j| (i, j))) {
            let (a, b) = (band(down), band(across));
            let products = vectorized!(simd => band_products(simd, a, b));
            for (i, line) in (down..count).zip(products) {
                (across..count).zip(line).for_each(|(j, product)| sums[(i, j)] += product);
            }
        }
        return Ok(());
    }
    add_part(sums, Part::Lower, rows, rows.t())
}

#[inline(always)]
fn band_products<'r, S: Simd>(
    simd: S,
    mut a: [&'r [f64]; SIDE],
    mut b: [&'r [f64]; SIDE],
) -> [[f64; SIDE]; SIDE] {
    let (width, len) = (S::f64s::LEN, a[0].len());
    for row in a.iter_mut().chain(&mut b) {
        *row = &row[..len];
    }
    let (mut sums, mut at) = ([[S::f64s::splat(simd, 0.0); SIDE]; SIDE], 0);
    while width <= len && at <= len - width {
        for i in 0..SIDE {
            let own = S::f64s::from_slice(simd, &a[i][at..at + width]);
            for j in 0..SIDE {
                sums[i][j] =
                    own.mul_add(S::f64s::from_slice(simd, &b[j][at..at + width]), sums[i][j]);
            }
        }
        at += width;
    }
    let mut products = [[0.0; SIDE]; SIDE];
    for i in 0..SIDE {
        for j in 0..SIDE {
            products[i][j] =
                (at..len).fold(sums[i][j].reduce_sum(), |sum, at| sum + a[i][at] * b[j][at]);
        }
    }
    products
}
