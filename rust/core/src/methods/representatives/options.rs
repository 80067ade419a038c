//! The options of the choice of rows, and their limits.

use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::graph::{LANDMARKS, usual_neighbors};
use crate::methods::fuzzy::Stop;
use crate::{NanPolicy, Result, Standardize};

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

/// How many rows to choose.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SubsetSize {
    /// From 1 to the number of rows.
    Rows(usize),
    /// A share of the rows, above 0 and at most 1. It is rounded, to one row at least.
    Fraction(f64),
}

impl SubsetSize {
    pub(super) fn among(self, n_rows: usize) -> Result<usize> {
        match self {
            Self::Rows(count) => {
                ensure_option!(
                    (1..=n_rows).contains(&count),
                    "size",
                    "is {count}, but the table has {}; ask for 1 to {n_rows}, or for a fraction",
                    counted(n_rows, "complete row")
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
    /// Choose exactly this many rows that cover the table, in place of the clusters' cores.
    pub size: Option<SubsetSize>,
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
}

impl Default for RepresentativeOptions {
    fn default() -> Self {
        Self {
            n_clusters: None,
            size: None,
            metric: Affinity::Euclidean,
            n_neighbors: None,
            max_landmarks: LANDMARKS,
            standardize: Standardize::Auto,
            max_iter: 500,
            tol: 1e-5,
            random_state: 0,
            nan_policy: NanPolicy::Raise,
        }
    }
}

impl RepresentativeOptions {
    /// The checks that need no data.
    pub(super) fn check(&self) -> Result<()> {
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
        Ok(())
    }

    pub(super) fn stop(&self) -> Result<Stop> {
        Stop::checked(self.max_iter, self.tol)
    }

    pub(super) fn neighbors_among(&self, n_landmarks: usize) -> usize {
        let usual = usual_neighbors(n_landmarks, self.n_clusters);
        self.n_neighbors.unwrap_or(usual).min(n_landmarks)
    }
}
