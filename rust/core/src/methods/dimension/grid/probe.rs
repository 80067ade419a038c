//! What a few rows' nearest neighbours say about a sample: an independent check on the grid.

use crate::base::points::Points;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::nearest_of_rows;
use crate::{Context, Result};

const QUERIES: usize = 256;
const NEIGHBORS: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    /// The dimensions at which distances grow among the nearer neighbours, and among the farther.
    pub dimensions: [f64; 2],
    /// Whether the rows keep their distance from each other, as on a lattice, unlike random rows.
    pub evenly_spaced: bool,
}

/// `sample` holds distinct rows in random order. `None` if there are too few.
pub(super) fn probe(sample: Points, context: &Context) -> Result<Option<Probe>> {
    if sample.n_rows() <= 2 * NEIGHBORS {
        return Ok(None);
    }
    let queries: Vec<usize> = (0..sample.n_rows().min(QUERIES)).collect();
    let space = Space::of_coordinates(sample, Metric::Euclidean);
    let distances = nearest_of_rows(&space, &queries, NEIGHBORS, 0, context)?.distances;
    let mean_log = |rank: usize| {
        let logs = distances
            .column(rank - 1)
            .into_iter()
            .map(|distance| distance.max(f64::MIN_POSITIVE).ln());
        logs.sum::<f64>() / queries.len() as f64
    };
    let growth = |from: usize, to: usize| {
        (from..to).map(|rank| 1.0 / rank as f64).sum::<f64>() / (mean_log(to) - mean_log(from))
    };
    let evenly_spaced = growth(1, 2) > 1.7 * growth(2, NEIGHBORS);
    Ok(Some(Probe { dimensions: [growth(1, 6), growth(6, NEIGHBORS)], evenly_spaced }))
}
