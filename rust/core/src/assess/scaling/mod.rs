//! Reading a dimension off a log-log curve.

mod automatic;
mod given;

pub(crate) use crate::measure::scaling_curve::{ScalingCurve, line_slope};
pub(crate) use automatic::{Tuning, read_curve, read_window, shortfall};
pub(crate) use given::read_given_scales;

use crate::{Note, NoteCode};

/// The largest relative change of slope along a stretch that still counts as straight.
pub(super) const MAX_DRIFT: f64 = 0.2;

/// The largest gap between neighbouring rows, as a share of the data's extent, that shows a dimension.
pub(super) const MAX_SPACING: f64 = 0.4;

/// An estimate, and how far to trust it.
#[derive(Debug, Clone)]
pub(crate) struct Reading {
    /// NaN if the curve has no usable part.
    pub dimension: f64,
    /// From sampling alone.
    pub standard_error: f64,
    pub interval: (f64, f64),
    /// Whether each point of the curve is in the fit.
    pub used: Vec<bool>,
    pub notes: Vec<Note>,
    /// Reasons not to trust the slope.
    pub doubts: Vec<Note>,
}

impl Reading {
    pub fn unknown(points: usize, reason: Note) -> Self {
        let (used, notes, doubts) = (vec![false; points], Vec::new(), vec![reason]);
        let (dimension, standard_error) = (f64::NAN, f64::NAN);
        Self { dimension, standard_error, interval: (dimension, dimension), used, notes, doubts }
    }

    /// Whether the window ends above the finest scale, which is then taken for noise.
    pub fn is_above_noise(&self) -> bool {
        self.used.last() == Some(&false)
    }

    /// The finest point of the window.
    pub fn end(&self) -> Option<usize> {
        self.used.iter().rposition(|&used| used)
    }

    /// The coarsest point of the window.
    pub fn start(&self) -> Option<usize> {
        self.used.iter().position(|&used| used)
    }
}

/// The gap between neighbours among `rows` points that fill `dimension` dimensions of extent 1.
pub(crate) fn spacing(rows: usize, dimension: f64) -> f64 {
    (rows as f64).powf(-1.0 / dimension)
}

/// A 95% interval from the variance of the log. Too few rows bias an estimate down, so the upper
/// end also allows for a relative `shortfall`.
pub(super) fn interval(dimension: f64, log_variance: f64, shortfall: f64) -> (f64, f64) {
    let reach = |variance: f64| (1.96 * variance.sqrt()).exp();
    (dimension / reach(log_variance), dimension * reach(log_variance + shortfall.powi(2)))
}

pub(crate) fn too_few_points(rows: usize) -> Note {
    let rows = crate::base::note::counted(rows, "row");
    Note::new(
        NoteCode::TooFewPoints,
        format!(
            "With {rows} there are too few rows to show this many dimensions; add rows, or try intrinsic_dimension, which needs fewer."
        ),
    )
}

fn no_linear_part(coarse: f64, fine: f64) -> Note {
    Note::new(
        NoteCode::NoLinearPart,
        format!(
            "The curve is not straight: its slope goes from {coarse:.2} to {fine:.2} as the scale gets finer, so the dimension depends on the scale; look at the curve."
        ),
    )
}
