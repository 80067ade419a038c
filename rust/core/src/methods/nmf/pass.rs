//! One pass over the rows: each tile's weights are updated and then added to the sums for the
//! components, so the matrix is read once per iteration.

use std::sync::{Mutex, PoisonError};

use super::NmfLoss;
use super::cells::{Cells, Components};
use super::model::Model;
use super::source::Source;
use super::units::{Units, finished};
use super::update::{Lanes, Update, extrapolate};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::panels::{Panel, Strided, TILE, Write, multiply};
use crate::{Context, Float, FloatMatrix, Result};

/// Sums over rows, with `W` the weights. Those of row chunks merge.
#[derive(Debug)]
pub(crate) struct FactorSums<F = f64> {
    /// `XᵀW`, or for Kullback-Leibler `(X / WH)ᵀW`.
    pub cross: Panel<F>,
    /// `WᵀW`.
    pub gram: Panel<F>,
    /// One row: the sum of each column of `W`.
    pub totals: Panel<F>,
}

impl<F: Float> FactorSums<F> {
    fn zeros((rows, columns): (usize, usize), rank: usize) -> Result<Self> {
        let (cross, gram) = (Panel::zeros(rows, columns)?, Panel::zeros(rank, rank)?);
        Ok(Self { cross, gram, totals: Panel::zeros(1, rank)? })
    }

    fn cleared(mut self) -> Self {
        for panel in [&mut self.cross, &mut self.gram, &mut self.totals] {
            panel.values_mut().fill(F::of(0.0));
        }
        self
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
    /// Each component's largest weight, and the Frobenius loss, in working units.
    pub largest: Vec<f64>,
    pub misfit: f64,
}

/// Rows in memory, with their weights.
pub(super) struct Weighted<'a, F> {
    pub source: &'a Source<'a, F>,
    pub model: Model,
    /// Row-major, without padding.
    pub weights: Vec<F>,
    /// The weights before extrapolation. Empty until it is needed.
    pub last: Vec<F>,
    /// The sums of earlier stripes. Fresh pages would cost as much as a sparse stripe's work.
    spare_sums: Mutex<Vec<FactorSums<F>>>,
}

impl<'a, F> Weighted<'a, F> {
    pub fn new(source: &'a Source<'a, F>, model: Model, weights: Vec<F>) -> Self {
        Self { source, model, weights, last: Vec::new(), spare_sums: Mutex::default() }
    }
}

/// A worker's room for one tile.
pub(super) struct Worker<F> {
    pub weights: Panel<F>,
    pub lanes: Lanes<F>,
    numerators: Panel<F>,
    predicted: Vec<F>,
}

impl<F: Float> Worker<F> {
    /// Comes with room for rows that have to be staged.
    pub fn new(rank: usize) -> Result<(Self, Vec<F>)> {
        let (weights, numerators) = (Panel::zeros(TILE, rank)?, Panel::zeros(TILE, rank)?);
        Ok((
            Self { weights, lanes: Lanes::new(rank)?, numerators, predicted: Vec::new() },
            Vec::new(),
        ))
    }

    pub fn take_weights(&mut self, weights: &[F]) {
        let rows = weights.chunks_exact(self.weights.n_columns()).enumerate();
        rows.for_each(|(i, row)| self.weights.row_mut(i).copy_from_slice(row));
    }

    /// Sets the numerators of the lanes. If the model predicts, it uses `self.weights`.
    pub fn project(
        &mut self,
        cells: Cells<F>,
        model: &Model,
        components: &Components<F>,
    ) -> Result<()> {
        let target = target(cells, model, &self.weights, components, &mut self.predicted)?;
        target.project(self.numerators.values_mut(), &components.tall);
        self.lanes.load_numerators(self.numerators.view().rows(0..cells.n_rows()));
        Ok(())
    }
}

/// What stands for the matrix in an update. A missing cell takes its prediction, which bounds the
/// loss from above and meets it at the present factors.
fn target<'s, F: Float>(
    cells: Cells<'s, F>,
    model: &Model,
    weights: &Panel<F>,
    components: &Components<F>,
    buffer: &'s mut Vec<F>,
) -> Result<Cells<'s, F>> {
    if !model.predicts() {
        return Ok(cells);
    }
    let predicted = cells.predict(weights, components, buffer)?;
    Ok(if model.loss == NmfLoss::Frobenius {
        cells.filled(predicted)
    } else {
        cells.ratios(predicted)
    })
}

