//! A file per family of methods, mirroring the core crate.

/// Defines a family's `register`, which adds these functions to the module.
macro_rules! functions {
    ($($name:ident),+ $(,)?) => {
        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_function(wrap_pyfunction!($name, module)?)?;)+
            Ok(())
        }
    };
}

/// Defines a function of one table, which calls the core's of that name with the options that are
/// listed. `work` guesses its nanoseconds from the table and the options.
macro_rules! function {
    ($name:ident, $options:ty { $($field:ident),+ }, $work:expr) => {
        #[pyfunction]
        #[pyo3(signature = (x, **keywords))]
        fn $name<'py>(py: Python<'py>, x: Matrix<'py>, keywords: Option<&Bound<'py, PyDict>>) -> PyResult<Object<'py>> {
            let (options, x) = (options!(keywords => $options { $($field),+ }), x.table()?);
            let work: fn(&datapith::Table, &$options) -> usize = $work;
            $crate::runtime::run(py, keywords, work(&x, &options), |context| datapith::$name(x, &options, context))?.into_python(py)
        }
    };
}

pub mod chunked;
mod distance;
mod features;
mod fuzzy;
mod grid;
mod image;
mod intrinsic;
mod lines;
mod model;
mod neighbors;
mod nmf;
mod portrait;
mod published;
mod representatives;
mod series;
pub mod sparse;
mod spatial;
mod stream;
mod summary;

use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    chunked::register(module)?;
    distance::register(module)?;
    features::register(module)?;
    fuzzy::register(module)?;
    grid::register(module)?;
    image::register(module)?;
    intrinsic::register(module)?;
    lines::register(module)?;
    model::register(module)?;
    neighbors::register(module)?;
    nmf::register(module)?;
    portrait::register(module)?;
    published::register(module)?;
    representatives::register(module)?;
    series::register(module)?;
    spatial::register(module)?;
    stream::register(module)?;
    summary::register(module)?;
    Ok(())
}
