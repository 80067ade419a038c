//! Ward's agglomeration of weighted points (Ward, 1963), in time linear in their number.
//!
//! Up to [`EXACT_BLOCK`] points it is exact. More are cut into compact blocks, the cheapest merges
//! of all blocks are made, and the merged points are cut anew.

mod chain;
mod sets;

use ndarray::{Array2, ArrayView2};

pub(crate) use self::sets::DisjointSets;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::dot;
use crate::kernels::panels::vector::squared_gap;
use crate::{Context, Result};

const EXACT_BLOCK: usize = 1024;
/// Among many points the first merges are between close neighbours, so small blocks will do.
const SMALL_BLOCK: usize = 256;

/// A label for each point, from 0 to `count − 1`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Groups {
    pub labels: Vec<usize>,
    pub count: usize,
}

impl Groups {
    /// Each group's weighted mean and total weight. `points` is row-major.
    pub fn means(
        &self,
        points: ArrayView2<f64>,
        weights: &[f64],
        context: &Context,
    ) -> Result<(Array2<f64>, Vec<f64>)> {
        let mut means = buffer::matrix::<f64>(self.count, points.ncols())?;
        let mut totals = buffer::zeros::<f64>(self.count)?;
        for (i, (&label, &weight)) in self.labels.iter().zip(weights).enumerate() {
            means.row_mut(label).scaled_add(weight, &points.row(i));
            totals[label] += weight;
            if i % 1024 == 0 {
                context.check()?;
            }
        }
        for (mut mean, total) in means.rows_mut().into_iter().zip(&totals) {
            mean /= total.max(f64::MIN_POSITIVE);
        }
        Ok((means, totals))
    }
}

/// Exactly `count` groups, numbered by their first member. Points in different `zones` are never
/// merged, so `count` is from the number of zones to that of the points, which are row-major.
pub(crate) fn ward(
    points: ArrayView2<f64>,
    weights: &[f64],
    zones: &[usize],
    count: usize,
    context: &Context,
) -> Result<Groups> {
    merge(points, weights, zones, (0, count), context)
}

/// The first `n_apart` points share a group only if a block leaves no other merge.
fn merge(
    points: ArrayView2<f64>,
    weights: &[f64],
    zones: &[usize],
    (n_apart, count): (usize, usize),
    context: &Context,
) -> Result<Groups> {
    let stage = context.stage("merging rows", points.nrows() - count);
    let mut groups = merge_once(points, weights, zones, (n_apart, count), context)?;
    stage.advance(points.nrows() - groups.count)?;
    if groups.count > count {
        let (means, totals) = groups.means(points, weights, context)?;
        let mut merged_zones = buffer::zeros(groups.count)?;
        groups.labels.iter().zip(zones).for_each(|(&label, &zone)| merged_zones[label] = zone);
        let coarser = merge(means.view(), &totals, &merged_zones, (n_apart, count), context)?;
        groups.labels.iter_mut().for_each(|label| *label = coarser.labels[*label]);
    }
    Ok(Groups { count, ..groups })
}

/// Exactly `count` of Ward's groups, with each of the first `n_fixed` points in the group of its
/// number. See [`ward`].
pub(crate) fn ward_around(
    points: ArrayView2<f64>,
    weights: &[f64],
    zones: &[usize],
    (n_fixed, count): (usize, usize),
    context: &Context,
) -> Result<Groups> {
    let mut groups = merge(points, weights, zones, (n_fixed, count), context)?;
    // A fixed point that had to join an earlier one takes over a group that has none.
    let (mut numbers, mut spare) = (buffer::collect(0..count)?, count);
    let mut n_held = 0;
    for point in 0..n_fixed {
        let is_first = groups.labels[point] == n_held;
        (n_held, spare) = (n_held + usize::from(is_first), spare - usize::from(!is_first));
        groups.labels[point] = if is_first { n_held - 1 } else { spare };
        numbers[groups.labels[point]] = point;
    }
    (n_held..spare).zip(n_fixed..).for_each(|(group, number)| numbers[group] = number);
    groups.labels.iter_mut().for_each(|label| *label = numbers[*label]);
    Ok(groups)
}

/// Goes all the way to `count` if every zone fits a block, and otherwise to a quarter at most.
fn merge_once(
    points: ArrayView2<f64>,
    weights: &[f64],
    zones: &[usize],
    (n_apart, count): (usize, usize),
    context: &Context,
) -> Result<Groups> {
    let size = points.nrows();
    let most = if size <= 4 * EXACT_BLOCK { EXACT_BLOCK } else { SMALL_BLOCK };
    let mut order = buffer::collect(0..size)?;
    order.sort_unstable_by_key(|&i| (zones[i], i));
    let (mut blocks, mut n_zones) = (Vec::new(), 0);
    for zone in order.chunk_by_mut(|&a, &b| zones[a] == zones[b]) {
        blocks.extend(halve(points, zone, most, context)?);
        n_zones += 1;
    }
    let target =
        if blocks.len() == n_zones { count } else { count.max(size / 4).max(blocks.len()) };
    let context = context.for_work(size * size.min(most));
    let merges = context.map(blocks.into_iter(), |costs, block| {
        chain::all_merges(points, weights, (block, n_apart), costs, &context)
    })?;
    let mut merges = buffer::collect(merges.into_iter().flatten())?;
    merges.sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost).then(a.pair.cmp(&b.pair)));
    let mut sets = DisjointSets::new(size)?;
    merges[..size - target].iter().for_each(|merge| sets.join(merge.pair.0, merge.pair.1));
    sets.into_groups()
}

