//! Backward elimination.

use super::search::{Judge, Path, Trial};
use crate::{Context, Result};

/// Removes the column that adds least to the others, for as long as one does not help, or down to
/// `fewest` if that is given. Returns the removed columns, the last first.
pub(super) fn eliminate<J: Judge>(
    judge: &J,
    fixed: &[usize],
    free: &mut Vec<usize>,
    fewest: Option<usize>,
    context: &Context,
) -> Result<Vec<usize>> {
    let stage = context.stage("removing columns", free.len());
    let mut removed = Vec::new();
    while free.len() > fewest.unwrap_or(0) {
        let trials =
            given_the_rest(judge, Path::along(judge, fixed, context)?.state, free, context)?;
        match weakest(&trials).filter(|&place| fewest.is_some() || !trials[place].helps) {
            Some(place) => removed.insert(0, free.remove(place)),
            None => break,
        }
        stage.advance(1)?;
    }
    Ok(removed)
}

fn weakest(trials: &[Trial]) -> Option<usize> {
    (0..trials.len()).rev().min_by(|&a, &b| trials[a].compare(&trials[b]))
}

/// A trial of each of the `columns` given all the others. Halving takes E·log E additions, not E².
fn given_the_rest<J: Judge>(
    judge: &J,
    mut state: J::State,
    columns: &[usize],
    context: &Context,
) -> Result<Vec<Trial>> {
    if columns.len() == 1 {
        return judge.try_each(&state, columns, context);
    }
    let (left, right) = columns.split_at(columns.len() / 2);
    let mut with_right = judge.copy(&state)?;
    right.iter().try_for_each(|&column| judge.add(&mut with_right, column, context))?;
    let mut trials = given_the_rest(judge, with_right, left, context)?;
    left.iter().try_for_each(|&column| judge.add(&mut state, column, context))?;
    trials.extend(given_the_rest(judge, state, right, context)?);
    Ok(trials)
}
