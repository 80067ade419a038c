//! Denti, Doimo, Laio and Mira (2022), "The generalized ratios intrinsic dimension estimator".

use super::formula::{Formula, Outcome, Rows, passed_over};
use crate::base::error::ensure_option;
use crate::base::numeric::mean;
use crate::{Context, Result};

/// The likeliest dimension given the ratios of the distances to each row's `n2`-th and `n1`-th
/// neighbour, with its standard error from the Fisher information.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Gride {
    /// The nearer rank.
    pub n1: usize,
    /// The further rank. By default twice the nearer.
    pub n2: Option<usize>,
    /// Whether to fit the ranks 1 and 2, 2 and 4, and so on as well.
    pub multiscale: bool,
    /// The last rank that those may reach.
    pub range_max: usize,
}

impl Default for Gride {
    fn default() -> Self {
        Self { n1: 1, n2: None, multiscale: false, range_max: 64 }
    }
}

impl Formula for Gride {
    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (n1, n2) = (self.n1, self.n2.unwrap_or(self.n1.saturating_mul(2)));
        let others = rows.given.as_ref().map_or(rows.space.n_rows() - 1, |given| given.k());
        ensure_option!(
            n1 >= 1 && n1 < n2,
            "n1",
            "must be at least 1 and below n2, not {n1} with n2={n2}"
        );
        ensure_option!(
            n2 <= others,
            "n2",
            "is {n2}, but a row has only {others} neighbours; lower it, or add rows"
        );
        ensure_option!(!self.multiscale || self.range_max >= 2, "range_max", "must be at least 2");
        let n_scales = if self.multiscale { self.range_max.min(others).ilog2() } else { 0 };
        let nearest = rows.nearest(n2.max(1 << n_scales), context)?;
        let fit = nearest.fit_ratios(n1, n2, context)?;
        let notes = passed_over(fit.n_tied).into_iter().collect();
        let outcome = Outcome::new(fit.dimension, notes).with_number("error", fit.error);
        if !self.multiscale {
            return Ok(outcome);
        }
        let ranks: Vec<usize> = (0..n_scales).map(|scale| 1 << scale).collect();
        let fits =
            context.map(ranks.iter(), |(), &rank| nearest.fit_ratios(rank, 2 * rank, context))?;
        let radius =
            |rank: &usize| mean(nearest.lists().map(|list| list[2 * rank - 1])) * rows.space.unit();
        Ok(outcome
            .with_list("scales", ranks.iter().map(|&rank| rank as f64).collect())
            .with_list("dimension_scales", fits.iter().map(|fit| fit.dimension).collect())
            .with_list("error_scales", fits.iter().map(|fit| fit.error).collect())
            .with_list("radius_scales", ranks.iter().map(radius).collect()))
    }
}
