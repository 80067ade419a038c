//! The best candidates for one query so far. They are appended unsorted and thinned in batches,
//! which costs far less than a heap.

use fearless_simd::prelude::*;

use super::leaf::{LEAF, Lanes, Norm, set_bits};
use crate::Result;
use crate::base::buffer;

/// Up to this many candidates are ranked by comparing each with all, which has no branches.
const MOST_RANKED: usize = 96;
/// Room for a leaf's rows, and for the padding of the last vector.
const SPARE: usize = LEAF + 8;

pub(super) struct Shortlist {
    k: usize,
    norm: Norm,
    /// Distances up to `settled`, and sums from there to `len`.
    values: Vec<f64>,
    rows: Vec<u32>,
    settled: usize,
    len: usize,
    sorted: Vec<(u64, u32)>,
    /// No candidate with a larger sum is needed.
    pub limit: f64,
    /// The distance and row of the `k`-th candidate at the last thinning.
    pub last: (f64, u32),
}

impl Shortlist {
    pub fn new(k: usize, norm: Norm) -> Result<Self> {
        let capacity = 2 * k + 8 + SPARE;
        Ok(Self {
            k,
            norm,
            values: buffer::zeros(capacity)?,
            rows: buffer::zeros(capacity)?,
            settled: 0,
            len: 0,
            sorted: buffer::filled((0, 0), capacity)?,
            limit: f64::INFINITY,
            last: (f64::INFINITY, u32::MAX),
        })
    }

    #[inline(always)]
    pub fn restart(&mut self, limit: f64) {
        (self.settled, self.len, self.limit, self.last) = (0, 0, limit, (f64::INFINITY, u32::MAX));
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
        let (values, rows) =
            (&mut self.values[self.len..][..LEAF], &mut self.rows[self.len..][..LEAF]);
        let mut added = 0;
        for lane in set_bits(mask) {
            let (row, allowed) = row_of(lane);
            (values[added % LEAF], rows[added % LEAF]) = (sums.0[lane], row);
            added += usize::from(allowed);
        }
        self.len += added;
        let unbounded = self.limit == f64::INFINITY && self.len >= self.k;
        if unbounded || self.len + SPARE > self.values.len() {
            simd.vectorize(
                #[inline(always)]
                || self.thin(simd),
            );
        }
    }

    /// Writes the `k` nearest in order. There must be that many.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, distances: &mut [f64], rows: &mut [usize]) {
        if !self.choose(simd) {
            self.sorted[..self.k].sort_unstable();
        }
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

    /// Puts the `k` nearest first in `sorted`, the farthest of them last. True if all are in order.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S) -> bool {
        let (len, norm) = (self.len, self.norm);
        for value in &mut self.values[self.settled..len] {
            *value = norm.distance(*value);
        }
        if len <= MOST_RANKED && self.rank(simd) {
            return true;
        }
        for ((to, value), &row) in self.sorted[..len].iter_mut().zip(&self.values).zip(&self.rows) {
            *to = (value.to_bits(), row);
        }
        self.sorted[..len].select_nth_unstable(self.k - 1);
        false
    }

    /// Sorts by counting the nearer candidates. Fails if two distances are equal.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S) -> bool {
        let (len, width) = (self.len, S::f64s::LEN);
        let mut ranks = [0; MOST_RANKED];
        let blocks = self.values[..len.next_multiple_of(width)].chunks_exact(width);
        for (block, ranks) in blocks.zip(ranks.chunks_exact_mut(width)) {
            let block = S::f64s::from_slice(simd, block);
            let mut nearer = S::i64s::splat(simd, 0);
            for &value in &self.values[..len] {
                nearer -= block.simd_gt(value).to_vector().bitcast::<S::i64s>();
            }
            nearer.store_slice(ranks);
        }
        for ((&rank, value), &row) in ranks[..len].iter().zip(&self.values).zip(&self.rows) {
            self.sorted[rank as usize] = (value.to_bits(), row);
        }
        2 * ranks[..len].iter().sum::<i64>() as usize == len * (len - 1)
    }
}
