//! The problem and its solver, in working units.

use super::source::Totals;
use super::units::Units;
use super::{NmfLoss, NmfOptions, NmfSolver};
use crate::Result;
use crate::base::error::ensure_option;

const MAX_SWEEPS: usize = 16;

/// The penalty on one factor: `l1·Σz + ½·l2·Σz²`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

impl Penalty {
    pub fn of(&self, sum: f64, squares: f64) -> f64 {
        self.l1 * sum + 0.5 * self.l2 * squares
    }
}

/// How one factor is updated while the other is fixed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    /// Sweeps of exact coordinate steps on the Frobenius loss.
    Hals { sweeps: usize },
    /// A multiplicative step on the Frobenius loss.
    Frobenius,
    /// A multiplicative step on the Kullback-Leibler loss.
    KullbackLeibler,
}

/// One factor's part of the model.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Side {
    pub rule: Rule,
    pub penalty: Penalty,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Model {
    pub loss: NmfLoss,
    pub weights: Side,
    pub components: Side,
    pub extrapolates: bool,
    pub totals: Totals,
    /// Multiplicative entries stay at or above this, since smaller ones take too long to recover.
    /// HALS turns smaller ones to zero, since subnormals are slow.
    pub floor: f64,
    /// The relative rounding error of a pass.
    pub epsilon: f64,
}

impl Model {
    pub fn check(options: &NmfOptions) -> Result<()> {
        for (name, pair) in [("l1", options.l1), ("l2", options.l2)] {
            for value in <[f64; 2]>::from(pair) {
                ensure_option!(
                    value >= 0.0 && value.is_finite(),
                    name,
                    "must be finite and not negative, not {value}"
                );
            }
        }
        ensure_option!(
            options.solver != NmfSolver::Hals || options.loss == NmfLoss::Frobenius,
            "solver",
            "\"hals\" fits the Frobenius loss only; leave solver unset"
        );
        Ok(())
    }

    pub fn new(
        options: &NmfOptions,
        rank: usize,
        totals: Totals,
        units: Units,
        single: bool,
    ) -> Self {
        // Sweeps are worth repeating while they cost less than the pass that prepares them.
        let rule = |lines: usize| match (options.loss, options.solver) {
            (NmfLoss::KullbackLeibler, _) => Rule::KullbackLeibler,
            (_, NmfSolver::Multiplicative) => Rule::Frobenius,
            _ => Rule::Hals { sweeps: (2 + totals.stored / lines / rank / 4).min(MAX_SWEEPS) },
        };
        // A larger penalty could overflow, and this one already makes the factor zero.
        let ample = if single { 1e18 } else { 1e100 };
        let scaled = |value: f64, exponent: i32| libm::scalbn(value, exponent).min(ample);
        let loss = units.loss(options.loss);
        let side = |lines: usize, l1: f64, l2: f64, unit: i32| Side {
            rule: rule(lines),
            penalty: Penalty { l1: scaled(l1, loss - unit), l2: scaled(l2, loss - 2 * unit) },
        };
        Self {
            loss: options.loss,
            weights: side(totals.shape.0, options.l1.0, options.l2.0, units.weights()),
            components: side(totals.shape.1, options.l1.1, options.l2.1, units.components),
            extrapolates: options.solver != NmfSolver::Multiplicative,
            totals,
            floor: if single || !options.uses_hals() { (1e-17f32).into() } else { 1e-100 },
            epsilon: if single { f32::EPSILON.into() } else { f64::EPSILON },
        }
    }

    /// Whether anything reads the sums of the weights.
    pub fn needs_totals(&self) -> bool {
        self.loss == NmfLoss::KullbackLeibler || self.weights.penalty.l1 > 0.0
    }

    /// Whether an update needs the factors' product.
    pub fn predicts(&self) -> bool {
        self.loss == NmfLoss::KullbackLeibler || self.totals.missing > 0
    }
}
