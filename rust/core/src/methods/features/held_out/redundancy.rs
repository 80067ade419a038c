//! Without a target, in a narrow table: the columns from which every other can be rebuilt.
//!
//! The columns are ranked by how much of the table each adds. Then, from the last up, each is dropped
//! if those that stay rebuild it, and still rebuild all that were dropped before.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::columns::{Columns, blocks, by_merit, first_best, others};
use super::folds::Folds;
use super::rebuild::{Many, Rebuilder, Rebuilt, Target, outputs_of, smooth_basis};
use super::{Ask, Spanning};
use crate::kernels::learners::{Design, Forward};
use crate::{Context, Result};

/// A share of 0.8 is known to about 0.015 from so many rows.
const HELD_OUT_ROWS: usize = 1000;

pub(super) fn narrow(
    columns: &Columns,
    folds: &Folds,
    ask: &Ask,
    context: &Context,
) -> Result<Spanning> {
    let all = Vec::from_iter(0..columns.len());
    let (inputs, splits) = (columns.some(&all, context)?, folds.splits(usize::MAX, HELD_OUT_ROWS)?);
    let (targets, whole) = (outputs_of(&inputs)?, folds.whole()?);
    let basis = smooth_basis(columns.n_rows(), ask.n_features.unwrap_or(columns.len()));
    // One column needs few others, so a rich basis does not overfit as it would with all at once.
    let (rebuilder, design) = context.join(
        || Rebuilder::new(&inputs, smooth_basis(columns.n_rows(), 4), &splits, context),
        || Ok([Design::new(&blocks(&inputs), basis, &whole, context)?]),
    )?;
    let ranked = |pool: &[usize]| -> Result<Vec<usize>> {
        let mut many = Many::new(&design, &targets, context)?;
        pool.iter().try_for_each(|_| add_best(&mut many.fits[0], &ask.keep, pool, context))?;
        Ok(many.fits.remove(0).order)
    };
    let each = context.map(targets.iter(), |(), outputs| rebuilder.target(outputs, context))?;
    let (table, goal) = (Table { rebuilder: &rebuilder, targets: each }, ask.min_explained);
    let (ranking, fits) = context.join(|| ranked(&all), || table.rebuild_each(goal, context))?;
    let mut kept = table.eliminate(&ranking[ask.keep.len()..], fits, goal, context)?;
    let mut rebuilt = table.rebuild_others(&kept, context)?;
    // The last measure is made afresh, and may put a column just under the line.
    while let Some(column) =
        weakest(&kept, &rebuilt).filter(|&j| rebuilt[j].share < ask.min_explained)
    {
        kept.insert(kept.partition_point(|&other| other < column), column);
        rebuilt = table.rebuild_others(&kept, context)?;
    }
    let mut order = ranked(&kept)?;
    if let Some(count) = ask.n_features.filter(|&count| count != kept.len()) {
        let rest = others(all.len(), &kept);
        order.extend(by_merit(&rest, &Vec::from_iter(rest.iter().map(|&j| -rebuilt[j].share))));
        order = if count < kept.len() { ranking } else { order };
        order.truncate(count);
        kept = others(all.len(), &others(all.len(), &order));
        rebuilt = table.rebuild_others(&kept, context)?;
    }
    let mut many = Many::new(rebuilder.designs(), &targets, context)?;
    let mut scores = Vec::new();
    for (count, &column) in (1..).zip(&order) {
        many.fits.iter_mut().try_for_each(|fit| fit.take(column, context))?;
        let shares = many.shares();
        let rest: f64 = others(all.len(), &order[..count]).iter().map(|&j| shares[j]).sum();
        scores.push((count as f64 + rest) / all.len() as f64);
    }
    Ok(Spanning { order, scores, rebuilt, shortfall: None })
}

/// Adds the next column that must be kept, or else the one of the `pool` that rebuilds the most.
pub(super) fn add_best(
    fit: &mut Forward,
    keep: &[usize],
    pool: &[usize],
    context: &Context,
) -> Result<()> {
    if let Some(&column) = keep.get(fit.order.len()) {
        return fit.take(column, context);
    }
    let free = Vec::from_iter(pool.iter().copied().filter(|column| !fit.order.contains(column)));
    let best = first_best(&fit.gains(&free, 1.0, context)?);
    best.map_or(Ok(()), |best| fit.take(free[best], context))
}

fn weakest(kept: &[usize], rebuilt: &[Rebuilt]) -> Option<usize> {
    others(rebuilt.len(), kept)
        .into_iter()
        .min_by(|&a, &b| rebuilt[a].share.total_cmp(&rebuilt[b].share))
}

struct Table<'a> {
    rebuilder: &'a Rebuilder<'a>,
    targets: Vec<Target<'a>>,
}

impl Table<'_> {
    /// An entry for every column, which is empty for the `kept` ones.
    fn rebuild_others(&self, kept: &[usize], context: &Context) -> Result<Vec<Rebuilt>> {
        context.map(self.targets.iter().enumerate(), |(), (column, target)| {
            match kept.contains(&column) {
                true => Ok(Rebuilt::default()),
                false => self.rebuilder.rebuild(target, kept, None, context),
            }
        })
    }

    /// Whether all the other columns rebuild each one as far as the `goal`.
    fn rebuild_each(&self, goal: f64, context: &Context) -> Result<Vec<Rebuilt>> {
        let count = self.targets.len();
        let stage = context.stage("rebuilding columns", count);
        context.map(self.targets.iter().enumerate(), |(), (column, target)| {
            stage.advance(1)?;
            self.rebuilder.rebuild(target, &others(count, &[column]), Some(goal), context)
        })
    }

    /// The columns that stay, ascending, when the `ranked` ones are tried from the last up. Each of
    /// the `fits` holds until one of the columns that it names is dropped.
    fn eliminate(
        &self,
        ranked: &[usize],
        mut fits: Vec<Rebuilt>,
        goal: f64,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let (count, stage) = (self.targets.len(), context.stage("removing columns", ranked.len()));
        let rebuild = |column: usize, dropped: &[usize]| {
            self.rebuilder.rebuild(
                &self.targets[column],
                &others(count, dropped),
                Some(goal),
                context,
            )
        };
        let mut dropped = Vec::new();
        for &column in ranked.iter().rev() {
            stage.advance(1)?;
            if fits[column].share < goal {
                continue;
            }
            dropped.push(column);
            let is_stale = |other: &&usize| fits[**other].by.iter().any(|by| dropped.contains(by));
            let stale = Vec::from_iter(dropped.iter().rev().filter(is_stale).copied());
            // One failure settles it, so the fits that have not started are then skipped.
            let has_failed = AtomicBool::new(false);
            let renewed = context.map(stale.iter(), |(), &other| {
                let fit = match has_failed.load(Relaxed) {
                    true => Rebuilt::default(),
                    false => rebuild(other, &dropped)?,
                };
                has_failed.fetch_or(fit.share < goal, Relaxed);
                Ok(fit)
            })?;
            match has_failed.into_inner() {
                true => _ = dropped.pop(),
                false => stale.into_iter().zip(renewed).for_each(|(other, fit)| fits[other] = fit),
            }
        }
        Ok(others(count, &dropped))
    }
}
