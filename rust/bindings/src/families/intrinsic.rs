use datapith::{Candidate, Candidates, IntrinsicOptions, Standardize};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size};
use crate::fields::{Field, Object, field, fields};
use crate::options::{get, options, read_choice};
use crate::runtime;

/// Nanoseconds for each value of the table: it meets about a thousand queries.
const WORK_PER_VALUE: usize = 200;

field!(Candidates => |found, py| {
    let column = |value: fn(&Candidate) -> f64| found.each.iter().map(value).collect::<Vec<_>>();
    fields!(py, found => count, reach, fall, angle;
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
    let mut options = options!(keywords => IntrinsicOptions { theiler, nan_policy, random_state });
    if let Some(metric) = keywords.map(|all| all.get_item("metric")).transpose()?.flatten() {
        options.metric = read_choice(&metric, "metric")?;
    }
    options.standardize = match get(keywords, "standardize") {
        Ok(Some(true)) => Standardize::Always,
        Ok(Some(false)) => Standardize::Never,
        _ => Standardize::Auto,
    };
    let work = size(&table).saturating_mul(WORK_PER_VALUE);
    runtime::run(py, keywords, work, |context| {
        datapith::intrinsic_dimension(table, &options, context)
    })?
    .into_python(py)
}

#[pyfunction]
fn intrinsic_candidates<'py>(py: Python<'py>, x: Matrix<'py>) -> PyResult<Object<'py>> {
    let table = x.table()?;
    let work = size(&table).saturating_mul(WORK_PER_VALUE);
    runtime::run(py, None, work, |context| datapith::intrinsic_candidates(table, context))?
        .into_python(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(intrinsic_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(intrinsic_candidates, module)?)
}
