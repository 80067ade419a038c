//! A tile of the matrix, dense or sparse, against the factors.

use std::f64::consts::LN_2;

use super::NmfLoss;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{
    Select, Simd, SimdBase, SimdFloat, by_precision, splat, sum_pairs,
};
use crate::kernels::panels::{Panel, Strided, Write, cross_product, log2, multiply, padded};
use crate::kernels::sparse::SparseRows;
use crate::{Context, Float, Result};

/// The components in the forms that a pass needs.
pub(super) struct Components<F> {
    /// A row per column of the matrix.
    pub tall: Panel<F>,
    /// A row per component, if dense tiles are to be predicted.
    wide: Option<Panel<F>>,
    pub gram: Panel<f64>,
    pub totals: Vec<f64>,
}

impl<F: Float> Components<F> {
    pub fn new(tall: &Panel<f64>, predicts_dense: bool, context: &Context) -> Result<Self> {
        let (gram, totals) = (cross_product(tall, tall, context)?, tall.column_sums()?);
        let tall = tall.converted()?;
        let wide = predicts_dense.then(|| tall.transposed()).transpose()?;
        Ok(Self { tall, wide, gram, totals })
    }
}

/// Predictions below this would make a ratio overflow.
#[inline(always)]
fn least_prediction<F: Float>() -> F {
    F::of(by_precision::<F, _>(1e-22, 1e-200))
}

/// Up to a tile of rows.
#[derive(Clone, Copy)]
pub(crate) enum Cells<'a, F> {
    Dense(Strided<'a, F>),
    Sparse(SparseRows<'a, F>),
}

impl<'a, F: Float> Cells<'a, F> {
    pub(super) fn n_rows(&self) -> usize {
        match self {
            Self::Dense(rows) => rows.n_rows(),
            Self::Sparse(rows) => rows.n_rows(),
        }
    }

    /// `out = self · right`, in rows padded like those of `right`.
    pub(super) fn project(&self, out: &mut [F], right: &Panel<F>) {
        match self {
            Self::Dense(rows) => {
                let rows = rows.fetching(rows.following(0));
                multiply((out, right.stride()), Write::Replace, rows, right.view());
            }
            Self::Sparse(rows) => rows.multiply(out, right),
        }
    }

    /// Adds `selfᵀ · weights` to sums that have a row per column if sparse, and per component if dense.
    pub(super) fn accumulate(&self, sums: &mut Panel<F>, weights: &Panel<F>) {
        match self {
            Self::Dense(rows) => {
                let (stride, weights) = (sums.stride(), weights.view().rows(0..rows.n_rows()));
                let rows = rows.fetching(rows.following(1));
                multiply((sums.values_mut(), stride), Write::Add, weights.t(), rows);
            }
            Self::Sparse(rows) => rows.add_transposed_product(sums, weights),
        }
    }

    /// Room for a value per stored cell.
    pub(super) fn room<'s>(&self, buffer: &'s mut Vec<F>) -> Result<&'s mut [F]> {
        let len = match self {
            Self::Dense(rows) => rows.n_rows() * padded::<F>(rows.n_columns()),
            Self::Sparse(rows) => rows.values.len(),
        };
        buffer::scratch(buffer, len)
    }

    /// What the factors give for each stored cell.
    pub(super) fn predict<'s>(
        &self,
        weights: &Panel<F>,
        components: &Components<F>,
        buffer: &'s mut Vec<F>,
    ) -> Result<&'s mut [F]> {
        let out = self.room(buffer)?;
        match self {
            Self::Dense(rows) => {
                let wide = components.wide.as_ref().expect("components were made for predicting");
                let weights = weights.view().rows(0..rows.n_rows()).fetching(rows.following(0));
                multiply((out, wide.stride()), Write::Replace, weights, wide.view());
            }
            Self::Sparse(rows) => rows.sample_product(out, weights, &components.tall),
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
            Self::Dense(rows) => {
                let stride = padded::<F>(rows.n_columns());
                let lines = predicted.chunks_exact_mut(stride).enumerate();
                lines.for_each(|(i, line)| apply(rows.row(i), line));
                Self::Dense(Strided::new(predicted, (rows.n_rows(), rows.n_columns()), stride))
            }
            Self::Sparse(rows) => {
                apply(rows.values, predicted);
                Self::Sparse(SparseRows { values: predicted, ..rows })
            }
        }
    }

    /// The loss over the cells that are there, from the residual.
    pub(super) fn loss(
        &self,
        loss: NmfLoss,
        weights: &Panel<F>,
        components: &Components<F>,
        buffer: &mut Vec<F>,
    ) -> Result<f64> {
        let predicted = &*self.predict(weights, components, buffer)?;
        let total = match self {
            Self::Dense(rows) => {
                let lines = predicted.chunks_exact(padded::<F>(rows.n_columns())).enumerate();
                let pairs = lines.map(|(i, line)| (rows.row(i), &line[..rows.n_columns()]));
                pairs.map(|pair| stored_loss::<F, false>(loss, pair)).sum()
            }
            Self::Sparse(rows) => {
                let pairs = rows.values.chunks(1024).zip(predicted.chunks(1024));
                let stored: f64 = pairs.map(|pair| stored_loss::<F, true>(loss, pair)).sum();
                let zeros =
                    (0..rows.n_rows()).map(|i| loss_of_zeros(loss, weights.row(i), components));
                stored + zeros.sum::<f64>()
            }
        };
        Ok(total)
    }
}

/// The loss of a row of zeros.
fn loss_of_zeros<F: Float>(loss: NmfLoss, weights: &[F], components: &Components<F>) -> f64 {
    let dot = |other: &[f64]| weights.iter().zip(other).map(|(a, b)| a.wide() * b).sum::<f64>();
    match loss {
        NmfLoss::KullbackLeibler => dot(&components.totals),
        NmfLoss::Frobenius => {
            let used = weights.iter().enumerate().filter(|(_, weight)| weight.wide() > 0.0);
            used.map(|(j, weight)| 0.5 * weight.wide() * dot(components.gram.row(j))).sum()
        }
    }
}

/// The loss of cells given their predictions, or with `BEYOND_ZEROS` its excess over that of zeros.
fn stored_loss<F: Float, const BEYOND_ZEROS: bool>(loss: NmfLoss, pairs: (&[F], &[F])) -> f64 {
    match loss {
        NmfLoss::Frobenius => {
            0.5 * vectorized!(simd => sum_pairs(simd, pairs, #[inline(always)] |x, p| {
                if BEYOND_ZEROS { x * (x - p - p) } else { present(simd, x, (x - p) * (x - p)) }
            }))
        }
        NmfLoss::KullbackLeibler => {
            vectorized!(simd => sum_pairs(simd, pairs, #[inline(always)] |x, p| {
                let ratio = x / p.max(splat(simd, least_prediction::<F>()));
                let [log] = log2::<_, F, 1>(simd, [ratio.max(splat(simd, F::min_positive_value()))]);
                present(simd, x, (x * F::of(LN_2)).mul_add(log, if BEYOND_ZEROS { -x } else { p - x }))
            }))
        }
    }
}

/// `term`, or zero where the cell is missing.
#[inline(always)]
fn present<S: Simd, V: SimdFloat<S, Element: Float>>(simd: S, cell: V, term: V) -> V {
    cell.is_nan().select(V::splat(simd, Float::of(0.0)), term)
}
