//! Top-k selection: the least of many sums, without a sort and with hardly a branch.
//!
//! The sums are dealt into a few times as many groups as are wanted. A bound that enough of the
//! groups' minima are within lets through little more than the wanted sums.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use crate::Result;
use crate::base::buffer;
use crate::kernels::neighbors::leaf::{LEAF, Lanes};

/// Room to select from `N` lines side by side. A line is one query's sums, with a [`Lanes`] for each leaf.
pub(super) struct TopK<const N: usize> {
    wanted: usize,
    /// The leading bits of each group's least sum.
    minima: Vec<[[i32; LEAF]; N]>,
    places: Vec<u32>,
}

impl<const N: usize> TopK<N> {
    pub fn new(wanted: usize, n_leaves: usize) -> Result<Self> {
        let groups = wanted.saturating_mul(3).div_ceil(LEAF).min(n_leaves);
        let minima = buffer::filled([[0; LEAF]; N], groups)?;
        Ok(Self { wanted, minima, places: buffer::zeros((n_leaves + 1) * LEAF)? })
    }

    /// For each line, a finite sum that the wanted number of its sums are within, or else all are.
    #[inline(always)]
    pub fn bounds<S: Simd>(&mut self, simd: S, lines: &[[Lanes; N]]) -> [f64; N] {
        let (wanted, groups) = (self.wanted, self.minima.len().min(lines.len()));
        if groups * LEAF <= wanted {
            return [f64::MAX; N];
        }
        let minima = &mut self.minima[..groups];
        let (mut low, mut high) = ([u32::MAX; N], [0; N]);
        for (group, keys) in minima.iter_mut().enumerate() {
            for (i, keys) in keys.iter_mut().enumerate() {
                let mut least = [f64::INFINITY; LEAF];
                for leaf in lines[group..].iter().step_by(groups) {
                    for (least, &sum) in least.iter_mut().zip(&leaf[i].0) {
                        *least = if sum < *least { sum } else { *least };
                    }
                }
                for (key, least) in keys.iter_mut().zip(least) {
                    *key = (least.to_bits() >> 32) as i32;
                    // A query's own zero would only lengthen the bisection, so it wraps round.
                    low[i] = low[i].min((*key as u32).wrapping_sub(1));
                    high[i] = high[i].max(*key as u32);
                }
            }
        }
        let mut is_open = true;
        while std::mem::take(&mut is_open) {
            for (i, (low, high)) in low.iter_mut().zip(&mut high).enumerate() {
                let (middle, mut count) = (*high - high.saturating_sub(*low).div_ceil(2), 0);
                for keys in &*minima {
                    for keys in keys[i].chunks_exact(S::i32s::LEN) {
                        let within = S::i32s::from_slice(simd, keys).simd_le(middle as i32);
                        count += within.to_bitmask().count_ones() as usize;
                    }
                }
                *high = select_unpredictable(count >= wanted, middle, *high);
                *low = select_unpredictable(count <= wanted + 1 + wanted / 16, middle + 1, *low);
                is_open |= *low < *high;
            }
        }
        let mut bounds = [0.0; N];
        for (bound, high) in bounds.iter_mut().zip(high) {
            *bound = f64::from_bits(
                (u64::from(high) << 32 | u64::from(u32::MAX)).min(f64::MAX.to_bits()),
            );
        }
        bounds
    }

    /// The places in line `i` whose sums are within `limit`.
    #[inline(always)]
    pub fn within<S: Simd>(
        &mut self,
        simd: S,
        lines: &[[Lanes; N]],
        i: usize,
        limit: f64,
    ) -> &[u32] {
        let (width, places, mut len) = (S::u32s::LEN, &mut self.places[..], 0);
        let mut next = S::u32s::from_fn(simd, |lane| lane as u32);
        for leaf in lines {
            for at in (0..LEAF).step_by(width) {
                let mask = leaf[i].load(simd, at).simd_le(limit).to_bitmask()
                    | leaf[i].load(simd, at + width / 2).simd_le(limit).to_bitmask() << (width / 2);
                next.compress(S::mask32s::from_bitmask(simd, mask))
                    .store_slice(&mut places[len..][..width]);
                (len, next) = (len + mask.count_ones() as usize, next + width as u32);
            }
        }
        &places[..len]
    }
}
