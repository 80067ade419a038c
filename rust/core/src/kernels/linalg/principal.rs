//! The principal axes of a block of rows.

use ndarray::ArrayView2;

use super::{Eigen, add_row_products, set_product, symmetric_eigen};
use crate::base::buffer;
use crate::{Context, Result};

/// All the sums of squares, and from one to `most` leading axes, without those of round-off alone.
/// `columns` has a row for each centred column. The smaller of its sides is a few hundred at most.
pub(crate) fn principal_axes(
    columns: ArrayView2<f64>,
    most: usize,
    context: &Context,
) -> Result<Eigen> {
    // A wide table has the same spectrum from its other, smaller side.
    let is_wide = columns.nrows() > columns.ncols();
    let side = columns.nrows().min(columns.ncols());
    let mut products = buffer::matrix(side, side)?;
    add_row_products(products.view_mut(), if is_wide { columns.t() } else { columns.view() })?;
    let kept = |values: &[f64]| {
        values.iter().take(most).filter(|&&x| x > 1e-12 * values[0]).count().max(1)
    };
    let Eigen { values, vectors } = symmetric_eigen(products.view(), &kept, context)?;
    if !is_wide {
        return Ok(Eigen { values, vectors });
    }
    let mut axes = buffer::matrix(vectors.nrows(), columns.nrows())?;
    set_product(axes.view_mut(), vectors.view(), columns.t())?;
    for (mut axis, value) in axes.rows_mut().into_iter().zip(&values) {
        axis /= value.max(f64::MIN_POSITIVE).sqrt();
    }
    Ok(Eigen { values, vectors: axes })
}
