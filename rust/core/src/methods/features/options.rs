//! The options and the result of feature selection.

use super::target::TargetKind;
use crate::base::choice::choice;
use crate::{NanPolicy, Note};

choice! {
    /// How columns are chosen.
    pub enum FeatureMethod for "method" {
        /// Keep the columns from which the others can be rebuilt.
        Redundancy = "redundancy",
        /// Keep a few columns that predict a target as well as all do.
        Relevance = "relevance",
        /// With `scales`, remove columns until the next would take a dimension with it. Without them it is `Redundancy`.
        Elimination = "elimination",
    }
}

choice! {
    /// What became of a column.
    pub enum ColumnRole for "role" {
        /// It was selected.
        Kept = "kept",
        /// It has one value.
        Constant = "constant",
        /// The selected columns rebuild it, or say all that it says of the target.
        Redundant = "redundant",
        /// It tells nothing of the target.
        Irrelevant = "irrelevant",
        /// It has something of its own, which was lost to `n_features` or to the knee of the curve.
        Cut = "cut",
        /// It took no part: an identifier, free text, or a nearly empty column.
        Unused = "unused",
    }
}

/// Options of [`select_features`](crate::select_features).
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureOptions {
    /// `None` is relevance if there is a target, and otherwise redundancy.
    pub method: Option<FeatureMethod>,
    /// Cells per axis, for the published scores on the rows as they are. `None` judges the columns on held-out rows.
    pub scales: Option<Vec<u64>>,
    /// How many columns to select. `None` selects as many as are needed.
    pub n_features: Option<usize>,
    /// Without a target, a column is dropped only if the selected ones rebuild this share of it.
    pub min_explained: f64,
    /// Columns that are selected whatever their score. They count towards `n_features`.
    pub keep: Vec<usize>,
    /// What the target's numbers mean.
    pub y_kind: TargetKind,
    /// How many times to select again on a random half of the rows, for `frequencies`.
    pub n_subsamples: usize,
    /// Seeds the rows that are sampled and held out, and the subsamples.
    pub random_state: u64,
    /// What to do about rows that hold NaN, in the table or the target.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for FeatureOptions {
    fn default() -> Self {
        Self {
            method: None,
            scales: None,
            n_features: None,
            min_explained: 0.8,
            keep: Vec::new(),
            y_kind: TargetKind::Auto,
            n_subsamples: 0,
            random_state: 0,
            nan_policy: NanPolicy::Use,
            _non_exhaustive: Default::default(),
        }
    }
}

/// The columns that carry a table or explain a target.
///
/// If the table has [fields](crate::Table::with_fields), each position here and in
/// [`FeatureOptions::keep`] is that of a field. With the published scores nothing is held out, so
/// `score` and `score_all` are `None`, and `explained`, `explained_by` and `roles` are empty.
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
    /// The held-out share that the selected columns explain: of the target, or else of all columns
    /// on average.
    pub score: Option<f64>,
    /// The best such share with all the columns to choose from.
    pub score_all: Option<f64>,
    /// For each column, the held-out share of its ranks or levels that the selected ones rebuild.
    /// It is 1 for those and for a constant column, and NaN for an unused one.
    pub explained: Vec<f64>,
    /// For each dropped column, the fewest selected ones that account for that, the most telling first.
    pub explained_by: Vec<Vec<usize>>,
    /// What became of each column.
    pub roles: Vec<ColumnRole>,
    /// The columns that give the target away by themselves.
    pub leaks: Vec<usize>,
    /// The selection from the other columns, if there are leaks.
    pub without_leaks: Option<Box<FeatureSelection>>,
    /// For each column of the table, the share of the subsamples that selected it.
    pub frequencies: Option<Vec<f64>>,
    /// The method that was used.
    pub method: FeatureMethod,
    /// Whether the selection can be trusted. If not, a note says why.
    pub reliable: bool,
    /// What was done to the data, and what limits the selection.
    pub notes: Vec<Note>,
    /// The number of rows that could be used.
    pub n_samples: usize,
}
