//! The path that every estimator from nearest neighbours takes: prepare, measure, estimate, assess.

use crate::assess::neighbors::{CHECKED_NEIGHBORS, Estimate, assess, too_few_neighbors};
use crate::kernels::neighbors::most_neighbors;
use crate::measure::{Cloud, Neighborhoods, Reach, affordable_queries};
use crate::methods::chunked::with_cloud;
use crate::prepare::{Findings, Prepared, validate_for};
use crate::{Context, Dimension, DistanceOptions, Result, Standardize, Table, TableOrLists};

/// From this width a survey of the columns costs more than the search, and rounding is not felt.
const WIDE: usize = 128;

/// A formula for the dimension from the distances to neighbours.
pub(crate) trait NeighborEstimator {
    /// Its name in [`Dimension::method`].
    fn method(&self) -> &'static str;

    /// The rank of the farthest neighbour that it needs.
    fn rank(&self) -> usize;

    /// The estimate from the neighbours of some of `n_rows` rows. NaN if they are equally far.
    fn estimate(&self, found: &Neighborhoods, n_rows: usize, context: &Context)
    -> Result<Estimate>;
}

/// The estimator's answer, with its interval, verdict and notes.
pub(super) fn from_neighbors(
    input: TableOrLists,
    options: &DistanceOptions,
    estimator: &dyn NeighborEstimator,
    context: &Context,
) -> Result<Dimension> {
    let estimate = |cloud: Cloud| of_cloud(cloud, estimator, None, context);
    match input {
        TableOrLists::Table(table) => {
            with_cloud(table, options, Reach::AllRows, context, &estimate)
        }
        TableOrLists::Lists(lists) => estimate(Cloud::of_lists(lists, estimator.rank(), options)?),
    }
}

/// The estimator's answer for one of many tables. With a `size`, it is what so many of the table's
/// rows give on average.
pub(crate) fn at_size(
    table: Table,
    options: &DistanceOptions,
    estimator: &dyn NeighborEstimator,
    size: Option<usize>,
    context: &Context,
) -> Result<Dimension> {
    let estimate = |cloud: Cloud| of_cloud(cloud, estimator, size, context);
    let is_plain = options.standardize == Standardize::Never && table.shape().1 >= WIDE;
    if !is_plain || options.is_large(table) {
        let reach = if size.is_some() { Reach::Sample } else { Reach::AllRows };
        return with_cloud(table, options, reach, context, &estimate);
    }
    let mut findings = Findings::default();
    let data =
        validate_for(table, options.metric, options.nan_policy, &mut findings.notes, context)?;
    estimate(Cloud::of(Prepared::unsurveyed(&data, options.metric), findings, options, context)?)
}

fn of_cloud(
    mut cloud: Cloud,
    estimator: &dyn NeighborEstimator,
    size: Option<usize>,
    context: &Context,
) -> Result<Dimension> {
    let (method, rank) = (estimator.method(), estimator.rank());
    let size = size.filter(|&size| size < cloud.n_rows());
    let most =
        most_neighbors(size.unwrap_or(cloud.n_rows()), cloud.theiler).min(cloud.most_neighbors());
    if most < rank {
        let (n_rows, reason) = (cloud.n_rows(), too_few_neighbors(&cloud, rank));
        return Ok(Dimension::unknown(method, n_rows, cloud.findings.into_notes(), reason));
    }
    let (k, n_queries) = (rank.max(CHECKED_NEIGHBORS).min(most), affordable_queries(&cloud.space));
    let (found, n_queries) = match size {
        Some(size) => cloud.search_among(size, k, n_queries, context)?,
        None => {
            let found = cloud.search_apart(k, n_queries, context)?;
            let n_queries = found.queries.len();
            (found, n_queries)
        }
    };
    cloud.record_queries(n_queries);
    let n_rows = size.unwrap_or(cloud.n_rows());
    let mut estimate = Estimate { n_rows: size, ..estimator.estimate(&found, n_rows, context)? };
    // Several lists of one row tell no more of other rows than one does.
    estimate.error *= (found.queries.len() as f64 / n_queries as f64).sqrt();
    let reading = assess(&estimate, rank, &cloud, &found);
    let point = |(rank, value)| (found.mean_distance(rank) * cloud.space.unit(), value);
    let (scales, values) = estimate.by_rank.into_iter().map(point).unzip();
    Ok(Dimension::from_reading(
        method,
        n_rows,
        cloud.findings.into_notes(),
        reading,
        scales,
        values,
    ))
}
