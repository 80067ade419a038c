//! The options of the choice of rows, and their limits.

use super::traits::TraitTarget;
use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::graph::{LANDMARKS, usual_neighbors};
use crate::methods::fuzzy::Stop;
use crate::prepare::Preparation;
use crate::{Metric, NanPolicy, Result, Standardize};

const MAX_CLUSTERS: usize = 500;
const MAX_NEIGHBORS: usize = 500;
const MAX_LANDMARKS: usize = 100_000;

choice! {
    /// What makes two rows neighbours.
    pub enum Affinity for "metric" {
        /// A small Euclidean distance.
        Euclidean = "euclidean",
        /// A small angle.
        Cosine = "cosine",
        /// A small entry of the table, which is a square matrix of distances.
        Precomputed = "precomputed",
        /// A large entry of the table, which is a square matrix of similarities.
        Similarity = "similarity",
    }
}

impl Affinity {
    pub(super) fn is_matrix(self) -> bool {
        matches!(self, Self::Precomputed | Self::Similarity)
    }
}

choice! {
    /// What a subset's rows are chosen for.
    pub enum Objective for "objective" {
        /// The least mean distance from a row to the nearest chosen one: k-medoids. For labelling.
        Typical = "typical",
        /// The least energy distance between the chosen rows, unweighted, and the table. For a sample.
        Distribution = "distribution",
        /// No row is far from a chosen one: each next row is the farthest from those before it.
        Cover = "cover",
    }
}

/// How many rows to choose.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum SubsetSize {
    /// From 1 to the number of rows.
    Rows(usize),
    /// A share of the rows, above 0 and at most 1. It is rounded, to one row at least.
    Fraction(f64),
    /// So many from each stratum, by its code.
    PerStratum(Vec<usize>),
}

impl SubsetSize {
    /// With `has_weightless`, the table has more rows than `n_rows`, but they cannot be chosen.
    pub(super) fn among(&self, n_rows: usize, has_weightless: bool) -> Result<usize> {
        match *self {
            Self::PerStratum(ref counts) => {
                let total = counts.iter().fold(0, |sum: usize, &count| sum.saturating_add(count));
                Self::Rows(total).among(n_rows, has_weightless)
            }
            Self::Rows(count) => {
                ensure_option!(
                    (1..=n_rows).contains(&count),
                    "size",
                    "is {count}, but the table has {}; ask for 1 to {n_rows}, or for a fraction",
                    counted(n_rows, if has_weightless { "weighted row" } else { "row" })
                );
                Ok(count)
            }
            Self::Fraction(share) => {
                ensure_option!(
                    share > 0.0 && share <= 1.0,
                    "size",
                    "is {share:?}, but a fraction is above 0 and at most 1; for a number of rows \
                     pass an integer"
                );
                Ok(((share * n_rows as f64).round() as usize).max(1))
            }
        }
    }
}

