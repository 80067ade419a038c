//! One pass over the rows: each tile's weights are updated and then added to the sums for the
//! components, so the matrix is read once per iteration.

use std::sync::{Mutex, PoisonError};

use super::NmfLoss;
use super::cells::{Cells, Components, Room};
use super::model::Model;
use super::source::Source;
use super::sums::{Ending, FactorPass, FactorSums, FinalPass};
use super::units::{Units, finished};
use super::update::{Update, extrapolate};
use super::weights::{Weights, clear_past};
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::{Panel, TILE};
use crate::{Context, Float, Result};

/// Rows in memory, with their weights.
pub(super) struct Weighted<'a, F> {
    pub source: &'a Source<'a, F>,
    pub model: Model,
    pub weights: Weights<F>,
    /// The weights before extrapolation, once there has been any.
    pub last: Option<Weights<F>>,
    /// The sums of earlier stripes. Fresh pages would cost as much as a sparse stripe's work.
    spare_sums: Mutex<Vec<FactorSums<F>>>,
}

impl<'a, F> Weighted<'a, F> {
    pub fn new(source: &'a Source<'a, F>, model: Model, weights: Weights<F>) -> Self {
        Self { source, model, weights, last: None, spare_sums: Mutex::default() }
    }
}

/// A worker's room for one tile.
pub(super) struct Worker<F> {
    numerators: Panel<F>,
    spare: Panel<F>,
    room: Room<F>,
}

impl<F: Float> Worker<F> {
    /// Comes with room for rows that have to be staged.
    pub fn new(source: &Source<F>, rank: usize) -> Result<(Self, Vec<F>)> {
        let (numerators, spare) = (Panel::zeros(rank, TILE)?, Panel::zeros(rank, TILE)?);
        Ok((Self { numerators, spare, room: Room::new(source, rank)? }, Vec::new()))
    }

    /// Sets the numerators. They depend on the `weights` only if the model predicts.
    pub fn project(
        &mut self,
        cells: Cells<F>,
        weights: &[F],
        (model, operand): (&Model, &Panel<F>),
    ) -> Result<()> {
        let (target, by_row) = target(cells, weights, (model, operand), &mut self.room)?;
        target.project(self.numerators.values_mut(), operand, by_row);
        Ok(())
    }

    pub fn update(&mut self, update: &Update<F>, weights: &mut [F], n_rows: usize) {
        update.apply(weights, self.numerators.values(), self.spare.values_mut());
        clear_past(weights, n_rows);
    }
}

/// What stands for the matrix in an update, and the rest of the room. A missing cell takes its
/// prediction, which bounds the loss from above and meets it at the present factors.
fn target<'s, F: Float>(
    cells: Cells<'s, F>,
    weights: &[F],
    (model, operand): (&Model, &Panel<F>),
    Room { rows, cells: buffer }: &'s mut Room<F>,
) -> Result<(Cells<'s, F>, &'s mut Panel<F>)> {
    if !model.predicts() {
        return Ok((cells, rows));
    }
    let predicted = cells.predict(weights, operand, rows, buffer)?;
    Ok(match model.loss {
        NmfLoss::Frobenius => (cells.filled(predicted), rows),
        NmfLoss::KullbackLeibler => (cells.ratios(predicted), rows),
    })
}

