//! Rows in leaves and branches, each of which knows its farthest row and its bounding box.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::round::{Round, add_outside, within};
use crate::Result;
use crate::base::buffer;
use crate::base::simd::{prefetch, set_bits, vectorized};
use crate::kernels::geometry::Space;
use crate::kernels::panels::Panel;

/// The rows in a leaf, the leaves in a branch, and the rows in a branch.
pub(super) const LEAF: usize = 64;
const LEAVES: usize = 32;
pub(super) const BRANCH: usize = LEAF * LEAVES;
pub(super) const LANES: usize = 8;
/// The gap of a leaf or a branch that only fills up a vector.
pub(super) const ABSENT: f64 = -1.0;

/// A value for each row of a leaf.
pub(super) type Line = [f64; LEAF];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &[f64], first: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &values[first..first + LANES])
}

/// The row with the largest gap among some.
#[derive(Clone, Copy)]
pub(super) struct Farthest {
    /// The squared distance from the row to its nearest centre.
    pub gap: f64,
    pub row: u32,
    /// The place of the row, or of its leaf or branch, among those that were compared.
    pub part: usize,
}

impl Farthest {
    /// A tie goes to the earliest row. The `gaps` fill whole vectors.
    #[inline(always)]
    pub fn among<S: Simd>(simd: S, gaps: &[f64], rows: &[u32]) -> Self {
        let mut most = load(simd, gaps, 0);
        for vector in 1..gaps.len() / LANES {
            most = most.max(load(simd, gaps, vector * LANES));
        }
        let mut found = Self { gap: most.reduce_max(), row: u32::MAX, part: 0 };
        for (word, gaps) in gaps.chunks(64).enumerate() {
            let mut tied = 0;
            for vector in 0..gaps.len() / LANES {
                let own = load(simd, gaps, vector * LANES);
                tied |= own.simd_eq(f64x8::splat(simd, found.gap)).to_bitmask() << (vector * LANES);
            }
            for part in set_bits(tied).map(|bit| 64 * word + bit) {
                if let Some(&row) = rows.get(part).filter(|&&row| row < found.row) {
                    (found.row, found.part) = (row, part);
                }
            }
        }
        found
    }
}

pub(super) struct Branch<'s> {
    rows: &'s mut [u32],
    /// The first so many rows have no gap left.
    n_closed: usize,
    width: usize,
    /// For each leaf: its columns, its rows' squared gaps, and their nearest centres.
    /// The last row is repeated to fill its leaf.
    lines: &'s mut [Line],
    /// For each column, its low and high end in each leaf, and in the branch. Empty without boxes.
    leaf_sides: Vec<[[f64; LEAVES]; 2]>,
    sides: Vec<[f64; 2]>,
    /// Each leaf's largest gap and the row that has it, and how many centres the leaf has seen.
    gaps: [f64; LEAVES],
    farthest_rows: [u32; LEAVES],
    seen: [usize; LEAVES],
    /// Its gap is an upper bound until its leaf has seen all centres.
    pub farthest: Farthest,
}

impl<'s> Branch<'s> {
    pub fn lines_per_leaf(width: usize) -> usize {
        width + 2
    }

    pub fn new(
        space: &Space,
        (rows, storage): (&'s mut [u32], &'s mut [f64]),
        is_boxed: bool,
        staged: &mut Vec<f64>,
    ) -> Result<Self> {
        let (width, n_leaves) = (space.n_columns(), rows.len().div_ceil(LEAF));
        let mut filled = buffer::collect(rows.iter().map(|&row| row as usize))?;
        filled.resize(n_leaves * LEAF, filled[rows.len() - 1]);
        let (space, lines) = (space.select_rows(filled), storage.as_chunks_mut::<LEAF>().0);
        let mut leaf_sides = vec![[[0.0; LEAVES]; 2]; if is_boxed { width } else { 0 }];
        // Narrow rows are read all at once, since a read has a cost of its own.
        if is_boxed {
            (0..rows.len()).for_each(|row| space.prefetch_row(row));
        }
        let narrow = if is_boxed { &*space.rows(0..n_leaves * LEAF, staged)? } else { &[] };
        for (leaf, lines) in lines.chunks_mut(Self::lines_per_leaf(width)).enumerate() {
            if is_boxed {
                let own = &narrow[leaf * LEAF * width..][..LEAF * width];
                vectorized!(simd => for column in 0..width {
                    let line = &mut lines[column];
                    (0..LEAF).for_each(|lane| line[lane] = own[lane * width + column]);
                    [leaf_sides[column][0][leaf], leaf_sides[column][1][leaf]] = ends(simd, line);
                });
            } else {
                space.read_columns(
                    leaf * LEAF..(leaf + 1) * LEAF,
                    LEAF,
                    lines.as_flattened_mut(),
                )?;
            }
            lines[width].fill(f64::INFINITY);
        }
        let outer = |[low, high]: &[[f64; LEAVES]; 2]| {
            let end = |sides: &[f64], pick: fn(f64, f64) -> f64| {
                sides[..n_leaves].iter().copied().fold(sides[0], pick)
            };
            [end(low, f64::min), end(high, f64::max)]
        };
        Ok(Self {
            sides: leaf_sides.iter().map(outer).collect(),
            gaps: std::array::from_fn(|leaf| if leaf < n_leaves { f64::INFINITY } else { ABSENT }),
            farthest_rows: [0; LEAVES],
            seen: [0; LEAVES],
            farthest: Farthest { gap: f64::INFINITY, row: 0, part: 0 },
            n_closed: 0,
            rows,
            width,
            lines,
            leaf_sides,
        })
    }

