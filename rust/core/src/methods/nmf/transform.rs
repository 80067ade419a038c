//! The weights of new rows.

use ndarray::ArrayView2;

use super::factorize::MAX_COMPONENTS;
use super::model::Model;
use super::pass::Weighted;
use super::settle::settling;
use super::source::Source;
use super::units::{Units, finished};
use super::weights::Weights;
use super::{NmfLoss, NmfOptions, NonNegative, start};
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::methods::fuzzy::Stop;
use crate::{Context, Float, FloatMatrix, Result};

/// The weights of new rows for the components of a fit. It reads `loss`, `tol`, `nan_policy` and the
/// penalties on the weights.
///
/// ```
/// use datapith::{Context, nmf_weights};
/// use ndarray::array;
///
/// let (x, components) = (array![[3.0, 6.0]], array![[1.0, 2.0]]);
/// let weights = nmf_weights(&x, components.view(), &Default::default(), &Context::new())?;
/// assert!((weights.to_f64()[(0, 0)] - 3.0).abs() < 1e-9);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn nmf_weights<'a>(
    x: impl Into<NonNegative<'a>>,
    components: ArrayView2<f64>,
    options: &NmfOptions,
    context: &Context,
) -> Result<FloatMatrix> {
    weigh(x.into(), components, options, context)
}

fn weigh(
    x: NonNegative,
    components: ArrayView2<f64>,
    options: &NmfOptions,
    context: &Context,
) -> Result<FloatMatrix> {
    let transform = if x.stored().is_f32() { transform::<f32> } else { transform::<f64> };
    transform(x, components, options, context)
}

fn transform<F: Float>(
    x: NonNegative,
    components: ArrayView2<f64>,
    options: &NmfOptions,
    context: &Context,
) -> Result<FloatMatrix> {
    Model::check(options)?;
    Stop::checked(options.max_iter, options.tol)?;
    let source = Source::<F>::checked(x, Some(options.nan_policy), context)?;
    let (width, rank) = (x.shape().1, components.nrows());
    ensure_input!(
        width == components.ncols(),
        "the table has {} and the components have {}; pass the same columns in the same order",
        counted(width, "column"),
        components.ncols()
    );
    ensure_option!(
        (1..=MAX_COMPONENTS).contains(&rank),
        "components",
        "must have from 1 to {MAX_COMPONENTS} rows, not {rank}"
    );
    let units = Units::for_components(&source, components, rank, "components", context)?;
    let mut rows = unsettled(&source, (rank, units), options, context)?;
    rows.settle(&start::components_in(units, components)?, settling(options), context)?;
    finished(rows.weights.into_rows(context)?, rank, units.weights(), rows.model.floor, context)
}

/// The rows with weights from which they can settle on any components.
pub(super) fn unsettled<'a, F: Float>(
    source: &'a Source<F>,
    (rank, units): (usize, Units),
    options: &NmfOptions,
    context: &Context,
) -> Result<Weighted<'a, F>> {
    let model = Model::new(options, rank, source.totals, units, size_of::<F>() == 4);
    // The first multiplicative update undoes any scale of an even start.
    let first = if options.loss == NmfLoss::Frobenius { 0.0 } else { 1.0 };
    let weights = Weights::from_fn((source.totals.shape.0, rank), context, |_, _| first)?;
    Ok(Weighted::new(source, model, weights))
}
