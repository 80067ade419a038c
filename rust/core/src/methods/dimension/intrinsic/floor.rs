//! The noise floor, by factor analysis.
//!
//! With each column in units of what the others cannot predict of it (Harris 1962, Psychometrika 27,
//! 247), noise gives a flat bulk of eigenvalues, and the axes of the signal stand above its edge
//! (Gavish and Donoho 2014, IEEE Trans. Inf. Theory 60, 5040).

use ndarray::Array2;

use super::columns::Columns;
use super::ramp;
use crate::kernels::linalg::{correlations, symmetric_eigen, symmetric_eigenvalues};
use crate::{Context, Result};

pub(super) struct Floor {
    /// The correlations of the columns.
    pub correlations: Array2<f64>,
    /// What each column has to itself, as a share of its variance.
    pub uniquenesses: Vec<f64>,
    /// The eigenvalues in units of noise, over the edge of the bulk, from the largest down.
    pub heights: Vec<f64>,
    /// How many are above the edge.
    pub rank: usize,
    /// The log of the ratio of the bulk's quartiles, less what sampling alone gives.
    pub slope: f64,
}

impl Floor {
    pub fn of(columns: &Columns, uniquenesses: Vec<f64>, context: &Context) -> Result<Self> {
        let (width, n_rows) = (columns.len(), columns.n_rows());
        let correlations = correlations(columns.scores.view())?;
        let mut heights =
            symmetric_eigenvalues(whitened(&correlations, &uniquenesses).view(), context)?;
        heights.truncate(n_rows - 1);
        // Columns that are exact sums of others leave eigenvalues of 0, which are no part of the bulk.
        heights.truncate(heights.iter().filter(|&&value| value > 1e-3).count().max(1));
        let (count, shape) = (heights.len(), heights.len() as f64 / n_rows.max(width) as f64);
        let factor = (((0.56 * shape - 0.95) * shape + 1.82) * shape + 1.43).powi(2);
        let at = |rank: usize, quarters: usize| heights[rank + (count - rank) * quarters / 4];
        let above = |rank: usize| heights.iter().filter(|&&x| x > factor * at(rank, 2)).count();
        // Pure noise is at about 1 in these units, and an axis far above that is signal for certain.
        let certain = heights.iter().filter(|&&x| x > 30.0).count().min(count - 1);
        let rank = above(above(certain));
        let slope = libm::log(at(rank, 1) / at(rank, 3)) - 1.8 * shape.sqrt();
        let edge =
            factor * at(rank, 2).clamp(1e-3, 1.0 + shape * width as f64 / count as f64 * 4.0);
        heights.iter_mut().for_each(|x| *x /= edge);
        Ok(Self { correlations, uniquenesses, heights, rank, slope })
    }

    /// How plainly the columns are a few causes and noise, from 0 to 1. `noise_share` is the share
    /// of the table's variance that would be noise.
    ///
    /// The bulk must be flat, and longer than the signal. It takes dozens of columns to show that,
    /// or a handful of coarse ones. Where most of the variance would go and no gap marks the edge,
    /// the bulk is the tail of a spectrum that falls away, as an embedding's does.
    pub fn plainness(&self, is_coarse: bool, noise_share: f64) -> f64 {
        if self.rank == 0 {
            return 0.0;
        }
        let bulk = (self.heights.len() - self.rank) as f64;
        let near_edge = self.heights[(self.rank - 1) / 2..=self.rank].windows(2);
        let gap = near_edge.map(|pair| libm::log(pair[0] / pair[1])).fold(0.0, f64::max);
        let is_flat = ramp(self.slope - 0.1 * gap.min(2.0) - 0.5 / bulk, 0.1, 0.02);
        let is_long = if is_coarse { ramp(bulk, 3.0, 6.0) } else { ramp(bulk, 12.0, 20.0) };
        let falls_away = ramp(noise_share, 0.25, 0.45) * ramp(gap, 0.5, 0.3);
        is_flat * is_long * ramp(bulk / self.rank as f64, 1.0, 1.5) * (1.0 - falls_away)
    }

    /// A row for each axis above the floor, with the weights of the standardised columns. The noise
    /// along each has a variance of about 1.
    pub fn axes(&self, context: &Context) -> Result<Array2<f64>> {
        let whitened = whitened(&self.correlations, &self.uniquenesses);
        let mut axes = symmetric_eigen(whitened.view(), &|_| self.rank, context)?.vectors;
        axes.indexed_iter_mut().for_each(|((_, j), x)| *x /= self.uniquenesses[j].sqrt());
        Ok(axes)
    }

    /// The most that any column has to itself once 0, 1, 2, … columns are known. Each column in turn
    /// is the one that explains most of the rest.
    pub fn own_shares(&self) -> Vec<f64> {
        let (mut left, width) = (self.correlations.clone(), self.correlations.nrows());
        let mut shares = Vec::new();
        for _ in 0..width {
            shares.push(left.diag().fold(0.0, |most: f64, &x| most.max(x)));
            let explains = |j: usize| left.row(j).pow2().sum() / left[(j, j)].max(1e-9);
            let gains = (0..width).map(|j| (explains(j), j));
            let best = gains.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
            let pivot = left.row(best).to_owned() / left[(best, best)].max(1e-9).sqrt();
            left.indexed_iter_mut().for_each(|((a, b), x)| *x -= pivot[a] * pivot[b]);
        }
        shares
    }
}

fn whitened(correlations: &Array2<f64>, uniquenesses: &[f64]) -> Array2<f64> {
    let factors = Vec::from_iter(uniquenesses.iter().map(|own| own.sqrt().recip()));
    Array2::from_shape_fn(correlations.dim(), |(a, b)| {
        correlations[(a, b)] * factors[a] * factors[b]
    })
}
