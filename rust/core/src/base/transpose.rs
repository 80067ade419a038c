//! Reading a block of rows as columns.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::points::Points;
use super::simd::{prefetch, vectorized};
use crate::Float;

const TILE: usize = 8;

/// Narrower rows leave most of a tile unused.
const FEWEST_TILED_COLUMNS: usize = 4;

impl Points<'_> {
    /// Writes each column's values in `rows` at the start of its run of `stride` values in `out`.
    pub fn read_columns(&self, rows: Range<usize>, stride: usize, out: &mut [f64]) {
        let width = self.n_columns();
        let rest = rows.start..self.n_rows();
        let tiled = if width < FEWEST_TILED_COLUMNS {
            0
        } else if let Some(values) = self.contiguous_rows::<f64>(rest.clone()) {
            vectorized!(simd => transpose(simd, values, rows.len(), width, stride, out))
        } else if let Some(values) = self.contiguous_rows::<f32>(rest) {
            vectorized!(simd => transpose(simd, values, rows.len(), width, stride, out))
        } else {
            0
        };
        if tiled < rows.len() {
            for (column, run) in out.chunks_mut(stride).take(width).enumerate() {
                self.read_column(column, rows.start + tiled, &mut run[tiled..rows.len()]);
            }
        }
    }
}

/// Transposes as many of the first `rows` rows as whole tiles cover, and returns that number.
#[inline(always)]
fn transpose<S: Simd, F: Float>(
    simd: S,
    values: &[F],
    rows: usize,
    width: usize,
    stride: usize,
    out: &mut [f64],
) -> usize {
    const VALUES_AHEAD: usize = 1024;
    // A row's last tile runs on into the next rows, so those must exist.
    let rows = rows.min((values.len() / width).saturating_sub(TILE.div_ceil(width))) / TILE * TILE;
    for row in (0..rows).step_by(TILE) {
        for first in (0..width).step_by(TILE) {
            let mut tile = [f64x8::splat(simd, 0.0); TILE];
            for (i, line) in tile.iter_mut().enumerate() {
                let at = (row + i) * width + first;
                prefetch(values, at + VALUES_AHEAD.max(TILE * width));
                let mut wide = [0.0; TILE];
                wide.iter_mut()
                    .zip(&values[at..at + TILE])
                    .for_each(|(wide, value)| *wide = value.wide());
                *line = f64x8::load_array(simd, wide);
            }
            let tile = transposed(tile);
            for (i, line) in tile.into_iter().enumerate() {
                if first + i < width {
                    line.store_slice(&mut out[(first + i) * stride + row..][..TILE]);
                }
            }
        }
    }
    rows
}

/// The columns of a square of vectors, as vectors.
#[inline(always)]
pub(crate) fn transposed<S: Simd, V: SimdBase<S>, const SIDE: usize>(
    mut square: [V; SIDE],
) -> [V; SIDE] {
    for _ in 0..SIDE.ilog2() {
        let before = square;
        for i in 0..SIDE / 2 {
            (square[2 * i], square[2 * i + 1]) = before[i].interleave(before[i + SIDE / 2]);
        }
    }
    square
}
