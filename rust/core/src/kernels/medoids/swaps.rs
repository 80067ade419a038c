//! Swaps a medoid for a candidate while that lowers the cost. One pass over the points prices a
//! candidate against every medoid (Schubert and Rousseeuw, 2021), and each vector lane holds one.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::costs::{Costs, Line, STRIP};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

const MOST_PASSES: usize = 30;
/// A swap must save this share of a cell's cost.
const LEAST_SAVING: f32 = 1e-3;
/// A swap must save this many times more than the best one so far, so that round-off does not
/// decide between equals.
const CLEARLY: f32 = 1.001;

/// The points of one vector, as the medoids serve them.
#[derive(Clone, Copy)]
struct Served {
    slot: [u32; STRIP],
    least: Line,
    second: Line,
    weight: Line,
    /// Whether a swap has touched the two cheapest slots of any of them.
    is_stale: bool,
}

struct Search<'c> {
    costs: &'c Costs,
    /// The candidate in each slot.
    chosen: Vec<usize>,
    /// The first so many slots keep their candidates.
    n_fixed: usize,
    /// For each vector of points in turn, their costs at each slot.
    at_slots: Vec<Line>,
    served: Vec<Served>,
    /// For each slot, what its points would lose with a candidate in its place.
    losses: Vec<Line>,
}

/// From the first `count` candidates to those that no swap improves on, with each point's nearest.
pub(super) fn improve(
    costs: &Costs,
    weights: &[f64],
    (n_fixed, count): (usize, usize),
    context: &Context,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let served = buffer::collect(weights.chunks(STRIP).map(|some| Served {
        slot: [0; STRIP],
        least: [0.0; STRIP],
        second: [0.0; STRIP],
        is_stale: true,
        weight: std::array::from_fn(|lane| some.get(lane).map_or(0.0, |&weight| weight as f32)),
    }))?;
    let (at_slots, losses) = (buffer::zeros(served.len() * count)?, buffer::zeros(count)?);
    let mut search = Search { costs, chosen: vec![0; count], n_fixed, at_slots, served, losses };
    vectorized!(simd => for slot in 0..count {
    search.place(simd, slot, slot);
    });
    let (mut total, mut idle) = (vectorized!(simd => search.serve(simd)), 0);
    for strip in (0..costs.n_strips).cycle().take(MOST_PASSES * costs.n_strips) {
        let wanted = LEAST_SAVING * total / count as f32;
        if let Some((slot, lane)) = vectorized!(simd => search.best_swap(simd, strip, wanted)) {
            vectorized!(simd => search.place(simd, slot, strip * STRIP + lane));
            (total, idle) = (vectorized!(simd => search.serve(simd)), 0);
            context.check()?;
        } else {
            idle += 1;
        }
        if idle == costs.n_strips {
            break;
        }
    }
    let slots = search.served.iter().flat_map(|served| served.slot).take(weights.len());
    Ok((search.chosen, buffer::collect(slots.map(|slot| slot as usize))?))
}

impl Search<'_> {
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, slot: usize, candidate: usize) {
        self.chosen[slot] = candidate;
        let lines = self.costs.strip(candidate / STRIP).as_chunks::<STRIP>().0;
        let vectors = self.served.iter_mut().zip(self.at_slots.chunks_exact_mut(self.chosen.len()));
        for ((served, at_slots), lines) in vectors.zip(lines) {
            let new = f32x16::from_fn(simd, |point| lines[point][candidate % STRIP]);
            let old =
                f32x16::load_array(simd, std::mem::replace(&mut at_slots[slot], new.to_array()));
            let second = f32x16::load_array(simd, served.second);
            served.is_stale |= new.min(old).simd_le(second).to_bitmask() != 0;
        }
    }

    /// Finds the two cheapest slots afresh where they are stale. Returns the whole cost.
    #[inline(always)]
    fn serve<S: Simd>(&mut self, simd: S) -> f32 {
        let mut total = f32x16::splat(simd, 0.0);
        let vectors = self.served.iter_mut().zip(self.at_slots.chunks_exact(self.chosen.len()));
        for (served, at_slots) in vectors {
            if std::mem::take(&mut served.is_stale) {
                let (mut least, mut slots) =
                    (f32x16::splat(simd, f32::MAX), u32x16::splat(simd, 0));
                let mut second = least;
                for (slot, costs) in (0u32..).zip(at_slots) {
                    let cost = f32x16::load_array(simd, *costs);
                    slots = cost.simd_lt(least).select(u32x16::splat(simd, slot), slots);
                    (least, second) = (least.min(cost), second.min(least.max(cost)));
                }
                (served.slot, served.least) = (slots.to_array(), least.to_array());
                served.second = second.to_array();
            }
            total +=
                f32x16::load_array(simd, served.least) * f32x16::load_array(simd, served.weight);
        }
        total.to_array().iter().sum()
    }

    /// The slot and the lane of the swap that saves most, if that is over `wanted`.
    #[inline(always)]
    fn best_swap<S: Simd>(&mut self, simd: S, strip: usize, wanted: f32) -> Option<(usize, usize)> {
        let losses = &mut self.losses[..];
        losses.fill([0.0; STRIP]);
        let mut gain = f32x16::splat(simd, 0.0);
        for (served, lines) in self.served.iter().zip(self.costs.strip(strip).chunks(STRIP)) {
            let mut part = f32x16::splat(simd, 0.0);
            for (i, line) in (0..STRIP).zip(lines) {
                let (cost, least) =
                    (f32x16::load_array(simd, *line), f32x16::splat(simd, served.least[i]));
                let (kept, weight) = (cost.min(least), f32x16::splat(simd, served.weight[i]));
                part += (least - kept) * weight;
                let loss = &mut losses[served.slot[i] as usize];
                let more = cost.min(served.second[i]) - kept;
                *loss = more.mul_add(weight, f32x16::load_array(simd, *loss)).to_array();
            }
            gain += part;
        }
        let (mut best, mut bar) = (None, wanted);
        for (slot, loss) in losses.iter().enumerate().skip(self.n_fixed) {
            let savings = gain - f32x16::load_array(simd, *loss);
            if savings.simd_gt(bar).to_bitmask() != 0 {
                for (lane, saving) in savings.to_array().into_iter().enumerate() {
                    if saving > bar {
                        (best, bar) = (Some((slot, lane)), CLEARLY * saving);
                    }
                }
            }
        }
        best
    }
}
