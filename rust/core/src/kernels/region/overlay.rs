//! Points of the unit square, counted on several grids at once.
//!
//! The lines of all the grids cut the square into pieces. The points are tallied once, by piece, and
//! each cell of each grid is then read from a table of summed areas.

use crate::Result;
use crate::base::buffer;
use crate::base::simd::{ROUNDER, vectorized};
use crate::kernels::panels::vector::{Simd, SimdBase, SimdFloat, constant, lanes, load, store};

/// A larger table would leave the second-level cache.
const MOST_PIECES: usize = 1 << 16;
/// Points whose pieces are found together.
const BATCH: usize = 32;

pub(crate) struct Overlay {
    /// The scales that add lines. A position's piece is the sum of its cells at these.
    cuts: Vec<usize>,
    /// Each scale that it serves, as its place in the caller's list and its cells per axis.
    served: Vec<(usize, usize)>,
    /// For each of those, the number of pieces before each line.
    edges: Vec<Vec<usize>>,
}

/// A worker's table of summed areas, and the counts of one grid.
#[derive(Default)]
pub(crate) struct OverlayScratch(Vec<u32>, Vec<u32>);

impl Overlay {
    /// Overlays that serve all the ascending `scales`. None if the finest has far more cells than
    /// there are points.
    pub fn covering(scales: &[u64], n_points: usize) -> Option<Vec<Self>> {
        let fits = |side: usize, most: usize| side.saturating_mul(side) <= most.min(MOST_PIECES);
        let mut overlays: Vec<Self> = Vec::new();
        for (place, &scale) in scales.iter().enumerate().rev() {
            let scale =
                usize::try_from(scale).ok().filter(|&side| fits(side, 4 * n_points + 256))?;
            let has_lines = |other: &Self| other.cuts.iter().any(|cut| cut % scale == 0);
            // A piece costs about as much as half a point, so beyond this a second tally is cheaper.
            let has_room = |other: &Self| fits(other.side() + scale - 1, 2 * n_points);
            let at = overlays.iter().position(has_lines).unwrap_or_else(|| {
                let at = overlays.iter().position(has_room).unwrap_or_else(|| {
                    overlays.push(Self { cuts: Vec::new(), served: Vec::new(), edges: Vec::new() });
                    overlays.len() - 1
                });
                overlays[at].cuts.push(scale);
                at
            });
            overlays[at].served.push((place, scale));
        }
        for overlay in &mut overlays {
            let before = |line: usize, scale: usize| match line < scale {
                true => overlay.cuts.iter().map(|cut| line * cut / scale).sum(),
                false => overlay.side(),
            };
            let edges = |&(_, scale): &_| (0..=scale).map(|line| before(line, scale)).collect();
            overlay.edges = overlay.served.iter().map(edges).collect();
        }
        Some(overlays)
    }

    /// Pieces per axis. A line that grids share leaves an empty one.
    fn side(&self) -> usize {
        1 + self.cuts.iter().map(|cut| cut - 1).sum::<usize>()
    }

