//! The number of clusters, where the caller gives none.

use ndarray::{Array2, Axis};

use super::start_rows::StartRows;
use crate::base::buffer;
use crate::kernels::graph::{Graph, LANDMARKS, usual_neighbors, without_near_copies};
use crate::kernels::neighbors::Nearest;
use crate::kernels::rows::Sample;
use crate::methods::cluster_count::{Count, MOST_COUNTED, count_clusters};
use crate::{Context, NeighborOptions, Result, nearest_neighbors};

/// Counts on a sample of the distinct rows that have weight.
pub(super) fn count(rows: &StartRows, random_state: u64, context: &Context) -> Result<Count> {
    let points = match &rows.weights {
        Some(weights) => {
            let weighed = (0..weights.len()).filter(|&row| weights[row] > 0.0);
            rows.points.select_rows(buffer::collect(weighed)?)
        }
        None => rows.points.clone(),
    };
    let sample =
        points.select_rows(Sample::draw(&points, LANDMARKS, random_state, context)?.rows()?);
    let mut landmarks = sample.to_array::<f64>(context)?;
    loop {
        let search = |k| own_neighbors(&landmarks, k, context);
        let nearest = search(usual_neighbors(landmarks.nrows(), None))?;
        let graph = Graph::new(&nearest.indices)?;
        match without_near_copies(&graph, &nearest, MOST_COUNTED + 1, &search)? {
            Some(kept) => landmarks = landmarks.select(Axis(0), &kept),
            None => return count_clusters(&graph, random_state, context),
        }
    }
}

/// Each row's `k` nearest, itself included.
fn own_neighbors(rows: &Array2<f64>, k: usize, context: &Context) -> Result<Nearest> {
    let options =
        NeighborOptions { n_neighbors: k, queries: Some(rows.into()), ..Default::default() };
    let found = nearest_neighbors(rows, &options, context)?;
    Ok(Nearest { distances: found.distances, indices: found.indices })
}
