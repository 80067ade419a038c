//! The latest centres, which not all leaves have seen yet.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::leaves::{LANES, LEAF, Line, load};
use crate::Result;
use crate::kernels::geometry::Space;
use crate::kernels::panels::{Panel, Strided, Write, squared_distances};

/// The most centres in a round: one for each bit of a mask.
const ROUND: usize = 64;
/// Covers the difference in rounding between the distance to a box and that to a row in it.
const MARGIN: f64 = 1.0 + 1e-12;

pub(super) struct Round {
    /// How many centres came before this round.
    pub first: usize,
    len: usize,
    by_rows: Panel<f64>,
    by_columns: Panel<f64>,
}

impl Round {
    pub fn new(width: usize) -> Result<Self> {
        let (by_rows, by_columns) = (Panel::zeros(ROUND, width)?, Panel::zeros(width, ROUND)?);
        Ok(Self { first: 0, len: 0, by_rows, by_columns })
    }

    /// What a worker needs for [`Self::measure`].
    pub fn scratch() -> Result<Panel<f64>> {
        Panel::zeros(ROUND, LEAF)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len == ROUND
    }

    pub fn restart(&mut self) {
        (self.first, self.len) = (self.first + self.len, 0);
    }

    pub fn push(&mut self, space: &Space, row: usize) {
        space.read_row(row, self.by_rows.row_mut(self.len));
        for (column, &x) in self.by_rows.row(self.len).iter().enumerate() {
            self.by_columns.values_mut()[column * ROUND + self.len] = x;
        }
        self.len += 1;
    }

    /// The coordinates of all centres in a column.
    #[inline(always)]
    pub fn columns(&self) -> &[[f64; ROUND]] {
        self.by_columns.values().as_chunks().0
    }

    /// A mask of the centres that follow the first `seen` of all.
    #[inline(always)]
    pub fn after(&self, seen: usize) -> u64 {
        let below = |count: usize| ((1u128 << count) - 1) as u64;
        below(self.len) & !below(seen.saturating_sub(self.first))
    }

    /// The mask of the centres in `mask` whose squared distance to a box may be under `square`.
    #[inline(always)]
    pub fn reaching<S: Simd>(
        &self,
        simd: S,
        mask: u64,
        sides: impl Fn(usize) -> [f64; 2],
        square: f64,
    ) -> u64 {
        let (mut reaching, columns) = (0, self.columns());
        for first in
            (mask.trailing_zeros() as usize / LANES..self.len.div_ceil(LANES)).map(|i| i * LANES)
        {
            let mut sum = f64x8::splat(simd, 0.0);
            for (column, centers) in columns.iter().enumerate() {
                let [low, high] = sides(column);
                let sides = [f64x8::splat(simd, low), f64x8::splat(simd, high)];
                sum = add_outside(sum, load(simd, centers, first), sides);
            }
            reaching |= within(sum, f64x8::splat(simd, square)) << first;
        }
        reaching & mask
    }

    /// The squared distances from each centre, from `first` on, to the rows of a leaf.
    pub fn measure<'s>(
        &self,
        first: usize,
        leaf: &[Line],
        squares: &'s mut Panel<f64>,
    ) -> &'s [Line] {
        let centers = self.by_rows.view().rows(first..self.len);
        let leaf = Strided::new(leaf.as_flattened(), (leaf.len(), LEAF), LEAF);
        squared_distances((squares.values_mut(), LEAF), Write::Replace, centers, leaf);
        &squares.values().as_chunks().0[..self.len - first]
    }
}

/// Adds the square of how far each `x` lies outside its two sides.
#[inline(always)]
pub(super) fn add_outside<S: Simd>(
    sum: f64x8<S>,
    x: f64x8<S>,
    [low, high]: [f64x8<S>; 2],
) -> f64x8<S> {
    let outside = x - x.max(low).min(high);
    outside.mul_add(outside, sum)
}

/// A mask of the boxes whose squared distances may be under their `squares`.
#[inline(always)]
pub(super) fn within<S: Simd>(sums: f64x8<S>, squares: f64x8<S>) -> u64 {
    sums.simd_le(squares * MARGIN).to_bitmask()
}
