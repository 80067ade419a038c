//! The commonest spelling of a number, read eight digits at a time.
//!
//! A general parser branches on the sign and on the count of digits, which differ from cell to
//! cell, and so it mispredicts about once a number. Whatever this declines goes to that parser.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

/// The most digits that always fit in 64 bits.
const MOST_DIGITS: usize = 19;

const POWERS_OF_TEN: [u64; MOST_DIGITS + 1] = {
    let (mut powers, mut n) = ([1; MOST_DIGITS + 1], 1);
    while n <= MOST_DIGITS {
        powers[n] = 10 * powers[n - 1];
        n += 1;
    }
    powers
};

/// The first 64 bits of one over each power of ten from 10 on, rounded down.
const RECIPROCALS: [u64; MOST_DIGITS + 1] = {
    let (mut reciprocals, mut n) = ([0; MOST_DIGITS + 1], 1);
    while n <= MOST_DIGITS {
        let power = POWERS_OF_TEN[n];
        reciprocals[n] = ((1 << (64 + power.ilog2())) / power as u128) as u64;
        n += 1;
    }
    reciprocals
};

/// The correctly rounded value of the digits that start `text`, with a minus and a decimal `mark`
/// if they have them, and their length. The caller must check that the number ends there.
#[inline(always)]
pub fn read<S: Simd>(simd: S, text: &[u8], mark: u8) -> Option<(f64, usize)> {
    let text: &[u8; 40] = text.first_chunk()?;
    // The length comes from this mask alone, so the next cell need not wait for this one's value.
    let others = (u8x32::from_slice(simd, &text[..32]) - b'0').simd_gt(9).to_bitmask() | 3 << 32;
    let minus = usize::from(text[0] == b'-');
    let others = others & !(minus as u64);
    let signed = |x: f64| f64::from_bits(x.to_bits() | (minus as u64) << 63);
    let at = others.trailing_zeros() as usize;
    if !(1..=8).contains(&(at - minus)) {
        return None;
    }
    let whole = digits(text, minus, at - minus);
    if text[at] != mark {
        return Some((signed(whole as i64 as f64), at));
    }
    let end = (others & (others - 1)).trailing_zeros() as usize;
    let n_decimals = end - at - 1;
    if n_decimals < 8 {
        // Both numbers are exact as floats, so their quotient is rounded only once.
        let all = whole * POWERS_OF_TEN[n_decimals] + digits(text, at + 1, n_decimals);
        return Some((signed(all as i64 as f64 / POWERS_OF_TEN[n_decimals] as i64 as f64), end));
    }
    if n_decimals + (at - minus) * usize::from(whole > 0) > MOST_DIGITS {
        return None;
    }
    let n_first = n_decimals.saturating_sub(16);
    let all = whole * POWERS_OF_TEN[n_decimals]
        + digits(text, at + 1, n_first) * POWERS_OF_TEN[16]
        + digits(text, at + 1 + n_first, n_decimals - n_first - 8) * POWERS_OF_TEN[8]
        + digits(text, end - 8, 8);
    Some((signed(shifted(all, n_decimals)?), end))
}

/// The value of up to eight digits.
#[inline(always)]
fn digits(text: &[u8; 40], at: usize, count: usize) -> u64 {
    let word = u64::from_le_bytes(text[at..].first_chunk().copied().unwrap_or_default());
    // Two shifts can clear the whole word without a branch.
    let word = (word & 0x0F0F_0F0F_0F0F_0F0F) << (32 - 4 * count) << (32 - 4 * count);
    // With zeros in front, neighbours are joined into pairs, fours and the whole.
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// `digits` over a power of ten, by a product with its reciprocal (Lemire, 2021). `None` if that
/// lies too near the middle between two floats to tell which is nearer.
#[inline(always)]
fn shifted(digits: u64, n_decimals: usize) -> Option<f64> {
    let zeros = digits.checked_ilog2().map(|top| 63 - top)?;
    let product = u128::from(digits << zeros) * u128::from(RECIPROCALS[n_decimals]);
    // The exact product is at least `low`, and under `low + 2`.
    let low = (product >> 66) as i64;
    let exponent = 1023 + 2 - zeros - POWERS_OF_TEN[n_decimals].ilog2();
    (low as f64 == (low + 2) as f64).then(|| low as f64 * f64::from_bits(u64::from(exponent) << 52))
}
