//! Rozza, Lombardi, Ceruti, Casiraghi and Campadelli (2012), "Novel high intrinsic dimensionality
//! estimators".

use super::formula::{Formula, Outcome, Rows, passed_over};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::base::numeric::newton_root;
use crate::kernels::neighbors::{Nearest, expected_growth};
use crate::{Context, Result};

choice! {
    /// Which dimensions the likelihood is maximised over.
    pub enum MindVersion for "ver" {
        /// Real numbers.
        Real = "MLk",
        /// Whole numbers.
        Whole = "MLi",
    }
}

/// The likeliest d under the density k d ρᵈ⁻¹ (1 − ρᵈ)ᵏ⁻¹ of ρ = T₁ / T_{k+1}, where T_j is the
/// distance to a row's j-th neighbour.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MindMl {
    /// The number of neighbours inside the ball.
    pub k: usize,
    /// The largest answer.
    pub max_dimension: usize,
    /// Whether the answer is a whole number.
    pub ver: MindVersion,
}

impl Default for MindMl {
    fn default() -> Self {
        Self { k: 20, max_dimension: 10, ver: MindVersion::default() }
    }
}

impl MindMl {
    /// The estimate from lists of `k + 1` neighbours, and the number of rows that had no ratio.
    pub(super) fn of_lists(&self, nearest: &Nearest, context: &Context) -> Result<(f64, usize)> {
        let logs = nearest.lists().map(|list| libm::log(list[0] / list[list.len() - 1]));
        let logs = buffer::collect(logs.filter(|&log| log < 0.0 && log.is_finite()))?;
        let (count, total) = (logs.len() as f64, logs.iter().sum::<f64>());
        let (others, most) = ((nearest.k() - 2) as f64, self.max_dimension as f64);
        let score = |d: f64| {
            let (mut first, mut second) = (0.0, 0.0);
            for &log in &logs {
                let odds = 1.0 / (libm::exp(-d * log) - 1.0);
                (first, second) = (first + log * odds, second + log * log * odds * (1.0 + odds));
            }
            (count / d + total - others * first, -count / (d * d) - others * second)
        };
        let guess = -expected_growth(1, nearest.k()) * count / total;
        let root = newton_root(guess, |d| context.check().map_or((f64::NAN, 0.0), |()| score(d)));
        context.check()?;
        let likelihood = |d: f64| {
            let inside: f64 = logs.iter().map(|log| libm::log(-libm::expm1(d * log))).sum();
            count * libm::log(d) + d * total + others * inside
        };
        // The log-likelihood is concave, so the best whole number is beside the root.
        let dimension = match (self.ver, root.clamp(1.0, most)) {
            (MindVersion::Real, _) => root.clamp(0.0, most),
            (_, root) if likelihood(root.ceil()) > likelihood(root.floor()) => root.ceil(),
            (_, root) => root.floor(),
        };
        Ok((dimension, nearest.lists().len() - logs.len()))
    }
}

impl Formula for MindMl {
    fn repeats_borne(&self) -> f64 {
        0.0
    }

    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        ensure_option!(self.max_dimension >= 1, "D", "must be at least 1");
        let mut notes = Vec::new();
        let k = rows.at_most(("k + 1", self.k.saturating_add(1)), 2, &mut notes)?;
        let (dimension, tied) = self.of_lists(&*rows.nearest(k, context)?, context)?;
        notes.extend(passed_over(tied));
        Ok(Outcome::new(dimension, notes))
    }
}
