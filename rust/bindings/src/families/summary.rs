//! Whole tables: the first look at them, and the three answers.

use datapith::{Code, Kind, ScreenOptions, Summary, SummaryOptions};
use numpy::PyReadonlyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size, view};
use crate::fields::{Field, Object, field, fields};
use crate::options::options;
use crate::runtime::run;

field!(Vec<Kind> => |kinds, py| {
    let is_mixed = kinds.iter().any(|&kind| kind != Kind::Number);
    is_mixed.then(|| Vec::from_iter(kinds.iter().map(|kind| kind.name()))).into_bound_py_any(py)
});

field!(Vec<Code> => |codes, py| Vec::from_iter(codes.iter().map(|code| (code.column, code.value))).into_bound_py_any(py));

field!(Vec<(usize, Vec<f64>)> => |labels, py| labels.into_bound_py_any(py));

// A wide table has many fields, and a tuple costs less than a dictionary.
field!(Vec<datapith::Field> => |fields, py| {
    let each = fields.into_iter().map(|own| {
        let (start, end) = (own.columns.start, own.columns.end);
        (own.position, start, end, own.n_missing, own.role.name(), own.explained, own.explained_by)
    });
    Vec::from_iter(each).into_bound_py_any(py)
});

field!(Summary => |found, py| fields!(
    py, found => dimension, features, representatives, fields, n_categories, n_samples, notes
));

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn screen<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let table = x.table()?;
    let options = options!(keywords => ScreenOptions {
        fixed_kinds, fixed_codes, known_codes, takes_codes, is_raw
    });
    let (found, singles, doubles) = run(py, keywords, size(&table), |context| {
        let found = datapith::screen(table, &options, context)?;
        let (singles, doubles) = match table.is_f32() {
            true => (found.cleaned::<f32>(table, context)?, None),
            false => (None, found.cleaned::<f64>(table, context)?),
        };
        Ok((found, singles, doubles))
    })?;
    fields!(py, found => kinds, codes, labels, notes; singles = singles, doubles = doubles)
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn costly_columns<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Vec<usize>> {
    let table = x.table()?;
    run(py, keywords, size(&table), |context| datapith::costly_columns(table, context))
}

#[pyfunction]
#[pyo3(signature = (x, y, **keywords))]
fn summarize<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    y: Option<PyReadonlyArray1<'py, f64>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => SummaryOptions {
        size, n_features, y_kind, standardize, nan_policy, random_state
    });
    let (x, y) = (x.table()?, y.as_ref().map(view).transpose()?);
    let work = size(&x).saturating_mul(2000);
    run(py, keywords, work, |context| datapith::summarize(x, y, &options, context))?.into_python(py)
}

functions!(screen, costly_columns, summarize);