    /// Visits each of its scales with that scale's place, and the number of points in each cell.
    pub fn count(
        &self,
        (xs, ys): (&[f64], &[f64]),
        OverlayScratch(table, counts): &mut OverlayScratch,
        mut visit: impl FnMut(usize, &[u32]) -> Result<()>,
    ) -> Result<()> {
        // The first row and column stay zero.
        let stride = self.side() + 1;
        let table = buffer::scratch(table, stride * stride)?;
        table.fill(0);
        vectorized!(simd => self.tally(simd, (xs, ys), &mut table[stride + 1..], stride));
        for row in 1..stride {
            let (above, line) = table[(row - 1) * stride..][..2 * stride].split_at_mut(stride);
            let mut running = 0;
            for (sum, above) in line.iter_mut().zip(&*above) {
                running += *sum;
                *sum = running + above;
            }
        }
        for (&(place, scale), edges) in self.served.iter().zip(&self.edges) {
            let counts = buffer::scratch(counts, scale * scale)?;
            for (counts, ends) in counts.chunks_exact_mut(scale).zip(edges.windows(2)) {
                let [low, high] = [0, 1].map(|end| &table[ends[end] * stride..][..stride]);
                let mut before = 0;
                for (count, &edge) in counts.iter_mut().zip(&edges[1..]) {
                    let upto = high[edge] - low[edge];
                    (*count, before) = (upto - before, upto);
                }
            }
            visit(place, counts)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn tally<S: Simd>(
        &self,
        simd: S,
        (xs, ys): (&[f64], &[f64]),
        table: &mut [u32],
        stride: usize,
    ) {
        let ((xs, last_xs), (ys, last_ys)) = (xs.as_chunks(), ys.as_chunks());
        for (xs, ys) in xs.iter().zip(ys) {
            self.pieces(simd, xs, ys, stride).iter().for_each(|&piece| table[piece] += 1);
        }
        let filled = |last: &[f64]| std::array::from_fn(|i| last.get(i).copied().unwrap_or(0.0));
        let pieces = self.pieces(simd, &filled(last_xs), &filled(last_ys), stride);
        pieces[..last_xs.len()].iter().for_each(|&piece| table[piece] += 1);
    }

    #[inline(always)]
    fn pieces<S: Simd>(
        &self,
        simd: S,
        xs: &[f64; BATCH],
        ys: &[f64; BATCH],
        stride: usize,
    ) -> [usize; BATCH] {
        let (zero, top) = (constant::<S, f64>(simd, 0.0), constant::<S, f64>(simd, 1.0 - 1e-12));
        let (lanes, mut pieces) = (lanes::<S, f64>(), [0.0; BATCH]);
        for at in (0..BATCH / lanes / 2).map(|pair| 2 * pair * lanes) {
            let inside = |values: &[f64], at: usize| load(simd, values, at).max(zero).min(top);
            let places =
                [inside(xs, at), inside(ys, at), inside(xs, at + lanes), inside(ys, at + lanes)];
            let mut sums = [zero; 4];
            for &cut in &self.cuts {
                for (sum, &place) in sums.iter_mut().zip(&places) {
                    *sum += (place * f64::from(cut as u32)).floor();
                }
            }
            for half in 0..2 {
                let piece = sums[2 * half] * stride as f64 + (sums[2 * half + 1] + ROUNDER);
                store::<S, f64>(piece, &mut pieces, at + half * lanes);
            }
        }
        pieces.map(|piece| piece.to_bits() as u32 as usize)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;

    #[test]
    fn every_cell_matches_a_naive_count() {
        let lists =
            [Vec::from_iter(1..=20), vec![1], vec![2, 3, 4, 6, 8, 12, 16], vec![5, 7, 10, 17]];
        for (scales, n_points) in lists.iter().flat_map(|list| [(list, 45), (list, 3000)]) {
            let mut random = seeded(0, 0);
            let mut axis = || {
                Vec::from_iter([0.0, 1.0].into_iter().chain((2..n_points).map(|_| random.random())))
            };
            let (xs, ys, mut seen) = (axis(), axis(), Vec::new());
            for overlay in Overlay::covering(scales, n_points).unwrap() {
                let check = |place: usize, counts: &[u32]| {
                    let scale = scales[place] as usize;
                    let cell = |at: f64| ((at * scale as f64) as usize).min(scale - 1);
                    let mut naive = vec![0; scale * scale];
                    xs.iter().zip(&ys).for_each(|(&x, &y)| naive[cell(x) * scale + cell(y)] += 1);
                    assert_eq!(counts, naive);
                    seen.push(place);
                    Ok(())
                };
                overlay.count((&xs, &ys), &mut OverlayScratch::default(), check).unwrap();
            }
            seen.sort_unstable();
            assert!(seen.into_iter().eq(0..scales.len()));
        }
    }
}
