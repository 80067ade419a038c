//! The held-out score of a learner against the number of columns that it has chosen.
//!
//! Each split's path is chosen without its test rows, so the curve scores the choosing as well as the
//! fit, and does not rise on noise however many columns there are to choose from.

use super::paths::{Learner, Pool};
use super::scorer::{Score, Scorer};
use crate::{Context, Result};

/// No path is followed farther.
pub(super) const MOST_STEPS: usize = 256;

/// The lengths at which paths are scored: every one at first, and then ever fewer, up to `last`.
pub(super) fn lengths(learner: Learner, first: usize, last: usize) -> impl Iterator<Item = usize> {
    let slowness = if learner == Learner::Forest { 3 } else { 8 };
    let next = move |&at: &usize| (at < last).then(|| last.min(at + 1 + at / slowness));
    std::iter::successors(Some(first.max(1).min(last)), next)
}

pub(super) struct Curve {
    pub learner: Learner,
    /// Ascending lengths, with their scores.
    pub points: Vec<(usize, Score)>,
    /// For each split, the places in its pool in the order of its path, and then the runners-up.
    pub orders: Vec<Vec<usize>>,
}

impl Curve {
    /// Follows the learner's path in each pool from its start, up to a length that is `wanted` or
    /// else until they stop rising. They are given longer while they are below a `rival`'s share.
    pub fn follow(
        learner: Learner,
        starts: &[(&Pool, &[usize])],
        scorer: &Scorer,
        (wanted, rival): (Option<usize>, f64),
        context: &Context,
    ) -> Result<Self> {
        let mut paths =
            context.map(starts.iter(), |(), (pool, start)| pool.path(learner, start, context))?;
        let first = starts[0].1.len();
        let most = starts[0].0.positions.len().min(MOST_STEPS.max(first));
        let (mut points, mut record) = (Vec::new(), (0, 0.0));
        for length in lengths(learner, first, wanted.map_or(most, |wanted| wanted.min(most))) {
            let score = scorer.score(&context.map(paths.iter_mut(), |(), path| {
                path.extend(length, context)?;
                path.residuals(context)
            })?)?;
            points.push((length, score));
            let margin = scorer.price(score.share);
            if score.share > record.1 + margin {
                record = (length, score.share);
            }
            let patience = match learner {
                Learner::Lines | Learner::Averages => 8.max(record.0),
                _ if record.1 + 2.0 * margin >= rival => 2,
                _ => 4.max(record.0 / 2),
            };
            let has_levelled = length >= record.0.max(first) + patience || score.share > 0.999;
            if wanted.is_none() && has_levelled {
                break;
            }
        }
        let orders = context.map(paths.iter(), |(), path| path.whole_order(context))?;
        Ok(Self { learner, points, orders })
    }

    pub fn best(&self) -> f64 {
        self.points.iter().map(|(_, score)| score.share).fold(0.0, f64::max)
    }

    /// The share with so many columns, on a straight line between the lengths that were scored.
    pub fn at(&self, length: usize) -> f64 {
        let next = self.points.partition_point(|point| point.0 < length);
        let point =
            |place: usize| self.points.get(place).map(|(at, score)| (*at as f64, score.share));
        let low = point(next.wrapping_sub(1)).unwrap_or((0.0, 0.0));
        point(next).map_or(low.1, |high| {
            high.1 - (high.1 - low.1) * (high.0 - length as f64) / (high.0 - low.0)
        })
    }
}
