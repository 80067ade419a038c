//! The squared code distances between two panels.

use fearless_simd::prelude::*;

use super::codes::Panel;
use crate::base::simd::set_bits;
use crate::kernels::neighbors::leaf::LEAF;

/// An `i32`, or two `i16`, for each row of a panel.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(in crate::kernels::neighbors) struct Words(pub [i32; LEAF]);

// SAFETY: all-zero bits are an array of zeros.
unsafe impl bytemuck::Zeroable for Words {}

// SAFETY: any bits are an array of integers, and its size is a multiple of the alignment.
unsafe impl bytemuck::Pod for Words {}

impl Words {
    /// Bounds that no distance is within.
    pub const CLOSED: Self = Self([-1; LEAF]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> S::i32s {
        S::i32s::from_slice(simd, &self.0[at..][..S::i32s::LEN])
    }

    /// The mask of the lanes that are within their bounds, which are given a vector at a time.
    #[inline(always)]
    pub fn within<S: Simd>(&self, simd: S, bounds: impl Fn(usize) -> S::i32s) -> u32 {
        let mut mask = 0;
        for at in (0..LEAF).step_by(S::i32s::LEN) {
            mask |= (self.load(simd, at).simd_le(bounds(at)).to_bitmask() as u32) << at;
        }
        mask
    }
}

/// No instruction set has registers for the sums of more rows than this.
const MOST_ROWS: usize = 8;

/// The one operation that portable vectors lack.
pub(in crate::kernels::neighbors) trait PairProducts: Simd {
    /// Rows whose sums fit the registers together.
    const ROWS: usize = 4;

    /// Adds to each lane of `sums` the two products of the `i16` halves of `a` and `b`.
    fn add_products(self, sums: Self::i32s, a: Self::i32s, b: Self::i32s) -> Self::i32s;
}

impl PairProducts for fearless_simd::Fallback {
    #[inline(always)]
    fn add_products(self, sums: Self::i32s, a: Self::i32s, b: Self::i32s) -> Self::i32s {
        sums + ((a << 16) >> 16) * ((b << 16) >> 16) + (a >> 16) * (b >> 16)
    }
}

#[cfg(target_arch = "x86_64")]
impl PairProducts for fearless_simd::Avx512 {
    const ROWS: usize = 8;

