//! The components that many fits agree on.

mod matching;
mod sketch;

use self::matching::{Consensus, agree};
use self::sketch::Sketch;
use super::factorize::{check_rank, checked_source, first_factors};
use super::iterate::descend;
use super::model::Model;
use super::pass::Weighted;
use super::settle::SETTLED;
use super::source::Source;
use super::submatrix::Submatrix;
use super::sums::{Ending, FactorPass, FinalPass};
use super::transform::unsettled;
use super::units::Units;
use super::{NmfInit, NmfLoss, NmfOptions, NonNegative, chunked, start};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::{counted, listed};
use crate::base::random::mix;
use crate::kernels::panels::Panel;
use crate::methods::fuzzy::Stop;
use crate::{Context, Float, FloatMatrix, NanPolicy, Note, NoteCode, Result};

const MAX_RUNS: usize = 10_000;
/// The least stability of a component that can be relied on.
const STABLE: f64 = 0.8;

/// Options of [`consensus_nmf`].
#[derive(Debug, Clone, PartialEq)]
pub struct ConsensusOptions {
    /// Fits from random starts, from 2 to 10,000.
    pub n_runs: usize,
    /// What each fit lowers.
    pub loss: NmfLoss,
    /// The most iterations of each fit.
    pub max_iter: usize,
    /// Ends each fit, as [`NmfOptions::tol`] does.
    pub tol: f64,
    /// Seeds the starts.
    pub random_state: u64,
    /// [`NanPolicy::Omit`] fits the cells that are there, and keeps every row.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for ConsensusOptions {
    fn default() -> Self {
        let NmfOptions { loss, max_iter, tol, random_state, nan_policy, .. } =
            NmfOptions::default();
        Self {
            n_runs: 100,
            loss,
            max_iter,
            tol,
            random_state,
            nan_policy,
            _non_exhaustive: Default::default(),
        }
    }
}

/// The result of [`consensus_nmf`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ConsensusFactorization {
    /// `W`: a row per sample and a column per component. Those of a chunked table are left as
    /// [`nmf`](super::nmf) leaves them.
    pub weights: FloatMatrix,
    /// `H`: a row of length 1 per component, from the one with the largest weights down.
    pub components: FloatMatrix,
    /// For each component, the mean silhouette of the runs' versions of it: 1 if every run found the
    /// same, and near 0 if they are as close to another component.
    pub stability: Vec<f64>,
    /// Whether each stability is at least 0.8.
    pub is_stable: Vec<bool>,
    /// `‖X − WH‖ / ‖X‖` over the cells that are there, whatever the loss.
    pub relative_error: f64,
    /// The same for each run.
    pub run_errors: Vec<f64>,
    /// Whether every component is stable.
    pub reliable: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
}

/// The median components of many fits from random starts, after Kotliar and others (2019).
///
/// Each run's components are scaled to length 1 and matched one to one, by cosine, with the
/// consensus, which is the median of each entry over the runs. The weights are then fitted to it.
/// A component's stability is the mean of `(b − a) / max(a, b)` over the runs, where `a` is the mean
/// cosine distance from that run's version to the other runs', and `b` the same to the versions of
/// the nearest other component (Rousseeuw, 1987).
///
/// ```
/// use datapith::{Context, consensus_nmf};
///
/// let x = ndarray::array![[2.0, 0.0, 2.0], [0.0, 1.0, 0.0], [1.0, 3.0, 1.0]];
/// let found = consensus_nmf(&x, 2, &Default::default(), &Context::new())?;
/// assert!(found.relative_error < 1e-3 && found.stability[0] > 0.99);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn consensus_nmf<'a>(
    x: impl Into<NonNegative<'a>>,
    n_components: usize,
    options: &ConsensusOptions,
    context: &Context,
) -> Result<ConsensusFactorization> {
    of_matrix(x.into(), n_components, options, context)
}

fn of_matrix(
    x: NonNegative,
    rank: usize,
    options: &ConsensusOptions,
    context: &Context,
) -> Result<ConsensusFactorization> {
    let fit = if x.stored().is_f32() { fit::<f32> } else { fit::<f64> };
    fit(x, rank, options, context)
}

