//! Which rows are held out together, and how a prediction of them is scored.

use super::columns::Columns;
use super::sample::can_coincide;
use crate::base::buffer;
use crate::base::random::mix;
use crate::kernels::learners::{Feature, Outputs, Split};
use crate::{Context, Result};

pub(super) struct Folds {
    /// For each row, the first of those that are alike. A learner that had seen one would know the rest.
    pub groups: Vec<u32>,
    folds: Vec<u8>,
    n_folds: usize,
}

impl Folds {
    /// Deals out the rows, which are in random order, so that each fold has its share of the `strata`.
    pub fn new(columns: &Columns, strata: Option<&Feature>, context: &Context) -> Result<Self> {
        let (groups, n_rows) = (alike_rows(columns, context)?, columns.n_rows());
        let n_folds = if n_rows < 1000 { 5 } else { 4 };
        let mut firsts = buffer::collect((0..n_rows).filter(|&row| groups[row] as usize == row))?;
        firsts.sort_by_key(|&row| strata.map(|strata| strata.bins[row]));
        let mut folds = buffer::zeros(n_rows)?;
        firsts.iter().enumerate().for_each(|(turn, &row)| folds[row] = (turn % n_folds) as u8);
        (0..n_rows).for_each(|row| folds[row] = folds[groups[row] as usize]);
        Ok(Self { groups, folds, n_folds })
    }

    /// Splits of the first `most_rows`, each of which holds out one fold: as many as it takes to
    /// hold out `wanted` rows, or all of them.
    pub fn splits(&self, most_rows: usize, wanted: usize) -> Result<Vec<Split>> {
        let n_rows = most_rows.min(self.folds.len());
        let split = |fold: usize| {
            let rows = |is_test: bool| {
                let is_in = |row: &u32| (usize::from(self.folds[*row as usize]) == fold) == is_test;
                buffer::collect((0..n_rows as u32).filter(is_in))
            };
            Ok(Split { train: rows(false)?, test: rows(true)? })
        };
        (0..(wanted * self.n_folds).div_ceil(n_rows).min(self.n_folds)).map(split).collect()
    }

    /// The split that holds nothing out.
    pub fn whole(&self) -> Result<Split> {
        Ok(Split { train: buffer::collect(0..self.folds.len() as u32)?, test: Vec::new() })
    }
}

/// Rows are alike if they share a bin in every column, unless that is bound to happen by chance.
fn alike_rows(columns: &Columns, context: &Context) -> Result<Vec<u32>> {
    /// So many columns tell rows apart, and a small difference crosses no edge of a bin in any.
    const MOST_COLUMNS: usize = 128;
    let (n_rows, step) = (columns.n_rows(), columns.len().div_ceil(MOST_COLUMNS));
    let some = columns.some(&Vec::from_iter((0..columns.len()).step_by(step)), context)?;
    let mut groups = buffer::collect(0..n_rows as u32)?;
    if can_coincide(some.iter().map(|column| Ok(column[0].n_bins)), n_rows)? {
        return Ok(groups);
    }
    let mut keys = buffer::collect((0..n_rows as u32).map(|row| (0, row)))?;
    for column in &some {
        keys.iter_mut()
            .zip(&column[0].bins)
            .for_each(|((key, _), &bin)| *key = mix(!*key) ^ u64::from(bin));
    }
    keys.sort_unstable();
    let sets = || keys.chunk_by(|a, b| a.0 == b.0);
    // A large set is a dense part of the table, which a learner must be allowed to see.
    for alike in sets().filter(|alike| alike.len() <= (n_rows / 50).max(5)) {
        alike.iter().for_each(|&(_, row)| groups[row as usize] = alike[0].1);
    }
    Ok(groups)
}

/// For each test row, the squared error of guessing the mean of the training rows.
pub(super) fn errors_of_mean(target: &Outputs, split: &Split) -> Result<Vec<f64>> {
    let mut errors = buffer::zeros(split.test.len())?;
    for line in target.values.outer_iter() {
        let line = line.as_slice().unwrap_or_default();
        let value = |row: &u32| f64::from(line[*row as usize]);
        let mean = split.train.iter().map(value).sum::<f64>() / split.train.len().max(1) as f64;
        errors
            .iter_mut()
            .zip(&split.test)
            .for_each(|(error, row)| *error += (value(row) - mean).powi(2));
    }
    Ok(errors)
}

/// Their sum, where the target has gaps too.
pub(super) fn error_of_mean(target: &Outputs, split: &Split) -> Result<f64> {
    let known = target.has_gaps().then(|| target.known_in(split)).transpose()?;
    Ok(errors_of_mean(target, known.as_ref().unwrap_or(split))?.iter().sum())
}

/// The share of a variance that is explained, if guessing the mean gives the error `whole`.
pub(super) fn share(error: f64, whole: f64) -> f64 {
    if whole > 1e-9 { (1.0 - error / whole).max(0.0) } else { 0.0 }
}
