//! Counts on ladders of shifted grids, each twice as fine as the last, that wrap round at the edges.
//!
//! Each lane of a vector follows one ladder. The rows' keys are sorted in all lanes at once, and then
//! the cells of many rungs are runs of keys.

mod keys;
mod runs;
mod sort;

use bytemuck::{Pod, Zeroable};
use ndarray::ArrayView2;

use self::keys::{Cut, Layout};
pub(crate) use self::runs::Rung;
use self::runs::into_gaps;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// The scales of the first rung. With their doubles they make four scales to an octave.
pub(crate) const FIRST_SCALES: [u64; 4] = [2, 3, 5, 7];
/// Two grids for each of the first scales.
const LANES: usize = 8;
/// Positions have 32 bits, of which a few must lie below the finest cell.
pub(crate) const MOST_RUNGS: usize = 27;

/// A row's key in each lane.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Keys([u64; LANES]);

/// The counts of every grid that has been laid so far.
pub(crate) struct Ladders<'a> {
    positions: ArrayView2<'a, u32>,
    periods: &'a [u64],
    pub rungs: Vec<Rung>,
    keys: Vec<Keys>,
}

impl<'a> Ladders<'a> {
    /// `positions` has a row per axis, in the standard layout. An axis is `periods[axis]` long, 1 or 2,
    /// and a position is a share of that, in units of 2^-32.
    pub fn new(positions: ArrayView2<'a, u32>, periods: &'a [u64]) -> Result<Self> {
        Ok(Self { positions, periods, rungs: Vec::new(), keys: buffer::zeros(positions.ncols())? })
    }

    /// Lays two more grids at each scale, from the first rung on, until `is_last` or the finest.
    /// Rungs beyond the last are dropped.
    /// `shift(axis, ladder)` moves the first of them, and the second lies as far from it as it can.
    pub fn climb(
        &mut self,
        shift: &dyn Fn(usize, usize) -> u32,
        is_last: &dyn Fn(&Rung) -> bool,
        context: &Context,
    ) -> Result<()> {
        let ((axes, rows), mut rung) = (self.positions.dim(), 0);
        let by_rung = context.for_work(3 * rows);
        while rung < MOST_RUNGS {
            let cuts = Vec::from_iter((0..axes).map(|axis| self.cut(axis, rung, shift)));
            let layout = Layout::new(&cuts, rows, MOST_RUNGS - 1 - rung);
            self.sort_rows(&layout, &cuts, context)?;
            let gaps = into_gaps(&mut self.keys);
            let (first, end) = (rung, rung + layout.halvings + 1);
            while rung < end {
                // Each thread takes a rung, though one of them may prove to be the last.
                let batch = rung..end.min(rung + by_rung.threads());
                self.rungs
                    .extend((self.rungs.len()..batch.end).map(|height| Rung::new(height, rows)));
                by_rung.for_each(self.rungs[batch.clone()].iter_mut(), |rung| {
                    rung.add(gaps, layout.widest_difference(rung.height - first))
                })?;
                if let Some(last) = batch.clone().find(|&rung| is_last(&self.rungs[rung])) {
                    self.rungs.truncate(last + 1);
                    return Ok(());
                }
                rung = batch.end;
            }
        }
        Ok(())
    }

    fn cut(&self, axis: usize, rung: usize, shift: &dyn Fn(usize, usize) -> u32) -> Cut {
        let ladders = FIRST_SCALES.len();
        let cells = std::array::from_fn(|lane| FIRST_SCALES[lane % ladders] * self.periods[axis]);
        // A third of a cell stays a third, one way or the other, however often the cells are halved.
        let apart = |lane: usize| (lane / ladders) as u64 * (1 << 32) / (3 * cells[lane]);
        let shifts =
            std::array::from_fn(|lane| u64::from(shift(axis, lane % ladders)) + apart(lane));
        Cut { shifts, cells: cells.map(|cells| cells << rung) }
    }

    fn sort_rows(&mut self, layout: &Layout, cuts: &[Cut], context: &Context) -> Result<()> {
        const BLOCK: usize = 2048;
        let (positions, blocks) = (self.positions, self.keys.chunks_mut(BLOCK).enumerate());
        context.for_work(positions.len()).for_each(blocks, |(block, keys)| {
            vectorized!(simd => layout.write(simd, positions, cuts, block * BLOCK, keys));
            Ok(())
        })?;
        sort::sort_lanes(&mut self.keys, &context.for_work(5 * positions.ncols()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use ndarray::Array2;

    use super::*;
    use crate::base::random::mix;
    use crate::kernels::grid::Occupancy;

    fn naive(positions: &Array2<u32>, cuts: &[Cut], lane: usize) -> Occupancy {
        let mut cells = HashMap::<Vec<u64>, u32>::new();
        for row in positions.columns() {
            let cell = |(&position, cut): (&u32, &Cut)| {
                (u64::from(position.wrapping_add(cut.shifts[lane] as u32)) * cut.cells[lane]) >> 32
            };
            *cells.entry(row.iter().zip(cuts).map(cell).collect()).or_default() += 1;
        }
        Occupancy::of_counts(cells.into_values()).unwrap()
    }

    #[test]
    fn every_rung_matches_a_naive_count() {
        for (axes, rows) in [(1, 1), (1, 700), (2, 4500), (3, 513), (5, 1100), (12, 90), (32, 300)]
        {
            // Clumps of every width, so that rows part at every rung.
            let positions = Array2::from_shape_fn((axes, rows), |(axis, row)| {
                let random = |seed: usize| mix((seed * 64 + axis) as u64) as u32;
                random(row % 3).wrapping_add(random(row + 3) >> (row % 29))
            });
            let periods = Vec::from_iter((0..axes as u64).map(|axis| 1 + axis % 2));
            let shift = |axis: usize, ladder: usize| mix((9 * axis + ladder) as u64 + 1) as u32;
            let mut ladders = Ladders::new(positions.view(), &periods).unwrap();
            ladders.climb(&shift, &|_| false, &Context::new()).unwrap();
            assert_eq!(ladders.rungs.len(), MOST_RUNGS);
            for (rung, counted) in ladders.rungs.iter().enumerate() {
                let cuts = Vec::from_iter((0..axes).map(|axis| ladders.cut(axis, rung, &shift)));
                for ladder in 0..FIRST_SCALES.len() {
                    let mut expected = Occupancy::default();
                    expected.add(&naive(&positions, &cuts, ladder), 0.5);
                    expected.add(&naive(&positions, &cuts, ladder + FIRST_SCALES.len()), 0.5);
                    assert_eq!(
                        counted.occupancy(ladder).unwrap(),
                        expected,
                        "{axes} axes, rung {rung}"
                    );
                }
            }
        }
    }
}
