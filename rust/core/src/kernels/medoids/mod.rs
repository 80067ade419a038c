//! A few of some weighted points that lie near all the others: k-medoids.

mod closest;
mod costs;
mod smoothing;
mod swaps;

use ndarray::ArrayView2;

pub(crate) use self::closest::{Closest, closest};
use self::costs::Costs;
pub(crate) use self::costs::Pricing;
use self::smoothing::smooth;
use self::swaps::improve;
use crate::base::buffer;
use crate::kernels::panels::vector::squared_gap;
use crate::kernels::ward::Groups;
use crate::{Context, Result};

/// Up to this many points, each is a candidate.
const MOST_TRIED_IN_FULL: usize = 1200;
const CANDIDATES_PER_MEDOID: usize = 8;
const FEWEST_CANDIDATES: usize = 256;
/// The points of each cell that are tried in the second round.
const CENTRAL_PER_CELL: usize = 4;

/// With fewer columns, smoothing moves points along the data rather than towards it.
const FEWEST_NOISY_COLUMNS: usize = 12;
/// With fewer points to a cell it blurs the cells.
const FEWEST_SMOOTHED_PER_CELL: usize = 3;

/// The positions of `count` different points, which are row-major. The first ones are the start
/// and the candidates, so their order should be random, with the likelier choices early.
pub(crate) fn medoids(
    points: ArrayView2<f64>,
    weights: &[f64],
    count: usize,
    pricing: Pricing,
    context: &Context,
) -> Result<Vec<usize>> {
    let (size, width) = points.dim();
    let (mut costs, tried) = (Costs::default(), n_candidates(size, count));
    let sample = (tried < size).then(|| buffer::collect(0..tried)).transpose()?;
    costs.measure(points, sample.as_deref(), pricing.grain, context)?;
    if tried == size && width >= FEWEST_NOISY_COLUMNS && size >= FEWEST_SMOOTHED_PER_CELL * count {
        smooth(&mut costs, size, pricing.fence)?;
    }
    costs.price(pricing);
    let (chosen, labels) = improve(&costs, weights, count, context)?;
    if tried == size {
        return Ok(chosen);
    }
    let central = central_points(points, weights, &Groups { labels, count }, context)?;
    let candidates = [chosen, central].concat();
    costs.measure(points, Some(&candidates), pricing.grain, context)?;
    costs.price(pricing);
    let (chosen, _) = improve(&costs, weights, count, context)?;
    Ok(chosen.into_iter().map(|place| candidates[place]).collect())
}

/// Time and memory go with this times the number of points.
pub(crate) fn n_candidates(size: usize, count: usize) -> usize {
    match size {
        ..=MOST_TRIED_IN_FULL => size,
        _ => count.saturating_mul(CANDIDATES_PER_MEDOID).max(FEWEST_CANDIDATES).min(size),
    }
}

/// The points nearest to the mean of their cell, the nearest of every cell first.
fn central_points(
    points: ArrayView2<f64>,
    weights: &[f64],
    cells: &Groups,
    context: &Context,
) -> Result<Vec<usize>> {
    let means = cells.means(points, weights, context)?.0;
    let mut best = vec![[(f64::INFINITY, 0); CENTRAL_PER_CELL]; cells.count];
    for (point, (own, &cell)) in points.rows().into_iter().zip(&cells.labels).enumerate() {
        let mean = means.row(cell).to_slice().unwrap_or_default();
        let mut entry = (squared_gap(own.to_slice().unwrap_or_default(), mean), point);
        if entry.0 < best[cell][CENTRAL_PER_CELL - 1].0 {
            for held in best[cell].iter_mut().filter(move |held| entry.0 < held.0) {
                std::mem::swap(held, &mut entry);
            }
        }
        if point % 256 == 0 {
            context.check()?;
        }
    }
    let ranked = (0..CENTRAL_PER_CELL).flat_map(|rank| best.iter().map(move |cell| cell[rank].1));
    Ok(ranked.collect())
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;

    const PLAIN: Pricing = Pricing { grain: 1.0, fence: f64::INFINITY, penalty: 0.0 };

    fn loss(points: &Array2<f64>, weights: &[f64], chosen: &[usize]) -> f64 {
        let gap = |i: usize, j: usize| (&points.row(i) - &points.row(j)).pow2().sum().sqrt();
        let least = |i: usize| chosen.iter().map(|&j| gap(i, j)).fold(f64::MAX, f64::min);
        weights.iter().enumerate().map(|(i, weight)| weight * least(i)).sum()
    }

    #[test]
    fn no_single_swap_is_left_that_helps() {
        let mut random = seeded(0, 0);
        for (size, count, offset) in [(1, 1, 0.0), (9, 9, 0.0), (50, 1, 0.0), (70, 6, 1e9)] {
            let points =
                Array2::from_shape_simple_fn((size, 3), || offset + random.random::<f64>());
            let weights: Vec<f64> = (0..size).map(|i| (1 + i % 5) as f64).collect();
            let chosen = medoids(points.view(), &weights, count, PLAIN, &Context::new()).unwrap();
            let found = loss(&points, &weights, &chosen);
            for (slot, other) in ndarray::indices((count, size)) {
                let mut swapped = chosen.clone();
                swapped[slot] = other;
                assert!(loss(&points, &weights, &swapped) >= 0.999 * found);
            }
        }
    }

    #[test]
    fn the_second_round_reaches_points_that_were_no_candidates() {
        // Two rings, whose centres come last.
        let points = Array2::from_shape_fn((2002, 2), |(i, j)| {
            let on_ring = f64::from(i < 2000) * [(i as f64).cos(), (i as f64).sin()][j];
            on_ring + 10.0 * (i % 2) as f64
        });
        let mut chosen = medoids(points.view(), &[1.0; 2002], 2, PLAIN, &Context::new()).unwrap();
        chosen.sort_unstable();
        assert_eq!(chosen, [2000, 2001]);
    }
}
