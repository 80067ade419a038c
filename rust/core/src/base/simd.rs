//! Run-time choice of the instruction set.

use std::sync::LazyLock;

use fearless_simd::{Fallback, Level};

/// The bytes in a cache line.
pub(crate) const CACHE_LINE: usize = 64;

/// Adding this to a float far below it leaves the nearest integer in the sum's low bits.
pub(crate) const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The instruction sets that kernels are compiled for.
#[derive(Debug, Clone, Copy)]
pub(crate) enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Scalar(Fallback),
}

static CHOSEN: LazyLock<(&str, InstructionSet)> = LazyLock::new(|| {
    let level = Level::new();
    let scalar = ("scalar", InstructionSet::Scalar(Fallback::new()));
    let best_first = [
        #[cfg(target_arch = "x86_64")]
        level.as_avx512().map(|simd| ("avx512", InstructionSet::Avx512(simd))),
        #[cfg(target_arch = "x86_64")]
        level.as_avx2().map(|simd| ("avx2", InstructionSet::Avx2(simd))),
        #[cfg(target_arch = "aarch64")]
        level.as_neon().map(|simd| ("neon", InstructionSet::Neon(simd))),
        Some(scalar),
    ];
    let mut available = best_first.into_iter().flatten();
    let wanted = std::env::var("DATAPITH_SIMD").unwrap_or_default();
    available.clone().find(|(name, _)| *name == wanted).or(available.next()).unwrap_or(scalar)
});

#[inline]
pub(crate) fn instruction_set() -> InstructionSet {
    CHOSEN.1
}

/// The instruction set in use: `"avx512"`, `"avx2"`, `"neon"` or `"scalar"`.
///
/// It is the best that the processor has, unless the environment variable `DATAPITH_SIMD` names
/// another that it can run. The variable is read once.
pub fn simd_level() -> &'static str {
    CHOSEN.0
}

/// Compiles an expression for each instruction set and runs the chosen one.
/// Every function in its hot path must be `#[inline(always)]`, or it is compiled for the baseline.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        match $crate::base::simd::instruction_set() {
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::InstructionSet::Avx512(token) => $crate::base::simd::vectorized!(@run token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::InstructionSet::Avx2(token) => $crate::base::simd::vectorized!(@run token, $simd => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::base::simd::InstructionSet::Neon(token) => $crate::base::simd::vectorized!(@run token, $simd => $body),
            $crate::base::simd::InstructionSet::Scalar(token) => $crate::base::simd::vectorized!(@run token, $simd => $body),
        }
    };
    (@run $token:ident, $simd:pat => $body:expr) => {
        fearless_simd::Simd::vectorize($token, #[inline(always)] || {
            let $simd = $token;
            $body
        })
    };
}

pub(crate) use vectorized;

/// Asks for the cache line of `values[index]`. An index out of range is harmless.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and SSE is part of the x86-64 baseline.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// The positions of the set bits of a `u32` or `u64` mask, from the lowest.
#[inline(always)]
pub(crate) fn set_bits<M: Into<u64>>(mask: M) -> impl Iterator<Item = usize> {
    let mut mask: u64 = mask.into();
    std::iter::from_fn(move || {
        // The remainder changes nothing, but lets the compiler drop the caller's bounds checks.
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize % (8 * size_of::<M>()))?;
        mask &= mask - 1;
        Some(bit)
    })
}
