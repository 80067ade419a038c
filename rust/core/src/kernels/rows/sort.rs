//! Sorting some hundreds or thousands of floats with a bitonic network, which has no branches.

use fearless_simd::prelude::*;

use crate::Result;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::base::transpose::transposed;
use crate::kernels::linalg::{Eight, LANES};

/// Outside these lengths a comparison sort is quicker.
const LENGTHS: std::ops::RangeInclusive<usize> = 24..=1 << 14;

/// The length of the scratch for sorting up to `len` values.
pub(crate) fn sorting_room(len: usize) -> usize {
    len.min(*LENGTHS.end()).next_multiple_of(LANES * LANES) / LANES
}

/// Sorts values that are not NaN. A zero may change its sign.
pub(crate) fn sort_floats(values: &mut [f64], room: &mut [Eight]) {
    let len = values.len();
    let is_sorted = LENGTHS.contains(&len) && {
        let padded: &mut [f64] = bytemuck::cast_slice_mut(&mut room[..sorting_room(len)]);
        vectorized!(simd => by_network(simd, values, padded))
    };
    if !is_sorted {
        let keys: &mut [i64] = bytemuck::cast_slice_mut(values);
        keys.iter_mut().for_each(|key| *key = flip_negative(*key));
        keys.sort_unstable();
        keys.iter_mut().for_each(|key| *key = flip_negative(*key));
    }
}

/// An integer in the value's order. Integers sort about twice as fast as floats do with `total_cmp`.
#[inline]
pub(crate) fn sort_key(value: f64) -> i64 {
    flip_negative(value.to_bits() as i64)
}

fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// False if vectors are too narrow to pay. Every exchange puts the greater value later, so those
/// that would reach past the end can be left out.
#[inline(always)]
fn by_network<S: Simd>(simd: S, values: &mut [f64], padded: &mut [f64]) -> bool {
    let width = S::f64s::LEN;
    if width < 4 {
        return false;
    }
    padded[..values.len()].copy_from_slice(values);
    padded[values.len()..].fill(f64::INFINITY);
    in_registers::<S, true>(simd, padded);
    let mut run = LANES * width;
    while run < padded.len() {
        for both in padded.chunks_mut(2 * run).filter(|both| both.len() > run) {
            let (low, high) = both.split_at_mut(run);
            for (low, high) in low.rchunks_exact_mut(width).zip(high.chunks_exact_mut(width)) {
                let (a, b) = (S::f64s::from_slice(simd, low), S::f64s::from_slice(simd, high));
                a.min(b.reverse()).store_slice(low);
                a.reverse().max(b).store_slice(high);
            }
        }
        let mut gap = run / 2;
        while gap >= LANES * width {
            for both in padded.chunks_mut(2 * gap).filter(|both| both.len() > gap) {
                let (low, high) = both.split_at_mut(gap);
                for (low, high) in low.chunks_exact_mut(width).zip(high.chunks_exact_mut(width)) {
                    let (a, b) = (S::f64s::from_slice(simd, low), S::f64s::from_slice(simd, high));
                    a.min(b).store_slice(low);
                    a.max(b).store_slice(high);
                }
            }
            gap /= 2;
        }
        in_registers::<S, false>(simd, padded);
        run *= 2;
    }
    values.copy_from_slice(&padded[..values.len()]);
    true
}

/// Sorts each block of eight vectors: `FROM_SCRATCH`, or else one that rises and then falls.
#[inline(always)]
fn in_registers<S: Simd, const FROM_SCRATCH: bool>(simd: S, values: &mut [f64]) {
    let width = S::f64s::LEN;
    for values in values.chunks_exact_mut(LANES * width) {
        let mut block = [S::f64s::splat(simd, 0.0); LANES];
        for i in 0..LANES {
            block[i] = S::f64s::from_slice(simd, &values[i * width..][..width]);
        }
        if FROM_SCRATCH {
            block = sorted_each::<S>(block);
            merge::<S, 2>(flip::<S, 2>(&mut block));
            merge::<S, 4>(flip::<S, 4>(&mut block));
            flip::<S, 8>(&mut block);
        }
        merge::<S, 8>(&mut block);
        for i in 0..LANES {
            block[i].store_slice(&mut values[i * width..][..width]);
        }
    }
}

type Block<S> = [<S as Simd>::f64s; LANES];

/// Puts the lesser value of each lane in vector `i`, and the greater in vector `j`.
#[inline(always)]
pub(crate) fn exchange<S: Simd, V: SimdFloat<S>>(block: &mut [V], i: usize, j: usize) {
    (block[i], block[j]) = (block[i].min(block[j]), block[i].max(block[j]));
}

