//! Grids with no scales given: a careful sample, a ladder of scales, and the choice of a window.

use super::embedding::embed;
use super::ladder::{FEWEST_PAIRS, climb};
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
    let sample = Sample::draw(points, size, random_state, context)?;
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
    let embedding = embed(&points.select_rows(sample.rows()?), random_state, &mut notes, context)?;
    let (scales, occupancies) = climb(&embedding, random_state, context)?;
    Ok(Counts {
        scales,
        occupancies,
        n_samples: points.n_rows() - repeats,
        columns: points.n_columns(),
        notes,
        doubts: Vec::new(),
    })
}

/// RI_q at each scale that has enough rows for it, and its slope.
pub(super) fn read(counts: &Counts, q: f64) -> (ScalingCurve, Reading) {
    let curve = curve(counts, q, usable_scales(counts, q));
    let mut reading = read_curve(&curve, counts.rows_counted(), tuning(q));
    reading.doubts.extend(counts.doubts.iter().cloned());
    (curve, reading)
}

pub(super) fn curve(counts: &Counts, q: f64, scales: usize) -> ScalingCurve {
    let mut curve = ScalingCurve::default();
    for (&scale, occupancy) in counts.scales.iter().zip(&counts.occupancies).take(scales) {
        let precision = entropy::shared_tuples(occupancy, q.max(1.0)).min(occupancy.pairs());
        curve.push((scale as f64).ln(), entropy::unbiased(occupancy, q), precision);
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
    let Tuning { octaves, flatness, drift_error, least_error } = Tuning::PAIRS;
    Tuning {
        octaves: blend(octaves, 2.5),
        flatness,
        drift_error: blend(drift_error, 1.0),
        least_error: blend(least_error, 0.1),
    }
}
