//! What the caller asked for, and the ranking that answers it.

use super::options::FeatureOptions;
use super::prune::eliminate;
use super::search::{Judge, Path, Trial};
use crate::base::error::{ensure_input, ensure_option};
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::{Context, Note, Result};

/// The columns that a ranking is of, checked against the table.
pub(super) struct Request {
    /// Columns that must be kept, in the caller's order.
    pub keep: Vec<usize>,
    /// The columns that vary, ascending.
    pub pool: Vec<usize>,
    pub constant: Vec<usize>,
    pub n_features: Option<usize>,
    pub random_state: u64,
}

pub(super) struct Ranking {
    pub order: Vec<usize>,
    pub scores: Vec<f64>,
    /// How many of the first columns the data calls for, whatever count was asked for.
    pub needed: usize,
    pub score_name: &'static str,
    pub reference: Option<f64>,
    pub notes: Vec<Note>,
    pub doubt: Option<Note>,
}

impl Request {
    pub fn new(data: &Validated, options: &FeatureOptions, notes: &mut Vec<Note>) -> Result<Self> {
        let columns = data.points.n_columns();
        let varying = data.clone().without_constant_columns(notes).points;
        let pool: Vec<usize> =
            (0..varying.n_columns()).map(|column| varying.original_column(column)).collect();
        ensure_input!(
            !pool.is_empty(),
            "every column is constant, so there is nothing to choose from; pass rows that differ"
        );
        let mut is_kept = vec![false; columns];
        for &column in &options.keep {
            ensure_option!(
                column < columns,
                "keep",
                "lists column {column}, but the columns run from 0 to {}",
                columns - 1
            );
            ensure_option!(
                !std::mem::replace(&mut is_kept[column], true),
                "keep",
                "lists {} twice",
                data.points.label(&[column])
            );
        }
        if let Some(count) = options.n_features {
            let fewest = options.keep.len().max(1);
            ensure_option!(
                (fewest..=columns).contains(&count),
                "n_features",
                "must be from {fewest} to the {columns} columns, not {count}"
            );
        }
        let constant = (0..columns).filter(|column| pool.binary_search(column).is_err()).collect();
        Ok(Self {
            keep: options.keep.clone(),
            pool,
            constant,
            n_features: options.n_features,
            random_state: options.random_state,
        })
    }

    /// Ends a path with the rest of the columns as they stand.
    pub fn finish<J: Judge>(
        &self,
        mut path: Path<J>,
        needed: usize,
        standings: Vec<(usize, Trial)>,
        score_name: &'static str,
    ) -> Result<Ranking> {
        /// Scores further down the ranking cost as much as these and say nothing more.
        const SCORED_PAST_THE_END: usize = 16;
        let mut rest = standings.into_iter().map(|(column, _)| column);
        rest.by_ref().take(SCORED_PAST_THE_END).try_for_each(|column| path.take(column))?;
        let constant = path.others(&self.constant);
        let Path { mut order, mut scores, .. } = path;
        order.extend(rest.chain(constant));
        let mut last = 0.0;
        scores.resize(order.len(), f64::NAN);
        for score in &mut scores {
            last = if score.is_nan() { last } else { *score };
            *score = last;
        }
        Ok(Ranking {
            order,
            scores,
            needed,
            score_name,
            reference: None,
            notes: Vec::new(),
            doubt: None,
        })
    }

    /// The columns that must be kept, then `chosen` from the best down, then enough others for `n_features`.
    pub fn rank<J: Judge>(
        &self,
        judge: &J,
        chosen: &[usize],
        score_name: &'static str,
        context: &Context,
    ) -> Result<Ranking> {
        let mut path = Path::along(judge, &self.keep, context)?;
        let mut chosen = chosen.to_vec();
        chosen.sort_unstable();
        path.extend(&chosen, usize::MAX)?;
        let needed = path.order.len();
        let standings = path.extend(&self.pool, self.n_features.unwrap_or(0))?;
        self.finish(path, needed, standings, score_name)
    }

    /// Backward elimination from the `free` columns, with the last to go ranked first.
    pub fn eliminate<J: Judge>(
        &self,
        judge: &J,
        mut free: Vec<usize>,
        score_name: &'static str,
        context: &Context,
    ) -> Result<Ranking> {
        let idle = eliminate(judge, &self.keep, &mut free, None, context)?;
        let needed = self.keep.len() + free.len();
        let useful = eliminate(judge, &self.keep, &mut free, Some(0), context)?;
        let mut path = Path::along(judge, &[self.keep.clone(), useful, idle].concat(), context)?;
        let standings = path.extend(&self.pool, self.n_features.unwrap_or(0))?;
        self.finish(path, needed, standings, score_name)
    }

    pub fn selected<'r>(&self, ranking: &'r Ranking) -> &'r [usize] {
        &ranking.order[..self.n_features.unwrap_or(ranking.needed)]
    }

    /// The pool without the columns that must be kept.
    pub fn free(&self) -> Vec<usize> {
        self.pool.iter().copied().filter(|column| !self.keep.contains(column)).collect()
    }

    /// Every column is kept, because nothing can be judged.
    pub fn undecided(&self, points: &Points, reason: Note) -> Ranking {
        let mut order = [self.keep.clone(), self.free()].concat();
        let needed = order.len();
        order.extend(self.constant.iter().filter(|column| !self.keep.contains(column)));
        let scores = vec![f64::NAN; points.n_columns()];
        Ranking {
            order,
            scores,
            needed,
            score_name: "none",
            reference: None,
            notes: Vec::new(),
            doubt: Some(reason),
        }
    }
}
