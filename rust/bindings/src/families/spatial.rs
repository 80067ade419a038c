//! How clustered points are in space.

use datapith::{
    EnvelopeOptions, FunctionalMorisita, FunctionalOptions, MorisitaIndex, PointMap,
    SpatialOptions, Table, Verdict, Window,
};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::arrays::{Matrix, size, view};
use crate::copies;
use crate::fields::{Field, Object, field, fields};
use crate::options::{Keywords, get, options};
use crate::runtime::run;

field!(Vec<Verdict> => |verdicts, py| Ok(PyTuple::new(py, verdicts.into_iter().map(Verdict::name))?.into_any()));

field!(PointMap => |map, py| fields!(py, map => points, rows, low, high));

field!(MorisitaIndex => |result, py| fields!(
    py, result => scales, cell_diagonal, index, low, high, verdicts, p_value, order, n_simulations,
    confidence, n_samples, map, reliable, notes; pattern = result.pattern.name()
));

field!(FunctionalMorisita => |result, py| fields!(
    py, result => thresholds, counts, slopes, low, high, verdicts, scales, order, n_simulations,
    confidence, n_samples, map, reliable, notes
));

/// The Python package's `Shape`: a window that is more than its bounds.
#[derive(FromPyObject)]
struct Shape<'py> {
    polygons: Option<Vec<Vec<PyReadonlyArray2<'py, f64>>>>,
    mask: Option<PyReadonlyArrayDyn<'py, bool>>,
}

fn spatial_options<'a>(shape: &'a Shape, keywords: Keywords) -> PyResult<SpatialOptions<'a>> {
    let vertices = |ring: &PyReadonlyArray2<f64>| {
        copies::list(view(ring)?.outer_iter().map(|vertex| [vertex[0], vertex[1]]))
    };
    let window = match (&shape.polygons, &shape.mask, get(keywords, "bounds")?) {
        (Some(polygons), ..) => {
            let polygons = polygons.iter().map(|rings| rings.iter().map(vertices).collect());
            Some(Window::Polygons(polygons.collect::<PyResult<_>>()?))
        }
        (_, Some(mask), Some(bounds)) => Some(Window::Mask { pixels: view(mask)?, bounds }),
        (.., bounds) => bounds.map(Window::Rectangle),
    };
    Ok(SpatialOptions {
        window,
        envelope: options!(keywords => EnvelopeOptions { n_simulations, confidence, random_state }),
        ..options!(keywords => SpatialOptions { order, scales, lonlat, nan_policy })
    })
}

fn work(table: &Table, options: &SpatialOptions) -> usize {
    if options.envelope.n_simulations == Some(0)
        && matches!(options.window, None | Some(Window::Rectangle(_)))
    {
        size(table).saturating_mul(options.scales.as_ref().map_or(20, Vec::len))
    } else {
        usize::MAX
    }
}

#[pyfunction]
#[pyo3(signature = (x, shape, **keywords))]
fn morisita_index<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    shape: Shape<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (x, options) = (x.table()?, spatial_options(&shape, keywords)?);
    run(py, keywords, work(&x, &options), |context| datapith::morisita_index(x, &options, context))?
        .into_python(py)
}

#[pyfunction]
#[pyo3(signature = (x, values, shape, **keywords))]
fn functional_morisita<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    values: PyReadonlyArray1<'py, f64>,
    shape: Shape<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = FunctionalOptions {
        thresholds: get(keywords, "thresholds")?,
        spatial: spatial_options(&shape, keywords)?,
        ..Default::default()
    };
    let (x, values) = (x.table()?, values.as_slice()?);
    let thresholds = options.thresholds.as_ref().map_or(10, Vec::len);
    run(py, keywords, work(&x, &options.spatial).saturating_mul(thresholds), |context| {
        datapith::functional_morisita(x, values, &options, context)
    })?
    .into_python(py)
}

functions!(morisita_index, functional_morisita);
