//! The iteration of NMF, apart from its pass over the rows.

use super::NmfLoss;
use super::input::check_unchanged;
use super::model::{Model, Rule};
use super::sums::{FactorPass, FactorSums};
use super::update::{Update, extrapolate};
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::kernels::panels::{Panel, Strided, TILE, cross_product, transpose};
use crate::methods::fuzzy::Stop;
use crate::{Context, Result};

/// Iterations over which progress is judged, since extrapolation makes single ones uneven.
const WINDOW: usize = 10;
/// Fewer are enough if all of them together made no more progress than each may.
const SHORT_WINDOW: usize = 4;
/// The expanded loss is trusted above this many rounding errors of its terms.
const TRUSTED_ROUNDINGS: f64 = 2000.0;

/// Where the iteration ended. The weights stay with the rows.
pub(crate) struct Descent {
    /// A row per column of the matrix.
    pub components: Panel<f64>,
    /// The loss after each iteration, with penalties.
    pub losses: Vec<f64>,
    pub converged: bool,
}

/// The extrapolation of Ang and Gillis: it grows while the loss falls, and shrinks when it rises.
struct Momentum {
    value: f64,
    ceiling: f64,
}

impl Momentum {
    fn adapt(&mut self, improved: bool) {
        if improved {
            self.value = self.ceiling.min(1.01 * self.value);
            self.ceiling = (1.005 * self.ceiling).min(1.0);
        } else {
            (self.ceiling, self.value) = (self.value, self.value / 1.5);
        }
    }
}

pub(crate) fn descend(
    rows: &mut dyn FactorPass,
    mut components: Panel<f64>,
    model: &Model,
    stop: Stop,
    context: &Context,
) -> Result<Descent> {
    let mut momentum = Momentum { value: 0.5, ceiling: 1.0 };
    let mut last = model.extrapolates.then(|| components.converted::<f64>()).transpose()?;
    let (mut losses, stage) = (Vec::new(), context.stage("factorising", stop.max_iter));
    loop {
        // The step away from the start says nothing about the way ahead.
        let push = if losses.is_empty() { 0.0 } else { momentum.value };
        let sums = rows.sweep(&components, push, context)?;
        if sums.gram.inner_product(&sums.gram).is_finite() && !model.predicts() {
            check_unchanged(sums.cross.inner_product(&sums.cross))?;
        }
        update_components(&mut components, &sums, model, context)?;
        let loss = loss_after_update(rows, &components, &sums, model, context)?;
        ensure_input!(
            loss.is_finite(),
            "the factors overflowed; start from factors whose product is about as large as the table"
        );
        let improved = losses.last().is_none_or(|&before| loss <= before);
        buffer::reserve(&mut losses, 1)?;
        losses.push(loss);
        stage.advance(1)?;
        // An error of `tol` is no reason to stop: one huge cell can dwarf all that is left to fit.
        let (error, exact) = (error_of(loss, model), stop.tol.powi(2).max(model.epsilon));
        let finished =
            stop.tol > 0.0 && (error <= exact || (improved && has_stalled(&losses, stop.tol)));
        if finished || losses.len() == stop.max_iter {
            let converged = finished || error < stop.tol;
            return Ok(Descent { components, losses, converged });
        }
        if let Some(last) = &mut last {
            let push = if improved { push } else { 0.0 };
            extrapolate(components.values_mut(), last.values_mut(), push, model.loss);
            momentum.adapt(improved);
        }
    }
}

/// Whether the loss has been level for a window. Rounding can keep it from ever being so, and then
/// it is enough that three windows have not bettered it.
fn has_stalled(losses: &[f64], tol: f64) -> bool {
    let last = |count: usize| &losses[losses.len().saturating_sub(count)..];
    let least = |losses: &[f64]| losses.iter().copied().fold(f64::INFINITY, f64::min);
    let loss = losses[losses.len() - 1];
    let slight = WINDOW as f64 * tol * loss;
    let is_level = |count: usize, within: f64| {
        losses.len() > count && last(count + 1).iter().all(|x| (x - loss).abs() <= within)
    };
    let level = is_level(WINDOW, slight) || is_level(SHORT_WINDOW, tol * loss);
    let (recent, longer) = (last(3 * WINDOW), last(6 * WINDOW));
    let best_before = least(&longer[..longer.len() - recent.len()]);
    level || (best_before - least(recent) <= slight && loss <= 1.001 * least(longer))
}

/// The relative error that a loss stands for.
fn error_of(loss: f64, model: &Model) -> f64 {
    let size = match model.loss {
        NmfLoss::Frobenius => model.totals.squares,
        NmfLoss::KullbackLeibler => model.totals.sum,
    };
    (2.0 * loss / size).sqrt()
}

fn update_components(
    components: &mut Panel<f64>,
    sums: &FactorSums,
    model: &Model,
    context: &Context,
) -> Result<()> {
    let (rank, stride) = (components.n_columns(), components.stride());
    let update = Update::new(model.components, model.floor, &sums.gram, sums.totals.row(0))?;
    let sweeps = if let Rule::Hals { sweeps } = model.components.rule { sweeps } else { 1 };
    let context = context.for_work(components.n_rows() * rank * (rank + 16) * sweeps.max(4) / 64);
    let lanes = || Panel::zeros(rank, TILE);
    let tiles = components.values_mut().chunks_mut(TILE * stride);
    context
        .fold(
            tiles.zip(sums.cross.values().chunks(TILE * stride)),
            || Ok([lanes()?, lanes()?, lanes()?]),
            |[factor, numerators, spare], (tile, sums)| {
                let shape = (tile.len() / stride, rank);
                transpose(factor.values_mut(), TILE, Strided::new(tile, shape, stride));
                transpose(numerators.values_mut(), TILE, Strided::new(sums, shape, stride));
                update.apply(factor.values_mut(), numerators.values(), spare.values_mut());
                transpose(tile, stride, factor.view().columns(0..shape.0));
                Ok(())
            },
        )
        .map(drop)
}

/// From the sums where they give it, which saves a pass, and otherwise from the residual.
fn loss_after_update(
    rows: &dyn FactorPass,
    components: &Panel<f64>,
    sums: &FactorSums,
    model: &Model,
    context: &Context,
) -> Result<f64> {
    let gram = cross_product(components, components, context)?;
    let half_squares = 0.5 * model.totals.squares;
    let expanded =
        half_squares - sums.cross.inner_product(components) + 0.5 * sums.gram.inner_product(&gram);
    let trusted = !model.predicts() && expanded > TRUSTED_ROUNDINGS * model.epsilon * half_squares;
    let misfit = if trusted { expanded } else { rows.misfit(components, model.loss, context)? };
    let trace = |gram: &Panel<f64>| (0..gram.n_rows()).map(|j| gram.row(j)[j]).sum();
    let penalty = model.components.penalty;
    let total = if penalty.l1 > 0.0 { components.values().iter().sum() } else { 0.0 };
    let of_weights = model.weights.penalty.of(sums.totals.row(0).iter().sum(), trace(&sums.gram));
    Ok(misfit + of_weights + penalty.of(total, trace(&gram)))
}
