//! How often points share cells, for many nested subsets of the same points at once.
//!
//! The points are sorted so that every cell of every grid is a run. One running count for each
//! subset then gives any cell's counts as a difference, with a subset in each lane of a vector.

use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::kernels::grid::{Chain, Frame};
use crate::{Context, Result};

/// Subsets that are counted side by side.
const LANES: usize = 16;
/// The running counts of so many points stay in the first-level cache.
const BLOCK: usize = 256;
/// Up to this order a falling factorial of any count is finite.
const MOST_MULTIPLIED: usize = 32;
/// Marks the end of a run of cells that each hold too few points to matter.
const SPARSE: u32 = 1 << 31;

type Counts = [u32; LANES];

/// The points in an order that keeps together each cell of a [`Chain`] of nested grids.
struct SortedPoints {
    /// The points, cell by cell.
    points: Vec<u32>,
    /// Each grid's place among the scales, and where its cells end.
    grids: Vec<(usize, Vec<u32>)>,
}

pub(crate) struct SubsetCounter {
    chains: Vec<SortedPoints>,
    n_scales: usize,
    order: usize,
}

impl SubsetCounter {
    /// For the chance that `order` points share a cell at each of the ascending `scales`.
    pub fn new(
        points: &Points,
        frame: &Frame,
        scales: &[u64],
        order: usize,
        context: &Context,
    ) -> Result<Self> {
        let chains = context.map(Chain::all(scales).into_iter(), |(), chain| {
            let finest = chain.finest();
            let keys = sorted_keys(points, frame, finest, context)?;
            let grid = |&scale: &u64| {
                context.check()?;
                let shift = (finest / scale).ilog2() as usize * frame.axes.len();
                let sizes = keys.chunk_by(|a, b| (a.0 ^ b.0) >> shift == 0).map(<[_]>::len);
                Ok((scales.partition_point(|&other| other < scale), cell_ends(sizes, order)?))
            };
            let grids = chain.0.iter().map(grid).collect::<Result<_>>()?;
            Ok(SortedPoints { points: buffer::collect(keys.iter().map(|key| key.1))?, grids })
        })?;
        Ok(Self { chains, n_scales: scales.len(), order })
    }

    /// ln P_m at each scale, for each subset: the points whose rank is below one of the `sizes`.
    /// `ranks` is a permutation. A subset in which no cell holds m points has −∞ or NaN.
    pub fn log_chances(
        &self,
        ranks: &[u32],
        sizes: &[usize],
        context: &Context,
    ) -> Result<Vec<Vec<f64>>> {
        let (order, mut logs) = (self.order, vec![vec![0.0; self.n_scales]; sizes.len()]);
        for (sizes, logs) in sizes.chunks(LANES).zip(logs.chunks_mut(LANES)) {
            let limits: Counts =
                std::array::from_fn(|lane| sizes.get(lane).map_or(0, |&size| size as u32));
            for chain in &self.chains {
                let tuples = chain.log_tuples(ranks, limits, order, context)?;
                for (lane, logs) in logs.iter_mut().enumerate() {
                    let all = log_falling_factorial(limits[lane], order);
                    for ((place, _), tuples) in chain.grids.iter().zip(&tuples) {
                        logs[*place] = tuples[lane] - all;
                    }
                }
            }
        }
        Ok(logs)
    }
}

/// Each point with its cell at the `finest` scale, in an order that keeps every cell of the halved
/// scales together: the key ends in the interleaved low bits of the cell's numbers.
fn sorted_keys(
    points: &Points,
    frame: &Frame,
    finest: u64,
    context: &Context,
) -> Result<Vec<(u128, u32)>> {
    let (halvings, mut keys) = (finest.trailing_zeros(), buffer::with_capacity(points.n_rows())?);
    for rows in points.blocks() {
        context.check()?;
        keys.extend(rows.map(|row| {
            let mut cell = [0; 3];
            for (j, axis) in frame.axes.iter().enumerate() {
                cell[j] = (axis.position(points.value(row, j)) * finest as f64) as u64;
            }
            let cell = &cell[..frame.axes.len()];
            let coarsest = |key: u128, at: &u64| {
                key * u128::from(finest >> halvings) + u128::from(at >> halvings)
            };
            let halved = |key: u128, bit: u32| {
                cell.iter().fold(key, |key, at| key << 1 | u128::from(at >> bit & 1))
            };
            ((0..halvings).rev().fold(cell.iter().fold(0, coarsest), halved), row as u32)
        }));
    }
    context.sort_by(&mut keys, &|a, b| a.0.cmp(&b.0))?;
    Ok(keys)
}

