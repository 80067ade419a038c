//! The columns that carry the table's dimensions.

use super::{FEWEST_ROWS, MOST_KEPT, by_neighbors, too_few_rows};
use crate::data::points::Points;
use crate::methods::features::nearby::Nearby;
use crate::methods::features::novelty::{self, Novelty};
use crate::methods::features::options::KnownDimension;
use crate::methods::features::prune::polish;
use crate::methods::features::ranked::{codes, ranks, sample};
use crate::methods::features::request::{Ranking, Request};
use crate::methods::features::search::Path;
use crate::{Context, IntrinsicOptions, Note, NoteCode, Result, intrinsic_dimension};

/// Elimination starts from at most this many columns, which forward selection picks.
const MOST_ELIMINATED: usize = 16;

pub(in crate::methods::features) fn redundancy(
    points: &Points,
    known: Option<KnownDimension>,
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
    let estimate =
        || known.map_or_else(|| dimension_of(&sample, request.random_state, context), Ok);
    let mut whole = None;
    // Dense clumps hold most of the pairs in a grid, and can hide dimensions that other rows have.
    let mut misses_some = |needed: usize| {
        if needed < request.pool.len() && whole.is_none() {
            whole = Some(estimate()?);
        }
        let is_short = |whole: KnownDimension| needed as f64 + 0.5 < whole.interval.0;
        Ok(needed < request.pool.len() && whole.is_some_and(is_short))
    };
    // Even columns of two values use up a grid's pairs within this many steps.
    let most_on_grid = request.keep.len() + 2 * sample.n_rows().ilog2() as usize;
    if !misses_some(most_on_grid)? {
        let codes = codes(&ranks, novelty::FINEST, context)?;
        let judge = Novelty::new(codes, points.n_columns(), context)?;
        if let Some(found) = distinct_on_grid(&judge, backward, &mut misses_some, request, context)?
            && !misses_some(found.needed)?
        {
            return Ok(Ranking { notes, ..found });
        }
    }
    notes.push(by_neighbors(sample.n_rows()));
    let (count, doubt) = match request.n_features {
        Some(count) => (count, None),
        None => columns_for(&whole.map_or_else(estimate, Ok)?, request.pool.len()),
    };
    let judge = Nearby::new(&ranks, None, context)?;
    let mut path = Path::along(&judge, &request.keep, context)?;
    let standings = path.extend_in_turns(&request.pool, count)?;
    let kept = path.order.len();
    Ok(Ranking { notes, doubt, ..request.finish(path, kept, standings, "explained")? })
}

/// `None` if the grid runs out before the columns do, or if it is clear early that it `misses_some`.
fn distinct_on_grid(
    judge: &Novelty,
    backward: bool,
    misses_some: &mut dyn FnMut(usize) -> Result<bool>,
    request: &Request,
    context: &Context,
) -> Result<Option<Ranking>> {
    let (keep, pool) = (&request.keep, &request.pool);
    let mut path = Path::along(judge, keep, context)?;
    let mut chosen = Vec::new();
    let standings = loop {
        if judge.is_exhausted(&path.state) && !path.others(pool).is_empty() {
            return Ok(None);
        }
        let standings = path.standings(pool)?;
        match standings.first() {
            Some(&(column, trial))
                if trial.helps || path.order.len() < request.n_features.unwrap_or(0) =>
            {
                path.take(column)?;
                chosen.extend(trial.helps.then_some(column));
            }
            _ => break standings,
        }
    };
    if backward {
        while path.order.len() < MOST_ELIMINATED && !judge.is_exhausted(&path.state) {
            let Some(&(column, _)) = path.standings(pool)?.first() else { break };
            path.take(column)?;
        }
        let mut free = path.order.split_off(keep.len());
        free.sort_unstable();
        return request.eliminate(judge, free, "dimension", context).map(Some);
    }
    if misses_some(keep.len() + chosen.len())? {
        return Ok(None);
    }
    polish(judge, keep, &mut chosen, pool, context)?;
    if path.order[keep.len()..] == chosen {
        return request.finish(path, keep.len() + chosen.len(), standings, "dimension").map(Some);
    }
    request.rank(judge, &chosen, "dimension", context).map(Some)
}

fn dimension_of(sample: &Points, random_state: u64, context: &Context) -> Result<KnownDimension> {
    const MOST_ROWS: usize = 4000;
    let rows = sample.select_rows((0..sample.n_rows().min(MOST_ROWS)).collect());
    let options = IntrinsicOptions { random_state, ..Default::default() };
    let found = if rows.table().is_f32() {
        intrinsic_dimension(&rows.to_array::<f32>(context)?, &options, context)
    } else {
        intrinsic_dimension(&rows.to_array::<f64>(context)?, &options, context)
    };
    found.map(|found| KnownDimension::from(&found))
}

/// As many columns as the table has dimensions, leaning towards the top of the interval.
fn columns_for(whole: &KnownDimension, available: usize) -> (usize, Option<Note>) {
    let wanted = (whole.dimension * whole.interval.1).sqrt();
    let count =
        if wanted.is_finite() { (wanted.round() as usize).clamp(1, available) } else { available };
    let message = format!(
        "The table may need {count} columns, and the search stopped at {MOST_KEPT}; pass n_features to go further."
    );
    (count.min(MOST_KEPT), (count > MOST_KEPT).then(|| Note::new(NoteCode::StoppedEarly, message)))
}
