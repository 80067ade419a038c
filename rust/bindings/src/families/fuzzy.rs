use datapith::{FloatMatrix, FuzzyOptions, MembershipOptions};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size, view};
use crate::fields::{Object, field, fields};
use crate::options::{Setting, options};
use crate::{copies, runtime};

field!(FloatMatrix => |matrix, py| match matrix {
    FloatMatrix::F32(matrix) => matrix.into_python(py),
    FloatMatrix::F64(matrix) => matrix.into_python(py),
});

#[pyfunction]
#[pyo3(signature = (x, n_clusters, init, sample_weight, **keywords))]
fn fuzzy_cmeans<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    n_clusters: Object<'py>,
    init: Option<PyReadonlyArray2<'py, f64>>,
    sample_weight: Option<PyReadonlyArray1<'py, f64>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (table, n_clusters) = (x.table()?, Option::<usize>::read(&n_clusters, "n_clusters")?);
    let options = FuzzyOptions {
        init: init.as_ref().map(copies::matrix).transpose()?,
        sample_weight: sample_weight
            .as_ref()
            .map(|weights| copies::list(view(weights)?.iter().copied()))
            .transpose()?,
        ..options!(keywords => FuzzyOptions { fuzziness, n_init, max_iter, tol, random_state, nan_policy })
    };
    let work = size(&table).saturating_mul(n_clusters.unwrap_or(100)).saturating_mul(50);
    let result = runtime::run(py, keywords, work, |context| {
        datapith::fuzzy_cmeans(table, n_clusters, &options, context)
    })?;
    fields!(py, result => centers, memberships, labels, fuzziness, objective, partition_coefficient,
        xie_beni, n_iter, converged, count_is_guess, reliable, notes)
}

#[pyfunction]
#[pyo3(signature = (x, centers, **keywords))]
fn fuzzy_memberships<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    centers: PyReadonlyArray2<'py, f64>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (table, centers) = (x.table()?, view(&centers)?);
    let options = options!(keywords => MembershipOptions { fuzziness, nan_policy });
    let work = size(&table).saturating_mul(centers.nrows());
    let result = runtime::run(py, keywords, work, |context| {
        datapith::fuzzy_memberships(table, centers, &options, context)
    })?;
    fields!(py, result => memberships, labels)
}

functions!(fuzzy_cmeans, fuzzy_memberships);
