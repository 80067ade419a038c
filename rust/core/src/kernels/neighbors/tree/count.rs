//! Pair counts in the tree. The boxes of a leaf and a node settle most radii, and only the radii
//! that fall between their nearest and farthest corners are compared with actual distances.

use fearless_simd::prelude::*;

use super::Tree;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::neighbors::leaf::{LEAF, Lanes, Norm, measure, with_norm};
use crate::kernels::neighbors::pairs::{Bins, Radii};
use crate::{Context, Result};

/// Past this many passes over two leaves' distances, a search for each distance is quicker.
const MOST_PASSES: usize = 40;

struct Counter {
    bins: Bins,
    /// The rows of the leaf in hand, row-major.
    points: Vec<f64>,
    sums: Vec<Lanes>,
    pending: Vec<(usize, usize)>,
    leaves_measured: usize,
    measured_at_check: usize,
}

impl Tree {
    /// Ordered pairs of a row of `other` and a row of this tree. With no `other`, of this tree's
    /// rows, each with itself too. Also gives the share of pairs of leaves that had to be measured.
    pub fn count(
        &self,
        other: Option<&Self>,
        radii: &Radii,
        context: &Context,
    ) -> Result<(Bins, f64)> {
        let asking = other.unwrap_or(self);
        let stage = context.stage("counting pairs", asking.n_leaves());
        let new_counter = || {
            Ok(Counter {
                bins: radii.bins()?,
                points: buffer::zeros(LEAF * self.width)?,
                sums: buffer::zeros(LEAF + 1)?,
                pending: Vec::new(),
                leaves_measured: 0,
                measured_at_check: 0,
            })
        };
        let step = asking.n_leaves().div_ceil(64).min(16);
        let counters =
            context.fold(blocks(asking.n_leaves(), step), new_counter, |counter, leaves| {
                vectorized!(simd => with_norm!(self.norm, norm => {
                    for leaf in leaves.clone() {
                        self.count_from(simd, norm, (other, leaf), &radii.sums, counter, context)?;
                    }
                    Ok(())
                }))?;
                stage.advance(leaves.len())
            })?;
        let measured: usize = counters.iter().map(|counter| counter.leaves_measured).sum();
        let possible = asking.n_leaves() * self.n_leaves() / if other.is_some() { 1 } else { 2 };
        Ok((
            Bins::sum(counters.into_iter().map(|counter| counter.bins)),
            measured as f64 / possible as f64,
        ))
    }

    fn rows_under(&self, level: usize, node: usize) -> usize {
        let full = LEAF.pow(level as u32 + 1);
        full.min(self.rows.len() - node * full)
    }

    #[inline(always)]
    fn count_from<S: Simd>(
        &self,
        simd: S,
        norm: Norm,
        (other, leaf): (Option<&Self>, usize),
        limits: &[f64],
        counter: &mut Counter,
        context: &Context,
    ) -> Result<()> {
        let asking = other.unwrap_or(self);
        let n_points = asking.rows_under(0, leaf);
        for (lane, point) in counter.points.chunks_mut(self.width).take(n_points).enumerate() {
            asking.read(leaf * LEAF + lane, point);
        }
        let (mut near, mut far) = (Lanes([0.0; LEAF]), Lanes([0.0; LEAF]));
        counter.pending.push((self.levels.len() - 1, 0));
        while let Some((level, group)) = counter.pending.pop() {
            if (counter.leaves_measured - counter.measured_at_check) * self.width > 1 << 12 {
                counter.measured_at_check = counter.leaves_measured;
                context.check()?;
            }
            let ends = [&mut near, &mut far];
            let reached = self.box_sums(
                simd,
                norm,
                (asking, leaf),
                (level, group),
                limits[limits.len() - 1],
                ends,
            );
            // Within one tree a pair of leaves is met once, from the earlier, and counts twice.
            let own = other.is_none().then(|| leaf / LEAF.pow(level as u32));
            for lane in set_bits(reached) {
                let node = group * LEAF + lane;
                if own > Some(node) {
                    continue;
                }
                let weight = if own.is_some_and(|own| own < node) { 2 } else { 1 };
                let first = limits.partition_point(|&limit| limit < near.0[lane]);
                let last = limits.partition_point(|&limit| limit < far.0[lane]);
                let pairs = (n_points * self.rows_under(level, node)) as u64;
                if first == last && (level == 0 || own != Some(node)) {
                    counter.bins.0[last] += weight * pairs;
                } else if level > 0 {
                    counter.pending.push((level - 1, node));
                } else {
                    counter.leaves_measured += 1;
                    let (rows, mut kept) = (self.group(&self.leaves, node), 0);
                    for point in counter.points.chunks_exact(self.width).take(n_points) {
                        let within = measure(
                            simd,
                            norm,
                            point,
                            rows,
                            limits[last - 1],
                            &mut counter.sums[kept],
                        );
                        kept += usize::from(within != 0);
                    }
                    let bins = &mut counter.bins.0[first..=last];
                    distribute(
                        simd,
                        &counter.sums[..kept],
                        &limits[first..last],
                        pairs,
                        weight,
                        bins,
                    );
                }
            }
        }
        Ok(())
    }

