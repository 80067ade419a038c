//! Carter, Raich and Hero (2010), "On local intrinsic dimension estimation and its applications".

use rand::RngExt;

use super::formula::{Formula, Outcome, Rows};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::random::seeded;
use crate::kernels::neighbors::{measure_ahead_in_full, nearest_of_all};
use crate::{Context, Result};

/// The length of the nearest-neighbour graph of p rows, with each edge to the power γ, grows as
/// p^(1 − γ/d). The answer is the whole d that fits bootstrap samples best by least squares.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Knn {
    /// The neighbours of each row in the graph.
    pub k: usize,
    /// The sizes of the samples. By default the four above `k`.
    pub ps: Option<Vec<usize>>,
    /// The number of samples of each size.
    pub n_samples: usize,
    /// The power γ.
    pub gamma: f64,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 2, ps: None, n_samples: 1, gamma: 2.0 }
    }
}

impl Formula for Knn {
    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (&Self { k, n_samples, gamma, .. }, count) = (self, rows.space.n_rows());
        ensure_option!(
            (1..count).contains(&k),
            "k",
            "must be at least 1 and below the {count} rows, not {k}"
        );
        ensure_option!(n_samples >= 1, "M", "must be at least 1");
        ensure_option!(
            gamma > 0.0 && gamma.is_finite(),
            "gamma",
            "must be positive, not {gamma:?}"
        );
        let sizes = self.ps.clone().unwrap_or_else(|| (k + 1..k + 5).collect());
        ensure_option!(
            !sizes.is_empty() && sizes.iter().all(|size| (k + 1..=count).contains(size)),
            "ps",
            "must hold sizes above k={k} and at most the {count} rows"
        );
        let pairs = sizes.iter().map(|&size| (size as f64).powi(2)).sum::<f64>() * n_samples as f64;
        if pairs > (count as f64).powi(2) {
            measure_ahead_in_full(&rows.space, context)?;
        }
        let lengths = context.map(0..sizes.len().saturating_mul(n_samples), |(), draw| {
            let mut random = seeded(rows.random_state, draw as u64);
            let chosen = (0..sizes[draw / n_samples]).map(|_| random.random_range(0..count));
            let sample = rows.space.select_rows(buffer::collect(chosen)?);
            let edges = nearest_of_all(&sample, k, 0, &context.on_one_thread())?.distances;
            Ok(edges.iter().map(|edge| libm::pow(edge * sample.unit(), gamma)).sum::<f64>())
        })?;
        let residuals = context.map(1..rows.space.n_columns() + 1, |(), dimension| {
            let growth = |&size: &usize| libm::pow(size as f64, 1.0 - gamma / dimension as f64);
            let pairs = || {
                let of_sizes = sizes.iter().map(growth).zip(lengths.chunks(n_samples));
                of_sizes.flat_map(|(x, lengths)| lengths.iter().map(move |&y| (x, y)))
            };
            let (xy, xx) = pairs().fold((0.0, 0.0), |(xy, xx), (x, y)| (xy + x * y, xx + x * x));
            Ok(pairs().map(|(x, y)| (y - xy / xx * x).powi(2)).sum::<f64>())
        })?;
        let best =
            (1..).zip(residuals).filter(|fit| fit.1.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1));
        let (dimension, residual) =
            best.map_or((f64::NAN, f64::NAN), |fit| (f64::from(fit.0), fit.1));
        Ok(Outcome::new(dimension, Vec::new()).with_number("residual", residual))
    }
}
