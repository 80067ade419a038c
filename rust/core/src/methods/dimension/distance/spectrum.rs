//! The variance along the principal axes of a set of rows.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis};

use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::kernels::geometry::{ColumnSums, Metric, Space, patch_spectra, row_products};
use crate::kernels::linalg::symmetric_eigenvalues;
use crate::measure::Neighborhoods;
use crate::{Context, Result};

/// The largest eigenproblem. Its cost grows with the cube.
pub(super) const MAX_AXES: usize = 1024;

pub(super) fn check_coordinates(metric: Metric) -> Result<()> {
    ensure_input!(
        !metric.is_matrix(),
        "principal axes need coordinates, which a distance matrix lacks; pass the table itself, \
         or use a method that rests on neighbours' distances"
    );
    Ok(())
}

pub(super) fn check_patch(space: &Space, k: usize) -> Result<()> {
    ensure_option!(
        k < MAX_AXES || space.n_columns() <= MAX_AXES,
        "n_neighbors",
        "must be at most {} for local PCA of a table this wide, not {k}",
        MAX_AXES - 1
    );
    Ok(())
}

/// Turns variances, from the largest down, into shares of the first. Zeros stay zeros.
fn make_relative(values: &mut [f64]) {
    let largest = values[0].max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value = (*value / largest).max(0.0));
}

fn relative_eigenvalues(products: ArrayView2<f64>, context: &Context) -> Result<Vec<f64>> {
    let mut values = symmetric_eigenvalues(products, context)?;
    make_relative(&mut values);
    Ok(values)
}

/// How many of the leading axes hold more than `threshold`, which for shares is one of the first's.
pub(crate) fn count_axes<'s>(spectrum: impl IntoIterator<Item = &'s f64>, threshold: f64) -> usize {
    spectrum.into_iter().take_while(|&&share| share > threshold).count()
}

/// The spectrum of each of some queries together with its neighbours.
pub(super) fn of_neighborhoods(
    space: &Space,
    found: &Neighborhoods,
    queries: Range<usize>,
    context: &Context,
) -> Result<Array2<f64>> {
    let rows_of = |patch: usize, rows: &mut [usize]| {
        rows[0] = found.queries[queries.start + patch];
        rows[1..].copy_from_slice(found.nearest.list(queries.start + patch).1);
    };
    let shape = (queries.len(), found.k() + 1);
    let mut spectra = patch_spectra(space, shape, &rows_of, usize::MAX, context)?.0;
    let side = spectra.ncols();
    spectra.as_slice_mut().unwrap_or_default().chunks_mut(side).for_each(make_relative);
    Ok(spectra)
}

/// How to take the axes of a whole table.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// Rows with a greater squared length are left out.
    pub reach: f64,
    /// Whether columns, which then have a robust spread of 1, are brought to one variance. Unlike
    /// that spread, a variance comes from all rows, so no sample shows in the answer.
    pub is_standardized: bool,
}

impl Terms {
    /// What to multiply a column with this variance by.
    fn factor(self, variance: f64) -> f64 {
        /// A column that is nearly always the same is not enlarged into an axis.
        const LEAST_DEVIATION: f64 = 1.0 / 8.0;
        if self.is_standardized { 1.0 / variance.max(LEAST_DEVIATION.powi(2)).sqrt() } else { 1.0 }
    }
}

/// The spectrum of no more rows than columns, all within reach, from the products of the rows.
pub(super) fn of_few(space: &Space, terms: Terms, context: &Context) -> Result<Vec<f64>> {
    let mut rows = space.to_array::<f64>(&context.on_one_thread())?;
    rows -= &(rows.sum_axis(Axis(0)) / rows.nrows() as f64);
    if terms.is_standardized {
        let squares = rows.fold_axis(Axis(0), 0.0, |sum, x| sum + x * x);
        rows *= &squares.mapv(|sum| terms.factor(sum / space.n_rows() as f64));
    }
    relative_eigenvalues(row_products(rows.view(), context)?.view(), context)
}

/// The spectrum of the rows within reach, and their number.
pub(super) fn of_many(space: &Space, terms: Terms, context: &Context) -> Result<(Vec<f64>, usize)> {
    // Coordinates are centred on the median, except under an angular metric.
    let mut shift = buffer::zeros(space.n_columns())?;
    if space.metric().is_angular() {
        space.read_row(0, &mut shift);
    }
    let sums = ColumnSums::of(space, &shift, terms.reach, context)?;
    let (kept, mut products) = (sums.count, sums.centred(&shift).products);
    let factors = products.diag().mapv(|squares| terms.factor(squares / kept));
    for (mut line, factor) in products.rows_mut().into_iter().zip(&factors) {
        line.zip_mut_with(&factors, |product, other| *product *= factor * other);
    }
    Ok((relative_eigenvalues(products.view(), context)?, kept as usize))
}
