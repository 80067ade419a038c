//! How much of a column some others rebuild on held-out rows, and which of them it takes.

use super::columns::{Column, Columns, Parts, blocks, by_merit, first_best};
use super::folds::{Folds, error_of_mean, share};
use crate::base::buffer;
use crate::base::parallel;
use crate::kernels::learners::{Basis, Design, Forward, Outputs, Products, Split, boost};
use crate::{Context, Result};

/// A column joins a fit only if it gains so many times what chance would.
const PENALTY: f64 = 2.5;
/// The columns that are named as the reason account for all but this much of the share.
const UNNAMED: f64 = 0.02;

#[derive(Debug, Clone, Default)]
pub(super) struct Rebuilt {
    pub share: f64,
    /// The fewest inputs that account for the share, the most telling first.
    pub by: Vec<usize>,
}

/// As many smooth terms as the rows can fit for each of so many columns, within a bounded design.
pub(super) fn smooth_basis(n_rows: usize, n_columns: usize) -> Basis {
    let n_columns = n_columns.max(1);
    Basis::Smooth((n_rows / (8 * n_columns.min(100))).min(2048 / n_columns).clamp(1, 6))
}

/// Fits of any column from some `inputs`, which are known by their places in that list.
pub(super) struct Rebuilder<'a> {
    inputs: &'a [Column],
    designs: Vec<Design>,
}

/// A column to rebuild, with its products with each design, which all of its fits start from.
pub(super) struct Target<'a> {
    outputs: &'a Outputs,
    products: Vec<Products>,
}

impl<'a> Rebuilder<'a> {
    pub fn new(
        inputs: &'a [Column],
        basis: Basis,
        splits: &[Split],
        context: &Context,
    ) -> Result<Self> {
        let design = |(): &mut (), split| Design::new(&blocks(inputs), basis, split, context);
        Ok(Self { inputs, designs: context.map(splits.iter(), design)? })
    }

    /// One that gives shares to about 0.05, from few rows.
    pub fn quick(inputs: &'a [Column], folds: &Folds, context: &Context) -> Result<Self> {
        let basis = smooth_basis(folds.groups.len(), 4);
        Self::new(inputs, basis, &folds.splits(2000, 150)?, context)
    }

    pub fn designs(&self) -> &[Design] {
        &self.designs
    }

    pub fn target<'t>(&self, outputs: &'t Outputs, context: &Context) -> Result<Target<'t>> {
        let products = self.designs.iter().map(|design| design.cross(&[outputs], context));
        Ok(Target { outputs, products: products.collect::<Result<_>>()? })
    }

    /// The share of the `target` that the ascending inputs `from` rebuild. With a `goal`, it only
    /// settles on which side of that the share lies.
    pub fn rebuild(
        &self,
        target: &Target,
        from: &[usize],
        goal: Option<f64>,
        context: &Context,
    ) -> Result<Rebuilt> {
        let smooth = self.by_smooth_terms(target, from, goal, context)?;
        if smooth.share >= goal.unwrap_or(1.0 - UNNAMED) {
            return Ok(smooth);
        }
        let by_trees =
            self.by_trees(target.outputs, from, goal.unwrap_or(0.0).max(smooth.share), context)?;
        Ok(if by_trees.share > smooth.share { by_trees } else { smooth })
    }

    fn by_smooth_terms(
        &self,
        target: &Target,
        from: &[usize],
        goal: Option<f64>,
        context: &Context,
    ) -> Result<Rebuilt> {
        // A fit that is halfway from the goal to perfect on its own rows is safely past it.
        let enough = goal.map_or(1.0, |goal| (1.0 + goal) / 2.0);
        let (mut curves, mut order, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        let (Target { outputs, products }, mut n_tested) = (target, 0);
        for (design, products) in self.designs.iter().zip(products) {
            let mut fit = Forward::from_products(design, outputs, products.clone(), 0.0, context)?;
            let mut errors = vec![fit.test_error(outputs, 0)];
            while grow(&mut fit, from, enough, context)? {
                errors.push(fit.test_error(outputs, 0));
            }
            curves.push(errors);
            order = if fit.order.len() > order.len() { fit.order } else { order };
            let error =
                |step: usize| curves.iter().map(|errors| errors[step.min(errors.len() - 1)]).sum();
            shares = Vec::from_iter((0..=order.len()).map(|step| share(error(step), error(0))));
            n_tested += design.split.test.iter().filter(|&&row| outputs.is_known(row)).count();
            if goal.is_some_and(|goal| shares[order.len()] > goal + doubt(goal, n_tested)) {
                break;
            }
        }
        let best = shares.iter().copied().fold(0.0, f64::max);
        order.truncate(shares.iter().take_while(|&&share| share < best - UNNAMED).count());
        Ok(Rebuilt { share: best, by: order })
    }

    fn by_trees(
        &self,
        target: &Outputs,
        from: &[usize],
        goal: f64,
        context: &Context,
    ) -> Result<Rebuilt> {
        let parts = Parts::of(self.inputs, from);
        let (mut error, mut whole, mut importances) = (0.0, 0.0, vec![0.0; from.len()]);
        let mut n_tested = 0;
        for design in &self.designs {
            let split = target.known_in(&design.split)?;
            let fit = boost(&parts.features, target, &split, goal, context)?;
            if fit.train_share < goal - UNNAMED {
                return Ok(Rebuilt::default());
            }
            error += split.test.iter().map(|&row| fit.error(row)).sum::<f64>();
            (whole, n_tested) =
                (whole + error_of_mean(target, &split)?, n_tested + split.test.len());
            if share(error, whole) < goal - doubt(goal, n_tested) {
                return Ok(Rebuilt::default());
            }
            for (sum, importance) in importances.iter_mut().zip(parts.greatest(&fit.importances)) {
                *sum += importance / self.designs.len() as f64;
            }
        }
        let (share, mut by) = (share(error, whole), by_merit(from, &importances));
        importances.sort_by(f64::total_cmp);
        // What trees gain on their own rows beyond the held-out share is noise, and needs no name.
        let mut spare = (importances.iter().sum::<f64>() - share).max(0.0) + UNNAMED;
        let needless = importances.iter().take_while(|&&importance| {
            spare -= importance;
            spare >= 0.0
        });
        by.truncate(from.len() - needless.count());
        Ok(Rebuilt { share, by })
    }

    /// The share of each of the `targets` that all the inputs rebuild by smooth terms. Many columns
    /// are fitted at once, so it serves for any number of them.
    pub fn rebuild_many(
        &self,
        columns: &Columns,
        targets: &[usize],
        context: &Context,
    ) -> Result<Vec<Rebuilt>> {
        const MOST_NAMED: usize = 8;
        let (all, step) =
            (Vec::from_iter(0..self.inputs.len()), ((1 << 15) / columns.n_rows()).max(64));
        let stage = context.stage("rebuilding columns", targets.len());
        let solutions =
            context.map(self.designs.iter(), |(), design| Forward::solution(design, context))?;
        let found = context.map(parallel::blocks(targets.len(), step), |(), part| {
            let outputs = outputs_of(&columns.some(&targets[part], context)?)?;
            let listed = Vec::from_iter(&outputs);
            let fit = |(design, solution): (&Design, _)| {
                let mut products = design.cross(&listed, context)?;
                products.fit(solution).map(|()| products)
            };
            let fits = self.designs.iter().zip(&solutions).map(fit).collect::<Result<Vec<_>>>()?;
            let mut next = 0;
            let account = |target: &Outputs| {
                let (first, mut error, mut whole) = (next, 0.0, 0.0);
                next += target.width();
                for (design, fit) in self.designs.iter().zip(&fits) {
                    error += fit.test_error(target, first, &design.split);
                    whole += error_of_mean(target, &design.split)?;
                }
                let (share, mut by) = (share(error, whole), Vec::new());
                if share > UNNAMED {
                    let own = fits[0].untested(first..next);
                    let mut fit = Forward::new(&self.designs[0], own, 0.0, context)?;
                    while fit.order.len() < MOST_NAMED
                        && grow(&mut fit, &all, share - UNNAMED, context)?
                    {}
                    by = fit.order;
                }
                Ok(Rebuilt { share, by })
            };
            stage.advance(outputs.len())?;
            outputs.iter().map(account).collect::<Result<Vec<_>>>()
        })?;
        buffer::collect(found.into_iter().flatten())
    }
}

