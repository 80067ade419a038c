//! Aligned vectors, and turning rows into the lanes of vectors.

use fearless_simd::prelude::*;

/// The lanes of the widest vector of `f64`.
pub(crate) const LANES: usize = 8;

/// A cache line of values.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Eight(pub [f64; LANES]);

// SAFETY: all-zero bits are an array of zeros.
unsafe impl bytemuck::Zeroable for Eight {}

// SAFETY: any bits are an array of floats, and its size is the alignment.
unsafe impl bytemuck::Pod for Eight {}

/// Transposes as many of the vectors as each has lanes.
#[inline(always)]
pub(crate) fn transposed<S: Simd>(mut square: [S::f64s; LANES]) -> [S::f64s; LANES] {
    let half = S::f64s::LEN / 2;
    for _ in 0..S::f64s::LEN.ilog2() {
        let before = square;
        for i in 0..half {
            (square[2 * i], square[2 * i + 1]) = before[i].interleave(before[i + half]);
        }
    }
    square
}

/// Writes value `j` of row `i` to `out[j * stride + i]`. The rows have one length.
#[inline(always)]
pub(crate) fn write_columns<S: Simd>(
    simd: S,
    rows: [&[f64]; LANES],
    stride: usize,
    out: &mut [f64],
) {
    let (width, side) = (rows[0].len(), S::f64s::LEN);
    if width < side {
        for j in 0..width {
            for (to, row) in out[j * stride..][..LANES].iter_mut().zip(rows) {
                *to = row[j];
            }
        }
        return;
    }
    for step in 0..width.div_ceil(side) {
        // The last square overlaps the one before it.
        let at = (step * side).min(width - side);
        for first in (0..LANES).step_by(side) {
            let mut square = [S::f64s::splat(simd, 0.0); LANES];
            for i in 0..side {
                square[i] = S::f64s::from_slice(simd, &rows[first + i][at..][..side]);
            }
            for (j, column) in transposed::<S>(square)[..side].iter().enumerate() {
                column.store_slice(&mut out[(at + j) * stride + first..][..side]);
            }
        }
    }
}
