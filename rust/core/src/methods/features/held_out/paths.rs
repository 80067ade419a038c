//! Four ways to put columns in order for a target. Each sees the training rows of one split alone.

use std::sync::OnceLock;

use super::columns::{Column, Parts, blocks, by_merit, first_best, others};
use crate::base::buffer;
use crate::kernels::learners::{
    Basis, Boosted, Design, Forest, Forward, Outputs, Split, boost, forest,
};
use crate::{Context, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Learner {
    /// Least squares, adding the column that lowers the error most. It needs the fewest rows.
    Lines,
    /// A ridge fit, adding columns in the order of their own correlation with the target. It is for
    /// many weak columns that say the same, whose noise averages out.
    Averages,
    /// Boosted trees, adding the column that tells most of their residuals.
    Trees,
    /// A forest, which goes on from another learner's columns in the order of its own importances.
    Forest,
}

impl Learner {
    /// The ridge, as a share of each term's sum of squares.
    fn shrinkage(self) -> f64 {
        if self == Self::Averages { 0.3 } else { 0.0 }
    }

    /// The residuals in the test rows of a fit of the `target` on all of these columns.
    pub fn residuals(
        self,
        columns: &[Column],
        target: &Outputs,
        split: &Split,
        context: &Context,
    ) -> Result<Vec<f32>> {
        let all = Vec::from_iter(0..columns.len());
        let features = Parts::of(columns, &all).features;
        match self {
            Self::Trees => residuals_of(&boost(&features, target, split, 0.0, context)?, split),
            Self::Forest => Ok(forest(&features, target, split, context)?.residuals),
            Self::Lines | Self::Averages => {
                let design = Design::new(&blocks(columns), Basis::Straight, split, context)?;
                let mut fit = Forward::of(&design, target, self.shrinkage(), context)?;
                all.iter().try_for_each(|&block| fit.take(block, context))?;
                fit.residuals()
            }
        }
    }
}

fn residuals_of(fit: &Boosted, split: &Split) -> Result<Vec<f32>> {
    buffer::collect(split.test.iter().flat_map(|&row| fit.residuals(row)).copied())
}

/// The columns that one split's paths choose among, which are known by their places in it.
pub(super) struct Pool<'a> {
    /// The caller's position of each. Those that must be kept come first.
    pub positions: Vec<usize>,
    columns: Vec<Column>,
    /// The places that trees try at each step: those that tell most by themselves.
    promising: Vec<usize>,
    target: &'a Outputs,
    split: &'a Split,
    design: OnceLock<Design>,
    trees_on_all: OnceLock<Boosted>,
    forest_on_all: OnceLock<Forest>,
}

impl<'a> Pool<'a> {
    pub fn new(
        (positions, columns): (Vec<usize>, Vec<Column>),
        promising: Vec<usize>,
        target: &'a Outputs,
        split: &'a Split,
    ) -> Self {
        let (design, trees_on_all, forest_on_all) = Default::default();
        Self { positions, columns, promising, target, split, design, trees_on_all, forest_on_all }
    }

    fn parts(&self) -> Parts<'_> {
        Parts::of(&self.columns, &Vec::from_iter(0..self.columns.len()))
    }

    fn trees_on_all(&self, context: &Context) -> Result<&Boosted> {
        cached(&self.trees_on_all, || {
            boost(&self.parts().features, self.target, self.split, 0.0, context)
        })
    }

    fn forest_on_all(&self, context: &Context) -> Result<&Forest> {
        cached(&self.forest_on_all, || {
            forest(&self.parts().features, self.target, self.split, context)
        })
    }

    /// The residuals in the test rows of the forest on all the columns, or else of the trees.
    pub fn residuals_on_all(&self, learner: Learner, context: &Context) -> Result<Vec<f32>> {
        match learner {
            Learner::Forest => Ok(self.forest_on_all(context)?.residuals.clone()),
            _ => residuals_of(self.trees_on_all(context)?, self.split),
        }
    }

    /// A path that begins with the places in `start`.
    pub fn path(
        &self,
        learner: Learner,
        start: &[usize],
        context: &Context,
    ) -> Result<Box<dyn Path + '_>> {
        let (count, mut planned) = (self.columns.len(), start.to_vec());
        if learner == Learner::Trees {
            let importances = self.parts().greatest(&self.trees_on_all(context)?.importances);
            let fit = boost(&[], self.target, self.split, 0.0, context)?;
            return Ok(Box::new(TreePath { pool: self, importances, order: planned, fit }));
        }
        if learner == Learner::Forest {
            let importances = self.parts().greatest(&self.forest_on_all(context)?.importances);
            let ranked = by_merit(&Vec::from_iter(0..count), &importances);
            planned.extend(ranked.into_iter().filter(|place| !start.contains(place)));
            return Ok(Box::new(ForestPath { pool: self, planned, length: 0 }));
        }
        let design = cached(&self.design, || {
            Design::new(&blocks(&self.columns), Basis::Straight, self.split, context)
        })?;
        let fit = Forward::of(design, self.target, learner.shrinkage(), context)?;
        let mut path = LinePath { fit, planned, count };
        if learner == Learner::Averages {
            let rest =
                path.whole_order(context)?.into_iter().filter(|place| !start.contains(place));
            path.planned.extend(rest);
        }
        Ok(Box::new(path))
    }
}

