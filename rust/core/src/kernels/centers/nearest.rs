//! Each row's nearest centre.

use ndarray::ArrayView2;

use super::Rows;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{Select, Simd, SimdBase, constant, lanes, load, store};
use crate::kernels::panels::{Panel, TILE};
use crate::{Context, Float, Result};

/// The nearest centre and the squared distance to it, by lane. A tie goes to the first centre.
pub(super) fn nearest_in_tile<F: Float>(distances: &Panel<F>) -> ([F; TILE], [F; TILE]) {
    vectorized!(simd => search(simd, distances.values()))
}

#[inline(always)]
fn search<S: Simd, F: Float>(simd: S, distances: &[F]) -> ([F; TILE], [F; TILE]) {
    const CHAINS: usize = 3;
    let (mut labels, mut gaps, lanes) = ([F::of(0.0); TILE], [F::of(0.0); TILE], lanes::<S, F>());
    for first in (0..TILE).step_by(CHAINS * lanes) {
        let mut center = constant::<S, F>(simd, 0.0);
        let mut best = [(center, constant::<S, F>(simd, f64::INFINITY)); CHAINS];
        for line in distances.chunks_exact(TILE) {
            for (chain, (label, least)) in best.iter_mut().enumerate() {
                let distance = load(simd, line, first + chain * lanes);
                *label = distance.simd_lt(*least).select(center, *label);
                *least = distance.min(*least);
            }
            center += F::of(1.0);
        }
        for (chain, (label, least)) in best.into_iter().enumerate() {
            store::<S, F>(label, &mut labels, first + chain * lanes);
            store::<S, F>(least, &mut gaps, first + chain * lanes);
        }
    }
    (labels, gaps)
}

impl<F: Float> Rows<'_, F> {
    /// Each row's nearest centre, and its squared distance.
    pub fn nearest(
        &self,
        centers: ArrayView2<f64>,
        context: &Context,
    ) -> Result<(Vec<usize>, Vec<F>)> {
        let (n_rows, centers) = (self.shape().0, Panel::<F>::from_view(centers)?);
        let (step, context) = self.plan(centers.n_rows(), context);
        let (mut labels, mut distances) = (buffer::zeros(n_rows)?, buffer::zeros(n_rows)?);
        context.fold(
            blocks(n_rows, step).zip(labels.chunks_mut(step).zip(distances.chunks_mut(step))),
            || self.scratch(centers.n_rows()),
            |scratch, (stripe, (labels, distances))| {
                self.for_tiles(stripe, &centers, scratch, &context, |place, tile, _| {
                    let (found, gaps) = nearest_in_tile(&tile.distances);
                    distances[place.clone()].copy_from_slice(&gaps[..place.len()]);
                    labels[place].iter_mut().zip(found).for_each(|(to, x)| *to = x.wide() as usize);
                })
            },
        )?;
        Ok((labels, distances))
    }
}