/// Cuts at the median of a long axis until no block has over `most` rows. Each is in order.
fn halve<'r>(
    points: ArrayView2<f64>,
    rows: &'r mut [usize],
    most: usize,
    context: &Context,
) -> Result<Vec<&'r [usize]>> {
    if rows.len() <= most {
        rows.sort_unstable();
        return Ok(vec![rows]);
    }
    let point = |i: usize| points.row(i).to_slice().unwrap_or_default();
    let farthest_from = |from: &[f64]| {
        context.check()?;
        let gaps = rows.iter().map(|&i| (squared_gap(point(i), from), i));
        Ok(point(gaps.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, i)| i)))
    };
    let one_end = farthest_from(point(rows[0]))?;
    let axis = buffer::collect(farthest_from(one_end)?.iter().zip(one_end).map(|(b, a)| b - a))?;
    let along = |&i: &usize| (vectorized!(_ => dot(point(i), &axis)), i);
    let (mut placed, half) = (buffer::collect(rows.iter().map(along))?, rows.len() / 2);
    placed.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    rows.iter_mut().zip(placed).for_each(|(row, (_, i))| *row = i);
    let (low, high) = rows.split_at_mut(half);
    let (mut blocks, rest) = context
        .join(|| halve(points, low, most, context), || halve(points, high, most, context))?;
    blocks.extend(rest);
    Ok(blocks)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;

    /// Makes the cheapest merge of all, one at a time.
    fn naive(points: ArrayView2<f64>, weights: &[f64], count: usize) -> Groups {
        let mut groups = Groups { labels: (0..weights.len()).collect(), count: weights.len() };
        while groups.count > count {
            let (means, w) = groups.means(points, weights, &Context::new()).unwrap();
            let cost = |&(a, b): &(usize, usize)| {
                (&means.row(a) - &means.row(b)).pow2().sum() * w[a] * w[b] / (w[a] + w[b])
            };
            let pairs = (0..groups.count).flat_map(|b| (0..b).map(move |a| (a, b)));
            let (a, b) = pairs.min_by(|x, y| cost(x).total_cmp(&cost(y))).unwrap();
            for label in &mut groups.labels {
                *label = if *label == b { a } else { *label - usize::from(*label > b) };
            }
            groups.count -= 1;
        }
        groups
    }

    #[test]
    fn one_block_matches_the_definition() {
        let mut random = seeded(0, 0);
        for (size, width, count) in [(1, 1, 1), (9, 1, 9), (40, 3, 1), (40, 3, 7), (33, 300, 4)] {
            let points = Array2::from_shape_simple_fn((size, width), || random.random::<f64>());
            let weights: Vec<f64> = (0..size).map(|i| (1 + i % 5) as f64).collect();
            let found = ward(points.view(), &weights, &vec![0; size], count, &Context::new());
            assert_eq!(found.unwrap(), naive(points.view(), &weights, count));
        }
    }

    #[test]
    fn fixed_points_keep_their_own_groups_even_in_a_block_of_their_own() {
        let points =
            Array2::from_shape_fn((3000, 1), |(i, _)| if i < 1600 { 0.0 } else { i as f64 });
        for count in [1600, 1601, 1700] {
            let (ones, zones) = ([1.0; 3000], [0; 3000]);
            let found = ward_around(points.view(), &ones, &zones, (1600, count), &Context::new());
            let mut labels = found.unwrap().labels;
            assert!(labels[..1600].iter().copied().eq(0..1600));
            labels.sort_unstable();
            labels.dedup();
            assert!(labels.into_iter().eq(0..count));
        }
    }

    #[test]
    fn many_blocks_find_clumps_and_keep_zones_apart() {
        let mut random = seeded(1, 0);
        let points = Array2::from_shape_fn((6000, 2), |(i, j)| {
            [i % 5, i / 5 % 2][j] as f64 + 0.01 * random.random::<f64>()
        });
        let zones: Vec<usize> = (0..6000).map(|i| i / 10 % 2).collect();
        let found = ward(points.view(), &[1.0; 6000], &zones, 20, &Context::new()).unwrap();
        assert!(found.labels.iter().enumerate().all(|(i, &label)| label == i % 20));
    }
}
