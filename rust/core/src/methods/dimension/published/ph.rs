//! Schweinhart (2020), "Fractal dimension and the persistent homology of random geometric complexes".

use super::formula::{Formula, Outcome, Rows};
use crate::assess::scaling::line_slope;
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::kernels::neighbors::DistanceMatrix;
use crate::{Context, Result};

/// The distances between so many rows take 2 GiB.
const MOST_ROWS: usize = 1 << 14;

/// The sum of the α-th powers of the edges of a minimum spanning tree of n rows grows as
/// n^(1 − α/d). The exponent is fitted to subsets of evenly spaced sizes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Ph {
    /// The powers α. Each gives an estimate, and the first is the result.
    pub alpha: Vec<f64>,
    /// The smallest size.
    pub n_range_min: f64,
    /// The largest size.
    pub n_range_max: f64,
    /// Whether those are shares of the rows, rather than counts.
    pub in_shares: bool,
    /// The number of sizes.
    pub nsteps: usize,
    /// The number of subsets of each size.
    pub subsamples: usize,
}

impl Default for Ph {
    fn default() -> Self {
        Self {
            alpha: vec![1.0],
            n_range_min: 0.5,
            n_range_max: 1.0,
            in_shares: true,
            nsteps: 100,
            subsamples: 10,
        }
    }
}

impl Ph {
    /// The size of each subset.
    fn sizes(&self, count: usize) -> Result<Vec<usize>> {
        ensure_option!(self.nsteps >= 2, "nsteps", "must be at least 2");
        ensure_option!(self.subsamples >= 1, "subsamples", "must be at least 1");
        let unit = if self.in_shares { count as f64 } else { 1.0 };
        let [low, high] = [self.n_range_min, self.n_range_max].map(|end| (end * unit).ceil());
        ensure_option!(
            2.0 <= low && low < high && high <= count as f64,
            "n_range_min",
            "and n_range_max must give rising sizes from 2 to the {count} rows, not {low} and {high}"
        );
        let step = (high - low) / (self.nsteps - 1) as f64;
        let size =
            |draw: usize| (low + step * (draw / self.subsamples) as f64).ceil().min(high) as usize;
        buffer::collect((0..self.nsteps.saturating_mul(self.subsamples)).map(size))
    }
}

impl Formula for Ph {
    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (space, powers, count) = (&rows.space, &self.alpha, rows.space.n_rows());
        let are_positive = powers.iter().all(|&alpha| alpha > 0.0 && alpha.is_finite());
        ensure_option!(are_positive && !powers.is_empty(), "alpha", "must be positive");
        ensure_input!(
            count <= MOST_ROWS,
            "PH holds all distances, so it takes at most {MOST_ROWS} rows, not {count}; pass a \
             sample, or use spanning_tree_dimension"
        );
        let (sizes, matrix) = (self.sizes(count)?, DistanceMatrix::of(space, context)?);
        let length = |edge: f64| space.reported(edge);
        let y = matrix.log_tree_lengths(&sizes, powers, &length, rows.random_state, context)?;
        let x = buffer::collect(sizes.iter().map(|&size| libm::log(size as f64)))?;
        let fits = y.columns().into_iter().zip(powers);
        let dimensions: Vec<f64> =
            fits.map(|(y, alpha)| alpha / (1.0 - line_slope(&x, &y.to_vec()))).collect();
        Ok(Outcome::new(dimensions[0], Vec::new())
            .with_list("dimensions", dimensions)
            .with_number("nmin", sizes[0] as f64)
            .with_number("nmax", sizes[sizes.len() - 1] as f64)
            .with_list("x", x)
            .with("y", y))
    }
}
