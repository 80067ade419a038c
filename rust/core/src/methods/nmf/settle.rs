//! The best weights for fixed components. Each row ends by itself, so its neighbours do not matter.

use super::cells::Components;
use super::model::{Rule, Side};
use super::pass::{Weighted, Worker};
use super::update::Update;
use super::{NmfLoss, NmfOptions};
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::{Panel, Strided, TILE};
use crate::{Context, Float, Result};

const SWEEPS_PER_ROUND: usize = 4;
const MAX_ROUNDS: usize = 1000;

/// The change in a round at which a row's weights have settled.
pub(super) fn settling(options: &NmfOptions) -> f64 {
    options.tol.min(NmfOptions::default().tol)
}

impl<F: Float> Weighted<'_, F> {
    /// Updates each row's weights until a round changes them by at most `tol` of their norm.
    pub fn settle(&mut self, components: &Panel<f64>, tol: f64, context: &Context) -> Result<()> {
        let (source, model, rank) = (self.source, &self.model, components.n_columns());
        let components =
            Components::new(components, source.is_dense() && model.predicts(), context)?;
        let rule = match model.loss {
            NmfLoss::Frobenius => Rule::Hals { sweeps: SWEEPS_PER_ROUND },
            NmfLoss::KullbackLeibler => Rule::KullbackLeibler,
        };
        let side = Side { rule, ..model.weights };
        let update = Update::new(side, model.floor, &components.gram, &components.totals)?;
        let (n_rows, tol) = (source.totals.shape.0, tol.max(8.0 * model.epsilon));
        let (stage, step) = (context.stage("settling the weights", n_rows), 2 * TILE);
        let context = source.plan(4 * rank, context).1;
        context.fold(
            blocks(n_rows, step).zip(self.weights.chunks_mut(step * rank)),
            || Ok((Worker::new(rank)?, Panel::zeros(rank, TILE)?)),
            |((worker, staged), before), (stripe, weights)| {
                source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                    let weights = &mut weights[place.start * rank..place.end * rank];
                    weights.chunks_exact_mut(rank).for_each(|row| prepare(row, &components.totals, model.loss));
worker.lanes.load_factor(Strided::new(weights, (place.len(), rank), rank));
                    let mut moving: [bool; TILE] = std::array::from_fn(|lane| lane < place.len());
                    before.values_mut().copy_from_slice(worker.lanes.factor.values());
                    for round in 0..MAX_ROUNDS {
                        if round == 0 || model.predicts() {
                            let stride = worker.weights.stride();
                            worker.lanes.store_factor(worker.weights.values_mut(), stride, place.len());
                            worker.project(cells, model, &components)?;
                        }
                        update.apply(&mut worker.lanes);
                        let (now, before) = (worker.lanes.factor.values_mut(), before.values_mut());
                        vectorized!(_ => hold_settled(now, before, &mut moving, F::of(tol * tol)));
                        if !moving.contains(&true) {
                            break;
                        }
                        context.check()?;
                    }
                    worker.lanes.store_factor(weights, rank, place.len());
                    stage.advance(place.len())
                })
            },
        )
        .map(drop)
    }
}

/// Clears the weights of empty components, which nothing would move. For multiplicative updates it
/// also lifts weights that have decayed too far to grow back in time.
fn prepare<F: Float>(row: &mut [F], totals: &[f64], loss: NmfLoss) {
    const LEAST_SHARE: f64 = 1e-3;
    let least = match loss {
        NmfLoss::Frobenius => 0.0,
        NmfLoss::KullbackLeibler => {
            LEAST_SHARE * row.iter().zip(totals).map(|(x, total)| x.wide() * total).sum::<f64>()
        }
    };
    for (weight, &total) in row.iter_mut().zip(totals) {
        *weight = F::of(if total > 0.0 { weight.wide().max(least / total) } else { 0.0 });
    }
}

/// Undoes the round in lanes that had settled before it, and marks those that settled in it.
#[inline(always)]
fn hold_settled<F: Float>(
    now: &mut [F],
    before: &mut [F],
    moving: &mut [bool; TILE],
    squared_tol: F,
) {
    let (mut change, mut norm) = ([F::of(0.0); TILE], [F::of(0.0); TILE]);
    for (now, before) in
        now.as_chunks_mut::<TILE>().0.iter_mut().zip(before.as_chunks_mut::<TILE>().0)
    {
        for lane in 0..TILE {
            let (new, old) = (now[lane], before[lane]);
            let kept = if moving[lane] { new } else { old };
            change[lane] += (kept - old) * (kept - old);
            norm[lane] += kept * kept;
            (now[lane], before[lane]) = (kept, kept);
        }
    }
    (0..TILE).for_each(|lane| moving[lane] &= change[lane] > squared_tol * norm[lane]);
}
