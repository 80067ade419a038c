//! The best candidates for one query so far. They are appended unsorted and thinned in batches,
//! which costs far less than a heap.

use fearless_simd::prelude::*;

use super::leaf::{LEAF, Lanes, Norm, set_bits};
use crate::Result;
use crate::base::buffer;
use crate::kernels::linalg::Eight;
use crate::kernels::rows::{sort_floats, sorting_room};

/// Up to this many candidates are ranked by comparing each with all, which has no branches.
const MOST_RANKED: usize = 128;
/// The low bits of a key name its candidate, so no two keys are equal.
const PLACE_BITS: u32 = MOST_RANKED as u32 - 1;
/// Keys that are ranked side by side: two of the widest vectors.
const KEY_BLOCK: usize = 32;

pub(super) struct Shortlist {
    k: usize,
    norm: Norm,
    /// Distances up to `settled`, and sums from there to `len`.
    values: Vec<f64>,
    rows: Vec<u32>,
    settled: usize,
    len: usize,
    sorted: Vec<(u64, u32)>,
    /// Room for the candidates' keys and their ranks.
    ranking: Vec<i32>,
    /// The same for more candidates than can be ranked.
    keys: Vec<f64>,
    room: Vec<Eight>,
    /// No candidate with a larger sum is needed.
    pub limit: f64,
    /// The distance and row of the `k`-th candidate at the last thinning.
    pub last: (f64, u32),
}

impl Shortlist {
    pub fn new(k: usize, norm: Norm) -> Result<Self> {
        let capacity = 2 * k + 16 + LEAF;
        Ok(Self {
            k,
            norm,
            values: buffer::zeros(capacity)?,
            rows: buffer::zeros(capacity)?,
            settled: 0,
            len: 0,
            sorted: buffer::filled((0, 0), capacity)?,
            ranking: buffer::zeros(2 * capacity.min(MOST_RANKED).next_multiple_of(KEY_BLOCK))?,
            keys: buffer::zeros(capacity)?,
            room: buffer::zeros(sorting_room(capacity))?,
            limit: f64::INFINITY,
            last: (f64::INFINITY, u32::MAX),
        })
    }

    #[inline(always)]
    pub fn restart(&mut self, limit: f64) {
        (self.settled, self.len, self.limit, self.last) = (0, 0, limit, (f64::INFINITY, u32::MAX));
    }

    /// There are known to be `k` candidates within this sum.
    #[inline(always)]
    pub fn narrow(&mut self, sum: f64) {
        self.limit = self.limit.min(self.norm.sum_above(self.norm.distance(sum)).max(sum));
    }

    /// Takes back what [`Self::finish`] wrote, into an empty list.
    pub fn resume(&mut self, distances: &[f64], rows: &[usize]) {
        self.values[..self.k].copy_from_slice(distances);
        self.rows.iter_mut().zip(rows).for_each(|(to, &row)| *to = row as u32);
        (self.settled, self.len) = (self.k, self.k);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds the lanes in `mask`. `row_of` gives a lane's row, and whether it may be a neighbour.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        sums: &Lanes,
        mask: u32,
        row_of: impl Fn(usize) -> (u32, bool),
    ) {
        self.extend(
            simd,
            set_bits(mask).map(
                #[inline(always)]
                |lane| (sums.0[lane], row_of(lane)),
            ),
        );
    }

    /// Adds up to [`LEAF`] sums, each with its row and whether that may be a neighbour.
    #[inline(always)]
    pub fn extend<S: Simd>(&mut self, simd: S, found: impl Iterator<Item = (f64, (u32, bool))>) {
        let (values, rows) =
            (&mut self.values[self.len..][..LEAF], &mut self.rows[self.len..][..LEAF]);
        let mut added = 0;
        for (sum, (row, allowed)) in found {
            (values[added % LEAF], rows[added % LEAF]) = (sum, row);
            added += usize::from(allowed);
        }
        self.len += added;
        let unbounded = self.limit == f64::INFINITY && self.len >= self.k;
        if unbounded || self.len + LEAF > self.values.len() {
            simd.vectorize(
                #[inline(always)]
                || self.thin(simd),
            );
        }
    }

