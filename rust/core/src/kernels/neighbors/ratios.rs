//! The likelihood of the ratio of two neighbours' distances, after Denti, Doimo, Laio and Mira (2022).
//!
//! In `d` dimensions μ = T_b / T_a has a density proportional to d (μᵈ − 1)^(b−a−1) / μ^((b−1)d+1).

use super::growth::{expected_growth, log_spread};
use super::search::Nearest;
use crate::base::buffer;
use crate::base::numeric::{newton_root, quantile};
use crate::kernels::rows::{sort_floats, sorting_room};
use crate::{Context, Result};

/// Ratios are outliers beyond this many times the gap from their median to their 95th percentile.
const OUTLYING: f64 = 20.0;

/// Distances within this share of each other differ by round-off alone.
const TIE: f64 = 1e-12;

pub(crate) struct RatioFit {
    /// NaN with fewer than two usable ratios.
    pub dimension: f64,
    /// Its standard error, if the ratios were independent.
    pub error: f64,
    /// The queries whose two distances are equal, or whose first is 0.
    pub n_tied: usize,
}

/// The sum of ascending values, with each beyond the first `kept` counted as the last of those. The
/// likeliest exponent of TwoNN's Pareto law is the number kept, over this sum of the ratios' logs.
pub(crate) fn censored_sum(ascending: &[f64], kept: usize) -> f64 {
    ascending.iter().map(|value| value.min(ascending[kept - 1])).sum()
}

impl Nearest {
    /// ln(T₂ / T₁) in ascending order, for the queries whose nearest neighbour is no copy.
    pub fn sorted_log_ratios(&self) -> Result<Vec<f64>> {
        let apart = self.lists().filter(|list| list[0] > 0.0);
        let mut logs = buffer::collect(apart.map(|list| log_spread(&list[..2])))?;
        let mut room = buffer::zeros(sorting_room(logs.len()))?;
        sort_floats(&mut logs, &mut room);
        Ok(logs)
    }

    /// The likeliest dimension from the neighbours of ranks `a < b`, which count from 1. As in
    /// DADApy, outlying ratios are left out, and one ratio is discounted to remove the bias.
    pub fn fit_ratios(&self, a: usize, b: usize, context: &Context) -> Result<RatioFit> {
        context.check()?;
        let ratios = self.lists().map(|list| list[b - 1] / list[a - 1]);
        let mut logs =
            buffer::collect(ratios.filter(|&ratio| ratio > 1.0 + TIE && ratio.is_finite()))?;
        let n_tied = self.lists().len() - logs.len();
        let (median, high) = (quantile(&mut logs, 0.5), quantile(&mut logs, 0.95));
        logs.retain(|&ratio| ratio <= median + OUTLYING * (high - median));
        logs.iter_mut().for_each(|ratio| *ratio = libm::log(*ratio));
        if logs.len() < 2 {
            return Ok(RatioFit { dimension: f64::NAN, error: f64::NAN, n_tied });
        }
        let (count, total, between) =
            (logs.len() as f64, logs.iter().sum::<f64>(), (b - a - 1) as f64);
        let score = |d: f64| {
            let (mut first, mut second) = (0.0, 0.0);
            for &log in if b > a + 1 { &logs[..] } else { &[] } {
                let shell = -libm::expm1(-d * log);
                let term = log / shell;
                (first, second) = (first + term, second + term * term * (1.0 - shell));
            }
            let value = (count - 1.0) / d + between * first - (b - 1) as f64 * total;
            (value, -(count - 1.0) / (d * d) - between * second)
        };
        let guess = expected_growth(a, b) * count / total;
        let dimension =
            newton_root(guess, |d| context.check().map_or((f64::NAN, 0.0), |()| score(d)));
        context.check()?;
        let information = 1.0 / (dimension * dimension) - score(dimension).1;
        Ok(RatioFit { dimension, error: 1.0 / information.sqrt(), n_tied })
    }
}
