//! Transposition, a square of vectors at a time.

use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

use super::simd::prefetch;
use crate::Float;

/// The lanes of the widest vector.
const LONGEST_SIDE: usize = 16;

/// Transposes as many of the vectors as each has lanes.
#[inline(always)]
pub(crate) fn transposed<S: Simd, V: SimdBase<S>, const N: usize>(mut square: [V; N]) -> [V; N] {
    let half = V::LEN / 2;
    for _ in 0..V::LEN.ilog2() {
        let before = square;
        for i in 0..half {
            (square[2 * i], square[2 * i + 1]) = before[i].interleave(before[i + half]);
        }
    }
    square
}

/// Writes the first `len` values of each of `count` lines, value `j` of line `i` to
/// `out[j * stride + i]`. Short lines are quicker if they run on past those. Unless `ahead` is 0,
/// the memory so many values on is fetched meanwhile.
#[inline(always)]
pub(crate) fn transpose_lines<'v, S: Simd, T: Copy + 'v, F: Float>(
    simd: S,
    line: impl Fn(usize) -> &'v [T],
    (count, len): (usize, usize),
    (convert, ahead): (impl Fn(T) -> F, usize),
    stride: usize,
    out: &mut [F],
) {
    type Vector<S, F> = <F as SimdFloatElement>::Native<S>;
    let side = Vector::<S, F>::LEN;
    let (reach, mut done) = (len.max(side), 0);
    'bands: while done < count && count >= side && len > 0 {
        // The last square in each direction overlaps the one before it.
        let (first, mut lines) = (done.min(count - side), [&[][..]; LONGEST_SIDE]);
        for (i, slot) in lines[..side].iter_mut().enumerate() {
            let Some(values) = line(first + i).get(..reach) else { break 'bands };
            *slot = values;
        }
        for step in 0..len.div_ceil(side) {
            let at = (step * side).min(reach - side);
            let mut square = [Vector::<S, F>::splat(simd, F::of(0.0)); LONGEST_SIDE];
            for i in 0..side {
                if ahead != 0 {
                    prefetch(lines[i], at + ahead);
                }
                // SAFETY: the line has `reach` values, and `at + side` is no more.
                let values = unsafe { lines[i].get_unchecked(at..at + side) };
                let mut converted = [F::of(0.0); LONGEST_SIDE];
                for j in 0..side {
                    converted[j] = convert(values[j]);
                }
                square[i] = Vector::<S, F>::from_slice(simd, &converted[..side]);
            }
            let (square, kept) = (transposed(square), len.min(side));
            let out = &mut out[at * stride + first..][..(kept - 1) * stride + side];
            for (j, vector) in square[..side].iter().enumerate() {
                if j < kept {
                    // SAFETY: `out` ends with the last vector that is kept.
                    vector.store_slice(unsafe {
                        out.get_unchecked_mut(j * stride..j * stride + side)
                    });
                }
            }
        }
        done = first + side;
    }
    // One value at a time, along the longer side.
    if count - done > len {
        for j in 0..len {
            for (i, to) in (done..).zip(&mut out[j * stride..][done..count]) {
                *to = convert(line(i)[j]);
            }
        }
    } else {
        for i in done..count {
            for (to, &value) in out[i..].chunks_mut(stride).zip(&line(i)[..len]) {
                to[0] = convert(value);
            }
        }
    }
}
