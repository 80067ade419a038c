//! NMF of a chunked table. Each chunk keeps its own weights, and the components travel.

use super::factorize::{all_zero, check_rank_of_start, conclude, first_factors};
use super::input::{empty_columns, note_missing};
use super::rank::Rank;
use super::settle::SETTLED;
use super::source::{Source, Totals};
use super::start::components_in;
use super::steps::{Factors, Outcome, Setup, Step};
use super::sums::{Ending, FactorPass, FactorSums, FinalPass};
use super::units::{Units, frame_up_to};
use super::{
    ConsensusFactorization, ConsensusOptions, Factorization, NmfLoss, NmfOptions, NmfSolver,
    consensus_nmf, nmf,
};
use crate::data::chunks::{Chunk, Merging, Pass, garbled, merge_all, wire};
use crate::data::points::Points;
use crate::data::validate::check_shape;
use crate::kernels::panels::Panel;
use crate::kernels::rows::Sample;
use crate::{Context, Float, FloatMatrix, NanPolicy, Note, NoteCode, Result, Table};

/// The rows that the first components are found on.
const MOST_SAMPLED: usize = 1 << 17;
/// With no more values, an iteration takes less time here than scheduling it would.
const MOST_FITTED_HERE: usize = 1 << 22;

pub(super) fn fit<F: Float>(
    table: Table,
    rank: Option<usize>,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factorization> {
    let (points, mut notes, (n_rows, width)) = (Points::new(table), Vec::new(), table.shape());
    check_shape((n_rows.min(1), width))?;
    let (totals, exponent, empty) = add_up::<F>(&points, options.nan_policy, context)?;
    check_rank_of_start(rank, table.shape(), options)?;
    if n_rows.saturating_mul(width) <= MOST_FITTED_HERE {
        return nmf(points.take_all(context)?.table(), rank, options, context);
    }
    if totals.missing > 0 {
        notes.push(note_missing(table, totals.missing, &empty)?);
    }
    if totals.largest == 0.0 {
        return all_zero::<F>((0, width), rank.unwrap_or(1), notes);
    }
    let size = MOST_SAMPLED.min(table.most_fetched());
    let is_sampled = n_rows > size && options.start.is_none();
    let source = match options.start {
        Some(_) => Source::<F>::with_totals(table.into(), exponent, totals),
        None if is_sampled => {
            let message = format!(
                "Found the {} on a random sample of the {n_rows} rows; all of them were fitted.",
                if rank.is_some() { "start" } else { "rank and the start" }
            );
            notes.push(Note::new(NoteCode::Sampled, message));
            Source::in_units(
                Sample::source(&points, size, options.random_state, context)?.table().into(),
                exponent,
                context,
            )?
        }
        None => Source::in_units(points.take_all(context)?.table().into(), exponent, context)?,
    };
    let chosen = Rank::given_or_chosen(rank, &source, options, context)?;
    let rank = chosen.value;
    let (units, (weights, components)) = first_factors(&source, rank, options, context)?;
    let NmfOptions { loss, solver, l1, l2, .. } = *options;
    let setup = Setup { loss, solver, l1, l2, totals, units };
    let weights = match is_sampled {
        true => None,
        false => Some(FloatMatrix::new(weights.into_rows(context)?, rank).to_f64()),
    };
    let mut rows = ChunkedWeights { points, setup };
    rows.run(&components, Step::Start(weights), context)?;
    let model = setup.model::<F>(rank);
    let fit = conclude::<F>(&mut rows, components, (&model, units), options, notes, context)?;
    Ok(chosen.report(fit))
}

/// Thousands of passes over the chunks would take hours, so the runs are made here, on the rows
/// that can be fetched.
pub(super) fn consensus<F: Float>(
    table: Table,
    rank: usize,
    options: &ConsensusOptions,
    context: &Context,
) -> Result<ConsensusFactorization> {
    let (points, (n_rows, width)) = (Points::new(table), table.shape());
    check_shape((n_rows.min(1), width))?;
    let (totals, exponent, _) = add_up::<F>(&points, options.nan_policy, context)?;
    let size = MOST_SAMPLED.min(table.most_fetched());
    if n_rows <= size {
        return consensus_nmf(points.take_all(context)?.table(), rank, options, context);
    }
    let sample = Sample::source(&points, size, options.random_state, context)?;
    let mut found = consensus_nmf(sample.table(), rank, options, context)?;
    let message =
        format!("Made the runs on a random sample of the {n_rows} rows; all of them got weights.");
    found.notes.push(Note::new(NoteCode::Sampled, message));
    let (units, none) = (Units { cells: exponent, components: 0 }, (0.0, 0.0));
    let setup =
        Setup { loss: options.loss, solver: NmfSolver::Auto, l1: none, l2: none, totals, units };
    let components = components_in(units, found.components.to_f64().view())?;
    let mut rows = ChunkedWeights { points, setup };
    rows.run(&components, Step::Start(None), context)?;
    let Ending { weights, misfit, .. } = rows.end(&components, Some(SETTLED), units, context)?;
    Ok(ConsensusFactorization { weights, relative_error: totals.relative_error(misfit), ..found })
}

/// The totals in the working units, those units, and the columns that have no value.
fn add_up<F>(
    points: &Points,
    nan_policy: NanPolicy,
    context: &Context,
) -> Result<(Totals, i32, Vec<usize>)> {
    let (parts, empty) = points.pass(&AddUp { omits: nan_policy == NanPolicy::Omit }, context)?;
    let largest = parts
        .iter()
        .map(|(part, exponent)| libm::scalbn(part.largest, -exponent))
        .fold(0.0, f64::max);
    let (exponent, shape) =
        (frame_up_to(largest, size_of::<F>() == 4).exponent, points.table().shape());
    let mut totals =
        Totals { shape, largest: libm::scalbn(largest, exponent), ..Totals::default() };
    for (part, own) in parts {
        (totals.stored, totals.missing) =
            (totals.stored + part.stored, totals.missing + part.missing);
        totals.nonzero += part.nonzero;
        totals.sum += libm::scalbn(part.sum, exponent - own);
        totals.squares += libm::scalbn(part.squares, 2 * (exponent - own));
    }
    Ok((totals, exponent, empty))
}

/// Checks each chunk, and sums it up in its own units.
pub(crate) struct AddUp {
    omits: bool,
}

wire!(AddUp { omits });
wire!(Totals { shape, stored, missing, nonzero, sum, squares, largest });

impl Pass for AddUp {
    const STAGE: &'static str = "checking the cells";
    type Part = (Vec<(Totals, i32)>, Vec<usize>);

    fn merging(&self) -> Merging {
        Merging::Collect
    }

    fn map(&self, _: &Points, chunk: &mut Chunk, context: &Context) -> Result<Vec<Self::Part>> {
        let (matrix, policy) =
            (chunk.table.into(), Some(if self.omits { NanPolicy::Omit } else { NanPolicy::Raise }));
        let sums = match chunk.table.is_f32() {
            true => Source::<f32>::checked(matrix, policy, context)
                .map(|source| (source.totals, source.exponent))?,
            false => Source::<f64>::checked(matrix, policy, context)
                .map(|source| (source.totals, source.exponent))?,
        };
        Ok(vec![(vec![sums], empty_columns(chunk.table, context)?)])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<Self::Part>>) -> Result<Self::Part> {
        merge_all(parts, |(sums, empty), part| {
            sums.extend(part.0);
            empty.retain(|column| part.1.binary_search(column).is_ok());
            Ok(())
        })
    }
}

struct ChunkedWeights<'a> {
    points: Points<'a>,
    setup: Setup,
}

