//! Feature selection.

use datapith::{FeatureMethod, FeatureOptions, FeatureSelection, KnownDimension, TargetKind};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size, view};
use crate::fields::{Field, Object, field, fields};
use crate::options::{self, Setting, choices, options, wrong_type};
use crate::runtime::run;

choices!(FeatureMethod, TargetKind);

impl Setting for KnownDimension {
    fn read(value: &Object<'_>, name: &str) -> PyResult<Self> {
        let read = || -> PyResult<Self> {
            let dimension = value.getattr("dimension")?.extract()?;
            Ok(Self { dimension, interval: value.getattr("interval")?.extract()? })
        };
        read().map_err(|_| wrong_type(value, name, "a result of intrinsic_dimension"))
    }
}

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
    let known = options::get(keywords, "dimension")?.filter(|_| y.is_none());
    let selection = run(py, keywords, work, |context| match known {
        Some(known) => datapith::select_features_for_dimension(x, known, &options, context),
        None => datapith::select_features(x, y, &options, context),
    })?;
    selection.into_python(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(select_features, module)?)
}
