//! What a chunk does in each pass of NMF. Its state is its weights, and those before extrapolation.

use ndarray::Array2;

use super::model::Model;
use super::pass::Weighted;
use super::settle::ROUGH;
use super::source::{Source, Totals};
use super::sums::{Ending, FactorPass, FactorSums, FinalPass};
use super::units::Units;
use super::weights::Weights;
use super::{NmfLoss, NmfOptions, NmfSolver};
use crate::data::chunks::{Chunk, Pass, Wire, garbled, merge_all, wire, wire_as};
use crate::data::points::Points;
use crate::kernels::panels::Panel;
use crate::{Context, Float, FloatMatrix, Result};

/// What a [`Model`] is made from.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    pub loss: NmfLoss,
    pub solver: NmfSolver,
    pub l1: (f64, f64),
    pub l2: (f64, f64),
    pub totals: Totals,
    pub units: Units,
}

impl Setup {
    pub fn model<F>(&self, rank: usize) -> Model {
        let Self { loss, solver, l1, l2, totals, units } = *self;
        let options = NmfOptions { loss, solver, l1, l2, ..NmfOptions::default() };
        Model::new(&options, rank, totals, units, size_of::<F>() == 4)
    }
}

pub(super) enum Step {
    /// From the weights of the whole table, or else from those that suit the components.
    Start(Option<Array2<f64>>),
    Sweep(f64),
    Misfit(NmfLoss),
    End(Option<f64>),
}

impl Wire for Step {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Start(weights) => 0u8.put(out).and(weights.put(out)),
            Self::Sweep(momentum) => (1u8, *momentum).put(out),
            Self::Misfit(loss) => (2u8, *loss).put(out),
            Self::End(tol) => (3u8, *tol).put(out),
        }
    }

    fn take(input: &mut &[u8]) -> Result<Self> {
        match u8::take(input)? {
            0 => Wire::take(input).map(Self::Start),
            1 => Wire::take(input).map(Self::Sweep),
            2 => Wire::take(input).map(Self::Misfit),
            _ => Wire::take(input).map(Self::End),
        }
    }
}

pub(crate) struct Factors {
    pub(super) setup: Setup,
    pub(super) components: Panel<f64>,
    pub(super) step: Step,
}

/// Each step fills in its own fields.
#[derive(Default)]
pub(crate) struct Outcome {
    pub sums: Option<FactorSums>,
    pub misfit: f64,
    pub loss: f64,
    pub largest: Vec<f64>,
}

wire_as!(NmfLoss => String, |loss| loss.name().into(), |name| name.parse());
wire_as!(NmfSolver => String, |solver| solver.name().into(), |name| name.parse());
wire!(Units { cells, components });
wire!(Setup { loss, solver, l1, l2, totals, units });
wire!(Factors { setup, components, step });
wire!(FactorSums { cross, gram, totals });
wire!(Outcome { sums, misfit, loss, largest });

impl Pass for Factors {
    const STAGE: &'static str = "factorising";
    type Part = Outcome;

    fn keeps_state(&self) -> bool {
        !matches!(self.step, Step::Misfit(_))
    }

    fn map(&self, _: &Points, chunk: &mut Chunk, context: &Context) -> Result<Vec<Outcome>> {
        let step = if chunk.table.is_f32() { Self::step::<f32> } else { Self::step::<f64> };
        Ok(vec![step(self, chunk, context)?])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<Outcome>>) -> Result<Outcome> {
        merge_all(parts, |total, part| {
            total.sums.iter_mut().zip(&part.sums).for_each(|(sums, part)| sums.merge(part));
            total
                .largest
                .iter_mut()
                .zip(part.largest)
                .for_each(|(most, part)| *most = most.max(part));
            total.misfit += part.misfit;
            total.loss += part.loss;
            Ok(())
        })
    }
}

impl Factors {
    fn step<F: Float>(&self, chunk: &mut Chunk, context: &Context) -> Result<Outcome> {
        let (Self { setup, components, .. }, shape) = (self, chunk.table.shape());
        let (rank, mut outcome) = (components.n_columns(), Outcome::default());
        let totals = Totals { shape, stored: shape.0 * shape.1, ..setup.totals };
        let source = Source::<F>::with_totals(chunk.table.into(), setup.units.cells, totals);
        let state = std::mem::take(&mut chunk.state);
        let mut rows =
            Weighted::new(&source, setup.model::<F>(rank), Weights::zeros(shape.0, rank)?);
        if !matches!(self.step, Step::Start(_)) {
            let (weights, last) =
                state.split_at_checked(size_of_val(rows.weights.values())).ok_or_else(garbled)?;
            restore(&mut rows.weights, weights)?;
            if !last.is_empty() {
                restore(rows.last.insert(Weights::zeros(shape.0, rank)?), last)?;
            }
        }
        match &self.step {
            Step::Start(Some(all)) => {
                let entry = |i: usize, j: usize| all[(chunk.first_row + i, j)];
                rows.weights = Weights::from_fn((shape.0, rank), context, entry)?;
            }
            Step::Start(None) => {
                let typical = (setup.totals.mean() / rank as f64).sqrt();
                rows.weights = Weights::from_fn((shape.0, rank), context, |_, _| typical)?;
                rows.settle(components, ROUGH, context)?;
                // Multiplicative updates cannot leave zero.
                rows.weights.for_tiles(context, |_, tile| {
                    tile.as_flattened_mut()
                        .iter_mut()
                        .for_each(|x| *x = F::of(x.wide().max(0.05 * typical)));
                })?;
            }
            Step::Sweep(momentum) => {
                outcome.sums = Some(rows.sweep(components, *momentum, context)?)
            }
            Step::Misfit(loss) => {
                return Ok(Outcome { misfit: rows.misfit(components, *loss, context)?, ..outcome });
            }
            Step::End(tol) => {
                let Ending { misfit, loss, largest, weights } =
                    rows.end(components, *tol, setup.units, context)?;
                match weights {
                    FloatMatrix::F32(weights) => {
                        f32::put_all(weights.as_slice().unwrap_or_default(), &mut chunk.state)?
                    }
                    FloatMatrix::F64(weights) => {
                        f64::put_all(weights.as_slice().unwrap_or_default(), &mut chunk.state)?
                    }
                }
                return Ok(Outcome { misfit, loss, largest, ..outcome });
            }
        }
        for weights in std::iter::once(&rows.weights).chain(&rows.last) {
            u8::put_all(bytemuck::cast_slice(weights.values()), &mut chunk.state)?;
        }
        Ok(outcome)
    }
}

fn restore<F: Float>(weights: &mut Weights<F>, bytes: &[u8]) -> Result<()> {
    let own: &mut [u8] = bytemuck::cast_slice_mut(weights.values_mut());
    (own.len() == bytes.len()).then(|| own.copy_from_slice(bytes)).ok_or_else(garbled)
}
