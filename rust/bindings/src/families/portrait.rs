//! What the report shows beyond the three answers.

use datapith::{BinValues, TraitTarget, TrendBin, UnusualRow};
use numpy::PyReadonlyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::model::Model;
use crate::arrays::{Matrix, size, view};
use crate::fields::{Object, fields};
use crate::runtime::run;

/// A rough number of nanoseconds for each cell.
const WORK: usize = 500;

#[pyfunction]
#[pyo3(signature = (x, model, marked, **keywords))]
fn map_rows<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    model: &Model,
    marked: Vec<usize>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let table = x.table()?;
    let map = run(py, keywords, size(&table).saturating_mul(WORK), |context| {
        datapith::map_rows(table, &model.0, &marked, context)
    })?;
    fields!(py, map => rows, places)
}

#[pyfunction]
#[pyo3(signature = (x, model, count, **keywords))]
fn unusual_rows<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    model: &Model,
    count: usize,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let table = x.table()?;
    let found = run(py, keywords, size(&table).saturating_mul(WORK), |context| {
        datapith::unusual_rows(table, &model.0, count, context)
    })?;
    let plain = |own: UnusualRow| {
        let oddities = own.oddities.iter().map(|odd| (odd.column, odd.usual));
        (own.row, own.remoteness, Vec::from_iter(oddities))
    };
    Vec::from_iter(found.into_iter().map(plain)).into_bound_py_any(py)
}

/// For each of the `columns`, its bins. A bin without a range holds `n_levels` rare levels, or gaps.
#[pyfunction]
#[pyo3(signature = (x, columns, y, is_category, **keywords))]
fn target_trends<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    columns: Vec<usize>,
    y: PyReadonlyArray1<'py, f64>,
    is_category: bool,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (table, target) = (x.table()?, TraitTarget { values: view(&y)?.to_vec(), is_category });
    let trends: Vec<Vec<TrendBin>> =
        run(py, keywords, target.values.len().saturating_mul(WORK), |context| {
            columns.iter().map(|&j| datapith::target_trend(table, j, &target, context)).collect()
        })?;
    let plain = |bin: TrendBin| {
        let (range, n_levels) = match bin.values {
            BinValues::Range(low, high) => (Some((low, high)), 0),
            BinValues::OtherLevels(count) => (None, count),
            _ => (None, 0),
        };
        fields!(py, bin => n_rows, target; range = range, n_levels = n_levels)
    };
    let each = trends.into_iter().map(|bins| bins.into_iter().map(plain).collect());
    each.collect::<PyResult<Vec<Vec<_>>>>()?.into_bound_py_any(py)
}

functions!(map_rows, unusual_rows, target_trends);
