//! Levina and Bickel (2004), "Maximum likelihood estimation of intrinsic dimension".

use super::estimator::{NeighborEstimator, from_neighbors};
use crate::assess::neighbors::Estimate;
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::base::numeric::mean;
use crate::base::parallel::rows_per_block;
use crate::kernels::neighbors::log_spread;
use crate::measure::Neighborhoods;
use crate::{Context, Dimension, DistanceOptions, Result, Table, TableOrLists};

const DEFAULT_NEIGHBORS: (usize, usize) = (10, 20);
/// The variance between samples, over what independent rows would give, on cubes and on embeddings.
const OVERLAP: f64 = 1.2;

choice! {
    /// How the rows' estimates are combined.
    pub enum Averaging for "averaging" {
        /// Their mean, as published.
        Mean = "mean",
        /// The inverse of the mean of their inverses, after MacKay and Ghahramani.
        Inverse = "inverse",
    }
}

/// Options of [`levina_bickel_dimension`].
#[derive(Debug, Clone)]
pub struct LevinaBickelOptions {
    /// The first and last number of neighbours to average over. At least 3.
    pub n_neighbors: (usize, usize),
    /// How the rows' estimates are combined.
    pub averaging: Averaging,
    /// The metric and the preparation.
    pub distance: DistanceOptions,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for LevinaBickelOptions {
    fn default() -> Self {
        Self {
            n_neighbors: DEFAULT_NEIGHBORS,
            averaging: Averaging::default(),
            distance: DistanceOptions::default(),
            _non_exhaustive: Default::default(),
        }
    }
}

/// The mean of (k − 2) / Σ_{j<k} ln(T_k / T_j) over the rows and over a range of k, where T_j is the
/// distance to a row's j-th neighbour. The curve holds the estimate at each k against the mean T_k.
///
/// ```
/// use datapith::{Context, levina_bickel_dimension, ndarray::Array2};
///
/// let square = Array2::from_shape_fn((2000, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let result = levina_bickel_dimension(&square, &Default::default(), &Context::new())?;
/// assert_eq!(result.n_components(), Some(2));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn levina_bickel_dimension<'a>(
    x: impl Into<TableOrLists<'a>>,
    options: &LevinaBickelOptions,
    context: &Context,
) -> Result<Dimension> {
    let input = x.into();
    let (first, last) = options.n_neighbors;
    ensure_option!(
        first <= last,
        "n_neighbors",
        "must go from low to high, not from {first} to {last}"
    );
    if let TableOrLists::Table(table) = input {
        check_neighbors(last, DEFAULT_NEIGHBORS.1, table)?;
    }
    check_least(first)?;
    from_neighbors(input, &options.distance, options, context)
}

pub(super) fn check_least(k: usize) -> Result<()> {
    ensure_option!(k >= 3, "n_neighbors", "must be at least 3, not {k}");
    Ok(())
}

/// Refuses a number of neighbours that the formula cannot use, or that the table does not have.
pub(super) fn check_neighbors(k: usize, default: usize, table: Table) -> Result<()> {
    let n_rows = table.shape().0;
    check_least(k)?;
    // With the default, a short table is the data's fault, and gets a note instead.
    ensure_option!(
        k < n_rows || k == default || n_rows == 0,
        "n_neighbors",
        "is {k}, but the table has {} and a row is not its own neighbour; ask for fewer, or pass more rows",
        counted(n_rows, "row")
    );
    Ok(())
}

impl NeighborEstimator for LevinaBickelOptions {
    fn method(&self) -> &'static str {
        "levina_bickel"
    }

    fn rank(&self) -> usize {
        self.n_neighbors.1
    }

    fn estimate(
        &self,
        found: &Neighborhoods,
        n_rows: usize,
        context: &Context,
    ) -> Result<Estimate> {
        let (first, last) = self.n_neighbors;
        let values = averages(found, first, last, self.averaging, context)?;
        let dimension = values.iter().sum::<f64>() / values.len() as f64;
        let middle = first.midpoint(last);
        let own = found.some().filter_map(|(_, list, _)| match self.averaging {
            Averaging::Mean => row_estimate(log_spread(&list[..middle]), middle),
            Averaging::Inverse => Some(log_spread(&list[..middle])),
        });
        let own: Vec<f64> = own.collect();
        let squares = mean(own.iter().map(|x| x * x)) / mean(own.iter().copied()).powi(2);
        // Rows of one dimension vary by the first term. Real ones differ, and their neighbours overlap.
        let variance = (1.0 / (middle - 2) as f64).max(OVERLAP * (squares - 1.0));
        let error = (variance / found.queries.len() as f64).sqrt();
        let bias = (0.5 / n_rows as f64).sqrt();
        Ok(Estimate {
            dimension,
            error,
            bias,
            n_rows: None,
            by_rank: (first..).zip(values).collect(),
        })
    }
}

/// The estimate at one row from the `log_spread` of its `k` distances, unless those are all equal.
pub(super) fn row_estimate(spread: f64, k: usize) -> Option<f64> {
    /// Beyond this an estimate comes from distances that differ by round-off alone.
    const TIED: f64 = 1e5;
    Some((k - 2) as f64 / spread).filter(|&estimate| estimate < TIED)
}

/// The estimate for each `k` from `first` to `last`.
fn averages(
    found: &Neighborhoods,
    first: usize,
    last: usize,
    averaging: Averaging,
    context: &Context,
) -> Result<Vec<f64>> {
    let (length, lists) = (found.k(), found.nearest.distances.as_slice().unwrap_or_default());
    let parts = context.map(lists.chunks(length * rows_per_block(length)), |(), lists| {
        let mut fractions = buffer::filled((0.0, 0.0), last - first + 1)?;
        for list in lists.chunks(length) {
            let mut spread = log_spread(&list[..first - 1]);
            for (k, (above, below)) in (first..).zip(&mut fractions) {
                spread += (k - 1) as f64 * log_spread(&list[k - 2..k]);
                let terms = match averaging {
                    Averaging::Mean => row_estimate(spread, k).map_or((0.0, 0.0), |own| (own, 1.0)),
                    Averaging::Inverse => ((k - 1) as f64, spread),
                };
                (*above, *below) = (*above + terms.0, *below + terms.1);
            }
        }
        Ok(fractions)
    })?;
    let total = |i: usize| {
        parts.iter().fold((0.0, 0.0), |sum, part| (sum.0 + part[i].0, sum.1 + part[i].1))
    };
    Ok((0..=last - first).map(total).map(|(above, below)| above / below).collect())
}
