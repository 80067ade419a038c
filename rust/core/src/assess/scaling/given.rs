//! The published fit, on scales that the caller chose: ordinary least squares through all of them.

use super::{MAX_DRIFT, MAX_SPACING, Reading, interval, no_linear_part, spacing, too_few_points};
use crate::measure::scaling_curve::ScalingCurve;
use crate::{Note, NoteCode};

/// The curve needs at least two points.
pub(crate) fn read_given_scales(curve: &ScalingCurve, rows: usize) -> Reading {
    /// A point that rests on fewer pairs or rows than this is mostly noise.
    const FEWEST_COUNTED: f64 = 5.0;
    let points = curve.x.len();
    let fit = |range| curve.fit(range, |_| 1.0);
    let whole = fit(0..points);
    let dimension = whole.value;
    let (used, notes, mut doubts) = (vec![true; points], Vec::new(), Vec::new());
    if dimension.is_nan() || dimension <= 0.0 {
        let message = "The curve does not rise over these scales, so they show separate points and no dimension; leave the scales to be chosen.";
        doubts.push(Note::new(NoteCode::NoLinearPart, message));
        let interval = (dimension - 1.96 * whole.error, dimension + 1.96 * whole.error);
        return Reading { dimension, standard_error: whole.error, interval, used, notes, doubts };
    }
    let middle = curve.window(curve.x[0], (curve.x[0] + curve.x[points - 1]) / 2.0).end;
    let middle = middle.min(points - 1).max(2);
    let (coarse, fine) = (fit(0..middle), fit(middle - 1..points));
    let drift = if points > 2 { (fine.value - coarse.value).abs() / dimension } else { MAX_DRIFT };
    let gap = spacing(rows, dimension);
    if gap > MAX_SPACING || curve.counts[points - 1] < FEWEST_COUNTED {
        doubts.push(too_few_points(rows));
    }
    if points == 2 {
        let message = "Two scales cannot show whether the curve is straight; pass at least three.";
        doubts.push(Note::new(NoteCode::FewScales, message));
    } else if drift > MAX_DRIFT {
        doubts.push(no_linear_part(coarse.value, fine.value));
    }
    let variance = (whole.error / dimension).powi(2) + (0.5 * drift).powi(2) + 0.03f64.powi(2);
    Reading {
        dimension,
        standard_error: whole.error,
        interval: interval(dimension, variance.min(1.0), gap / 2.0),
        used,
        notes,
        doubts,
    }
}
