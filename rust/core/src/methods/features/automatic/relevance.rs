//! The columns that explain a target.

use super::{FEWEST_ROWS, MOST_KEPT, by_neighbors, too_few_rows};
use crate::base::buffer;
use crate::data::points::Points;
use crate::methods::features::explained::{self, Explained};
use crate::methods::features::nearby::Nearby;
use crate::methods::features::prune::polish;
use crate::methods::features::ranked::{codes, ranks, sample};
use crate::methods::features::request::{Ranking, Request};
use crate::methods::features::search::{Judge, Path};
use crate::methods::features::target::{TargetKind, vectors};
use crate::methods::features::trend::steady_trend;
use crate::{Context, Note, NoteCode, Result};

/// Pairs of columns times rows that one search for a pair may cost.
const PAIR_BUDGET: usize = 100_000_000;

pub(in crate::methods::features) fn relevance(
    points: &Points,
    target: &[f64],
    kind: TargetKind,
    request: &Request,
    context: &Context,
) -> Result<Ranking> {
    let mut notes = Vec::new();
    let rows = sample(points, Some(target), request.random_state, &mut notes, context)?;
    if rows.len() < FEWEST_ROWS {
        return Ok(Ranking { notes, ..request.undecided(points, too_few_rows(rows.len())) });
    }
    let targets = vectors(&buffer::collect(rows.iter().map(|&row| target[row]))?, kind, context)?;
    let ranks = ranks(&points.select_rows(rows), context)?;
    let grid =
        Explained::new(codes(&ranks, explained::FINEST, context)?, &targets, points.n_columns());
    let (mut on_grid, is_exhausted) =
        relevant_on_grid(&grid, targets.len(), request, &mut notes, context)?;
    if on_grid.is_empty()
        && request.keep.is_empty()
        && let Some(column) = steady_trend(&ranks, &targets, kind, context)?
        && Path::along(&grid, &[column], context)?.scores[0] > 0.0
    {
        on_grid.push(column);
    }
    let wants_more =
        request.n_features.is_some_and(|count| count > request.keep.len() + on_grid.len());
    if is_exhausted || (wants_more && !on_grid.is_empty()) {
        let judge = Nearby::new(&ranks, Some(&targets), context)?;
        let mut path = Path::along(&judge, &[&request.keep[..], &on_grid].concat(), context)?;
        path.grow(&request.pool, MOST_KEPT)?;
        let chosen = path.order.split_off(request.keep.len());
        if wants_more || chosen.len() > on_grid.len() {
            notes.push(by_neighbors(targets.len()));
            return Ok(Ranking { notes, ..request.rank(&judge, &chosen, "explained", context)? });
        }
    }
    Ok(Ranking { notes, ..request.rank(&grid, &on_grid, "explained", context)? })
}

/// The columns that bear on the target, and whether the grid ran out before it could be sure of the rest.
pub(in crate::methods::features) fn relevant_on_grid(
    judge: &Explained,
    rows: usize,
    request: &Request,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<(Vec<usize>, bool)> {
    let (keep, pool) = (&request.keep, &request.pool);
    let mut path = Path::along(judge, keep, context)?;
    loop {
        let standings = path.grow(pool, MOST_KEPT)?;
        if judge.is_exhausted(&path.state)
            || judge.score(&path.state) > 0.8
            || path.order.len() >= MOST_KEPT
        {
            break;
        }
        let candidates: Vec<usize> = standings.into_iter().map(|(column, _)| column).collect();
        let all_pairs = candidates.len() * candidates.len().saturating_sub(1) / 2;
        let (pair, tried) =
            judge.best_pair(&path.state, &candidates, PAIR_BUDGET / rows, context)?;
        let Some(pair) = pair else {
            if tried < all_pairs {
                let message = format!(
                    "Tried {tried} of the {all_pairs} pairs of columns, so two that matter only together may have been missed; pass fewer columns to try them all."
                );
                notes.push(Note::new(NoteCode::PartialPairSearch, message));
            }
            break;
        };
        pair.into_iter().try_for_each(|column| path.take(column))?;
    }
    let mut chosen = path.order.split_off(keep.len());
    polish(judge, keep, &mut chosen, pool, context)?;
    let state = Path::along(judge, &[&keep[..], &chosen].concat(), context)?.state;
    Ok((chosen, judge.is_exhausted(&state)))
}
