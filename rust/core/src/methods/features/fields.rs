//! From a ranking of the table's columns to a selection of the caller's fields. The columns of a
//! vector are one field, which is kept if any of them is needed.

use super::held_out::Account;
use super::options::{ColumnRole, FeatureMethod, FeatureSelection};
use super::request::Ranking;
use crate::Table;

/// The fields of the `columns`, each where it first occurs.
fn fields_of(table: Table, columns: &[usize]) -> Vec<usize> {
    let mut seen = foldhash::HashSet::default();
    columns.iter().map(|&column| table.field(column)).filter(|&field| seen.insert(field)).collect()
}

/// One more than the last field.
pub(super) fn n_fields(table: Table) -> usize {
    (0..table.shape().1).map(|column| table.field(column) + 1).max().unwrap_or(0)
}

impl Ranking {
    pub fn selected(&self, table: Table, n_features: Option<usize>) -> Vec<usize> {
        let mut fields =
            fields_of(table, &self.order[..n_features.map_or(self.needed, |_| self.order.len())]);
        fields.truncate(n_features.unwrap_or(usize::MAX));
        fields
    }

    pub fn into_selection(
        self,
        table: Table,
        n_features: Option<usize>,
        method: FeatureMethod,
        n_samples: usize,
    ) -> FeatureSelection {
        let (selected, ranking) = (self.selected(table, n_features), fields_of(table, &self.order));
        // A field's score is the last before the next field comes in, or before the needed columns end.
        let mut scores: Vec<f64> = Vec::with_capacity(ranking.len());
        for (place, (&column, &score)) in self.order.iter().zip(&self.scores).enumerate() {
            if ranking.get(scores.len()) == Some(&table.field(column)) {
                scores.push(score);
            } else if let Some(last) = scores.last_mut().filter(|_| place < self.needed) {
                *last = score;
            }
        }
        let mut own: Vec<Vec<Account>> =
            vec![Vec::new(); if self.accounts.is_empty() { 0 } else { n_fields(table) }];
        self.accounts
            .into_iter()
            .enumerate()
            .for_each(|(column, account)| own[table.field(column)].push(account));
        let mut accounts = Vec::from_iter(own.into_iter().map(|own| merged(table, own)));
        for &field in selected.iter().filter(|_| self.score_all.is_some() || self.is_undecided) {
            accounts[field] =
                Account { role: ColumnRole::Kept, explained: 1.0, explained_by: Vec::new() };
        }
        FeatureSelection {
            score: self
                .score_all
                .map(|_| selected.len().checked_sub(1).map_or(0.0, |last| scores[last])),
            score_all: self.score_all,
            explained: accounts.iter().map(|account| account.explained).collect(),
            roles: accounts.iter().map(|account| account.role).collect(),
            explained_by: accounts.into_iter().map(|account| account.explained_by).collect(),
            leaks: fields_of(table, &self.leaks),
            without_leaks: None,
            score_name: self.score_name,
            reference: self.reference,
            frequencies: None,
            reliable: !self.is_undecided,
            notes: self.notes,
            selected,
            ranking,
            scores,
            method,
            n_samples,
        }
    }
}

/// The account of a field is the mean of its columns', and its role is that of the greatest loss.
fn merged(table: Table, own: Vec<Account>) -> Account {
    use ColumnRole::{Constant, Cut, Irrelevant, Redundant, Unused};
    let has = |role: &ColumnRole| own.iter().any(|account| account.role == *role);
    let known = || own.iter().map(|account| account.explained).filter(|share| !share.is_nan());
    let by = Vec::from_iter(own.iter().flat_map(|account| account.explained_by.iter().copied()));
    Account {
        role: [Cut, Redundant, Irrelevant, Constant].into_iter().find(has).unwrap_or(Unused),
        explained: known().sum::<f64>() / known().count() as f64,
        explained_by: fields_of(table, &by),
    }
}
