//! Grids with no scales given: a careful sample, a ladder of scales, and the choice of a window.

use super::Counts;
use super::curves::read;
use super::embedding::{Embedding, embed};
use super::ladder::{LINE_DIMENSION, Plan, ScaleCounts, climb};
use super::rounding::allow_for_rounding;
use super::verdict::{Spacing, check, winding_path};
use crate::assess::scaling::{Reading, spacing};
use crate::base::note::counted;
use crate::data::validate::Validated;
use crate::kernels::grid::Occupancy;
use crate::kernels::rows::Sample;
use crate::prepare::Repeats;
use crate::{Context, Note, NoteCode, Result};

/// Distinct rows to count: of one column that fills its line, of most tables, and of those whose
/// dimension leaves that many sparse.
const LINE_SAMPLE: usize = 4096;
const SMALL_SAMPLE: usize = 50_000;
const LARGE_SAMPLE: usize = 250_000;
const DENSE_SPACING: f64 = 0.08;

pub(super) fn count(
    data: &Validated,
    plan: Plan,
    notes: &[Note],
    context: &Context,
) -> Result<Counts> {
    let mut size = if data.points.n_columns() == 1 { LINE_SAMPLE } else { SMALL_SAMPLE };
    let counted = loop {
        let counted = count_sample(data, size, plan, notes.to_vec(), context)?;
        match larger_sample(&counted, size) {
            Some(larger) => size = larger,
            None => break counted,
        }
    };
    let Counted { mut counts, embedding, thins_out, .. } = counted;
    check(&mut counts, &embedding, thins_out, context)?;
    if counts.spacing != Spacing::Random {
        if embedding.steps.iter().any(|&step| step > 0.0) {
            let exact = climb(&embedding, false, plan, context)?;
            (counts.scales, counts.occupancies) = (exact.scales, exact.occupancies);
        }
        stop_above_the_spacing(&mut counts);
        counts.doubts.extend(winding_path(&counts, &data.points, context)?);
    }
    Ok(counts)
}

/// The size to count next, if a sample of `size` was too small and there are more rows.
fn larger_sample(Counted { counts, is_sample, .. }: &Counted, size: usize) -> Option<usize> {
    if size == LARGE_SAMPLE || !is_sample {
        return None;
    }
    let Reading { dimension, notes, doubts, .. } = read(counts, 2.0).1;
    if size == LINE_SAMPLE {
        let is_line = dimension > LINE_DIMENSION && notes.is_empty() && doubts.is_empty();
        return (!is_line).then_some(SMALL_SAMPLE);
    }
    let is_dense = spacing(size, dimension) <= DENSE_SPACING;
    (!is_dense).then_some(LARGE_SAMPLE)
}

/// A sample's counts, with what is needed to check them.
struct Counted {
    counts: Counts,
    embedding: Embedding,
    thins_out: bool,
    /// Whether the table has more distinct rows.
    is_sample: bool,
}

fn count_sample(
    data: &Validated,
    size: usize,
    plan: Plan,
    mut notes: Vec<Note>,
    context: &Context,
) -> Result<Counted> {
    let points = &data.points;
    let (sampled, sample) = Sample::take(points, size, plan.random_state, context)?;
    let repeats = sample.rows_covered() - sample.picks.len();
    notes.extend(Repeats::exact(repeats).notes());
    let is_sample = sample.rows_covered() < points.n_rows();
    if is_sample {
        let rows = counted(points.n_rows(), "row");
        notes.push(Note::new(
            NoteCode::Sampled,
            format!(
                "Counted a random sample of {size} of the {rows}; pass scales to count them all."
            ),
        ));
    }
    let mut embedding = embed(&sampled, &data.bounds, repeats > 0, &mut notes, context)?;
    let mut ladder = climb(&embedding, true, plan, context)?;
    if !ladder.thins_out && embedding.merge_copies(&mut notes, context)? {
        ladder = climb(&embedding, true, plan, context)?;
    }
    let ScaleCounts { scales, occupancies, thins_out } = ladder;
    let (n_samples, columns) = (points.n_rows() - repeats, points.n_columns());
    let mut counts = Counts { scales, occupancies, n_samples, columns, notes, ..Counts::default() };
    allow_for_rounding(&mut counts, &embedding.levels, plan.highest_q);
    Ok(Counted { counts, embedding, thins_out, is_sample })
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
    let message =
        "The rows are evenly spaced, as on a lattice, so the scales stop above their spacing.";
    counts.notes.push(Note::new(NoteCode::EvenlySpaced, message));
}
