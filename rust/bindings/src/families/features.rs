//! Feature selection.

use datapith::{ColumnRole, FeatureMethod, FeatureOptions, FeatureSelection, TargetKind};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

use crate::arrays::{Matrix, size, view};
use crate::fields::{Field, Object, field, fields};
use crate::options::{choices, options};
use crate::runtime::run;

choices!(FeatureMethod, TargetKind);

field!(Vec<ColumnRole> => |roles, py| Ok(PyTuple::new(py, roles.into_iter().map(|role| PyString::intern(py, role.name())))?.into_any()));

field!(Vec<Vec<usize>> => |lists, py| {
    let tuples = lists.into_iter().map(|list| PyTuple::new(py, list)).collect::<PyResult<Vec<_>>>()?;
    Ok(PyTuple::new(py, tuples)?.into_any())
});

field!(FeatureSelection => |selection, py| fields!(
    py, selection => selected, ranking, scores, score_name, reference, score, score_all, explained, explained_by,
    roles, leaks, frequencies, reliable, notes, n_samples;
    method = selection.method.name(), without_leaks = selection.without_leaks.map(|other| *other)
));

#[pyfunction]
#[pyo3(signature = (x, y, **keywords))]
fn select_features<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    y: Option<PyReadonlyArray1<'py, f64>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => FeatureOptions {
        method, scales, n_features, min_explained, keep, y_kind, n_subsamples, random_state, nan_policy
    });
    let (x, y) = (x.table()?, y.as_ref().map(view).transpose()?);
    let work = size(&x).saturating_mul(2000).saturating_mul(options.n_subsamples.max(1));
    let selection =
        run(py, keywords, work, |context| datapith::select_features(x, y, &options, context))?;
    selection.into_python(py)
}

functions!(select_features);
