//! The options of NMF.

use ndarray::Array2;

use crate::NanPolicy;
use crate::base::choice::choice;

choice! {
    /// What NMF lowers.
    pub enum NmfLoss for "loss" {
        /// Half the sum of squared errors.
        Frobenius = "frobenius",
        /// `Σ x·ln(x/p) − x + p` over cells `x` and their predictions `p`. It suits counts.
        KullbackLeibler = "kullback-leibler",
    }
}

choice! {
    /// How NMF lowers its loss.
    pub enum NmfSolver for "solver" {
        /// HALS for the Frobenius loss, and extrapolated multiplicative updates for Kullback-Leibler.
        Auto = "auto",
        /// Hierarchical alternating least squares, with extrapolation (Ang and Gillis, 2019).
        Hals = "hals",
        /// Lee and Seung's multiplicative updates, which never raise the loss.
        Multiplicative = "mu",
    }
}

choice! {
    /// Where NMF starts.
    pub enum NmfInit for "init" {
        /// The larger sign of each leading pair of singular vectors, with zeros filled in
        /// (Boutsidis and Gallopoulos, 2008).
        Nndsvda = "nndsvda",
        /// The same with its zeros, which favour sparse factors. Multiplicative updates cannot leave them.
        Nndsvd = "nndsvd",
        /// The same with small random values for its zeros.
        Nndsvdar = "nndsvdar",
        /// The memberships and centres of fuzzy c-means. The table must be dense and complete.
        Fcm = "fcm",
        /// Uniform random entries.
        Random = "random",
    }
}

/// Options of [`nmf`](super::nmf) and [`nmf_weights`](super::nmf_weights).
#[derive(Debug, Clone, PartialEq)]
pub struct NmfOptions {
    /// What to lower.
    pub loss: NmfLoss,
    /// How to lower it.
    pub solver: NmfSolver,
    /// Where to start, unless `start` is given.
    pub init: NmfInit,
    /// The weights and components to start from.
    pub start: Option<(Array2<f64>, Array2<f64>)>,
    /// Adds these multiples of the sum of the weights, and of the components, to the loss.
    pub l1: (f64, f64),
    /// Adds half of these multiples of the sum of squared weights, and of squared components.
    pub l2: (f64, f64),
    /// The highest rank to try, where the rank is to be chosen.
    pub max_components: usize,
    /// The most iterations to make.
    pub max_iter: usize,
    /// Ends when ten iterations have lowered the loss by less than this share each, or four by less
    /// than it in all. At 0, the result is that of exactly `max_iter` iterations.
    pub tol: f64,
    /// Seeds the start, the cells that are held out, and the sample that a tall table is first fitted on.
    pub random_state: u64,
    /// [`NanPolicy::Omit`] fits the cells that are there, and keeps every row.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl NmfOptions {
    pub(super) fn uses_hals(&self) -> bool {
        self.loss == NmfLoss::Frobenius && self.solver != NmfSolver::Multiplicative
    }
}

impl Default for NmfOptions {
    fn default() -> Self {
        Self {
            loss: NmfLoss::Frobenius,
            solver: NmfSolver::Auto,
            init: NmfInit::Nndsvda,
            start: None,
            l1: (0.0, 0.0),
            l2: (0.0, 0.0),
            max_components: 100,
            max_iter: 1000,
            tol: 2e-5,
            random_state: 0,
            nan_policy: NanPolicy::Raise,
            _non_exhaustive: Default::default(),
        }
    }
}
