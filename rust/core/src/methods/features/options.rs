//! The options and the result of feature selection.

use super::target::TargetKind;
use crate::base::choice::choice;
use crate::{Dimension, NanPolicy, Note};

choice! {
    /// How columns are chosen.
    pub enum FeatureMethod for "method" {
        /// Add columns until they carry the dimension of the whole table.
        Redundancy = "redundancy",
        /// Add columns while they explain more of a target.
        Relevance = "relevance",
        /// Remove columns until the next would take a dimension with it.
        Elimination = "elimination",
    }
}

/// What an estimate of the table's dimension tells the selection.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KnownDimension {
    /// The estimate, or NaN.
    pub dimension: f64,
    /// The low and high ends of its interval.
    pub interval: (f64, f64),
}

impl From<&Dimension> for KnownDimension {
    fn from(found: &Dimension) -> Self {
        Self { dimension: found.dimension, interval: found.interval }
    }
}

/// Options of [`select_features`](crate::select_features).
#[derive(Debug, Clone, PartialEq, Default)]
pub struct FeatureOptions {
    /// `None` is relevance if there is a target, and otherwise redundancy.
    pub method: Option<FeatureMethod>,
    /// Cells per axis, for the published scores on the rows as they are. `None` chooses them.
    pub scales: Option<Vec<u64>>,
    /// How many columns to select. `None` stops when the next adds only noise.
    pub n_features: Option<usize>,
    /// Columns that are selected whatever their score. They count towards `n_features`.
    pub keep: Vec<usize>,
    /// What the target's numbers mean.
    pub y_kind: TargetKind,
    /// How many times to select again on a random half of the rows, for `frequencies`.
    pub n_subsamples: usize,
    /// Seeds the sample of a large table, and the subsamples.
    pub random_state: u64,
    /// What to do about rows that hold NaN, in the table or the target.
    pub nan_policy: NanPolicy,
}

/// The columns that carry a table or explain a target.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FeatureSelection {
    /// The chosen columns: the start of `ranking`.
    pub selected: Vec<usize>,
    /// Every column, the most useful first.
    pub ranking: Vec<usize>,
    /// The score of each column of `ranking` together with those before it. Once it can no longer
    /// be measured, the last value stands.
    pub scores: Vec<f64>,
    /// What the scores are: `"dimension"`, `"dissimilarity"` (the target's unexplained dimension),
    /// `"explained"` (a share from 0 to 1), or `"none"` with too few rows.
    pub score_name: &'static str,
    /// With scales given, the dimension of all the columns, or of the target.
    pub reference: Option<f64>,
    /// For each column of the table, the share of the subsamples that selected it.
    pub frequencies: Option<Vec<f64>>,
    /// The method that was used.
    pub method: FeatureMethod,
    /// Whether the selection can be trusted. If not, a note says why.
    pub reliable: bool,
    /// What was done to the data, and what limits the selection.
    pub notes: Vec<Note>,
    /// The number of complete rows.
    pub n_samples: usize,
}