impl<F: Float> FactorPass for Weighted<'_, F> {
    fn sweep(
        &mut self,
        components: &Panel<f64>,
        momentum: f64,
        context: &Context,
    ) -> Result<FactorSums> {
        let Self { source, model, weights, last, .. } = self;
        let spare_sums = || self.spare_sums.lock().unwrap_or_else(PoisonError::into_inner);
        let rank = components.n_columns();
        let components =
            Components::new(components, source.is_dense() && model.predicts(), context)?;
        let update = Update::new(model.weights, model.floor, &components.gram, &components.totals)?;
        if model.extrapolates && last.is_empty() {
            *last = buffer::collect(weights.iter().copied())?;
        }
        let (step, context) = source.plan(rank, context);
        let lasts = last.chunks_mut(step * rank).map(Some).chain(std::iter::repeat_with(|| None));
        let mut total = FactorSums::zeros(source.sums_shape(rank), rank)?;
        context.merge_in_order(
            blocks(source.totals.shape.0, step).zip(weights.chunks_mut(step * rank).zip(lasts)),
            || Worker::new(rank),
            |(worker, staged), (stripe, (weights, mut last))| {
                let spare = spare_sums().pop();
                let mut sums = spare.map_or_else(
                    || FactorSums::zeros(source.sums_shape(rank), rank),
                    |sums| Ok(sums.cleared()),
                )?;
                source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                    let entries = place.start * rank..place.end * rank;
                    let weights = &mut weights[entries.clone()];
                    if model.predicts() {
                        worker.take_weights(weights);
                    }
                    worker.lanes.load_factor(Strided::new(weights, (place.len(), rank), rank));
                    worker.project(cells, model, &components)?;
                    update.apply(&mut worker.lanes);
                    worker.lanes.store_factor(weights, rank, place.len());
                    if let Some(last) = &mut last {
                        extrapolate(weights, &mut last[entries], momentum, model.loss);
                    }
                    worker.take_weights(weights);
                    target(cells, model, &worker.weights, &components, &mut worker.predicted)?
                        .accumulate(&mut sums.cross, &worker.weights);
                    let (rows, stride) =
                        (worker.weights.view().rows(0..place.len()), sums.gram.stride());
                    multiply((sums.gram.values_mut(), stride), Write::Add, rows.t(), rows);
                    let one = [F::of(1.0); TILE];
                    let ones = Strided::new(&one, (1, place.len()), TILE);
                    multiply((sums.totals.values_mut(), stride), Write::Add, ones, rows);
                    Ok(())
                })?;
                Ok(sums)
            },
            |part| {
                total.merge(&part);
                spare_sums().push(part);
            },
        )?;
        Ok(FactorSums { cross: source.by_column(total.cross)?, ..total })
    }

    fn misfit(&self, components: &Panel<f64>, loss: NmfLoss, context: &Context) -> Result<f64> {
        let (source, rank) = (self.source, components.n_columns());
        let components = Components::new(components, source.is_dense(), context)?;
        let ((step, context), mut total) = (source.plan(rank, context), 0.0);
        context.merge_in_order(
            blocks(source.totals.shape.0, step).zip(self.weights.chunks(step * rank)),
            || Worker::new(rank),
            |(worker, staged), (stripe, weights)| {
                let mut sum = 0.0;
                source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                    worker.take_weights(&weights[place.start * rank..place.end * rank]);
                    sum += cells.loss(loss, &worker.weights, &components, &mut worker.predicted)?;
                    Ok(())
                })?;
                Ok(sum)
            },
            |part| total += part,
        )?;
        // Rounding can take a near-exact fit below zero. NaN must get through.
        Ok(if total < 0.0 { 0.0 } else { total })
    }

    fn end(
        &mut self,
        components: &Panel<f64>,
        tol: Option<f64>,
        units: Units,
        context: &Context,
    ) -> Result<Ending> {
        self.last = Vec::new();
        tol.map_or(Ok(()), |tol| self.settle(components, tol, context))?;
        let misfit = self.misfit(components, NmfLoss::Frobenius, context)?;
        let mut largest = vec![0.0f64; components.n_columns()];
        for row in self.weights.chunks_exact(largest.len()) {
            largest
                .iter_mut()
                .zip(row)
                .for_each(|(most, x)| *most = if x.wide() > *most { x.wide() } else { *most });
        }
        let weights = finished(
            std::mem::take(&mut self.weights),
            largest.len(),
            units.weights(),
            self.model.floor,
        )?;
        Ok(Ending { weights, largest, misfit })
    }
}
