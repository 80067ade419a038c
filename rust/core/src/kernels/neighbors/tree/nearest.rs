//! Nearest neighbours in the tree.
//!
//! Queries run in their own tree's order, so each has about the radius of the one before. Starting
//! from that guess, a query gathers a few more than `k` rows and ranks them once.

use fearless_simd::prelude::*;

use super::Tree;
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::simd::{prefetch, vectorized};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::leaf::{LEAF, Lanes, Norm, measure, with_norm};
use crate::kernels::neighbors::queries::{Filter, Origin, Queries};
use crate::kernels::neighbors::search::Nearest;
use crate::kernels::neighbors::shortlist::Shortlist;
use crate::{Context, Result};

const QUERIES_PER_TASK: usize = 512;
/// The low bits of a box's key name its lane.
const LANE_BITS: u64 = LEAF as u64 - 1;

/// A worker's scratch.
struct Walker {
    list: Shortlist,
    point: Vec<f64>,
    /// For each level: the keys of a group's boxes, the group, and the last key visited.
    path: Vec<(Lanes, usize, f64)>,
    sums: Lanes,
    leaves_visited: usize,
}

/// The radius to try first. Its margin adapts until about one query in twenty must start again.
struct Guess {
    radius: f64,
    margin: f64,
}

impl Guess {
    fn learn(&mut self, radius: f64, sufficed: bool) {
        self.radius =
            if self.radius < 4.0 * radius { 0.7 * self.radius + 0.3 * radius } else { radius };
        self.margin = (self.margin * if sufficed { 0.998 } else { 1.04 }).clamp(1.0, 4.0);
    }
}

impl Tree {
    /// `space` is the one that the tree was built on.
    pub fn search(
        &self,
        space: &Space,
        queries: &Queries,
        found: &mut Nearest,
        context: &Context,
    ) -> Result<()> {
        let own_tree = match queries.origin {
            Origin::AllRows => None,
            _ => Some(Self::new(queries.space, context)?),
        };
        let (asking, k) = (own_tree.as_ref().unwrap_or(self), found.k());
        // The tree's order is scattered, so its first task would fault in every page of the lists.
        context.for_work(queries.len() * k / 16).for_each(
            found.chunks_mut(rows_per_block(k) * 8),
            |(distances, indices)| {
                buffer::touch(distances);
                buffer::touch(indices);
                Ok(())
            },
        )?;
        let mut outputs = asking.in_own_order(found.chunks_mut(1), context)?;
        let stage = context.stage("finding neighbours", queries.len());
        let step = QUERIES_PER_TASK.min(queries.len().div_ceil(4 * context.threads()));
        let new_state = || Ok((self.walker(k)?, Guess { radius: f64::INFINITY, margin: 1.2 }));
        context.fold(
            outputs.chunks_mut(step).enumerate(),
            new_state,
            |(walker, guess), (task, outputs)| {
                vectorized!(simd => with_norm!(self.norm, norm => {
                    for (place, (distances, indices)) in (task * step..).zip(outputs.iter_mut()) {
                        for line in (0..k.min(32)).step_by(8).chain([k - 1]) {
                            prefetch(distances, line);
                            prefetch(indices, line);
                        }
                        asking.read(place, &mut walker.point);
                        let filter = queries.filter(asking.rows[place] as usize, space);
                        let first_limit = norm.sum_above(guess.radius * guess.margin);
                        let mut sufficed = true;
                        for limit in [first_limit, f64::INFINITY] {
                            self.gather(simd, norm, walker, limit, filter);
                            if walker.list.len() >= k {
                                walker.list.finish(simd, distances, indices);
                                // A row just past the limit could round to the same distance.
                                if norm.sum_above(distances[k - 1]) <= limit {
                                    break;
                                }
                            }
                            sufficed = false;
                        }
                        guess.learn(distances[k - 1], sufficed);
                        if walker.leaves_visited * self.width > 1 << 16 {
                            walker.leaves_visited = 0;
                            context.check()?;
                        }
                    }
                    Ok(())
                }))?;
                stage.advance(outputs.len())
            },
        )?;
        Ok(())
    }

