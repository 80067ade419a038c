//! Pair counts and nearest neighbours.

use datapith::{Metric, NeighborOptions, PairCountOptions, Table};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size};
use crate::fields::{Field, Object, field, fields};
use crate::options::{choices, options};
use crate::runtime;

choices!(Metric);

/// A guess at the nanoseconds that measuring `n_queries` rows against a table takes.
pub(super) fn search_work(table: &Table, n_queries: usize) -> usize {
    let pairs = size(table).saturating_mul(n_queries) / 16;
    pairs
        .saturating_add(size(table).saturating_mul(4))
        .saturating_add(n_queries.saturating_mul(500))
}

field!(datapith::PairCounts => |result, py| fields!(py, result => radii, counts, n_pairs, notes));

function!(
    pair_counts,
    PairCountOptions { radii, metric, theiler, nan_policy },
    |x, _| search_work(x, x.shape().0)
);

#[pyfunction]
#[pyo3(signature = (x, queries, **keywords))]
fn nearest_neighbors<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    queries: Option<Matrix<'py>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let mut options =
        options!(keywords => NeighborOptions { n_neighbors, metric, theiler, nan_policy });
    options.queries = queries.as_ref().map(Matrix::table).transpose()?;
    let table = x.table()?;
    let work =
        search_work(&table, options.queries.map_or(table.shape().0, |queries| queries.shape().0));
    let result = runtime::run(py, keywords, work, |context| {
        datapith::nearest_neighbors(table, &options, context)
    })?;
    fields!(py, result => distances, indices, of_queries, notes; metric = result.metric.name())
}

functions!(pair_counts, nearest_neighbors);
