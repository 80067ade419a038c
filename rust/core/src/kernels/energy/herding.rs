//! The least energy distance within one block: greedy herding (Chen, Welling and Smola, 2010), and
//! then swaps of a chosen row for a candidate while that helps.
//!
//! With `a(c)` a candidate's mean distance to all rows, the chosen rows `S` make the field
//! `f(c) = Σₛ (a(c) − |c − s|)`. Herding adds the `c` with the least `f(c) + a(c)`. Swapping `s` for
//! `c` changes the energy by a multiple of `f(c) + |c − s| − f(s)`.

use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::panels::{Panel, Strided, TILE, Write, padded, squared_distances, transpose};
use crate::{Context, Result};

/// Candidates that are measured together.
const STRIP: usize = 192;
/// Chosen rows that are measured together.
const BATCH: usize = 6;
const MOST_SWEEPS: usize = 8;
/// The swaps end after a sweep that moves under one row in this many.
const SETTLED: usize = 16;
/// A swap must gain this share of a usual distance, which is well above the round-off.
const LEAST_GAIN: f32 = 1e-5;
/// A row pulls no harder for being farther than this, but would drown the others in single precision.
const FARTHEST: f64 = 1e4;

/// `count` of the first `n_candidates` rows, beginning with the first `n_fixed`.
pub(super) fn herd(
    block: &Space,
    weights: &[f64],
    n_candidates: usize,
    (n_fixed, count): (usize, usize),
    context: &Context,
) -> Result<Vec<usize>> {
    let rows = Block::new(block, n_candidates, context)?;
    let means = rows.mean_distances(weights, context)?;
    let mut field = Field {
        values: buffer::zeros(n_candidates)?,
        barred: buffer::zeros(n_candidates)?,
        distances: Panel::zeros(1, n_candidates)?,
    };
    let mut chosen = buffer::with_capacity(count)?;
    while chosen.len() < count {
        // The first row is a random one, so that each seed takes a path of its own.
        let is_given = chosen.len() < n_fixed.max(1);
        let next = if is_given { chosen.len() } else { field.least_with(&means).1 };
        field.add(&rows, next, &means);
        chosen.push(next);
        context.check()?;
    }
    let least_gain = LEAST_GAIN * means.iter().copied().fold(f32::INFINITY, f32::min);
    let mut distances = Panel::zeros(BATCH, n_candidates)?;
    for _ in 0..MOST_SWEEPS {
        let mut n_swaps = 0;
        for batch in chosen[n_fixed..].chunks_mut(BATCH) {
            rows.distances_from(batch, &mut distances)?;
            for (place, own) in batch.iter_mut().enumerate() {
                let (cost, other) = field.least_with(distances.row(place));
                if cost < field.values[*own] - least_gain {
                    field.barred[*own] = 0.0;
                    field.add(&rows, other, distances.row(place));
                    (*own, n_swaps) = (other, n_swaps + 1);
                }
            }
            context.check()?;
        }
        if n_swaps * SETTLED < count - n_fixed {
            break;
        }
    }
    Ok(chosen)
}

/// A block in single precision, around its first row.
struct Block {
    all: Panel<f32>,
    /// The candidates, a column each.
    across: Panel<f32>,
    n_candidates: usize,
}

impl Block {
    fn new(block: &Space, n_candidates: usize, context: &Context) -> Result<Self> {
        let width = block.n_columns();
        let (mut all, mut origin) = (Panel::zeros(block.n_rows(), width)?, buffer::zeros(width)?);
        block.read_row(0, &mut origin);
        let (stride, step) = (all.stride(), rows_per_block(width));
        let parts = block.points().blocks().zip(all.values_mut().chunks_mut(step * stride));
        context.for_work(block.n_rows() * width).map(parts, |staged, (rows, out)| {
            for (out, row) in out.chunks_mut(stride).zip(block.rows(rows, staged)?.chunks(width)) {
                for (to, (x, origin)) in out.iter_mut().zip(row.iter().zip(&origin)) {
                    *to = (x - origin).clamp(-FARTHEST, FARTHEST) as f32;
                }
            }
            Ok(())
        })?;
        // An odd number of cache lines keeps a column from crowding into a few cache sets.
        let stride = padded::<f32>(n_candidates) | padded::<f32>(1);
        let mut across = Panel::zeros(width, stride)?;
        transpose(across.values_mut(), stride, all.view().rows(0..n_candidates));
        Ok(Self { all, across, n_candidates })
    }

