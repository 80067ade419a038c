//! One search for neighbours, and the statistics that the estimators draw from it.

use ndarray::ArrayView1;

use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::{Nearest, nearest_of_all, nearest_of_rows};
use crate::{Context, Result};

/// Beyond this an estimate comes from distances that differ by round-off alone.
pub(super) const TIED: f64 = 1e5;
/// Rows that stand for all in a median or a share.
const SUMMARY_ROWS: usize = 2048;

pub(super) struct Neighborhoods {
    pub queries: Vec<usize>,
    pub nearest: Nearest,
    /// For each query, the logarithms of its `k` distances. All are finite.
    logs: Vec<f64>,
    /// The mean of those at each rank.
    mean_logs: Vec<f64>,
}

impl Neighborhoods {
    /// `queries` ascend.
    pub fn find(
        space: &Space,
        queries: Vec<usize>,
        k: usize,
        theiler: usize,
        context: &Context,
    ) -> Result<Self> {
        let nearest = if queries.len() == space.n_rows() {
            nearest_of_all(space, k, theiler, context)?
        } else {
            nearest_of_rows(space, &queries, k, theiler, context)?
        };
        let (distances, step) =
            (nearest.distances.as_slice().unwrap_or_default(), k * rows_per_block(k));
        let mut logs = buffer::zeros::<f64>(distances.len())?;
        let sums = context.map(
            logs.chunks_mut(step).zip(distances.chunks(step)),
            |(), (logs, distances)| {
                let mut sums = buffer::zeros::<f64>(k)?;
                for (logs, distances) in logs.chunks_mut(k).zip(distances.chunks(k)) {
                    for ((log, sum), distance) in logs.iter_mut().zip(&mut sums).zip(distances) {
                        *log = distance.max(f64::MIN_POSITIVE).ln();
                        *sum += *log;
                    }
                }
                Ok(sums)
            },
        )?;
        let mean =
            |rank: usize| sums.iter().map(|sums| sums[rank]).sum::<f64>() / queries.len() as f64;
        Ok(Self { mean_logs: buffer::collect((0..k).map(mean))?, queries, nearest, logs })
    }

    pub fn k(&self) -> usize {
        self.nearest.k()
    }

    /// The logarithms of each query's distances.
    pub fn logs(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.logs.chunks_exact(self.k())
    }

    /// The distances and neighbours of evenly spaced queries, with each query's row.
    pub fn some(
        &self,
    ) -> impl ExactSizeIterator<Item = (usize, ArrayView1<'_, f64>, ArrayView1<'_, usize>)> {
        let Nearest { distances, indices } = &self.nearest;
        let every = blocks(self.queries.len(), self.queries.len().div_ceil(SUMMARY_ROWS));
        every.map(|run| (self.queries[run.start], distances.row(run.start), indices.row(run.start)))
    }

    /// Ranks count from 1.
    pub fn median_distance(&self, rank: usize) -> f64 {
        let mut distances: Vec<f64> =
            self.some().map(|(_, distances, _)| distances[rank - 1]).collect();
        let middle = distances.len() / 2;
        *distances.select_nth_unstable_by(middle, f64::total_cmp).1
    }

    /// The geometric mean of the distances at a rank.
    pub fn mean_distance(&self, rank: usize) -> f64 {
        self.mean_logs[rank - 1].exp()
    }

    /// The dimension at which distances grow from one rank to a later one as they do here.
    /// In `d` dimensions, ln(T_{j+1} / T_j) has the mean 1 / (d j).
    pub fn growth(&self, from: usize, to: usize) -> f64 {
        let expected: f64 = (from..to).map(|rank| 1.0 / rank as f64).sum();
        expected / (self.mean_logs[to - 1] - self.mean_logs[from - 1])
    }

    /// The maximum-likelihood dimension of all queries together, from their first `k` neighbours.
    pub fn pooled(&self, k: usize) -> f64 {
        (k - 1) as f64
            / self.mean_logs[..k - 1].iter().map(|log| self.mean_logs[k - 1] - log).sum::<f64>()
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
}

/// Levina and Bickel's estimate at one row for each `k` from 3 on, from the logarithms of its
/// distances. Infinite where the first `k` distances are equal.
pub(super) fn row_estimates(logs: &[f64]) -> impl Iterator<Item = f64> {
    let mut sum = logs[1] - logs[0];
    (2..logs.len()).map(move |last| {
        sum += last as f64 * (logs[last] - logs[last - 1]);
        (last - 1) as f64 / sum
    })
}
