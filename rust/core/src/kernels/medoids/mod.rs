//! A few of some weighted points that lie near all the others: k-medoids.
//!
//! Cells of alike points each offer their most central ones, and swaps choose among those. Few points
//! are all offered.

mod costs;
mod k_means;
mod smoothing;
mod swaps;

use ndarray::ArrayView2;

use self::costs::Costs;
pub(crate) use self::costs::Pricing;
pub(crate) use self::k_means::KMeans;
use self::smoothing::smooth;
use self::swaps::improve;
use crate::{Context, Result};

/// Up to this many points, each is a candidate.
const MOST_TRIED_IN_FULL: usize = 1200;
/// The points of each cell that the swaps try.
const CENTRAL_PER_CELL: usize = 4;
/// The most points times candidates, which is 32 MiB of costs, and the same times the columns.
/// As the count grows, each cell offers fewer points, until one is left and nothing is swapped.
const MOST_PAIRS: usize = 1 << 23;
const MOST_PRODUCTS: usize = 3 << 28;
const MOST_PASSES: usize = 3;

/// With fewer columns, smoothing moves points along the data rather than towards it.
const FEWEST_NOISY_COLUMNS: usize = 12;
/// With fewer points to a cell it blurs the cells.
const FEWEST_SMOOTHED_PER_CELL: usize = 3;

/// The positions of `count` different points, which are row-major, beginning with the first
/// `n_fixed`. The order of the others should be random, with the likelier choices early.
pub(crate) fn medoids(
    points: ArrayView2<f64>,
    weights: &[f64],
    (n_fixed, count): (usize, usize),
    pricing: Pricing,
    context: &Context,
) -> Result<Vec<usize>> {
    let ((size, width), mut costs) = (points.dim(), Costs::default());
    if size <= MOST_TRIED_IN_FULL {
        costs.measure(points, None, pricing.grain, context)?;
        if width >= FEWEST_NOISY_COLUMNS
            && size >= FEWEST_SMOOTHED_PER_CELL * count
            && !pricing.is_squared
        {
            smooth(&mut costs, size, pricing.fence)?;
        }
        costs.price(pricing);
        return Ok(improve(&costs, weights, (n_fixed, count), context)?.0);
    }
    let mut found = KMeans::from_micro_clusters(points, weights, (n_fixed, count), context)?;
    found.refine(None, MOST_PASSES, context)?;
    let gaps = found.squared_gaps(context)?;
    let per_cell =
        (MOST_PAIRS.min(MOST_PRODUCTS / width) / size / count).clamp(1, CENTRAL_PER_CELL);
    let candidates = found.central_points(&gaps, per_cell)?;
    if per_cell == 1 {
        return Ok(candidates);
    }
    costs.measure(points, Some(&candidates), pricing.grain, context)?;
    costs.price(pricing);
    let (chosen, _) = improve(&costs, weights, (n_fixed, count), context)?;
    Ok(chosen.into_iter().map(|place| candidates[place]).collect())
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;

    const PLAIN: Pricing =
        Pricing { grain: 1.0, fence: f64::INFINITY, penalty: 0.0, is_squared: false };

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
            let chosen =
                medoids(points.view(), &weights, (0, count), PLAIN, &Context::new()).unwrap();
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
        let mut chosen =
            medoids(points.view(), &[1.0; 2002], (0, 2), PLAIN, &Context::new()).unwrap();
        chosen.sort_unstable();
        assert_eq!(chosen, [2000, 2001]);
    }
}
