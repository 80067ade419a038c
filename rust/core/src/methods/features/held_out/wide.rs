//! Without a target, in a wide table: greedy selection, cut where it covers the table or at its knee.

use rand::seq::SliceRandom;

use super::columns::{Columns, blocks, by_merit, others};
use super::folds::Folds;
use super::rebuild::{Many, Rebuilder, Rebuilt, outputs_of, smooth_basis};
use super::redundancy::add_best;
use super::{Ask, Shortfall, Spanning};
use crate::base::random::seeded;
use crate::kernels::learners::{Basis, Design};
use crate::{Context, Result};

/// The search is among so many columns, drawn at random if there are more.
const MOST_SEARCHED: usize = 2048;
const MOST_STEPS: usize = 400;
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

pub(super) fn wide(
    columns: &Columns,
    folds: &Folds,
    ask: &Ask,
    context: &Context,
) -> Result<Spanning> {
    let (width, n_rows) = (columns.len(), columns.n_rows());
    let mut searched = others(width, &ask.keep);
    if searched.len() > MOST_SEARCHED {
        searched.shuffle(&mut seeded(ask.random_state, 0));
        searched.truncate(MOST_SEARCHED);
        searched.sort_unstable();
    }
    searched.splice(..0, ask.keep.iter().copied());
    let (inputs, splits) =
        (columns.some(&searched, context)?, folds.splits(usize::MAX, HELD_OUT_ROWS)?);
    let (targets, basis) = (outputs_of(&inputs)?, smooth_basis(n_rows, searched.len()));
    let (pool, keep) = (Vec::from_iter(0..searched.len()), Vec::from_iter(0..ask.keep.len()));
    let per_column = if let Basis::Smooth(count) = basis { count } else { 1 };
    let most = ask.n_features.unwrap_or((width / 2).min(MOST_STEPS)).min(n_rows / (2 * per_column));
    let most = most.max(keep.len()).min(pool.len());

    let rebuilder = Rebuilder::new(&inputs, basis, &splits, context)?;
    let mut many = Many::new(rebuilder.designs(), &targets, context)?;
    let (stage, mut steps) = (context.stage("adding columns", most), Vec::<Step>::new());
    let is_covered = |steps: &[Step]| {
        let is_past = |step: &Step| step.needed <= steps.len() as f64;
        ask.n_features.is_none() && steps.len() >= keep.len() && steps.iter().any(is_past)
    };
    while steps.len() < most && !is_covered(&steps) {
        context.for_each(many.fits.iter_mut(), |fit| add_best(fit, &keep, &pool, context))?;
        steps.push(step(&many, width, ask.min_explained));
        stage.advance(1)?;
    }
    let (count, shortfall) =
        ask.n_features.map_or_else(|| cut(&steps, keep.len(), width), |count| (count, None));
    let mut order = many.fits.swap_remove(0).order;
    drop((stage, many));
    drop(rebuilder);
    if shortfall == Some(Shortfall::NoKnee) {
        let order = [&ask.keep[..], &others(width, &ask.keep)].concat();
        let scores = (1..=width).map(|count| count as f64 / width as f64).collect();
        return Ok(Spanning { order, scores, rebuilt: vec![Rebuilt::default(); width], shortfall });
    }
    order.truncate(count);
    if n_rows < 4000 {
        // Rows are scarce, so the columns themselves are chosen on all of them.
        let whole = folds.whole()?;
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
