//! Thinning one query's candidates. Each is a squared code distance above a row, and a list is padded
//! to whole vectors with the greatest value.

use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use fearless_simd::prelude::*;

/// Marks a candidate whose code distance is only a lower bound. It is beyond every cut.
pub(super) const FAR: u64 = 1 << 63;

/// A squared code distance up to `bound` within which the number of candidates is as `wanted`, or as
/// little above as ties allow. Bisection has few branches to mispredict, unlike quickselect.
#[inline(always)]
pub(super) fn cut<S: Simd>(
    simd: S,
    list: &[u64],
    wanted: RangeInclusive<usize>,
    bound: i32,
) -> Option<u32> {
    let (mut low, mut high) = (0, bound as u32);
    if count_within(simd, list, high) < *wanted.start() {
        return None;
    }
    while low < high {
        // Counts grow fast with distance, so the cut tends to lie near the top.
        let middle = high - (high - low).div_ceil(if low == 0 && bound < i32::MAX { 4 } else { 2 });
        let count = count_within(simd, list, middle);
        (low, high) =
            select_unpredictable(count < *wanted.start(), (middle + 1, high), (low, middle));
        if wanted.contains(&count) {
            break;
        }
    }
    Some(high)
}

#[inline(always)]
fn count_within<S: Simd>(simd: S, list: &[u64], square: u32) -> usize {
    let (limit, mut count) = (u64::from(square) << 32 | u64::from(u32::MAX), 0);
    for chunk in list.chunks_exact(S::u64s::LEN) {
        count += S::u64s::from_slice(simd, chunk).simd_le(limit).to_bitmask().count_ones();
    }
    count as usize
}

/// Moves the candidates that may be within `bound` to the front, and returns their number. Their
/// `companions`, if they have any, move with them.
#[inline(always)]
pub(super) fn keep_within<S: Simd>(
    simd: S,
    list: &mut [u64],
    companions: &mut [u64],
    bound: i32,
) -> usize {
    // A row's position leaves a bit to spare, so the padding is beyond every limit.
    let (width, limit, mut kept) = (S::u64s::LEN, (bound as u64) << 32 | i32::MAX as u64, 0);
    for at in (0..list.len()).step_by(width) {
        let candidates = S::u64s::from_slice(simd, &list[at..][..width]);
        let within = (candidates & !FAR).simd_le(limit);
        candidates.compress(within).store_slice(&mut list[kept..][..width]);
        if !companions.is_empty() {
            let others = S::u64s::from_slice(simd, &companions[at..][..width]);
            others.compress(within).store_slice(&mut companions[kept..][..width]);
        }
        kept += within.to_bitmask().count_ones() as usize;
    }
    kept
}
