//! The update of a tile of one factor while the other is fixed, with a vector lane for each row.
//!
//! Both factors have a row per row or column of the matrix, so one routine serves both.

use super::NmfLoss;
use super::model::{Rule, Side};
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{
    Select, Simd, SimdBase, SimdFloat, constant, lanes, load, splat, store,
};
use crate::kernels::panels::{Panel, Strided, TILE, Write, multiply, transpose};
use crate::{Float, Result};

/// Components whose gradients come from one product. Later ones are corrected for earlier steps.
const GROUP: usize = 6;

/// What the fixed factor contributes to every row's update.
pub(super) struct Update<F> {
    rule: Rule,
    l1: F,
    l2: F,
    floor: F,
    gram: Panel<F>,
    /// Per component: the step of HALS, or the denominator for Kullback-Leibler.
    scalars: Vec<F>,
}

/// A tile of the factor and of its numerators, a row of lanes per component.
pub(super) struct Lanes<F> {
    pub factor: Panel<F>,
    numerators: Panel<F>,
    work: Panel<F>,
}

impl<F: Float> Lanes<F> {
    pub fn new(rank: usize) -> Result<Self> {
        let panel = || Panel::zeros(rank, TILE);
        Ok(Self { factor: panel()?, numerators: panel()?, work: panel()? })
    }

    pub fn load_factor(&mut self, rows: Strided<F>) {
        if rows.n_rows() < TILE {
            self.factor.values_mut().fill(F::of(0.0));
            self.numerators.values_mut().fill(F::of(0.0));
        }
        transpose(self.factor.values_mut(), TILE, rows);
    }

    /// The matrix times the fixed factor, or for Kullback-Leibler the ratios times it.
    pub fn load_numerators(&mut self, rows: Strided<F>) {
        transpose(self.numerators.values_mut(), TILE, rows);
    }

    pub fn store_factor(&self, out: &mut [F], stride: usize, n_rows: usize) {
        transpose(out, stride, self.factor.view().columns(0..n_rows));
    }
}

impl<F: Float> Update<F> {
    /// `gram` and `totals` are the fixed factor's.
    pub fn new(side: Side, floor: f64, gram: &Panel<f64>, totals: &[f64]) -> Result<Self> {
        let (Side { rule, penalty }, tiny) = (side, F::min_positive_value().wide());
        let scalars = totals.iter().enumerate().map(|(j, total)| match rule {
            Rule::KullbackLeibler => F::of((total + penalty.l1).max(tiny)),
            _ => F::of(1.0 / (gram.row(j)[j] + penalty.l2).max(tiny)),
        });
        let (l1, l2, floor) = (F::of(penalty.l1), F::of(penalty.l2), F::of(floor));
        Ok(Self { rule, l1, l2, floor, gram: gram.converted()?, scalars: scalars.collect() })
    }

    pub fn apply(&self, tile: &mut Lanes<F>) {
        let rank = self.scalars.len();
        let set_work = |tile: &mut Lanes<F>, components| {
            let gram = self.gram.view().rows(components);
            multiply((tile.work.values_mut(), TILE), Write::Replace, gram, tile.factor.view());
        };
        match self.rule {
            Rule::Hals { sweeps } => {
                for group in (0..sweeps).flat_map(|_| blocks(rank, GROUP)) {
                    set_work(tile, group.clone());
                    vectorized!(simd => self.step_group(simd, tile, group.start, group.len()));
                }
            }
            Rule::Frobenius => {
                set_work(tile, 0..rank);
                vectorized!(simd => self.scale_entries::<_, false>(simd, tile));
            }
            Rule::KullbackLeibler => vectorized!(simd => self.scale_entries::<_, true>(simd, tile)),
        }
    }

    /// Moves each of `count` components in turn to its best value. `work` holds Gram · factor.
    #[inline(always)]
    fn step_group<S: Simd>(&self, simd: S, tile: &mut Lanes<F>, first: usize, count: usize) {
        let (zero, floor) = (constant::<S, F>(simd, 0.0), splat(simd, self.floor));
        let (l1, minus_l2) = (splat(simd, self.l1), splat(simd, -self.l2));
        let factor = tile.factor.values_mut()[first * TILE..].as_chunks_mut::<TILE>().0;
        let numerators = tile.numerators.values()[first * TILE..].as_chunks::<TILE>().0;
        let work = tile.work.values_mut().as_chunks_mut::<TILE>().0;
        for j in 0..count {
            let step = splat(simd, self.scalars[first + j]);
            let ((line, later), (factor, numerators)) =
                (work[j..count].split_at_mut(1), (&mut factor[j], &numerators[j]));
            let mut moves = [F::of(0.0); TILE];
            for at in (0..TILE / lanes::<S, F>()).map(|vector| vector * lanes::<S, F>()) {
                let old = load(simd, factor, at);
                let slope = old.mul_add(minus_l2, load(simd, numerators, at) - l1)
                    - load(simd, &line[0], at);
                let new = slope.mul_add(step, old);
                let new = new.simd_gt(floor).select(new, zero);
                store::<S, F>(new, factor, at);
                store::<S, F>(new - old, &mut moves, at);
            }
            for (line, &overlap) in later.iter_mut().zip(&self.gram.row(first + j)[first + j + 1..])
            {
                for at in (0..TILE / lanes::<S, F>()).map(|vector| vector * lanes::<S, F>()) {
                    let sum =
                        load(simd, &moves, at).mul_add(splat(simd, overlap), load(simd, line, at));
                    store::<S, F>(sum, line, at);
                }
            }
        }
    }

    #[inline(always)]
    fn scale_entries<S: Simd, const DIVERGENCE: bool>(&self, simd: S, tile: &mut Lanes<F>) {
        let (floor, tiny) = (splat(simd, self.floor), splat(simd, F::min_positive_value()));
        let (factor, numerators) = (tile.factor.values_mut(), tile.numerators.values());
        for at in (0..factor.len() / lanes::<S, F>()).map(|vector| vector * lanes::<S, F>()) {
            let old = load(simd, factor, at);
            let pulled = old * load(simd, numerators, at);
            let denominator = if !DIVERGENCE {
                old.mul_add(splat(simd, self.l2), load(simd, tile.work.values(), at) + self.l1)
            } else if self.l2 > F::of(0.0) {
                // The exact minimum of the majoriser, without which the loss could rise.
                let half = splat(simd, self.scalars[at / TILE]) * F::of(0.5);
                half + half.mul_add(half, pulled * self.l2).sqrt()
            } else {
                splat(simd, self.scalars[at / TILE])
            };
            store::<S, F>((pulled / denominator.max(tiny)).max(floor), factor, at);
        }
    }
}

/// Moves `point`, a fresh update, on by `momentum` times its step from `last`, and keeps the update
/// in `last`.
pub(super) fn extrapolate<F: Float>(point: &mut [F], last: &mut [F], momentum: f64, loss: NmfLoss) {
    // Multiplicative updates are slow to undo a fall, so their entries are only moved upwards.
    let kept = if loss == NmfLoss::Frobenius { 0.0 } else { 1.0 };
    vectorized!(_ => {
        let (momentum, kept) = (F::of(momentum), F::of(kept));
        for (point, last) in point.iter_mut().zip(last) {
            let (ahead, least) = (*point + momentum * (*point - *last), kept * *point);
            (*last, *point) = (*point, if ahead > least { ahead } else { least });
        }
    });
}
