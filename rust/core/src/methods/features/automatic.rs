//! Selection with no scales given: on a grid of ranks, or by neighbours once that is too coarse.

use super::explained::{self, Explained};
use super::nearby::Nearby;
use super::novelty::{self, Novelty};
use super::ranked::{codes, ranks, sample};
use super::request::{Ranking, Request};
use super::search::{Judge, Path, polish};
use super::target::{TargetKind, vectors};
use crate::base::buffer;
use crate::base::note::counted;
use crate::base::points::Points;
use crate::{Context, Dimension, IntrinsicOptions, Note, Result, intrinsic_dimension};

const FEWEST_ROWS: usize = 32;
/// The most columns that are kept unasked.
const MOST_KEPT: usize = 64;
/// Elimination starts from at most this many columns, which forward selection picks.
const MOST_ELIMINATED: usize = 16;
/// Pairs of columns times rows that one search for a pair may cost.
const PAIR_BUDGET: usize = 100_000_000;

fn too_few_rows(rows: usize) -> Note {
    let rows = counted(rows, "distinct row");
    Note::new(
        "too_few_points",
        format!(
            "With {rows} there are too few to judge the columns, so none was dropped; it takes {FEWEST_ROWS}."
        ),
    )
}

fn by_neighbors(rows: usize) -> Note {
    let message = format!(
        "A grid of {rows} rows is too coarse for this many dimensions, so columns were judged by how alike nearest neighbours are."
    );
    Note::new("neighbor_score", message)
}

pub(super) fn redundancy(
    points: &Points,
    backward: bool,
    request: &Request,
    context: &Context,
) -> Result<Ranking> {
    let mut notes = Vec::new();
    let sample =
        points.select_rows(sample(points, None, request.random_state, &mut notes, context)?);
    if sample.n_rows() < FEWEST_ROWS {
        return Ok(Ranking { notes, ..request.undecided(points, too_few_rows(sample.n_rows())) });
    }
    let ranks = ranks(&sample, context)?;
    let judge =
        Novelty::new(codes(&ranks, novelty::FINEST, context)?, points.n_columns(), context)?;
    let on_grid = distinct_on_grid(&judge, backward, request, context)?;
    drop(judge);
    // Dense clumps hold most of the pairs in a grid, and can hide dimensions that other rows have.
    let whole = dimension_of(&sample, request.random_state, context)?;
    let misses_some =
        |needed: usize| needed as f64 + 0.5 < whole.interval.0 && needed < request.pool.len();
    if let Some(ranking) = on_grid.filter(|ranking| !misses_some(ranking.needed)) {
        return Ok(Ranking { notes, ..ranking });
    }
    notes.push(by_neighbors(sample.n_rows()));
    let (count, doubt) = request
        .n_features
        .map_or_else(|| columns_for(&whole, request.pool.len()), |count| (count, None));
    let judge = Nearby::new(&ranks, None)?;
    let mut path = Path::along(&judge, &request.keep, context)?;
    let standings = path.extend(&request.pool, count)?;
    let kept = path.order.len();
    Ok(Ranking { notes, doubt, ..request.finish(path, kept, standings, "explained")? })
}

/// `None` if the grid runs out before the columns do.
fn distinct_on_grid(
    judge: &Novelty,
    backward: bool,
    request: &Request,
    context: &Context,
) -> Result<Option<Ranking>> {
    let (keep, pool) = (&request.keep, &request.pool);
    let mut path = Path::along(judge, keep, context)?;
    let mut chosen = Vec::new();
    loop {
        if judge.is_exhausted(&path.state) && !path.others(pool).is_empty() {
            return Ok(None);
        }
        match path.standings(pool)?.first() {
            Some(&(column, trial))
                if trial.helps || path.order.len() < request.n_features.unwrap_or(0) =>
            {
                path.take(column)?;
                chosen.extend(trial.helps.then_some(column));
            }
            _ => break,
        }
    }
    if backward {
        while path.order.len() < MOST_ELIMINATED && !judge.is_exhausted(&path.state) {
            let Some(&(column, _)) = path.standings(pool)?.first() else { break };
            path.take(column)?;
        }
        let mut free = path.order.split_off(keep.len());
        free.sort_unstable();
        return request.eliminate(judge, free, "dimension", context).map(Some);
    }
    polish(judge, keep, &mut chosen, pool, context)?;
    request.rank(judge, &chosen, "dimension", context).map(Some)
}

fn dimension_of(sample: &Points, random_state: u64, context: &Context) -> Result<Dimension> {
    const MOST_ROWS: usize = 4000;
    let rows = sample.select_rows((0..sample.n_rows().min(MOST_ROWS)).collect());
    let options = IntrinsicOptions { random_state, ..Default::default() };
    if rows.table().is_f32() {
        intrinsic_dimension(&rows.to_array::<f32>(context)?, &options, context)
    } else {
        intrinsic_dimension(&rows.to_array::<f64>(context)?, &options, context)
    }
}

/// As many columns as the table has dimensions, leaning towards the top of the interval.
fn columns_for(whole: &Dimension, available: usize) -> (usize, Option<Note>) {
    let wanted = (whole.dimension * whole.interval.1).sqrt();
    let count =
        if wanted.is_finite() { (wanted.round() as usize).clamp(1, available) } else { available };
    let message = format!(
        "The table may need {count} columns, and the search stopped at {MOST_KEPT}; pass n_features to go further."
    );
    (count.min(MOST_KEPT), (count > MOST_KEPT).then(|| Note::new("stopped_early", message)))
}

pub(super) fn relevance(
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
    let (on_grid, is_exhausted) =
        relevant_on_grid(&grid, targets.len(), request, &mut notes, context)?;
    let wants_more =
        request.n_features.is_some_and(|count| count > request.keep.len() + on_grid.len());
    if is_exhausted || (wants_more && !on_grid.is_empty()) {
        let judge = Nearby::new(&ranks, Some(&targets))?;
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
pub(super) fn relevant_on_grid(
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
                notes.push(Note::new("partial_pair_search", message));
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