    /// Shows the round's centres to every leaf.
    #[inline(always)]
    pub fn update_all<S: Simd>(&mut self, simd: S, round: &Round, scratch: &mut Panel<f64>) {
        let mut masks = [if self.sides.is_empty() { u64::MAX } else { 0 }; LEAVES];
        if !self.sides.is_empty() {
            let near = round.reaching(
                simd,
                round.after(0),
                |column| self.sides[column],
                self.farthest.gap,
            );
            if near == 0 {
                return;
            }
            for center in set_bits(near) {
                set_bits(self.leaves_within(simd, round, center))
                    .for_each(|leaf| masks[leaf] |= 1 << center);
            }
        }
        let mut reached = 0;
        for (leaf, mask) in masks.iter_mut().enumerate().take(self.rows.len().div_ceil(LEAF)) {
            *mask &= round.after(self.seen[leaf]);
            reached |= u64::from(*mask != 0 && self.gaps[leaf] > 0.0) << leaf;
        }
        for leaf in set_bits(reached) {
            if let Some(next) =
                set_bits(reached >> leaf & !1).next().filter(|_| !self.sides.is_empty())
            {
                let lines = &self.lines[(leaf + next) * Self::lines_per_leaf(self.width)..];
                let values = lines[..Self::lines_per_leaf(self.width)].as_flattened();
                (0..values.len() / LANES).for_each(|vector| prefetch(values, vector * LANES));
            }
            self.update(simd, leaf, masks[leaf], round, scratch);
        }
        if self.sides.is_empty() {
            self.gather_closed_rows(simd);
        }
        self.farthest = Farthest::among(simd, &self.gaps, &self.farthest_rows);
    }

    /// Shows them to the leaf of the farthest row. False if that row and its gap stand.
    #[inline(always)]
    pub fn update_farthest<S: Simd>(
        &mut self,
        simd: S,
        round: &Round,
        scratch: &mut Panel<f64>,
    ) -> bool {
        let leaf = self.farthest.part;
        let mut mask =
            round.after(std::mem::replace(&mut self.seen[leaf], round.first + round.len()));
        if mask != 0 && !self.sides.is_empty() {
            let sides = |column: usize| {
                [self.leaf_sides[column][0][leaf], self.leaf_sides[column][1][leaf]]
            };
            mask = round.reaching(simd, mask, sides, self.gaps[leaf]);
        }
        if mask != 0 {
            self.update(simd, leaf, mask, round, scratch);
            self.farthest = Farthest::among(simd, &self.gaps, &self.farthest_rows);
        }
        mask != 0
    }

    /// Calls `visit` with each row, the place of its nearest centre, and the gap to that.
    pub fn each_row(&self, visit: impl Fn(usize, usize, f64)) {
        let leaves = self.lines.chunks(Self::lines_per_leaf(self.width));
        for (rows, lines) in self.rows.chunks(LEAF).zip(leaves) {
            let (mut gaps, places) = (lines[self.width], &lines[self.width + 1]);
            vectorized!(_ => for gap in &mut gaps { *gap = gap.sqrt() });
            for (lane, &row) in rows.iter().enumerate() {
                visit(row as usize, places[lane].to_bits() as usize, gaps[lane]);
            }
        }
    }

