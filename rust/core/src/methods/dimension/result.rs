//! What every estimator of dimension returns.

use crate::Note;
use crate::assess::scaling::Reading;

/// An estimate of intrinsic dimension, with its evidence.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Dimension {
    /// The answer. NaN when the data cannot give one, and then a note says why.
    pub dimension: f64,
    /// The dimension, never rounded to a whole number. It is the one to compare between tables.
    pub estimate: f64,
    /// How much `estimate` varies between samples of this size. It leaves out bias, which
    /// `interval` allows for. NaN if the method gives none.
    pub standard_error: f64,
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
    /// The table's columns that were set aside as categories. Only `intrinsic_dimension` does that.
    pub categories: Vec<usize>,
    /// The dimension at each level of detail, coarsest first. Only `intrinsic_dimension` gives them.
    pub details: Vec<Detail>,
}

/// The dimension when some of the table's variation is ignored.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// The share of the variance that is ignored, such as 0.05.
    pub ignored: f64,
    /// How many quantities rebuild the rest.
    pub dimension: usize,
}

/// A statistic against scale.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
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

    /// A reliable result that is not rounded, and has no standard error or curve yet.
    pub(crate) fn new(
        method: &'static str,
        n_samples: usize,
        notes: Vec<Note>,
        dimension: f64,
        interval: (f64, f64),
    ) -> Self {
        Self {
            dimension,
            estimate: dimension,
            standard_error: f64::NAN,
            interval,
            reliable: true,
            notes,
            method,
            n_samples,
            curve: None,
            categories: Vec::new(),
            details: Vec::new(),
        }
    }

    /// The result when the data cannot answer, for the `reason` given.
    pub(crate) fn unknown(
        method: &'static str,
        n_samples: usize,
        notes: Vec<Note>,
        reason: Note,
    ) -> Self {
        let mut result = Self::new(method, n_samples, notes, f64::NAN, (f64::NAN, f64::NAN));
        result.doubt(reason);
        result
    }

    /// The result of an assessment. Its curve, if there is one, has `values` at `scales`.
    pub(crate) fn from_reading(
        method: &'static str,
        n_samples: usize,
        mut notes: Vec<Note>,
        reading: Reading,
        scales: Vec<f64>,
        values: Vec<f64>,
    ) -> Self {
        let Reading { dimension, standard_error, interval, used, notes: found, doubts } = reading;
        let reliable = doubts.is_empty();
        notes.extend(found.into_iter().chain(doubts));
        let curve = (!scales.is_empty()).then_some(Curve { scales, values, used });
        Self {
            standard_error,
            reliable,
            curve,
            ..Self::new(method, n_samples, notes, dimension, interval)
        }
    }

    /// Marks the estimate unreliable, for the `reason` given.
    pub(crate) fn doubt(&mut self, reason: Note) {
        self.reliable = false;
        self.notes.push(reason);
    }
}
