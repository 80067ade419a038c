//! `X ≈ W·H` with no negative entry in either factor.

use super::input::{empty_columns, note_missing};
use super::iterate::{Descent, descend};
use super::model::Model;
use super::nndsvd::nndsvd;
use super::pass::Weighted;
use super::rank::{Rank, RankCurve};
use super::settle::settling;
use super::source::Source;
use super::sums::{Ending, FinalPass};
use super::units::{Units, above, finished};
use super::warm_start::warm_start;
use super::{NmfInit, NmfOptions, NonNegative, chunked, start};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::panels::Panel;
use crate::methods::fuzzy::Stop;
use crate::{Context, Float, FloatMatrix, NanPolicy, Note, NoteCode, Result};

/// The start solves a dense eigenproblem of this size, which cannot be cancelled.
pub(super) const MAX_COMPONENTS: usize = 1024;

/// The result of [`nmf`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Factorization {
    /// `W`: a row per sample and a column per component. Those of a chunked table are left as the
    /// state of each chunk, row-major in its number type.
    pub weights: FloatMatrix,
    /// `H`: a row per component.
    pub components: FloatMatrix,
    /// `‖X − WH‖ / ‖X‖` over the cells that are there, whatever the loss.
    pub relative_error: f64,
    /// `√(2·loss)` of these factors, without penalties. For the Frobenius loss it is `‖X − WH‖`.
    pub reconstruction_error: f64,
    /// The loss after each iteration, with penalties.
    pub losses: Vec<f64>,
    /// Whether the loss settled within `max_iter`.
    pub converged: bool,
    /// The held-out loss at each rank that was tried, if the rank was chosen.
    pub curve: Option<RankCurve>,
    /// False if the rank was chosen, and none stood out.
    pub reliable: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
}

/// Non-negative weights and components whose product is near `x`.
///
/// It lowers `½‖X − WH‖²` or the Kullback-Leibler divergence, with `W` and `H` updated in turn
/// (Lee and Seung, 2001; Ang and Gillis, 2019). If `n_components` is `None`, the rank is the one
/// that best predicts held-out cells (Owen and Perry, 2009), and the result is the fit at that rank.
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
    n_components: impl Into<Option<usize>>,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    factorize(x.into(), n_components.into(), options, context)
}

fn factorize(
    x: NonNegative,
    rank: Option<usize>,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    Model::check(options)?;
    Stop::checked(options.max_iter, options.tol)?;
    check_count(options.max_components, "max_components")?;
    let rank = rank.or(options.start.as_ref().map(|(_, components)| components.nrows()));
    let fit = if x.stored().is_f32() { fit::<f32> } else { fit::<f64> };
    fit(x, rank, options, context)
}

/// Random and given starts, unlike the others, can have more components than the table has columns.
pub(super) fn check_rank_of_start(
    rank: Option<usize>,
    shape: (usize, usize),
    options: &NmfOptions,
) -> Result<()> {
    let is_free = options.start.is_some() || options.init == NmfInit::Random;
    match rank {
        Some(rank) if is_free => check_count(rank, "n_components"),
        Some(rank) => check_rank(rank, shape),
        None => Ok(()),
    }
}

fn check_count(rank: usize, name: &'static str) -> Result<()> {
    ensure_option!(
        (1..=MAX_COMPONENTS).contains(&rank),
        name,
        "must be from 1 to {MAX_COMPONENTS}, not {rank}"
    );
    Ok(())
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
    rank: Option<usize>,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    if x.stored().chunks().is_some() {
        return chunked::fit::<F>(x.stored(), rank, options, context);
    }
    let (source, notes) = checked_source::<F>(x, options.nan_policy, context)?;
    check_rank_of_start(rank, x.shape(), options)?;
    if source.totals.largest == 0.0 {
        return all_zero::<F>(x.shape(), rank.unwrap_or(1), notes);
    }
    let rank = Rank::given_or_chosen(rank, &source, options, context)?;
    let (units, (weights, components)) = first_factors(&source, rank.value, options, context)?;
    let model = Model::new(options, rank.value, source.totals, units, size_of::<F>() == 4);
    let mut rows = Weighted::new(&source, model, weights);
    let fit = conclude::<F>(&mut rows, components, (&model, units), options, notes, context)?;
    Ok(rank.report(fit))
}

/// The matrix, ready to be fitted, and the note on its missing cells.
pub(super) fn checked_source<'a, F: Float>(
    x: NonNegative<'a>,
    nan_policy: NanPolicy,
    context: &Context,
) -> Result<(Source<'a, F>, Vec<Note>)> {
    let (source, mut notes) = (Source::<F>::checked(x, Some(nan_policy), context)?, Vec::new());
    if source.totals.missing > 0 {
        let empty = empty_columns(x.stored(), context)?;
        notes.push(note_missing(x.stored(), source.totals.missing, &empty)?);
    }
    Ok((source, notes))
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
        reconstruction_error: 0.0,
        curve: None,
        reliable: true,
        losses: Vec::new(),
        converged: true,
        notes,
    })
}

/// Iterates from the first factors to the result.
pub(super) fn conclude<F: Float>(
    rows: &mut dyn FinalPass,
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
    let Ending { weights, largest, misfit, loss } = rows.end(&components, tol, units, context)?;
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
        relative_error: model.totals.relative_error(misfit),
        reconstruction_error: libm::scalbn((2.0 * loss).sqrt(), -units.loss(options.loss) / 2),
        curve: None,
        reliable: true,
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
    let even = Units::even(source.exponent);
    let (units, factors) = match options.init {
        NmfInit::Random => (even, start::random(source, rank, options.random_state, context)?),
        NmfInit::Nndsvda | NmfInit::Nndsvd | NmfInit::Nndsvdar => {
            (even, nndsvd(source, rank, options, context)?)
        }
        NmfInit::Fcm => start::clustered(source, rank, options.random_state, context)?,
    };
    Ok((units, warm_start(source, factors, (options, units), context)?))
}

fn note_unused(largest_weights: &[f64], floor: f64) -> Option<Note> {
    let unused = largest_weights.iter().filter(|&&weight| weight <= floor).count();
    let message = format!(
        "No row uses {unused} of the {}; ask for fewer, or lower the penalties.",
        counted(largest_weights.len(), "component")
    );
    (unused > 0).then(|| Note::new(NoteCode::UnusedComponents, message))
}
