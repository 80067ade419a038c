//! Facco, d'Errico, Rodriguez and Laio (2017), "Estimating the intrinsic dimension of datasets by a
//! minimal neighborhood information".

use super::estimator::{NeighborEstimator, from_neighbors};
use crate::assess::neighbors::Estimate;
use crate::base::error::ensure_option;
use crate::kernels::neighbors::censored_sum;
use crate::measure::Neighborhoods;
use crate::{Context, Dimension, DistanceOptions, Result, TableOrLists};

/// Options of [`two_nn_dimension`].
#[derive(Debug, Clone)]
pub struct TwoNnOptions {
    /// The share of the largest ratios whose size is not trusted, from 0 up to but not including 1.
    pub discard_fraction: f64,
    /// The metric and the preparation.
    pub distance: DistanceOptions,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for TwoNnOptions {
    fn default() -> Self {
        Self {
            discard_fraction: 0.1,
            distance: DistanceOptions::default(),
            _non_exhaustive: Default::default(),
        }
    }
}

/// The exponent of the Pareto law that T₂ / T₁ follows, where T_j is the distance to a row's j-th
/// neighbour. It is fitted by maximum likelihood with the largest ratios censored.
///
/// ```
/// use datapith::{Context, ndarray::Array2, two_nn_dimension};
///
/// let square = Array2::from_shape_fn((2000, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let result = two_nn_dimension(&square, &Default::default(), &Context::new())?;
/// assert_eq!(result.n_components(), Some(2));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn two_nn_dimension<'a>(
    x: impl Into<TableOrLists<'a>>,
    options: &TwoNnOptions,
    context: &Context,
) -> Result<Dimension> {
    let discarded = options.discard_fraction;
    ensure_option!(
        (0.0..1.0).contains(&discarded),
        "discard_fraction",
        "must be at least 0 and below 1, not {discarded:?}"
    );
    from_neighbors(x.into(), &options.distance, options, context)
}

impl NeighborEstimator for TwoNnOptions {
    fn method(&self) -> &'static str {
        "two_nn"
    }

    fn rank(&self) -> usize {
        2
    }

    fn estimate(&self, found: &Neighborhoods, _: usize, _: &Context) -> Result<Estimate> {
        let ratios = found.nearest.sorted_log_ratios()?;
        let kept = ((ratios.len() as f64 * (1.0 - self.discard_fraction)) as usize).max(1);
        // On a lattice the ratio is mostly 1, and the fit would give any large number.
        let mostly_tied = ratios.get(ratios.len() / 2).is_none_or(|&middle| middle < 1e-5);
        let dimension =
            if mostly_tied { f64::NAN } else { kept as f64 / censored_sum(&ratios, kept) };
        let error = 1.15 / (kept as f64).sqrt();
        Ok(Estimate { dimension, error, ..Estimate::default() })
    }
}