    /// Writes the `k` nearest in order. There must be that many.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, distances: &mut [f64], rows: &mut [usize]) {
        self.choose(simd);
        for ((distance, row), found) in distances.iter_mut().zip(rows).zip(&self.sorted) {
            (*distance, *row) = (f64::from_bits(found.0), found.1 as usize);
        }
    }

    #[inline(always)]
    fn thin<S: Simd>(&mut self, simd: S) {
        self.choose(simd);
        for ((value, row), kept) in
            self.values.iter_mut().zip(&mut self.rows).zip(&self.sorted[..self.k])
        {
            (*value, *row) = (f64::from_bits(kept.0), kept.1);
        }
        (self.settled, self.len) = (self.k, self.k);
        self.last = (self.values[self.k - 1], self.rows[self.k - 1]);
        self.limit = self.limit.min(self.norm.sum_above(self.last.0));
    }

    /// Puts the candidates in order in `sorted`.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S) {
        let (len, norm) = (self.len, self.norm);
        for value in &mut self.values[self.settled..len] {
            *value = norm.distance(*value);
        }
        // The work grows with the square of the number, so narrower vectors give up sooner.
        if len <= MOST_RANKED.min(8 * S::i32s::LEN).max(64) {
            self.rank(simd)
        } else {
            self.sort()
        }
        settle_ties(&mut self.sorted[..len]);
    }

    /// Sorts by a distance's leading bits, with the candidate's place below them.
    fn sort(&mut self) {
        let (keys, places) = (&mut self.keys[..self.len], self.len.next_power_of_two() as u64 - 1);
        for (place, (key, value)) in (0..).zip(keys.iter_mut().zip(&self.values)) {
            *key = f64::from_bits(value.to_bits() & !places | place);
        }
        sort_floats(keys, &mut self.room);
        for (to, key) in self.sorted.iter_mut().zip(keys) {
            let place = (key.to_bits() & places) as usize;
            *to = (self.values[place].to_bits(), self.rows[place]);
        }
    }

    /// Sorts by counting the candidates with a lower key, which is a distance's leading bits.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S) {
        let (len, width) = (self.len, S::i32s::LEN);
        let leading = |distance: f64| (distance as f32).to_bits() & !PLACE_BITS;
        let padded = len.next_multiple_of(2 * width);
        let (keys, ranks) = self.ranking.split_at_mut(padded);
        for (place, (key, &value)) in (0..).zip(keys.iter_mut().zip(&self.values[..len])) {
            *key = (leading(value) | place) as i32;
        }
        for (block, ranks) in keys.chunks_exact(2 * width).zip(ranks.chunks_exact_mut(2 * width)) {
            let (first, second) = block.split_at(width);
            let halves = [S::i32s::from_slice(simd, first), S::i32s::from_slice(simd, second)];
            let mut lower = [S::i32s::splat(simd, 0); 2];
            for &key in &keys[..len] {
                for (lower, half) in lower.iter_mut().zip(halves) {
                    *lower -= half.simd_gt(key).to_vector().bitcast::<S::i32s>();
                }
            }
            lower[0].store_slice(&mut ranks[..width]);
            lower[1].store_slice(&mut ranks[width..]);
        }
        let sorted = &mut self.sorted[..len];
        for ((&rank, value), &row) in ranks[..len].iter().zip(&self.values).zip(&self.rows) {
            sorted[rank as usize] = (value.to_bits(), row);
        }
    }
}

/// Sorts candidates that are out of order only where their distances are nearly equal.
#[inline(always)]
fn settle_ties(sorted: &mut [(u64, u32)]) {
    /// Long runs of ties would make insertion quadratic.
    const MOVES_EACH: usize = 8;
    let mut moves = 0;
    for next in 1..sorted.len() {
        let (candidate, mut place) = (sorted[next], next);
        if candidate.0 > sorted[next - 1].0 {
            continue;
        }
        while place > 0 && candidate < sorted[place - 1] {
            sorted[place] = sorted[place - 1];
            place -= 1;
        }
        sorted[place] = candidate;
        moves += next - place;
        if moves > MOVES_EACH * sorted.len() {
            return sorted.sort_unstable();
        }
    }
}
