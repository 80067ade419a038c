//! The extension module `datapith._native`: it converts arguments and results, and owns the threads.

mod arrays;
mod copies;
mod errors;
mod families;
mod fields;
mod options;
mod runtime;

use pyo3::prelude::*;

#[pyfunction]
fn simd_level() -> &'static str {
    datapith::simd_level()
}

#[pyfunction]
fn check_shape(x: arrays::Matrix<'_>) -> PyResult<()> {
    x.table()?.check_shape().map_err(errors::to_python)
}

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(simd_level, module)?)?;
    module.add_function(wrap_pyfunction!(check_shape, module)?)?;
    runtime::spare::refill();
    families::register(module)
}