fn fit<F: Float>(
    x: NonNegative,
    rank: usize,
    options: &ConsensusOptions,
    context: &Context,
) -> Result<ConsensusFactorization> {
    if x.stored().chunks().is_some() {
        return chunked::consensus::<F>(x.stored(), rank, options, context);
    }
    let ConsensusOptions { n_runs, loss, max_iter, tol, random_state, nan_policy, .. } = *options;
    ensure_option!(
        (2..=MAX_RUNS).contains(&n_runs),
        "n_runs",
        "must be from 2 to {MAX_RUNS}, not {n_runs}"
    );
    Stop::checked(max_iter, tol)?;
    let options =
        NmfOptions { loss, max_iter, tol, random_state, nan_policy, ..NmfOptions::default() };
    let (source, mut notes) = checked_source::<F>(x, nan_policy, context)?;
    check_rank(rank, x.shape())?;
    ensure_input!(
        source.totals.largest > 0.0,
        "every cell is zero, so there are no components to find"
    );
    let (n_rows, width) = x.shape();
    let (rows, columns) = (buffer::collect(0..n_rows)?, buffer::collect(0..width)?);
    let copy = Submatrix::new(&source, (&rows, &columns), false, context)?;
    let runs = run_all(&copy.source(context)?, (rank, n_runs), &options, context)?;
    drop(copy);
    let Consensus { components, stability } = agree(&runs, context)?;

    let units = Units { cells: source.exponent, components: 0 };
    let mut fitted = unsettled(&source, (rank, units), &options, context)?;
    let tall = Panel::from_fn(width, rank, |i, j| components.row(j)[i].into())?;
    let Ending { weights, misfit, .. } = fitted.end(&tall, Some(SETTLED), units, context)?;
    let entries = (0..rank).flat_map(|j| components.row(j)).map(|&x| F::of(x.into()));
    let is_stable: Vec<bool> = stability.iter().map(|&stability| stability >= STABLE).collect();
    let unstable: Vec<usize> = (0..rank).filter(|&j| !is_stable[j]).collect();
    notes.extend(note_unstable(&unstable));
    notes.extend(note_unconverged(&runs, max_iter));
    Ok(ConsensusFactorization {
        weights,
        components: FloatMatrix::new(buffer::collect(entries)?, width),
        stability,
        is_stable,
        relative_error: source.totals.relative_error(misfit),
        run_errors: runs.iter().map(|run| run.relative_error).collect(),
        reliable: unstable.is_empty(),
        notes,
    })
}

/// One fit from a random start.
struct Run {
    /// A row of length 1 per component, or of zeros for an unused one.
    components: Panel<f32>,
    /// The sum of each component's weights, at that length.
    sizes: Vec<f64>,
    loss: f64,
    relative_error: f64,
    converged: bool,
}

fn run_all(
    source: &Source<f32>,
    (rank, n_runs): (usize, usize),
    options: &NmfOptions,
    context: &Context,
) -> Result<Vec<Run>> {
    let sketch = Sketch::new(source, rank, options, context)?;
    let stage = context.stage("fitting from random starts", n_runs);
    // Whole runs share out better than their passes do, where there are enough of them.
    let within =
        if n_runs >= context.threads() { context.on_one_thread() } else { context.clone() };
    let work = source.totals.stored.saturating_mul(rank * n_runs);
    context.for_work(work).map(0..n_runs, |(), number| {
        let random_state = mix(options.random_state).wrapping_add(number as u64);
        let options = NmfOptions { init: NmfInit::Random, random_state, ..options.clone() };
        let run = run_once((source, sketch.as_ref()), rank, &options, &within)?;
        stage.advance(1).map(|()| run)
    })
}

fn run_once(
    (source, sketch): (&Source<f32>, Option<&Sketch>),
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<Run> {
    let (units, (weights, components)) = match sketch {
        Some(sketch) => {
            let units = Units::even(source.exponent);
            let random = start::random(source, rank, options.random_state, context)?;
            (units, sketch.fit(random, (options, units), context)?)
        }
        None => first_factors(source, rank, options, context)?,
    };
    let model = Model::new(options, rank, source.totals, units, true);
    let mut rows = Weighted::new(source, model, weights);
    let stop = Stop { max_iter: options.max_iter, tol: options.tol };
    let fit = descend(&mut rows, components, &model, stop, context)?;
    let (loss, mut components) =
        (fit.losses[fit.losses.len() - 1], fit.components.transposed()?.converted()?);
    let misfit = match options.loss {
        NmfLoss::Frobenius => loss,
        NmfLoss::KullbackLeibler => rows.misfit(&fit.components, NmfLoss::Frobenius, context)?,
    };
    let totals = rows.weights.moments(context)?.totals;
    let size = |j: usize| matching::normalize(components.row_mut(j)) * f64::from(totals.row(0)[j]);
    let sizes = (0..rank).map(size).collect();
    let relative_error = source.totals.relative_error(misfit);
    Ok(Run { components, sizes, loss, relative_error, converged: fit.converged })
}

fn note_unstable(unstable: &[usize]) -> Option<Note> {
    let message = format!(
        "The runs disagree on {} ({}), with a stability under {STABLE}; the table may hold fewer, so \
         try a lower n_components.",
        counted(unstable.len(), "component"),
        listed(unstable.iter().map(usize::to_string))
    );
    (!unstable.is_empty()).then(|| Note::new(NoteCode::UnstableComponents, message))
}

fn note_unconverged(runs: &[Run], max_iter: usize) -> Option<Note> {
    let count = runs.iter().filter(|run| !run.converged).count();
    let message = format!(
        "{count} of {} had not converged after {}; raise max_iter or tol.",
        counted(runs.len(), "run"),
        counted(max_iter, "iteration")
    );
    (count > 0).then(|| Note::new(NoteCode::MaxIter, message))
}
