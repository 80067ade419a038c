//! Which whole number of directions the neighbourhoods span.
//!
//! Counts say roughly how many, and a gap between principal variances says exactly where.

use super::Evidence;
use super::patches::Level;
use super::profile::{EVEN, PATCH_OCTAVES};

// Fitted by `python -m benches.accuracy.fit`, on manifolds of its own.
const FALL_WEIGHT: f64 = 2.38;
const ANGLE_WEIGHT: f64 = 0.17;
const WIDTH_ABOVE: [f64; 3] = [0.061, 0.862, 0.872];
const WIDTH_BELOW: [f64; 2] = [0.024, 0.604];
const GAP_WEIGHT: f64 = 13.85;
const EARLIER_WEIGHT: f64 = -3.39;
const END_WEIGHT: f64 = -2.21;

/// After a gap this wide nothing is left: the patches lie in a flat space.
pub(super) const END_GAP: f64 = 8.0;
/// A gap this wide is as plain as any.
pub(super) const WIDE_GAP: f64 = 2.5;

/// The evidence for one whole number, averaged over the sizes of patch that can show it.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, Default)]
pub struct Candidate {
    /// How far the gap after it exceeds what sampling alone opens, from 0 to 1.
    pub gap: f64,
    /// The widest gap at a smaller plausible number. The first gap is the tangent space's.
    pub earlier: f64,
    /// Whether the gap only ends the flat space that holds the patch, from 0 to 1.
    pub end: f64,
    width: f64,
    /// Whether the gap is narrower in the largest patches, as curvature makes a tangent space's.
    closes: bool,
}

/// The evidence for 1, 2, 3, … dimensions.
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct Candidates {
    /// The dimension by counting neighbours.
    pub count: f64,
    /// The radius of the smallest patches, as a share of the data's extent.
    pub reach: f64,
    /// The log of the factor by which the profile falls with distance. Edges make it fall, and
    /// curvature makes it rise.
    pub fall: f64,
    /// The log of the dimension by angles over that by counting.
    pub angle: f64,
    /// The log of the factor by which counts vary from row to row more than by chance.
    pub unevenness: f64,
    /// One for each number, from 1.
    pub each: Vec<Candidate>,
}

/// The best whole number.
pub(super) struct Choice {
    pub dimension: f64,
    pub interval: [f64; 2],
    /// The chance that it is over 20% wrong.
    pub risk: f64,
    /// Its gap over the two before it, or 0 if sampling could have opened it.
    pub contrast: f64,
    /// Whether the patches span no further direction.
    pub fills: bool,
}

/// A gap that is wider than those beside it.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub number: f64,
    /// If not, it may be that of a column which others add up to.
    pub closes: bool,
}

impl Candidates {
    /// `octaves` is how far the profile runs without a break.
    pub(super) fn of(evidence: &Evidence, octaves: usize) -> Self {
        let Evidence { profile, patches } = evidence;
        let roughly = profile.count.max(patches.angle_dimension);
        let most = ((1.8 * roughly) as usize + 2).min(patches.span().unwrap_or(profile.n_rows - 1));
        let is_local =
            |level: &&Level| (1u64 << level.octaves) as f64 <= (16.0 * roughly).max(256.0);
        let levels: Vec<&Level> = patches.levels.iter().filter(is_local).collect();
        let mut each: Vec<Candidate> = (1..=most.max(1)).map(|j| candidate(&levels, j)).collect();
        let mut widest = 0.0;
        for (j, candidate) in (1..).zip(&mut each) {
            let at_largest = patches.levels.last().and_then(|level| level.gaps.get(j as usize - 1));
            candidate.closes = at_largest.is_some_and(|&gap| gap < candidate.width);
            candidate.earlier = widest;
            if 1.2 * f64::from(j) >= profile.count {
                widest = candidate.width.max(widest);
            }
        }
        let half = octaves / 2;
        Self {
            count: profile.count,
            reach: profile.reach(PATCH_OCTAVES, profile.count),
            fall: (profile.over(0..half) / profile.over(half..octaves)).ln().clamp(-0.3, 0.5),
            angle: (patches.angle_dimension / profile.count).ln(),
            unevenness: (profile.unevenness() / EVEN).ln().max(0.0),
            each,
        }
    }

