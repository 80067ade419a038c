//! Whole tables: the first look at them.

use datapith::{Code, Kind, ScreenOptions, Screening};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size};
use crate::fields::{Field, Object, field, fields};
use crate::options::options;
use crate::runtime::run;

field!(Vec<Kind> => |kinds, py| {
    let is_mixed = kinds.iter().any(|&kind| kind != Kind::Number);
    is_mixed.then(|| Vec::from_iter(kinds.iter().map(|kind| kind.name()))).into_bound_py_any(py)
});

field!(Vec<Code> => |codes, py| Vec::from_iter(codes.iter().map(|code| (code.column, code.value))).into_bound_py_any(py));

field!(Screening => |found, py| fields!(py, found => kinds, codes, notes));

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn screen<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let table = x.table()?;
    let options =
        options!(keywords => ScreenOptions { fixed_kinds, fixed_codes, takes_codes, is_raw });
    run(py, keywords, size(&table), |context| datapith::screen(table, &options, context))?
        .into_python(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(screen, module)?)
}
