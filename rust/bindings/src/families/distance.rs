//! Estimators of dimension that rest on distances.

use datapith::{
    Averaging, CompareMethod, CompareOptions, CorrelationOptions, Dimension, DistanceOptions,
    LevinaBickelOptions, LocalMethod, LocalOptions, NeighborLists, PcaOptions, SpanningTreeOptions,
    Standardize, Table, TableOrLists, TwoNnOptions,
};
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::neighbors::search_work;
use crate::arrays::{Matrix, view};
use crate::fields::{Field, Object, field, fields};
use crate::options::{Keywords, Setting, choices, options, read_choice};
use crate::runtime;

choices!(Averaging, CompareMethod, LocalMethod);

field!(Vec<Dimension> => |results, py| {
    let each = results.into_iter().map(|result| result.into_python(py));
    Ok(PyTuple::new(py, each.collect::<PyResult<Vec<_>>>()?)?.into_any())
});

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

/// The Python package's `Lists`.
#[derive(FromPyObject)]
struct Lists<'py> {
    distances: PyReadonlyArray2<'py, f64>,
    indices: Option<PyReadonlyArray2<'py, usize>>,
    metric: Object<'py>,
}

enum MatrixOrLists<'py> {
    Matrix(Matrix<'py>),
    Lists(Lists<'py>),
}

impl<'py> FromPyObject<'_, 'py> for MatrixOrLists<'py> {
    type Error = PyErr;

    fn extract(input: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match input.hasattr(pyo3::intern!(input.py(), "values"))? {
            true => input.extract().map(Self::Matrix),
            false => input.extract().map(Self::Lists),
        }
    }
}

impl MatrixOrLists<'_> {
    /// The input, and a guess at the nanoseconds that an estimate takes.
    fn with_work(&self) -> PyResult<(TableOrLists<'_>, usize)> {
        let lists = match self {
            Self::Matrix(matrix) => return matrix.with_work().map(|(x, work)| (x.into(), work)),
            Self::Lists(lists) => lists,
        };
        let (distances, indices) = (view(&lists.distances)?, lists.indices.as_ref().map(view));
        let metric = read_choice(&lists.metric, "metric")?;
        Ok((
            NeighborLists::new(distances, indices.transpose()?, metric).into(),
            20 * distances.len(),
        ))
    }
}

impl Matrix<'_> {
    fn with_work(&self) -> PyResult<(Table<'_>, usize)> {
        self.table().map(|table| (table, search_work(&table, table.shape().0)))
    }
}

/// Defines a function that reads its own options and the shared ones, and returns a `Dimension`.
macro_rules! estimator {
    ($name:ident($input:ident), $options:ty { $($field:ident),+ }) => {
        #[pyfunction]
        #[pyo3(signature = (x, **keywords))]
        fn $name<'py>(py: Python<'py>, x: $input<'py>, keywords: Option<&Bound<'py, PyDict>>) -> PyResult<Object<'py>> {
            let (mut options, (x, work)) = (options!(keywords => $options { $($field),+ }), x.with_work()?);
            options.distance = shared(keywords)?;
            runtime::run(py, keywords, work, |context| datapith::$name(x, &options, context))?.into_python(py)
        }
    };
}

estimator!(correlation_dimension(Matrix), CorrelationOptions { radii });
estimator!(levina_bickel_dimension(MatrixOrLists), LevinaBickelOptions { n_neighbors, averaging });
estimator!(two_nn_dimension(MatrixOrLists), TwoNnOptions { discard_fraction });
estimator!(pca_dimension(Matrix), PcaOptions { n_neighbors, threshold });
estimator!(spanning_tree_dimension(Matrix), SpanningTreeOptions { alpha });

function!(
    participation_ratio,
    DistanceOptions { metric, theiler, standardize, nan_policy, random_state },
    |x, _| search_work(x, x.shape().0)
);

#[pyfunction]
#[pyo3(signature = (x, queries, **keywords))]
fn local_dimension<'py>(
    py: Python<'py>,
    x: MatrixOrLists<'py>,
    queries: Option<Matrix<'py>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let mut options = options!(keywords => LocalOptions { n_neighbors, method });
    options.distance = shared(keywords)?;
    let result = match (x.with_work()?, queries.as_ref().map(Matrix::table).transpose()?) {
        ((x, work), None) => runtime::run(py, keywords, work, |context| {
            datapith::local_dimension(x, &options, context)
        })?,
        ((TableOrLists::Table(x), _), Some(queries)) => {
            runtime::run(py, keywords, search_work(&x, queries.shape().0), |context| {
                datapith::local_dimension_at(x, queries, &options, context)
            })?
        }
        _ => {
            let problem =
                "queries need the table itself; pass it, or pass the queries to nearest_neighbors";
            return Err(PyValueError::new_err(problem));
        }
    };
    fields!(py, result => dimensions, notes)
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn dimension_profile<'py>(
    py: Python<'py>,
    x: MatrixOrLists<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (options, (x, work)) = (shared(keywords)?, x.with_work()?);
    let result = runtime::run(py, keywords, work, |context| {
        datapith::dimension_profile(x, &options, context)
    })?;
    fields!(py, result => distances, dimensions, standard_errors, n_neighbors, notes)
}

#[pyfunction]
#[pyo3(signature = (matrices, names, **keywords))]
fn compare_dimensions<'py>(
    py: Python<'py>,
    matrices: Vec<Matrix<'py>>,
    names: Vec<String>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let mut options = options!(keywords => CompareOptions { method, n_samples });
    (options.distance, options.names) = (shared(keywords)?, names);
    let each = matrices.iter().map(Matrix::with_work).collect::<PyResult<Vec<_>>>()?;
    let (tables, work): (Vec<_>, Vec<_>) = each.into_iter().unzip();
    let work = work.into_iter().fold(0, usize::saturating_add);
    let found = runtime::run(py, keywords, work, |context| {
        datapith::compare_dimensions(&tables, &options, context)
    })?;
    fields!(py, found => results, n_samples, reliable, notes)
}

functions!(
    compare_dimensions,
    correlation_dimension,
    levina_bickel_dimension,
    two_nn_dimension,
    pca_dimension,
    spanning_tree_dimension,
    participation_ratio,
    local_dimension,
    dimension_profile
);
