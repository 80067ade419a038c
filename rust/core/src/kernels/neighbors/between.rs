//! Distances in full precision between single pairs of rows.

use fearless_simd::prelude::*;

use crate::base::transpose::transposed;
use crate::kernels::linalg::LANES;

/// Pairs whose sums are taken side by side, since each sum is one long chain of additions.
pub(super) const SIDE_BY_SIDE: usize = LANES;

/// Adds the squared differences between pairs of rows of one width to their sums.
#[inline(always)]
pub(super) fn add_squares<S: Simd>(
    simd: S,
    mut pairs: [(&[f64], &[f64]); SIDE_BY_SIDE],
    mut out: [f64; SIDE_BY_SIDE],
) -> [f64; SIDE_BY_SIDE] {
    let (width, side) = (pairs[0].0.len(), S::f64s::LEN);
    for pair in &mut pairs {
        *pair = (&pair.0[..width], &pair.1[..width]);
    }
    if width < side {
        for (sum, (a, b)) in out.iter_mut().zip(pairs) {
            *sum = a.iter().zip(b).fold(*sum, |sum, (a, b)| sum + (a - b) * (a - b));
        }
        return out;
    }
    for first in (0..SIDE_BY_SIDE).step_by(side) {
        let (mut sum, mut at) = (S::f64s::from_slice(simd, &out[first..][..side]), 0);
        while at <= width - side {
            for &square in &squares_at(simd, &pairs[first..], at)[..side] {
                sum += square;
            }
            at += side;
        }
        if at < width {
            // The last columns overlap those before them.
            for (j, &square) in
                squares_at(simd, &pairs[first..], width - side)[..side].iter().enumerate()
            {
                if width - side + j >= at {
                    sum += square;
                }
            }
        }
        sum.store_slice(&mut out[first..][..side]);
    }
    out
}

/// The squared differences in a vector's worth of columns from `at` on, with a pair in each lane.
#[inline(always)]
fn squares_at<S: Simd>(simd: S, pairs: &[(&[f64], &[f64])], at: usize) -> [S::f64s; LANES] {
    let (side, mut square) = (S::f64s::LEN, [S::f64s::splat(simd, 0.0); LANES]);
    for i in 0..side {
        let (a, b) = (&pairs[i].0[at..at + side], &pairs[i].1[at..at + side]);
        let gap = S::f64s::from_slice(simd, a) - S::f64s::from_slice(simd, b);
        square[i] = gap * gap;
    }
    transposed(square)
}
