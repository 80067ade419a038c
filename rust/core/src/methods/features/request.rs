//! What the caller asked for, and the ranking that answers it. Columns are those of the whole table.

use super::held_out::{self, Account, Ask};
use super::options::{ColumnRole, FeatureOptions};
use super::target::TargetKind;
use crate::base::error::{ensure_input, ensure_option};
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::{Context, Note, Result};

/// The columns that a ranking is of, checked against the table.
#[derive(Clone)]
pub(super) struct Request {
    /// Columns that must be kept, in the caller's order.
    pub keep: Vec<usize>,
    /// The columns to choose among, ascending.
    pub pool: Vec<usize>,
    /// The others, and those of them that are constant.
    pub idle: Vec<usize>,
    constant: Vec<usize>,
    pub n_features: Option<usize>,
    min_explained: f64,
    pub random_state: u64,
}

#[derive(Default)]
pub(super) struct Ranking {
    pub order: Vec<usize>,
    pub scores: Vec<f64>,
    /// How many of the first columns the data calls for, unless a count was asked for.
    pub needed: usize,
    pub score_name: &'static str,
    pub reference: Option<f64>,
    pub score_all: Option<f64>,
    /// One for each column, or none with the published scores.
    pub accounts: Vec<Account>,
    pub leaks: Vec<usize>,
    pub notes: Vec<Note>,
    pub is_undecided: bool,
}

impl Request {
    pub fn new(data: &Validated, options: &FeatureOptions, notes: &mut Vec<Note>) -> Result<Self> {
        let originals = |points: &Points| {
            Vec::from_iter((0..points.n_columns()).map(|j| points.original_column(j)))
        };
        let pool = originals(&data.clone().without_constant_columns(notes).points);
        ensure_input!(
            !pool.is_empty(),
            "every column is constant, so there is nothing to choose from; pass rows that differ"
        );
        let whole = Points::new(data.points.table());
        let (fields, mut keep) = (whole.fields(), Vec::new());
        let mut by_field = std::collections::BTreeMap::from_iter(
            fields.iter().map(|own| (whole.field(own.start), Some(own))),
        );
        let last = by_field.last_key_value().map_or(0, |(&last, _)| last);
        for field in &options.keep {
            let slot = by_field.get_mut(field);
            ensure_option!(
                slot.is_some(),
                "keep",
                "lists column {field}, but the columns run from 0 to {last}"
            );
            let own = slot.and_then(Option::take);
            ensure_option!(
                own.is_some(),
                "keep",
                "lists {} twice",
                whole.label(&[(0..whole.n_columns())
                    .find(|&j| whole.field(j) == *field)
                    .unwrap_or(0)])
            );
            keep.extend(own.into_iter().cloned().flatten());
        }
        if let Some(count) = options.n_features {
            let (fewest, most) = (options.keep.len().max(1), fields.len());
            ensure_option!(
                (fewest..=most).contains(&count),
                "n_features",
                "must be from {fewest} to the {most} columns, not {count}"
            );
        }
        let is_idle = |column: &usize| pool.binary_search(column).is_err();
        Ok(Self {
            idle: (0..whole.n_columns()).filter(is_idle).collect(),
            constant: originals(&data.points).into_iter().filter(is_idle).collect(),
            // A vector that must be kept counts as one of `n_features`.
            n_features: options.n_features.map(|count| count + keep.len() - options.keep.len()),
            min_explained: options.min_explained,
            random_state: options.random_state,
            keep,
            pool,
        })
    }

    /// The same without some ascending columns of the pool, unless that changes nothing or leaves none.
    pub fn without(&self, columns: &[usize]) -> Option<Self> {
        let is_gone =
            |column: &usize| columns.binary_search(column).is_ok() && !self.keep.contains(column);
        let (gone, pool): (Vec<usize>, Vec<usize>) = self.pool.iter().copied().partition(is_gone);
        let is_other = !gone.is_empty() && !pool.is_empty();
        is_other.then(|| Self { pool, idle: [&self.idle[..], &gone].concat(), ..self.clone() })
    }

    /// The pool without the columns that must be kept.
    pub fn free(&self) -> Vec<usize> {
        self.pool.iter().copied().filter(|column| !self.keep.contains(column)).collect()
    }

    /// The ranking on held-out rows. The idle columns come last, unless they must be kept.
    pub fn held_out(
        &self,
        points: &Points,
        target: Option<(&[f64], TargetKind)>,
        wants_reasons: bool,
        context: &Context,
    ) -> Result<Ranking> {
        let place = |column: &usize| self.pool.binary_search(column).ok();
        let in_pool =
            (0..points.n_columns()).filter(|&j| place(&points.original_column(j)).is_some());
        let has_all = points.n_columns() == self.pool.len();
        let points =
            if has_all { points.clone() } else { points.select_columns(in_pool.collect()) };
        let keep = Vec::from_iter(self.keep.iter().filter_map(place));
        let (n_kept, idle_kept) = (keep.len(), self.keep.len() - keep.len());
        let n_features = self.n_features.map(|count| (count - idle_kept).min(self.pool.len()));
        let Self { min_explained, random_state, .. } = *self;
        let ask = Ask { keep, n_features, min_explained, random_state, wants_reasons };
        let answer = held_out::choose(&points, target, &ask, context)?;

        let notes = answer.notes(&points, min_explained);
        let originals =
            |places: &[usize]| Vec::from_iter(places.iter().map(|&place| self.pool[place]));
        let mut order = [&self.keep[..], &originals(&answer.order[n_kept..])].concat();
        order.extend(self.idle.iter().filter(|column| !self.keep.contains(column)));
        let (mut measured, mut last) = (answer.scores.iter(), 0.0);
        let score = |column: &usize| {
            last = place(column).and_then(|_| measured.next()).map_or(last, |&score| score);
            last
        };
        let scores = order.iter().map(score).collect();
        let idle = |role, explained| Account { role, explained, explained_by: Vec::new() };
        let mut accounts = vec![idle(ColumnRole::Unused, f64::NAN); order.len()];
        self.constant.iter().for_each(|&column| accounts[column] = idle(ColumnRole::Constant, 1.0));
        for (&column, mut account) in self.pool.iter().zip(answer.accounts) {
            account.explained_by.iter_mut().for_each(|place| *place = self.pool[*place]);
            accounts[column] = account;
        }
        let is_undecided = answer.findings.too_few_rows.is_some();
        Ok(Ranking {
            needed: answer.n_selected + idle_kept,
            score_name: if is_undecided { "none" } else { "explained" },
            reference: None,
            score_all: (!is_undecided).then_some(answer.score_all),
            leaks: originals(&answer.findings.leaks),
            order,
            scores,
            accounts,
            notes,
            is_undecided,
        })
    }
}
