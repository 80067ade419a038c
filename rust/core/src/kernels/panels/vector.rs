//! Native vectors of either precision.

use fearless_simd::SimdFloatElement;
pub(crate) use fearless_simd::{Select, Simd, SimdBase, SimdFloat};

use crate::Float;

pub(crate) type Vector<S, F> = <F as SimdFloatElement>::Native<S>;

#[inline(always)]
pub(crate) const fn lanes<S: Simd, F: Float>() -> usize {
    <Vector<S, F> as SimdBase<S>>::LEN
}

/// Whether the instruction set has 32 vector registers rather than 16. Ask in a `const` block, so
/// that the code for the other answer is never generated.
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
