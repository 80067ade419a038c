//! The latest centres, which not all leaves have seen yet.

use super::leaves::LEAF;
use crate::Result;
use crate::kernels::geometry::Space;
use crate::kernels::panels::{Panel, Strided, Write, squared_distances};

/// The most centres in a round: one for each bit of a mask.
const ROUND: usize = 64;

pub(super) struct Round {
    /// How many centres came before this round.
    pub first: usize,
    len: usize,
    by_rows: Panel<f64>,
    by_columns: Panel<f64>,
}

/// What a worker needs to measure a leaf.
pub(super) struct Scratch {
    centers: Panel<f64>,
    squares: Panel<f64>,
}

impl Scratch {
    pub fn new(width: usize) -> Result<Self> {
        Ok(Self { centers: Panel::zeros(ROUND, width)?, squares: Panel::zeros(ROUND, LEAF)? })
    }
}

impl Round {
    pub fn new(width: usize) -> Result<Self> {
        let (by_rows, by_columns) = (Panel::zeros(ROUND, width)?, Panel::zeros(width, ROUND)?);
        Ok(Self { first: 0, len: 0, by_rows, by_columns })
    }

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
            self.by_columns.row_mut(column)[self.len] = x;
        }
        self.len += 1;
    }

    /// A mask of the centres that follow the first `seen` of all.
    #[inline(always)]
    pub fn after(&self, seen: usize) -> u64 {
        let below = |count: usize| ((1u128 << count) - 1) as u64;
        below(self.len) & !below(seen.saturating_sub(self.first))
    }

    /// A mask of the centres whose squared distance to a box may be under `square`.
    #[inline(always)]
    pub fn reaching(&self, sides: &[[f64; 2]], square: f64) -> u64 {
        /// Covers the difference in rounding between this sum and that of a row's distance.
        const MARGIN: f64 = 1.0 + 1e-12;
        let mut sums = [0.0; ROUND];
        for (&[low, high], line) in
            sides.iter().zip(self.by_columns.values().as_chunks::<ROUND>().0)
        {
            for (sum, &x) in sums.iter_mut().zip(line) {
                let inside = if x < low { low } else { x };
                let outside = x - if inside > high { high } else { inside };
                *sum += outside * outside;
            }
        }
        (0..ROUND).fold(0, |mask, i| mask | u64::from(sums[i] <= square * MARGIN) << i)
    }

    /// The squared distances from each centre of a `mask`, which is not empty, to the rows of a leaf.
    #[inline(always)]
    pub fn measure<'s>(
        &self,
        mask: u64,
        leaf: &[f64],
        scratch: &'s mut Scratch,
    ) -> &'s [[f64; LEAF]] {
        let (first, count) = (mask.trailing_zeros() as usize, mask.count_ones() as usize);
        let centers = if (mask >> first).trailing_ones() as usize == count {
            self.by_rows.view().rows(first..first + count)
        } else {
            for (to, center) in set_bits(mask).enumerate() {
                scratch.centers.row_mut(to).copy_from_slice(self.by_rows.row(center));
            }
            scratch.centers.view().rows(0..count)
        };
        let leaf = Strided::new(leaf, (centers.n_columns(), LEAF), LEAF);
        squared_distances((scratch.squares.values_mut(), LEAF), Write::Replace, centers, leaf);
        &scratch.squares.values().as_chunks().0[..count]
    }
}

/// The positions of a mask's ones, from the lowest up.
#[inline(always)]
pub(super) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
