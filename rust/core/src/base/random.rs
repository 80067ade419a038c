//! Seeded randomness that is the same on every machine.

use rand::SeedableRng;

pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one use of `random_state`. Different streams are independent.
pub(crate) fn seeded(random_state: u64, stream: u64) -> Random {
    Random::seed_from_u64(mix(random_state) ^ stream)
}

/// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
#[inline(always)]
pub(crate) fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
