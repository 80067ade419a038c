//! The options of fuzzy c-means.

use ndarray::Array2;

use crate::NanPolicy;

/// Options of [`fuzzy_cmeans`](super::fuzzy_cmeans).
#[derive(Debug, Clone, PartialEq)]
pub struct FuzzyOptions {
    /// Above 1 and at most 10. By default, the largest of 2, 1.5, 1.25, … that keeps the centres apart.
    pub fuzziness: Option<f64>,
    /// Starting centres, a row each. By default those of the best of `n_init` runs of k-means.
    pub init: Option<Array2<f64>>,
    /// Runs of k-means from k-means++ seeds. By default 10, and down to 3 on large input.
    pub n_init: Option<usize>,
    /// How much each row counts.
    pub sample_weight: Option<Vec<f64>>,
    /// The most iterations to make.
    pub max_iter: usize,
    /// Ends when no centre moves by more than this share of the root mean square distance from a row
    /// to its nearest centre.
    pub tol: f64,
    /// Seeds k-means++.
    pub random_state: u64,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for FuzzyOptions {
    fn default() -> Self {
        Self {
            fuzziness: None,
            init: None,
            n_init: None,
            sample_weight: None,
            max_iter: 500,
            tol: 1e-4,
            random_state: 0,
            nan_policy: NanPolicy::Raise,
            _non_exhaustive: Default::default(),
        }
    }
}

/// Options of [`fuzzy_memberships`](super::fuzzy_memberships).
#[derive(Debug, Clone, PartialEq)]
pub struct MembershipOptions {
    /// The fuzziness of the fit that gave the centres.
    pub fuzziness: f64,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for MembershipOptions {
    fn default() -> Self {
        Self { fuzziness: 2.0, nan_policy: NanPolicy::Raise, _non_exhaustive: Default::default() }
    }
}