/// Where cells of these `sizes` end. Neighbours that hold under `order` points count as one.
fn cell_ends(sizes: impl Iterator<Item = usize>, order: usize) -> Result<Vec<u32>> {
    let (mut ends, mut end) = (Vec::<u32>::new(), 0);
    for size in sizes {
        let mark = if size < order { SPARSE } else { 0 };
        ends.pop_if(|last| *last & mark != 0);
        end += size as u32;
        buffer::reserve(&mut ends, 1)?;
        ends.push(end | mark);
    }
    Ok(ends)
}

/// ln of n(n−1)…(n−order+1).
fn log_falling_factorial(n: u32, order: usize) -> f64 {
    let rest = f64::from(n) - order as f64;
    if rest < 0.0 {
        f64::NEG_INFINITY
    } else {
        libm::lgamma(f64::from(n) + 1.0) - libm::lgamma(rest + 1.0)
    }
}

impl SortedPoints {
    /// For each grid, ln of the number of ordered sets of `order` points that share a cell.
    fn log_tuples(
        &self,
        ranks: &[u32],
        limits: Counts,
        order: usize,
        context: &Context,
    ) -> Result<Vec<[f64; LANES]>> {
        if order > MOST_MULTIPLIED {
            return self.fold_cells(ranks, limits, f64::NEG_INFINITY, context, |sums, counts| {
                for (sum, count) in
                    sums.iter_mut().zip(counts).filter(|&(_, count)| count as usize >= order)
                {
                    let log = log_falling_factorial(count, order);
                    *sum = sum.max(log) + (-(*sum - log).abs()).exp().ln_1p();
                }
            });
        }
        let sums = vectorized!(_ => self.fold_cells(ranks, limits, 0.0, context, #[inline(always)] |sums, counts| {
            let mut tuples = [0.0; LANES];
            for lane in 0..LANES {
                tuples[lane] = f64::from(counts[lane] as i32);
            }
            let counts = tuples;
            for taken in 1..order as i32 {
                for lane in 0..LANES {
                tuples[lane] *= counts[lane] - f64::from(taken);
            }
            }
            for lane in 0..LANES {
                sums[lane] += tuples[lane];
            }
        }))?;
        Ok(sums.into_iter().map(|sums| sums.map(f64::ln)).collect())
    }

    /// Each grid's sums, to which `add` has added the subsets' counts in every cell.
    #[inline(always)]
    fn fold_cells(
        &self,
        ranks: &[u32],
        limits: Counts,
        empty: f64,
        context: &Context,
        add: impl Fn(&mut [f64; LANES], Counts),
    ) -> Result<Vec<[f64; LANES]>> {
        let mut grids = Vec::from_iter(
            self.grids.iter().map(|(_, ends)| (&ends[..], [0; LANES], [empty; LANES])),
        );
        let (mut running, mut totals) = ([[0; LANES]; BLOCK], [0; LANES]);
        for (block, points) in self.points.chunks(BLOCK).enumerate() {
            if block % 1024 == 0 {
                context.check()?;
            }
            for (running, &point) in running.iter_mut().zip(points) {
                let rank = ranks[point as usize];
                for lane in 0..LANES {
                    totals[lane] += u32::from(rank < limits[lane]);
                }
                *running = totals;
            }
            for grid in &mut grids {
                let (mut ends, mut before, mut sums) = *grid;
                while let [end, rest @ ..] = ends
                    && let Some(upto) = running.get((end & !SPARSE) as usize - 1 - block * BLOCK)
                {
                    let kept = (end >> 31).wrapping_sub(1);
                    for lane in 0..LANES {
                        before[lane] = (upto[lane] - before[lane]) & kept;
                    }
                    add(&mut sums, before);
                    (ends, before) = (rest, *upto);
                }
                *grid = (ends, before, sums);
            }
        }
        Ok(grids.into_iter().map(|grid| grid.2).collect())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, s};
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::kernels::grid::count_cells;

    #[test]
    fn every_subset_matches_its_own_count() {
        let (context, mut random, scales) = (Context::new(), seeded(0, 0), [1, 2, 3, 6, 7, 8, 48]);
        let (ranks, sizes) = (Vec::from_iter(0..900), Vec::from_iter((1..=18).map(|i| 50 * i)));
        for (axes, order) in [(2, 2), (3, 3), (2, 40)] {
            let x = Array2::from_shape_simple_fn((900, axes), || random.random::<f64>().powi(2));
            let frame = Frame::new(&vec![0.0; axes], &vec![1.0; axes], 0.0, 48);
            let counter =
                SubsetCounter::new(&Points::new(&x), &frame, &scales, order, &context).unwrap();
            for (logs, &size) in
                counter.log_chances(&ranks, &sizes, &context).unwrap().iter().zip(&sizes)
            {
                let first = Points::new(x.slice(s![..size, ..]));
                for (log, cells) in
                    logs.iter().zip(count_cells(&first, &frame, &scales, &context).unwrap())
                {
                    let expected = cells.log_sharing_chance(order);
                    assert!(*log == expected || (log - expected).abs() < 1e-10);
                }
            }
        }
    }
}
