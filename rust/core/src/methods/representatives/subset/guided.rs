//! Typical rows that clusters guide: each gets a row, and no cell crosses from one into another.

use ndarray::{Array2, Axis, s};

use super::super::clusters::Clusters;
use super::objectives::Candidates;
use super::strata::Stratum;
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::kernels::geometry::Space;
use crate::kernels::graph::Ties;
use crate::kernels::medoids::KMeans;
use crate::kernels::panels::Panel;
use crate::kernels::panels::vector::squared_gap;
use crate::{Context, Result};

/// Cells are formed from a sample with this many rows for each, and no fewer than the second number.
const SAMPLED: (usize, usize) = (100, 1 << 14);
/// How far a row is moved towards the mean of its neighbourhood, which takes noise out of it.
const SMOOTHING: f64 = 0.7;
/// The weight of the posteriors, as a share of the rows' variance.
const CLUSTER_WEIGHT: f64 = 0.1;
const MOST_PASSES: usize = 10;

/// The fixed rows, and the most central row of each other cell.
pub(super) fn guided_rows(
    stratum: &Stratum,
    mut candidates: Candidates,
    clusters: &Clusters,
    random_state: u64,
    context: &Context,
) -> Result<Vec<usize>> {
    candidates.distinct.shuffle(&stratum.rows.points, random_state, context)?;
    let (rows, weights) = sample(stratum, &candidates, clusters)?;
    let positions = buffer::collect(rows.iter().map(|&row| stratum.position(row)))?;
    let coordinates = stratum.rows.select(rows.iter().copied())?.coordinates(context)?;
    let (space, scores) = (coordinates.space(), &clusters.scores);
    let features = features(&space, &positions, clusters, context)?;
    let (n_fixed, count) = (candidates.fixed.len(), candidates.count);
    // Each cluster gets a row if there are enough, wherever the fixed ones lie.
    let is_zoned = count - n_fixed >= clusters.count();
    let zones =
        buffer::collect(positions.iter().map(|&at| usize::from(is_zoned) * scores.labels[at]))?;
    let mut found =
        KMeans::from_ward(features.view(), (&weights, &zones), (n_fixed, count), context)?;
    found.refine(Some(&zones), MOST_PASSES, context)?;

    let (width, mut costs) = (space.n_columns(), buffer::zeros(rows.len())?);
    let blocks = space.points().blocks().zip(costs.chunks_mut(rows_per_block(width)));
    context.map(blocks, |staged, (block, costs)| {
        for ((place, own), cost) in block.clone().zip(space.each_row(block, staged)?).zip(costs) {
            let center =
                found.centers.row(found.cells.labels[place]).to_slice().unwrap_or_default();
            let smoothed = features.row(place).to_slice().unwrap_or_default();
            let gaps = squared_gap(own, &center[..width]) + squared_gap(smoothed, center);
            *cost = gaps * (1.0 + scores.ambiguity[positions[place]]);
        }
        Ok(())
    })?;
    buffer::collect(found.central_points(&costs, 1)?.into_iter().map(|place| rows[place]))
}

/// The fixed rows and enough others to choose from, and how many rows each counts for. They hold
/// outliers only if there are too few others. The sample keeps small clusters and frequent rows.
fn sample(
    stratum: &Stratum,
    candidates: &Candidates,
    clusters: &Clusters,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let Candidates { distinct, weights, fixed, count } = candidates;
    let all = || distinct.rows.iter().copied();
    let mut pool =
        buffer::collect(all().filter(|&row| !clusters.is_outlier(stratum.position(row))))?;
    if fixed.len() + pool.len() < *count {
        pool = buffer::collect(all())?;
    }
    let wanted = count.saturating_mul(SAMPLED.0).max(SAMPLED.1);
    let share = (wanted as f64 / pool.len() as f64).min(1.0);
    let is_frequent = |row: usize| weights[row] * share >= 1.0;
    let label = |row: usize| clusters.scores.labels[stratum.position(row)];
    let mut totals = vec![0usize; clusters.count()];
    pool.iter().filter(|&&row| !is_frequent(row)).for_each(|&row| totals[label(row)] += 1);
    let quota = |&total: &usize| ((total as f64 * share) as usize).max(SAMPLED.0).min(total);
    let quotas: Vec<usize> = totals.iter().map(quota).collect();
    let mut taken = vec![0; totals.len()];
    pool.retain(|&row| {
        taken[label(row)] += usize::from(!is_frequent(row));
        is_frequent(row) || taken[label(row)] <= quotas[label(row)]
    });
    let weight = |&row: &usize| {
        let (total, quota) = (totals[label(row)] as f64, quotas[label(row)] as f64);
        weights[row] * if is_frequent(row) { 1.0 } else { total / quota }
    };
    let weights =
        buffer::collect(fixed.iter().map(|&row| weights[row]).chain(pool.iter().map(weight)))?;
    Ok((buffer::collect(fixed.iter().copied().chain(pool))?, weights))
}

/// Each row's smoothed coordinates, followed by the posteriors at its position.
fn features(
    space: &Space,
    positions: &[usize],
    clusters: &Clusters,
    context: &Context,
) -> Result<Array2<f64>> {
    let (width, alone, model) = (space.n_columns(), context.on_one_thread(), &clusters.model);
    // The products of a block cannot be interrupted, so wide rows come in small ones.
    let step = (32 * rows_per_block(width)).min(512);
    let landmarks = Panel::from_view(model.landmarks.coordinates.view())?;
    let (local, finder) =
        (clusters.backward.average(&landmarks, context)?, model.landmarks.finder(context)?);
    let mut features = buffer::matrix(positions.len(), width + clusters.count())?;
    let stage = context.stage("smoothing rows", positions.len());
    context.for_each(
        features.axis_chunks_iter_mut(Axis(0), step).enumerate(),
        |(number, mut out)| {
            let block = space.select_rows((number * step..).take(out.nrows()).collect());
            let nearest = finder.nearest(&block, model.n_neighbors, &alone)?;
            let around = Ties::new(&nearest.indices)?.average(&local, &alone)?;
            for (i, mut out) in out.rows_mut().into_iter().enumerate() {
                let own = &mut out.as_slice_mut().unwrap_or_default()[..width];
                block.read_row(i, own);
                own.iter_mut()
                    .zip(around.row(i))
                    .for_each(|(x, mean)| *x += SMOOTHING * (mean - *x));
            }
            stage.advance(block.n_rows())
        },
    )?;
    let scale = (CLUSTER_WEIGHT * total_variance(&features, context)?).sqrt();
    for (mut out, &at) in features.slice_mut(s![.., width..]).rows_mut().into_iter().zip(positions)
    {
        out.scaled_add(scale, &clusters.scores.posteriors.row(at));
    }
    Ok(features)
}

fn total_variance(points: &Array2<f64>, context: &Context) -> Result<f64> {
    let (count, mut squares) = (points.nrows() as f64, 0.0);
    let mean = (points.sum_axis(Axis(0)) / count).to_vec();
    for block in points.axis_chunks_iter(Axis(0), rows_per_block(points.ncols())) {
        context.check()?;
        let gaps = block
            .rows()
            .into_iter()
            .map(|row| squared_gap(row.to_slice().unwrap_or_default(), &mean));
        squares += gaps.sum::<f64>();
    }
    Ok(squares / count)
}
