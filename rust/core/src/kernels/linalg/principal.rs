//! The principal axes of a block of rows.

use ndarray::{ArrayView2, s};

use super::{Eigen, add_row_products, set_product, symmetric_eigen};
use crate::Result;
use crate::base::buffer;

/// All the sums of squares, and from one to `most` leading axes, without those of round-off alone.
/// `columns` has a row for each centred column. The smaller of its sides is a few hundred at most.
pub(crate) fn principal_axes(columns: ArrayView2<f64>, most: usize) -> Result<Eigen> {
    // A wide table has the same spectrum from its other, smaller side.
    let is_wide = columns.nrows() > columns.ncols();
    let side = columns.nrows().min(columns.ncols());
    let mut products = buffer::matrix(side, side)?;
    if is_wide {
        set_product(products.view_mut(), columns.t(), columns)?;
    } else {
        add_row_products(products.view_mut(), columns)?;
    }
    let Eigen { values, vectors } = symmetric_eigen(products.view())?;
    let kept = values.iter().take(most).filter(|&&value| value > 1e-12 * values[0]).count();
    let vectors = vectors.slice_move(s![..kept.max(1), ..]);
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
