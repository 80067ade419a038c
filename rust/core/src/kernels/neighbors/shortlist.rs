//! The best candidates for one query so far. They are appended unsorted and thinned in batches,
//! which costs far less than a heap.

use fearless_simd::prelude::*;

use super::leaf::{LEAF, Lanes, Norm};
use super::queries::Filter;
use super::ranking::{KEY_BLOCK, Ranking};
use crate::Result;
use crate::base::buffer;
use crate::base::simd::set_bits;

pub(super) struct Shortlist {
    k: usize,
    norm: Norm,
    /// Distances up to `settled`, and sums from there to `len`.
    values: Vec<f64>,
    rows: Vec<u32>,
    settled: usize,
    len: usize,
    ranking: Ranking,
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
            rows: buffer::zeros(capacity.next_multiple_of(KEY_BLOCK))?,
            settled: 0,
            len: 0,
            ranking: Ranking::new(capacity)?,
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

    /// Adds the lanes of a leaf that are in `mask`.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        (sums, rows): (&Lanes, &[u32]),
        mask: u32,
        filter: Filter,
    ) {
        let width = S::f64s::LEN;
        // Only the widest vectors pack their lanes quickly.
        let Some(rows) =
            rows.first_chunk::<LEAF>().filter(|_| width == 8 && filter.window.is_none())
        else {
            return self.extend(
                simd,
                set_bits(mask).map(|lane| (sums.0[lane], rows[lane])),
                filter,
            );
        };
        let mut len = self.len;
        for at in (0..LEAF).step_by(2 * width) {
            let rows = S::u32s::from_slice(simd, &rows[at..][..2 * width]);
            let mask = u64::from(mask >> at) & rows.simd_ne(filter.own).to_bitmask();
            rows.compress(S::mask32s::from_bitmask(simd, mask))
                .store_slice(&mut self.rows[len..][..2 * width]);
            for half in [0, width] {
                let mask = u64::from((mask >> half) as u8);
                let kept =
                    sums.load(simd, at + half).compress(S::mask64s::from_bitmask(simd, mask));
                kept.store_slice(&mut self.values[len..][..width]);
                len += mask.count_ones() as usize;
            }
        }
        self.len = len;
        self.make_room(simd);
    }

    /// Adds up to [`LEAF`] sums, each with its row.
    #[inline(always)]
    pub fn extend<S: Simd>(
        &mut self,
        simd: S,
        found: impl Iterator<Item = (f64, u32)>,
        filter: Filter,
    ) {
        let (values, rows) =
            (&mut self.values[self.len..][..LEAF], &mut self.rows[self.len..][..LEAF]);
        let mut added = 0;
        for (sum, row) in found {
            (values[added % LEAF], rows[added % LEAF]) = (sum, row);
            added += usize::from(filter.allows(row));
        }
        self.len += added;
        self.make_room(simd);
    }

    #[inline(always)]
    fn make_room<S: Simd>(&mut self, simd: S) {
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
        self.settle();
        let sorted = self.ranking.order(simd, &self.values[..self.len], &self.rows);
        for ((distance, row), found) in distances.iter_mut().zip(rows).zip(sorted) {
            (*distance, *row) = (f64::from_bits(found.0), found.1 as usize);
        }
    }

    #[inline(always)]
    fn thin<S: Simd>(&mut self, simd: S) {
        self.settle();
        let sorted = self.ranking.order(simd, &self.values[..self.len], &self.rows);
        for ((value, row), kept) in
            self.values.iter_mut().zip(&mut self.rows).zip(&sorted[..self.k])
        {
            (*value, *row) = (f64::from_bits(kept.0), kept.1);
        }
        (self.settled, self.len) = (self.k, self.k);
        self.last = (self.values[self.k - 1], self.rows[self.k - 1]);
        self.limit = self.limit.min(self.norm.sum_above(self.last.0));
    }

    /// Turns the sums into distances.
    #[inline(always)]
    fn settle(&mut self) {
        let norm = self.norm;
        for value in &mut self.values[self.settled..self.len] {
            *value = norm.distance(*value);
        }
    }
}
