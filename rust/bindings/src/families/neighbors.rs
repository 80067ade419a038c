//! Pair counts and nearest neighbours.

use datapith::{Metric, NeighborOptions, PairCountOptions, Table};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size};
use crate::fields::{Object, fields};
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

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn pair_counts<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => PairCountOptions { radii, metric, theiler, nan_policy });
    let table = x.table()?;
    let work = search_work(&table, table.shape().0);
    let result = runtime::run(py, keywords, work, |context| {
        datapith::pair_counts(table, &options, context)
    })?;
    fields!(py, result => radii, counts, n_pairs, notes)
}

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

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(pair_counts, module)?)?;
    module.add_function(wrap_pyfunction!(nearest_neighbors, module)?)
}
