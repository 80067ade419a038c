//! The multiplicative updates of Ding and colleagues, over any similarity that can multiply.

use crate::base::simd::vectorized;
use crate::kernels::linalg::Operator;
use crate::kernels::panels::vector::{Simd, SimdBase, SimdFloat, constant, lanes, load, store};
use crate::kernels::panels::{Panel, cross_product, tall_product};
use crate::methods::fuzzy::Stop;
use crate::{Context, Result};

/// Entries stay above this share of the largest at the start, since a zero never recovers.
const FLOOR: f64 = 1e-16;

/// A non-negative factor with a row per row of the similarity.
#[derive(Debug)]
pub(crate) struct Factored {
    pub factor: Panel<f64>,
    pub n_iter: usize,
    /// Whether an update changed the factor by at most `tol` of its norm.
    pub converged: bool,
}

/// `S ≈ H·Hᵀ` by `H ← H ∘ (½ + ½·SH / H(HᵀH))`, from memberships whose rows sum to 1.
pub(crate) fn fit_symmetric(
    similarity: &dyn Operator,
    mut start: Panel<f64>,
    stop: Stop,
    context: &Context,
) -> Result<Factored> {
    let count = start.n_columns();
    map_entries(&mut start, |_, x| x + 0.2 / count as f64);
    let mut pull = Panel::zeros(start.n_rows(), count)?;
    similarity.apply(&mut pull, &start, context)?;
    let gram = cross_product(&start, &start, context)?;
    let scale = (start.inner_product(&pull) / gram.inner_product(&gram)).sqrt();
    map_entries(&mut start, |_, x| x * scale);
    iterate::<false>(start, stop, context, |factor, pull| {
        similarity.apply(pull, factor, context)?;
        cross_product(factor, factor, context)
    })
}

/// `S ≈ (SG)·Gᵀ` with `GᵀG ≈ I`, by `G ← G ∘ √(M / G(GᵀM))` with `M = S(SG)`, from a symmetric
/// factor.
pub(crate) fn fit_orthogonal(
    similarity: &dyn Operator,
    mut start: Panel<f64>,
    stop: Stop,
    context: &Context,
) -> Result<Factored> {
    let (size, count) = (start.n_rows(), start.n_columns());
    let gram = cross_product(&start, &start, context)?;
    map_entries(&mut start, |j, x| x / gram.row(j)[j].sqrt().max(f64::MIN_POSITIVE));
    let mean = start.values().iter().sum::<f64>() / (size * count) as f64;
    map_entries(&mut start, |_, x| x + 0.02 * mean);
    let mut once = Panel::zeros(size, count)?;
    iterate::<true>(start, stop, context, |factor, pull| {
        similarity.apply(&mut once, factor, context)?;
        similarity.apply(pull, &once, context)?;
        cross_product(factor, pull, context)
    })
}

pub(super) fn map_entries(panel: &mut Panel<f64>, map: impl Fn(usize, f64) -> f64) {
    for i in 0..panel.n_rows() {
        panel.row_mut(i).iter_mut().enumerate().for_each(|(j, x)| *x = map(j, *x));
    }
}

/// `terms` writes the update's numerator, and returns what the factor is multiplied by to give its
/// denominator.
fn iterate<const ROOT: bool>(
    mut factor: Panel<f64>,
    stop: Stop,
    context: &Context,
    mut terms: impl FnMut(&Panel<f64>, &mut Panel<f64>) -> Result<Panel<f64>>,
) -> Result<Factored> {
    let (size, count) = (factor.n_rows(), factor.n_columns());
    let (mut pull, mut push) = (Panel::zeros(size, count)?, Panel::zeros(size, count)?);
    let floor = FLOOR * factor.values().iter().copied().fold(0.0, f64::max);
    let floors = Panel::from_fn(1, count, |_, _| floor)?;
    let stage = context.stage("factorising the similarity", stop.max_iter);
    let (mut n_iter, mut converged) = (0, false);
    while !converged && n_iter < stop.max_iter {
        let mixing = terms(&factor, &mut pull)?;
        tall_product(&mut push, factor.view(), &mixing, context)?;
        let (change, norm) =
            vectorized!(simd => update::<_, ROOT>(simd, &mut factor, [&pull, &push, &floors]));
        (n_iter, converged) = (n_iter + 1, change <= stop.tol * norm);
        stage.advance(1)?;
    }
    Ok(Factored { factor, n_iter, converged })
}

/// Returns the norms of the change and of the new factor.
#[inline(always)]
fn update<S: Simd, const ROOT: bool>(
    simd: S,
    factor: &mut Panel<f64>,
    [pull, push, floors]: [&Panel<f64>; 3],
) -> (f64, f64) {
    let (half, tiny) = (constant::<S, f64>(simd, 0.5), constant::<S, f64>(simd, f64::MIN_POSITIVE));
    let (mut change, mut norm) = (constant::<S, f64>(simd, 0.0), constant::<S, f64>(simd, 0.0));
    let (stride, lanes) = (floors.stride(), lanes::<S, f64>());
    let vectors = floors.n_columns().div_ceil(lanes);
    let terms = pull.values().chunks_exact(stride).zip(push.values().chunks_exact(stride));
    for (row, (pull, push)) in factor.values_mut().chunks_exact_mut(stride).zip(terms) {
        for at in (0..vectors).map(|vector| vector * lanes) {
            let ratio = load(simd, pull, at) / load(simd, push, at).max(tiny);
            let old = load(simd, row, at);
            let new = old * if ROOT { ratio.sqrt() } else { ratio.mul_add(half, half) };
            let new = new.max(load(simd, floors.values(), at));
            store::<S, f64>(new, row, at);
            change = (new - old).mul_add(new - old, change);
            norm = new.mul_add(new, norm);
        }
    }
    (change.reduce_sum().sqrt(), norm.reduce_sum().sqrt())
}
