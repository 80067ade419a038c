//! Pilot samples: the distances among a handful of wide rows predict which method will be quickest.

use super::leaf::LEAF;
use super::plan::strided;
use super::{all_pairs, tiles};
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// The share of pairs whose codes cannot tell on which side of a radius they are. Distances in data
/// of high dimension lie close together, and so close to the radii.
pub(super) fn unsure_share(space: &Space, radii: &[f64], context: &Context) -> Result<f64> {
    let sample = strided(space, LEAF)?;
    // Rounding moves a row by about this share of the most that it can.
    let slack = 0.6 * tiles::resolution(&sample, false, context)?;
    let sums = all_pairs::measure(&sample, context)?;
    let is_unsure = |&(a, b): &(usize, usize)| {
        let distance = sums.between(a, b).sqrt();
        let next = radii.partition_point(|&radius| radius < distance - slack);
        radii.get(next).is_some_and(|&radius| radius <= distance + slack)
    };
    let pairs = (0..sample.n_rows()).flat_map(|a| (0..a).map(move |b| (a, b)));
    Ok(pairs.clone().filter(is_unsure).count() as f64 / pairs.count().max(1) as f64)
}

/// Whether most rows' second neighbour is well beyond their first, as in data of low dimension.
pub(super) fn neighbors_are_distinct(space: &Space, context: &Context) -> Result<bool> {
    /// The median ratio of the squares in 14 dimensions.
    const RATIO: f64 = 1.1;
    let sample = strided(space, LEAF)?;
    let (sums, n_rows) = (all_pairs::measure(&sample, context)?, sample.n_rows());
    let is_distinct = |&row: &usize| {
        let others =
            (0..n_rows).filter(|&other| other != row).map(|other| sums.between(row, other));
        let keep_two =
            |[first, second]: [f64; 2], sum: f64| [first.min(sum), second.min(first.max(sum))];
        let [first, second] = others.fold([f64::INFINITY; 2], keep_two);
        second > RATIO * first
    };
    Ok(2 * (0..n_rows).filter(is_distinct).count() > n_rows)
}