    /// Writes the least and greatest sums from a leaf's box to a group's boxes, and returns the mask
    /// of those whose least is within `limit`.
    #[inline(always)]
    fn box_sums<S: Simd>(
        &self,
        simd: S,
        norm: Norm,
        (asking, leaf): (&Self, usize),
        (level, group): (usize, usize),
        limit: f64,
        [near, far]: [&mut Lanes; 2],
    ) -> u32 {
        let (own, boxes) = (&asking.levels[0], &self.levels[level]);
        let own =
            asking.group(&own.low, leaf / LEAF).iter().zip(asking.group(&own.high, leaf / LEAF));
        let (low, high) = (self.group(&boxes.low, group), self.group(&boxes.high, group));
        let (zero, mut reached) = (S::f64s::splat(simd, 0.0), 0);
        for at in (0..LEAF).step_by(S::f64s::LEN) {
            let (mut least, mut most) = (zero, zero);
            for ((own_low, own_high), (low, high)) in own.clone().zip(low.iter().zip(high)) {
                let above = low.load(simd, at) - own_high.0[leaf % LEAF];
                let below = -high.load(simd, at) + own_low.0[leaf % LEAF];
                least = norm.add(least, above.max(below).max(zero));
                most = norm.add(most, above.min(below));
            }
            least.store_slice(&mut near.0[at..][..S::f64s::LEN]);
            most.store_slice(&mut far.0[at..][..S::f64s::LEN]);
            let real = low[0].load(simd, at).simd_le(f64::INFINITY);
            reached |= ((least.simd_le(limit) & real).to_bitmask() as u32) << at;
        }
        reached
    }
}

/// Shares `pairs` among `bins`, which has one more place than `limits`, for those beyond them all.
#[inline(always)]
fn distribute<S: Simd>(
    simd: S,
    sums: &[Lanes],
    limits: &[f64],
    pairs: u64,
    weight: u64,
    bins: &mut [u64],
) {
    let (mut left, mut bin) = (pairs, limits.len());
    while bin > 0 && left > 0 && limits.len() - bin < MOST_PASSES {
        let within = count_within(simd, sums, limits[bin - 1]);
        bins[bin] += weight * (left - within);
        (left, bin) = (within, bin - 1);
    }
    if bin == 0 || left == 0 {
        bins[0] += weight * left;
        return;
    }
    for &sum in sums.iter().flat_map(|sums| &sums.0).filter(|&&sum| sum <= limits[bin]) {
        bins[limits[..bin].partition_point(|&limit| limit < sum)] += weight;
    }
}

#[inline(always)]
fn count_within<S: Simd>(simd: S, sums: &[Lanes], limit: f64) -> u64 {
    let mut counts = [S::i64s::splat(simd, 0); 4];
    for sums in sums {
        for (i, at) in (0..LEAF).step_by(S::f64s::LEN).enumerate() {
            counts[i % 4] -= sums.load(simd, at).simd_le(limit).to_vector().bitcast::<S::i64s>();
        }
    }
    (counts[0] + counts[1] + counts[2] + counts[3]).reduce_sum() as u64
}
