use datapith::{IntrinsicOptions, Statistics};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::neighbors::search_work;
use crate::arrays::Matrix;
use crate::fields::{Field, Object, fields};
use crate::options::options;
use crate::runtime;

/// About as many rows as have their neighbours found.
const QUERIES: usize = 2048;

function!(
    intrinsic_dimension,
    IntrinsicOptions { metric, theiler, standardize, nan_policy, random_state },
    |x, _| search_work(x, QUERIES)
);

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn intrinsic_statistics<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Vec<Object<'py>>> {
    let table = x.table()?;
    let options = options!(keywords => IntrinsicOptions { standardize, nan_policy });
    let views = runtime::run(py, keywords, search_work(&table, QUERIES), |context| {
        datapith::intrinsic_statistics(table, &options, context)
    })?;
    let as_fields = |(weight, view, added): (f64, Statistics, usize)| fields!(py, view => count, plateau, table; weight = weight, added = added, numbers = view.numbers.concat());
    views.into_iter().map(as_fields).collect()
}

functions!(intrinsic_dimension, intrinsic_statistics);
