//! The share of a target that held-out guesses explain, and how surely one fit beats another.

use super::folds::{Folds, errors_of_mean, share};
use crate::Result;
use crate::base::buffer;
use crate::kernels::learners::{Outputs, Split};

/// A column is worth keeping if it adds this part of what all the columns explain.
const PRICE: f64 = 0.002;

/// The fall in squared error from one fit to another, as a share of the target's variance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gain {
    pub share: f64,
    pub standard_error: f64,
    /// The number of unlike rows that it was measured on.
    count: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Score {
    pub share: f64,
    /// Whether the share is more than chance would give.
    pub is_clear: bool,
}

/// Errors are squared, and listed for the test rows of one split after another.
pub(super) struct Scorer<'a> {
    pub splits: &'a [Split],
    target: &'a Outputs,
    groups: &'a [u32],
    /// The errors of the mean.
    baseline: Vec<f64>,
    /// On noise, rows × share is about χ² with one degree of freedom. The best over all learners and
    /// lengths passes this in about one table in a hundred.
    by_chance: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(
        target: &'a Outputs,
        folds: &'a Folds,
        splits: &'a [Split],
        n_columns: usize,
    ) -> Result<Self> {
        let baseline = splits.iter().map(|split| errors_of_mean(target, split));
        let baseline = baseline.collect::<Result<Vec<_>>>()?.concat();
        let by_chance = 9.0 + 0.8 * (n_columns as f64).ln();
        Ok(Self { splits, target, groups: &folds.groups, baseline, by_chance })
    }

    fn rows(&self) -> impl Iterator<Item = u32> {
        self.splits.iter().flat_map(|split| split.test.iter().copied())
    }

    /// The errors that each split's `residuals` stand for.
    ///
    /// Least squares and forests hedge between classes that they already tell apart, and would seem
    /// to go on gaining from columns that change no decision. So their guesses are made bolder for
    /// as long as that helps.
    pub fn errors(&self, residuals: &[Vec<f32>]) -> Result<Vec<f64>> {
        let with = |boldness: f32| {
            let own = residuals.iter().flat_map(|split| split.chunks_exact(self.target.width()));
            let error = |(row, own)| f64::from(self.target.error(row, own, boldness));
            buffer::collect(self.rows().zip(own).map(error))
        };
        let mut errors = with(1.0)?;
        for boldness in [1.4, 2.0, 3.0].into_iter().filter(|_| self.target.has_levels()) {
            let bolder = with(boldness)?;
            if bolder.iter().sum::<f64>() >= errors.iter().sum::<f64>() {
                break;
            }
            errors = bolder;
        }
        Ok(errors)
    }

    pub fn gain(&self, before: &[f64], after: &[f64]) -> Result<Gain> {
        let mut falls = buffer::filled(None, self.groups.len())?;
        for ((row, before), after) in self.rows().zip(before).zip(after) {
            *falls[self.groups[row as usize] as usize].get_or_insert(0.0) += before - after;
        }
        let (mut count, mut fall, mut squares) = (0.0, 0.0, 0.0f64);
        for own in falls.into_iter().flatten() {
            (count, fall, squares) = (count + 1.0, fall + own, squares + own * own);
        }
        let whole = self.baseline.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let standard_error = (squares - fall * fall / count).max(0.0).sqrt() / whole;
        Ok(Gain { share: fall / whole, standard_error, count })
    }

    /// The share that a column must add to be worth keeping, if the `best` fit explains so much.
    /// With two classes the share moves about twice as far as the area under the ROC curve does.
    pub fn price(&self, best: f64) -> f64 {
        let is_binary = self.target.has_levels() && self.target.width() == 1;
        PRICE * best * if is_binary { 2.0 } else { 1.0 }
    }

    pub fn share(&self, errors: &[f64]) -> f64 {
        share(errors.iter().sum(), self.baseline.iter().sum())
    }

    pub fn score(&self, residuals: &[Vec<f32>]) -> Result<Score> {
        let errors = self.errors(residuals)?;
        let (share, gain) = (self.share(&errors), self.gain(&self.baseline, &errors)?);
        // The second test, in standard errors, keeps a few rows of a rare class from passing by luck.
        let is_clear = gain.count * share > self.by_chance && share > 1.4 * gain.standard_error;
        Ok(Score { share, is_clear })
    }
}
