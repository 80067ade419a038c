//! The estimators that count cells.

use datapith::{
    BoxCountingOptions, MorisitaOptions, RenyiOptions, Spectrum, SpectrumOptions, Table,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size};
use crate::fields::{Field, Object, field, fields};
use crate::options::options;
use crate::runtime::run;

field!(Spectrum => |spectrum, py| fields!(
    py, spectrum => q, dimensions, low, high, tau, alpha, f_alpha, scales, reliable, notes, n_samples
));

fn work(table: &Table, scales: &Option<Vec<u64>>) -> usize {
    size(table).saturating_mul(scales.as_ref().map_or(400, Vec::len))
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn morisita_dimension<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options =
        options!(keywords => MorisitaOptions { order, scales, bounds, random_state, nan_policy });
    let x = x.table()?;
    run(py, keywords, work(&x, &options.scales), |context| {
        datapith::morisita_dimension(x, &options, context)
    })?
    .into_python(py)
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn box_counting_dimension<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => BoxCountingOptions { scales, random_state, nan_policy });
    let x = x.table()?;
    run(py, keywords, work(&x, &options.scales), |context| {
        datapith::box_counting_dimension(x, &options, context)
    })?
    .into_python(py)
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn renyi_dimension<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => RenyiOptions { q, scales, random_state, nan_policy });
    let x = x.table()?;
    run(py, keywords, work(&x, &options.scales), |context| {
        datapith::renyi_dimension(x, &options, context)
    })?
    .into_python(py)
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn renyi_spectrum<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => SpectrumOptions { q, scales, random_state, nan_policy });
    let x = x.table()?;
    let work = work(&x, &options.scales).saturating_add(20_000 * options.q.len());
    run(py, keywords, work, |context| datapith::renyi_spectrum(x, &options, context))?
        .into_python(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(morisita_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(box_counting_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(renyi_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(renyi_spectrum, module)?)
}
