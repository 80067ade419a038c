//! Selection on the caller's scales.

use super::automatic::relevant_on_grid;
use super::explained::Explained;
use super::published::{Positions, Redundancy, Relevance};
use super::ranked::sample;
use super::request::{Ranking, Request};
use super::search::{Judge, Path};
use super::target::{TargetKind, as_points, vectors};
use crate::base::buffer;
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
    kind: TargetKind,
    scales: Vec<u64>,
    request: &Request,
    context: &Context,
) -> Result<Ranking> {
    let columns = data.points.n_columns();
    if kind == TargetKind::Numeric {
        let target = as_points(target);
        let positions = Positions::new(data, Some(&target), &scales, context)?;
        return match positions.merged(&scales, context)? {
            Some(merged) => relevance_in(merged, columns, request, context),
            None => relevance_in(positions.codes(&scales, context)?, columns, request, context),
        };
    }
    // Classes have no dimension, so there is no published score to follow.
    let mut notes = Vec::new();
    let rows = sample(&data.points, Some(target), request.random_state, &mut notes, context)?;
    let targets = vectors(&buffer::collect(rows.iter().map(|&row| target[row]))?, kind, context)?;
    let sample = Validated { points: data.points.select_rows(rows), bounds: data.bounds.clone() };
    let judge = Explained::new(
        Positions::new(&sample, None, &scales, context)?.codes(&scales, context)?,
        &targets,
        columns,
    );
    let (chosen, _) = relevant_on_grid(&judge, targets.len(), request, &mut notes, context)?;
    Ok(Ranking { notes, ..request.rank(&judge, &chosen, "explained", context)? })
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
