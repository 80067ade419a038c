//! The products of a matrix with itself, on and below the diagonal. Entries above it are left
//! unspecified. A general product would do twice the work, and take longer to start than to finish
//! on the small ones.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Par};
use fearless_simd::prelude::*;
use ndarray::{ArrayView2, ArrayViewMut2};

use super::lanes::LANES;
use super::product::{as_faer, as_faer_mut, claim_packing_buffer};
use crate::Result;
use crate::base::simd::vectorized;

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

/// Adds the products of the rows, which each lie in one piece.
pub(crate) fn add_row_products(mut sums: ArrayViewMut2<f64>, rows: ArrayView2<f64>) -> Result<()> {
    const FEW_ROWS: usize = 20;
    if rows.nrows() <= FEW_ROWS {
        let row =
            |i: usize| rows.index_axis_move(ndarray::Axis(0), i).to_slice().unwrap_or_default();
        for (i, j) in (0..rows.nrows()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let (a, b) = (row(i), row(j));
            sums[(i, j)] += vectorized!(simd => fused_dot(simd, a, b));
        }
        return Ok(());
    }
    claim_packing_buffer()?;
    let (whole, rows) = (BlockStructure::Rectangular, as_faer(rows));
    let (out, lower) = (as_faer_mut(sums), BlockStructure::TriangularLower);
    matmul(out, lower, Accum::Add, rows, whole, rows.transpose(), whole, 1.0, Par::Seq);
    Ok(())
}

#[inline(always)]
fn fused_dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let width = S::f64s::LEN;
    let (a, b) = (a.chunks_exact(4 * width), b.chunks_exact(4 * width));
    let rest: f64 = a.remainder().iter().zip(b.remainder()).map(|(a, b)| a * b).sum();
    let mut sums = [S::f64s::splat(simd, 0.0); 4];
    for (a, b) in a.zip(b) {
        for (i, sum) in sums.iter_mut().enumerate() {
            let a = S::f64s::from_slice(simd, &a[i * width..][..width]);
            *sum = a.mul_add(S::f64s::from_slice(simd, &b[i * width..][..width]), *sum);
        }
    }
    (sums[0] + sums[1] + sums[2] + sums[3]).reduce_sum() + rest
}
