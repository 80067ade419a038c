//! Without a target, in a wide table: greedy selection, cut where it covers the table or at its knee.

use rand::seq::SliceRandom;

use super::columns::{Column, Columns, blocks, by_merit, others};
use super::folds::Folds;
use super::rebuild::{Many, Rebuilder, Rebuilt, outputs_of};
use super::redundancy::add_best;
use super::{Ask, Shortfall, Spanning};
use crate::base::random::seeded;
use crate::kernels::learners::{Basis, Design};
use crate::{Context, Result};

/// The search is among two columns for each row, within these limits, drawn at random if there are
/// more. Fewer rows can tell fewer columns apart.
const SEARCHED: (usize, usize) = (1024, 2048);
const MOST_STEPS: usize = 400;
/// The same for the search with curves, whose columns have six terms each.
const MOST_CURVED: usize = 160;
const MOST_CURVED_STEPS: usize = 32;
/// The curve is a mean over many columns, so few rows settle it.
const HELD_OUT_ROWS: usize = 100;
/// A curve that never rises so far above the diagonal has no knee.
const LEAST_BEND: f64 = 0.05;

/// The held-out state after some steps.
struct Step {
    /// The mean share of all columns, in which a kept one counts as 1.
    share: f64,
    /// The columns taken, and those that they do not rebuild.
    needed: f64,
}

/// One greedy search: the columns that it chose among, and how far it got.
struct Walk {
    searched: Vec<usize>,
    inputs: Vec<Column>,
    basis: Basis,
    steps: Vec<Step>,
    /// Places among the `searched`.
    order: Vec<usize>,
}

impl Walk {
    /// Searches among `n_searched` columns with up to `n_terms` each, for up to `most_steps`.
    fn new(
        (columns, folds, ask): (&Columns, &Folds, &Ask),
        (n_searched, n_terms, most_steps): (usize, usize, usize),
        context: &Context,
    ) -> Result<Self> {
        let (width, n_kept) = (columns.len(), ask.keep.len());
        let mut searched = others(width, &ask.keep);
        searched.shuffle(&mut seeded(ask.random_state, 0));
        searched.truncate(n_searched);
        searched.sort_unstable();
        searched.splice(..0, ask.keep.iter().copied());
        let (inputs, splits) =
            (columns.some(&searched, context)?, folds.splits(usize::MAX, HELD_OUT_ROWS)?);
        let (targets, basis) = (outputs_of(&inputs)?, Basis::Smooth(n_terms));
        let (pool, keep) = (Vec::from_iter(0..searched.len()), Vec::from_iter(0..n_kept));
        let most = ask.n_features.unwrap_or((width / 2).min(most_steps));
        let most = most.min(columns.n_rows() / (2 * n_terms)).max(n_kept).min(pool.len());

        let rebuilder = Rebuilder::new(&inputs, basis, &splits, context)?;
        let mut many = Many::new(rebuilder.designs(), &targets, context)?;
        let (stage, mut steps) = (context.stage("adding columns", most), Vec::<Step>::new());
        let is_covered = |steps: &[Step]| {
            let is_past = |step: &Step| step.needed <= steps.len() as f64;
            ask.n_features.is_none() && steps.len() >= n_kept && steps.iter().any(is_past)
        };
        let is_over = |steps: &[Step]| ask.n_features.is_none() && is_level(steps, n_kept, width);
        while steps.len() < most && !is_covered(&steps) && !is_over(&steps) {
            context.for_each(many.fits.iter_mut(), |fit| add_best(fit, &keep, &pool, context))?;
            steps.push(step(&many, width, ask.min_explained));
            stage.advance(1)?;
        }
        let order = many.fits.swap_remove(0).order;
        drop(many);
        drop(rebuilder);
        Ok(Self { searched, inputs, basis, steps, order })
    }

    /// The share after so many steps, or after all.
    fn share(&self, count: usize) -> f64 {
        self.steps[..count.min(self.steps.len())].last().map_or(0.0, |step| step.share)
    }
}

/// Whether the last steps, after those of the `n_kept` columns, have neither bent the curve further from
/// its diagonal nor lowered the columns needed. Greedy gains only fall, so later ones would not.
fn is_level(steps: &[Step], n_kept: usize, width: usize) -> bool {
    const PATIENCE: usize = 16;
    /// Held-out shares of noise, which cannot be negative, add up to about so much.
    const BY_CHANCE: f64 = 0.002;
    let Some((before, recent)) = steps.split_last_chunk::<PATIENCE>() else { return false };
    let is_no_better = |last: &Step| {
        (1..).zip(recent).all(|(count, step): (usize, _)| {
            step.share - count as f64 / width as f64 <= last.share + BY_CHANCE
                && step.needed >= last.needed - 0.5
        })
    };
    before.len() >= n_kept && before.last().is_some_and(is_no_better)
}

