//! The extension module `datapith._native`: it converts arguments and results, and owns the threads.

mod arrays;
mod copies;
mod decimal;
mod errors;
mod families;
mod fields;
mod options;
mod runtime;

use pyo3::prelude::*;
use pyo3::types::PyDict;

#[pyfunction]
fn simd_level() -> &'static str {
    datapith::simd_level()
}

#[pyfunction]
fn check_shape(x: arrays::Matrix<'_>) -> PyResult<()> {
    x.table()?.check_shape().map_err(errors::to_python)
}

/// The threads that a call with these options gets.
#[pyfunction]
#[pyo3(signature = (**keywords))]
fn thread_count(py: Python<'_>, keywords: Option<&Bound<'_, PyDict>>) -> PyResult<usize> {
    runtime::thread_count(py, keywords)
}

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(simd_level, module)?)?;
    module.add_function(wrap_pyfunction!(check_shape, module)?)?;
    module.add_function(wrap_pyfunction!(thread_count, module)?)?;
    runtime::spare::refill();
    families::register(module)
}