/// Options of [`select_representatives`](super::select_representatives).
#[derive(Debug, Clone, PartialEq)]
pub struct RepresentativeOptions {
    /// By default it is read from the similarity's eigenvalues, from 2 to 50. With a size, none are
    /// then sought, and the table counts as one.
    pub n_clusters: Option<usize>,
    /// Choose exactly this many rows, the kept ones included, in place of the clusters' cores.
    pub size: Option<SubsetSize>,
    /// With a size, what the rows are chosen for.
    pub objective: Objective,
    /// With a size, the rows that were chosen before. The others are chosen to go with them.
    pub keep: Vec<usize>,
    /// With a size, each row's stratum as a code from 0. Each stratum gets its share of the size.
    pub stratify: Option<Vec<usize>>,
    /// With a size, how many rows each one counts for. A row of weight 0 is chosen only if it is kept.
    pub sample_weight: Option<Vec<f64>>,
    /// Summarised for each group in the result's traits. It plays no part in the choice.
    pub target: Option<TraitTarget>,
    /// What makes two rows neighbours.
    pub metric: Affinity,
    /// The landmarks that each row is tied to. By default 10, and fewer if clusters are small.
    pub n_neighbors: Option<usize>,
    /// The size of the sample that clusters are fitted on. Far groups that it misses are added.
    pub max_landmarks: usize,
    /// Whether to bring the columns to one spread.
    pub standardize: Standardize,
    /// The most updates of each factorisation. Reaching it is normal.
    pub max_iter: usize,
    /// A factorisation ends when an update changes it by at most this share of its norm.
    pub tol: f64,
    /// Seeds the sample and the eigenvectors.
    pub random_state: u64,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for RepresentativeOptions {
    fn default() -> Self {
        Self {
            n_clusters: None,
            size: None,
            objective: Objective::Typical,
            keep: Vec::new(),
            stratify: None,
            sample_weight: None,
            target: None,
            metric: Affinity::Euclidean,
            n_neighbors: None,
            max_landmarks: LANDMARKS,
            standardize: Standardize::Auto,
            max_iter: 500,
            tol: 1e-5,
            random_state: 0,
            nan_policy: NanPolicy::Use,
            _non_exhaustive: Default::default(),
        }
    }
}

impl RepresentativeOptions {
    /// The checks that need only the table's number of rows.
    pub(super) fn check(&self, n_rows: usize) -> Result<()> {
        self.stop()?;
        let ranges = [
            ("n_clusters", self.n_clusters, 1, MAX_CLUSTERS),
            ("n_neighbors", self.n_neighbors, 2, MAX_NEIGHBORS),
            (
                "max_landmarks",
                Some(self.max_landmarks),
                self.n_clusters.unwrap_or(1),
                MAX_LANDMARKS,
            ),
        ];
        for (name, value, least, most) in ranges {
            let value = value.unwrap_or(least);
            let within = (least..=most).contains(&value);
            ensure_option!(within, name, "must be from {least} to {most}, not {value}");
        }
        ensure_option!(
            self.size.is_none() || !self.metric.is_matrix(),
            "size",
            "needs the rows themselves, which a precomputed matrix lacks; pass the table of \
             samples, or leave size unset"
        );
        ensure_option!(
            self.standardize != Standardize::Always || self.metric == Affinity::Euclidean,
            "standardize",
            "cannot be True with the {} metric; rescale the columns yourself beforehand",
            self.metric.name()
        );
        self.check_subset(n_rows)
    }

    fn check_subset(&self, n_rows: usize) -> Result<()> {
        let given = [
            ("objective", self.objective != Objective::Typical),
            ("keep", !self.keep.is_empty()),
            ("stratify", self.stratify.is_some()),
            ("sample_weight", self.sample_weight.is_some()),
        ];
        for (name, is_given) in given {
            ensure_option!(
                !is_given || self.size.is_some(),
                name,
                "is for a subset; pass a size too"
            );
        }
        ensure_option!(
            self.n_clusters.is_none() || self.objective == Objective::Typical,
            "n_clusters",
            "guides only the typical objective; leave it out, or stratify by the clusters' labels"
        );
        ensure_option!(
            self.stratify.is_some() || !matches!(self.size, Some(SubsetSize::PerStratum(_))),
            "size",
            "is given for each stratum, so it needs stratify"
        );
        let last = self.keep.iter().max().filter(|&&row| row >= n_rows);
        let rows = counted(n_rows, "row");
        ensure_option!(
            last.is_none(),
            "keep",
            "has row {}, but the table has {rows}; pass positions, counted from 0",
            last.unwrap_or(&0)
        );
        if let Some(codes) = &self.stratify {
            let values = counted(codes.len(), "value");
            ensure_option!(
                codes.len() == n_rows,
                "stratify",
                "has {values} and the table has {rows}; pass one label per row"
            );
            let are_codes = codes.iter().all(|&code| code <= n_rows.max(1 << 16));
            ensure_option!(are_codes, "stratify", "must code the strata as 0, 1, 2, ...");
        }
        self.target.iter().try_for_each(|target| target.check(n_rows))
    }

    pub(super) fn preparation(&self) -> Preparation {
        let metric =
            if self.metric == Affinity::Cosine { Metric::Cosine } else { Metric::Euclidean };
        Preparation { metric, standardize: self.standardize, nan_policy: self.nan_policy }
    }

    pub(super) fn stop(&self) -> Result<Stop> {
        Stop::checked(self.max_iter, self.tol)
    }

    pub(super) fn neighbors_among(&self, n_landmarks: usize) -> usize {
        let usual = usual_neighbors(n_landmarks, self.n_clusters);
        self.n_neighbors.unwrap_or(usual).min(n_landmarks)
    }
}