    #[inline(always)]
    fn add_products(self, sums: Self::i32s, a: Self::i32s, b: Self::i32s) -> Self::i32s {
        // SAFETY: this token exists only on processors with AVX-512 VNNI.
        unsafe { std::arch::x86_64::_mm512_dpwssd_epi32(sums.into(), a.into(), b.into()) }
            .simd_into(self)
    }
}

#[cfg(target_arch = "x86_64")]
impl PairProducts for fearless_simd::Avx2 {
    #[inline(always)]
    fn add_products(self, sums: Self::i32s, a: Self::i32s, b: Self::i32s) -> Self::i32s {
        // SAFETY: this token exists only on processors with AVX2.
        let products = unsafe { std::arch::x86_64::_mm256_madd_epi16(a.into(), b.into()) };
        sums + Self::i32s::simd_from(self, products)
    }
}

#[cfg(target_arch = "aarch64")]
impl PairProducts for fearless_simd::Neon {
    #[inline(always)]
    fn add_products(self, sums: Self::i32s, a: Self::i32s, b: Self::i32s) -> Self::i32s {
        use std::arch::aarch64::*;
        // SAFETY: this token exists only on processors with NEON.
        let products = unsafe {
            let (a, b) = (vreinterpretq_s16_s32(a.into()), vreinterpretq_s16_s32(b.into()));
            vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
        };
        sums + Self::i32s::simd_from(self, products)
    }
}

/// Writes the squared distances from each filled row of `down` to those of `across`. Returns the mask of
/// the rows of `down` that may have one within the bound of either end.
#[inline(always)]
pub(super) fn product<S: PairProducts>(
    simd: S,
    (down, down_bounds): (Panel, &Words),
    (across, across_bounds): (Panel, &Words),
    squares: &mut [Words; LEAF],
) -> u32 {
    let count = down.filled.count_ones() as usize;
    let (down, across) = ((down, down_bounds), (across, across_bounds));
    if count + S::ROWS > LEAF {
        return product_of(simd, (LEAF, |i| i), down, across, squares);
    }
    let mut rows = [0u8; LEAF];
    rows.iter_mut().zip(set_bits(down.0.filled)).for_each(|(to, row)| *to = row as u8);
    product_of(simd, (count, |i| usize::from(rows[i % LEAF]) % LEAF), down, across, squares)
}

/// [`product`] for the `count` rows that `row_at` lists, in whole groups of [`PairProducts::ROWS`].
#[inline(always)]
fn product_of<S: PairProducts>(
    simd: S,
    (count, row_at): (usize, impl Fn(usize) -> usize),
    (down, down_bounds): (Panel, &Words),
    (across, across_bounds): (Panel, &Words),
    squares: &mut [Words; LEAF],
) -> u32 {
    let (width, mut misses) = (S::i32s::LEN, Words::CLOSED);
    for at in (0..LEAF).step_by(2 * width) {
        let both = |words: &Words| [words.load(simd, at), words.load(simd, at + width)];
        let (lengths, bounds) = (both(across.lengths), both(across_bounds));
        for first in (0..count).step_by(S::ROWS) {
            let mut rows = [0; MOST_ROWS];
            for (i, row) in rows[..S::ROWS].iter_mut().enumerate() {
                *row = row_at(first + i);
            }
            let sums = dots(simd, (down.pairs, rows), (across.pairs, at));
            for (&row, sums) in rows[..S::ROWS].iter().zip(sums) {
                let row = row % LEAF;
                let mut beyond = [S::mask32s::splat(simd, false); 2];
                for half in 0..2 {
                    let square = lengths[half] + down.lengths.0[row] - sums[half] - sums[half];
                    square.store_slice(&mut squares[row].0[at + half * width..][..width]);
                    beyond[half] = square.simd_gt(bounds[half].max(down_bounds.0[row]));
                }
                misses.0[row] &= (beyond[0] & beyond[1]).to_bitmask() as i32;
            }
        }
    }
    misses.within(simd, |_| S::i32s::splat(simd, (1 << width) - 2)) & down.filled
}

/// The inner products of the first [`PairProducts::ROWS`] of some `rows` of one panel with two vectors'
/// worth of rows of another, from its lane `at` on.
#[inline(always)]
pub(in crate::kernels::neighbors) fn dots<S: PairProducts>(
    simd: S,
    (down, rows): (&[Words], [usize; MOST_ROWS]),
    (across, at): (&[Words], usize),
) -> [[S::i32s; 2]; MOST_ROWS] {
    let mut sums = [[S::i32s::splat(simd, 0); 2]; MOST_ROWS];
    // Indices rather than `zip`, which is a call unless the crate is optimised across its modules.
    let across = &across[..down.len()];
    for j in 0..down.len() {
        let across = [across[j].load(simd, at), across[j].load(simd, at + S::i32s::LEN)];
        for i in 0..S::ROWS {
            let pair = S::i32s::splat(simd, down[j].0[rows[i] % LEAF]);
            sums[i][0] = simd.add_products(sums[i][0], across[0], pair);
            sums[i][1] = simd.add_products(sums[i][1], across[1], pair);
        }
    }
    sums
}

/// The squared distance between two whole codes, each with its squared length.
#[inline(always)]
pub(super) fn whole_square<S: PairProducts>(
    simd: S,
    a: (&[Words], i32),
    b: (&[Words], i32),
) -> i32 {
    let mut sums = [S::i32s::splat(simd, 0); 2];
    for (a, b) in a.0.iter().zip(b.0) {
        for (i, at) in (0..LEAF).step_by(S::i32s::LEN).enumerate() {
            sums[i % 2] = simd.add_products(sums[i % 2], a.load(simd, at), b.load(simd, at));
        }
    }
    a.1 + b.1 - 2 * (sums[0] + sums[1]).reduce_sum()
}