impl ChunkedWeights<'_> {
    fn run(&self, components: &Panel<f64>, step: Step, context: &Context) -> Result<Outcome> {
        let components = components.converted()?;
        self.points.pass(&Factors { setup: self.setup, components, step }, context)
    }
}

impl FactorPass for ChunkedWeights<'_> {
    fn sweep(
        &mut self,
        components: &Panel<f64>,
        momentum: f64,
        context: &Context,
    ) -> Result<FactorSums> {
        self.run(components, Step::Sweep(momentum), context)?.sums.ok_or_else(garbled)
    }

    fn misfit(&self, components: &Panel<f64>, loss: NmfLoss, context: &Context) -> Result<f64> {
        Ok(self.run(components, Step::Misfit(loss), context)?.misfit)
    }
}

impl FinalPass for ChunkedWeights<'_> {
    /// The weights stay in the chunks, as their state.
    fn end(
        &mut self,
        components: &Panel<f64>,
        tol: Option<f64>,
        _: Units,
        context: &Context,
    ) -> Result<Ending> {
        let Outcome { misfit, loss, largest, .. } =
            self.run(components, Step::End(tol), context)?;
        Ok(Ending {
            misfit,
            loss,
            weights: FloatMatrix::new(Vec::<f64>::new(), largest.len()),
            largest,
        })
    }
}