impl<F: Float> Weighted<'_, F> {
    /// [`FactorPass::sweep`], for components that are ready for it.
    pub fn sweep_against(
        &mut self,
        components: &Components<F>,
        momentum: f64,
        context: &Context,
    ) -> Result<FactorSums> {
        let Self { source, model, weights, last, .. } = self;
        let spare_sums = || self.spare_sums.lock().unwrap_or_else(PoisonError::into_inner);
        let (n_rows, rank) = (source.totals.shape.0, components.totals.len());
        let update = Update::new(model.weights, model.floor, &components.gram, &components.totals)?;
        // The first sweep has no momentum, and fills these in.
        if model.extrapolates && last.is_none() {
            *last = Some(Weights::zeros(n_rows, rank)?);
        }
        let ((step, context), fixed) = (source.plan(rank, context), (&*model, &components.operand));
        let lasts = last.iter_mut().flat_map(|last| last.values_mut().chunks_mut(step * rank));
        let lasts = lasts.map(Some).chain(std::iter::repeat_with(|| None));
        let mut total = FactorSums::zeros(source.sums_shape(rank), rank)?;
        context.merge_in_order(
            blocks(n_rows, step).zip(weights.values_mut().chunks_mut(step * rank).zip(lasts)),
            || Worker::new(source, rank),
            |(worker, staged), (stripe, (weights, mut last))| {
                let spare = spare_sums().pop();
                let mut sums = spare.map_or_else(
                    || FactorSums::zeros(source.sums_shape(rank), rank),
                    |sums| Ok(sums.cleared()),
                )?;
                source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                    let entries = place.start * rank..(place.start + TILE) * rank;
                    let (weights, next) = weights[entries.start..].split_at_mut(entries.len());
                    worker.project(cells, weights, fixed)?;
                    worker.update(&update, weights, place.len());
                    if let Some(last) = &mut last {
                        extrapolate(weights, &mut last[entries], momentum, model.loss);
                    }
                    let (target, by_row) = target(cells, weights, fixed, &mut worker.room)?;
                    target.accumulate(&mut sums.cross, weights, by_row);
                    sums.add_weights(weights, next, model.needs_totals());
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
}

impl<F: Float> FactorPass for Weighted<'_, F> {
    fn sweep(
        &mut self,
        components: &Panel<f64>,
        momentum: f64,
        context: &Context,
    ) -> Result<FactorSums> {
        self.sweep_against(&Components::new(components, self.source, context)?, momentum, context)
    }

    fn misfit(&self, components: &Panel<f64>, loss: NmfLoss, context: &Context) -> Result<f64> {
        let (source, rank) = (self.source, components.n_columns());
        let components = Components::new(components, source, context)?;
        let ((step, context), mut total) = (source.plan(rank, context), 0.0);
        context.merge_in_order(
            blocks(source.totals.shape.0, step).zip(self.weights.values().chunks(step * rank)),
            || Ok((Room::new(source, rank)?, Vec::new())),
            |(room, staged), (stripe, weights)| {
                let mut sum = 0.0;
                source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                    let weights = &weights[place.start * rank..][..TILE * rank];
                    sum += cells.loss(loss, weights, &components, room)?;
                    Ok(())
                })?;
                Ok(sum)
            },
            |part| total += part,
        )?;
        // Rounding can take a near-exact fit below zero. NaN must get through.
        Ok(if total < 0.0 { 0.0 } else { total })
    }
}

impl<F: Float> FinalPass for Weighted<'_, F> {
    fn end(
        &mut self,
        components: &Panel<f64>,
        tol: Option<f64>,
        units: Units,
        context: &Context,
    ) -> Result<Ending> {
        self.last = None;
        tol.map_or(Ok(()), |tol| self.settle(components, tol, context))?;
        let misfit = self.misfit(components, NmfLoss::Frobenius, context)?;
        let loss = match self.model.loss {
            NmfLoss::Frobenius => misfit,
            other => self.misfit(components, other, context)?,
        };
        let mut weights = std::mem::replace(&mut self.weights, Weights::zeros(0, 1)?);
        let mut largest = vec![[F::of(0.0); TILE]; components.n_columns()];
        weights.for_tiles(context, |_, tile| {
            let pairs = largest.as_flattened_mut().iter_mut().zip(tile.as_flattened());
            vectorized!(_ => for (most, &x) in pairs { *most = if x > *most { x } else { *most } });
        })?;
        let largest: Vec<_> = largest
            .iter()
            .map(|lanes| lanes.iter().map(|x| x.wide()).fold(0.0, f64::max))
            .collect();
        let (weights, floor) = (weights.into_rows(context)?, self.model.floor);
        let weights = finished(weights, largest.len(), units.weights(), floor, context)?;
        Ok(Ending { weights, largest, misfit, loss })
    }
}
