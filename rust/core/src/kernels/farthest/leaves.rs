//! Rows in leaves and branches, each of which knows its farthest row and its bounding box.

use super::round::{Round, Scratch, set_bits};
use crate::Result;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;

/// The rows in a leaf, the leaves in a branch, and the rows in a branch.
pub(super) const LEAF: usize = 64;
const LEAVES: usize = 16;
pub(super) const BRANCH: usize = LEAF * LEAVES;

/// A row and its gap, as integers, whose maxima and minima the compiler vectorises.
#[derive(Clone, Copy)]
pub(super) struct Farthest {
    /// The bits of the squared gap, which sort as it does.
    pub gap: i64,
    /// The row in the high half, and the leaf or branch that holds it in the low half.
    pub key: i64,
}

impl Farthest {
    /// The largest gap, with the least key among its ties.
    #[inline(always)]
    pub fn among(gaps: &[i64], key: impl Fn(usize) -> i64) -> Self {
        let gap = gaps.iter().fold(i64::MIN, |most, &gap| most.max(gap));
        let if_tied = |(i, &own): (usize, &i64)| key(i) | if own == gap { 0 } else { i64::MAX };
        Self { gap, key: gaps.iter().enumerate().map(if_tied).fold(i64::MAX, i64::min) }
    }

    pub fn row(self) -> usize {
        (self.key >> 32) as usize
    }

    pub fn part(self) -> usize {
        self.key as u32 as usize
    }

    pub fn in_part(self, part: usize) -> Self {
        Self { key: (self.row() << 32 | part) as i64, ..self }
    }
}

pub(super) struct Branch<'s> {
    rows: &'s [u32],
    width: usize,
    /// For each leaf: its columns, its rows' squared gaps, and their nearest centres.
    /// The last row is repeated to fill its leaf.
    lines: &'s mut [[f64; LEAF]],
    /// The low and high end of each column, in each leaf and then in the branch. Empty without boxes.
    sides: Vec<[f64; 2]>,
    /// Each leaf's farthest row, and how many centres it has seen.
    gaps: [i64; LEAVES],
    keys: [i64; LEAVES],
    seen: [usize; LEAVES],
    farthest: Farthest,
}

impl<'s> Branch<'s> {
    pub fn lines_per_leaf(width: usize) -> usize {
        width + 2
    }

