//! Representative rows.

use datapith::{
    Affinity, Objective, RepresentativeOptions, SplitOptions, SubsetSize, TargetSummary,
    TraitTarget, TraitValue, Traits,
};
use numpy::{Element, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::model::Model;
use crate::arrays::{Matrix, size, view};
use crate::fields::{Field, Object, field, fields};
use crate::options::{self, Keywords, Setting, choices, options, wrong_type};
use crate::runtime;

choices!(Affinity, Objective);

impl Setting for SubsetSize {
    fn read(value: &Object<'_>, name: &str) -> PyResult<Self> {
        if value.is_instance_of::<PyList>() {
            return Vec::read(value, name).map(Self::PerStratum);
        }
        if value.hasattr("__index__")? {
            return usize::read(value, name).map(Self::Rows);
        }
        let share = value.extract().map(Self::Fraction);
        share.map_err(|_| wrong_type(value, name, "a number of rows or a fraction"))
    }
}

field!(datapith::ClusterAssignments => |rows, py| fields!(
    py, rows => labels, posteriors, ambiguity, is_outlier, is_representative
));

field!(TargetSummary => |summary, py| match summary {
    TargetSummary::Mean(mean) => mean.into_bound_py_any(py),
    TargetSummary::Shares(shares) => shares.into_bound_py_any(py),
    TargetSummary::Unknown => None::<f64>.into_bound_py_any(py),
});

// The traits of all groups travel as arrays, since there can be a great many groups.
field!(Traits => |traits, py| {
    let each = || traits.groups.iter().flat_map(|group| &group.traits);
    let levels = each().map(|own| match own.value {
        TraitValue::Level(code) => code as i64,
        TraitValue::Missing => -1,
        TraitValue::Mean => -2,
    });
    let targets = traits.groups.iter().filter(|_| traits.target != TargetSummary::Unknown);
    let targets = targets.map(|group| group.target.clone().into_python(py));
    let found = fields!(py, traits => ;
        n_rows = Vec::from_iter(traits.groups.iter().map(|group| group.n_rows)),
        n_known = Vec::from_iter(traits.groups.iter().map(|group| group.n_known)),
        counts = Vec::from_iter(traits.groups.iter().map(|group| group.traits.len())),
        columns = Vec::from_iter(each().map(|own| own.column)),
        levels = Vec::from_iter(levels),
        values = Vec::from_iter(each().flat_map(|own| [own.group, own.table, own.strength])),
        target = traits.target.clone(),
    )?;
    found.set_item("targets", targets.collect::<PyResult<Vec<_>>>()?)?;
    Ok(found)
});

/// A value for each row, from an array, which may be longer than any list.
struct PerRow<T>(Vec<T>);

impl<T: Element + Copy> Setting for PerRow<T> {
    fn read(value: &Object<'_>, _: &str) -> PyResult<Self> {
        Ok(Self(view(&value.extract::<PyReadonlyArray1<T>>()?)?.to_vec()))
    }
}

fn per_row<T: Element + Copy>(keywords: Keywords, name: &str) -> PyResult<Option<Vec<T>>> {
    Ok(options::get(keywords, name)?.map(|PerRow(values)| values))
}

/// A rough number of nanoseconds for a choice of rows.
fn work(table: &datapith::Table) -> usize {
    size(table).saturating_mul(20).saturating_add(table.shape().0.saturating_mul(20_000))
}

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn select_representatives<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let mut options = options!(keywords => RepresentativeOptions {
        n_clusters, size, objective, metric, n_neighbors, max_landmarks, standardize, max_iter, tol,
        random_state, nan_policy
    });
    options.keep = per_row(keywords, "keep")?.unwrap_or_default();
    options.stratify = per_row(keywords, "stratify")?;
    options.sample_weight = per_row(keywords, "sample_weight")?;
    let is_category = options::get(keywords, "target_is_category")?.unwrap_or_default();
    options.target = per_row(keywords, "target")?.map(|values| TraitTarget { values, is_category });
    let table = x.table()?;
    let result = runtime::run(py, keywords, work(&table), |context| {
        datapith::select_representatives(table, &options, context)
    })?;
    result.into_python(py)
}

field!(datapith::Representatives => |result, py| fields!(
    py, result => indices, weights, stand_ins, traits, assignments, n_clusters, count_is_guess,
        reliable, notes, model;
    objective = result.objective.map(Objective::name)
));

#[pyfunction]
#[pyo3(signature = (x, **keywords))]
fn split_rows<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let mut options = options!(keywords => SplitOptions {
        test_size, objective, metric, standardize, random_state, nan_policy
    });
    options.stratify = per_row(keywords, "stratify")?;
    let table = x.table()?;
    let result = runtime::run(py, keywords, work(&table), |context| {
        datapith::split_rows(table, &options, context)
    })?;
    fields!(py, result => train, test, notes; objective = result.objective.name())
}

/// Defines a function that runs one of the model's methods on new rows.
macro_rules! of_model {
    ($name:ident, $method:ident) => {
        #[pyfunction]
        #[pyo3(signature = (x, model, **keywords))]
        fn $name<'py>(
            py: Python<'py>,
            x: Matrix<'py>,
            model: &Model,
            keywords: Option<&Bound<'py, PyDict>>,
        ) -> PyResult<Object<'py>> {
            let (table, model) = (x.table()?, &model.0);
            let policy = options::get(keywords, "nan_policy")?.unwrap_or(datapith::NanPolicy::Use);
            let work = size(&table).saturating_mul(model.n_references());
            runtime::run(py, keywords, work, |context| model.$method(table, policy, context))?
                .into_python(py)
        }
    };
}

of_model!(assign_clusters, predict);
of_model!(stand_ins, stand_ins);

functions!(select_representatives, split_rows, stand_ins, assign_clusters);
