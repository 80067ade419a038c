//! Estimators of dimension that rest on distances.

use datapith::{
    Averaging, Context, CorrelationOptions, DistanceOptions, LevinaBickelOptions, LocalMethod,
    LocalOptions, PcaOptions, Standardize, Table, TwoNnOptions,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::neighbors::search_work;
use crate::arrays::Matrix;
use crate::fields::{Field, Object, fields};
use crate::options::{Keywords, Setting, choices, options};
use crate::runtime;

choices!(Averaging, LocalMethod);

impl Setting for Standardize {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        match value.extract() {
            Ok(true) => Ok(Self::Always),
            Ok(false) => Ok(Self::Never),
            Err(_) if value.extract::<String>().is_ok_and(|text| text == "auto") => Ok(Self::Auto),
            Err(_) => Err(PyValueError::new_err(format!(
                "{name} must be \"auto\", True or False, not {:.60}",
                value.repr()?.to_string()
            ))),
        }
    }
}

fn shared(keywords: Keywords) -> PyResult<DistanceOptions> {
    Ok(
        options!(keywords => DistanceOptions { metric, theiler, standardize, nan_policy, random_state }),
    )
}

fn run<O: Sync, T: Send>(
    py: Python<'_>,
    x: &Matrix<'_>,
    keywords: Keywords,
    options: &O,
    estimator: fn(Table, &O, &Context) -> datapith::Result<T>,
) -> PyResult<T> {
    let table = x.table()?;
    runtime::run(py, keywords, search_work(&table, table.shape().0), |context| {
        estimator(table, options, context)
    })
}

/// Defines a function that reads its own options and the shared ones, and returns a `Dimension`.
macro_rules! estimator {
    ($name:ident, $options:ty { $($field:ident),+ }) => {
        #[pyfunction]
        #[pyo3(signature = (x, **keywords))]
        fn $name<'py>(py: Python<'py>, x: Matrix<'py>, keywords: Option<&Bound<'py, PyDict>>) -> PyResult<Object<'py>> {
            let mut options = options!(keywords => $options { $($field),+ });
            options.distance = shared(keywords)?;
            run(py, &x, keywords, &options, |x, options, context| datapith::$name(x, options, context))?
                .into_python(py)
        }
    };
}

estimator!(correlation_dimension, CorrelationOptions { radii });
estimator!(levina_bickel_dimension, LevinaBickelOptions { n_neighbors, averaging });
estimator!(two_nn_dimension, TwoNnOptions { discard_fraction });
estimator!(pca_dimension, PcaOptions { n_neighbors, threshold });

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn local_dimension<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let mut options = options!(keywords => LocalOptions { n_neighbors, method });
    options.distance = shared(keywords)?;
    let result = run(py, &x, keywords, &options, |x, options, context| {
        datapith::local_dimension(x, options, context)
    })?;
    fields!(py, result => dimensions, notes)
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn dimension_profile<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let result = run(py, &x, keywords, &shared(keywords)?, |x, options, context| {
        datapith::dimension_profile(x, options, context)
    })?;
    fields!(py, result => distances, dimensions, n_neighbors, notes)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(correlation_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(levina_bickel_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(two_nn_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(pca_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(local_dimension, module)?)?;
    module.add_function(wrap_pyfunction!(dimension_profile, module)?)
}
