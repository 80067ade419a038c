//! The sizes of the cells, read off sorted keys as the lengths of their runs.

use bytemuck::cast_slice_mut;
use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u64x8};

use super::{FIRST_SCALES, Keys, LANES};
use crate::Result;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::grid::occupancy::{Bin, Occupancy};

/// Cells with fewer rows than this are tallied, and the others listed.
const MOST_TALLIED: usize = 64;
const BLOCK: usize = 128;

/// The exclusive or of two keys in 32 bits. Large ones lose their low bits, and the order is kept.
fn gap(difference: u64) -> u32 {
    difference.min(difference >> 31 | 1 << 31) as u32
}

/// In each lane, the [`gap`] from a key to the next, in the keys' memory. The last is far from any.
pub(super) fn into_gaps(keys: &mut [Keys]) -> &[[u32; LANES]] {
    let rows = keys.len();
    vectorized!(simd => {
        let keys = &mut *keys;
        for row in 1..rows {
            let bits = u64x8::load_array(simd, keys[row - 1].0) ^ u64x8::load_array(simd, keys[row].0);
            let ((low, high), (low_top, high_top)) = (bits.split(), (bits >> 31).split());
            let tops = simd.narrow_u64x4(low_top, high_top) | 1 << 31;
            cast_slice_mut(keys)[row - 1] = simd.saturating_narrow_u64x4(low, high).min(tops).to_array();
        }
    });
    let gaps = &mut cast_slice_mut(keys)[..rows];
    gaps[rows - 1] = [u32::MAX; LANES];
    gaps
}

/// The cells of all the grids at one rung of the ladders.
pub(crate) struct Rung {
    /// How often the first scales were doubled.
    pub height: usize,
    rows: usize,
    /// The grids that were laid at each scale.
    grids: usize,
    /// Cells of two rows or more, each known by `rows * LANES + lane`.
    tallies: Vec<u32>,
    crowded: Vec<u32>,
}

impl Rung {
    pub(super) fn new(height: usize, rows: usize) -> Self {
        let tallies = vec![0; MOST_TALLIED * LANES];
        Self { height, rows, grids: 0, tallies, crowded: Vec::new() }
    }

    pub fn scale(&self, ladder: usize) -> u64 {
        FIRST_SCALES[ladder] << self.height
    }

    /// A run ends wherever two keys differ by more than `widest`.
    pub(super) fn add(&mut self, gaps: &[[u32; LANES]], widest: u64) -> Result<()> {
        let widest = gap(widest);
        let lanes: [u32; LANES] = std::array::from_fn(|lane| lane as u32);
        // Places count in steps of `LANES`, so that a run's length leaves room for its lane.
        let (mut starts, mut ended) = ([0; LANES], [0; (BLOCK + 1) * LANES]);
        for (block, gaps) in gaps.chunks(BLOCK).enumerate() {
            let count = vectorized!(simd => {
                let (lanes, widest) = (u32x8::load_array(simd, lanes), u32x8::splat(simd, widest));
                let (mut start, mut count) = (u32x8::load_array(simd, starts), 0);
                let (mut place, ended) = (u32x8::splat(simd, (block * BLOCK * LANES) as u32), &mut ended);
                for &gap in gaps {
                    let ends = u32x8::load_array(simd, gap).simd_gt(widest);
                    let shared = ends & !start.simd_eq(place);
                    place += LANES as u32;
                    let runs = ((place - start) | lanes).compress(shared);
                    runs.store_slice(&mut ended[count % (BLOCK * LANES)..][..LANES]);
                    count += shared.to_bitmask().count_ones() as usize;
                    start = ends.select(place, start);
                }
                starts = start.to_array();
                count
            });
            buffer::reserve(&mut self.crowded, count)?;
            let tallies = &mut self.tallies[..];
            for &run in &ended[..count] {
                match tallies.get_mut(run as usize) {
                    Some(tally) => *tally += 1,
                    None => self.crowded.push(run),
                }
            }
        }
        self.grids += LANES / FIRST_SCALES.len();
        Ok(())
    }

    /// The mean number of pairs of rows that share a cell of one ladder's grids.
    pub fn pairs(&self, ladder: usize) -> f64 {
        let pairs = |rows: u64| rows * rows.saturating_sub(1) / 2;
        let small = self.tallied(ladder).map(|(rows, cells)| u64::from(cells) * pairs(rows.into()));
        let large = self.listed(ladder).map(|rows| pairs(rows.into()));
        (small.sum::<u64>() + large.sum::<u64>()) as f64 / self.grids as f64
    }

    /// The mean over one ladder's grids.
    pub fn occupancy(&self, ladder: usize) -> Result<Occupancy> {
        let mut crowded = buffer::collect(self.listed(ladder))?;
        crowded.sort_unstable();
        let large = crowded.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32));
        let mut bins = buffer::with_capacity(MOST_TALLIED + crowded.len())?;
        let (mut alone, share) = (self.rows * self.grids, (self.grids as f64).recip());
        bins.push(Bin { rows: 1.0, cells: 0.0 });
        for (rows, cells) in self.tallied(ladder).chain(large).filter(|bin| bin.1 > 0) {
            alone -= rows as usize * cells as usize;
            bins.push(Bin { rows: rows.into(), cells: f64::from(cells) * share });
        }
        bins[0].cells = alone as f64 * share;
        bins.drain(..usize::from(alone == 0));
        Ok(Occupancy { bins })
    }

    /// Each small number of rows, and the cells that hold it.
    fn tallied(&self, ladder: usize) -> impl Iterator<Item = (u32, u32)> {
        let both = move |lanes: &[u32; LANES]| lanes[ladder] + lanes[ladder + FIRST_SCALES.len()];
        (0..).zip(self.tallies.as_chunks().0.iter().map(both))
    }

    /// The rows in each crowded cell.
    fn listed(&self, ladder: usize) -> impl Iterator<Item = u32> {
        let is_mine = move |run: &&u32| **run as usize % FIRST_SCALES.len() == ladder;
        self.crowded.iter().filter(is_mine).map(|run| run / LANES as u32)
    }
}
