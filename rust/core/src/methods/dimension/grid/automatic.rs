//! Grids with no scales given: a careful sample, a ladder of scales, and the choice of a window.

use super::Counts;
use super::curves::read;
use super::embedding::embed;
use super::ladder::{Ladder, Plan, climb};
use super::probe::cross_check;
use crate::base::note::counted;
use crate::base::validate::Validated;
use crate::kernels::grid::Occupancy;
use crate::kernels::rows::{Sample, duplicates_note};
use crate::kernels::scaling::{Reading, spacing};
use crate::{Context, Note, Result};

/// Distinct rows to count. The second size is for dimensions that the first leaves sparse.
const SAMPLE_SIZES: [usize; 2] = [50_000, 250_000];
const DENSE_SPACING: f64 = 0.08;

pub(super) fn count(
    data: &Validated,
    plan: Plan,
    notes: &[Note],
    context: &Context,
) -> Result<Counts> {
    let [small, large] = SAMPLE_SIZES;
    let counts = count_sample(data, small, plan, notes.to_vec(), context)?;
    let is_whole = counts.notes.iter().all(|note| note.code != "sampled");
    if is_whole || spacing(small, read(&counts, 2.0).1.dimension) <= DENSE_SPACING {
        return Ok(counts);
    }
    count_sample(data, large, plan, notes.to_vec(), context)
}

fn count_sample(
    data: &Validated,
    size: usize,
    plan: Plan,
    mut notes: Vec<Note>,
    context: &Context,
) -> Result<Counts> {
    let points = &data.points;
    let (sampled, sample) = Sample::take(points, size, plan.random_state, context)?;
    let repeats = sample.rows_covered() - sample.picks.len();
    if repeats > 0 {
        notes.push(duplicates_note(repeats));
    }
    if sample.rows_covered() < points.n_rows() {
        let rows = counted(points.n_rows(), "row");
        notes.push(Note::new(
            "sampled",
            format!(
                "Counted a random sample of {size} of the {rows}; pass scales to count them all."
            ),
        ));
    }
    let mut embedding = embed(&sampled, &data.bounds, &mut notes, context)?;
    let mut ladder = climb(&embedding, true, plan, context)?;
    if !ladder.thins_out && embedding.merge_copies(&mut notes, context)? {
        ladder = climb(&embedding, true, plan, context)?;
    }
    let Ladder { scales, occupancies, thins_out } = ladder;
    let (n_samples, columns) = (points.n_rows() - repeats, points.n_columns());
    let mut counts = Counts { scales, occupancies, n_samples, columns, notes, ..Counts::default() };
    let (curve, reading) = read(&counts, 2.0);
    let is_precise = thins_out && is_precise(&reading);
    let is_plain = is_precise && is_even(&counts, &reading);
    let probe = if is_plain {
        None
    } else {
        cross_check(&embedding, &curve, &reading, is_precise, context)?
    };
    if probe.is_some_and(|probe| probe.evenly_spaced) {
        if embedding.steps.iter().any(|&step| step > 0.0) {
            let exact = climb(&embedding, false, plan, context)?;
            (counts.scales, counts.occupancies) = (exact.scales, exact.occupancies);
        }
        stop_above_the_spacing(&mut counts);
        return Ok(counts);
    }
    if let Some(probe) = probe.filter(|_| reading.dimension.is_finite()) {
        counts.second_opinion = probe.dimension();
        counts.doubts.extend(probe.disagreement(reading.dimension));
    }
    Ok(Counts { pairs: Some((curve, reading)), ..counts })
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

/// Evenly spaced rows stand for the space around them only while a cell holds several.
fn stop_above_the_spacing(counts: &mut Counts) {
    const FEWEST_IN_A_CELL: f64 = 6.0;
    let is_filled = |occupancy: &&Occupancy| {
        occupancy.sum(|rows| rows * rows) >= FEWEST_IN_A_CELL * occupancy.rows()
    };
    let scales = counts.occupancies.iter().take_while(is_filled).count();
    counts.scales.truncate(scales);
    counts.occupancies.truncate(scales);
    counts.evenly_spaced = true;
    let message =
        "The rows are evenly spaced, as on a lattice, so the scales stop above their spacing.";
    counts.notes.push(Note::new("evenly_spaced", message));
}
