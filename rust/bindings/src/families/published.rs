//! The published estimators behind scikit-dimension's class names.

use datapith::published::{self as papers, Estimator, Fitted, Options};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::neighbors::search_work;
use crate::arrays::{Matrix, size, view};
use crate::fields::{Object, field, fields};
use crate::options::{Keywords, choices, get, options};
use crate::{errors, runtime};

choices!(papers::Combine, papers::DancoVersion, papers::EssVersion, papers::LpcaRule);
choices!(papers::MindVersion, papers::Null, papers::TwoNnFit);

field!(Vec<(&'static str, ndarray::ArrayD<f64>)> => |evidence, py| {
    let named = PyDict::new(py);
    for (name, values) in evidence {
        named.set_item(name, values.into_pyarray(py))?;
    }
    Ok(named.into_any())
});

/// As `options!`, with further fields that scikit-dimension spells in its own way.
macro_rules! parameters {
    ($keywords:expr => $type:ty { $($field:ident),* ; $($own:ident = $name:literal),+ }) => {{
        let mut parameters = options!($keywords => $type { $($field),* });
        $(if let Some(value) = get($keywords, $name)? {
            parameters.$own = value;
        })+
        parameters
    }};
}

fn lpca(keywords: Keywords) -> PyResult<papers::Lpca> {
    Ok(parameters!(keywords => papers::Lpca {
        ver, center, noise_var, n_permutations, quantile, null;
        alpha_ratio = "alphaRatio", alpha_fo = "alphaFO", alpha_fan = "alphaFan",
        beta_fan = "betaFan", p_fan = "PFan", alpha_kn = "alphaKN"
    }))
}

fn estimator(name: &str, given: Keywords) -> PyResult<Estimator> {
    Ok(match name {
        "CorrInt" => options!(given => papers::CorrInt { k1, k2 }).into(),
        "DANCo" => parameters!(given => papers::Danco { k, calibration, calibrated_for, ver, fractal; max_dimension = "D" }).into(),
        "ESS" => options!(given => papers::Ess { ver, d }).into(),
        "FisherS" => options!(given => papers::FisherS { conditional_number, project_on_sphere, alphas, limit_maxdim }).into(),
        "GRIDE" => options!(given => papers::Gride { n1, n2, multiscale, range_max }).into(),
        "KNN" => parameters!(given => papers::Knn { k, ps, gamma; n_samples = "M" }).into(),
        "lPCA" => lpca(given)?.into(),
        "MADA" => papers::Mada::default().into(),
        "MiND_ML" => parameters!(given => papers::MindMl { k, ver; max_dimension = "D" }).into(),
        "MLE" => options!(given => papers::Mle { unbiased, sigma, pooled }).into(),
        "MOM" => papers::Mom::default().into(),
        "PH" => options!(given => papers::Ph { alpha, n_range_min, n_range_max, in_shares, nsteps, subsamples }).into(),
        "TLE" => options!(given => papers::Tle { epsilon }).into(),
        "TwoNN" => options!(given => papers::TwoNn { discard_fraction, method }).into(),
        _ => return Err(PyValueError::new_err(format!("there is no estimator {name:?}"))),
    })
}

/// A guess at a fit's nanoseconds. Estimators that repeat their work always get the threads.
fn work(estimator: &Estimator, table: &datapith::Table, pointwise: bool) -> usize {
    let (n_rows, width) = table.shape();
    match estimator {
        Estimator::Lpca(lpca) if !pointwise && lpca.ver != papers::LpcaRule::Parallel => {
            size(table).saturating_mul(16 + n_rows.min(width)) / 16
        }
        Estimator::Danco(_) | Estimator::Ph(_) | Estimator::Lpca(_) => usize::MAX,
        _ => search_work(table, n_rows).saturating_mul(if pointwise { 8 } else { 1 }),
    }
}

#[pyfunction]
#[pyo3(signature = (x, name, pointwise, distances, indices, **keywords))]
fn published_fit<'py>(
    x: Matrix<'py>,
    name: &Bound<'py, pyo3::types::PyString>,
    pointwise: bool,
    distances: Option<PyReadonlyArray2<'py, f64>>,
    indices: Option<PyReadonlyArray2<'py, i64>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let (py, estimator, table) = (name.py(), estimator(&name.to_cow()?, keywords)?, x.table()?);
    let mut options = options!(keywords => Options { metric, standardize, nan_policy, random_state, n_neighbors, comb, smooth });
    options.distances = distances.as_ref().map(view).transpose()?;
    options.indices = indices.as_ref().map(view).transpose()?;
    let fit = if pointwise { Estimator::fit_pointwise } else { Estimator::fit };
    let fitted: Fitted =
        runtime::run(py, keywords, work(&estimator, &table, pointwise), |context| {
            fit(&estimator, table, &options, context)
        })?;
    fields!(py, fitted => result, evidence)
}

#[pyfunction]
#[pyo3(signature = (variances, **keywords))]
fn published_fit_variances<'py>(
    variances: PyReadonlyArray1<'py, f64>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let fitted = lpca(keywords)?.fit_variances(variances.as_slice()?, get(keywords, "n_samples")?);
    let fitted = fitted.map_err(errors::to_python)?;
    fields!(variances.py(), fitted => result, evidence)
}

#[pyfunction]
fn separability_dimensions(shares: Vec<f64>, alpha: f64) -> Vec<f64> {
    shares.into_iter().map(|share| papers::separability_dimension(share, alpha)).collect()
}

functions!(published_fit, published_fit_variances, separability_dimensions);