    fn candidates(&self) -> Strided<'_, f32> {
        self.across.view().columns(0..self.n_candidates)
    }

    /// Each candidate's weighted mean distance to all rows.
    fn mean_distances(&self, weights: &[f64], context: &Context) -> Result<Vec<f32>> {
        let (total, mut means) = (weights.iter().sum::<f64>(), buffer::zeros(self.n_candidates)?);
        let shares = buffer::collect(weights.iter().map(|weight| (weight / total) as f32))?;
        context.for_work(self.n_candidates * weights.len() / 4).fold(
            blocks(self.n_candidates, STRIP).zip(means.chunks_mut(STRIP)),
            || Panel::<f32>::zeros(TILE, STRIP),
            |squares, (strip, means): (_, &mut [f32])| {
                let mut sums = [0.0; STRIP];
                for tile in blocks(weights.len(), TILE) {
                    let (down, across) = (self.all.view().rows(tile.clone()), self.candidates());
                    let out = (squares.values_mut(), STRIP);
                    squared_distances(out, Write::Replace, down, across.columns(strip.clone()));
                    vectorized!(_ => add_roots(squares.values(), &shares[tile.clone()], &mut sums));
                    if tile.start % (16 * TILE) == 0 {
                        context.check()?;
                    }
                }
                means.iter_mut().zip(sums).for_each(|(mean, sum)| *mean = sum as f32);
                Ok(())
            },
        )?;
        Ok(means)
    }

    /// The distances from each of some rows to every candidate.
    fn distances_from(&self, rows: &[usize], out: &mut Panel<f32>) -> Result<()> {
        let mut gathered = Panel::zeros(rows.len(), self.all.n_columns())?;
        for (to, &row) in rows.iter().enumerate() {
            gathered.row_mut(to).copy_from_slice(self.all.row(row));
        }
        self.measure(gathered.view(), out);
        Ok(())
    }

    fn measure(&self, rows: Strided<f32>, out: &mut Panel<f32>) {
        let (stride, values) = (out.stride(), out.values_mut());
        squared_distances((values, stride), Write::Replace, rows, self.candidates());
        vectorized!(_ => for x in &mut values[..rows.n_rows() * stride] { *x = x.sqrt() });
    }
}

/// Adds each line's roots, times its share. Short sums in single precision go into double ones.
#[inline(always)]
fn add_roots(squares: &[f32], shares: &[f32], sums: &mut [f64; STRIP]) {
    let mut part = [0.0; STRIP];
    for (line, share) in squares.as_chunks::<STRIP>().0.iter().zip(shares) {
        for lane in 0..STRIP {
            part[lane] += share * line[lane].sqrt();
        }
    }
    for lane in 0..STRIP {
        sums[lane] += f64::from(part[lane]);
    }
}

struct Field {
    values: Vec<f32>,
    /// Infinity for the chosen rows, and otherwise 0.
    barred: Vec<f32>,
    distances: Panel<f32>,
}

impl Field {
    /// Chooses a row. `offset` is the mean distances, or the distances from the row that it replaces.
    fn add(&mut self, rows: &Block, row: usize, offset: &[f32]) {
        rows.measure(rows.all.view().rows(row..row + 1), &mut self.distances);
        let changes = offset.iter().zip(self.distances.row(0));
        vectorized!(_ => for (value, (more, less)) in self.values.iter_mut().zip(changes) {
            *value += more - less;
        });
        self.barred[row] = f32::INFINITY;
    }

    /// The least of the field plus `costs` among the free candidates, and the first that has it.
    fn least_with(&self, costs: &[f32]) -> (f32, usize) {
        let each = self.values.iter().zip(&self.barred).zip(costs).zip(0i64..);
        // A float's bits sort as it does once those of a negative one are flipped.
        let flipped = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
        let least = vectorized!(_ => {
            let mut least = i64::MAX;
            for (((value, barred), cost), place) in each {
                let bits = flipped((value + barred + cost).to_bits() as i32);
                least = least.min(i64::from(bits) << 32 | place);
            }
            least
        });
        (f32::from_bits(flipped((least >> 32) as i32) as u32), least as u32 as usize)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::kernels::geometry::euclidean;

    #[test]
    fn no_single_swap_is_left_that_lowers_the_energy() {
        let mut random = seeded(0, 0);
        let x = Array2::from_shape_simple_fn((60, 3), || random.random::<f64>());
        let weights = Vec::from_iter((0..60).map(|i| f64::from(1 + i % 3)));
        let gap = |i: usize, j: usize| (&x.row(i) - &x.row(j)).pow2().sum().sqrt();
        let energy = |rows: &[usize]| -> f64 {
            let pull = |s: usize| (0..60).map(|i| weights[i] / 120.0 * gap(s, i)).sum::<f64>();
            let push = |s: usize| rows.iter().map(|&t| gap(s, t) / 7.0).sum::<f64>();
            rows.iter().map(|&s| 2.0 * pull(s) - push(s)).sum()
        };
        let chosen = herd(&euclidean(&x), &weights, 60, (2, 7), &Context::new()).unwrap();
        assert_eq!(chosen[..2], [0, 1]);
        for (slot, other) in
            ndarray::indices((5, 60)).into_iter().filter(|own| !chosen.contains(&own.1))
        {
            let mut swapped = chosen.clone();
            swapped[2 + slot] = other;
            assert!(energy(&swapped) >= energy(&chosen) - 1e-4);
        }
    }
}