/// How far from `share` a measure on so many held-out rows may lie by chance: three standard errors.
fn doubt(share: f64, n_rows: usize) -> f64 {
    3.0 * 2.0 * (1.0 - share) / (n_rows as f64).sqrt()
}

/// Takes the best of the inputs `from`, unless none helps or the fit explains `enough` of its own rows.
fn grow(fit: &mut Forward, from: &[usize], enough: f64, context: &Context) -> Result<bool> {
    const NEGLIGIBLE: f64 = 3e-4;
    if fit.train_error() <= (1.0 - enough) * fit.whole_error {
        return Ok(false);
    }
    let free = Vec::from_iter(from.iter().copied().filter(|input| !fit.order.contains(input)));
    let gains = fit.gains(&free, PENALTY, context)?;
    let best = first_best(&gains).filter(|&best| gains[best] > NEGLIGIBLE * fit.whole_error);
    best.map_or(Ok(false), |best| fit.take(free[best], context).map(|()| true))
}

pub(super) fn outputs_of(columns: &[Column]) -> Result<Vec<Outputs>> {
    columns.iter().map(|column| Outputs::ranks(column)).collect()
}

/// Fits of many columns at once, one for each design.
pub(super) struct Many<'a> {
    pub fits: Vec<Forward<'a>>,
    targets: &'a [Outputs],
    wholes: Vec<f64>,
}

impl<'a> Many<'a> {
    pub fn new(designs: &'a [Design], targets: &'a [Outputs], context: &Context) -> Result<Self> {
        let listed = Vec::from_iter(targets);
        let fit =
            |design| Forward::new(design, Design::cross(design, &listed, context)?, 0.0, context);
        let mut many = Self {
            fits: designs.iter().map(fit).collect::<Result<_>>()?,
            targets,
            wholes: Vec::new(),
        };
        many.wholes = many.errors();
        Ok(many)
    }

    fn errors(&self) -> Vec<f64> {
        let mut first = 0;
        let error = |target: &Outputs| {
            first += target.width();
            self.fits.iter().map(|fit| fit.test_error(target, first - target.width())).sum()
        };
        self.targets.iter().map(error).collect()
    }

    /// The held-out share of each target.
    pub fn shares(&self) -> Vec<f64> {
        self.errors()
            .into_iter()
            .zip(&self.wholes)
            .map(|(error, &whole)| share(error, whole))
            .collect()
    }
}