    /// For a few rows: how many leaves a search for `k` neighbours visits, and how far it reaches.
    pub fn probe(&self, k: usize) -> Result<Vec<(usize, f64)>> {
        const PROBES: usize = 16;
        let k = (k + 1).min(self.rows.len());
        let (mut walker, mut probes) = (self.walker(k)?, Vec::new());
        let (mut distances, mut indices) = (buffer::zeros(k)?, buffer::zeros(k)?);
        vectorized!(simd => for probe in 0..PROBES {
            self.read((2 * probe + 1) * self.rows.len() / (2 * PROBES), &mut walker.point);
            self.gather(simd, self.norm, &mut walker, f64::INFINITY, Filter::OPEN);
            walker.list.finish(simd, &mut distances, &mut indices);
            probes.push((std::mem::take(&mut walker.leaves_visited), distances[k - 1]));
        });
        Ok(probes)
    }

    fn walker(&self, k: usize) -> Result<Walker> {
        let sums = Lanes([0.0; LEAF]);
        Ok(Walker {
            list: Shortlist::new(k, self.norm)?,
            point: buffer::zeros(self.width)?,
            path: vec![(sums, 0, 0.0); self.levels.len()],
            sums,
            leaves_visited: 0,
        })
    }

    /// Offers the list every row within its limit, which starts at `limit`. Nearer boxes go first.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        norm: Norm,
        walker: &mut Walker,
        limit: f64,
        filter: Filter,
    ) {
        let Walker { list, point, path, sums, leaves_visited } = walker;
        list.restart(limit);
        let mut level = self.levels.len() - 1;
        self.enter(simd, norm, point, level, 0, &mut path[level]);
        while let Some((keys, group, visited)) = path.get_mut(level) {
            *visited = least_above(simd, keys, *visited);
            let nearest = f64::from_bits(visited.to_bits() & !LANE_BITS);
            if nearest > list.limit || nearest == f64::INFINITY {
                level += 1;
                continue;
            }
            let node = *group * LEAF + (visited.to_bits() & LANE_BITS) as usize;
            let at_best_a_tie = nearest >= norm.sum_below(list.last.0);
            if at_best_a_tie
                && (norm.distance(nearest), self.levels[level].first_rows[node]) > list.last
            {
                continue;
            }
            if level > 0 {
                level -= 1;
                self.enter(simd, norm, point, level, node, &mut path[level]);
                continue;
            }
            *leaves_visited += 1;
            let within =
                measure(simd, norm, point, self.group(&self.leaves, node), list.limit, sums);
            list.offer(simd, (sums, &self.rows[node * LEAF..]), within, filter);
        }
    }

    /// Starts on a group of boxes. A box's key is its least sum, rounded down to make room for its lane.
    #[inline(always)]
    fn enter<S: Simd>(
        &self,
        simd: S,
        norm: Norm,
        point: &[f64],
        level: usize,
        group: usize,
        step: &mut (Lanes, usize, f64),
    ) {
        const CHAINS: usize = 4;
        let width = S::f64s::LEN;
        let (low, high) = (
            self.group(&self.levels[level].low, group),
            self.group(&self.levels[level].high, group),
        );
        for first in (0..LEAF).step_by(CHAINS * width) {
            let mut sums = [S::f64s::splat(simd, 0.0); CHAINS];
            for ((&x, low), high) in point.iter().zip(low).zip(high) {
                let x = S::f64s::splat(simd, x);
                for (chain, sum) in sums.iter_mut().enumerate() {
                    let at = first + chain * width;
                    let inside = x.max(low.load(simd, at)).min(high.load(simd, at));
                    *sum = norm.add(*sum, inside - x);
                }
            }
            for (chain, sum) in sums.into_iter().enumerate() {
                let at = first + chain * width;
                let lanes = S::u64s::from_fn(simd, |lane| (at + lane) as u64);
                let key: S::f64s = ((sum.bitcast::<S::u64s>() & !LANE_BITS) | lanes).bitcast();
                let real = low[0].load(simd, at).simd_le(f64::INFINITY);
                real.select(key, S::f64s::splat(simd, f64::INFINITY))
                    .store_slice(&mut step.0.0[at..][..width]);
            }
        }
        (step.1, step.2) = (group, -1.0);
    }
}

/// The least key above `floor`, or infinity.
#[inline(always)]
fn least_above<S: Simd>(simd: S, keys: &Lanes, floor: f64) -> f64 {
    let mut least = S::f64s::splat(simd, f64::INFINITY);
    for at in (0..LEAF).step_by(S::f64s::LEN) {
        let keys = keys.load(simd, at);
        least = least.min(keys.simd_gt(floor).select(keys, S::f64s::splat(simd, f64::INFINITY)));
    }
    least.reduce_min()
}
