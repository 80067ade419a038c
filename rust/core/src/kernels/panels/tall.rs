//! Products of tall panels, on threads and open to cancellation.

use super::{Panel, Strided, TILE, Write, multiply, stripe_rows};
use crate::base::parallel::blocks;
use crate::{Context, Float, Result};

/// Multiply-adds of a product in a nanosecond, roughly.
const SPEED: usize = 32;

/// `leftᵀ · right`.
pub(crate) fn cross_product<F: Float>(
    left: &Panel<F>,
    right: &Panel<F>,
    context: &Context,
) -> Result<Panel<f64>> {
    let (n_rows, row_work) = (left.n_rows(), left.n_columns() * right.n_columns());
    let mut total = Panel::zeros(left.n_columns(), right.n_columns())?;
    context.for_work(n_rows * row_work / SPEED).merge_in_order(
        blocks(n_rows, stripe_rows(n_rows, row_work)),
        || Ok(()),
        |(), stripe| {
            let mut part = Panel::<F>::zeros(left.n_columns(), right.n_columns())?;
            let (left_rows, right_rows) =
                (left.view().rows(stripe.clone()), right.view().rows(stripe));
            for rows in blocks(left_rows.n_rows(), 2 * TILE) {
                let (a, b) = (left_rows.rows(rows.clone()).t(), right_rows.rows(rows));
                multiply((part.values_mut(), right.stride()), Write::Add, a, b);
            }
            Ok(part)
        },
        |part| total.add(&part),
    )?;
    Ok(total)
}

/// `out = left · right`.
pub(crate) fn tall_product<F: Float>(
    out: &mut Panel<F>,
    left: Strided<F>,
    right: &Panel<F>,
    context: &Context,
) -> Result<()> {
    let (n_rows, row_work) = (left.n_rows(), right.n_rows() * right.n_columns());
    let (step, stride) = (stripe_rows(n_rows, row_work), out.stride());
    let stripes = blocks(n_rows, step).zip(out.values_mut().chunks_mut(step * stride));
    context.for_work(n_rows * row_work / SPEED).for_each(stripes, |(rows, out)| {
        multiply((out, stride), Write::Replace, left.rows(rows), right.view());
        Ok(())
    })
}
