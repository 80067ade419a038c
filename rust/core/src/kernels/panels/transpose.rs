//! Transposing an operand.

use super::Strided;
use crate::Float;
use crate::base::simd::vectorized;
use crate::base::transpose::transpose_lines;

/// Writes the columns of a row-major `source` as rows that start `stride` apart.
pub(crate) fn transpose<F: Float>(out: &mut [F], stride: usize, source: Strided<F>) {
    let Strided { values, rows, columns, row_step, .. } = source;
    assert!(source.column_step == 1);
    let line = move |row: usize| &values[row * row_step..];
    vectorized!(simd => transpose_lines(simd, line, (rows, columns), (|x| x, 0), stride, out));
}
