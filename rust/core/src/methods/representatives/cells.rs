//! Cells of alike rows, and the row at the centre of each.

use ndarray::{Array2, ArrayView2, aview1, s};

use super::input::Input;
use super::landmarks::{Landmarks, euclidean};
use super::scores::Scores;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::kernels::graph::Ties;
use crate::kernels::neighbors::nearest_to;
use crate::kernels::panels::Panel;
use crate::kernels::panels::vector::squared_gap;
use crate::kernels::ward::{Groups, ward};
use crate::{Context, Result};

/// How far a row is moved towards the mean of its neighbourhood, which takes noise out of it.
const SMOOTHING: f64 = 0.3;
/// It can go further where clusters keep the cells from straddling their borders.
const SMOOTHING_IN_CLUSTERS: f64 = 0.7;
/// The weight of the posteriors, as a share of the rows' variance.
const CLUSTER_WEIGHT: f64 = 0.1;
const MOST_PASSES: usize = 10;
/// Passes times cells. Beyond this a pass costs too much for what it adds to Ward's cells.
const PASS_BUDGET: usize = 40_000;

/// What tells a row's neighbourhood.
pub(super) struct Smoother<'s> {
    pub landmarks: &'s Landmarks,
    /// Takes the mean over the landmarks that are tied to each landmark.
    pub backward: &'s Ties,
    pub n_neighbors: usize,
}

/// One of the weighted `rows` from each of `size` cells, in the order of `rows`.
pub(super) fn central_rows(
    input: &Input,
    (smoother, clusters): (Smoother, Option<&Scores>),
    (rows, weights): (&[usize], &[f64]),
    size: usize,
    context: &Context,
) -> Result<Vec<usize>> {
    let features = features(input, &smoother, clusters, rows, context)?;
    // Each cluster gets a row if there are enough.
    let zoned = clusters.filter(|scores| size >= scores.posteriors.ncols());
    let zone = |&row: &usize| zoned.map_or(0, |scores| scores.labels[row]);
    let zones = buffer::collect(rows.iter().map(zone))?;
    let mut cells = ward(features.view(), weights, &zones, size, context)?;
    let centers = refine(&mut cells, &features, (weights, &zones), context)?;

    let (mut best, mut own) =
        (buffer::filled((f64::INFINITY, 0), size)?, buffer::zeros(input.space.n_columns())?);
    for (place, (&row, &cell)) in rows.iter().zip(&cells.labels).enumerate() {
        input.space.read_row(row, &mut own);
        let center = centers.row(cell).to_slice().unwrap_or_default();
        let smoothed = features.row(place).to_slice().unwrap_or_default();
        let gaps = squared_gap(&own, &center[..own.len()]) + squared_gap(smoothed, center);
        let cost = gaps * (1.0 + clusters.map_or(0.0, |scores| scores.ambiguity[row]));
        // Round-off must not decide between the two rows of a cell.
        if cost < best[cell].0 * (1.0 - 1e-6) {
            best[cell] = (cost, place);
        }
        if place % rows_per_block(own.len()) == 0 {
            context.check()?;
        }
    }
    best.sort_unstable_by_key(|&(_, place)| place);
    buffer::collect(best.iter().map(|&(_, place)| rows[place]))
}

/// Each row's smoothed coordinates, followed by its posteriors if there are clusters.
fn features(
    input: &Input,
    smoother: &Smoother,
    clusters: Option<&Scores>,
    rows: &[usize],
    context: &Context,
) -> Result<Array2<f64>> {
    let (width, alone) = (input.space.n_columns(), context.for_work(0));
    // The products of a block cannot be interrupted, so wide rows come in small ones.
    let step = (32 * rows_per_block(width)).min(512);
    let Smoother { landmarks, backward, n_neighbors } = *smoother;
    let local = backward.average(&Panel::from_view(landmarks.coordinates.view())?, context)?;
    let finder = landmarks.finder(context)?;
    let pull = if clusters.is_some() { SMOOTHING_IN_CLUSTERS } else { SMOOTHING };
    let n_posteriors = clusters.map_or(0, |scores| scores.posteriors.ncols());
    let mut features = buffer::matrix(rows.len(), width + n_posteriors)?;
    let stage = context.stage("smoothing rows", rows.len());
    let outputs = features.axis_chunks_iter_mut(ndarray::Axis(0), step);
    context.for_each(rows.chunks(step).zip(outputs), |(rows, mut out)| {
        let block = input.space.select_rows(rows.to_vec());
        let nearest = finder.nearest(&block, n_neighbors, &alone)?;
        let around = Ties::new(&nearest.indices)?.average(&local, &alone)?;
        for (i, mut out) in out.rows_mut().into_iter().enumerate() {
            let own = &mut out.as_slice_mut().unwrap_or_default()[..width];
            block.read_row(i, own);
            own.iter_mut().zip(around.row(i)).for_each(|(x, mean)| *x += pull * (mean - *x));
        }
        stage.advance(rows.len())
    })?;
    let Some(scores) = clusters else { return Ok(features) };
    let scale = (CLUSTER_WEIGHT * variance(features.slice(s![.., ..width]), context)?).sqrt();
    for (mut out, &row) in features.slice_mut(s![.., width..]).rows_mut().into_iter().zip(rows) {
        out.scaled_add(scale, &scores.posteriors.row(row));
    }
    Ok(features)
}

/// The sum of the columns' variances.
fn variance(points: ArrayView2<f64>, context: &Context) -> Result<f64> {
    let (mut mean, mut squares) = (buffer::zeros::<f64>(points.ncols())?, 0.0);
    let count = points.nrows() as f64;
    for row in points.rows() {
        mean.iter_mut().zip(row).for_each(|(mean, x)| *mean += x / count);
    }
    for rows in blocks(points.nrows(), rows_per_block(points.ncols())) {
        context.check()?;
        squares += (&points.slice(s![rows, ..]) - &aview1(&mean)).pow2().sum();
    }
    Ok(squares / count)
}

/// Passes of k-means in which no cell is emptied and no row leaves its zone. Returns the means.
fn refine(
    cells: &mut Groups,
    features: &Array2<f64>,
    (weights, zones): (&[f64], &[usize]),
    context: &Context,
) -> Result<Array2<f64>> {
    let (mut sizes, mut zone_of) =
        (buffer::zeros::<usize>(cells.count)?, buffer::zeros(cells.count)?);
    for (&cell, &zone) in cells.labels.iter().zip(zones) {
        (sizes[cell], zone_of[cell]) = (sizes[cell] + 1, zone);
    }
    let passes = MOST_PASSES.min(PASS_BUDGET / cells.count);
    let stage = context.stage("refining cells", passes);
    let mut centers = cells.means(features.view(), weights, context)?.0;
    for _ in 0..passes {
        let nearest = nearest_to(&euclidean(&centers), &euclidean(features), 1, context)?.indices;
        let mut moved = false;
        for (cell, &nearest) in cells.labels.iter_mut().zip(&nearest) {
            if nearest != *cell && sizes[*cell] > 1 && zone_of[nearest] == zone_of[*cell] {
                (sizes[*cell], sizes[nearest]) = (sizes[*cell] - 1, sizes[nearest] + 1);
                (*cell, moved) = (nearest, true);
            }
        }
        if !moved {
            break;
        }
        centers = cells.means(features.view(), weights, context)?.0;
        stage.advance(1)?;
    }
    Ok(centers)
}
