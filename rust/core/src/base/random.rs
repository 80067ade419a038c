//! Seeded randomness that is the same on every machine.

use rand::{RngExt, SeedableRng};

pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one use of `random_state`. Different streams are independent.
pub(crate) fn seeded(random_state: u64, stream: u64) -> Random {
    Random::seed_from_u64(mix(random_state) ^ stream)
}

/// At most `size` different positions below `len`, in a random order.
pub(crate) fn draw_positions(len: usize, size: usize, random: &mut Random) -> Vec<usize> {
    rand::seq::index::sample(random, len, size.min(len)).into_vec()
}

/// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
#[inline(always)]
pub(crate) fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// Fills `out` with standard normal values, by Marsaglia's polar method.
pub(crate) fn fill_normal(out: &mut [f64], random: &mut Random) {
    for pair in out.chunks_mut(2) {
        loop {
            let point = [(); 2].map(|()| 2.0 * random.random::<f64>() - 1.0);
            let square = point[0] * point[0] + point[1] * point[1];
            if square > 0.0 && square < 1.0 {
                let factor = (-2.0 * libm::log(square) / square).sqrt();
                pair.iter_mut().zip(point).for_each(|(to, x)| *to = x * factor);
                break;
            }
        }
    }
}
