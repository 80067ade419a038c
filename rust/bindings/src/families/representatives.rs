//! Representative rows. The model travels to Python and back as a dictionary of arrays.

use datapith::{Affinity, Landmarks, RepresentativeModel, RepresentativeOptions, SubsetSize};
use ndarray::{Array, Array2, Dimension};
use numpy::{PyReadonlyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size, view};
use crate::fields::{Object, field, fields};
use crate::options::{self, Setting, choices, options, wrong_type};
use crate::runtime;

choices!(Affinity);

impl Setting for SubsetSize {
    fn read(value: &Object<'_>, name: &str) -> PyResult<Self> {
        if value.hasattr("__index__")? {
            return usize::read(value, name).map(Self::Rows);
        }
        let share = value.extract().map(Self::Fraction);
        share.map_err(|_| wrong_type(value, name, "a number of rows or a fraction"))
    }
}

field!(Landmarks => |landmarks, py| fields!(
    py, landmarks => columns, offsets, factors, limit, closest, coordinates; metric = landmarks.metric.name()
));

field!(RepresentativeModel => |model, py| fields!(
    py, model => n_columns, landmarks, n_neighbors, affinities, overlaps, fences
));

field!(datapith::ClusterAssignments => |rows, py| fields!(
    py, rows => labels, posteriors, ambiguity, is_outlier, is_representative
));

fn array<D: Dimension>(fields: &Object<'_>, name: &str) -> PyResult<Array<f64, D>> {
    let array: PyReadonlyArray<f64, D> = fields.get_item(name)?.extract()?;
    Ok(view(&array)?.to_owned())
}

fn read_model(model: &Object<'_>) -> PyResult<RepresentativeModel> {
    let vector = |fields, name| array::<ndarray::Ix1>(fields, name).map(|values| values.to_vec());
    let matrix = |fields, name| -> PyResult<Array2<f64>> { array(fields, name) };
    let landmarks = &model.get_item("landmarks")?;
    let columns: PyReadonlyArray1<isize> = landmarks.get_item("columns")?.extract()?;
    Ok(RepresentativeModel {
        n_columns: model.get_item("n_columns")?.extract()?,
        landmarks: Landmarks {
            metric: Affinity::read(&landmarks.get_item("metric")?, "metric")?,
            columns: view(&columns)?.iter().map(|&column| column as usize).collect(),
            offsets: vector(landmarks, "offsets")?,
            factors: vector(landmarks, "factors")?,
            limit: landmarks.get_item("limit")?.extract()?,
            closest: landmarks.get_item("closest")?.extract()?,
            coordinates: matrix(landmarks, "coordinates")?,
        },
        n_neighbors: model.get_item("n_neighbors")?.extract()?,
        affinities: matrix(model, "affinities")?,
        overlaps: matrix(model, "overlaps")?,
        fences: vector(model, "fences")?,
    })
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn select_representatives<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options = options!(keywords => RepresentativeOptions {
        n_clusters, size, metric, n_neighbors, max_landmarks, standardize, max_iter, tol,
        random_state, nan_policy
    });
    let table = x.table()?;
    let work =
        size(&table).saturating_mul(20).saturating_add(table.shape().0.saturating_mul(20_000));
    let result = runtime::run(py, keywords, work, |context| {
        datapith::select_representatives(table, &options, context)
    })?;
    fields!(py, result => indices, weights, stand_ins, assignments, n_clusters, count_is_guess,
        reliable, notes, model)
}

#[pyfunction]
#[pyo3(signature = (x, model, **keywords))]
fn assign_clusters<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    model: Object<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (table, model) = (x.table()?, read_model(&model)?);
    let nan_policy = options::get(keywords, "nan_policy")?.unwrap_or_default();
    let work = size(&table).saturating_mul(model.affinities.nrows());
    let result =
        runtime::run(py, keywords, work, |context| model.predict(table, nan_policy, context))?;
    crate::fields::Field::into_python(result, py)
}

#[pyfunction]
#[pyo3(signature = (x, chosen, model, **keywords))]
fn stand_ins<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    chosen: Matrix<'py>,
    model: Object<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (table, chosen, model) = (x.table()?, chosen.table()?, read_model(&model)?);
    let nan_policy = options::get(keywords, "nan_policy")?.unwrap_or_default();
    let work = size(&table).saturating_mul(chosen.shape().0);
    let slots = runtime::run(py, keywords, work, |context| {
        model.stand_ins(chosen, table, nan_policy, context)
    })?;
    crate::fields::Field::into_python(slots, py)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(select_representatives, module)?)?;
    module.add_function(wrap_pyfunction!(stand_ins, module)?)?;
    module.add_function(wrap_pyfunction!(assign_clusters, module)?)
}
