//! With a target: a second look at the chosen columns, now that they are all known.

use super::columns::others;
use super::folds::Folds;
use super::paths::Learner;
use super::rebuild::{Rebuilder, outputs_of};
use super::relevance::Search;
use crate::Result;

/// Among more columns, no one matters enough for a test to tell.
const MOST_PRUNED: usize = 16;
/// A column of which the others rebuild less cannot have been made needless by them.
const OVERLAPS: f64 = 0.5;
/// One of which they rebuild this much tells trees nothing new, and only spares them some splits.
const FOLLOWS: f64 = 0.95;
/// What may be lost with such a column.
const CONVENIENCE: f64 = 0.03;

impl Search<'_> {
    /// Moves the needless ones of the `chosen` to its end, mends their `scores`, and counts the rest.
    ///
    /// A column that tells something of the target by itself stays unless it is surely not worth its
    /// price. One that does not may have been chosen by luck, so it goes unless it surely helps.
    pub fn prune(
        &self,
        learner: Learner,
        folds: &Folds,
        is_related: &[bool],
        chosen: &mut [usize],
        scores: &mut [f64],
    ) -> Result<usize> {
        let (first, mut count, context) = (self.ask.keep.len(), chosen.len(), self.context);
        if !(first.max(1) + 1..=first + MOST_PRUNED).contains(&count) {
            return Ok(count);
        }
        let stage = context.stage("removing columns", count - first);
        let inputs = self.columns.some(chosen, context)?;
        let (rebuilder, targets) =
            (Rebuilder::quick(&inputs, folds, context)?, outputs_of(&inputs)?);
        let targets = context.map(targets.iter(), |(), own| rebuilder.target(own, context))?;
        let overlap = |place: usize, gone: &[usize]| {
            let from = others(inputs.len(), &[gone, &[place]].concat());
            rebuilder.rebuild(&targets[place], &from, None, context).map(|fit| fit.share)
        };
        // The best of so many idle columns gains about this many standard errors.
        let by_luck = (0.5 + (is_related.len() as f64).ln() / 2.0).sqrt();
        let (honest, original) = (scores[count - 1], chosen.to_vec());
        let mut errors = self.errors_of(learner, chosen)?;
        let full = self.scorer.share(&errors);
        let without = |place: usize, gone: &[usize], errors: &[f64]| -> Result<Option<Vec<f64>>> {
            let (is_related, overlap) = (is_related[original[place]], overlap(place, gone)?);
            let rest = others(original.len(), &[gone, &[place]].concat());
            if rest.is_empty() || (is_related && overlap < OVERLAPS) {
                return Ok(None);
            }
            let rest = Vec::from_iter(rest.into_iter().map(|place| original[place]));
            let after = self.errors_of(learner, &rest)?;
            let loss = self.scorer.gain(&after, errors)?;
            let surely_lost = loss.share - 2.0 * loss.standard_error;
            let is_needless = loss.share + loss.standard_error < self.scorer.price(full)
                || (!is_related && loss.share < by_luck * loss.standard_error)
                || (learner != Learner::Lines && overlap >= FOLLOWS && surely_lost < CONVENIENCE);
            Ok(is_needless.then_some(after))
        };
        // All are tried side by side, and only those that could go are tried again in turn.
        let trials = context.map(first..count, |(), place| {
            stage.advance(1).and_then(|()| without(place, &[], &errors))
        })?;
        let mut gone = Vec::new();
        for (place, trial) in (first..count).zip(trials).rev().filter(|(_, trial)| trial.is_some())
        {
            let trial = if gone.is_empty() { trial } else { without(place, &gone, &errors)? };
            if let Some(after) = trial {
                chosen[place..count].rotate_left(1);
                gone.push(place);
                (count, errors) = (count - 1, after);
            }
        }
        // These shares are of rows that took part in the choice, so they are scaled to the one that is not.
        let changed = gone.last().map_or(count, |&place| place.min(count - 1));
        let shares = context.map(changed..count, |(), last| match last + 1 == count {
            true => Ok(self.scorer.share(&errors)),
            false => self.share_of(learner, &chosen[..=last]),
        })?;
        for (score, share) in scores[changed..].iter_mut().zip(shares) {
            *score = honest * (share / full.max(1e-9)).min(1.0);
        }
        scores[count..chosen.len()].fill(honest);
        Ok(count)
    }
}