/// The search with straight terms among many columns, or that with curves among fewer if it gets
/// clearly farther in as many steps.
fn better_walk(columns: &Columns, folds: &Folds, ask: &Ask, context: &Context) -> Result<Walk> {
    /// The two see different columns, whose mean shares may differ so much by chance.
    const MARGIN: f64 = 0.03;
    let (width, n_rows, table) = (columns.len(), columns.n_rows(), (columns, folds, ask));
    let n_terms = |n_kept: usize| n_rows / (8 * n_kept);
    let straight = n_terms(ask.n_features.unwrap_or(100).max(1)).min(2048 / width).clamp(1, 2);
    let n_searched = (2 * n_rows).clamp(SEARCHED.0, SEARCHED.1);
    let straight = || Walk::new(table, (n_searched, straight, MOST_STEPS), context);
    let curved = n_terms(5).min(6);
    if curved < 3 || ask.n_features.unwrap_or(ask.keep.len()) > MOST_CURVED_STEPS {
        return straight();
    }
    let curved = || Walk::new(table, (MOST_CURVED, curved, MOST_CURVED_STEPS), context);
    let (straight, curved) = context.join(straight, curved)?;
    let count = ask.n_features.unwrap_or_else(|| cut(&curved.steps, ask.keep.len(), width).0);
    Ok(if curved.share(count) > straight.share(count) + MARGIN { curved } else { straight })
}

pub(super) fn wide(
    columns: &Columns,
    folds: &Folds,
    ask: &Ask,
    context: &Context,
) -> Result<Spanning> {
    let (width, n_rows) = (columns.len(), columns.n_rows());
    let Walk { searched, inputs, basis, steps, mut order } =
        better_walk(columns, folds, ask, context)?;
    let (pool, keep) = (Vec::from_iter(0..searched.len()), Vec::from_iter(0..ask.keep.len()));
    let (count, shortfall) =
        ask.n_features.map_or_else(|| cut(&steps, keep.len(), width), |count| (count, None));
    if shortfall == Some(Shortfall::NoKnee) {
        let order = [&ask.keep[..], &others(width, &ask.keep)].concat();
        let scores = (1..=width).map(|count| count as f64 / width as f64).collect();
        return Ok(Spanning { order, scores, rebuilt: vec![Rebuilt::default(); width], shortfall });
    }
    order.truncate(count);
    if n_rows < 4000 {
        // Rows are scarce, so the columns themselves are chosen on all of them.
        let (whole, targets) = (folds.whole()?, outputs_of(&inputs)?);
        let design = [Design::new(&blocks(&inputs), basis, &whole, context)?];
        let mut fit = Many::new(&design, &targets, context)?.fits.remove(0);
        order.iter().try_for_each(|_| add_best(&mut fit, &keep, &pool, context))?;
        order = fit.order;
    }
    order.iter_mut().for_each(|place| *place = searched[*place]);
    let mut rebuilt = from_kept(columns, folds, &order, basis, context)?;
    let scores = steps.iter().take(order.len()).map(|step| step.share).collect();
    let rest = others(width, &order);
    let rest = by_merit(&rest, &Vec::from_iter(rest.iter().map(|&j| -rebuilt[j].share)));
    let more = match (ask.n_features, shortfall) {
        (Some(count), _) => count - order.len(),
        (None, None) => rest.partition_point(|&j| rebuilt[j].share < ask.min_explained),
        (None, Some(_)) => 0,
    };
    order.extend(&rest[..more]);
    rest[..more].iter().for_each(|&j| rebuilt[j].by.clear());
    Ok(Spanning { order, scores, rebuilt, shortfall })
}

/// The searched columns that a fit has not taken stand for all such columns of the table.
fn step(many: &Many, width: usize, min_explained: f64) -> Step {
    let (shares, order) = (many.shares(), &many.fits[0].order);
    let taken = Vec::from_iter(many.fits.iter().flat_map(|fit| fit.order.iter().copied()));
    let rest = Vec::from_iter(others(shares.len(), &taken).into_iter().map(|j| shares[j]));
    let (count, weight) =
        (order.len() as f64, (width - order.len()) as f64 / rest.len().max(1) as f64);
    let missed = rest
        .iter()
        .filter(|&&share| share < min_explained)
        .count()
        .max(usize::from(rest.is_empty()));
    Step {
        share: (count + weight * rest.iter().sum::<f64>()) / width as f64,
        needed: count + weight * missed as f64,
    }
}

/// How many of the steps to keep. The knee is where the curve is farthest above its diagonal: past
/// it, a column brings less than one column's worth.
fn cut(steps: &[Step], fewest: usize, width: usize) -> (usize, Option<Shortfall>) {
    let least = |cost: &dyn Fn(usize, &Step) -> f64| {
        let costs = (1..).zip(steps).filter(|(count, _)| *count >= fewest);
        let costs = costs.map(|(count, step)| (count, cost(count, step)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((fewest, f64::INFINITY))
    };
    let (covering, needed) = least(&|_, step| step.needed);
    let (knee, below) = least(&|count, step| count as f64 / width as f64 - step.share);
    match () {
        () if 2.0 * needed <= width as f64 => (covering, None),
        () if -below >= LEAST_BEND => (knee, Some(Shortfall::Knee)),
        () => (width, Some(Shortfall::NoKnee)),
    }
}

/// An entry for every column, which is empty for the `kept` ones.
pub(super) fn from_kept(
    columns: &Columns,
    folds: &Folds,
    kept: &[usize],
    basis: Basis,
    context: &Context,
) -> Result<Vec<Rebuilt>> {
    let (inputs, splits) =
        (columns.some(kept, context)?, folds.splits(super::SPANNING_ROWS, HELD_OUT_ROWS)?);
    let rest = others(columns.len(), kept);
    let found =
        Rebuilder::new(&inputs, basis, &splits, context)?.rebuild_many(columns, &rest, context)?;
    let mut rebuilt = vec![Rebuilt::default(); columns.len()];
    for (column, mut own) in rest.into_iter().zip(found) {
        own.by.iter_mut().for_each(|place| *place = kept[*place]);
        rebuilt[column] = own;
    }
    Ok(rebuilt)
}
