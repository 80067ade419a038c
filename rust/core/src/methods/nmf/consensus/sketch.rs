//! A warm start that all runs share: the table's projection on its leading singular vectors
//! (Erichson and others, 2018). An iteration on it costs a small part of one on the table.

use ndarray::Array2;

use crate::base::buffer;
use crate::kernels::linalg::{Effort, leading_eigenpairs};
use crate::kernels::panels::{Panel, cross_product, padded, tall_product};
use crate::methods::fuzzy::Stop;
use crate::methods::nmf::cells::Components;
use crate::methods::nmf::iterate::descend;
use crate::methods::nmf::model::Model;
use crate::methods::nmf::nndsvd::{Gram, project};
use crate::methods::nmf::pass::Weighted;
use crate::methods::nmf::source::{Source, Totals};
use crate::methods::nmf::start::Factors;
use crate::methods::nmf::sums::{FactorPass, FactorSums};
use crate::methods::nmf::units::Units;
use crate::methods::nmf::{NmfLoss, NmfOptions};
use crate::{Context, Result};

/// `X ≈ scores · basisᵀ`.
pub(super) struct Sketch {
    scores: Array2<f32>,
    /// A row per column of the table. Its columns are orthonormal.
    basis: Panel<f64>,
    /// Those of the table.
    totals: Totals,
    /// Half of the squares that the projection leaves out.
    left_out: f64,
}

impl Sketch {
    /// None where the loss has no such short cut, or the table is too small for it to pay.
    pub fn new(
        source: &Source<f32>,
        rank: usize,
        options: &NmfOptions,
        context: &Context,
    ) -> Result<Option<Self>> {
        let (totals, (n_rows, width)) = (source.totals, source.totals.shape);
        let size = padded::<f32>(2 * rank);
        // A sparse entry takes about as long as four dense ones.
        let pass = totals.stored * if source.is_dense() { 1 } else { 4 };
        let pays = 4 * (n_rows + width) * size <= pass && 2 * size <= n_rows.min(width);
        if !(pays && options.uses_hals() && totals.missing == 0 && options.tol > 0.0) {
            return Ok(None);
        }
        let effort = Effort { spare: 0, tol: 1e-6, max_products: 8 };
        let eigen = leading_eigenpairs(&Gram(source), size, effort, options.random_state, context)?;
        let basis = Panel::from_view(eigen.vectors.t())?;
        let projected = project(source, &basis, context)?;
        let mut scores = buffer::matrix(n_rows, size)?;
        for (i, mut row) in scores.rows_mut().into_iter().enumerate() {
            row.iter_mut().enumerate().for_each(|(j, x)| *x = projected.get(i, j));
        }
        let left_out = 0.5 * (totals.squares - eigen.values.iter().sum::<f64>()).max(0.0);
        Ok(Some(Self { scores, basis, totals, left_out }))
    }

    /// The `factors`, fitted to the projection.
    pub fn fit(
        &self,
        (weights, components): Factors<f32>,
        (options, units): (&NmfOptions, Units),
        context: &Context,
    ) -> Result<Factors<f32>> {
        let (shape, stored) = (self.scores.dim(), self.scores.len());
        let source =
            Source::with_totals((&self.scores).into(), 0, Totals { shape, stored, ..self.totals });
        let model =
            Model::new(options, weights.shape().1, Totals { stored, ..self.totals }, units, true);
        let mut rows = Projected { sketch: self, rows: Weighted::new(&source, model, weights) };
        let stop = Stop { max_iter: options.max_iter, tol: options.tol };
        let components = descend(&mut rows, components, &model, stop, context)?.components;
        Ok((rows.rows.weights, components))
    }
}

/// The scores with their weights. The components meet them through the basis.
struct Projected<'a> {
    sketch: &'a Sketch,
    rows: Weighted<'a, f32>,
}

impl FactorPass for Projected<'_> {
    fn sweep(
        &mut self,
        components: &Panel<f64>,
        momentum: f64,
        context: &Context,
    ) -> Result<FactorSums> {
        let basis = &self.sketch.basis;
        let inside = cross_product(basis, components, context)?;
        let gram = cross_product(components, components, context)?;
        let fixed = Components { gram, ..Components::new(&inside, self.rows.source, context)? };
        let sums = self.rows.sweep_against(&fixed, momentum, context)?;
        let mut cross = Panel::zeros(components.n_rows(), components.n_columns())?;
        tall_product(&mut cross, basis.view(), &sums.cross, context)?;
        Ok(FactorSums { cross, ..sums })
    }

    /// The residual within the basis, and the parts of the product and of the table outside it.
    fn misfit(&self, components: &Panel<f64>, loss: NmfLoss, context: &Context) -> Result<f64> {
        let inside = cross_product(&self.sketch.basis, components, context)?;
        let of_weights = self.rows.weights.moments(context)?.gram.converted::<f64>()?;
        let squares = |h| cross_product(h, h, context).map(|gram| gram.inner_product(&of_weights));
        let outside = 0.5 * (squares(components)? - squares(&inside)?).max(0.0);
        Ok(self.rows.misfit(&inside, loss, context)? + outside + self.sketch.left_out)
    }
}