    pub fn new(
        space: &Space,
        rows: &'s [u32],
        storage: &'s mut [f64],
        is_boxed: bool,
    ) -> Result<Self> {
        let (width, n_leaves) = (space.n_columns(), rows.len().div_ceil(LEAF));
        let mut filled = buffer::collect(rows.iter().map(|&row| row as usize))?;
        filled.resize(n_leaves * LEAF, filled[rows.len() - 1]);
        let (space, lines) = (space.select_rows(filled), storage.as_chunks_mut::<LEAF>().0);
        let mut sides = Vec::new();
        for (leaf, lines) in lines.chunks_mut(Self::lines_per_leaf(width)).enumerate() {
            space.read_columns(leaf * LEAF..(leaf + 1) * LEAF, LEAF, lines.as_flattened_mut())?;
            lines[width].fill(f64::INFINITY);
            if is_boxed {
                vectorized!(_ => for line in &lines[..width] { sides.push(ends(line)) });
            }
        }
        for column in 0..if is_boxed { width } else { 0 } {
            let each = (0..n_leaves).map(|leaf| sides[leaf * width + column]);
            sides.extend(each.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]));
        }
        let unknown = f64::INFINITY.to_bits() as i64;
        let gaps = std::array::from_fn(|leaf| if leaf < n_leaves { unknown } else { -1 });
        let farthest = Farthest { gap: unknown, key: 0 };
        Ok(Self { rows, width, lines, sides, gaps, keys: [0; LEAVES], seen: [0; LEAVES], farthest })
    }

    /// Its gap is an upper bound until its leaf has seen all centres.
    pub fn farthest(&self) -> Farthest {
        self.farthest
    }

    /// Shows the round's centres to every leaf.
    pub fn update_all(&mut self, round: &Round, scratch: &mut Scratch) {
        let n_leaves = self.rows.len().div_ceil(LEAF);
        vectorized!(_ => {
            let near = self.reached_by(round, n_leaves, self.farthest.gap) & round.after(0);
            if near != 0 {
                for leaf in 0..n_leaves {
                    self.update(leaf, near, round, scratch);
                }
            }
        });
    }

    /// Shows them to the leaf of the farthest row. False if it has seen them all.
    pub fn update_farthest(&mut self, round: &Round, scratch: &mut Scratch) -> bool {
        let leaf = self.farthest.part();
        vectorized!(_ => self.update(leaf, u64::MAX, round, scratch))
    }

    /// Calls `visit` with each row, the place of its nearest centre, and the gap to that.
    pub fn each_row(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let leaves = self.lines.chunks(Self::lines_per_leaf(self.width));
        for (rows, lines) in self.rows.chunks(LEAF).zip(leaves) {
            let gaps = vectorized!(_ => lines[self.width].map(f64::sqrt));
            for ((&row, gap), place) in rows.iter().zip(gaps).zip(&lines[self.width + 1]) {
                visit(row as usize, place.to_bits() as usize, gap);
            }
        }
    }

    #[inline(always)]
    fn reached_by(&self, round: &Round, box_number: usize, gap: i64) -> u64 {
        match self.sides.get(box_number * self.width..(box_number + 1) * self.width) {
            Some(sides) => round.reaching(sides, f64::from_bits(gap as u64)),
            None => u64::MAX,
        }
    }

    /// Applies those of the centres in `mask` that can matter to a leaf. False if none can.
    #[inline(always)]
    fn update(&mut self, leaf: usize, mut mask: u64, round: &Round, scratch: &mut Scratch) -> bool {
        mask &= round.after(std::mem::replace(&mut self.seen[leaf], round.first + round.len()));
        if mask != 0 {
            mask &= self.reached_by(round, leaf, self.gaps[leaf]);
        }
        if mask == 0 {
            return false;
        }
        let own = &mut self.lines[leaf * Self::lines_per_leaf(self.width)..];
        let (columns, own) = own.split_at_mut(self.width);
        let (mut gaps, mut places) = (own[0], own[1]);
        for (center, squares) in
            set_bits(mask).zip(round.measure(mask, columns.as_flattened(), scratch))
        {
            let place = f64::from_bits((round.first + center) as u64);
            for lane in 0..LEAF {
                let is_nearer = squares[lane] < gaps[lane];
                gaps[lane] = if is_nearer { squares[lane] } else { gaps[lane] };
                places[lane] = if is_nearer { place } else { places[lane] };
            }
        }
        (own[0], own[1]) = (gaps, places);
        let rows = &self.rows[leaf * LEAF..self.rows.len().min((leaf + 1) * LEAF)];
        let gaps = &bytemuck::cast_slice(&own[0])[..rows.len()];
        let farthest = Farthest::among(gaps, |lane| i64::from(rows[lane]) << 32);
        Farthest { gap: self.gaps[leaf], key: self.keys[leaf] } = farthest.in_part(leaf);
        self.farthest = Farthest::among(&self.gaps, |leaf| self.keys[leaf]);
        true
    }
}

/// The least and the greatest value.
#[inline(always)]
fn ends(line: &[f64; LEAF]) -> [f64; 2] {
    let (mut low, mut high) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    for some in line.as_chunks::<8>().0 {
        for lane in 0..8 {
            low[lane] = if some[lane] < low[lane] { some[lane] } else { low[lane] };
            high[lane] = if some[lane] > high[lane] { some[lane] } else { high[lane] };
        }
    }
    [low.into_iter().fold(f64::INFINITY, f64::min), high.into_iter().fold(f64::MIN, f64::max)]
}
