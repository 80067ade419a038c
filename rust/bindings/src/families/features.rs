//! Feature selection.

use datapith::{FeatureMethod, FeatureOptions, FeatureSelection, TargetKind};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size, view};
use crate::fields::{Field, Object, field, fields};
use crate::options::{choices, options};
use crate::runtime::run;

choices!(FeatureMethod, TargetKind);

field!(FeatureSelection => |selection, py| fields!(
    py, selection => selected, ranking, scores, score_name, reference, frequencies, reliable, notes, n_samples;
    method = selection.method.name()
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
        method, scales, n_features, keep, y_kind, n_subsamples, random_state, nan_policy
    });
    let (x, y) = (x.table()?, y.as_ref().map(view).transpose()?);
    let work = size(&x).saturating_mul(200).saturating_mul(options.n_subsamples.max(1));
    run(py, keywords, work, |context| datapith::select_features(x, y, &options, context))?
        .into_python(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(select_features, module)?)
}
