//! Cells of alike points: Ward's groups, improved by a few passes of k-means (Lloyd, 1982).

use ndarray::{Array2, ArrayView2, s};

use super::closest::closest;
use crate::base::buffer;
use crate::kernels::geometry::euclidean;
use crate::kernels::ward::{Groups, ward_around};
use crate::{Context, Result};

/// Ward's method starts from this many micro-clusters for each cell, within the limits that follow.
/// Beyond the upper one, finding them would cost more than merging the points themselves.
const MICRO_PER_CELL: usize = 8;
const MICRO_CLUSTERS: (usize, usize) = (256, 1 << 14);
/// Passes times cells. Beyond this a pass costs too much for what it adds to Ward's cells.
const PASS_BUDGET: usize = 40_000;

/// No cell is empty. Each of the first `n_fixed` holds the point of its number, and never moves.
pub(crate) struct KMeans {
    pub cells: Groups,
    pub centers: Array2<f64>,
    n_fixed: usize,
}

impl KMeans {
    /// Ward's groups of the points, which are row-major. No cell crosses from one zone into another.
    pub fn from_ward(
        points: ArrayView2<f64>,
        (weights, zones): (&[f64], &[usize]),
        (n_fixed, count): (usize, usize),
        context: &Context,
    ) -> Result<Self> {
        let cells = ward_around(points, weights, zones, (n_fixed, count), context)?;
        let mut centers = cells.means(points, weights, context)?.0;
        centers.slice_mut(s![..n_fixed, ..]).assign(&points.slice(s![..n_fixed, ..]));
        Ok(Self { cells, centers, n_fixed })
    }

    /// The same, in one zone, by way of the micro-clusters around the first points. Their means are
    /// fewer than the points, and less noisy.
    pub fn from_micro_clusters(
        points: ArrayView2<f64>,
        weights: &[f64],
        (n_fixed, count): (usize, usize),
        context: &Context,
    ) -> Result<Self> {
        let n_micro = count.saturating_mul(MICRO_PER_CELL).max(MICRO_CLUSTERS.0);
        let zones = buffer::zeros(points.nrows())?;
        if n_micro >= points.nrows() || n_micro > MICRO_CLUSTERS.1 {
            return Self::from_ward(points, (weights, &zones), (n_fixed, count), context);
        }
        let mut labels =
            closest(points.slice(s![..n_micro, ..]), &euclidean(points), context)?.places;
        (0..n_micro).for_each(|seed| labels[seed] = seed);
        let micro = Groups { labels, count: n_micro };
        let (means, totals) = micro.means(points, weights, context)?;
        let mut found =
            Self::from_ward(means.view(), (&totals, &zones[..n_micro]), (n_fixed, count), context)?;
        found.cells.labels =
            buffer::collect(micro.labels.iter().map(|&own| found.cells.labels[own]))?;
        Ok(found)
    }

    /// At most `most_passes` of k-means, in which no cell is emptied and no point leaves its zone.
    pub fn refine(
        &mut self,
        points: ArrayView2<f64>,
        (weights, zones): (&[f64], Option<&[usize]>),
        most_passes: usize,
        context: &Context,
    ) -> Result<()> {
        let Self { cells, centers, n_fixed } = self;
        let (mut sizes, mut zone_of) =
            (buffer::zeros::<usize>(cells.count)?, buffer::zeros(cells.count)?);
        for (point, &cell) in cells.labels.iter().enumerate() {
            (sizes[cell], zone_of[cell]) = (sizes[cell] + 1, zones.map_or(0, |zones| zones[point]));
        }
        let passes = most_passes.min(PASS_BUDGET / cells.count);
        let stage = context.stage("refining cells", passes);
        for _ in 0..passes {
            let nearest = closest(centers.view(), &euclidean(points), context)?.places;
            let mut moved = false;
            for (cell, nearest) in cells.labels.iter_mut().zip(nearest).skip(*n_fixed) {
                if nearest != *cell && sizes[*cell] > 1 && zone_of[nearest] == zone_of[*cell] {
                    (sizes[*cell], sizes[nearest]) = (sizes[*cell] - 1, sizes[nearest] + 1);
                    (*cell, moved) = (nearest, true);
                }
            }
            if !moved {
                break;
            }
            let (means, free) = (cells.means(points, weights, context)?.0, s![*n_fixed.., ..]);
            centers.slice_mut(free).assign(&means.slice(free));
            stage.advance(1)?;
        }
        Ok(())
    }

    /// The cheapest point of every cell, then the second cheapest, and so on up to `per_cell`.
    /// A fixed point counts as the cheapest of its cell.
    pub fn central_points(&self, costs: &[f64], per_cell: usize) -> Result<Vec<usize>> {
        /// Round-off must not decide between the two points of a cell.
        const CLEARLY: f64 = 1.0 - 1e-6;
        let mut best = buffer::filled((f64::INFINITY, None), self.cells.count * per_cell)?;
        for (point, (&cost, &cell)) in costs.iter().zip(&self.cells.labels).enumerate() {
            let own = &mut best[cell * per_cell..][..per_cell];
            let cost = if point < self.n_fixed { -1.0 } else { cost };
            if let Some(rank) = own.iter().position(|held| cost < CLEARLY * held.0) {
                own[rank..].rotate_right(1);
                own[rank] = (cost, Some(point));
            }
        }
        let of_rank = |rank| best.iter().skip(rank).step_by(per_cell).filter_map(|held| held.1);
        buffer::collect((0..per_cell).flat_map(of_rank))
    }
}
