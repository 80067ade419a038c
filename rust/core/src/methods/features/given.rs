//! Selection on the caller's scales.

use super::automatic::relevant_on_grid;
use super::explained::Explained;
use super::published::{Redundancy, Relevance, codes};
use super::ranked::sample;
use super::request::{Ranking, Request};
use super::search::{Judge, Path};
use super::target::{TargetKind, as_points, vectors};
use crate::base::buffer;
use crate::base::validate::Validated;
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
    let mut notes = Vec::new();
    let judge = Redundancy::new(data, scales, &mut notes, context)?;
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
        let judge = Relevance {
            codes: codes(data, Some(&as_points(target)), scales, context)?,
            target: columns,
        };
        let reference = Some(judge.score(&judge.empty(context)?));
        return Ok(Ranking { reference, ..forward(&judge, request, "dissimilarity", context)? });
    }
    // Classes have no dimension, so there is no published score to follow.
    let mut notes = Vec::new();
    let rows = sample(&data.points, Some(target), request.random_state, &mut notes, context)?;
    let targets = vectors(&buffer::collect(rows.iter().map(|&row| target[row]))?, kind, context)?;
    let sample = Validated { points: data.points.select_rows(rows), bounds: data.bounds.clone() };
    let judge = Explained::new(codes(&sample, None, scales, context)?, &targets, columns);
    let (chosen, _) = relevant_on_grid(&judge, targets.len(), request, &mut notes, context)?;
    Ok(Ranking { notes, ..request.rank(&judge, &chosen, "explained", context)? })
}
