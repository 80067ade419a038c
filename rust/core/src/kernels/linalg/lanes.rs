//! Aligned vectors, and turning rows into the lanes of vectors.

use fearless_simd::prelude::*;

use crate::base::transpose::transpose_lines;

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

/// Writes value `j` of row `i` to `out[j * stride + i]`. The rows have one length.
#[inline(always)]
pub(crate) fn write_columns<S: Simd>(
    simd: S,
    rows: [&[f64]; LANES],
    stride: usize,
    out: &mut [f64],
) {
    transpose_lines(simd, |i| rows[i], (LANES, rows[0].len()), (|x| x, 0), stride, out);
}
