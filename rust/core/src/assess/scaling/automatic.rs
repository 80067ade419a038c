//! Choosing the part of a curve whose slope is the dimension.
//!
//! Curvature and edges bend the coarse end, so the window is at the fine end. The exception is
//! noise, which makes the fine end steep: then a straight stretch above it is read instead.

use std::f64::consts::LN_2;

use super::{MAX_DRIFT, MAX_SPACING, Reading, interval, no_linear_part, spacing, too_few_points};
use crate::measure::scaling_curve::{SLACK, ScalingCurve};
use crate::{Note, NoteCode};

/// What differs between the estimators.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tuning {
    /// The least width of the window, in octaves.
    pub octaves: f64,
    /// The window starts where a row of a thousand has about this many others near it.
    pub neighbors: f64,
    /// The largest |ln| of the ratio of two neighbouring octaves' slopes on a plateau.
    pub flatness: f64,
    /// The relative error for each unit of drift in the slope.
    pub drift_error: f64,
    /// The relative error that is left on a straight curve.
    pub least_error: f64,
    /// The octaves of the fine end, whose steepness shows noise.
    pub tail_octaves: f64,
    /// Whether a steep fine end may be noise.
    pub may_be_noisy: bool,
}

impl Tuning {
    /// For counts of pairs or tuples, which are unbiased at any sample size.
    pub const PAIRS: Self = Self {
        octaves: 1.0,
        neighbors: 8.0,
        flatness: 0.25,
        drift_error: 0.5,
        least_error: 0.015,
        tail_octaves: 1.25,
        may_be_noisy: true,
    };
}

/// Two octaves that are nearly straight.
struct Plateau {
    center: f64,
    slope: f64,
    bend: f64,
}

/// Reads a curve that was counted on `rows` distinct rows.
pub(crate) fn read_curve(whole: &ScalingCurve, rows: usize, tuning: Tuning) -> Reading {
    let curve = risen(whole);
    let [_, .., finest] = curve.x[..] else {
        return Reading::unknown(whole.x.len(), too_few_points(rows));
    };
    let plateaus = plateaus(&curve, tuning.flatness);
    let tail = curve.slope(curve.back(finest, tuning.tail_octaves), finest);
    // Edges steepen a curve less and less as the scale gets finer, so a level stretch rules them out.
    let least_rise = |plateau: &Plateau| (1.1 + 2.5 * plateau.bend).min(1.6);
    let above_noise = plateaus
        .iter()
        .filter(|_| tuning.may_be_noisy)
        .filter(|plateau| tail.value - 2.0 * tail.error > least_rise(plateau) * plateau.slope);
    let mut reading = match above_noise.min_by(|a, b| a.bend.total_cmp(&b.bend)) {
        Some(plateau) => {
            let message = format!(
                "The slope rises to {:.1} at the finest scales, as noise or random scatter within clumps makes it do; the estimate was read above them.",
                tail.value
            );
            read_between(
                whole,
                plateau.center - LN_2,
                plateau.center + LN_2,
                vec![Note::new(NoteCode::NoiseFloor, message)],
                rows,
                tuning,
            )
        }
        None => {
            let start = curve.back(finest, tuning.octaves).min(first_sparse(
                &curve,
                rows,
                tuning.neighbors,
            ));
            read_between(whole, start, finest, Vec::new(), rows, tuning)
        }
    };
    let is_rival = |plateau: &&Plateau| {
        plateau.bend < 0.1 && (plateau.slope / reading.dimension).ln().abs() > 1.4f64.ln()
    };
    if let Some(rival) = plateaus.iter().find(is_rival) {
        let message = format!(
            "The curve is also straight elsewhere, with slope {:.2}; look at the curve to choose the scale that matters to you.",
            rival.slope
        );
        reading.notes.push(Note::new(NoteCode::SeveralRegimes, message));
    }
    reading
}

/// Reads a curve on the window that another, with the same scales, was read on.
pub(crate) fn read_window(
    whole: &ScalingCurve,
    window: &Reading,
    rows: usize,
    tuning: Tuning,
) -> Reading {
    let mut used = whole.x.iter().zip(&window.used).filter_map(|(&x, &used)| used.then_some(x));
    match (used.next(), used.next_back()) {
        (Some(start), Some(end)) if whole.y.iter().all(|y| y.is_finite()) => {
            read_between(whole, start, end, window.notes.clone(), rows, tuning)
        }
        _ => Reading::unknown(whole.x.len(), too_few_points(rows)),
    }
}

/// The curve without its start, where most rows still share one cell.
fn risen(whole: &ScalingCurve) -> ScalingCurve {
    let first = whole.y.iter().position(|&y| y > 0.5).unwrap_or(whole.y.len());
    let from_first = |values: &[f64]| values[first..].to_vec();
    ScalingCurve {
        x: from_first(&whole.x),
        y: from_first(&whole.y),
        counts: from_first(&whole.counts),
    }
}

