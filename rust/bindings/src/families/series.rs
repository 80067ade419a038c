//! The dimension of a time series.

use datapith::{SeriesDimension, SeriesOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::Matrix;
use crate::fields::{Field, Object, field, fields};
use crate::options::options;
use crate::runtime::run;

field!(SeriesDimension => |result, py| fields!(
    py, result => estimate, embedding_dimensions, dimensions, saturates, lag, theiler
));

#[pyfunction]
#[pyo3(signature = (x, times, **keywords))]
fn series_dimension<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    times: Option<Matrix<'py>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => SeriesOptions { embedding_dimensions, lag, theiler, random_state, nan_policy });
    let options =
        SeriesOptions { times: times.as_ref().map(Matrix::table).transpose()?, ..options };
    let x = x.table()?;
    run(py, keywords, usize::MAX, |context| datapith::series_dimension(x, &options, context))?
        .into_python(py)
}

functions!(series_dimension);
