//! `X ≈ W·H` with no negative entry in either factor.

use ndarray::ArrayView2;

use super::input::note_missing;
use super::iterate::{Descent, descend};
use super::model::Model;
use super::pass::{FactorPass, Weighted};
use super::source::Source;
use super::units::{Units, check_factor, frame_up_to};
use super::{NmfInit, NmfLoss, NmfOptions, NonNegative, start};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::methods::fuzzy::Stop;
use crate::{Context, Error, Float, FloatMatrix, FuzzyOptions, Note, Result, fuzzy_cmeans};

/// The start solves a dense eigenproblem of this size, which cannot be cancelled.
pub(super) const MAX_COMPONENTS: usize = 1024;

/// The result of [`nmf`].
#[derive(Debug, Clone, PartialEq)]
pub struct Factorization {
    /// `W`: a row per sample and a column per component.
    pub weights: FloatMatrix,
    /// `H`: a row per component.
    pub components: FloatMatrix,
    /// `‖X − WH‖ / ‖X‖` over the cells that are there, whatever the loss.
    pub relative_error: f64,
    /// The loss after each iteration, with penalties.
    pub losses: Vec<f64>,
    /// Whether the loss settled within `max_iter`.
    pub converged: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
}

/// Non-negative weights and components whose product is near `x`.
///
/// Unless `tol` is 0, it ends by settling the weights as [`nmf_weights`] does.
///
/// ```
/// use datapith::{Context, nmf};
///
/// let x = ndarray::array![[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]];
/// assert!(nmf(&x, 1, &Default::default(), &Context::new())?.relative_error < 1e-6);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn nmf<'a>(
    x: impl Into<NonNegative<'a>>,
    n_components: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    factorize(x.into(), n_components, options, context)
}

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

