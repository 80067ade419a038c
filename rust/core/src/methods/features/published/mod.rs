//! Selection on the caller's scales, by the published scores.

mod eliminate;
mod scores;
mod search;

use self::eliminate::eliminate;
use self::scores::{Positions, Redundancy, Relevance};
use self::search::{Judge, Path, Trial};
use super::request::{Ranking, Request};
use super::target::as_points;
use crate::data::validate::Validated;
use crate::kernels::grid::{Frame, count_cells};
use crate::kernels::subsets::Source;
use crate::{Context, Result};

/// Steps that are searched in full even after the stop, so that a narrow table gets a whole ranking.
const FULL_STEPS: usize = 16;

fn forward<J: Judge>(
    judge: &J,
    request: &Request,
    score_name: &'static str,
    context: &Context,
) -> Result<Ranking> {
    let mut path = Path::along(judge, &request.keep, context)?;
    let mut standings = path.grow(&request.pool, request.n_features.unwrap_or(usize::MAX))?;
    let (kept, length) = (
        path.order.len(),
        request.n_features.unwrap_or(0).max(FULL_STEPS.min(256 / request.pool.len())),
    );
    if let Some(&(next, _)) = standings.first().filter(|_| kept < length) {
        path.take(next)?;
        standings = path.extend(&request.pool, length)?;
    }
    request.finish(path, kept, standings, score_name)
}

pub(super) fn redundancy(
    data: &Validated,
    scales: Vec<u64>,
    backward: bool,
    request: &Request,
    context: &Context,
) -> Result<Ranking> {
    let positions = Positions::new(data, None, &scales, context)?;
    if let Some(merged) = positions.merged(&scales, context)? {
        let pairs = merged.pairs();
        return redundancy_in(merged, pairs, backward, request, context);
    }
    let frame = Frame::new(
        &data.bounds.low,
        &data.bounds.high,
        data.points.epsilon(),
        scales[scales.len() - 1],
    );
    let pairs = count_cells(&data.points, &frame, &scales, context)?
        .iter()
        .map(|cells| cells.pairs() as u64)
        .collect();
    redundancy_in(positions.codes(&scales, context)?, pairs, backward, request, context)
}

fn redundancy_in(
    source: impl Source,
    least_pairs: Vec<u64>,
    backward: bool,
    request: &Request,
    context: &Context,
) -> Result<Ranking> {
    let mut notes = Vec::new();
    let judge = Redundancy::new(source, least_pairs, &mut notes)?;
    let ranking = if backward {
        request.eliminate(&judge, request.free(), "dimension", context)?
    } else {
        forward(&judge, request, "dimension", context)?
    };
    Ok(Ranking { reference: Some(judge.total), notes, ..ranking })
}

pub(super) fn relevance(
    data: &Validated,
    target: &[f64],
    scales: Vec<u64>,
    request: &Request,
    context: &Context,
) -> Result<Ranking> {
    let columns = data.points.n_columns();
    let target = as_points(target);
    let positions = Positions::new(data, Some(&target), &scales, context)?;
    match positions.merged(&scales, context)? {
        Some(merged) => relevance_in(merged, columns, request, context),
        None => relevance_in(positions.codes(&scales, context)?, columns, request, context),
    }
}

fn relevance_in(
    source: impl Source,
    target: usize,
    request: &Request,
    context: &Context,
) -> Result<Ranking> {
    let judge = Relevance { source, target };
    let reference = Some(judge.score(&judge.empty(context)?));
    Ok(Ranking { reference, ..forward(&judge, request, "dissimilarity", context)? })
}

impl Request {
    /// Ends a path with the rest of the columns as they stand.
    fn finish<J: Judge>(
        &self,
        mut path: Path<J>,
        needed: usize,
        standings: Vec<(usize, Trial)>,
        score_name: &'static str,
    ) -> Result<Ranking> {
        /// Scores further down the ranking cost as much as these and say nothing more.
        const SCORED_PAST_THE_END: usize = 16;
        let mut rest = standings.into_iter().map(|(column, _)| column);
        rest.by_ref().take(SCORED_PAST_THE_END).try_for_each(|column| path.take(column))?;
        let idle = path.others(&self.idle);
        let Path { mut order, mut scores, .. } = path;
        order.extend(rest.chain(idle));
        let mut last = 0.0;
        scores.resize(order.len(), f64::NAN);
        for score in &mut scores {
            last = if score.is_nan() { last } else { *score };
            *score = last;
        }
        Ok(Ranking { order, scores, needed, score_name, ..Ranking::default() })
    }

    /// Backward elimination from the `free` columns, with the last to go ranked first.
    fn eliminate<J: Judge>(
        &self,
        judge: &J,
        mut free: Vec<usize>,
        score_name: &'static str,
        context: &Context,
    ) -> Result<Ranking> {
        let idle = eliminate(judge, &self.keep, &mut free, None, context)?;
        let needed = self.keep.len() + free.len();
        let useful = eliminate(judge, &self.keep, &mut free, Some(0), context)?;
        let mut path = Path::along(judge, &[self.keep.clone(), useful, idle].concat(), context)?;
        let standings = path.extend(&self.pool, self.n_features.unwrap_or(0))?;
        self.finish(path, needed, standings, score_name)
    }
}
