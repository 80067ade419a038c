//! Checks on a slope of the correlation sum.

use std::f64::consts::LN_2;

use super::cloud::Cloud;
use super::neighborhoods::Neighborhoods;
use super::verdict::CHECKED_NEIGHBORS;
use crate::assess::scaling::{Reading, ScalingCurve, spacing};
use crate::kernels::neighbors::most_neighbors;
use crate::{Context, Curve, Dimension, Note, NoteCode, Result};

/// This many rows give the second opinion to about 2%.
pub(super) const CHECKED_ROWS: usize = 1024;
/// The largest |ln| of the ratio to the neighbours' estimate that still counts as agreement.
pub(super) const MOST_DISAGREEMENT: f64 = 0.15;

/// Dimensions from the growth of neighbours' distances.
pub(super) struct Opinion {
    pub overall: f64,
    /// Among the farther neighbours alone, which noise reaches last.
    outer: f64,
}

impl Opinion {
    fn of(found: &Neighborhoods) -> Self {
        let k = found.k();
        Self { overall: found.nearest.growth(k / 8, k), outer: found.nearest.growth(k / 2, k) }
    }
}

/// What the neighbours say at about the scale that was read.
///
/// Pair counts are ruled by the densest parts of the data, while every row has one vote here. A
/// scale above the nearest neighbours is reached by thinning the rows.
pub(super) fn second_opinion(
    cloud: &Cloud,
    found: &Neighborhoods,
    curve: &Curve,
    context: &Context,
) -> Result<Option<Opinion>> {
    const FEWEST_ROWS: usize = 100;
    let k = CHECKED_NEIGHBORS;
    let Some(first) = curve.used.iter().position(|&used| used) else { return Ok(None) };
    let n_rows = ((2.0 / curve.values[first]) as usize).max(FEWEST_ROWS);
    if n_rows >= cloud.n_rows() || most_neighbors(n_rows, cloud.theiler) < k {
        return Ok(Some(Opinion::of(found)));
    }
    let thinned = cloud.thinned(n_rows, context)?;
    let queries = cloud.sample_of(&thinned, CHECKED_ROWS, context)?;
    Ok(Some(Opinion::of(&Neighborhoods::find(&thinned, queries, k, cloud.theiler, context)?)))
}

/// Widens the interval to hold the other estimate, and doubts the result if that is far off.
pub(super) fn compare(result: &mut Dimension, Opinion { overall: other, outer }: Opinion) {
    if !(outer.is_finite() && result.dimension.is_finite()) {
        return;
    }
    result.interval =
        (result.interval.0.min(other).min(0.97 * outer), result.interval.1.max(other));
    if (other / result.dimension).ln().abs() > MOST_DISAGREEMENT {
        let message = format!(
            "Pair counts give {:.2} but the distances to neighbours give {other:.2}, as when a few \
             dense clumps hold most close pairs; see dimension_profile, or try intrinsic_dimension.",
            result.dimension
        );
        result.doubt(Note::new(NoteCode::EstimatorsDisagree, message));
    }
}

/// A doubt if the slope is still rising where the pairs run out. What edges take from a slope grows in
/// proportion to the radius, so it falls short by about as much as it rose over the last octave.
pub(super) fn shortfall(line: &ScalingCurve, reading: &Reading, n_rows: usize) -> Option<Note> {
    /// Gaps between rows, as shares of the data's extent, and the most that a slope may rise past each.
    const MOST_RISE: [(f64, f64); 2] = [(0.1, 0.12), (1.0 / 3.0, 0.08)];
    let (first, last) = (reading.used.iter().position(|&used| used)?, line.x.len() - 1);
    let coarser = line.slope(line.x[first] - LN_2, line.x[last] - LN_2).value;
    let (gap, rise) = (spacing(n_rows, reading.dimension), 1.0 - coarser / reading.dimension);
    let is_short = MOST_RISE.iter().any(|&(least_gap, most)| gap > least_gap && rise > most);
    (is_short && reading.used[last] && reading.doubts.is_empty()).then(|| {
        let message = format!(
            "The slope is still rising, from {coarser:.2} to {:.2}, where the pairs run out, so there \
             are too few rows to reach the dimension; add rows, or try intrinsic_dimension.",
            reading.dimension
        );
        Note::new(NoteCode::TooFewPoints, message)
    })
}
