//! Correlations between columns, and what their inverse tells. Matrices have a few hundred rows at most.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use ndarray::{Array2, ArrayView2};

use super::eigen::not_converged;
use super::gram::add_row_products;
use super::lanes::LANES;
use crate::Result;
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::panels::Panel;

/// The sum of `term` over `values`, with the same bits under every instruction set.
#[inline(always)]
pub(crate) fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let ((chunks, rest), mut sums) = (values.as_chunks::<16>(), [0.0; 16]);
    for chunk in chunks {
        sums.iter_mut().zip(chunk).for_each(|(sum, &x)| *sum += term(x));
    }
    sums.into_iter().chain(rest.iter().map(|&x| term(x))).sum()
}

/// Brings `values` to mean 0 and variance 1, or to 0 if they are equal. Returns their mean and
/// standard deviation.
pub(crate) fn standardize(values: &mut [f64]) -> (f64, f64) {
    vectorized!(_ => {
        let count = values.len() as f64;
        let mean = values[0] + sum_of(values, |x| x - values[0]) / count;
        let deviation = (sum_of(values, |x| (x - mean) * (x - mean)) / count).sqrt();
        let factor = if deviation > 1e-150 { deviation.recip() } else { 0.0 };
        values.iter_mut().for_each(|x| *x = (*x - mean) * factor);
        (mean, deviation)
    })
}

/// `columns` has a row for each standardised column.
pub(crate) fn correlations(columns: ArrayView2<f64>) -> Result<Array2<f64>> {
    let (size, count) = columns.dim();
    let mut matrix = buffer::matrix::<f64>(size, size)?;
    add_row_products(matrix.view_mut(), columns)?;
    for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        matrix[(i, j)] /= count as f64;
        matrix[(j, i)] = matrix[(i, j)];
    }
    Ok(matrix)
}

/// The columns in groups that so many rows can regress on each other. Each group is spread over the
/// table, with no period that a pattern of the columns could share.
pub(crate) fn interleaved_groups(n_columns: usize, n_rows: usize) -> Vec<Vec<usize>> {
    const MOST: usize = 128;
    let n_groups = n_columns.div_ceil((n_rows / 3).clamp(1, MOST));
    let mut groups = vec![Vec::new(); n_groups];
    for j in 0..n_columns {
        groups[(j + mix((j / n_groups) as u64) as usize % n_groups) % n_groups].push(j);
    }
    groups
}

/// The inverse of a correlation matrix that has `ridge` added to its diagonal.
pub(crate) struct Precision {
    pub matrix: Array2<f64>,
    /// The log of the determinant before inversion. It falls as the columns grow more related.
    pub log_determinant: f64,
}

impl Precision {
    /// By the sweep operator (Goodnight 1979, The American Statistician 33, 149) on each column in turn.
    pub fn of(correlations: ArrayView2<f64>, ridge: f64) -> Result<Self> {
        let (size, mut log_determinant) = (correlations.nrows(), 0.0);
        let entry = |i: usize, j: usize| correlations[(i, j)] + if i == j { ridge } else { 0.0 };
        let mut swept = Panel::<f64>::from_fn(size, size, entry)?;
        let stride = swept.stride();
        let mut column = buffer::zeros::<f64>(stride)?;
        for k in 0..size {
            // Only the lower triangle is kept up, and a little more to fill the last vector of a row.
            column[..size]
                .iter_mut()
                .enumerate()
                .for_each(|(j, x)| *x = swept.row(j.max(k))[j.min(k)]);
            let pivot = Some(column[k]).filter(|&pivot| pivot > 0.0).ok_or_else(not_converged)?;
            let (inverse, runs) = (pivot.recip(), column.as_chunks::<LANES>().0);
            vectorized!(simd => for (i, row) in swept.values_mut().chunks_exact_mut(stride).enumerate() {
                let factor = -column[i] * inverse;
                for (own, run) in row.as_chunks_mut().0.iter_mut().zip(&runs[..=i / LANES]) {
                    let sum = f64x8::load_array_ref(simd, run).mul_add(factor, f64x8::load_array_ref(simd, own));
                    *own = sum.to_array();
                }
            });
            (0..size).for_each(|j| swept.row_mut(j.max(k))[j.min(k)] = column[j] * inverse);
            swept.row_mut(k)[k] = -inverse;
            log_determinant += libm::log(pivot);
        }
        let mut matrix = buffer::matrix(size, size)?;
        matrix.indexed_iter_mut().for_each(|((i, j), x)| *x = -swept.row(i.max(j))[i.min(j)]);
        Ok(Self { matrix, log_determinant })
    }

    /// Each column's uniqueness: the share of its variance that a regression on the others leaves,
    /// corrected for the fit to `n_rows` rows, which must outnumber the columns.
    pub fn uniquenesses(&self, n_rows: usize) -> Vec<f64> {
        let freedom = (n_rows + 1 - self.matrix.nrows()) as f64 / n_rows as f64;
        self.matrix.diag().iter().map(|precision| (precision * freedom).recip()).collect()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_precision_is_the_inverse() {
        let columns = Array2::from_shape_fn((37, 90), |(i, j)| ((i * j * j + i) as f64).sin());
        let matrix = correlations(columns.view()).unwrap();
        let (precision, unit) =
            (Precision::of(matrix.view(), 0.1).unwrap().matrix, Array2::<f64>::eye(37));
        assert!((precision.dot(&(matrix + 0.1 * &unit)) - unit).iter().all(|x| x.abs() < 1e-12));
    }

    #[test]
    fn two_columns_leave_one_less_the_square_of_their_correlation() {
        let mut columns = array![[1.0, 2.0, 3.0, 4.0], [1.0, 3.0, 2.0, 4.0]];
        for column in columns.as_slice_mut().unwrap().chunks_mut(4) {
            assert!((standardize(column).1 - 1.25f64.sqrt()).abs() < 1e-12);
        }
        let matrix = correlations(columns.view()).unwrap();
        assert!((matrix[(0, 1)] - 0.8).abs() < 1e-12);
        let precision = Precision::of(matrix.view(), 0.0).unwrap();
        assert!((precision.log_determinant - 0.36f64.ln()).abs() < 1e-12);
        assert!((precision.uniquenesses(4)[0] - 0.36 / 0.75).abs() < 1e-12);
    }
}
