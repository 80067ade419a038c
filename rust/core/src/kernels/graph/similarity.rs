//! The similarity of the landmarks, `W = N·diag(1/δ)·Nᵀ`, which is never formed.
//!
//! Row `i` of `N` spreads a weight of 1 over landmark `i`'s nearest landmarks, by rank, and `δ`
//! holds the column sums. So `W` is symmetric, has no negative eigenvalue, and its rows sum to 1.

use std::cell::RefCell;

use ndarray::Array2;

use crate::base::buffer;
use crate::kernels::linalg::Operator;
use crate::kernels::panels::Panel;
use crate::kernels::sparse::{SparseColumns, SparseRows};
use crate::kernels::ward::{DisjointSets, Groups};
use crate::{Context, Result};

/// The usual size of the sample.
pub(crate) const LANDMARKS: usize = 4096;

/// How many landmarks a row is tied to. They should not reach past the middle of an average cluster.
pub(crate) fn usual_neighbors(n_landmarks: usize, n_clusters: Option<usize>) -> usize {
    (n_landmarks / (2 * n_clusters.unwrap_or(2)) + 1).clamp(3, 10).min(n_landmarks)
}

/// The rows of `N`, for any rows whose nearest landmarks are known.
pub(crate) struct Ties {
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Ties {
    /// Of `q` nearest landmarks, that of rank `r` from 0 gets the weight `2(q − r) / (q(q + 1))`.
    pub fn new(neighbors: &Array2<usize>) -> Result<Self> {
        let (size, q) = neighbors.dim();
        let taper: Vec<f64> =
            (0..q).map(|rank| (2 * (q - rank)) as f64 / (q * (q + 1)) as f64).collect();
        let mut values = buffer::with_capacity(size * q)?;
        (0..size).for_each(|_| values.extend(&taper));
        Ok(Self {
            starts: buffer::collect((0..size + 1).map(|row| row * q))?,
            columns: buffer::collect(neighbors.iter().map(|&landmark| landmark as u32))?,
            values,
        })
    }

    /// Each row's weighted mean of the rows of `values` that it is tied to.
    pub fn average(&self, values: &Panel<f64>, context: &Context) -> Result<Panel<f64>> {
        let mut out = Panel::zeros(self.rows().n_rows(), values.n_columns())?;
        self.rows().product(&mut out, values, context)?;
        Ok(out)
    }

    pub(super) fn rows(&self) -> SparseRows<'_, f64> {
        SparseRows { starts: &self.starts, columns: &self.columns, values: &self.values }
    }

    /// `diag(1/δ)·Nᵀ`, of a square `N`.
    fn reversed(&self) -> Result<Self> {
        let (rows, size) = (self.rows(), self.rows().n_rows());
        let read = |row: usize, entries: &mut Vec<(u32, f64)>| {
            entries.clear();
            entries.extend(rows.row(row).map(|(j, x)| (j as u32, x)));
        };
        let SparseColumns { starts, rows: columns, mut values } =
            SparseColumns::of((size, size), &read, &Context::sequential())?;
        for ends in starts.windows(2) {
            let own = &mut values[ends[0]..ends[1]];
            let degree: f64 = own.iter().sum();
            own.iter_mut().for_each(|value| *value /= degree);
        }
        Ok(Self { starts, columns, values })
    }
}

pub(crate) struct Graph {
    pub(super) forward: Ties,
    pub backward: Ties,
    /// The connected components.
    pub parts: Groups,
    halfway: RefCell<Panel<f64>>,
}

impl Graph {
    /// From each landmark's nearest landmarks.
    pub fn new(neighbors: &Array2<usize>) -> Result<Self> {
        let forward = Ties::new(neighbors)?;
        let (backward, mut sets) = (forward.reversed()?, DisjointSets::new(neighbors.nrows())?);
        for ends in backward.starts.windows(2) {
            let sharing = backward.columns[ends[0]..ends[1]].windows(2);
            sharing.for_each(|pair| sets.join(pair[0] as usize, pair[1] as usize));
        }
        let halfway = RefCell::new(Panel::zeros(0, 0)?);
        Ok(Self { forward, backward, parts: sets.into_groups()?, halfway })
    }
}

impl Operator for Graph {
    fn size(&self) -> usize {
        self.parts.labels.len()
    }

    fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, context: &Context) -> Result<()> {
        let mut halfway = self.halfway.borrow_mut();
        if halfway.n_columns() != block.n_columns() {
            *halfway = Panel::zeros(self.size(), block.n_columns())?;
        }
        self.backward.rows().product(&mut halfway, block, context)?;
        self.forward.rows().product(out, &halfway, context)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_similarity_is_symmetric_stochastic_and_knows_its_parts() {
        let graph = Graph::new(&array![[0, 1], [1, 0], [2, 1], [3, 4], [4, 3]]).unwrap();
        let identity = Panel::from_fn(5, 5, |i, j| f64::from(i == j)).unwrap();
        let mut w = Panel::zeros(5, 5).unwrap();
        graph.apply(&mut w, &identity, &Context::new()).unwrap();
        let w = w.to_array().unwrap();
        assert!((&w - &w.t()).abs().sum() < 1e-15);
        assert!(w.rows().into_iter().all(|row| (row.sum() - 1.0).abs() < 1e-15));
        // Rows 0 and 2 each give a third to landmark 1, whose column sums to 4/3.
        assert!((w[(0, 2)] - 1.0 / 12.0).abs() < 1e-15);
        assert_eq!(graph.parts.labels, [0, 0, 0, 1, 1]);
    }
}
