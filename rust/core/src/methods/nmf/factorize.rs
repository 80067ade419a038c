//! `X ≈ W·H` with no negative entry in either factor.

use super::input::{empty_columns, note_missing};
use super::iterate::{Descent, descend};
use super::model::Model;
use super::nndsvda::nndsvda;
use super::pass::Weighted;
use super::rehearsal::rehearse;
use super::settle::settling;
use super::source::Source;
use super::sums::{Ending, FactorPass};
use super::units::{Units, above, finished};
use super::{NmfInit, NmfOptions, NonNegative, chunked, start};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::panels::Panel;
use crate::methods::fuzzy::Stop;
use crate::{Context, Float, FloatMatrix, Note, NoteCode, Result};

/// The start solves a dense eigenproblem of this size, which cannot be cancelled.
pub(super) const MAX_COMPONENTS: usize = 1024;

/// The result of [`nmf`].
#[derive(Debug, Clone, PartialEq)]
pub struct Factorization {
    /// `W`: a row per sample and a column per component. Those of a chunked table are left as the
    /// state of each chunk, row-major in its number type.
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
/// Unless `tol` is 0, it ends by settling the weights as [`nmf_weights`](super::nmf_weights) does.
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

fn factorize(
    x: NonNegative,
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    let fit = if x.stored().is_f32() { fit::<f32> } else { fit::<f64> };
    fit(x, rank, options, context)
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
    Stop::checked(options.max_iter, options.tol)?;
    if x.stored().chunks.is_some() {
        return chunked::fit::<F>(x.stored(), rank, options, context);
    }
    let source = Source::<F>::checked(x, Some(options.nan_policy), context)?;
    let (totals, mut notes) = (source.totals, Vec::new());
    check_rank(rank, x.shape())?;
    if totals.missing > 0 {
        notes.push(note_missing(x.stored(), totals.missing, &empty_columns(x.stored(), context)?)?);
    }
    if totals.largest == 0.0 {
        return all_zero::<F>(x.shape(), rank, notes);
    }
    let (units, (weights, components)) = first_factors(&source, rank, options, context)?;
    let model = Model::new(options, rank, totals, units, size_of::<F>() == 4);
    let mut rows = Weighted::new(&source, model, weights);
    conclude::<F>(&mut rows, components, (&model, units), options, notes, context)
}

pub(super) fn all_zero<F: Float>(
    (n_rows, width): (usize, usize),
    rank: usize,
    mut notes: Vec<Note>,
) -> Result<Factorization> {
    notes.push(Note::new(NoteCode::AllZero, "Every cell is zero, so both factors are too."));
    Ok(Factorization {
        weights: FloatMatrix::new(buffer::zeros::<F>(n_rows * rank)?, rank),
        components: FloatMatrix::new(buffer::zeros::<F>(rank * width)?, width),
        relative_error: 0.0,
        losses: Vec::new(),
        converged: true,
        notes,
    })
}

/// Iterates from the first factors to the result.
pub(super) fn conclude<F: Float>(
    rows: &mut dyn FactorPass,
    components: Panel<f64>,
    (model, units): (&Model, Units),
    options: &NmfOptions,
    mut notes: Vec<Note>,
    context: &Context,
) -> Result<Factorization> {
    let (width, rank) = (components.n_rows(), components.n_columns());
    let stop = Stop { max_iter: options.max_iter, tol: options.tol };
    let Descent { mut components, mut losses, converged } =
        descend(rows, components, model, stop, context)?;
    // From here on the components are what the caller gets.
    components.values_mut().iter_mut().for_each(|x| *x = above(F::of(*x).wide(), model.floor));
    let tol = (stop.tol > 0.0).then(|| settling(options));
    let Ending { weights, largest, misfit } = rows.end(&components, tol, units, context)?;
    losses.iter_mut().for_each(|loss| *loss = libm::scalbn(*loss, -units.loss(options.loss)));
    notes.extend((!converged).then(|| Stop::ran_out(losses.len())));
    notes.extend(note_unused(&largest, model.floor));
    let entries = (0..rank * width).map(|at| F::of(components.row(at % width)[at / width]));
    Ok(Factorization {
        components: finished(
            buffer::collect(entries)?,
            width,
            units.components,
            model.floor,
            context,
        )?,
        weights,
        relative_error: (2.0 * misfit / model.totals.squares).sqrt(),
        losses,
        converged,
        notes,
    })
}

pub(super) fn first_factors<F: Float>(
    source: &Source<F>,
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<(Units, start::Factors<F>)> {
    if let Some((weights, components)) = &options.start {
        return start::given(source, (weights.view(), components.view()), rank, context);
    }
    let even = Units { cells: source.exponent, components: source.exponent / 2 };
    let (units, factors) = match options.init {
        NmfInit::Random => (even, start::random(source, rank, options.random_state, context)?),
        NmfInit::Nndsvda => (even, nndsvda(source, rank, options, context)?),
        NmfInit::Fcm => start::clustered(source, rank, options.random_state, context)?,
    };
    Ok((units, rehearse(source, factors, (options, units), context)?))
}

fn note_unused(largest_weights: &[f64], floor: f64) -> Option<Note> {
    let unused = largest_weights.iter().filter(|&&weight| weight <= floor).count();
    let message = format!(
        "No row uses {unused} of the {}; ask for fewer, or lower the penalties.",
        counted(largest_weights.len(), "component")
    );
    (unused > 0).then(|| Note::new(NoteCode::UnusedComponents, message))
}
