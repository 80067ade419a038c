//! Eigenvalues without vectors. faer reduces the matrix to a tridiagonal one, but its sweeps take a
//! square root at every step, so ours are used.

use faer::Par;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use ndarray::ArrayView2;

use super::batch::diagonalize;
use super::eigen::scratch;
use super::lanes::{Eight, LANES};
use super::product::{as_faer_mut, claim_packing_buffer};
use crate::Result;
use crate::base::buffer;

/// The eigenvalues alone, from the largest down. Reads the lower triangle.
pub(crate) fn symmetric_eigenvalues(matrix: ArrayView2<f64>) -> Result<Vec<f64>> {
    claim_packing_buffer()?;
    let size = matrix.nrows();
    let mut reduced = buffer::matrix::<f64>(size, size)?;
    reduced.assign(&matrix.t());
    // Sweeps square the entries, so those are brought near 1.
    let lower = (0..size).flat_map(|i| matrix.row(i).into_iter().take(i + 1));
    let unit = lower.fold(f64::MIN_POSITIVE, |most, x| if x.abs() > most { x.abs() } else { most });
    reduced *= 1.0 / unit;
    let mut reflectors = buffer::matrix(1, size.saturating_sub(1))?;
    let mut scratch = scratch(tridiag_in_place_scratch::<f64>(size, Par::Seq, Default::default()))?;
    tridiag_in_place(
        as_faer_mut(reduced.view_mut().reversed_axes()),
        as_faer_mut(reflectors.view_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    );
    let beside = |i: usize| reduced.get((i, i + 1)).map_or(0.0, |x| x * x);
    let mut diagonal = buffer::collect(reduced.diag().iter().map(|&x| Eight([x; LANES])))?;
    diagonalize(
        &mut diagonal,
        &mut buffer::collect((0..size).map(|i| Eight([beside(i); LANES])))?,
    )?;
    let mut values = buffer::collect(diagonal.iter().map(|value| value.0[0] * unit))?;
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    Ok(values)
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::kernels::linalg::{batch_eigenvalues, symmetric_eigen};

    #[test]
    fn values_are_those_of_the_full_problem() {
        let mut random = seeded(0, 0);
        for (size, rank, fall) in
            [(1, 1, 1.0), (2, 2, 1.0), (9, 0, 1.0), (40, 3, 1.0), (70, 70, 0.5), (200, 300, 1.0f64)]
        {
            let factor = Array2::from_shape_fn((size, rank), |(_, j)| {
                (random.random::<f64>() - 0.5) * fall.powi(j as i32)
            });
            let path = Array2::from_shape_fn((size, size), |(i, j)| f64::from(i.abs_diff(j) == 1));
            for matrix in [factor.dot(&factor.t()), path, Array2::eye(size)] {
                let expected = symmetric_eigen(matrix.view()).unwrap().values;
                for unit in [1.0, 1e-200, 1e200] {
                    let found = symmetric_eigenvalues((&matrix * unit).view()).unwrap();
                    let is_close =
                        |(a, b): (&f64, &f64)| (a / unit - b).abs() <= 1e-13 * expected[0];
                    assert!(found.iter().zip(&expected).all(is_close), "{size} {found:?}");
                }
            }
        }
    }

    #[test]
    fn a_batch_gives_the_values_of_each_matrix() {
        let mut random = seeded(1, 0);
        for size in [1, 2, 3, 8, 17, 70] {
            let of_lane = |lane: usize| {
                let rank = [0, 1, 2, size / 2, size, size, 3 * size, size][lane];
                let factor = Array2::from_shape_fn((size, rank), |(i, j)| match lane {
                    5 => (random.random::<f64>() - 0.5) * 0.5f64.powi(j as i32),
                    7 => f64::from(i == j),
                    _ => random.random::<f64>() - 0.5,
                });
                factor.dot(&factor.t()) / size as f64
            };
            let matrices: [_; LANES] = std::array::from_fn(of_lane);
            let places = (0..size).flat_map(|i| (0..=i).map(move |j| (i, j)));
            let mut lower =
                Vec::from_iter(places.map(|at| Eight(matrices.each_ref().map(|m| m[at]))));
            let found = batch_eigenvalues(&mut lower, size, &crate::Context::new()).unwrap();
            for (lane, matrix) in matrices.iter().enumerate() {
                let expected = symmetric_eigen(matrix.view()).unwrap().values;
                assert!(found.iter().zip(expected).all(|(a, b)| (a.0[lane] - b).abs() < 1e-13));
            }
        }
    }

    #[test]
    fn nan_is_an_error() {
        assert!(symmetric_eigenvalues(Array2::from_elem((3, 3), f64::NAN).view()).is_err());
    }
}