    /// Moves the rows that have no gap left to the front, where they fill leaves that are passed over.
    /// All leaves must have seen the same centres. One that is not full stays as it is.
    #[inline(always)]
    fn gather_closed_rows<S: Simd>(&mut self, simd: S) {
        let (height, mut changed) = (Self::lines_per_leaf(self.width), 0u64);
        let at = |place: usize, line: usize| (place / LEAF * height + line) * LEAF + place % LEAF;
        let (values, open) =
            (self.lines.as_flattened_mut(), self.n_closed..self.rows.len() / LEAF * LEAF);
        for place in open {
            if values[at(place, self.width)] == 0.0 {
                (0..height).for_each(|line| values.swap(at(place, line), at(self.n_closed, line)));
                self.rows.swap(place, self.n_closed);
                changed |= 1 << (place / LEAF) | 1 << (self.n_closed / LEAF);
                self.n_closed += 1;
            }
        }
        for leaf in set_bits(changed) {
            let found = Farthest::among(
                simd,
                &self.lines[leaf * height + self.width],
                &self.rows[leaf * LEAF..],
            );
            (self.gaps[leaf], self.farthest_rows[leaf]) = (found.gap, found.row);
        }
    }

    /// A mask of the leaves in which a centre can shrink a gap.
    #[inline(always)]
    fn leaves_within<S: Simd>(&self, simd: S, round: &Round, center: usize) -> u64 {
        let (mut sums, mut mask) = ([f64x8::splat(simd, 0.0); LEAVES / LANES], 0);
        for (column, [low, high]) in self.leaf_sides.iter().enumerate() {
            let x = f64x8::splat(simd, round.columns()[column][center]);
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum =
                    add_outside(*sum, x, [load(simd, low, i * LANES), load(simd, high, i * LANES)]);
            }
        }
        for (i, &sum) in sums.iter().enumerate() {
            mask |= within(sum, load(simd, &self.gaps, i * LANES)) << (i * LANES);
        }
        mask
    }

    /// Applies the centres in `mask` to a leaf. Without boxes they are the round's last ones.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        simd: S,
        leaf: usize,
        mask: u64,
        round: &Round,
        scratch: &mut Panel<f64>,
    ) {
        let own = &mut self.lines[leaf * Self::lines_per_leaf(self.width)..];
        let (columns, [gaps, places, ..]) = own.split_at_mut(self.width) else { return };
        let first = mask.trailing_zeros() as usize;
        let measured =
            if self.sides.is_empty() { round.measure(first, columns, scratch) } else { &[] };
        let mut has_changed = false;
        for center in set_bits(mask) {
            let mut squares = [f64x8::splat(simd, 0.0); LEAF / LANES];
            if let Some(line) = measured.get(center - first) {
                for (i, square) in squares.iter_mut().enumerate() {
                    *square = load(simd, line, i * LANES);
                }
            } else {
                for (column, line) in columns.iter().enumerate() {
                    let x = f64x8::splat(simd, round.columns()[column][center]);
                    for (i, square) in squares.iter_mut().enumerate() {
                        let difference = load(simd, line, i * LANES) - x;
                        *square = difference.mul_add(difference, *square);
                    }
                }
            }
            let mut saved = f64x8::splat(simd, 0.0);
            for (i, &square) in squares.iter().enumerate() {
                saved = saved.max(load(simd, gaps, i * LANES) - square);
            }
            if saved.simd_gt(0.0).to_bitmask() == 0 {
                continue;
            }
            has_changed = true;
            let place = f64x8::splat(simd, f64::from_bits((round.first + center) as u64));
            for (i, &square) in squares.iter().enumerate() {
                let gap = load(simd, gaps, i * LANES);
                let place = square.simd_lt(gap).select(place, load(simd, places, i * LANES));
                places.as_chunks_mut().0[i] = place.to_array();
                gaps.as_chunks_mut().0[i] = square.min(gap).to_array();
            }
        }
        if has_changed {
            let found = Farthest::among(simd, gaps, &self.rows[leaf * LEAF..]);
            (self.gaps[leaf], self.farthest_rows[leaf]) = (found.gap, found.row);
        }
    }
}

/// The least and the greatest value.
#[inline(always)]
fn ends<S: Simd>(simd: S, line: &Line) -> [f64; 2] {
    let (mut low, mut high) = (load(simd, line, 0), load(simd, line, 0));
    for i in 1..LEAF / LANES {
        (low, high) = (low.min(load(simd, line, i * LANES)), high.max(load(simd, line, i * LANES)));
    }
    [low.reduce_min(), high.reduce_max()]
}
