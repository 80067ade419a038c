//! With a target: the start of an order past which no column is worth its price.

use super::Ask;
use super::columns::{Columns, Parts, by_merit, first_best, others};
use super::curve::{Curve, MOST_STEPS, lengths};
use super::folds::Folds;
use super::paths::{Learner, Pool};
use super::scorer::Scorer;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::learners::{Outputs, Split, boost};
use crate::{Context, Result};

/// Folds are held out in turn until so many rows have been.
const HELD_OUT_ROWS: usize = 3000;
/// However many columns it takes, the chosen ones score no further than this below the best.
const MOST_LOST: f64 = 0.04;
/// Of more columns, only so many are searched: those that tell most by themselves.
pub(super) const MOST_SEARCHED: usize = 1024;
/// A column that explains so much of the target by itself gives it away.
const LEAK: f64 = 0.98;

pub(super) struct Relevance {
    /// Every column, the most useful first, and the held-out share of each start.
    pub order: Vec<usize>,
    pub scores: Vec<f64>,
    pub n_selected: usize,
    pub score_all: f64,
    /// For each column, whether it tells something of the target by itself.
    pub is_related: Vec<bool>,
    pub leaks: Vec<usize>,
}

pub(super) fn relevance(
    columns: &Columns,
    target: &Outputs,
    folds: &Folds,
    ask: &Ask,
    context: &Context,
) -> Result<Relevance> {
    let (splits, whole) = (folds.splits(usize::MAX, HELD_OUT_ROWS)?, folds.whole()?);
    let scorer = Scorer::new(target, folds, &splits, columns.len())?;
    let search = Search { columns, target, ask, scorer, context };
    let mut merits = search.screen(&Vec::from_iter(splits.iter().chain([&whole])))?;
    let alone = merits.pop().unwrap_or_default();
    let pools = splits.iter().zip(&merits).map(|(split, merits)| search.pool(split, merits));
    let mut pools = pools.collect::<Result<Vec<_>>>()?;
    let (curves, legs, score_all) = search.route(&pools)?;
    let (last, length) =
        legs.last().map(|&(leg, length)| (&curves[leg], length)).unwrap_or((&curves[0], 0));

    // With many rows one split is enough to choose on. With fewer, the choice is made again on all.
    let mut places = last.orders[0].clone();
    let of_folds = Vec::from_iter(pools.iter().zip(&last.orders).map(|(pool, order)| {
        Vec::from_iter(order.iter().take(length).map(|&place| pool.positions[place]))
    }));
    if splits.len() > 1 {
        pools.clear();
        pools.push(search.pool(&whole, &alone)?);
        let (most, mut first) = (pools[0].positions.len(), ask.keep.len());
        places = Vec::from_iter(0..first);
        for &(leg, length) in &legs {
            let (learner, end) = (curves[leg].learner, length.min(most).min(MOST_STEPS.max(first)));
            let mut path = pools[0].path(learner, &places[..first], context)?;
            lengths(learner, first, end).try_for_each(|length| path.extend(length, context))?;
            (places, first) = (path.whole_order(context)?, end);
        }
    }
    let mut order = Vec::from_iter(places.into_iter().map(|place| pools[0].positions[place]));
    drop(pools);
    // Trees find some interactions only by luck, which the last choice may not have had.
    let may_miss = splits.len() > 1 && matches!(last.learner, Learner::Trees | Learner::Forest);
    if may_miss && (1..=order.len()).contains(&length) {
        let share = |chosen: &[usize]| search.share_of(last.learner, chosen);
        if share(&order[..length])? < last.at(length) - 2.0 * MOST_LOST {
            let shares = of_folds.iter().map(|own| share(own)).collect::<Result<Vec<_>>>()?;
            let best = &of_folds[first_best(&shares).unwrap_or(0)];
            order.retain(|column| !best.contains(column));
            order.splice(..0, best.iter().copied());
        }
    }
    let rest = others(columns.len(), &order);
    order.extend(by_merit(&rest, &buffer::collect(rest.iter().map(|&column| alone[column]))?));
    let lead = |at: usize| legs.iter().find(|leg| at < leg.1).map_or(last, |leg| &curves[leg.0]);
    let mut scores = buffer::collect((1..=order.len()).map(|at| lead(at).at(at)))?;
    let clear = (2.0 * (columns.len() as f64).ln()).max(5.0);
    let is_related = buffer::collect(alone.iter().map(|&merit| merit > clear))?;
    let mut n_selected = length;
    if ask.n_features.is_none() && last.learner != Learner::Averages {
        n_selected =
            search.prune(last.learner, folds, &is_related, &mut order[..length], &mut scores)?;
    }
    let leaks =
        if score_all >= LEAK { search.leaks(&order[..n_selected], &alone)? } else { Vec::new() };
    Ok(Relevance { order, scores, n_selected, score_all, is_related, leaks })
}

