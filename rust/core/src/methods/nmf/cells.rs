//! A tile of the matrix against the factors. Weights and numerators have a row of lanes per component.

use super::source::Source;
use super::weights::by_component;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::by_precision;
use crate::kernels::panels::{
    Panel, Strided, TILE, Write, cross_product, multiply, padded, row_products, transpose,
};
use crate::kernels::sparse::SparseRows;
use crate::{Context, Float, Result};

/// The components in the forms that a pass needs.
pub(super) struct Components<F> {
    /// As [`Source::operand`] gives them.
    pub operand: Panel<F>,
    pub gram: Panel<f64>,
    pub totals: Vec<f64>,
}

impl<F: Float> Components<F> {
    pub fn new(tall: &Panel<f64>, source: &Source<F>, context: &Context) -> Result<Self> {
        let (gram, totals) = (cross_product(tall, tall, context)?, tall.column_sums()?);
        Ok(Self { operand: source.operand(tall)?, gram, totals })
    }
}

/// A worker's scratch.
pub(super) struct Room<F> {
    /// A tile of weights or numerators, row by row as sparse cells need it.
    pub rows: Panel<F>,
    /// A value per cell.
    pub cells: Vec<F>,
}

impl<F: Float> Room<F> {
    pub fn new(source: &Source<F>, rank: usize) -> Result<Self> {
        let rows = Panel::zeros(if source.is_dense() { 0 } else { TILE }, rank)?;
        Ok(Self { rows, cells: Vec::new() })
    }
}

/// Predictions below this would make a ratio overflow.
#[inline(always)]
pub(super) fn least_prediction<F: Float>() -> F {
    F::of(by_precision::<F, _>(1e-22, 1e-200))
}

/// Up to a tile of rows. Vectors run along whichever side of a dense tile is the longer.
#[derive(Clone, Copy)]
pub(crate) enum Cells<'a, F> {
    Rows(Strided<'a, F>),
    /// A row of lanes per column, and the halves of what to fetch meanwhile.
    Columns(&'a [F], [&'a [F]; 2]),
    Sparse(SparseRows<'a, F>),
}

impl<'a, F: Float> Cells<'a, F> {
    /// The cells times the `operand`. Lanes past the last row are unspecified, but finite.
    pub(super) fn project(&self, out: &mut [F], operand: &Panel<F>, by_row: &mut Panel<F>) {
        match *self {
            Self::Rows(rows) => {
                let rows = rows.fetching(rows.following_half(0));
                row_products((out, TILE), Write::Replace, operand.view(), rows);
            }
            Self::Columns(lines, ahead) => {
                let lines = by_component(lines).fetching(ahead[0]);
                multiply((out, TILE), Write::Replace, operand.view(), lines);
            }
            Self::Sparse(rows) => {
                rows.multiply(by_row.values_mut(), operand);
                transpose(out, TILE, by_row.view());
            }
        }
    }

    /// Adds the cells times the `weights` to sums that are shaped like an operand.
    pub(super) fn accumulate(&self, sums: &mut Panel<F>, weights: &[F], by_row: &mut Panel<F>) {
        let (stride, weights) = (sums.stride(), by_component(weights));
        match *self {
            Self::Rows(rows) => {
                let weights = weights.columns(0..rows.n_rows());
                let rows = rows.fetching(rows.following_half(1));
                multiply((sums.values_mut(), stride), Write::Add, weights, rows);
            }
            Self::Columns(lines, ahead) => {
                let lines = by_component(lines).fetching(ahead[1]);
                row_products((sums.values_mut(), stride), Write::Add, weights, lines);
            }
            Self::Sparse(rows) => {
                transpose(by_row.values_mut(), stride, weights);
                rows.add_transposed_product(sums, by_row);
            }
        }
    }

    /// Room for a value per stored cell.
    pub(super) fn room<'s>(&self, buffer: &'s mut Vec<F>) -> Result<&'s mut [F]> {
        let len = match self {
            Self::Rows(rows) => rows.n_rows() * padded::<F>(rows.n_columns()),
            Self::Columns(lines, _) => lines.len(),
            Self::Sparse(rows) => rows.values.len(),
        };
        buffer::scratch(buffer, len)
    }

    /// What the factors give for each stored cell. Sparse cells leave the weights in `by_row`.
    pub(super) fn predict<'s>(
        &self,
        weights: &[F],
        operand: &Panel<F>,
        by_row: &mut Panel<F>,
        buffer: &'s mut Vec<F>,
    ) -> Result<&'s mut [F]> {
        let (out, weights, stride) = (self.room(buffer)?, by_component(weights), operand.stride());
        match *self {
            Self::Rows(rows) => {
                let weights = weights.t().rows(0..rows.n_rows()).fetching(rows.following_half(0));
                multiply((out, stride), Write::Replace, weights, operand.view());
            }
            Self::Columns(..) => multiply((out, TILE), Write::Replace, operand.view().t(), weights),
            Self::Sparse(rows) => {
                transpose(by_row.values_mut(), stride, weights);
                rows.sample_product(out, by_row, operand);
            }
        }
        Ok(out)
    }

    /// These cells, with the `predicted` values in place of missing ones.
    pub(super) fn filled(&self, predicted: &'a mut [F]) -> Self {
        self.combined(predicted, |x, p| if x.is_nan() { p } else { x })
    }

    /// Each cell over its prediction, and 1 for a missing one.
    pub(super) fn ratios(&self, predicted: &'a mut [F]) -> Self {
        self.combined(predicted, |x, p| {
            let p = if p > least_prediction() { p } else { least_prediction() };
            (if x.is_nan() { p } else { x }) / p
        })
    }

    fn combined(&self, predicted: &'a mut [F], combine: impl Fn(F, F) -> F) -> Self {
        let apply = |cells: &[F], predicted: &mut [F]| {
            vectorized!(_ => for (p, &x) in predicted.iter_mut().zip(cells) { *p = combine(x, *p) });
        };
        match *self {
            Self::Rows(rows) => {
                let stride = padded::<F>(rows.n_columns());
                let lines = predicted.chunks_exact_mut(stride).enumerate();
                lines.for_each(|(i, line)| apply(rows.row(i), line));
                Self::Rows(Strided::new(predicted, (rows.n_rows(), rows.n_columns()), stride))
            }
            Self::Columns(lines, ahead) => {
                apply(lines, predicted);
                Self::Columns(predicted, ahead)
            }
            Self::Sparse(rows) => {
                apply(rows.values, predicted);
                Self::Sparse(SparseRows { values: predicted, ..rows })
            }
        }
    }
}