fn read_between(
    whole: &ScalingCurve,
    start: f64,
    end: f64,
    notes: Vec<Note>,
    rows: usize,
    tuning: Tuning,
) -> Reading {
    let slope = whole.slope(start, end);
    let dimension = slope.value;
    if dimension.is_nan() || dimension <= 0.0 {
        let message = "The curve is level at its fine end: the rows sit on a few separate points, which have no dimension to measure.";
        return Reading::unknown(whole.x.len(), Note::new(NoteCode::NoLinearPart, message));
    }
    let curve = risen(whole);
    let coarser = curve.slope(start - LN_2, end - LN_2).value;
    let drift = if coarser.is_finite() { (coarser / dimension - 1.0).abs() } else { 0.3 };
    let gap = spacing(rows, dimension);
    let mut doubts = Vec::new();
    if !coarser.is_finite()
        || curve.x[curve.x.len() - 1] - curve.x[0] < 2.0 * LN_2 - SLACK
        || gap > MAX_SPACING
    {
        doubts.push(too_few_points(rows));
    } else if drift > MAX_DRIFT {
        doubts.push(no_linear_part(coarser, dimension));
    }
    let is_above_noise = end < whole.x[whole.x.len() - 1] - SLACK;
    let noise_error = if is_above_noise { 0.15 } else { 0.0 };
    let errors =
        [slope.error / dimension, tuning.drift_error * drift, tuning.least_error, noise_error];
    let variance = errors.iter().map(|error| error * error).sum::<f64>().min(1.0);
    let window = whole.window(start, end);
    let used = (0..whole.x.len()).map(|i| window.contains(&i)).collect();
    let interval = interval(dimension, variance, gap / 2.0);
    Reading { dimension, standard_error: slope.error, interval, used, notes, doubts }
}

/// A doubt if the slope is still rising where the pairs run out. What edges take from a slope grows in
/// proportion to the radius, so it falls short by about as much as it rose over the last octave.
pub(crate) fn shortfall(line: &ScalingCurve, reading: &Reading, n_rows: usize) -> Option<Note> {
    /// Gaps between rows, as shares of the data's extent, and the most that a slope may rise past each.
    const MOST_RISE: [(f64, f64); 2] = [(0.1, 0.12), (1.0 / 3.0, 0.08)];
    let (first, last) = (reading.start()?, line.x.len() - 1);
    let coarser = line.slope(line.x[first] - LN_2, line.x[last] - LN_2).value;
    let (gap, rise) = (spacing(n_rows, reading.dimension), 1.0 - coarser / reading.dimension);
    let is_short = MOST_RISE.iter().any(|&(least_gap, most)| gap > least_gap && rise > most);
    (is_short && !reading.is_above_noise() && reading.doubts.is_empty()).then(|| {
        let message = format!(
            "The slope is still rising, from {coarser:.2} to {:.2}, where the pairs run out, so there \
             are too few rows to reach the dimension; add rows, or try intrinsic_dimension.",
            reading.dimension
        );
        Note::new(NoteCode::TooFewPoints, message)
    })
}

/// The first scale at which a row has only a few others near it.
fn first_sparse(curve: &ScalingCurve, rows: usize, neighbors: f64) -> f64 {
    let few = neighbors * (rows as f64 / 1000.0).powf(0.3);
    let position = curve.y.iter().position(|y| rows as f64 * (-y).exp() <= few);
    position.map_or(f64::INFINITY, |i| curve.x[i])
}

fn plateaus(curve: &ScalingCurve, flatness: f64) -> Vec<Plateau> {
    let risen = curve.x[curve.y.iter().position(|&y| y > 1.5).unwrap_or(0)];
    let centers = curve.window(risen + LN_2, curve.x[curve.x.len() - 1] - 1.5 * LN_2);
    let at = |&center: &f64| {
        let slope = |before: f64, after: f64| {
            curve.slope(center - before * LN_2, center + after * LN_2).value
        };
        Plateau {
            center,
            slope: slope(1.0, 1.0),
            bend: (slope(0.0, 1.0) / slope(1.0, 0.0)).ln().abs(),
        }
    };
    curve.x[centers]
        .iter()
        .map(at)
        .filter(|plateau| plateau.slope > 0.6 && plateau.bend < flatness)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve(y: impl Fn(f64) -> f64, rows: f64) -> ScalingCurve {
        let mut curve = ScalingCurve::default();
        let points = (4..200)
            .map(|i| f64::from(i) * LN_2 / 4.0)
            .map(|x| (x, y(x), rows * rows / 2.0 * (-y(x)).exp()));
        points
            .take_while(|point| point.2 >= 50.0)
            .for_each(|(x, y, pairs)| curve.push(x, y, pairs));
        curve
    }

    #[test]
    fn a_straight_curve_gives_its_slope() {
        let reading = read_curve(&curve(|x| 2.0 * x, 1e4), 10_000, Tuning::PAIRS);
        assert!((reading.dimension - 2.0).abs() < 1e-9 && reading.doubts.is_empty());
    }

    #[test]
    fn a_steep_tail_is_taken_for_noise() {
        let noisy = curve(|x| 2.0 * x + 4.0 * (x - 4.5).max(0.0), 1e4);
        let reading = read_curve(&noisy, 10_000, Tuning::PAIRS);
        assert!((reading.dimension - 2.0).abs() < 1e-9);
        assert_eq!(reading.notes[0].code, NoteCode::NoiseFloor);
    }
}
