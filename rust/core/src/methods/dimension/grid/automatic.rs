//! Grids with no scales given: a careful sample, a ladder of scales, and the choice of a window.

use super::embedding::{Embedding, embed};
use super::ladder::{FEWEST_PAIRS, climb};
use super::probe::probe;
use super::{Counts, entropy};
use crate::base::note::counted;
use crate::base::points::Points;
use crate::kernels::grid::Occupancy;
use crate::kernels::rows::{Sample, duplicates_note};
use crate::kernels::scaling::{Reading, ScalingCurve, Tuning, read_curve, spacing};
use crate::{Context, Note, Result};

/// Distinct rows to count. The second size is for dimensions that the first leaves sparse.
const SAMPLE_SIZES: [usize; 2] = [50_000, 250_000];
const DENSE_SPACING: f64 = 0.08;

/// The largest ratio between the grid's estimate and the neighbours' that counts as agreement.
const MOST_DISAGREEMENT: f64 = 1.2;

pub(super) fn count(
    points: &Points,
    random_state: u64,
    notes: &[Note],
    context: &Context,
) -> Result<Counts> {
    let [small, large] = SAMPLE_SIZES;
    let counts = count_sample(points, small, random_state, notes.to_vec(), context)?;
    let dense = spacing(small, read(&counts, 2.0).1.dimension) <= DENSE_SPACING;
    if dense || !counts.notes.iter().any(|note| note.code == "sampled") {
        return Ok(counts);
    }
    count_sample(points, large, random_state, notes.to_vec(), context)
}

fn count_sample(
    points: &Points,
    size: usize,
    random_state: u64,
    mut notes: Vec<Note>,
    context: &Context,
) -> Result<Counts> {
    let (sampled, sample) = Sample::take(points, size, random_state, context)?;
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
    let embedding = embed(&sampled, random_state, &mut notes, context)?;
    let (scales, occupancies) = climb(&embedding, random_state, context)?;
    let (n_samples, columns) = (points.n_rows() - repeats, points.n_columns());
    let evenly_spaced = embedding.probe.is_some_and(|probe| probe.evenly_spaced);
    let mut counts = Counts {
        scales,
        occupancies,
        n_samples,
        columns,
        notes,
        evenly_spaced,
        ..Counts::default()
    };
    if evenly_spaced {
        stop_above_the_spacing(&mut counts);
    } else {
        cross_check(&mut counts, &embedding, context)?;
    }
    Ok(counts)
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
    counts.notes.push(Note::new("evenly_spaced", message));
}

/// Shared cells are ruled by the densest clumps, while each row has one vote among neighbours.
fn cross_check(counts: &mut Counts, embedding: &Embedding, context: &Context) -> Result<()> {
    const FEWEST_THINNED: usize = 100;
    let (curve, reading) = read(counts, 2.0);
    let Some(start) = reading.used.iter().position(|&used| used) else {
        return Ok(());
    };
    // Among fewer rows, neighbours lie at the scale of a window that was read above the finest.
    let rows = ((2.0 * curve.y[start].exp()) as usize).max(FEWEST_THINNED);
    let probe = if reading.used.last() == Some(&false) && rows < embedding.axes.ncols() {
        probe(Points::new(embedding.axes.t().slice_move(ndarray::s![..rows, ..])), context)?
    } else {
        embedding.probe
    };
    let Some([near, far]) = probe.map(|probe| probe.dimensions) else {
        return Ok(());
    };
    let disagreement = |other: f64| (other / reading.dimension).ln().abs();
    let other = if disagreement(near) > disagreement(far) { near } else { far };
    counts.second_opinion = Some((near * far).sqrt()).filter(|mean| mean.is_finite());
    if disagreement(other) > MOST_DISAGREEMENT.ln() {
        let message = format!(
            "Shared cells give {:.2} but the distances to neighbours give {other:.2}, as when a few dense clumps hold most close pairs; see dimension_profile, or try intrinsic_dimension.",
            reading.dimension
        );
        counts.doubts.push(Note::new("estimators_disagree", message));
    }
    Ok(())
}

/// RI_q at each scale that has enough rows for it, and its slope.
pub(super) fn read(counts: &Counts, q: f64) -> (ScalingCurve, Reading) {
    let curve = curve(counts, q, usable_scales(counts, q));
    let mut reading = read_curve(&curve, counts.rows_counted(), tuning(q));
    reading.doubts.extend(counts.doubts.iter().cloned());
    if let Some(other) = counts.second_opinion.filter(|_| reading.dimension.is_finite()) {
        reading.interval = (reading.interval.0.min(other), reading.interval.1.max(other));
    }
    (curve, reading)
}

pub(super) fn curve(counts: &Counts, q: f64, scales: usize) -> ScalingCurve {
    // Correcting for chance would overcorrect rows that were not drawn by chance.
    let information = if counts.evenly_spaced { entropy::plain } else { entropy::unbiased };
    let mut curve = ScalingCurve::default();
    for (&scale, occupancy) in counts.scales.iter().zip(&counts.occupancies).take(scales) {
        let precision = entropy::shared_tuples(occupancy, q.max(1.0)).min(occupancy.pairs());
        curve.push((scale as f64).ln(), information(occupancy, q), precision);
    }
    curve
}

/// How many scales, from the coarsest, have cells full enough for this q.
pub(super) fn usable_scales(counts: &Counts, q: f64) -> usize {
    let is_usable = |(i, occupancy): &(usize, &Occupancy)| {
        if q < 2.0 {
            // The lower q is, the more it rests on cells that the sample missed.
            let most_alone =
                if q < 1.0 { 0.1 * q.max(0.0).exp2() } else { 0.2 * 5f64.powf(q - 1.0) };
            *i < 2 || occupancy.cells_holding(1.0) <= most_alone * occupancy.rows()
        } else {
            let rows_in_tuples = occupancy.sum(|rows| if rows + 1.0 > q { rows } else { 0.0 });
            entropy::shared_tuples(occupancy, q).min(rows_in_tuples) >= FEWEST_PAIRS
        }
    };
    counts.occupancies.iter().enumerate().take_while(is_usable).count()
}

/// Cells at the data's edge bias a low q, so it needs a wider window and gets a wider interval.
pub(super) fn tuning(q: f64) -> Tuning {
    let blend = |at_two: f64, at_zero: f64| {
        at_two + (at_zero - at_two) * (1.0 - q / 2.0).clamp(0.0, 1.0).sqrt()
    };
    let Tuning { octaves, flatness, drift_error, least_error, .. } = Tuning::PAIRS;
    Tuning {
        octaves: blend(octaves, 2.5),
        // Averaging over shifts leaves little noise, so the window can start further from the curved end.
        neighbors: 4.0,
        flatness,
        drift_error: blend(drift_error, 1.0),
        least_error: blend(least_error, 0.1),
    }
}