    /// The count, corrected for edges and curvature.
    pub(super) fn corrected(&self) -> f64 {
        self.count * (FALL_WEIGHT * self.reach * self.fall + ANGLE_WEIGHT * self.angle).exp()
    }

    /// The first number above the count whose gap is wider than those on both sides. Heavy tails lower
    /// a count, but do not move this gap.
    pub(super) fn peak(&self) -> Option<Peak> {
        const LEAST_GAP: f64 = 0.6;
        const MARGIN: f64 = 0.04;
        let is_peak = |&(j, around): &(f64, &[Candidate])| {
            let (own, beside) = (around[1], around[0].gap.max(around[2].gap));
            j >= self.count && own.gap > LEAST_GAP.max(beside + MARGIN)
        };
        (2..)
            .map(f64::from)
            .zip(self.each.windows(3))
            .find(is_peak)
            .map(|(number, around)| Peak { number, closes: around[1].closes })
    }

    /// Whether any gap above the count is more than sampling opens.
    pub(super) fn has_later_gap(&self) -> bool {
        self.each.iter().skip(self.count as usize).any(|each| each.gap > 0.5 && each.end < 0.5)
    }

    fn chances(&self) -> Vec<f64> {
        let above = WIDTH_ABOVE[0]
            + WIDTH_ABOVE[1] * self.reach * self.fall.max(0.0)
            + WIDTH_ABOVE[2] * self.unevenness;
        let below = WIDTH_BELOW[0] + WIDTH_BELOW[1] * self.reach.powi(3);
        let score = |(j, each): (u32, &Candidate)| {
            let off = (f64::from(j) / self.corrected()).ln();
            GAP_WEIGHT * each.gap + EARLIER_WEIGHT * each.earlier + END_WEIGHT * each.end
                - (off / above).max(-off / below).powf(1.5)
        };
        let scores: Vec<f64> = (1..).zip(&self.each).map(score).collect();
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        scores.iter().map(|score| (score - best).exp()).collect()
    }

    pub(super) fn choose(&self) -> Choice {
        let chances = self.chances();
        let numbered = || (1..).map(f64::from).zip(&chances);
        // The median under these weights has the least expected relative error.
        let dimension = quantile(&Vec::from_iter(numbered().map(|(j, chance)| chance / j)), 0.5);
        let far_off = numbered().filter(|(j, _)| (dimension / j - 1.0).abs() > 0.2);
        let at = dimension as usize - 1;
        let (own, before) = (self.each[at], &self.each[at.saturating_sub(2)..at]);
        let widest_before =
            before.iter().fold(f64::MIN_POSITIVE, |most, each| each.width.max(most));
        Choice {
            dimension,
            interval: [0.025, 0.975].map(|share| quantile(&chances, share)),
            risk: far_off.map(|(_, chance)| chance).sum::<f64>() / chances.iter().sum::<f64>(),
            contrast: if own.gap > 0.5 { own.width / widest_before } else { 0.0 },
            fills: own.end > 0.5,
        }
    }
}

fn candidate(levels: &[&Level], j: usize) -> Candidate {
    let showing: Vec<_> = levels.iter().filter(|level| 4 * j <= 3 * level.size).collect();
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        let each = showing.iter().map(|level| {
            let (size, gap) = (level.size as f64, level.gaps.get(j - 1).copied().unwrap_or(0.0));
            let by_chance = 3.0 / (size * j as f64).sqrt() + 1.0 / (size - j as f64);
            value(gap, by_chance)
        });
        each.sum::<f64>() / showing.len().max(1) as f64
    };
    Candidate {
        gap: mean(&|gap, by_chance| gap / (gap + 2.0 * by_chance)),
        earlier: 0.0,
        end: mean(&|gap, _| f64::from(gap > END_GAP)),
        width: mean(&|gap, _| gap.min(WIDE_GAP)),
        closes: false,
    }
}

/// The number, from 1, at which `weights` reach this share of their sum.
fn quantile(weights: &[f64], share: f64) -> f64 {
    let mut left = share * weights.iter().sum::<f64>();
    let reached = weights.iter().position(|weight| {
        left -= weight;
        left <= 0.0
    });
    reached.map_or(weights.len(), |at| at + 1) as f64
}
