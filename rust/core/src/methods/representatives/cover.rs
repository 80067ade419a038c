//! A subset with no clusters behind it: the rows that lie nearest to all the others.

use ndarray::Array2;

use super::cells::{Smoother, central_rows};
use super::fit::own_neighbors;
use super::input::Input;
use super::landmarks::Landmarks;
use super::model::{ClusterAssignments, RepresentativeModel};
use super::options::RepresentativeOptions;
use super::pool::{Pool, grain_and_fence};
use super::scores::Scores;
use super::select::Representatives;
use super::subset::{Subset, sample_for_cells};
use crate::base::buffer;
use crate::kernels::graph::Graph;
use crate::kernels::medoids::{medoids, n_candidates};
use crate::{Context, Note, Result};

/// Medoids are chosen among a quarter of the distinct rows, within these numbers for each.
const SAMPLED_PER_MEDOID: (usize, usize) = (50, 128);
const FEWEST_SAMPLED: usize = 2048;
const MOST_MEDOIDS: usize = 1000;
/// Rows times candidates: 32 MiB of costs.
const MOST_PAIRS: usize = 1 << 23;

/// The result counts the table as one cluster, whose landmarks are the chosen rows.
pub(super) fn select(
    input: &Input,
    size: usize,
    options: &RepresentativeOptions,
    mut notes: Vec<Note>,
    context: &Context,
) -> Result<Representatives> {
    let choose = || covering_rows(input, size, options, context);
    let mut subset = Subset::new(input, size, choose, &mut notes, context)?;
    let (points, radii) = (input.space.points(), std::mem::take(&mut subset.gaps));
    let model = RepresentativeModel {
        n_columns: points.table().shape().1,
        landmarks: Landmarks::new(input, &subset.rows, context)?,
        n_neighbors: 1,
        affinities: ones(size)?,
        overlaps: ones(1)?,
        fences: vec![grain_and_fence(input, &radii)?.1],
    };
    let (labels, ambiguity) = (buffer::zeros(radii.len())?, buffer::zeros(radii.len())?);
    let scores = Scores { labels, posteriors: ones(radii.len())?, ambiguity, radii };
    Ok(Representatives {
        stand_ins: Some(subset.stand_ins(points)?),
        indices: buffer::collect(subset.rows.iter().map(|&row| points.original_row(row)))?,
        weights: Some(subset.weights),
        assignments: ClusterAssignments::new(scores, &model.fences, points)?,
        n_clusters: 1,
        count_is_guess: true,
        reliable: true,
        notes,
        model,
    })
}

fn ones(rows: usize) -> Result<Array2<f64>> {
    let mut column = buffer::matrix(rows, 1)?;
    column.fill(1.0);
    Ok(column)
}

/// Swapping medoids takes time with the square of their number, so many rows come from cells.
fn covering_rows(
    input: &Input,
    size: usize,
    options: &RepresentativeOptions,
    context: &Context,
) -> Result<Vec<usize>> {
    let (n_distinct, (fewest, most)) = (input.distinct.len(), SAMPLED_PER_MEDOID);
    let needed = (fewest * size).max(FEWEST_SAMPLED).min(n_distinct);
    let tried = n_candidates(needed, size);
    if size > MOST_MEDOIDS || needed.saturating_mul(tried) > MOST_PAIRS {
        let pool = Pool::new(input, (size, sample_for_cells(size)), options.random_state, context)?;
        let rows = input.landmark_rows(options);
        let (landmarks, k) =
            (Landmarks::new(input, rows, context)?, options.neighbors_among(rows.len()));
        let own = input.space.select_rows(rows.to_vec());
        let ties = Graph::new(&own_neighbors(&landmarks, &own, k, context)?.indices)?.backward;
        let smoother = Smoother { landmarks: &landmarks, backward: &ties, n_neighbors: k };
        return central_rows(input, (smoother, None), (&pool.rows, &pool.weights), size, context);
    }
    let sampled = (n_distinct / 4).min(most * size).min(MOST_PAIRS / tried).max(needed);
    let pool = Pool::new(input, (size, sampled), options.random_state, context)?;
    let points = input.space.select_rows(pool.rows.clone()).to_array(context)?;
    let chosen = medoids(points.view(), &pool.weights, size, pool.pricing, context)?;
    Ok(chosen.into_iter().map(|place| pool.rows[place]).collect())
}
