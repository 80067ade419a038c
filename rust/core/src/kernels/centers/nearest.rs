//! Each row's nearest centre.

use crate::Float;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{Select, Simd, SimdBase, constant, lanes, load, store};
use crate::kernels::panels::{Panel, TILE};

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