pub(super) struct Search<'a> {
    pub columns: &'a Columns<'a>,
    target: &'a Outputs,
    pub ask: &'a Ask,
    pub scorer: Scorer<'a>,
    pub context: &'a Context<'a>,
}

/// The place of a curve, and the length up to which its learner chooses the columns.
type Leg = (usize, usize);

impl<'a> Search<'a> {
    /// For each split, how much more than chance each column tells by itself on its training rows.
    fn screen(&self, splits: &[&Split]) -> Result<Vec<Vec<f64>>> {
        let (columns, context) = (self.columns, self.context);
        let means =
            context.map(splits.iter(), |(), split| boost(&[], self.target, split, 0.0, context))?;
        let stage = context.stage("screening columns", columns.len());
        let found = context.map(blocks(columns.len(), 64), |(), part| {
            stage.advance(part.len())?;
            let some = columns.some(&Vec::from_iter(part), context)?;
            let parts = Parts::of(&some, &Vec::from_iter(0..some.len()));
            let merits = splits.iter().zip(&means).map(|(split, mean)| {
                Ok(parts.greatest(&mean.prospects(&parts.features, &[], &split.train, context)?))
            });
            merits.collect::<Result<Vec<_>>>()
        })?;
        (0..splits.len())
            .map(|i| buffer::collect(found.iter().flat_map(|part| part[i].iter().copied())))
            .collect()
    }

