//! The factors that NMF starts from, in working units.

use ndarray::ArrayView2;
use rand::RngExt;

use super::source::Source;
use super::units::{Units, check_factor};
use super::weights::Weights;
use crate::base::error::ensure_option;
use crate::base::random::seeded;
use crate::kernels::panels::Panel;
use crate::{Context, Error, Float, FloatMatrix, FuzzyOptions, Result, fuzzy_cmeans};

/// Weights, and components with a row per column of the matrix.
pub(super) type Factors<F> = (Weights<F>, Panel<f64>);

pub(super) fn components_in(units: Units, components: ArrayView2<f64>) -> Result<Panel<f64>> {
    let (rank, width) = components.dim();
    Panel::from_fn(width, rank, |i, j| libm::scalbn(components[(j, i)], units.components))
}

/// The caller's factors, with the units that suit them.
pub(super) fn given<F: Float>(
    source: &Source<F>,
    (weights, components): (ArrayView2<f64>, ArrayView2<f64>),
    rank: usize,
    context: &Context,
) -> Result<(Units, Factors<F>)> {
    check_factor(weights, (source.totals.shape.0, rank), ("init", "weights"), context)?;
    in_units(source, (&|i, j| weights[(i, j)], components), rank, context)
}

/// Weights and components in the user's units, brought into working ones.
fn in_units<F: Float>(
    source: &Source<F>,
    (weight, components): (&dyn Fn(usize, usize) -> f64, ArrayView2<f64>),
    rank: usize,
    context: &Context,
) -> Result<(Units, Factors<F>)> {
    let units = Units::for_components(source, components, rank, "init", context)?;
    let entry = |i: usize, j: usize| libm::scalbn(weight(i, j), units.weights());
    let weights = Weights::from_fn((source.totals.shape.0, rank), context, entry)?;
    Ok((units, (weights, components_in(units, components)?)))
}

/// The memberships and centres of fuzzy c-means.
pub(super) fn clustered<F: Float>(
    source: &Source<F>,
    rank: usize,
    random_state: u64,
    context: &Context,
) -> Result<(Units, Factors<F>)> {
    ensure_option!(
        source.is_dense() && source.totals.missing == 0,
        "init",
        "\"fcm\" needs a dense table without missing cells; leave init unset"
    );
    let options = FuzzyOptions { random_state, ..FuzzyOptions::default() };
    let renamed = |error| match error {
        Error::InvalidOption { problem, .. } => {
            Error::InvalidOption { name: "n_components", problem }
        }
        other => other,
    };
    let found = fuzzy_cmeans(source.matrix.stored(), rank, &options, context).map_err(renamed)?;
    let mean = libm::scalbn(source.totals.mean(), -source.exponent).max(f64::MIN_POSITIVE);
    let share = |at: (usize, usize)| match &found.memberships {
        FloatMatrix::F32(shares) => f64::from(shares[at]),
        FloatMatrix::F64(shares) => shares[at],
    };
    // Both factors get the same size, and no zeros, which multiplicative updates cannot leave.
    let weight = |i: usize, j: usize| (share((i, j)) + 0.2 / rank as f64) * (mean.sqrt() / 1.2);
    let components = found.centers.mapv_into(|x| x.max(0.01 * mean) / mean.sqrt());
    in_units(source, (&weight, components.view()), rank, context)
}

/// The size of entry at which the product has the matrix's mean.
pub(super) fn typical_entry<F>(source: &Source<F>, rank: usize) -> f64 {
    (source.totals.mean() / rank as f64).sqrt()
}

pub(super) fn random<F: Float>(
    source: &Source<F>,
    rank: usize,
    random_state: u64,
    context: &Context,
) -> Result<Factors<F>> {
    let (mut random, typical) = (seeded(random_state, 0), typical_entry(source, rank));
    let mut entry = || 2.0 * typical * (1.0 - random.random::<f64>());
    let (n_rows, width) = source.totals.shape;
    let components = Panel::from_fn(width, rank, |_, _| entry())?;
    Ok((Weights::from_fn((n_rows, rank), context, |_, _| entry())?, components))
}
