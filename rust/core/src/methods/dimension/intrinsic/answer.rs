//! The answer, its interval and its verdict, all from one distribution over dimensions.

use libm::{asinh, exp, hypot, log};

use super::PATCH_RANK;
use super::evidence::Evidence;
use super::posterior::Posterior;

/// An answer is wrong if it is off by more than this share.
pub(super) const TOLERANCE: f64 = 0.2;
/// It is reliable if the chance of that is under this.
const MOST_RISK: f64 = 0.15;
/// It is a whole number if that number has the first chance. If whole numbers have the second in all,
/// it is enough that rounding moves it by less than [`NEAR_WHOLE`].
const SURE: f64 = 0.8;
const LIKELY: f64 = 0.6;
/// A fractal this near to a whole number is not told from it, so the interval keeps what was measured.
const NEAR_WHOLE: f64 = 0.05;
/// Within about this share of the likeliest dimension, the estimate follows the measured one.
const PLAY: f64 = 0.02;
/// Normal deviates at the middles of nine slices, and the chance of each.
const SLICES: [(f64, f64); 5] = [(0.0, 0.2), (0.5, 0.175), (1.0, 0.12), (1.5, 0.065), (2.0, 0.04)];

/// One view of the table, measured and weighed.
pub(super) struct Reading {
    pub weight: f64,
    pub is_above_floor: bool,
    pub evidence: Evidence,
    pub posterior: Posterior,
}

#[derive(Clone, Copy)]
struct Outcome {
    dimension: f64,
    chance: f64,
    /// The dimension that was measured in its view, and the standard error of its log.
    measured: (f64, f64),
    /// The level of the profile in its view, with no correction.
    plateau: f64,
    is_whole: bool,
}

pub(super) struct Answer {
    pub dimension: f64,
    pub estimate: f64,
    pub standard_error: f64,
    pub interval: (f64, f64),
    pub is_whole: bool,
    pub is_reliable: bool,
}

impl Reading {
    /// `added` more dimensions lie outside the view.
    fn outcomes(&self, weight: f64, added: f64) -> impl Iterator<Item = Outcome> {
        let (profile, Posterior { corrected, scale, fractional, whole }) =
            (&self.evidence.profile, &self.posterior);
        let plateau = profile.plateau();
        let level = plateau.value + added;
        let outcome =
            move |dimension: f64, chance: f64, (value, error): (f64, f64), is_whole| Outcome {
                dimension: dimension + added,
                chance: chance * weight,
                measured: (value + added, error * value / (value + added)),
                plateau: level,
                is_whole,
            };
        let counted = (*corrected, hypot(profile.error(), 0.2 * scale));
        let whole =
            (1..).zip(whole).map(move |(j, &chance)| outcome(f64::from(j), chance, counted, true));
        // A plateau is as uncertain as the profile is uneven, and edges make it read low.
        let reach = profile.reach(PATCH_RANK, plateau.value);
        let error = hypot(profile.error(), 0.15 * plateau.spread);
        let spread = hypot(hypot(error + 0.005, plateau.spread), 0.1 * reach);
        let most = self.evidence.patches.span().map_or(f64::MAX, |span| span.max(1) as f64);
        let slices = SLICES.into_iter().chain(SLICES[1..].iter().map(|&(z, chance)| (-z, chance)));
        whole.chain(slices.map(move |(z, chance)| {
            let value = plateau.value * exp(z * spread + 0.05 * reach * z * z.max(0.0));
            outcome(value.min(most), fractional * chance, (plateau.value, error), false)
        }))
    }
}

impl Answer {
    /// `added` dimensions lie outside the views.
    pub fn of(readings: &[Reading], added: usize) -> Self {
        let each = readings.iter().flat_map(|view| view.outcomes(view.weight, added as f64));
        Self::of_outcomes(each.collect())
    }

    /// The same if one view had all the weight.
    pub fn of_view(view: &Reading, added: usize) -> Self {
        Self::of_outcomes(view.outcomes(1.0, added as f64).collect())
    }

    fn of_outcomes(mut outcomes: Vec<Outcome>) -> Self {
        outcomes.sort_by(|a, b| a.dimension.total_cmp(&b.dimension));
        let mean =
            |of: &dyn Fn(&Outcome) -> f64| outcomes.iter().map(|x| x.chance * of(x)).sum::<f64>();
        let quantile = |share: f64| {
            let mut left = share;
            let reached = outcomes.iter().find(|outcome| {
                left -= outcome.chance;
                left <= 0.0
            });
            *reached.unwrap_or(&outcomes[outcomes.len() - 1])
        };
        let risk = |answer: f64| {
            mean(&|x| f64::from((answer / x.dimension - 1.0).abs() > TOLERANCE + 1e-9))
        };

        // The mean of the middle half moves smoothly, and a far outcome of little chance leaves it alone.
        let (mut below, mut centre) = (0.0f64, 0.0);
        for outcome in &outcomes {
            let within = (below + outcome.chance).min(0.75) - below.max(0.25);
            centre += 2.0 * within.max(0.0) * log(outcome.dimension);
            below += outcome.chance;
        }
        let whole_chance = mean(&|x| f64::from(x.is_whole));
        let play = PLAY / whole_chance.max(PLAY);
        let off = (mean(&|x| log(x.measured.0)) - centre) / play;
        let estimate = exp(centre + play * asinh(off));
        let doubt = mean(&|x| f64::from(x.is_whole) * (log(x.dimension) - centre).abs().min(0.2));
        let error = hypot(mean(&|x| x.measured.1) / hypot(1.0, off), 0.5 * doubt);

        let nearest = exp(centre).round().max(1.0);
        let own_chance = mean(&|x| f64::from(x.is_whole && x.dimension == nearest));
        let is_near = (log(nearest) - centre).abs() < NEAR_WHOLE;
        let is_whole = own_chance > SURE || (whole_chance > LIKELY && is_near);
        let dimension = if is_whole { nearest } else { estimate };
        // The shortest of the intervals that hold 95%.
        let span = |below: f64| quantile(below + 0.95).dimension / quantile(below).dimension;
        let below = [0.025, 0.005, 0.045].into_iter().min_by(|a, b| span(*a).total_cmp(&span(*b)));
        let below = below.unwrap_or(0.025);
        let [low, high] = [(-2.0, below), (2.0, below + 0.95)].map(|(z, share)| {
            let off = mean(&|x| log(x.plateau) + z * x.measured.1) - centre;
            let measured = exp(centre + off.clamp(-NEAR_WHOLE, NEAR_WHOLE));
            [quantile(share).dimension, measured, dimension, estimate]
        });
        Self {
            dimension,
            estimate,
            standard_error: estimate * error,
            interval: (
                low.into_iter().fold(f64::MAX, f64::min),
                high.into_iter().fold(0.0, f64::max),
            ),
            is_whole,
            is_reliable: risk(dimension) < MOST_RISK,
        }
    }
}
