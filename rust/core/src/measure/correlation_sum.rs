//! The correlation sum over all the radii that the data can support.
//!
//! A large radius holds plenty of pairs among a few rows. So the count starts on a small sample, and
//! only the radii that are short of pairs go on to a larger one.

use std::f64::consts::LN_2;

use super::cloud::{Cloud, affordable_queries};
use super::scaling_curve::ScalingCurve;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::{PairCounts, count_pairs, count_pairs_of_rows};
use crate::{Context, Result};

const FIRST_ROWS: usize = 2048;
const GROWTH: usize = 8;
const RUNGS_PER_OCTAVE: i32 = 4;
/// Octaves below and above the distance between neighbours. Fractal dust needs this many.
const OCTAVES: (i32, i32) = (48, 40);
/// A radius with fewer pairs is counted again on more rows, if there are any.
const ENOUGH_PAIRS: u64 = 20_000;
/// A radius with fewer is left off the curve.
const FEWEST_PAIRS: u64 = 50;
/// Beyond this share of all pairs the curve is level.
const LARGEST_SHARE: f64 = 0.95;
/// Up to this width a tree counts the close pairs of all rows in near-linear time.
const TREE_WIDTH: usize = 4;

pub(crate) struct CorrelationSum {
    pub line: ScalingCurve,
    /// How many rows the smallest radii were counted from.
    pub n_queries: usize,
}

impl CorrelationSum {
    /// The radii are `anchor` times powers of 2^¼, from `finest` up.
    pub fn count(cloud: &Cloud, anchor: f64, finest: f64, context: &Context) -> Result<Self> {
        let rungs = -OCTAVES.0 * RUNGS_PER_OCTAVE..=OCTAVES.1 * RUNGS_PER_OCTAVE;
        let radii =
            rungs.map(|rung| anchor * (f64::from(rung) * LN_2 / f64::from(RUNGS_PER_OCTAVE)).exp());
        let radii: Vec<f64> =
            radii.filter(|&radius| radius > finest && radius.is_finite()).collect();
        let n_rows = cloud.n_rows();
        let sizes = std::iter::successors(Some(FIRST_ROWS), |size| size.checked_mul(GROWTH));
        let sizes = sizes.take_while(|size| 3 * size < 2 * n_rows);
        let (mut counted, mut short, mut n_queries) =
            (vec![(0, 0); radii.len()], radii.len(), n_rows);
        for size in sizes.chain([n_rows]) {
            if short == 0 {
                break;
            }
            let space = cloud.thinned(size, context)?;
            let (pairs, asked) = count_some(cloud, &space, &radii[..short], context)?;
            n_queries = if size == n_rows { asked } else { n_queries };
            for (slot, &within) in counted.iter_mut().zip(&pairs.within) {
                *slot = (within, pairs.total);
            }
            short = pairs.within.partition_point(|&within| within < ENOUGH_PAIRS);
        }
        let mut line = ScalingCurve::default();
        for (radius, &(within, total)) in radii.iter().zip(&counted).rev() {
            let share = within as f64 / total as f64 + cloud.missing_pairs;
            if within >= FEWEST_PAIRS && share <= LARGEST_SHARE {
                line.push(-radius.ln(), -share.ln(), within as f64);
            }
        }
        Ok(Self { line, n_queries })
    }
}

/// All pairs of a space if that is affordable, and otherwise those of a sample of its rows.
fn count_some(
    cloud: &Cloud,
    space: &Space,
    radii: &[f64],
    context: &Context,
) -> Result<(PairCounts, usize)> {
    // Several samples are counted in turn, so each gets a part of the budget.
    let n_queries = (affordable_queries(space) / 4).max(FIRST_ROWS);
    if space.metric().is_matrix()
        || space.n_columns() <= TREE_WIDTH
        || 2 * n_queries >= space.n_rows()
    {
        return Ok((count_pairs(space, radii, cloud.theiler, context)?, space.n_rows()));
    }
    let queries = cloud.sample_of(space, n_queries, context)?;
    Ok((count_pairs_of_rows(space, &queries, radii, cloud.theiler, context)?, queries.len()))
}
