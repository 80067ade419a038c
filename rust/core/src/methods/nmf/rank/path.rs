//! One fit that is carried from rank to rank, and its loss on the held-out cells.

use super::resize::{Merge, widened};
use super::scales::Scales;
use super::split::Split;
use crate::kernels::linalg::leading_eigenpairs;
use crate::kernels::panels::Panel;
use crate::methods::fuzzy::Stop;
use crate::methods::nmf::iterate::descend;
use crate::methods::nmf::model::Model;
use crate::methods::nmf::nndsvd::{Gram, ROUGH, nndsvd};
use crate::methods::nmf::pass::Weighted;
use crate::methods::nmf::source::Source;
use crate::methods::nmf::start::Factors;
use crate::methods::nmf::submatrix::Submatrix;
use crate::methods::nmf::sums::FactorPass;
use crate::methods::nmf::units::Units;
use crate::methods::nmf::weights::Weights;
use crate::methods::nmf::{NmfInit, NmfLoss, NmfOptions, NmfSolver};
use crate::{Context, Result};

/// The most iterations at one rank. Later ranks go on from there.
const MAX_ITER: usize = 100;
/// The share of a factor's mean that decayed entries are raised to.
const LIFTED: f64 = 0.05;
/// The part of a count that each entry of a component gains before it predicts.
const PSEUDOCOUNT: f64 = 0.3;
/// Squared singular values within the first factor of a later one are noise, and beyond the second
/// they are surely not.
const FLAT: f64 = 3.0;
const FAR_ABOVE: f64 = 30.0;

pub(super) struct Path<'a> {
    options: NmfOptions,
    units: Units,
    transposed: bool,
    scales: &'a Scales,
    train: Source<'a, f32>,
    test: Source<'a, f32>,
    folds: Vec<Fold<'a>>,
    factors: Factors<f32>,
    /// The start from singular vectors, from which new components are taken.
    singular: Option<Factors<f32>>,
    /// The training loss of the last fit.
    loss: f64,
}

struct Fold<'a> {
    columns: &'a [usize],
    cells: Source<'a, f32>,
    /// Those of the test rows, from their other columns.
    weights: Weights<f32>,
}

