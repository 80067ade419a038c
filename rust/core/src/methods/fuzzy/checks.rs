//! What fuzzy c-means refuses.

use std::collections::HashSet;

use ndarray::ArrayView2;

use super::{FuzzyOptions, Stop};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::base::random::mix;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::{Context, Result};

const MAX_CLUSTERS: usize = 1 << 16;
/// Past this, a row's pull on a centre underflows.
const MAX_FUZZINESS: f64 = 10.0;
const MAX_STARTS: usize = 10_000;
const MAX_ITERATIONS: usize = 10_000_000;

impl Stop {
    pub(crate) fn checked(max_iter: usize, tol: f64) -> Result<Self> {
        ensure_option!(
            (1..=MAX_ITERATIONS).contains(&max_iter),
            "max_iter",
            "must be from 1 to {MAX_ITERATIONS}, not {max_iter}"
        );
        ensure_option!(tol >= 0.0 && tol.is_finite(), "tol", "must be 0 or more, not {tol}");
        Ok(Self { max_iter, tol })
    }
}

pub(super) fn check_options(n_clusters: Option<usize>, options: &FuzzyOptions) -> Result<()> {
    let n_clusters = n_clusters.unwrap_or(1);
    ensure_option!(
        (1..=MAX_CLUSTERS).contains(&n_clusters),
        "n_clusters",
        "must be from 1 to {MAX_CLUSTERS}, not {n_clusters}"
    );
    let n_init = options.n_init.unwrap_or(1);
    ensure_option!(
        (1..=MAX_STARTS).contains(&n_init),
        "n_init",
        "must be from 1 to {MAX_STARTS}, not {n_init}"
    );
    let given = options.init.as_ref().map_or(n_clusters, |init| init.nrows());
    ensure_option!(
        given == n_clusters,
        "init",
        "has {} and n_clusters is {n_clusters}; pass one centre per cluster",
        counted(given, "row")
    );
    options.fuzziness.map_or(Ok(()), check_fuzziness)
}

pub(super) fn check_fuzziness(fuzziness: f64) -> Result<()> {
    ensure_option!(
        fuzziness > 1.0 && fuzziness <= MAX_FUZZINESS,
        "fuzziness",
        "must be above 1 and at most {MAX_FUZZINESS}, not {fuzziness}; 1.01 is nearly k-means"
    );
    Ok(())
}

/// Checks the centres in the option `name`, and widens the rows' bounds to hold them.
pub(super) fn take_in_centers(
    bounds: &mut Bounds,
    centers: ArrayView2<f64>,
    name: &'static str,
    context: &Context,
) -> Result<()> {
    let (count, width) = centers.dim();
    ensure_input!(
        width == bounds.low.len(),
        "the table has {} and the centres have {width}; pass the same columns in the same order",
        counted(bounds.low.len(), "column")
    );
    ensure_option!(
        (1..=MAX_CLUSTERS).contains(&count),
        name,
        "must have from 1 to {MAX_CLUSTERS} rows, not {count}"
    );
    for ((row, column), value) in centers.indexed_iter() {
        ensure_option!(
            value.is_finite(),
            name,
            "is {value} at row {row}, column {column}; centres must be finite"
        );
    }
    bounds.merge(&Bounds::of(&Points::new(centers), context)?);
    Ok(())
}

/// The weights of the rows in use over the largest of them, and that largest.
pub(crate) fn relative_weights(weights: &[f64], points: &Points) -> Result<(Vec<f64>, f64)> {
    let n_rows = points.table().shape().0;
    ensure_option!(
        weights.len() == n_rows,
        "sample_weight",
        "has {} and the table has {}; pass one weight per row",
        counted(weights.len(), "value"),
        counted(n_rows, "row")
    );
    for (row, weight) in weights.iter().enumerate() {
        ensure_option!(
            *weight >= 0.0 && weight.is_finite(),
            "sample_weight",
            "is {weight} at row {row}; weights must be finite and not negative"
        );
    }
    let used = (0..points.n_rows()).map(|row| weights[points.original_row(row)]);
    let largest = used.clone().fold(0.0, f64::max);
    ensure_option!(largest > 0.0, "sample_weight", "is zero for every row; give some row a weight");
    Ok((buffer::collect(used.map(|weight| weight / largest))?, largest))
}

/// Counts the distinct rows that have weight, until there are `enough`.
pub(super) fn count_distinct(
    points: &Points,
    weights: Option<&[f64]>,
    enough: usize,
    context: &Context,
) -> Result<usize> {
    let (mut seen, mut staged) = (HashSet::new(), Vec::<f64>::new());
    for rows in points.blocks() {
        context.check()?;
        let block = points.rows(rows.clone(), &mut staged)?;
        for (row, values) in rows.zip(block.chunks_exact(points.n_columns())) {
            if weights.is_none_or(|weights| weights[row] > 0.0) {
                // Adding zero turns −0 into 0.
                seen.insert(values.iter().fold(1, |hash, x| mix(hash ^ (x + 0.0).to_bits())));
            }
            if seen.len() == enough {
                return Ok(enough);
            }
        }
    }
    Ok(seen.len())
}

pub(super) fn check_enough_rows(distinct: usize, n_clusters: usize) -> Result<()> {
    ensure_option!(
        distinct >= n_clusters,
        "n_clusters",
        "is {n_clusters}, but the table has only {} to cluster; ask for at most {distinct}",
        counted(distinct, "distinct row")
    );
    Ok(())
}
