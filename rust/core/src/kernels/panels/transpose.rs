//! Transposition, a square of vectors at a time.

use super::Strided;
use super::vector::{Simd, SimdBase, Vector, constant, lanes};
use crate::Float;
use crate::base::simd::vectorized;
use crate::base::transpose::transposed;

/// Writes the columns of a row-major `source` as rows that start `stride` apart.
pub(crate) fn transpose<F: Float>(out: &mut [F], stride: usize, source: Strided<F>) {
    let Strided { rows, columns, row_step, .. } = source;
    assert!(rows > 0 && columns > 0 && source.column_step == 1);
    assert!((rows - 1) * row_step + columns <= source.values.len());
    assert!((columns - 1) * stride + rows <= out.len());
    vectorized!(simd => by_lanes(simd, out, stride, source));
}

#[inline(always)]
fn by_lanes<S: Simd, F: Float>(simd: S, out: &mut [F], stride: usize, source: Strided<F>) {
    match lanes::<S, F>() {
        16 => by_squares::<S, F, 16>(simd, out, stride, source),
        8 => by_squares::<S, F, 8>(simd, out, stride, source),
        4 => by_squares::<S, F, 4>(simd, out, stride, source),
        _ => by_squares::<S, F, 2>(simd, out, stride, source),
    }
}

#[inline(always)]
fn by_squares<S: Simd, F: Float, const SIDE: usize>(
    simd: S,
    out: &mut [F],
    stride: usize,
    source: Strided<F>,
) {
    let Strided { values, rows, columns, row_step, .. } = source;
    // The last square of a line overlaps the one before it, and a narrow one reads past its rows.
    let readable = (rows - 1) * row_step + SIDE <= values.len();
    if rows < SIDE || !readable {
        for j in 0..columns {
            let line = &mut out[j * stride..][..rows];
            line.iter_mut().enumerate().for_each(|(i, x)| *x = values[i * row_step + j]);
        }
        return;
    }
    for i in 0..rows.div_ceil(SIDE) {
        let row = (i * SIDE).min(rows - SIDE);
        for j in 0..columns.div_ceil(SIDE) {
            let column = (j * SIDE).min(columns.saturating_sub(SIDE));
            let mut square = [constant::<S, F>(simd, 0.0); SIDE];
            for (i, vector) in square.iter_mut().enumerate() {
                let at = (row + i) * row_step + column;
                // SAFETY: it ends within the row, which `transpose` checked, or else is `readable`.
                let values = unsafe { values.get_unchecked(at..at + SIDE) };
                *vector = Vector::<S, F>::from_slice(simd, values);
            }
            for (j, vector) in transposed(square).iter().enumerate() {
                if j < columns {
                    let at = (column + j) * stride + row;
                    // SAFETY: these are entries of the result, whose last `transpose` checked.
                    vector.store_slice(unsafe { out.get_unchecked_mut(at..at + SIDE) });
                }
            }
        }
    }
}
