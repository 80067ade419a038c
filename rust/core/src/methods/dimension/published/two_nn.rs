//! Facco, d'Errico, Rodriguez and Laio (2017), "Estimating the intrinsic dimension of datasets by a
//! minimal neighborhood information".

use super::formula::{Formula, Outcome, Rows, passed_over};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::kernels::geometry::dot;
use crate::kernels::neighbors::censored_sum;
use crate::{Context, Result};

choice! {
    /// How the exponent is fitted.
    pub enum TwoNnFit for "method" {
        /// The least-squares line through the origin.
        Linear = "linear",
        /// Maximum likelihood, with the discarded ratios censored.
        Likelihood = "mle",
    }
}

/// The slope of −ln(1 − F(μ)) against ln μ, where μ = T₂ / T₁ is the ratio of the distances to a
/// row's two nearest neighbours and F its empirical distribution.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TwoNn {
    /// The share of the largest ratios that is left out of the fit.
    pub discard_fraction: f64,
    /// How the exponent is fitted.
    pub method: TwoNnFit,
}

impl Default for TwoNn {
    fn default() -> Self {
        Self { discard_fraction: 0.1, method: TwoNnFit::default() }
    }
}

impl Formula for TwoNn {
    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (discarded, mut notes) = (self.discard_fraction, Vec::new());
        ensure_option!(
            (0.0..1.0).contains(&discarded),
            "discard_fraction",
            "must be at least 0 and below 1, not {discarded:?}"
        );
        let nearest = rows.nearest(rows.at_most(("n_neighbors", 2), 2, &mut notes)?, context)?;
        let mut x = nearest.sorted_log_ratios()?;
        let count = x.len();
        notes.extend(passed_over(rows.space.n_rows() - count));
        let kept = (count as f64 * (1.0 - discarded)) as usize;
        if kept < 2 {
            return Ok(Outcome::new(f64::NAN, notes));
        }
        let y = buffer::collect((1..=kept).map(|i| -libm::log(1.0 - i as f64 / count as f64)))?;
        // With nothing discarded the last ratio has F = 1, which no line reaches.
        let finite = kept.min(count - 1);
        let dimension = match self.method {
            TwoNnFit::Linear => dot(&x[..finite], &y[..finite]) / dot(&x[..finite], &x[..finite]),
            TwoNnFit::Likelihood => (kept - 1) as f64 / censored_sum(&x, kept),
        };
        x.truncate(kept);
        Ok(Outcome::new(dimension, notes).with_list("x", x).with_list("y", y))
    }
}
