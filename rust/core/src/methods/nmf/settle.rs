//! The best weights for fixed components. Each row ends by itself, so its neighbours do not matter.

use super::cells::Components;
use super::model::{Rule, Side};
use super::pass::{Weighted, Worker};
use super::update::Update;
use super::{NmfLoss, NmfOptions};
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::{Panel, TILE};
use crate::{Context, Float, Result};

const SWEEPS_PER_ROUND: usize = 4;
const MAX_ROUNDS: usize = 1000;

/// The change in a round at which weights are good enough to start from.
pub(super) const ROUGH: f64 = 1e-2;

/// The change in a round at which a row's weights have settled, unless less is asked for.
pub(super) const SETTLED: f64 = 2e-5;

pub(super) fn settling(options: &NmfOptions) -> f64 {
    options.tol.min(SETTLED)
}

impl<F: Float> Weighted<'_, F> {
    /// Updates each row's weights until a round changes them by at most `tol` of their norm.
    pub fn settle(&mut self, components: &Panel<f64>, tol: f64, context: &Context) -> Result<()> {
        let (source, model, rank) = (self.source, &self.model, components.n_columns());
        let components = Components::new(components, source, context)?;
        let rule = match model.loss {
            NmfLoss::Frobenius => Rule::Hals { sweeps: SWEEPS_PER_ROUND },
            NmfLoss::KullbackLeibler => Rule::KullbackLeibler,
        };
        let side = Side { rule, ..model.weights };
        let update = Update::new(side, model.floor, &components.gram, &components.totals)?;
        let (n_rows, squared_tol) =
            (source.totals.shape.0, F::of(tol.max(8.0 * model.epsilon).powi(2)));
        let stage = context.stage("settling the weights", n_rows);
        let (step, context) = source.plan(4 * rank, context);
        let step = if source.is_dense() { step } else { 2 * TILE };
        let new_state = || Ok((Worker::new(source, rank)?, Panel::zeros(rank, TILE)?));
        let stripes = blocks(n_rows, step).zip(self.weights.values_mut().chunks_mut(step * rank));
        context.fold(stripes, new_state, |((worker, staged), before), (stripe, weights)| {
            source.for_tiles((stripe.clone(), rank), staged, &context, |place, cells| {
                let weights = &mut weights[place.start * rank..][..TILE * rank];
                let before = before.values_mut();
                prepare(weights.as_chunks_mut().0, &components.totals, model.loss);
                let mut moving = [F::of(1.0); TILE];
                before.copy_from_slice(weights);
                for round in 0..MAX_ROUNDS {
                    if round == 0 || model.predicts() {
                        worker.project(cells, weights, (model, &components.operand))?;
                    }
                    worker.update(&update, weights, place.len());
                    if !vectorized!(_ => hold_settled(weights, before, &mut moving, squared_tol)) {
                        break;
                    }
                    context.check()?;
                }
                Ok(())
            })?;
            stage.advance(stripe.len())
        })?;
        Ok(())
    }
}

/// Clears the weights of empty components, which nothing would move. For multiplicative updates it
/// also lifts weights that have decayed too far to grow back in time.
fn prepare<F: Float>(tile: &mut [[F; TILE]], totals: &[f64], loss: NmfLoss) {
    const LEAST_SHARE: f64 = 1e-3;
    if loss == NmfLoss::KullbackLeibler {
        for lane in 0..TILE {
            let sum: f64 =
                tile.iter().zip(totals).map(|(line, total)| line[lane].wide() * total).sum();
            for (line, total) in tile.iter_mut().zip(totals) {
                line[lane] = F::of(line[lane].wide().max(LEAST_SHARE * sum / total));
            }
        }
    }
    let empty = tile.iter_mut().zip(totals).filter(|&(_, &total)| total <= 0.0);
    empty.for_each(|(line, _)| line.fill(F::of(0.0)));
}

/// Undoes the round in lanes that had settled before it, and notes in `moving` how far each is
/// from settling. Says whether any still moves.
#[inline(always)]
fn hold_settled<F: Float>(
    now: &mut [F],
    before: &mut [F],
    moving: &mut [F; TILE],
    squared_tol: F,
) -> bool {
    let (mut change, mut norm) = ([F::of(0.0); TILE], [F::of(0.0); TILE]);
    for (now, before) in
        now.as_chunks_mut::<TILE>().0.iter_mut().zip(before.as_chunks_mut::<TILE>().0)
    {
        for lane in 0..TILE {
            let (new, old) = (now[lane], before[lane]);
            let kept = if moving[lane] > F::of(0.0) { new } else { old };
            change[lane] += (kept - old) * (kept - old);
            norm[lane] += kept * kept;
            (now[lane], before[lane]) = (kept, kept);
        }
    }
    (0..TILE).for_each(|lane| moving[lane] = change[lane] - squared_tol * norm[lane]);
    moving.iter().fold(false, |any, &excess| any | (excess > F::of(0.0)))
}
