//! The loss of a tile, from its residual.

use std::f64::consts::LN_2;

use super::NmfLoss;
use super::cells::{Cells, Components, Room, least_prediction};
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{Select, Simd, SimdBase, SimdFloat, splat, sum_pairs};
use crate::kernels::panels::{log2, padded};
use crate::{Float, Result};

impl<F: Float> Cells<'_, F> {
    /// The loss over the cells that are there.
    pub(super) fn loss(
        &self,
        loss: NmfLoss,
        weights: &[F],
        components: &Components<F>,
        Room { rows: by_row, cells }: &mut Room<F>,
    ) -> Result<f64> {
        let predicted = &*self.predict(weights, &components.operand, by_row, cells)?;
        let total = match self {
            Self::Columns(lines, _) => stored_loss::<F, false>(loss, (lines, predicted)),
            Self::Rows(rows) => {
                let lines = predicted.chunks_exact(padded::<F>(rows.n_columns())).enumerate();
                let pairs = lines.map(|(i, line)| (rows.row(i), &line[..rows.n_columns()]));
                pairs.map(|pair| stored_loss::<F, false>(loss, pair)).sum()
            }
            Self::Sparse(rows) => {
                let pairs = rows.values.chunks(1024).zip(predicted.chunks(1024));
                let stored: f64 = pairs.map(|pair| stored_loss::<F, true>(loss, pair)).sum();
                let zeros =
                    (0..rows.n_rows()).map(|i| loss_of_zeros(loss, by_row.row(i), components));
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
