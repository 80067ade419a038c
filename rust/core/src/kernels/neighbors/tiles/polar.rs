//! Bounds on distances between rows of unlike length, which one grid cannot hold together.
//!
//! The codes are then those of the rows' directions, and the lengths are kept apart. For a query of
//! length A, a row of length B and the chord c between their directions, d² − A² = B² − 2AB + AB·c².
//! That is a candidate's *key*. Leaving out A² keeps rows apart that are far shorter than the query.

use super::codes::Panel;
use super::grid::Slack;
use super::product::Words;
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::neighbors::leaf::LEAF;

/// Lengths are held to this, so that their squares fit an `f32`. A longer row is far.
pub(super) const LONGEST: f64 = 1e15;
/// Covers the round-off of a few operations in `f32`, and their underflow.
const ROUND_OFF: (f64, f64) = (1e-6, 1e-30);

#[derive(Clone, Copy)]
pub(super) struct Polar {
    /// The chord that one cell stands for.
    cell: f64,
    /// The most that rounding changes a chord.
    slack: f64,
    /// The relative round-off of a sum over all columns.
    round_off: f64,
}

impl Polar {
    pub fn new(code_length: f64, slack: Slack, width: usize) -> Self {
        let round_off = 4.0 * f64::EPSILON * (width + 64) as f64;
        Self { cell: 1.0 / code_length, slack: slack.0 / code_length, round_off }
    }

    /// The least and the greatest key of a row at a squared code distance.
    pub fn keys(self, square: i32, query: f64, row: f64) -> [i32; 2] {
        let chord = f64::from(square).sqrt() * self.cell;
        let key = |chord: f64| row * (row - 2.0 * query + query * chord * chord);
        let margin = self.round_off * (query * query + row * row) + ROUND_OFF.1;
        [
            encoded(key((chord - self.slack).max(0.0)) - margin),
            encoded(key(chord + self.slack) + margin) + 1,
        ]
    }

    /// The greatest key of a row within a distance.
    pub fn key_at(self, distance: f64, query: f64) -> i32 {
        let (square, own) = (distance * distance, query * query);
        encoded(square - own + self.round_off * (square + own) + ROUND_OFF.1) + 1
    }

    /// For each row of `down`, the masks of the rows of `across` that may want it, and that it may want.
    pub fn filter(
        self,
        (down, down_bounds): (Panel, &Words),
        (across, across_bounds): (Panel, &Words),
        squares: &[Words; LEAF],
        masks: &mut [[u32; 2]; LEAF],
    ) -> u32 {
        use fearless_simd::prelude::*;
        #[inline(always)]
        fn beyond<S: Simd>(
            simd: S,
            cosines: (f32, f32),
            squares: &Words,
            own: (f32, f32),
            others: &[[f32; LEAF]; 2],
        ) -> [u32; 2] {
            let (width, mut masks) = (S::f32s::LEN, [0; 2]);
            for at in (0..LEAF).step_by(width) {
                let lengths = S::f32s::from_slice(simd, &others[0][at..][..width]);
                let limits = S::f32s::from_slice(simd, &others[1][at..][..width]);
                let cosine = squares.load(simd, at).to_float::<S::f32s>() * cosines.0 + cosines.1;
                let cross = cosine * lengths * own.0;
                masks[0] |= ((cross + own.0 * own.0).simd_gt(limits).to_bitmask() as u32) << at;
                masks[1] |= ((cross + lengths * lengths).simd_gt(own.1).to_bitmask() as u32) << at;
            }
            masks
        }
        // A chord is at most 2, so this line gives a lower bound on −2 cos without a root.
        let cosines =
            ((self.cell * self.cell) as f32, (-2.0 - 4.1 * self.slack - 8.0 * ROUND_OFF.0) as f32);
        vectorized!(simd => {
            let (mut sides, mut reached) = ([[[0.0; LEAF]; 2]; 2], 0);
            for (side, (panel, bounds)) in sides.iter_mut().zip([(down, down_bounds), (across, across_bounds)]) {
                for (lane, (radius, &bound)) in panel.radii.0.iter().zip(&bounds.0).enumerate() {
                    side[0][lane] = (radius * (1.0 - ROUND_OFF.0)) as f32;
                    side[1][lane] = decoded(bound);
                }
            }
            let is_mutual = down_bounds.0[0] >= 0;
            for row in set_bits(down.filled) {
                let own = (sides[0][0][row], sides[0][1][row]);
                let [wanted, wants] = beyond(simd, cosines, &squares[row], own, &sides[1]);
                masks[row] = [!wanted & across.filled, if is_mutual { !wants & across.filled } else { 0 }];
                reached |= u32::from(masks[row][0] | masks[row][1] != 0) << row;
            }
            reached
        })
    }
}

/// A key as an integer that is not negative and sorts alike, rounded down.
fn encoded(key: f64) -> i32 {
    let bits = (key as f32).to_bits();
    ((bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)) >> 1) as i32
}

/// The key that an integer from [`encoded`] stands for, rounded up. The greatest integer gives NaN,
/// which no key is beyond.
#[inline(always)]
fn decoded(key: i32) -> f32 {
    let ordered = (key as u32) << 1 | 1;
    f32::from_bits(ordered ^ ((!ordered as i32 >> 31) as u32 | 1 << 31))
}
