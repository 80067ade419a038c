//! Keys in whose order the rows of a cell follow each other, at several nested scales.
//!
//! A key starts with the cell at the coarsest of them: its number if that is short, or else a hash.
//! For each halving of the cells there follows a bit per axis, as in Morton's order.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use ndarray::ArrayView2;

use super::{Keys, LANES};
use crate::base::random::mix;

/// The bits of a key. Above them it has this one set, which makes it a normal float.
const KEY_BITS: u32 = 61;
const LOW_HALF: u64 = u32::MAX as u64;
/// Rows whose keys are built at once.
const STRIP: usize = 4;

/// How each lane's grid cuts one axis.
pub(super) struct Cut {
    pub shifts: [u64; LANES],
    /// Below 2^32.
    pub cells: [u64; LANES],
}

pub(super) struct Layout {
    axes: usize,
    /// What a step along each axis adds to the cell's number or hash.
    weights: Vec<u64>,
    is_hashed: bool,
    pub halvings: usize,
    /// The shifts and masks that move a number's bits `axes` apart.
    spreading: Vec<(u32, u64)>,
}

impl Layout {
    /// As many halvings as fit, up to `most`.
    pub fn new(cuts: &[Cut], rows: usize, most: usize) -> Self {
        const FEWEST_HASH_BITS: u32 = 30;
        // Under one pair of rows in all then shares a hash by chance.
        let hash_bits = (2 * rows.next_power_of_two().ilog2()).max(FEWEST_HASH_BITS);
        let bits =
            |cut: &Cut| cut.cells.iter().max().map_or(0, |cells| cells.next_power_of_two().ilog2());
        let (axes, number_bits) = (cuts.len(), cuts.iter().map(bits).sum::<u32>());
        let is_hashed = number_bits > hash_bits;
        let halvings =
            (KEY_BITS.saturating_sub(number_bits.min(hash_bits)) as usize / axes).min(most);
        let mut lowest = (halvings * axes) as u32;
        let weight = |(axis, cut): (usize, &Cut)| {
            lowest += bits(cut);
            if is_hashed { mix(axis as u64 + 1) } else { 1 << (lowest - bits(cut)) }
        };
        let weights = cuts.iter().enumerate().map(weight).collect();
        let widths = [16, 8, 4, 2, 1].into_iter().filter(|&width| width < halvings && axes > 1);
        let step = |width: usize| {
            let places =
                (0..halvings).map(|bit| 1u64 << (bit / width * width * axes + bit % width));
            ((width * (axes - 1)) as u32, places.sum())
        };
        Self { axes, weights, is_hashed, halvings, spreading: widths.map(step).collect() }
    }

    /// Two keys are of one cell after this many halvings if their exclusive or is no greater.
    pub fn widest_difference(&self, halvings: usize) -> u64 {
        (1 << ((self.halvings - halvings) * self.axes)) - 1
    }

    /// Writes the keys of the rows from `first` on. `positions` has a row per axis.
    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        simd: S,
        positions: ArrayView2<u32>,
        cuts: &[Cut],
        first: usize,
        keys: &mut [Keys],
    ) {
        let (rows, all) = (positions.ncols(), positions.to_slice().unwrap_or_default());
        let (unused, digit_mask) = (32 - self.halvings as u32, self.widest_difference(0));
        let zeros = [u64x8::splat(simd, 0); STRIP];
        for (strip, keys) in keys.chunks_mut(STRIP).enumerate() {
            let (mut hashes, mut digits) = (zeros, zeros);
            for (axis, (cut, &weight)) in cuts.iter().zip(&self.weights).enumerate() {
                let values = &all[axis * rows + first + strip * STRIP..][..keys.len()];
                let shifts = u64x8::load_array(simd, cut.shifts);
                let cells = u64x8::load_array(simd, cut.cells) & LOW_HALF;
                let mut bits = zeros;
                for i in 0..STRIP {
                    let value = u64::from(values.get(i).copied().unwrap_or(0));
                    // The cell is in the high half, and the place within it in the low.
                    let place = ((shifts + value) & LOW_HALF) * cells;
                    hashes[i] += (place >> 32) * weight;
                    bits[i] = (place & LOW_HALF) >> unused;
                }
                for &(shift, mask) in &self.spreading {
                    for bits in &mut bits {
                        *bits = (*bits | *bits << shift) & mask;
                    }
                }
                for i in 0..STRIP {
                    digits[i] = (digits[i] + digits[i]) | bits[i];
                }
            }
            for i in 0..STRIP {
                let mut key = hashes[i];
                if self.is_hashed {
                    key = (((key ^ key >> 32) * 0xbf58_476d_1ce4_e5b9) >> (64 - KEY_BITS))
                        & !digit_mask;
                }
                key |= digits[i];
                if let Some(keys) = keys.get_mut(i) {
                    keys.0 = (key | 1 << KEY_BITS).to_array();
                }
            }
        }
    }
}
