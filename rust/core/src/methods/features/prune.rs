//! The searches that take chosen columns out again.

use super::search::{Judge, Path, Trial};
use crate::{Context, Result};

/// How a chosen column fares given all the other chosen ones.
struct Review {
    trial: Trial,
    /// A column from outside that is clearly better in its place.
    better: Option<usize>,
}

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
        let reviews = review(judge, fixed, free, &[], context)?;
        match weakest(&reviews).filter(|&place| fewest.is_some() || !reviews[place].trial.helps) {
            Some(place) => removed.insert(0, free.remove(place)),
            None => break,
        }
        stage.advance(1)?;
    }
    Ok(removed)
}

/// Undoes early choices that later ones made poor: drops those that no longer help, and swaps any
/// for a clearly better column of the pool.
pub(super) fn polish<J: Judge>(
    judge: &J,
    fixed: &[usize],
    free: &mut Vec<usize>,
    pool: &[usize],
    context: &Context,
) -> Result<()> {
    const SWAPS_PER_COLUMN: usize = 3;
    let (mut swaps_left, mut next) = (SWAPS_PER_COLUMN * free.len(), 0);
    while !free.is_empty() {
        let is_outside = |column: &usize| !fixed.contains(column) && !free.contains(column);
        let outside = Vec::from_iter(pool.iter().copied().filter(is_outside));
        let reviews = review(judge, fixed, free, &outside, context)?;
        if let Some(place) = weakest(&reviews).filter(|&place| !reviews[place].trial.helps) {
            free.remove(place);
            continue;
        }
        let mut in_turn = (next..next + free.len()).map(|place| place % reviews.len());
        match in_turn.find_map(|place| Some((place, reviews[place].better?))) {
            Some((place, better)) if swaps_left > 0 => {
                (free[place], next, swaps_left) = (better, place + 1, swaps_left - 1);
            }
            _ => break,
        }
    }
    Ok(())
}

fn weakest(reviews: &[Review]) -> Option<usize> {
    (0..reviews.len()).rev().min_by(|&a, &b| reviews[a].trial.compare(&reviews[b].trial))
}

/// A review of each `free` column. `outside` is ascending.
fn review<J: Judge>(
    judge: &J,
    fixed: &[usize],
    free: &[usize],
    outside: &[usize],
    context: &Context,
) -> Result<Vec<Review>> {
    given_the_rest(judge, Path::along(judge, fixed, context)?.state, free, outside, context)
}

/// Halving takes E·log E additions, not E².
fn given_the_rest<J: Judge>(
    judge: &J,
    mut state: J::State,
    columns: &[usize],
    outside: &[usize],
    context: &Context,
) -> Result<Vec<Review>> {
    if let &[column] = columns {
        let place = outside.partition_point(|&other| other < column);
        let tried = [&outside[..place], columns, &outside[place..]].concat();
        let trials = judge.try_each(&state, &tried, context)?;
        let best = (0..tried.len()).rev().max_by(|&a, &b| trials[a].compare(&trials[b]));
        let beats = |&best: &usize| trials[best].merit > trials[place].merit + trials[best].noise;
        let better = best.filter(beats).map(|best| tried[best]);
        return Ok(vec![Review { trial: trials[place], better }]);
    }
    let (left, right) = columns.split_at(columns.len() / 2);
    let mut with_right = judge.copy(&state)?;
    right.iter().try_for_each(|&column| judge.add(&mut with_right, column, context))?;
    let mut reviews = given_the_rest(judge, with_right, left, outside, context)?;
    left.iter().try_for_each(|&column| judge.add(&mut state, column, context))?;
    reviews.extend(given_the_rest(judge, state, right, outside, context)?);
    Ok(reviews)
}
