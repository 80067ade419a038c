//! Greedy k-means++ (Arthur and Vassilvitskii, 2007), in one pass per seed.
//!
//! A pass settles the last seed into each row's least distance and, for each candidate, notes what
//! every tile would then cost. The winner's costs pick the tiles of the next candidates, and only
//! those tiles are measured again.

use rand::RngExt;

use super::WeightedRows;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::random::Random;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{Simd, SimdBase, SimdFloat, constant, lanes, load};
use crate::kernels::panels::{Panel, TILE};
use crate::{Context, Float, Result};

impl<F: Float> WeightedRows<'_, F> {
    /// The rows that are the seeds: `count` of them, or fewer if no row lies apart from those.
    pub fn seeds(
        &self,
        count: usize,
        random: &mut Random,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let (n_rows, trials) = (self.shape().0, 2 + (count as f64).ln() as usize);
        let mut seeds = buffer::with_capacity(count)?;
        seeds.extend(draw((0..n_rows).map(|row| self.weight(row)), random));
        if seeds.is_empty() {
            return Ok(seeds);
        }
        let mut least = buffer::filled(F::max_value(), n_rows.next_multiple_of(TILE))?;
        let mut costs = buffer::zeros(n_rows.div_ceil(TILE) * trials)?;
        let mut candidates = vec![seeds[0]; trials];
        let (mut scratch, stage) = (self.scratch(1)?, context.stage("seeding centres", count));
        self.try_out(seeds[0], &candidates, &mut least, &mut costs, context)?;
        let mut winner = 0;
        while seeds.len() < count {
            let last = seeds[seeds.len() - 1];
            let center = Panel::from_view(self.gather(&[last])?.view())?;
            let mut total = 0.0;
            let running = buffer::collect(costs.chunks_exact(trials).map(|tile| {
                total += tile[winner];
                total
            }))?;
            if total == 0.0 {
                break;
            }
            for candidate in &mut candidates {
                let target = (1.0 - random.random::<f64>()) * total;
                let first = TILE * running.partition_point(|&sum| sum < target || sum == 0.0);
                let rows = first..n_rows.min(first + TILE);
                self.for_tiles(rows, &center, &mut scratch, context, |place, tile, _| {
                    let gap = |i: usize| tile.distances.row(0)[i].min(least[first + i]).wide();
                    let costs = place.map(|i| gap(i) * tile.weights[i].wide());
                    *candidate = first + draw(costs, random).unwrap_or(0);
                })?;
            }
            self.try_out(last, &candidates, &mut least, &mut costs, context)?;
            let mut totals = vec![0.0; trials];
            for tile in costs.chunks_exact(trials) {
                totals.iter_mut().zip(tile).for_each(|(total, cost)| *total += cost);
            }
            winner = (0..trials).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
            seeds.push(candidates[winner]);
            stage.advance(1)?;
        }
        Ok(seeds)
    }

    /// Lowers `least` by the `seed`, and writes each tile's cost with each candidate added.
    fn try_out(
        &self,
        seed: usize,
        candidates: &[usize],
        least: &mut [F],
        costs: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        let centers = Panel::from_view(self.gather(&[&[seed], candidates].concat())?.view())?;
        let ((step, context), trials) = (self.plan(centers.n_rows(), context), candidates.len());
        let outputs = least.chunks_mut(step).zip(costs.chunks_mut(step / TILE * trials));
        context
            .fold(
                blocks(self.shape().0, step).zip(outputs),
                || self.scratch(centers.n_rows()),
                |scratch, (stripe, (least, costs))| {
                    self.for_tiles(stripe, &centers, scratch, &context, |place, tile, _| {
                        let least = &mut least[place.start..][..TILE];
                        let costs = &mut costs[place.start / TILE * trials..][..trials];
                        let distances = tile.distances.values();
                        vectorized!(simd => cost_tile(simd, distances, &tile.weights, least, costs));
                    })
                },
            )
            .map(drop)
    }
}

#[inline(always)]
fn cost_tile<S: Simd, F: Float>(
    simd: S,
    distances: &[F],
    weights: &[F; TILE],
    least: &mut [F],
    costs: &mut [f64],
) {
    let (to_seed, to_candidates) = distances.split_at(TILE);
    least
        .iter_mut()
        .zip(to_seed)
        .for_each(|(least, &x)| *least = if x < *least { x } else { *least });
    for (cost, line) in costs.iter_mut().zip(to_candidates.chunks_exact(TILE)) {
        let mut sum = constant::<S, F>(simd, 0.0);
        for vector in 0..TILE / lanes::<S, F>() {
            let at = vector * lanes::<S, F>();
            sum = load(simd, line, at)
                .min(load(simd, least, at))
                .mul_add(load(simd, weights, at), sum);
        }
        *cost = sum.reduce_sum().wide();
    }
}

/// A position, with a chance in proportion to its share. None if all shares are zero.
fn draw(shares: impl Iterator<Item = f64> + Clone, random: &mut Random) -> Option<usize> {
    let target = (1.0 - random.random::<f64>()) * shares.clone().sum::<f64>();
    let mut running = 0.0;
    shares.into_iter().position(|share| {
        running += share;
        running >= target && share > 0.0
    })
}
