//! Rows with a metric. Coordinates are made as rows are read, so the table is never copied.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use super::scaling::{ColumnScaling, reciprocal_power_of_two};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::parallel::rows_per_block;
use crate::base::points::Points;
use crate::base::random::mix;
use crate::base::simd::{prefetch, vectorized};
use crate::base::table::with_view;
use crate::base::validate::Validated;
use crate::{Context, Float, Result};

choice! {
    /// How far apart two rows are.
    pub enum Metric for "metric" {
        /// The root of the sum of squared differences.
        Euclidean = "euclidean",
        /// The largest difference.
        Chebyshev = "chebyshev",
        /// The sum of absolute differences.
        Manhattan = "manhattan",
        /// 1 − cos. Estimators of dimension use the chord √(2(1 − cos)), which grows as a length.
        Cosine = "cosine",
        /// The table is a square matrix of distances.
        Precomputed = "precomputed",
    }
}

/// What the neighbour and pair kernels work on. Cloning is cheap.
///
/// Under the cosine metric rows are read at unit length, and a distance is their chord. Under the
/// precomputed one a row holds its distances to all rows.
#[derive(Debug, Clone)]
pub(crate) struct Space<'a> {
    points: Points<'a>,
    scaling: Arc<ColumnScaling>,
    metric: Metric,
    /// The width of the uniform noise on each coordinate, and its seed.
    dither: Option<(Arc<[f64]>, u64)>,
}

impl<'a> Space<'a> {
    pub fn new(points: Points<'a>, scaling: Arc<ColumnScaling>, metric: Metric) -> Self {
        Self { points, scaling, metric, dither: None }
    }

    /// The numbers as given.
    pub fn exact(data: &Validated<'a>, metric: Metric) -> Self {
        let scaling = ColumnScaling::exact(&data.points, &data.bounds, metric);
        Self::new(data.points.clone(), Arc::new(scaling), metric)
    }

    /// Values that are coordinates already, such as rows read from another space.
    pub fn of_coordinates(points: Points<'a>, metric: Metric) -> Self {
        let width = points.n_columns();
        let scaling = ColumnScaling {
            columns: (0..width).map(|j| points.original_column(j)).collect(),
            offsets: vec![0.0; width],
            factors: vec![1.0; width],
            limit: f64::MAX,
            unit: 1.0,
        };
        Self::new(points, Arc::new(scaling), metric)
    }

    /// The rows and columns behind the space, to map positions back and to name columns.
    pub fn points(&self) -> &Points<'a> {
        &self.points
    }

    pub fn scaling(&self) -> &ColumnScaling {
        &self.scaling
    }

    pub fn metric(&self) -> Metric {
        self.metric
    }

    pub fn n_rows(&self) -> usize {
        self.points.n_rows()
    }

    pub fn n_columns(&self) -> usize {
        self.points.n_columns()
    }

    /// A distance in this space, times this, is in the caller's units (or in standardised ones).
    pub fn unit(&self) -> f64 {
        self.scaling.unit
    }

    /// The space of these rows alone.
    pub fn select_rows(&self, rows: Vec<usize>) -> Self {
        if self.metric != Metric::Precomputed {
            return self.as_queries(rows);
        }
        Self { points: self.points.select_columns(rows.clone()).select_rows(rows), ..self.clone() }
    }

    /// These rows, to be measured against all of this space: a distance matrix keeps its columns.
    pub fn as_queries(&self, rows: Vec<usize>) -> Self {
        Self { points: self.points.select_rows(rows), ..self.clone() }
    }

    /// The same coordinates for other rows of the table.
    pub fn over(&self, points: Points<'a>) -> Self {
        Self { points, ..self.clone() }
    }

    /// The same rows, each moved at random within the cell that it was rounded to.
    pub fn dithered(&self, steps: &[f64], random_state: u64) -> Self {
        Self { dither: Some((steps.into(), mix(random_state))), ..self.clone() }
    }

    /// Fills `out` with a row's coordinates.
    pub fn read_row(&self, row: usize, out: &mut [f64]) {
        self.points.read_row(row, out);
        self.transform(row, out);
    }

    /// Asks for a row's memory ahead of reading it, if it lies in one piece.
    pub fn prefetch_row(&self, row: usize) {
        const CACHE_LINE: usize = 64;
        const MOST_LINES: usize = 64;
        with_view!(&self.points.table().values, view => {
            if let Some(values) = view.row(self.points.stored_row(row)).to_slice() {
                let lines = (0..values.len()).step_by(CACHE_LINE / size_of_val(&values[0]));
                lines.take(MOST_LINES).for_each(|at| prefetch(values, at));
            }
        });
    }

    /// Fills `out` with the coordinates of whole rows from `first_row` on, row-major.
    pub fn read_rows(&self, first_row: usize, out: &mut [f64]) {
        self.points.read_rows(first_row, out);
        self.transform(first_row, out);
    }

    /// The coordinates of a block of rows, row-major, staged in `scratch`.
    pub fn rows<'s>(&self, rows: Range<usize>, scratch: &'s mut Vec<f64>) -> Result<&'s mut [f64]> {
        let staged = buffer::scratch(scratch, rows.len() * self.n_columns())?;
        self.read_rows(rows.start, staged);
        Ok(staged)
    }

    /// A row-major copy of the coordinates.
    pub fn to_array<F: Float>(&self, context: &Context) -> Result<Array2<F>> {
        let mut copy = buffer::matrix(self.n_rows(), self.n_columns())?;
        let step = rows_per_block(self.n_columns()) * self.n_columns();
        let blocks =
            self.points.blocks().zip(copy.as_slice_mut().unwrap_or_default().chunks_mut(step));
        context.map(blocks, |scratch, (rows, out)| {
            out.iter_mut().zip(self.rows(rows, scratch)?).for_each(|(to, x)| *to = F::of(*x));
            Ok(())
        })?;
        Ok(copy)
    }

    fn transform(&self, first_row: usize, values: &mut [f64]) {
        let rows = values.chunks_exact_mut(self.n_columns());
        match self.metric {
            Metric::Precomputed => {}
            Metric::Cosine => vectorized!(_ => for row in rows { normalize(row) }),
            _ => vectorized!(_ => for row in rows { self.scaling.transform(row) }),
        }
        let Some((steps, seed)) = &self.dither else { return };
        for (row, values) in (first_row..).zip(values.chunks_exact_mut(steps.len())) {
            let key = mix(seed ^ self.points.original_row(row) as u64);
            for (column, (x, step)) in (0..).zip(values.iter_mut().zip(&**steps)) {
                *x += step * (mix(key.wrapping_add(column)) as i64 as f64 / u64::MAX as f64);
            }
        }
    }
}

/// Brings a row to unit length, whatever its magnitude.
#[inline(always)]
fn normalize(row: &mut [f64]) {
    let mut squares = dot(row, row);
    if !(1e-200..1e200).contains(&squares) {
        let factor = reciprocal_power_of_two(row.iter().fold(0.0, |most, x| x.abs().max(most)));
        row.iter_mut().for_each(|x| *x *= factor);
        squares = dot(row, row).max(f64::MIN_POSITIVE);
    }
    let factor = 1.0 / squares.sqrt();
    for x in row {
        *x *= factor;
    }
}

/// The same bits under every instruction set.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    const LANES: usize = 16;
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut total = 0.0;
    if !a_chunks.is_empty() {
        let mut sums = [0.0; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for lane in 0..LANES {
                sums[lane] += a[lane] * b[lane];
            }
        }
        total = sums.iter().sum();
    }
    a_rest.iter().zip(b_rest).fold(total, |total, (a, b)| total + a * b)
}
