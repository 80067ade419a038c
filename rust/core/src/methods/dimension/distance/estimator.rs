//! The path that every estimator from nearest neighbours takes: prepare, measure, estimate, assess.

use crate::assess::neighbors::{CHECKED_NEIGHBORS, Estimate, assess, too_few_neighbors};
use crate::measure::{Cloud, Neighborhoods, Reach, affordable_queries};
use crate::methods::chunked::with_cloud;
use crate::{Context, Dimension, DistanceOptions, Result, TableOrLists};

/// A formula for the dimension from the distances to neighbours.
pub(super) trait NeighborEstimator {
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
    let (method, rank) = (estimator.method(), estimator.rank());
    let estimate = |mut cloud: Cloud| {
        if cloud.most_neighbors() < rank {
            let (n_rows, reason) = (cloud.n_rows(), too_few_neighbors(&cloud, rank));
            return Ok(Dimension::unknown(method, n_rows, cloud.findings.into_notes(), reason));
        }
        let k = rank.max(CHECKED_NEIGHBORS).min(cloud.most_neighbors());
        let found = cloud.search_apart(k, affordable_queries(&cloud.space), context)?;
        cloud.record_queries(found.queries.len());
        let estimate = estimator.estimate(&found, cloud.n_rows(), context)?;
        let reading = assess(&estimate, rank, &cloud, &found);
        let point = |(rank, value)| (found.mean_distance(rank) * cloud.space.unit(), value);
        let (scales, values) = estimate.by_rank.into_iter().map(point).unzip();
        let (n_rows, notes) = (cloud.n_rows(), cloud.findings.into_notes());
        Ok(Dimension::from_reading(method, n_rows, notes, reading, scales, values))
    };
    match input {
        TableOrLists::Table(table) => {
            with_cloud(table, options, Reach::AllRows, context, &estimate)
        }
        TableOrLists::Lists(lists) => estimate(Cloud::of_lists(lists, rank, options)?),
    }
}
