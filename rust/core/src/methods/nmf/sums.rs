//! What the iteration asks of the rows, and the sums that it gets back.

use super::NmfLoss;
use super::units::Units;
use super::weights::by_component;
use crate::kernels::panels::{Panel, TILE, Write, row_products};
use crate::{Context, Float, FloatMatrix, Result};

/// Sums over rows, with `W` the weights. Those of row chunks merge.
#[derive(Debug)]
pub(crate) struct FactorSums<F = f64> {
    /// `XᵀW`, or for Kullback-Leibler `(X / WH)ᵀW`.
    pub cross: Panel<F>,
    /// `WᵀW`.
    pub gram: Panel<F>,
    /// One row: the sum of each column of `W`, if the model needs it.
    pub totals: Panel<F>,
}

impl<F: Float> FactorSums<F> {
    pub(super) fn zeros((rows, columns): (usize, usize), rank: usize) -> Result<Self> {
        let (cross, gram) = (Panel::zeros(rows, columns)?, Panel::zeros(rank, rank)?);
        Ok(Self { cross, gram, totals: Panel::zeros(1, rank)? })
    }

    pub(super) fn cleared(mut self) -> Self {
        for panel in [&mut self.cross, &mut self.gram, &mut self.totals] {
            panel.values_mut().fill(F::of(0.0));
        }
        self
    }

    /// Adds the sums over a tile of weights alone, and fetches the start of those that come `next`.
    pub(super) fn add_weights(&mut self, weights: &[F], next: &[F], with_totals: bool) {
        let (lines, stride) = (by_component(weights), self.gram.stride());
        let fetching = lines.fetching(&next[..next.len().min(weights.len())]);
        row_products((self.gram.values_mut(), stride), Write::Add, lines, fetching);
        if with_totals {
            let ones = [F::of(1.0); TILE];
            row_products(
                (self.totals.values_mut(), stride),
                Write::Add,
                by_component(&ones),
                lines,
            );
        }
    }
}

impl FactorSums {
    pub fn merge<F: Float>(&mut self, other: &FactorSums<F>) {
        self.cross.add(&other.cross);
        self.gram.add(&other.gram);
        self.totals.add(&other.totals);
    }
}

/// All that the iteration asks of the rows and their weights, wherever they are.
/// Components have a row per column of the matrix.
pub(crate) trait FactorPass {
    /// Updates the weights, moves them on by `momentum` times their step, and sums over them.
    fn sweep(
        &mut self,
        components: &Panel<f64>,
        momentum: f64,
        context: &Context,
    ) -> Result<FactorSums>;

    /// The loss of the present weights, from the residual and without penalties.
    fn misfit(&self, components: &Panel<f64>, loss: NmfLoss, context: &Context) -> Result<f64>;
}

/// Rows whose weights are the result.
pub(crate) trait FinalPass: FactorPass {
    /// Settles the weights if there is a `tol`, and gives them up.
    fn end(
        &mut self,
        components: &Panel<f64>,
        tol: Option<f64>,
        units: Units,
        context: &Context,
    ) -> Result<Ending>;
}

pub(crate) struct Ending {
    /// In the user's units.
    pub weights: FloatMatrix,
    /// Each component's largest weight, in working units as the losses are.
    pub largest: Vec<f64>,
    /// The Frobenius loss.
    pub misfit: f64,
    /// The model's own loss, without penalties.
    pub loss: f64,
}
