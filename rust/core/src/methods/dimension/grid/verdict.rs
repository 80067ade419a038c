//! Checking the slope of the pairs against nearest neighbours, where they may change the verdict.

use super::Counts;
use super::curves::read;
use super::embedding::Embedding;
use crate::assess::scaling::{Reading, ScalingCurve};
use crate::data::points::Points;
use crate::kernels::geometry::{Metric, Space};
use crate::measure::{CrossCheck, Neighborhoods};
use crate::prepare::RowOrder;
use crate::{Context, Note, NoteCode, Result};

/// Rows whose neighbours decide a verdict.
const QUERIES: usize = 256;
/// Rows that are enough to show a lattice, or to widen the interval of an estimate already in doubt.
const FEW_QUERIES: usize = 64;

/// How rows lie among their nearest neighbours.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Spacing {
    #[default]
    Random,
    /// They keep their distance, as on a jittered lattice or along a sampled path.
    Even,
    /// Their distances tie.
    Lattice,
}

/// Adds a cross-check by neighbours to the counts, unless they show that the rows are evenly spaced.
/// `thins_out` says whether the finest grids left most rows alone in their cells.
pub(super) fn check(
    counts: &mut Counts,
    embedding: &Embedding,
    thins_out: bool,
    context: &Context,
) -> Result<()> {
    let (curve, reading) = read(counts, 2.0);
    let is_precise = thins_out && is_precise(&reading);
    let is_plain = is_precise && is_even(counts, &reading);
    let found = if is_plain {
        None
    } else {
        let most_rows = rows_above_rounding(counts, &curve);
        neighbors_at_scale(embedding, &curve, &reading, is_precise, most_rows, context)?
    };
    counts.spacing = found.map_or(Spacing::Random, |(_, spacing)| spacing);
    if counts.spacing != Spacing::Random {
        return Ok(());
    }
    if let Some((neighbors, _)) = found.filter(|_| reading.dimension.is_finite()) {
        let doubt = neighbors.disagreement(reading.dimension);
        // Heavy tails also steepen a curve. Then neighbours show the fine end's slope at coarse scales too.
        if doubt.is_some() && !counts.is_clean && reading.is_above_noise() {
            counts.is_clean = true;
            if neighbors.confirms(read(counts, 2.0).1.dimension) {
                return check(counts, embedding, thins_out, context);
            }
            counts.is_clean = false;
        }
        counts.cross_check = Some(neighbors);
        counts.doubts.extend(doubt);
    }
    counts.pairs = Some((curve, reading));
    Ok(())
}

/// What neighbours say at the scale where `curve` was read, and how the rows are spaced.
/// They are sought among no more than `most_rows`.
fn neighbors_at_scale(
    embedding: &Embedding,
    curve: &ScalingCurve,
    reading: &Reading,
    is_precise: bool,
    most_rows: usize,
    context: &Context,
) -> Result<Option<(CrossCheck, Spacing)>> {
    const CLOSE_SPACING: f64 = 0.05;
    const FEWEST_ROWS: usize = 2048;
    let among = |rows: usize, queries: usize| neighbors_in(embedding.first(rows), queries, context);
    let most_rows = most_rows.max(CrossCheck::FEWEST_ROWS);
    if is_precise {
        // The curve is straight, so the slope holds at the spacing of fewer rows too.
        let rows = CLOSE_SPACING.powf(-reading.dimension) as usize;
        return among(rows.max(FEWEST_ROWS).min(most_rows), QUERIES);
    }
    let queries = if reading.doubts.is_empty() { QUERIES } else { FEW_QUERIES };
    let start = reading.start().filter(|_| reading.is_above_noise());
    let rows = start.map_or(usize::MAX, |start| CrossCheck::rows_at((-curve.y[start]).exp()));
    if rows.min(most_rows) >= embedding.axes.ncols() {
        return among(usize::MAX, queries);
    }
    // A random part of a lattice is not evenly spaced, so all rows must show that.
    match among(usize::MAX, FEW_QUERIES)? {
        lattice @ Some((_, Spacing::Even | Spacing::Lattice)) => Ok(lattice),
        _ => Ok(among(rows.min(most_rows), queries)?.map(|(check, _)| (check, Spacing::Random))),
    }
}

/// `sample` holds distinct rows in random order. `None` if there are too few.
fn neighbors_in(
    sample: Points,
    queries: usize,
    context: &Context,
) -> Result<Option<(CrossCheck, Spacing)>> {
    if sample.n_rows() <= 2 * CrossCheck::NEIGHBORS {
        return Ok(None);
    }
    let queries = (0..sample.n_rows().min(queries)).collect();
    let space = Space::of_coordinates(sample, Metric::Euclidean);
    let found = Neighborhoods::find(&space, queries, CrossCheck::NEIGHBORS, 0, context)?;
    let spacing = match found.is_evenly_spaced(space.n_columns()) {
        false => Spacing::Random,
        true => found.lattice_spacing().map_or(Spacing::Even, |_| Spacing::Lattice),
    };
    Ok(Some((CrossCheck::in_parts(&found), spacing)))
}

/// A doubt if evenly spaced rows are steps along a winding path. They are then even only along it,
/// and fine cells see the path instead of the set that it fills.
pub(super) fn winding_path(
    counts: &Counts,
    points: &Points,
    context: &Context,
) -> Result<Option<Note>> {
    /// A curve that is listed from end to end reads less than this, and rightly.
    const PLAIN_CURVE: f64 = 1.15;
    if counts.spacing != Spacing::Even
        || points.is_chunked()
        || read(counts, 2.0).1.dimension < PLAIN_CURVE
    {
        return Ok(None);
    }
    let order = RowOrder::of(&Space::of_coordinates(points.clone(), Metric::Euclidean), context)?;
    let message = "The rows are small steps along a trajectory, so fine cells see a curve and the \
                   estimate is too low; use correlation_dimension, which keeps such steps apart.";
    Ok((order != RowOrder::Independent).then(|| Note::new(NoteCode::TimeCorrelated, message)))
}

/// Among this many rows, few would have been merged with their nearest neighbour.
fn rows_above_rounding(counts: &Counts, curve: &ScalingCurve) -> usize {
    const MOST_FILLED: f64 = 0.1;
    let finest = curve.y.iter().zip(&counts.merged_shares).next_back();
    finest.map_or(usize::MAX, |(y, share)| (MOST_FILLED * y.exp() / share) as usize)
}

/// Whether the curve is straight for long, and rests on many rows.
fn is_precise(reading: &Reading) -> bool {
    const WIDEST_INTERVAL: f64 = 1.25;
    reading.doubts.is_empty()
        && reading.notes.is_empty()
        && reading.interval.1 <= WIDEST_INTERVAL * reading.interval.0
}

/// Whether no clumps rule the pairs. Then neighbours have nothing to add to a precise reading.
fn is_even(counts: &Counts, reading: &Reading) -> bool {
    /// The triples that share a cell, over those that rows of one density would give.
    const MOST_CLUMPED: f64 = 2.5;
    reading.start().is_some_and(|start| {
        let cells = &counts.occupancies[start];
        let triples = cells.sum(|rows| rows * (rows - 1.0) * (rows - 2.0));
        triples * cells.rows() <= MOST_CLUMPED * (2.0 * cells.pairs()).powi(2)
    })
}
