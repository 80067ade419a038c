//! Checking the slope of the pairs against nearest neighbours, where they may change the verdict.

use super::Counts;
use super::curves::read;
use super::embedding::Embedding;
use super::probe::cross_check;
use crate::assess::scaling::{Reading, ScalingCurve};
use crate::{Context, Result};

/// Adds the neighbours' opinion to the counts, unless they show that the rows are evenly spaced.
/// `thins_out` is the ladder's.
pub(super) fn check(
    counts: &mut Counts,
    embedding: &Embedding,
    thins_out: bool,
    context: &Context,
) -> Result<()> {
    let (curve, reading) = read(counts, 2.0);
    let is_precise = thins_out && is_precise(&reading);
    let is_plain = is_precise && is_even(counts, &reading);
    let probe = if is_plain {
        None
    } else {
        let most_rows = rows_above_rounding(counts, &curve);
        cross_check(embedding, &curve, &reading, is_precise, most_rows, context)?
    };
    counts.evenly_spaced = probe.is_some_and(|probe| probe.evenly_spaced);
    if counts.evenly_spaced {
        return Ok(());
    }
    if let Some(probe) = probe.filter(|_| reading.dimension.is_finite()) {
        let doubt = probe.disagreement(reading.dimension);
        // Heavy tails also steepen a curve. Then neighbours show the fine end's slope at coarse scales too.
        if doubt.is_some() && !counts.is_clean && reading.used.last() == Some(&false) {
            counts.is_clean = true;
            if probe.confirms(read(counts, 2.0).1.dimension) {
                return check(counts, embedding, thins_out, context);
            }
            counts.is_clean = false;
        }
        counts.second_opinion = probe.dimension();
        counts.doubts.extend(doubt);
    }
    counts.pairs = Some((curve, reading));
    Ok(())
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
    reading.used.iter().position(|&used| used).is_some_and(|start| {
        let cells = &counts.occupancies[start];
        let triples = cells.sum(|rows| rows * (rows - 1.0) * (rows - 2.0));
        triples * cells.rows() <= MOST_CLUMPED * (2.0 * cells.pairs()).powi(2)
    })
}
