//! The target: its checks and its kind.

use std::collections::BTreeMap;

use ndarray::ArrayView1;

use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_input;
use crate::base::note::counted;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::kernels::rows::Sample;
use crate::{Context, NanPolicy, Note, NoteCode, Result};

/// Whole numbers with at most this many values are taken for labels.
const MOST_GUESSED_CLASSES: usize = 20;

choice! {
    /// What the target's numbers mean.
    pub enum TargetKind for "y_kind" {
        /// Classes if there are two values, or at most 20 whole ones whose counts do not form a bell. Otherwise numeric.
        Auto = "auto",
        /// A quantity.
        Numeric = "numeric",
        /// Labels, with no order.
        Classes = "classes",
    }
}

pub(super) fn as_points(values: &[f64]) -> Points<'_> {
    Points::new(ArrayView1::from(values).insert_axis(ndarray::Axis(1)))
}

/// The target of each row that is left once those with no target are dealt with.
pub(super) fn align<'a>(
    mut data: Validated<'a>,
    y: ArrayView1<f64>,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<(Validated<'a>, Vec<f64>)> {
    let rows = data.points.table().shape().0;
    ensure_input!(
        y.len() == rows,
        "y has {} and X has {}; give one value for each row",
        counted(y.len(), "value"),
        counted(rows, "row")
    );
    for (row, value) in y.iter().enumerate() {
        ensure_input!(
            !value.is_infinite(),
            "y is {value} at row {row}; replace it with a finite number, or drop the row"
        );
        ensure_input!(
            !value.is_nan() || nan_policy != NanPolicy::Raise,
            "y is missing at row {row}; fill it in, or leave out incomplete rows with nan_policy=\"omit\""
        );
    }
    let value = |points: &Points, row| y[points.original_row(row)];
    let known = buffer::collect(
        (0..data.points.n_rows()).filter(|&row| !value(&data.points, row).is_nan()),
    )?;
    ensure_input!(
        !known.is_empty(),
        "y is missing in every row that is left; pass a target that has values"
    );
    if known.len() < data.points.n_rows() {
        let omitted = counted(data.points.n_rows() - known.len(), "row");
        notes.push(Note::new(
            NoteCode::MissingTarget,
            format!("Left out {omitted} with no value of the target."),
        ));
        data.points = data.points.select_rows(known);
        data.bounds = Bounds::of(&data.points, context)?;
    }
    let values = buffer::collect((0..data.points.n_rows()).map(|row| value(&data.points, row)))?;
    ensure_varies(&values)?;
    Ok((data, values))
}

pub(super) fn ensure_varies(values: &[f64]) -> Result<()> {
    ensure_input!(
        values.iter().any(|&value| value != values[0]),
        "y is constant, so no column can explain it; pass a target that varies, or none"
    );
    Ok(())
}

/// Settles `Auto`, and says which kind is used.
pub(crate) fn resolve(
    kind: TargetKind,
    values: &[f64],
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<TargetKind> {
    if kind != TargetKind::Auto {
        return Ok(kind);
    }
    let levels = Sample::draw(&as_points(values), MOST_GUESSED_CLASSES + 1, 0, context)?.picks;
    let are_whole = levels.iter().all(|level| values[level.row as usize].fract() == 0.0);
    let are_labels = levels.len() == 2
        || (are_whole
            && levels.len() <= MOST_GUESSED_CLASSES
            && 2 * levels.len() <= values.len()
            && !is_bell_shaped(values));
    let (kind, message) = if are_labels {
        (
            TargetKind::Classes,
            format!(
                "Took the target for the labels of {} classes; pass y_kind=\"numeric\" if it is a quantity.",
                levels.len()
            ),
        )
    } else {
        (
            TargetKind::Numeric,
            "Took the target for a quantity; pass y_kind=\"classes\" if its values are labels."
                .into(),
        )
    };
    notes.push(Note::new(NoteCode::YKind, message));
    Ok(kind)
}

/// Whether the counts of a few values change smoothly towards a peak in the middle, as those of grades
/// do. Labels have no such order, and classes that are numbered by size peak at one end.
fn is_bell_shaped(values: &[f64]) -> bool {
    let mut counts = BTreeMap::new();
    values.iter().for_each(|&value| *counts.entry(value as i64).or_insert(0.0) += 1.0);
    let counts: Vec<f64> = counts.into_values().collect();
    let (levels, mean) = (counts.len() as f64, values.len() as f64 / counts.len() as f64);
    let spread: f64 = counts.iter().map(|count| (count - mean).powi(2)).sum();
    let steps: f64 = counts.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    let peak = counts.iter().copied().fold(0.0, f64::max);
    let is_uneven = spread / mean > 3.0 * levels;
    // In a random order this ratio is 1, give or take one over the root of the levels.
    let is_smooth = steps / (2.0 * spread) < 1.0 - 1.5 / levels.sqrt();
    is_uneven && is_smooth && counts[0].max(counts[counts.len() - 1]) < peak
}
