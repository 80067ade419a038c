//! A smooth map that takes the skew or the heavy tails out of a column.
//!
//! The map is y = sign(x − c) ln(1 + |x − c| / s), a signed logarithm in the manner of Johnson (1949,
//! Biometrika 36, 149). Unlike ranks it leaves the fine structure of the values alone, so it changes
//! no dimension. Its c and s make the column's normal probability plot straightest (Filliben 1975).

use std::f64::consts::{LN_2, SQRT_2};

use crate::base::simd::vectorized;
use crate::kernels::linalg::sum_of;

const QUANTILES: usize = 32;
/// The upper half of the normal quantiles at (i + ½) / 32.
const NORMAL: [f64; QUANTILES / 2] = [
    0.0392, 0.1178, 0.1971, 0.2777, 0.3601, 0.4451, 0.5334, 0.6261, 0.7245, 0.8305, 0.9468, 1.0775,
    1.2299, 1.4178, 1.6759, 2.1539,
];
/// Coordinates are held within this, so that their fourth powers stay finite.
const FARTHEST: f64 = 1e15;

/// The map of one column. The default is the identity.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Marginal {
    /// c, and 1 / s.
    map: Option<(f64, f64)>,
    /// What it adds to the normal log-likelihood of one value.
    pub gain: f64,
}

impl Marginal {
    /// The identity, unless a map does better than chance explains. `sorted` is not empty.
    pub fn fit(sorted: &[f64]) -> Self {
        let count = sorted.len();
        let quantiles: [f64; QUANTILES] =
            std::array::from_fn(|i| sorted[(2 * i + 1) * count / (2 * QUANTILES)]);
        let (first, last) = (quantiles[0], quantiles[QUANTILES - 1]);
        let width = last - first;
        if !width.is_normal() {
            return Self::default();
        }
        let plain = quantiles.map(|x| (x - first) / width);
        let to_beat = misfit(&plain) - 0.004 - 3.0 / count as f64;
        if to_beat <= 0.0 {
            return Self::default();
        }
        let low = sorted[sorted.partition_point(|&x| x < first - width)];
        let high = sorted[sorted.partition_point(|&x| x <= last + width) - 1];
        let mapped = |centre: f64, octave: f64| {
            let (mut values, map) = (quantiles, Some((centre, libm::exp2(octave) / width)));
            Self { map, gain: 0.0 }.apply(&mut values);
            values
        };
        let nearer_end = if sum_of(&plain, |x| x - 0.5) < 0.0 { low } else { high };
        let fits = [nearer_end, quantiles[QUANTILES / 2]]
            .map(|centre| (least(|octave| misfit(&mapped(centre, octave))), centre));
        let ((best, octave), centre) = if fits[0].0.0 <= fits[1].0.0 { fits[0] } else { fits[1] };
        if best >= to_beat {
            return Self::default();
        }
        let values = mapped(centre, octave);
        let mean_log_slope = octave * LN_2 - sum_of(&values, f64::abs) / QUANTILES as f64;
        let gain = mean_log_slope + 0.5 * libm::log(squares(&plain) / squares(&values));
        Self { map: Some((centre, libm::exp2(octave) / width)), gain: gain.max(0.0) }
    }

    pub fn is_identity(&self) -> bool {
        self.map.is_none()
    }

    pub fn apply(&self, values: &mut [f64]) {
        let Some((centre, rate)) = self.map else { return };
        vectorized!(_ => for x in values {
            let offset = (*x - centre) * rate;
            *x = log(1.0 + offset.abs().min(FARTHEST)).copysign(offset);
        });
    }
}

/// The least of a function of the octave, from −3 to 15, and where it is.
fn least(of: impl Fn(f64) -> f64) -> (f64, f64) {
    let better = |best: (f64, f64), octave: f64| match of(octave) {
        value if value < best.0 => (value, octave),
        _ => best,
    };
    let coarse = [0.0, 4.0, 8.0, 12.0].into_iter().fold((f64::MAX, 0.0), better);
    [2.0, 1.0, 0.5, 0.25, 0.125]
        .into_iter()
        .fold(coarse, |best, step| better(better(best, best.1 - step), best.1 + step))
}

fn squares(values: &[f64; QUANTILES]) -> f64 {
    let mean = sum_of(values, |x| x) / QUANTILES as f64;
    sum_of(values, |x| (x - mean) * (x - mean))
}

/// One less the squared correlation of the probability plot.
fn misfit(quantiles: &[f64; QUANTILES]) -> f64 {
    let (lower, upper) = quantiles.split_at(QUANTILES / 2);
    let pairs = upper.iter().zip(lower.iter().rev()).zip(NORMAL);
    let product: f64 = pairs.map(|((high, low), normal)| (high - low) * normal).sum();
    1.0 - product * product / (squares(quantiles) * 2.0 * sum_of(&NORMAL, |x| x * x))
}

/// The logarithm of x ≥ 1 to twelve digits, in operations that vectorise.
#[inline(always)]
fn log(x: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    let start = (SQRT_2 / 2.0).to_bits();
    let shifted = x.to_bits() - start;
    let exponent = f64::from_bits(TWO_TO_52.to_bits() | shifted >> 52) - TWO_TO_52;
    let mantissa = f64::from_bits((shifted & FRACTION) + start);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0]
        .into_iter()
        .fold(0.0, |sum, odd: f64| sum * (ratio * ratio) + odd.recip());
    exponent * LN_2 + 2.0 * ratio * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_agrees_with_the_library() {
        for x in [1.0, 1.0001, 1.41, 1.42, 2.0, 77.7, 1e15] {
            assert!((log(x) - libm::log(x)).abs() < 1e-11);
        }
    }

    #[test]
    fn a_lognormal_column_is_straightened_and_an_even_one_is_left() {
        let normal = Vec::from_iter(NORMAL.iter().rev().map(|x| -x).chain(NORMAL));
        let mut skewed = Vec::from_iter((0..3200).map(|i| (2.0 * normal[i / 100]).exp()));
        let marginal = Marginal::fit(&skewed);
        marginal.apply(&mut skewed);
        assert!(misfit(&std::array::from_fn(|i| skewed[100 * i])) < 1e-3 && marginal.gain > 1.0);
        assert!(Marginal::fit(&Vec::from_iter((0..999).map(f64::from))).is_identity());
    }
}