fn cached<T>(slot: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match slot.get() {
        Some(value) => Ok(value),
        None => make().map(|value| slot.get_or_init(|| value)),
    }
}

pub(super) trait Path: Send + Sync {
    /// Adds columns until there are `length`, which is at most the number in the pool.
    fn extend(&mut self, length: usize, context: &Context) -> Result<()>;

    /// The residuals in the test rows.
    fn residuals(&self, context: &Context) -> Result<Vec<f32>>;

    /// The places on the path, and then the runners-up from the best down.
    fn whole_order(&self, context: &Context) -> Result<Vec<usize>>;
}

struct ForestPath<'a> {
    pool: &'a Pool<'a>,
    planned: Vec<usize>,
    length: usize,
}

impl Path for ForestPath<'_> {
    fn extend(&mut self, length: usize, _: &Context) -> Result<()> {
        self.length = length;
        Ok(())
    }

    fn residuals(&self, context: &Context) -> Result<Vec<f32>> {
        let pool = self.pool;
        if self.length == self.planned.len() {
            return pool.residuals_on_all(Learner::Forest, context);
        }
        let features = Parts::of(&pool.columns, &self.planned[..self.length]).features;
        Ok(forest(&features, pool.target, pool.split, context)?.residuals)
    }

    fn whole_order(&self, _: &Context) -> Result<Vec<usize>> {
        Ok(self.planned.clone())
    }
}

struct LinePath<'a> {
    fit: Forward<'a>,
    /// The start of the order, as far as it is settled beforehand.
    planned: Vec<usize>,
    count: usize,
}

impl LinePath<'_> {
    fn gains(&self, context: &Context) -> Result<(Vec<usize>, Vec<f64>)> {
        let free = others(self.count, &self.fit.order);
        let gains = self.fit.gains(&free, 2.0, context)?;
        Ok((free, gains))
    }
}

impl Path for LinePath<'_> {
    fn extend(&mut self, length: usize, context: &Context) -> Result<()> {
        for step in self.fit.order.len()..length {
            let best =
                || self.gains(context).map(|(free, gains)| free[first_best(&gains).unwrap_or(0)]);
            let next = self.planned.get(step).map_or_else(best, |&next| Ok(next))?;
            self.fit.take(next, context)?;
        }
        Ok(())
    }

    fn residuals(&self, _: &Context) -> Result<Vec<f32>> {
        self.fit.residuals()
    }

    fn whole_order(&self, context: &Context) -> Result<Vec<usize>> {
        if self.planned.len() == self.count {
            return Ok(self.planned.clone());
        }
        let (free, gains) = self.gains(context)?;
        Ok([&self.fit.order[..], &by_merit(&free, &gains)].concat())
    }
}

struct TreePath<'a> {
    pool: &'a Pool<'a>,
    /// Each column's importance to trees on all of them.
    importances: Vec<f64>,
    order: Vec<usize>,
    fit: Boosted,
}

impl Path for TreePath<'_> {
    fn extend(&mut self, length: usize, context: &Context) -> Result<()> {
        let pool = self.pool;
        while self.order.len() < length {
            let next = self.standings(context)?.into_iter().take(length - self.order.len());
            self.order.extend(next);
        }
        let features = Parts::of(&pool.columns, &self.order).features;
        self.fit = boost(&features, pool.target, pool.split, 0.0, context)?;
        Ok(())
    }

    fn residuals(&self, _: &Context) -> Result<Vec<f32>> {
        residuals_of(&self.fit, self.pool.split)
    }

    fn whole_order(&self, context: &Context) -> Result<Vec<usize>> {
        Ok([&self.order[..], &self.standings(context)?].concat())
    }
}

impl TreePath<'_> {
    /// Columns that are not on the path, from the best down.
    fn standings(&self, context: &Context) -> Result<Vec<usize>> {
        /// Interactions are sought with so many of the first columns, and with the last.
        const PARTNERS: usize = 4;
        let pool = self.pool;
        let mut free = others(pool.columns.len(), &self.order);
        let is_tried = |place: &usize| {
            self.importances[*place] > 0.0 || pool.promising.binary_search(place).is_ok()
        };
        if free.iter().any(is_tried) {
            free.retain(is_tried);
        }
        let partners =
            self.order.iter().take(PARTNERS).chain(self.order.iter().skip(PARTNERS).last());
        let given = Parts::of(&pool.columns, &Vec::from_iter(partners.copied())).features;
        let parts = Parts::of(&pool.columns, &free);
        let prospects = self.fit.prospects(&parts.features, &given, &pool.split.train, context)?;
        // What the residuals do not show clearly, such as one half of an XOR, trees on all columns may.
        let clear = 4.0 + 2.0 * (free.len().max(1) as f64).ln();
        let weight = pool.split.train.len() as f64 * 0.5;
        let merit = |(prospect, &place): (f64, &usize)| match prospect > clear {
            true => prospect,
            false => clear - 1.0 / (1.0 + (prospect + weight * self.importances[place]).max(-0.99)),
        };
        let merits = Vec::from_iter(parts.greatest(&prospects).into_iter().zip(&free).map(merit));
        Ok(by_merit(&free, &merits))
    }
}