fn factorize(
    x: NonNegative,
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    let fit = if x.stored().is_f32() { fit::<f32> } else { fit::<f64> };
    fit(x, rank, options, context)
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

pub(super) fn check_rank(rank: usize, (n_rows, width): (usize, usize)) -> Result<()> {
    let most = n_rows.min(width).min(MAX_COMPONENTS);
    ensure_option!(
        (1..=most).contains(&rank),
        "n_components",
        "must be from 1 to {most} for {} and {}, not {rank}",
        counted(n_rows, "row"),
        counted(width, "column")
    );
    Ok(())
}

fn fit<F: Float>(
    x: NonNegative,
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    Model::check(options)?;
    let (stop, mut notes) = (Stop::checked(options.max_iter, options.tol)?, Vec::new());
    let source = Source::<F>::checked(x, Some(options.nan_policy), context)?;
    let (totals, (n_rows, width)) = (source.totals, x.shape());
    check_rank(rank, x.shape())?;
    if totals.missing > 0 {
        notes.push(note_missing(x.stored(), totals.missing, context)?);
    }
    if totals.largest == 0.0 {
        notes.push(Note::new("all_zero", "Every cell is zero, so both factors are too."));
        let weights = FloatMatrix::new(buffer::zeros::<F>(n_rows * rank)?, rank);
        let components = FloatMatrix::new(buffer::zeros::<F>(rank * width)?, width);
        let (relative_error, losses) = (0.0, Vec::new());
        return Ok(Factorization {
            weights,
            components,
            relative_error,
            losses,
            converged: true,
            notes,
        });
    }
    let (units, (weights, components)) = first_factors(&source, rank, options, context)?;
    let model = Model::new(options, rank, totals, units, size_of::<F>() == 4);
    let mut rows = Weighted { source: &source, model, weights, last: Vec::new() };
    let Descent { mut components, mut losses, converged } =
        descend(&mut rows, components, &model, stop, context)?;
    rows.last = Vec::new();
    // From here on the components are what the caller gets.
    components.values_mut().iter_mut().for_each(|x| *x = above(F::of(*x).wide(), model.floor));
    if stop.tol > 0.0 {
        rows.settle(&components, settling(options), context)?;
    }
    let misfit = rows.misfit(&components, NmfLoss::Frobenius, context)?;
    losses.iter_mut().for_each(|loss| *loss = libm::scalbn(*loss, -units.loss(options.loss)));
    notes.extend((!converged).then(|| Stop::ran_out(losses.len())));
    notes.extend(note_unused(&rows.weights, rank, model.floor));
    let entries = (0..rank * width).map(|at| F::of(components.row(at % width)[at / width]));
    Ok(Factorization {
        components: finished(buffer::collect(entries)?, width, units.components, model.floor)?,
        weights: finished(rows.weights, rank, units.weights(), model.floor)?,
        relative_error: (2.0 * misfit / totals.squares).sqrt(),
        losses,
        converged,
        notes,
    })
}

fn first_factors<F: Float>(
    source: &Source<F>,
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<(Units, start::Factors<F>)> {
    let given = |weights: ArrayView2<f64>, components: ArrayView2<f64>| {
        check_factor(weights, (source.totals.shape.0, rank), "init", "weights")?;
        let units = units_for(source, components, rank, "init")?;
        Ok((units, start::given(weights, components, units)?))
    };
    let even = Units { cells: source.exponent, components: source.exponent / 2 };
    match (&options.start, options.init) {
        (Some((weights, components)), _) => given(weights.view(), components.view()),
        (None, NmfInit::Random) => Ok((even, start::random(source, rank, options.random_state)?)),
        (None, NmfInit::Nndsvda) => {
            Ok((even, start::nndsvda(source, rank, options.random_state, context)?))
        }
        (None, NmfInit::Fcm) => {
            ensure_option!(
                source.is_dense() && source.totals.missing == 0,
                "init",
                "\"fcm\" needs a dense table without missing cells; leave init unset"
            );
            let fuzzy =
                FuzzyOptions { random_state: options.random_state, ..FuzzyOptions::default() };
            let found =
                fuzzy_cmeans(source.matrix.stored(), rank, &fuzzy, context).map_err(|error| {
                    match error {
                        Error::InvalidOption { problem, .. } => {
                            Error::InvalidOption { name: "n_components", problem }
                        }
                        other => other,
                    }
                })?;
            // A zero would hold a multiplicative update back.
            let (spread, least) =
                (0.2 / rank as f64, 0.01 * libm::scalbn(source.totals.mean(), -source.exponent));
            let weights = (found.memberships.to_f64() + spread) / 1.2;
            given(weights.view(), found.centers.mapv(|x| x.max(least)).view())
        }
    }
}

/// Checks components that the user gave, and finds units that suit them and the matrix.
fn units_for<F>(
    source: &Source<F>,
    components: ArrayView2<f64>,
    rank: usize,
    name: &'static str,
) -> Result<Units> {
    let largest = check_factor(components, (rank, source.totals.shape.1), name, "components")?;
    Ok(Units {
        cells: source.exponent,
        components: frame_up_to(largest, size_of::<F>() == 4).exponent,
    })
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
    let ((n_rows, width), rank) = (x.shape(), components.nrows());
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
    let units = units_for(&source, components, rank, "components")?;
    let model = Model::new(options, rank, source.totals, units, size_of::<F>() == 4);
    // The first multiplicative update undoes any scale of an even start.
    let first = F::of(if options.loss == NmfLoss::Frobenius { 0.0 } else { 1.0 });
    let weights = buffer::filled(first, n_rows * rank)?;
    let mut rows = Weighted { source: &source, model, weights, last: Vec::new() };
    rows.settle(&start::components_in(units, components)?, settling(options), context)?;
    finished(rows.weights, rank, units.weights(), model.floor)
}

/// The change in a round at which a row's weights have settled.
fn settling(options: &NmfOptions) -> f64 {
    options.tol.min(NmfOptions::default().tol)
}

fn above(value: f64, floor: f64) -> f64 {
    if value <= floor { 0.0 } else { value }
}

/// A factor in the user's units, with zeros for entries at the floor.
fn finished<F: Float>(
    mut factor: Vec<F>,
    columns: usize,
    exponent: i32,
    floor: f64,
) -> Result<FloatMatrix> {
    factor.iter_mut().for_each(|x| *x = F::of(above(x.wide(), floor)));
    if exponent != 0 {
        factor.iter_mut().for_each(|x| *x = F::of(libm::scalbn(x.wide(), -exponent)));
    }
    ensure_input!(
        factor.iter().all(|x| x.is_finite()),
        "a factor is too large for its number type; bring the table and the components to like sizes"
    );
    Ok(FloatMatrix::new(factor, columns))
}

fn note_unused<F: Float>(weights: &[F], rank: usize, floor: f64) -> Option<Note> {
    let is_unused = |j: &usize| weights[*j..].iter().step_by(rank).all(|x| x.wide() <= floor);
    let unused = (0..rank).filter(is_unused).count();
    let message = format!(
        "No row uses {unused} of the {}; ask for fewer, or lower the penalties.",
        counted(rank, "component")
    );
    (unused > 0).then(|| Note::new("unused_components", message))
}
