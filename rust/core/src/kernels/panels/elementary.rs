//! A logarithm and an exponential. They take several vectors, whose long chains then overlap.
//!
//! The series are shortened by Chebyshev economisation, and are right to 1e-13 in `f64`.

use std::f64::consts::FRAC_1_SQRT_2;

use super::vector::{Simd, SimdFloat, Vector, by_precision, constant};
use crate::Float;

/// The bits of the fraction, 2 to that power, and the exponent's bias.
#[inline(always)]
const fn format<F>() -> (u32, f64, f64) {
    let (bits, bias) = by_precision::<F, _>((23, 127.0), (52, 1023.0));
    (bits, (1u64 << bits) as f64, bias)
}

/// Horner's rule in the square, on the even and the odd terms side by side.
#[inline(always)]
fn polynomial<S: Simd, F: Float, const N: usize>(
    simd: S,
    mut x: [Vector<S, F>; N],
    coefficients: &[f64],
) -> [Vector<S, F>; N] {
    let (last, pairs) = coefficients.as_chunks::<2>().0.split_last().expect("two terms or more");
    let mut sums = [(constant::<S, F>(simd, last[0]), constant::<S, F>(simd, last[1])); N];
    for pair in pairs.iter().rev() {
        for i in 0..N {
            let ((even, odd), square) = (&mut sums[i], x[i] * x[i]);
            *even = even.mul_add(square, constant::<S, F>(simd, pair[0]));
            *odd = odd.mul_add(square, constant::<S, F>(simd, pair[1]));
        }
    }
    for i in 0..N {
        x[i] = sums[i].1.mul_add(x[i], sums[i].0);
    }
    x
}

/// The base-2 logarithm of positive normal numbers, by the series of artanh.
#[inline(always)]
pub(crate) fn log2<S: Simd, F: Float, const N: usize>(
    simd: S,
    x: [Vector<S, F>; N],
) -> [Vector<S, F>; N] {
    const COEFFICIENTS: [f64; 6] = [
        2.88539008177785,
        0.9617966941131987,
        0.577077942402132,
        0.412209249025028,
        0.3199058190512546,
        0.28289861386036885,
    ];
    let (bits, whole, bias) = format::<F>();
    let (one, whole) = (constant::<S, F>(simd, 1.0), constant::<S, F>(simd, whole));
    let least_fraction = constant::<S, F>(simd, FRAC_1_SQRT_2);
    let (mut logs, mut ratios, mut squares) = (x, x, x);
    for i in 0..N {
        let biased = (x[i].to_bits() + (one.to_bits() - least_fraction.to_bits())) >> bits;
        let fraction = Vector::<S, F>::from_bits(x[i].to_bits() + one.to_bits() - (biased << bits));
        logs[i] = Vector::<S, F>::from_bits(biased | whole.to_bits()) - (whole + F::of(bias));
        ratios[i] = (fraction - one) / (fraction + one);
        squares[i] = ratios[i] * ratios[i];
    }
    let series = polynomial::<S, F, N>(simd, squares, &COEFFICIENTS[..by_precision::<F, _>(4, 6)]);
    for i in 0..N {
        logs[i] = series[i].mul_add(ratios[i], logs[i]);
    }
    logs
}

/// `2^x` for `x` within the normal exponents, by Taylor's series.
#[inline(always)]
pub(crate) fn exp2<S: Simd, F: Float, const N: usize>(
    simd: S,
    x: [Vector<S, F>; N],
) -> [Vector<S, F>; N] {
    const COEFFICIENTS: [f64; 10] = [
        1.0,
        0.6931471805599462,
        0.2402265069581297,
        0.05550410866465165,
        0.009618129159408054,
        0.0013333558200798777,
        0.00015403455848056114,
        1.5252672922171304e-05,
        1.3255225883886334e-06,
        1.020590594966104e-07,
    ];
    let (bits, whole, bias) = format::<F>();
    // A sum with this has no room for a fraction, and its low bits are the biased exponent.
    let rounder = constant::<S, F>(simd, 1.5 * whole + bias);
    let (mut powers, mut fractions) = (x, x);
    for i in 0..N {
        let rounded = x[i] + rounder;
        fractions[i] = x[i] - (rounded - rounder);
        powers[i] = Vector::<S, F>::from_bits(rounded.to_bits() << bits);
    }
    let series =
        polynomial::<S, F, N>(simd, fractions, &COEFFICIENTS[..by_precision::<F, _>(8, 10)]);
    for i in 0..N {
        powers[i] *= series[i];
    }
    powers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::vectorized;
    use crate::kernels::panels::vector::splat;

    fn check<F: Float>(tolerance: f64) {
        for step in -400..400 {
            let power = F::of(f64::from(step) * 0.2137);
            let x = F::of(power.wide().exp2());
            let (log, exp) = vectorized!(simd => {
                (log2::<_, F, 1>(simd, [splat(simd, x)])[0][0], exp2::<_, F, 1>(simd, [splat(simd, power)])[0][0])
            });
            assert!((log.wide() - x.wide().log2()).abs() <= tolerance * (1.0 + log.wide().abs()));
            assert!((exp.wide() / x.wide() - 1.0).abs() <= tolerance);
        }
    }

    #[test]
    fn logarithm_and_exponential_match_the_standard_library() {
        check::<f32>(4e-7);
        check::<f64>(1e-13);
    }
}
