//! What every estimator of dimension returns.

use crate::Note;
use crate::assess::scaling::Reading;

/// An estimate of intrinsic dimension, with its evidence.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Dimension {
    /// The estimate. NaN when the data cannot answer, and then a note says why.
    pub dimension: f64,
    /// The low and high ends of a nominal 95% interval.
    pub interval: (f64, f64),
    /// Whether the estimate can be trusted. If not, a note says why.
    pub reliable: bool,
    /// What was done to the data, and what limits the estimate.
    pub notes: Vec<Note>,
    /// The estimator's name.
    pub method: &'static str,
    /// The number of rows that the estimate describes.
    pub n_samples: usize,
    /// The curve that the estimate was read from, if the method has one.
    pub curve: Option<Curve>,
}

/// A statistic against scale.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Curve {
    /// Cells per axis for grid methods, and distances for the others.
    pub scales: Vec<f64>,
    /// The method's statistic at each scale.
    pub values: Vec<f64>,
    /// Whether the estimate rests on each scale.
    pub used: Vec<bool>,
}

impl Dimension {
    /// The nearest whole number, at least 1, to hand to Isomap or UMAP. `None` for NaN.
    pub fn n_components(&self) -> Option<usize> {
        self.dimension.is_finite().then(|| self.dimension.round().max(1.0) as usize)
    }

    /// The result when the data cannot answer, for the `reason` given.
    pub(crate) fn unknown(
        method: &'static str,
        n_samples: usize,
        mut notes: Vec<Note>,
        reason: Note,
    ) -> Self {
        notes.push(reason);
        Self {
            dimension: f64::NAN,
            interval: (f64::NAN, f64::NAN),
            reliable: false,
            notes,
            method,
            n_samples,
            curve: None,
        }
    }

    /// The result of reading a curve whose points are shown as `values` at `scales`.
    pub(crate) fn from_reading(
        method: &'static str,
        n_samples: usize,
        mut notes: Vec<Note>,
        reading: Reading,
        scales: Vec<f64>,
        values: Vec<f64>,
    ) -> Self {
        let Reading { dimension, interval, used, notes: found, doubts } = reading;
        let reliable = doubts.is_empty();
        notes.extend(found.into_iter().chain(doubts));
        Self {
            dimension,
            interval,
            reliable,
            notes,
            method,
            n_samples,
            curve: Some(Curve { scales, values, used }),
        }
    }

    /// Marks the estimate unreliable, for the `reason` given.
    pub(crate) fn doubt(&mut self, reason: Note) {
        self.reliable = false;
        self.notes.push(reason);
    }
}
