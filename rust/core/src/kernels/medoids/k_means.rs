//! Cells of alike points: Ward's groups, improved by a few passes of k-means (Lloyd, 1982).

use ndarray::{Array2, ArrayView2, s};

use crate::base::buffer;
use crate::base::numeric::order_statistic;
use crate::base::parallel::rows_per_block;
use crate::kernels::geometry::euclidean;
use crate::kernels::neighbors::closest;
use crate::kernels::panels::vector::squared_gap;
use crate::kernels::ward::{Groups, ward_around};
use crate::{Context, Result};

/// Ward's method starts from this many micro-clusters for each cell, and no fewer than the second
/// number. Their means are fewer than the points, and less noisy.
const MICRO_CLUSTERS: (usize, usize) = (4, 96);
/// Beyond this many, finding them would cost more than merging the points themselves.
const MOST_MICRO_CLUSTERS: usize = 1024;
/// The most passes times cells. Further passes cost too much for what they add to Ward's cells.
const PASS_BUDGET: usize = 40_000;

/// No cell is empty. Each of the first `n_fixed` holds the point of its number, which will stand for it.
pub(crate) struct KMeans<'p> {
    points: ArrayView2<'p, f64>,
    weights: &'p [f64],
    pub cells: Groups,
    pub centers: Array2<f64>,
    n_fixed: usize,
}

impl<'p> KMeans<'p> {
    /// Ward's groups of the points, which are row-major. No cell crosses from one zone into another.
    pub fn from_ward(
        points: ArrayView2<'p, f64>,
        (weights, zones): (&'p [f64], &[usize]),
        (n_fixed, count): (usize, usize),
        context: &Context,
    ) -> Result<Self> {
        let cells = ward_around(points, weights, zones, (n_fixed, count), context)?;
        Self::of_cells(points, weights, cells, n_fixed, context)
    }

    /// Ward's groups of the micro-clusters that form around the first points. There is one zone.
    pub fn from_micro_clusters(
        points: ArrayView2<'p, f64>,
        weights: &'p [f64],
        (n_fixed, count): (usize, usize),
        context: &Context,
    ) -> Result<Self> {
        let n_micro = count.saturating_mul(MICRO_CLUSTERS.0).max(MICRO_CLUSTERS.1);
        let zones = buffer::zeros(points.nrows())?;
        if n_micro >= points.nrows() || n_micro > MOST_MICRO_CLUSTERS {
            return Self::from_ward(points, (weights, &zones), (n_fixed, count), context);
        }
        let mut labels =
            closest(points.slice(s![..n_micro, ..]), &euclidean(points), context)?.places;
        (0..n_micro).for_each(|seed| labels[seed] = seed);
        let mut cells = Groups { labels, count: n_micro };
        let (means, totals) = cells.means(points, weights, context)?;
        let merged =
            ward_around(means.view(), &totals, &zones[..n_micro], (n_fixed, count), context)?;
        cells.labels.iter_mut().for_each(|label| *label = merged.labels[*label]);
        Self::of_cells(points, weights, Groups { count, ..cells }, n_fixed, context)
    }

    fn of_cells(
        points: ArrayView2<'p, f64>,
        weights: &'p [f64],
        cells: Groups,
        n_fixed: usize,
        context: &Context,
    ) -> Result<Self> {
        let mut found = Self { points, weights, cells, centers: Array2::zeros((0, 0)), n_fixed };
        found.move_centers(context).map(|()| found)
    }

    /// Moves each centre to its cell's mean. That of a fixed point goes only as far from it as the
    /// other centres usually are from their nearest points. So in few dimensions it stays put, while
    /// in many, where a mean is much nearer to all than any point is, its cell is not taken from it.
    fn move_centers(&mut self, context: &Context) -> Result<()> {
        self.centers = self.cells.means(self.points, self.weights, context)?.0;
        if self.n_fixed == 0 {
            return Ok(());
        }
        let (gaps, mut least) =
            (self.squared_gaps(context)?, buffer::filled(f64::MAX, self.cells.count)?);
        self.cells
            .labels
            .iter()
            .zip(&gaps)
            .for_each(|(&cell, &gap)| least[cell] = gap.min(least[cell]));
        let free = &mut least[self.n_fixed.min(self.cells.count - 1)..];
        let tether = order_statistic(free, free.len() * 3 / 4);
        for point in (0..self.n_fixed).filter(|&point| gaps[point] > tether) {
            let share = (tether / gaps[point]).sqrt();
            let pull = |center: &mut f64, &x: &f64| *center = x + share * (*center - x);
            self.centers.row_mut(point).zip_mut_with(&self.points.row(point), pull);
        }
        Ok(())
    }

    /// Each point's squared distance to the centre of its cell.
    pub fn squared_gaps(&self, context: &Context) -> Result<Vec<f64>> {
        let (mut gaps, step) =
            (buffer::zeros(self.points.nrows())?, rows_per_block(self.points.ncols()));
        context.for_work(self.points.len()).for_each(
            gaps.chunks_mut(step).enumerate(),
            |(block, gaps)| {
                for (gap, point) in gaps.iter_mut().zip(block * step..) {
                    let center =
                        self.centers.row(self.cells.labels[point]).to_slice().unwrap_or_default();
                    *gap =
                        squared_gap(self.points.row(point).to_slice().unwrap_or_default(), center);
                }
                Ok(())
            },
        )?;
        Ok(gaps)
    }

    /// At most `most_passes` of k-means, in which no cell is emptied and no point leaves its zone.
    pub fn refine(
        &mut self,
        zones: Option<&[usize]>,
        most_passes: usize,
        context: &Context,
    ) -> Result<()> {
        let count = self.cells.count;
        let (mut sizes, mut zone_of) = (buffer::zeros::<usize>(count)?, buffer::zeros(count)?);
        for (point, &cell) in self.cells.labels.iter().enumerate() {
            (sizes[cell], zone_of[cell]) = (sizes[cell] + 1, zones.map_or(0, |zones| zones[point]));
        }
        let passes = most_passes.min(PASS_BUDGET / count);
        let stage = context.stage("refining cells", passes);
        for _ in 0..passes {
            let nearest = closest(self.centers.view(), &euclidean(self.points), context)?.places;
            let mut moved = false;
            for (cell, nearest) in self.cells.labels.iter_mut().zip(nearest).skip(self.n_fixed) {
                if nearest != *cell && sizes[*cell] > 1 && zone_of[nearest] == zone_of[*cell] {
                    (sizes[*cell], sizes[nearest]) = (sizes[*cell] - 1, sizes[nearest] + 1);
                    (*cell, moved) = (nearest, true);
                }
            }
            if !moved {
                break;
            }
            self.move_centers(context)?;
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
