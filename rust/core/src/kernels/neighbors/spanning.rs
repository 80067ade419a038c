//! Minimum spanning trees of many subsets of one set of rows.

use ndarray::Array2;

use super::all_pairs;
use super::postings::sum_between;
use crate::base::buffer;
use crate::base::random::{draw_positions, seeded};
use crate::kernels::geometry::{Space, SparseRow};
use crate::{Context, Result};

/// Every distance between the rows of a space.
pub(crate) struct DistanceMatrix(pub Array2<f64>);

impl DistanceMatrix {
    pub fn of(space: &Space, context: &Context) -> Result<Self> {
        if space.metric().is_matrix() {
            return space.to_array(context).map(Self);
        }
        let (size, norm) = (space.n_rows(), space.metric().norm());
        let matrix = |sum: &(dyn Fn(usize, usize) -> f64 + Sync)| {
            let mut matrix = buffer::matrix(size, size)?;
            let lines = matrix.as_slice_mut().unwrap_or_default().chunks_mut(size).enumerate();
            context.for_work(size * size).for_each(lines, |(i, line)| {
                (0..).zip(line).for_each(|(j, to)| *to = norm.distance(sum(i, j)));
                Ok(())
            })?;
            Ok(Self(matrix))
        };
        if space.is_sparse() {
            let mut rows = buffer::filled(SparseRow::new(), size)?;
            rows.iter_mut().enumerate().for_each(|(row, out)| space.read_entries(row, out));
            return matrix(&|i, j| sum_between(norm, &rows[i], &rows[j]));
        }
        if let Some(known) = space.known_sums() {
            return matrix(&|i, j| known.between(i, j));
        }
        let sums = all_pairs::measure(space, context)?;
        matrix(&|i, j| sums.between(i, j))
    }

    /// For a random subset of each of `sizes` and each of `powers`, ln Σ length(edge)^power over the
    /// edges of its minimum spanning tree.
    pub fn log_tree_lengths(
        &self,
        sizes: &[usize],
        powers: &[f64],
        length: &(dyn Fn(f64) -> f64 + Sync),
        random_state: u64,
        context: &Context,
    ) -> Result<Array2<f64>> {
        let (mut logs, count) = (buffer::matrix(sizes.len(), powers.len())?, self.0.nrows());
        let stage = context.stage("growing spanning trees", sizes.len());
        let lines = logs.as_slice_mut().unwrap_or_default().chunks_mut(powers.len());
        context.for_each(sizes.iter().zip(lines).enumerate(), |(draw, (&size, line))| {
            let subset = draw_positions(count, size, &mut seeded(random_state, draw as u64));
            let edges = self.tree_edges(subset, context)?;
            for (to, &power) in line.iter_mut().zip(powers) {
                let raised = |x: f64| if power == 1.0 { x } else { libm::pow(x, power) };
                *to = libm::log(edges.iter().map(|&edge| raised(length(edge))).sum());
            }
            stage.advance(1)
        })?;
        Ok(logs)
    }

    /// The lengths of the edges of the minimum spanning tree of `rows`, by Prim's algorithm.
    fn tree_edges(&self, mut rows: Vec<usize>, context: &Context) -> Result<Vec<f64>> {
        let (size, all) = (self.0.ncols(), self.0.as_slice().unwrap_or_default());
        let mut edges = buffer::with_capacity(rows.len())?;
        // Rows in ascending order read each line of the matrix from left to right.
        rows.sort_unstable();
        let Some(mut latest) = rows.pop() else { return Ok(edges) };
        // The distance from each row outside the tree to the nearest row in it.
        let mut gaps = buffer::filled(f64::INFINITY, rows.len())?;
        while !rows.is_empty() {
            if rows.len().is_multiple_of(512) {
                context.check()?;
            }
            let line = &all[latest * size..][..size];
            let (mut nearest, mut least) = (0, f64::INFINITY);
            for (place, (gap, &row)) in gaps.iter_mut().zip(&rows).enumerate() {
                *gap = if line[row] < *gap { line[row] } else { *gap };
                if *gap < least {
                    // This keeps a branch, which is seldom taken, in place of a chain of moves.
                    std::hint::black_box(());
                    (nearest, least) = (place, *gap);
                }
            }
            latest = rows.remove(nearest);
            edges.push(gaps.remove(nearest).max(0.0));
        }
        Ok(edges)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::data::points::Points;
    use crate::kernels::geometry::Metric;

    #[test]
    fn the_tree_of_a_line_joins_each_row_to_the_next() {
        let x = array![[7.0], [0.0], [3.0], [1.0], [15.0]];
        let (space, context) =
            (Space::of_coordinates(Points::new(&x), Metric::Euclidean), Context::new());
        let matrix = DistanceMatrix::of(&space, &context).unwrap();
        assert_eq!(matrix.tree_edges(vec![0, 1, 2, 3, 4], &context).unwrap(), [8.0, 4.0, 2.0, 1.0]);
        assert_eq!(matrix.tree_edges(vec![1, 0], &context).unwrap(), [7.0]);
    }
}
