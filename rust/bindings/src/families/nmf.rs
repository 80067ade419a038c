use datapith::{
    ConsensusOptions, NmfInit, NmfLoss, NmfOptions, NmfSolver, RankCurve, SimilarityOptions,
};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::sparse::AnyMatrix;
use crate::arrays::view;
use crate::fields::{Field, Object, field, fields};
use crate::options::{Setting, choices, options};
use crate::{copies, runtime};

choices!(NmfInit, NmfLoss, NmfSolver);

field!(RankCurve => |curve, py| fields!(py, curve => ranks, losses));

type Factor<'py> = PyReadonlyArray2<'py, f64>;

/// A guess at the nanoseconds that some tens of passes take.
fn work(stored: usize, rank: usize) -> usize {
    stored.saturating_mul(rank).saturating_mul(20)
}

#[pyfunction]
#[pyo3(signature = (x, n_components, start, **keywords))]
fn nmf<'py>(
    py: Python<'py>,
    x: AnyMatrix<'py>,
    n_components: Object<'py>,
    start: Option<(Factor<'py>, Factor<'py>)>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let ((matrix, stored), rank) =
        (x.borrow()?, Option::<usize>::read(&n_components, "n_components")?);
    let mut options = options!(keywords => NmfOptions {
        loss, solver, init, l1, l2, max_components, max_iter, tol, random_state, nan_policy
    });
    if let Some((weights, components)) = &start {
        options.start = Some((copies::matrix(weights)?, copies::matrix(components)?));
    }
    let result = runtime::run(py, keywords, work(stored, rank.unwrap_or(100)), |context| {
        datapith::nmf(matrix, rank, &options, context)
    })?;
    fields!(py, result => weights, components, relative_error, reconstruction_error, losses,
        converged, curve, reliable, notes; n_iter = result.losses.len())
}

#[pyfunction]
#[pyo3(signature = (x, n_components, **keywords))]
fn consensus_nmf<'py>(
    py: Python<'py>,
    x: AnyMatrix<'py>,
    n_components: Object<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let ((matrix, stored), rank) = (x.borrow()?, usize::read(&n_components, "n_components")?);
    let options = options!(keywords => ConsensusOptions {
        n_runs, loss, max_iter, tol, random_state, nan_policy
    });
    let work = work(stored, rank).saturating_mul(options.n_runs);
    let result = runtime::run(py, keywords, work, |context| {
        datapith::consensus_nmf(matrix, rank, &options, context)
    })?;
    fields!(py, result => weights, components, stability, is_stable, relative_error, run_errors,
        reliable, notes)
}

#[pyfunction]
#[pyo3(signature = (x, components, **keywords))]
fn nmf_weights<'py>(
    py: Python<'py>,
    x: AnyMatrix<'py>,
    components: Factor<'py>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let ((matrix, stored), components) = (x.borrow()?, view(&components)?);
    let options = options!(keywords => NmfOptions { loss, l1, l2, tol, nan_policy });
    runtime::run(py, keywords, work(stored, components.nrows()), |context| {
        datapith::nmf_weights(matrix, components, &options, context)
    })?
    .into_python(py)
}

#[pyfunction]
#[pyo3(signature = (similarity, n_components, orthogonal, init, **keywords))]
fn similarity_nmf<'py>(
    py: Python<'py>,
    similarity: AnyMatrix<'py>,
    n_components: Object<'py>,
    orthogonal: bool,
    init: Option<Factor<'py>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let ((matrix, stored), rank) =
        (similarity.borrow()?, usize::read(&n_components, "n_components")?);
    let mut options = options!(keywords => SimilarityOptions { max_iter, tol, random_state });
    options.init = init.as_ref().map(copies::matrix).transpose()?;
    let factorize = if orthogonal { datapith::orthogonal_nmf } else { datapith::symmetric_nmf };
    let result = runtime::run(py, keywords, work(stored, rank), |context| {
        factorize(matrix, rank, &options, context)
    })?;
    fields!(py, result => factor, labels, relative_error, n_iter, converged, notes)
}

functions!(nmf, consensus_nmf, nmf_weights, similarity_nmf);
