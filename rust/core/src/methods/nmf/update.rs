//! The update of a tile of one factor while the other is fixed, with a vector lane for each row.
//!
//! Both factors have a row per row or column of the matrix, so one routine serves both.

use super::NmfLoss;
use super::model::{Rule, Side};
use super::weights::by_component;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{
    Select, Simd, SimdBase, SimdFloat, constant, has_many_registers, lanes, load, splat, store,
};
use crate::kernels::panels::{Panel, TILE, Write, multiply, runs};
use crate::{Float, Result};

/// Components whose slopes are held in registers together.
const GROUP: usize = 6;

/// What the fixed factor contributes to every row's update.
pub(super) struct Update<F> {
    rule: Rule,
    l1: F,
    l2: F,
    floor: F,
    /// With the L2 penalty on its diagonal.
    gram: Panel<F>,
    /// Per component: the step of HALS, or the denominator for Kullback-Leibler.
    scalars: Vec<F>,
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
        let mut gram = gram.converted::<F>()?;
        (0..gram.n_rows()).for_each(|j| gram.row_mut(j)[j] += l2);
        Ok(Self { rule, l1, l2, floor, gram, scalars: scalars.collect() })
    }

    /// `numerators` are the matrix times the fixed factor, or for Kullback-Leibler the ratios times
    /// it. Each of the three has a row of lanes per component.
    pub fn apply(&self, factor: &mut [F], numerators: &[F], spare: &mut [F]) {
        match self.rule {
            Rule::Hals { sweeps } => {
                let (factor, numerators) = (factor.as_chunks_mut().0, numerators.as_chunks().0);
                vectorized!(simd => for _ in 0..sweeps { self.sweep(simd, factor, numerators) });
            }
            Rule::Frobenius => {
                multiply((spare, TILE), Write::Replace, self.gram.view(), by_component(factor));
                vectorized!(simd => self.scale_entries::<_, false>(simd, factor, numerators, spare));
            }
            Rule::KullbackLeibler => {
                vectorized!(simd => self.scale_entries::<_, true>(simd, factor, numerators, spare));
            }
        }
    }

    /// Moves each component in turn to its best value.
    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, factor: &mut [[F; TILE]], numerators: &[[F; TILE]]) {
        for (first, count) in runs(factor.len(), GROUP) {
            macro_rules! step {
                ($count:literal) => {
                    if const { has_many_registers::<S>() } {
                        self.step::<S, $count, 3>(simd, first, factor, numerators)
                    } else {
                        self.step::<S, $count, 2>(simd, first, factor, numerators)
                    }
                };
            }
            match count {
                6 => step!(6),
                5 => step!(5),
                4 => step!(4),
                3 => step!(3),
                2 => step!(2),
                _ => step!(1),
            }
        }
    }

    /// The part of a sweep for `COUNT` components. Later ones are corrected for earlier steps.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
    fn step<S: Simd, const COUNT: usize, const VECTORS: usize>(
        &self,
        simd: S,
        first: usize,
        factor: &mut [[F; TILE]],
        numerators: &[[F; TILE]],
    ) {
        let (zero, lanes) = (constant::<S, F>(simd, 0.0), lanes::<S, F>());
        let (gram, stride) = (&self.gram.values()[first..], self.gram.stride());
        let (numerators, steps) = (&numerators[first..][..COUNT], &self.scalars[first..][..COUNT]);
        for start in (0..TILE / (VECTORS * lanes)).map(|part| part * VECTORS * lanes) {
            let mut slopes = [[zero; VECTORS]; COUNT];
            for j in 0..COUNT {
                for v in 0..VECTORS {
                    slopes[j][v] =
                        splat(simd, self.l1) - load(simd, &numerators[j], start + v * lanes);
                }
            }
            for (i, line) in factor.iter().enumerate() {
                let overlaps = &gram[i * stride..][..COUNT];
                for j in 0..COUNT {
                    for v in 0..VECTORS {
                        let old = load(simd, line, start + v * lanes);
                        slopes[j][v] = old.mul_add(splat(simd, overlaps[j]), slopes[j][v]);
                    }
                }
            }
            macro_rules! steps {
                ($($j:literal)+) => {$(if $j < COUNT {
                    let j = $j % COUNT;
                    let line = &mut factor[first + j];
                    let overlaps = &gram[(first + j) * stride..][..COUNT];
                    for v in 0..VECTORS {
                        let old = load(simd, line, start + v * lanes);
                        let new = slopes[j][v].mul_add(splat(simd, -steps[j]), old);
                        let new = new.simd_gt(splat(simd, self.floor)).select(new, zero);
                        store::<S, F>(new, line, start + v * lanes);
                        for i in j + 1..COUNT {
                            let overlap = splat(simd, overlaps[i]);
                            slopes[i][v] = (new - old).mul_add(overlap, slopes[i][v]);
                        }
                    }
                })+};
            }
            steps!(0 1 2 3 4 5);
        }
    }

    /// For the Frobenius loss, `pushes` holds Gram · factor.
    #[inline(always)]
    fn scale_entries<S: Simd, const DIVERGENCE: bool>(
        &self,
        simd: S,
        factor: &mut [F],
        numerators: &[F],
        pushes: &[F],
    ) {
        let (floor, tiny) = (splat(simd, self.floor), splat(simd, F::min_positive_value()));
        let (l1, l2) = (self.l1, self.l2);
        let terms = numerators.as_chunks::<TILE>().0.iter().zip(pushes.as_chunks::<TILE>().0);
        let lines = factor.as_chunks_mut::<TILE>().0.iter_mut().zip(&self.scalars);
        for ((line, &total), (numerators, pushes)) in lines.zip(terms) {
            for at in (0..TILE / lanes::<S, F>()).map(|vector| vector * lanes::<S, F>()) {
                let pulled = load(simd, line, at) * load(simd, numerators, at);
                let denominator = if !DIVERGENCE {
                    load(simd, pushes, at) + l1
                } else if l2 > F::of(0.0) {
                    // The exact minimum of the majoriser, without which the loss could rise.
                    let half = splat(simd, total) * F::of(0.5);
                    half + half.mul_add(half, pulled * l2).sqrt()
                } else {
                    splat(simd, total)
                };
                store::<S, F>((pulled / denominator.max(tiny)).max(floor), line, at);
            }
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