/// Sorts each lane down eight vectors, or if `run` is 4, down each half of them (Batcher, 1968).
#[inline(always)]
pub(crate) fn sort_down<S: Simd, V: SimdFloat<S>>(block: &mut [V; 8], run: usize) {
    macro_rules! network {
        ($($i:literal $j:literal),+) => { $(exchange(block, $i, $j);)+ };
    }
    network!(0 1, 2 3, 4 5, 6 7, 0 2, 1 3, 4 6, 5 7, 1 2, 5 6);
    if run == 8 {
        network!(0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
    }
}

/// Sorts down the lanes and transposes, so that each vector rises.
#[inline(always)]
fn sorted_each<S: Simd>(mut block: Block<S>) -> Block<S> {
    sort_down(&mut block, S::f64s::LEN);
    if S::f64s::LEN == LANES {
        return transposed(block);
    }
    let [_, _, _, _, a, b, c, d] = block;
    let (low, high) = (transposed(block), transposed([a, b, c, d, a, b, c, d]));
    [low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]]
}

/// Reverses the second half of each run of `RUN` vectors.
#[inline(always)]
fn flip<S: Simd, const RUN: usize>(block: &mut Block<S>) -> &mut Block<S> {
    let before = *block;
    for i in 0..LANES {
        if i & (RUN / 2) != 0 {
            block[i] = before[i ^ (RUN / 2 - 1)].reverse();
        }
    }
    block
}

/// Sorts each run of `RUN` vectors, which rises and then falls.
#[inline(always)]
fn merge<S: Simd, const RUN: usize>(block: &mut Block<S>) {
    for gap in [4, 2] {
        for i in 0..LANES {
            if gap < RUN && i & gap == 0 {
                exchange(block, i, i | gap);
            }
        }
    }
    for _ in 0..=S::f64s::LEN.ilog2() {
        for i in [0, 2, 4, 6] {
            (block[i], block[i + 1]) =
                block[i].min(block[i + 1]).interleave(block[i].max(block[i + 1]));
        }
    }
}

/// The rows that are not NaN, from the least value up. Equal values keep their order. None is infinite.
pub(crate) fn sorted_rows(values: &[f64]) -> Result<Vec<u32>> {
    // A row rides in the lowest bits of its value, so that plain floats can be sorted.
    let low_bits = values.len().next_power_of_two() as u64 - 1;
    let known = (0..).zip(values).filter(|(_, x)| !x.is_nan());
    let mut keys = buffer::with_capacity(values.len())?;
    // A process may be set to flush subnormals to zero, which would lose their rows.
    let normal = |x: f64| if x.abs() < f64::MIN_POSITIVE { f64::MIN_POSITIVE } else { x };
    keys.extend(known.map(|(row, &x)| f64::from_bits(normal(x).to_bits() & !low_bits | row)));
    let mut room = buffer::zeros(sorting_room(keys.len()))?;
    sort_floats(&mut keys, &mut room);
    let mut rows = buffer::collect(keys.iter().map(|key| (key.to_bits() & low_bits) as u32))?;
    let mut rest = &mut rows[..];
    for alike in keys.chunk_by(|a, b| (a.to_bits() ^ b.to_bits()) & !low_bits == 0) {
        if let Some(own @ [_, _, ..]) = rest.split_off_mut(..alike.len()) {
            own.sort_unstable_by_key(|&row| (sort_key(values[row as usize] + 0.0), row));
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::mix;

    #[test]
    fn rows_are_in_the_order_of_a_stable_sort_without_the_gaps() {
        let pool =
            [0.0, -0.0, 1.0, 1.0 + f64::EPSILON, -3.0, -5e-324, f64::NAN, f64::MAX, f64::MIN];
        for len in [0, 1, 9, 700] {
            let values = Vec::from_iter((0..len).map(|i| pool[(i * i / 3 + i) % pool.len()]));
            let mut rows =
                Vec::from_iter((0..len as u32).filter(|&i| !values[i as usize].is_nan()));
            rows.sort_by(|&a, &b| values[a as usize].partial_cmp(&values[b as usize]).unwrap());
            assert_eq!(sorted_rows(&values).unwrap(), rows);
        }
    }

    #[test]
    fn every_length_is_sorted() {
        for len in (0..300).chain([1000, 4096, 4097, 16_384, 20_000]) {
            for levels in [5, u64::MAX] {
                let value = |i| (mix((len + 31 * i) as u64) % levels) as f64 - (levels / 2) as f64;
                let mut found = Vec::from_iter((0..len).map(value));
                let mut expected = found.clone();
                expected.sort_by(f64::total_cmp);
                sort_floats(&mut found, &mut vec![Eight([0.0; LANES]); sorting_room(len)]);
                assert_eq!(found, expected);
            }
        }
    }
}