    fn pool<'s>(&self, split: &'s Split, merits: &[f64]) -> Result<Pool<'s>>
    where
        'a: 's,
    {
        let keep = &self.ask.keep;
        let free = others(merits.len(), keep);
        let ranked = by_merit(&free, &buffer::collect(free.iter().map(|&column| merits[column]))?);
        let best = |count: usize| {
            let mut best = ranked[..count.min(ranked.len())].to_vec();
            best.sort_unstable();
            best
        };
        let searched = best(MOST_SEARCHED);
        // Fewer rows can tell fewer columns apart (Fan and Lv 2008).
        let promising = best((split.train.len() / 8).clamp(64, MOST_SEARCHED));
        let place = |column: &usize| keep.len() + searched.partition_point(|other| other < column);
        let (promising, positions) =
            (promising.iter().map(place).collect(), [&keep[..], &searched].concat());
        let columns = self.columns.some(&positions, self.context)?;
        Ok(Pool::new((positions, columns), promising, self.target, split))
    }

    /// The learners' curves, the legs that choose the columns, and the best share that was seen.
    fn route(&self, pools: &[Pool]) -> Result<(Vec<Curve>, Vec<Leg>, f64)> {
        let (context, wanted) = (self.context, self.ask.n_features);
        let stage = context.stage("adding columns", 4);
        let on_all = |learner| {
            let residuals = |(): &mut (), pool: &Pool| pool.residuals_on_all(learner, context);
            self.scorer.score(&context.map(pools.iter(), residuals)?).map(|score| score.share)
        };
        let follow = |learner, starts: &[(&Pool, &[usize])], rival| {
            stage.advance(1)?;
            Curve::follow(learner, starts, &self.scorer, (wanted, rival), context)
        };
        let keep = Vec::from_iter(0..self.ask.keep.len());
        let starts = Vec::from_iter(pools.iter().map(|pool| (pool, &keep[..])));
        let straight = || {
            Ok(vec![
                follow(Learner::Lines, &starts, 0.0)?,
                follow(Learner::Averages, &starts, 0.0)?,
            ])
        };
        let trees = || {
            let share = on_all(Learner::Trees)?;
            Ok((follow(Learner::Trees, &starts, share)?, share))
        };
        let ((trees, by_trees), (mut curves, by_forest)) =
            context.join(trees, || context.join(straight, || on_all(Learner::Forest)))?;
        curves.push(trees);
        let mut legs = vec![self.choose(&curves)];
        let (lead, length) = legs[0];
        let is_short = length < pools[0].positions.len();
        if wanted.is_none() && is_short && by_forest > curves[lead].at(length) {
            let starts = curves[lead].orders.iter().map(|order| &order[..length]);
            let forest =
                follow(Learner::Forest, &Vec::from_iter(pools.iter().zip(starts)), by_forest)?;
            curves.push(forest);
            match self.choose(&curves) {
                leg if curves[leg.0].learner == Learner::Forest => legs.push(leg),
                leg => legs[0] = leg,
            }
        }
        let best = curves.iter().map(Curve::best).fold(by_trees, f64::max);
        let score_all = best.max(by_forest);
        Ok((curves, legs, score_all))
    }

    /// The point whose share is highest once its columns are paid for.
    fn choose(&self, curves: &[Curve]) -> Leg {
        let highest = |length: usize| {
            let order =
                |&a: &usize, &b: &usize| curves[a].at(length).total_cmp(&curves[b].at(length));
            ((0..curves.len()).rev().max_by(order).unwrap_or(0), length)
        };
        if let Some(count) = self.ask.n_features {
            return highest(count);
        }
        let points = || {
            let each = curves.iter().enumerate();
            each.flat_map(|(leg, curve)| {
                curve.points.iter().map(move |&(at, score)| ((leg, at), score))
            })
        };
        let best = points().map(|point| point.1).max_by(|a, b| a.share.total_cmp(&b.share));
        let Some(best) = best.filter(|best| best.is_clear).map(|best| best.share) else {
            return highest(self.ask.keep.len());
        };
        let near = points().filter(|point| point.1.share >= best - MOST_LOST);
        let costs =
            near.map(|(leg, score)| (leg, self.scorer.price(best) * leg.1 as f64 - score.share));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or((0, 0), |(leg, _)| leg)
    }

    /// The held-out errors of a fit on the `chosen` columns.
    pub fn errors_of(&self, learner: Learner, chosen: &[usize]) -> Result<Vec<f64>> {
        let (columns, context) = (self.columns.some(chosen, self.context)?, self.context);
        let fit = |(): &mut (), split| learner.residuals(&columns, self.target, split, context);
        self.scorer.errors(&context.map(self.scorer.splits.iter(), fit)?)
    }

    pub fn share_of(&self, learner: Learner, chosen: &[usize]) -> Result<f64> {
        Ok(self.scorer.share(&self.errors_of(learner, chosen)?))
    }

    fn leaks(&self, selected: &[usize], alone: &[f64]) -> Result<Vec<usize>> {
        const MOST_TRIED: usize = 8;
        let mut tried = by_merit(&Vec::from_iter(0..alone.len()), alone);
        tried.truncate(MOST_TRIED);
        tried.extend(selected.get(self.ask.keep.len()));
        tried.sort_unstable();
        tried.dedup();
        let mut leaks = Vec::new();
        for column in tried {
            let share = |learner| self.share_of(learner, &[column]);
            if share(Learner::Lines)? >= LEAK || share(Learner::Trees)? >= LEAK {
                leaks.push(column);
            }
        }
        Ok(leaks)
    }
}
