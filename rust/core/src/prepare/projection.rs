//! Coordinates for a large sparse table along its leading principal axes, as in the latent semantic
//! analysis of Deerwester, Dumais, Furnas, Landauer and Harshman (1990).
//!
//! Means and centres of sparse rows are dense, so methods that work with those need a narrow space.

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::data::chunks::wire;
use crate::kernels::geometry::{Space, SparseRow};
use crate::kernels::linalg::{Effort, Operator, leading_eigenpairs};
use crate::kernels::panels::Panel;
use crate::kernels::rows::Sample;
use crate::kernels::sparse::SparseRows;
use crate::{Context, Note, NoteCode, Result};

/// A sparse table of up to so many cells is worked on as it is.
const MOST_CELLS: usize = 1 << 25;
/// The axes that are kept. A table with no more than four times as many columns is not projected.
const AXES: usize = 128;
/// The axes come from a sample of so many rows, in so many of the columns that vary most there.
const FITTED: (usize, usize) = (1 << 14, 1 << 15);
/// Only the space that the axes span matters, and a rough one holds nearly as much variance.
const EFFORT: Effort = Effort { spare: 0, tol: 1e-2, max_products: 6 };

#[derive(Debug, Clone)]
pub(super) struct Projection {
    /// For each column of the space, its line of `axes`, or `u32::MAX` if it has none.
    lines: Vec<u32>,
    /// What a unit of a column adds to each of the [`AXES`] coordinates.
    axes: Vec<f32>,
}

wire!(Projection { lines, axes });

/// The covariance matrix of some sparse rows, times their number.
struct Covariance<'r> {
    rows: SparseRows<'r, f64>,
    width: usize,
}

impl Operator for Covariance<'_> {
    fn size(&self) -> usize {
        self.width
    }

    fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, context: &Context) -> Result<()> {
        let count = self.rows.n_rows();
        let mut scores = Panel::zeros(count, block.n_columns())?;
        self.rows.product(&mut scores, block, context)?;
        let sums = scores.column_sums()?;
        for row in 0..count {
            scores.row_mut(row).iter_mut().zip(&sums).for_each(|(x, sum)| *x -= sum / count as f64);
        }
        out.values_mut().fill(0.0);
        self.rows.add_transposed_product(out, &scores);
        context.check()
    }
}

impl Projection {
    pub fn is_needed(space: &Space) -> bool {
        let width = space.n_columns();
        space.is_sparse() && width > 4 * AXES && space.n_rows().saturating_mul(width) > MOST_CELLS
    }

    /// Also gives a note with the share of the variance that the axes hold.
    pub fn fit(space: &Space, context: &Context) -> Result<(Self, Note)> {
        let sample = space.select_rows(Sample::draw(space.points(), FITTED.0, 0, context)?.rows()?);
        let (count, width, mut entries) = (sample.n_rows(), space.n_columns(), SparseRow::new());
        let mut moments = buffer::zeros::<[f64; 2]>(width)?;
        for row in 0..count {
            sample.read_entries(row, &mut entries);
            for &(column, x) in &entries {
                let [sum, squares] = &mut moments[column as usize];
                (*sum, *squares) = (*sum + x, *squares + x * x);
            }
        }
        let variance = |j: usize| moments[j][1] - moments[j][0].powi(2) / count as f64;
        let mut chosen = buffer::collect(0..width)?;
        chosen.sort_unstable_by(|&a, &b| variance(b).total_cmp(&variance(a)).then(a.cmp(&b)));
        chosen.truncate(FITTED.1);
        let mut lines = buffer::filled(u32::MAX, width)?;
        (0..).zip(&chosen).for_each(|(line, &column)| lines[column] = line);

        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..count {
            sample.read_entries(row, &mut entries);
            buffer::reserve(&mut columns, entries.len())?;
            buffer::reserve(&mut values, entries.len())?;
            for &(column, x) in entries.iter().filter(|own| lines[own.0 as usize] != u32::MAX) {
                columns.push(lines[column as usize]);
                values.push(x);
            }
            starts.push(columns.len());
        }
        let rows = SparseRows { starts: &starts, columns: &columns, values: &values };
        let covariance = Covariance { rows, width: chosen.len() };
        let eigen = leading_eigenpairs(&covariance, AXES, EFFORT, 0, context)?;
        let share = eigen.values.iter().sum::<f64>() / (0..width).map(variance).sum::<f64>();
        let message = format!(
            "Measured the rows along the sparse table's {AXES} leading principal axes, which hold \
             {:.0}% of its variance; reduce it yourself for another choice.",
            100.0 * share.min(1.0)
        );
        let axes = buffer::collect(eigen.vectors.t().iter().map(|&x| x as f32))?;
        Ok((Self { lines, axes }, Note::new(NoteCode::Projected, message)))
    }

    /// The coordinates of the rows of a space with the fit's columns. A gap counts as 0.
    pub fn apply(&self, space: &Space, context: &Context) -> Result<ndarray::Array2<f32>> {
        const STEP: usize = 256;
        let mut scores = buffer::matrix::<f32>(space.n_rows(), AXES)?;
        let outs = scores.as_slice_mut().unwrap_or_default().chunks_mut(STEP * AXES);
        let axes = self.axes.as_chunks::<AXES>().0;
        context.map(blocks(space.n_rows(), STEP).zip(outs), |entries, (rows, out)| {
            for (row, out) in rows.zip(out.as_chunks_mut::<AXES>().0) {
                space.read_entries(row, entries);
                vectorized!(_ => for &(column, x) in entries.iter().filter(|own| !own.1.is_nan()) {
                    let line = self.lines.get(column as usize).and_then(|&at| axes.get(at as usize));
                    if let Some(line) = line {
                        (0..AXES).for_each(|axis| out[axis] += x as f32 * line[axis]);
                    }
                });
            }
            Ok(())
        })?;
        Ok(scores)
    }
}
