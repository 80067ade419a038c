//! Native vectors of either precision, with a logarithm and an exponential.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::SimdFloatElement;
pub(crate) use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use crate::Float;

pub(crate) type Vector<S, F> = <F as SimdFloatElement>::Native<S>;

#[inline(always)]
pub(crate) const fn lanes<S: Simd, F: Float>() -> usize {
    <Vector<S, F> as SimdBase<S>>::LEN
}

/// Whether the instruction set has 32 vector registers rather than 16.
#[inline(always)]
pub(crate) const fn has_many_registers<S: Simd>() -> bool {
    lanes::<S, f64>() == 8 || cfg!(target_arch = "aarch64")
}

#[inline(always)]
pub(crate) fn splat<S: Simd, F: Float>(simd: S, value: F) -> Vector<S, F> {
    Vector::<S, F>::splat(simd, value)
}

#[inline(always)]
pub(crate) fn constant<S: Simd, F: Float>(simd: S, value: f64) -> Vector<S, F> {
    splat(simd, F::of(value))
}

#[inline(always)]
pub(crate) fn load<S: Simd, F: Float>(simd: S, values: &[F], at: usize) -> Vector<S, F> {
    Vector::<S, F>::from_slice(simd, &values[at..at + lanes::<S, F>()])
}

#[inline(always)]
pub(crate) fn store<S: Simd, F: Float>(vector: Vector<S, F>, values: &mut [F], at: usize) {
    vector.store_slice(&mut values[at..at + lanes::<S, F>()]);
}

/// Picks a constant by precision.
#[inline(always)]
pub(crate) const fn by_precision<F, T: Copy>(single: T, double: T) -> T {
    if size_of::<F>() == 4 { single } else { double }
}

/// The bits of the fraction, 2 to that power, and the exponent's bias.
#[inline(always)]
const fn format<F>() -> (u32, f64, f64) {
    let (bits, bias) = by_precision::<F, _>((23, 127.0), (52, 1023.0));
    (bits, (1u64 << bits) as f64, bias)
}

/// The base-2 logarithm of positive normal numbers, by the series of artanh.
#[inline(always)]
pub(crate) fn log2<S: Simd, F: Float>(simd: S, x: Vector<S, F>) -> Vector<S, F> {
    let (bits, whole, bias) = format::<F>();
    let (one, whole) = (constant::<S, F>(simd, 1.0), constant::<S, F>(simd, whole));
    let least_fraction = constant::<S, F>(simd, FRAC_1_SQRT_2);
    let biased = (x.to_bits() + (one.to_bits() - least_fraction.to_bits())) >> bits;
    let fraction = Vector::<S, F>::from_bits(x.to_bits() + one.to_bits() - (biased << bits));
    let exponent = Vector::<S, F>::from_bits(biased | whole.to_bits()) - (whole + F::of(bias));
    let s = (fraction - one) / (fraction + one);
    let (square, mut series) = (s * s, constant::<S, F>(simd, 0.0));
    for term in (0..by_precision::<F, u32>(4, 10)).rev() {
        let coefficient = 2.0 * LOG2_E / f64::from(2 * term + 1);
        series = series.mul_add(square, constant::<S, F>(simd, coefficient));
    }
    series.mul_add(s, exponent)
}

/// `2^x` for `x` within the normal exponents, by Taylor's series.
#[inline(always)]
pub(crate) fn exp2<S: Simd, F: Float>(simd: S, x: Vector<S, F>) -> Vector<S, F> {
    const COEFFICIENTS: [f64; 13] = {
        let (mut coefficients, mut i) = ([1.0; 13], 1);
        while i < 13 {
            coefficients[i] = coefficients[i - 1] * LN_2 / i as f64;
            i += 1;
        }
        coefficients
    };
    let (bits, whole, bias) = format::<F>();
    // The sum has no room for a fraction, and its low bits are the biased exponent.
    let rounder = constant::<S, F>(simd, 1.5 * whole + bias);
    let rounded = x + rounder;
    let (fraction, mut series) = (x - (rounded - rounder), constant::<S, F>(simd, 0.0));
    for term in (0..by_precision::<F, usize>(7, 13)).rev() {
        series = series.mul_add(fraction, constant::<S, F>(simd, COEFFICIENTS[term]));
    }
    series * Vector::<S, F>::from_bits(rounded.to_bits() << bits)
}

/// The sum of `term` over pairs of values. Pairs of zeros fill the last vector, and must give zero.
#[inline(always)]
pub(crate) fn sum_pairs<S: Simd, F: Float>(
    simd: S,
    (left, right): (&[F], &[F]),
    term: impl Fn(Vector<S, F>, Vector<S, F>) -> Vector<S, F>,
) -> f64 {
    let (left, right) = (left.chunks_exact(lanes::<S, F>()), right.chunks_exact(lanes::<S, F>()));
    let (mut last_left, mut last_right) =
        (constant::<S, F>(simd, 0.0), constant::<S, F>(simd, 0.0));
    for (lane, (&a, &b)) in left.remainder().iter().zip(right.remainder()).enumerate() {
        (last_left[lane], last_right[lane]) = (a, b);
    }
    let mut sum = term(last_left, last_right);
    for (a, b) in left.zip(right) {
        sum += term(load(simd, a, 0), load(simd, b, 0));
    }
    sum.reduce_sum().wide()
}

/// The squared distance between two slices.
pub(crate) fn squared_gap<F: Float>(left: &[F], right: &[F]) -> f64 {
    crate::base::simd::vectorized!(simd => sum_pairs(simd, (left, right), #[inline(always)] |a, b| (a - b) * (a - b)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::vectorized;

    fn check<F: Float>(tolerance: f64) {
        for step in -400..400 {
            let power = F::of(f64::from(step) * 0.2137);
            let x = F::of(power.wide().exp2());
            let (log, exp) = vectorized!(simd => {
                (log2::<_, F>(simd, splat(simd, x))[0], exp2::<_, F>(simd, splat(simd, power))[0])
            });
            assert!((log.wide() - x.wide().log2()).abs() <= tolerance * (1.0 + log.wide().abs()));
            assert!((exp.wide() / x.wide() - 1.0).abs() <= tolerance);
        }
    }

    #[test]
    fn logarithm_and_exponential_match_the_standard_library() {
        check::<f32>(4e-7);
        check::<f64>(1e-15);
    }
}
