//! The variance along the principal axes of a set of rows.

use ndarray::{Array2, Axis};

use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::parallel::blocks;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::linalg::{add_product, set_product, symmetric_eigenvalues};
use crate::{Context, Result};

/// The largest eigenproblem, which cannot be interrupted.
pub(super) const MAX_AXES: usize = 1024;

pub(super) fn check_coordinates(metric: Metric) -> Result<()> {
    ensure_input!(
        metric != Metric::Precomputed,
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

/// Eigenvalues as shares of the largest, from 1 down. Zeros if there is no variance.
fn relative_eigenvalues(products: &Array2<f64>) -> Result<Vec<f64>> {
    let mut values = symmetric_eigenvalues(products.view())?;
    let largest = values[0].max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value = (*value / largest).max(0.0));
    Ok(values)
}

/// How many axes hold more than `threshold` times the variance of the first.
pub(super) fn count_axes(spectrum: &[f64], threshold: f64) -> usize {
    spectrum.partition_point(|&share| share > threshold)
}

/// The spectrum of a few rows.
pub(super) fn of_patch(space: &Space, rows: Vec<usize>, context: &Context) -> Result<Vec<f64>> {
    const STRIP: usize = 256;
    let mut patch = space.select_rows(rows).to_array::<f64>(&context.for_work(0))?;
    patch -= &(patch.sum_axis(Axis(0)) / patch.nrows() as f64);
    patch /= patch.fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most));
    // The products of the rows and of the columns have the same spectrum, so the smaller is used.
    let tall = if patch.nrows() < patch.ncols() { patch.t() } else { patch.view() };
    let mut products = buffer::matrix(tall.ncols(), tall.ncols())?;
    for strip in tall.axis_chunks_iter(Axis(0), STRIP) {
        context.check()?;
        add_product(products.view_mut(), strip.t(), strip)?;
    }
    relative_eigenvalues(&products)
}

/// The spectrum of many rows, read a block at a time. `shift` is near their mean.
pub(super) fn of_all(space: &Space, shift: &[f64], context: &Context) -> Result<Vec<f64>> {
    const PARTS: usize = 8;
    const BLOCK_ROWS: usize = 256;
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    let stage = context.stage("finding principal axes", n_rows);
    let parts =
        context.map(blocks(n_rows, n_rows.div_ceil(PARTS).max(BLOCK_ROWS)), |(), part| {
            let (mut products, mut sums) =
                (buffer::matrix::<f64>(width, width)?, buffer::matrix::<f64>(1, width)?);
            let mut staged = buffer::matrix::<f64>(BLOCK_ROWS, width)?;
            for rows in blocks(part.len(), BLOCK_ROWS) {
                let mut block = staged.slice_axis_mut(Axis(0), (0..rows.len()).into());
                space.read_rows(part.start + rows.start, block.as_slice_mut().unwrap_or_default());
                block -= &ndarray::aview1(shift);
                sums += &block.sum_axis(Axis(0));
                add_product(products.view_mut(), block.t(), block.view())?;
                stage.advance(rows.len())?;
            }
            Ok((products, sums))
        })?;
    let (mut products, mut sums) = (buffer::matrix(width, width)?, buffer::matrix(1, width)?);
    parts.iter().for_each(|part| sums += &part.1);
    set_product(products.view_mut(), sums.t(), (&sums / -(n_rows as f64)).view())?;
    parts.iter().for_each(|part| products += &part.0);
    relative_eigenvalues(&products)
}
