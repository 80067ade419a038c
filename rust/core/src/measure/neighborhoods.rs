//! One search for neighbours, and the statistics that the estimators draw from it.

use crate::base::numeric::upper_median;
use crate::base::parallel::blocks;
use crate::data::points::Points;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::{Nearest, log_spread, nearest_of_rows};
use crate::{Context, Result};

/// Rows that stand for all in a median or a share.
const SUMMARY_ROWS: usize = 2048;

pub(crate) struct Neighborhoods {
    pub queries: Vec<usize>,
    pub nearest: Nearest,
}

impl Neighborhoods {
    pub fn find(
        space: &Space,
        queries: Vec<usize>,
        k: usize,
        theiler: usize,
        context: &Context,
    ) -> Result<Self> {
        Ok(Self { nearest: nearest_of_rows(space, &queries, k, theiler, context)?, queries })
    }

    pub fn k(&self) -> usize {
        self.nearest.k()
    }

    /// The distances and neighbours of evenly spaced queries, with each query's row.
    pub fn some(&self) -> impl ExactSizeIterator<Item = (usize, &[f64], &[usize])> {
        let every = blocks(self.queries.len(), self.queries.len().div_ceil(SUMMARY_ROWS));
        every.map(|run| {
            let (distances, indices) = self.nearest.list(run.start);
            (self.queries[run.start], distances, indices)
        })
    }

    /// The mean number of a row's first `k` neighbours that are at most `places` from it in the table.
    pub fn beside(&self, points: &Points, k: usize, places: usize) -> f64 {
        let of_query = |(row, _, neighbors): (usize, &[f64], &[usize])| {
            let own = points.original_row(row);
            neighbors[..k]
                .iter()
                .filter(|&&other| points.original_row(other).abs_diff(own) <= places)
                .count()
        };
        self.some().map(of_query).sum::<usize>() as f64 / self.some().len() as f64
    }

    /// Ranks count from 1.
    pub fn median_distance(&self, rank: usize) -> f64 {
        upper_median(&mut Vec::from_iter(self.some().map(|(_, distances, _)| distances[rank - 1])))
    }

    /// The share of rows whose neighbour of this rank is nearer than `distance`.
    pub fn share_within(&self, rank: usize, distance: f64) -> f64 {
        let within = self.some().filter(|(_, distances, _)| distances[rank - 1] < distance);
        within.count() as f64 / self.some().len() as f64
    }

    /// The geometric mean of the distances at a rank.
    pub fn mean_distance(&self, rank: usize) -> f64 {
        self.nearest.mean_log(rank).exp()
    }

    /// The squared coefficient of variation of j ln(T_{j+1} / T_j) over the first `k` ranks. These are
    /// exponential for random rows of any smooth density, which gives 1. Wide gaps give more.
    pub fn dispersion(&self, k: usize) -> f64 {
        const ROWS: usize = 256;
        let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for (_, distances, _) in self.some().step_by(self.some().len().div_ceil(ROWS)) {
            for (rank, pair) in (1..).zip(distances[..k].windows(2)) {
                let spacing = f64::from(rank) * log_spread(pair);
                (count, sum, squares) = (count + 1.0, sum + spacing, squares + spacing * spacing);
            }
        }
        count * squares / (sum * sum) - 1.0
    }

    /// Whether many neighbours directly follow another neighbour of the same query.
    pub fn come_in_runs(&self) -> bool {
        const MOST_IN_RUNS: f64 = 0.3;
        let (k, mut followers) = (self.k().min(16), 0);
        for (_, _, neighbors) in self.some() {
            let nearest = || neighbors.iter().take(k);
            followers += nearest().filter(|&&row| nearest().any(|&other| other + 1 == row)).count();
        }
        followers as f64 > MOST_IN_RUNS * (k * self.some().len()) as f64
    }

    /// The distance to the nearest neighbour if rows lie on a lattice, where the two nearest tie.
    pub fn lattice_spacing(&self) -> Option<f64> {
        const TIE: f64 = 1.0 + 1e-5;
        let tied =
            self.some().filter(|(_, distances, _)| distances[1] <= TIE * distances[0]).count();
        (self.queries.len() >= 20 && 5 * tied > self.some().len()).then(|| self.median_distance(1))
    }

    /// Whether rows keep their distance from each other, as those of a dithered lattice do and random
    /// rows do not. Noise also keeps the nearest two alike, but shows no more dimensions than `n_axes`.
    pub fn is_evenly_spaced(&self, n_axes: usize) -> bool {
        let growth = |from: usize, to: usize| self.nearest.growth(from, to);
        growth(1, 2) > (1.7 * growth(2, self.k())).max(n_axes as f64)
    }
}