impl<'a> Path<'a> {
    /// At rank 0. `shape` is that of the whole table, and `tol` ends each fit.
    pub fn new(
        split: &'a Split,
        (shape, tol): ((usize, usize), f64),
        options: &NmfOptions,
        context: &Context,
    ) -> Result<Self> {
        let (train, test) = (split.train.source(context)?, split.test.source(context)?);
        let ((n_rows, width), units) = (train.totals.shape, split.train.units());
        let fold = |(columns, cells): &'a (Vec<usize>, Submatrix)| {
            let weights = Weights::zeros(test.totals.shape.0, 0)?;
            Ok(Fold { columns, cells: cells.source(context)?, weights })
        };
        let folds = split.folds.iter().map(fold).collect::<Result<_>>()?;
        // The penalty on the components is set against the loss of fewer rows.
        let share = n_rows as f64 / shape.0.max(shape.1) as f64;
        let penalty = |(a, b): (f64, f64)| match split.transposed {
            true => (b, a * share),
            false => (a, b * share),
        };
        let options = NmfOptions {
            loss: options.loss,
            solver: NmfSolver::Auto,
            init: NmfInit::Nndsvda,
            l1: penalty(options.l1),
            l2: penalty(options.l2),
            max_iter: MAX_ITER,
            tol,
            random_state: options.random_state,
            ..NmfOptions::default()
        };
        let factors = (Weights::zeros(n_rows, 0)?, Panel::zeros(width, 0)?);
        let (transposed, singular, loss) = (split.transposed, None, 0.0);
        let scales = &split.scales;
        Ok(Self { options, units, transposed, scales, train, test, folds, factors, singular, loss })
    }

    pub fn rank(&self) -> usize {
        self.factors.1.n_columns()
    }

    /// The highest rank at which the training rows and the columns outside a fold determine a fit.
    pub fn highest_rank(&self) -> usize {
        let (n_rows, width) = self.train.totals.shape;
        n_rows.min(width - self.folds[0].columns.len())
    }

    /// Fits at another `rank`, starting from the present fit, and returns the held-out loss.
    pub fn move_to(&mut self, rank: usize, context: &Context) -> Result<f64> {
        if rank > self.rank() {
            self.grow(rank, context)?;
        }
        while rank < self.rank() {
            let merge = Merge::cheapest(&self.factors, context)?;
            self.factors =
                (merge.weights(&self.factors.0, context)?, merge.components(&self.factors.1)?);
            for fold in &mut self.folds {
                fold.weights = merge.weights(&fold.weights, context)?;
            }
        }
        let model = self.model(&self.train);
        let (weights, components) =
            std::mem::replace(&mut self.factors, (Weights::zeros(0, 0)?, Panel::zeros(0, 0)?));
        let mut rows = Weighted::new(&self.train, model, weights);
        let stop = Stop { max_iter: self.options.max_iter, tol: self.options.tol };
        let fit = descend(&mut rows, components, &model, stop, context)?;
        (self.factors, self.loss) =
            ((rows.weights, fit.components), fit.losses[fit.losses.len() - 1]);
        let components = self.smoothed(context)?;
        self.held_out_loss(&components, true, context)
    }

    /// The held-out loss when the mean of its column in the user's table stands for each cell.
    /// The fit is at rank 1, whose component has the shape of those means.
    pub fn baseline(&mut self, context: &Context) -> Result<f64> {
        let Scales { rows, columns } = self.scales;
        let squares = rows.iter().map(|x| x * x).sum::<f64>().max(f64::MIN_POSITIVE);
        for fold in &mut self.folds {
            // The least-squares weight for all rows, as they were before they were scaled.
            let term = |(i, scale): (usize, &f64)| scale * f64::from(fold.weights.get(i, 0));
            let mean = rows.iter().enumerate().map(term).sum::<f64>() / squares;
            fold.weights = Weights::from_fn(fold.weights.shape(), context, |i, _| mean * rows[i])?;
        }
        let largest = columns.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let components = match self.transposed {
            true => Panel::from_fn(columns.len(), 1, |j, _| columns[j] / largest)?,
            false => self.smoothed(context)?,
        };
        self.held_out_loss(&components, self.transposed, context)
    }

    /// The number of singular values that stand far above a flat rest, if it is under `rank`.
    pub fn linear_rank(&self, rank: usize, context: &Context) -> Result<Option<usize>> {
        let totals = self.train.totals;
        if totals.missing > 0 || rank >= totals.shape.0.min(totals.shape.1) {
            return Ok(None);
        }
        let (gram, seed) = (Gram(&self.train), self.options.random_state);
        let squares = leading_eigenpairs(&gram, rank + 1, ROUGH, seed, context)?.values;
        let floor = squares[rank].max(f64::from(f32::EPSILON) * squares[0]);
        let count = squares.iter().filter(|&&square| square > FLAT * floor).count();
        Ok(((2..rank).contains(&count) && squares[count - 1] > FAR_ABOVE * floor).then_some(count))
    }

    /// The held-out loss that single precision can cause by itself.
    pub fn rounding(&self) -> f64 {
        let (totals, epsilon) = (self.test.totals, f64::from(f32::EPSILON));
        let loss = match self.options.loss {
            NmfLoss::Frobenius => epsilon.powi(2) * totals.squares,
            NmfLoss::KullbackLeibler => epsilon * totals.sum,
        };
        loss.max(f64::MIN_POSITIVE)
    }

    fn model(&self, source: &Source<f32>) -> Model {
        Model::new(&self.options, self.rank(), source.totals, self.units, true)
    }

    fn grow(&mut self, rank: usize, context: &Context) -> Result<()> {
        let (weights, components) = match self.singular.take() {
            Some(singular) if singular.1.n_columns() >= rank => singular,
            _ => nndsvd(
                &self.train,
                (2 * rank).max(8).min(self.highest_rank()),
                &self.options,
                context,
            )?,
        };
        let (old, kept) = (self.rank(), &self.factors.1);
        let entry =
            |i: usize, j: usize| if j < old { kept.row(i)[j] } else { components.row(i)[j] };
        self.factors = (
            widened(&self.factors.0, rank, &|i, j| weights.get(i, j), context)?,
            Panel::from_fn(kept.n_rows(), rank, entry)?,
        );
        if self.options.loss == NmfLoss::KullbackLeibler {
            self.lift(context)?;
        }
        // A multiplicative update of a tiny weight is so small that it would pass for settled.
        let share = if self.options.loss == NmfLoss::Frobenius { 0.0 } else { 0.5 };
        for fold in &mut self.folds {
            let mean = |i| (0..old).map(|j| fold.weights.get(i, j)).sum::<f32>() / old as f32;
            let first = |i, _| if old == 0 { 1.0 } else { share * mean(i) };
            fold.weights = widened(&fold.weights, rank, &first, context)?;
        }
        self.singular = Some((weights, components));
        Ok(())
    }

    /// Raises the entries that have decayed, which multiplicative updates would be slow to regrow.
    fn lift(&mut self, context: &Context) -> Result<()> {
        let ((weights, components), (n_rows, width)) = (&mut self.factors, self.train.totals.shape);
        let totals = weights.moments(context)?.totals;
        weights.for_tiles(context, |_, tile| {
            for (line, total) in tile.iter_mut().zip(totals.row(0)) {
                line.iter_mut().for_each(|x| *x = x.max(LIFTED as f32 * total / n_rows as f32));
            }
        })?;
        let totals = components.column_sums()?;
        for i in 0..width {
            let entries = components.row_mut(i).iter_mut().zip(&totals);
            entries.for_each(|(x, total)| *x = x.max(LIFTED * total / width as f64));
        }
        Ok(())
    }

    /// The components as they predict. Under the divergence each entry gains a part of one count,
    /// since a count where the training rows had none would otherwise cost without bound.
    fn smoothed(&self, context: &Context) -> Result<Panel<f64>> {
        let (weights, components) = &self.factors;
        if self.options.loss == NmfLoss::Frobenius {
            return components.converted();
        }
        let (totals, cells) = (weights.moments(context)?.totals, self.train.totals);
        // Pearson's dispersion is the size of a count in any units. The deviance estimates it where
        // cells are large, and the ratio of moments where most of them are zero.
        let count = (2.0 * self.loss / cells.nonzero as f64).min(cells.squares / cells.sum);
        let gain =
            |j: usize| PSEUDOCOUNT * count / f64::from(totals.row(0)[j]).max(cells.mean().sqrt());
        let gains: Vec<f64> = (0..self.rank()).map(gain).collect();
        Panel::from_fn(components.n_rows(), self.rank(), |i, j| components.row(i)[j] + gains[j])
    }

    /// The sum over the folds. If it `refits`, their weights are first fitted to the other columns.
    fn held_out_loss(
        &mut self,
        components: &Panel<f64>,
        refits: bool,
        context: &Context,
    ) -> Result<f64> {
        let (model, rank) = (self.model(&self.test), self.rank());
        let tol = if model.loss == NmfLoss::Frobenius { 1e-3 } else { 3e-4 };
        let work = self.test.totals.stored * rank;
        let losses = context.for_work(work).map(self.folds.iter_mut(), |(), fold| {
            let weights = std::mem::replace(&mut fold.weights, Weights::zeros(0, 0)?);
            let mut rows = Weighted::new(&self.test, model, weights);
            if refits {
                // A column in which every component is zero has no say in the weights.
                let mut others = components.converted::<f64>()?;
                fold.columns.iter().for_each(|&column| others.row_mut(column).fill(0.0));
                rows.settle(&others, tol, context)?;
            }
            let entry = |i: usize, j: usize| components.row(fold.columns[i])[j];
            let own = Panel::from_fn(fold.columns.len(), rank, entry)?;
            let rows = Weighted::new(&fold.cells, model, rows.weights);
            let loss = rows.misfit(&own, model.loss, context)?;
            fold.weights = rows.weights;
            Ok(loss)
        })?;
        Ok(losses.iter().sum())
    }
}
