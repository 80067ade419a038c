use datapith::{Candidate, Candidates, IntrinsicOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::neighbors::search_work;
use crate::arrays::Matrix;
use crate::fields::{Field, Object, field, fields};
use crate::options::options;
use crate::runtime;

/// About as many rows as have their neighbours found.
const QUERIES: usize = 2048;

field!(Candidates => |found, py| {
    let column = |value: fn(&Candidate) -> f64| found.each.iter().map(value).collect::<Vec<_>>();
    fields!(py, found => count, reach, fall, angle, unevenness;
        gap = column(|each| each.gap), earlier = column(|each| each.earlier), end = column(|each| each.end))
});

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn intrinsic_dimension<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let table = x.table()?;
    let options = options!(keywords => IntrinsicOptions { metric, theiler, standardize, nan_policy, random_state });
    let work = search_work(&table, QUERIES);
    runtime::run(py, keywords, work, |context| {
        datapith::intrinsic_dimension(table, &options, context)
    })?
    .into_python(py)
}

#[pyfunction]
fn intrinsic_candidates<'py>(py: Python<'py>, x: Matrix<'py>) -> PyResult<Object<'py>> {
    let table = x.table()?;
    let work = search_work(&table, QUERIES);
    runtime::run(py, None, work, |context| datapith::intrinsic_candidates(table, context))?
        .into_python(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(intrinsic_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(intrinsic_candidates, module)?)
}
