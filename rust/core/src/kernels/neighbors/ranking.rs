//! Putting some dozens or thousands of candidates in order, by distance and then by row.

use fearless_simd::prelude::*;

use crate::Result;
use crate::base::buffer;
use crate::kernels::linalg::Eight;
use crate::kernels::rows::{sort_floats, sorting_room};

/// Up to this many candidates are ranked by comparing each with all, which has no branches.
const MOST_RANKED: usize = 128;
/// The low bits of a key name its candidate, so no two keys are equal.
const PLACE_BITS: u32 = MOST_RANKED as u32 - 1;
/// Keys that are ranked side by side: two of the widest vectors.
pub(super) const KEY_BLOCK: usize = 32;

pub(super) struct Ranking {
    /// The bits of each distance, with its row.
    sorted: Vec<(u64, u32)>,
    /// Room for the candidates' keys and their ranks.
    ranks: Vec<i32>,
    /// The same for more candidates than can be ranked.
    keys: Vec<f64>,
    room: Vec<Eight>,
    /// Whether ties have been so common that ranking should look at the rows.
    has_ties: bool,
}

impl Ranking {
    pub fn new(capacity: usize) -> Result<Self> {
        Ok(Self {
            sorted: buffer::filled((0, 0), capacity)?,
            ranks: buffer::zeros(2 * capacity.min(MOST_RANKED).next_multiple_of(KEY_BLOCK))?,
            keys: buffer::zeros(capacity)?,
            room: buffer::zeros(sorting_room(capacity))?,
            has_ties: false,
        })
    }

    /// `rows` goes on to a multiple of [`KEY_BLOCK`].
    #[inline(always)]
    pub fn order<S: Simd>(&mut self, simd: S, distances: &[f64], rows: &[u32]) -> &[(u64, u32)] {
        let len = distances.len();
        // The work grows with the square of the number, so narrower vectors give up sooner.
        match (len <= MOST_RANKED.min(8 * S::i32s::LEN).max(64), self.has_ties) {
            (true, false) => self.rank::<S, false>(simd, distances, rows),
            (true, true) => self.rank::<S, true>(simd, distances, rows),
            (false, _) => self.sort(distances, rows),
        }
        self.has_ties |= settle_ties(&mut self.sorted[..len]) > len / 4;
        &self.sorted[..len]
    }

    /// Sorts by a distance's leading bits, with the candidate's place below them.
    fn sort(&mut self, distances: &[f64], rows: &[u32]) {
        let (keys, places) =
            (&mut self.keys[..distances.len()], distances.len().next_power_of_two() as u64 - 1);
        for (place, (key, value)) in (0..).zip(keys.iter_mut().zip(distances)) {
            *key = f64::from_bits(value.to_bits() & !places | place);
        }
        sort_floats(keys, &mut self.room);
        for (to, key) in self.sorted.iter_mut().zip(keys) {
            let place = (key.to_bits() & places) as usize;
            *to = (distances[place].to_bits(), rows[place]);
        }
    }

    /// Sorts by counting the candidates with a lower key, which is a distance's leading bits. Equal
    /// keys go `BY_ROW`, or else as they came.
    #[inline(always)]
    fn rank<S: Simd, const BY_ROW: bool>(&mut self, simd: S, distances: &[f64], rows: &[u32]) {
        let (len, width) = (distances.len(), S::i32s::LEN);
        let padded = len.next_multiple_of(2 * width);
        let (keys, ranks) = self.ranks.split_at_mut(padded);
        for (place, (key, &value)) in (0..).zip(keys.iter_mut().zip(distances)) {
            let leading = (value as f32).to_bits();
            *key = if BY_ROW { leading } else { leading & !PLACE_BITS | place } as i32;
        }
        let signed: &[i32] = bytemuck::cast_slice(&rows[..padded]);
        for at in (0..padded).step_by(2 * width) {
            let load = |values: &[i32], half: usize| {
                S::i32s::from_slice(simd, &values[at + half * width..][..width])
            };
            let halves = [(load(keys, 0), load(signed, 0)), (load(keys, 1), load(signed, 1))];
            let mut lower = [S::i32s::splat(simd, 0); 2];
            for (&key, &row) in keys[..len].iter().zip(signed) {
                for (lower, (own, own_row)) in lower.iter_mut().zip(halves) {
                    let own = if BY_ROW { own_row.simd_gt(row).select(own + 1, own) } else { own };
                    *lower -= own.simd_gt(key).to_vector().bitcast::<S::i32s>();
                }
            }
            lower[0].store_slice(&mut ranks[at..][..width]);
            lower[1].store_slice(&mut ranks[at + width..][..width]);
        }
        let sorted = &mut self.sorted[..len];
        for ((&rank, value), &row) in ranks[..len].iter().zip(distances).zip(rows) {
            sorted[rank as usize] = (value.to_bits(), row);
        }
    }
}

/// Sorts candidates that are out of order only where their distances are nearly equal, and returns
/// the number of moves.
#[inline(always)]
fn settle_ties(sorted: &mut [(u64, u32)]) -> usize {
    /// Long runs of ties would make insertion quadratic.
    const MOVES_EACH: usize = 8;
    let mut moves = 0;
    for next in 1..sorted.len() {
        let (candidate, mut place) = (sorted[next], next);
        // One test for both fields, since equal distances in order are common and come at random.
        if candidate.0 + u64::from(candidate.1 > sorted[next - 1].1) > sorted[next - 1].0 {
            continue;
        }
        while place > 0 && candidate < sorted[place - 1] {
            sorted[place] = sorted[place - 1];
            place -= 1;
        }
        sorted[place] = candidate;
        moves += next - place;
        if moves > MOVES_EACH * sorted.len() {
            sorted.sort_unstable();
            break;
        }
    }
    moves
}
