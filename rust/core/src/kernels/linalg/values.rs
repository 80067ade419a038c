//! Eigenvalues without vectors. faer reduces the matrix to a tridiagonal one, but its sweeps take a
//! square root at every step, so those are done here.

use faer::Par;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use ndarray::ArrayView2;

use super::eigen::{not_converged, scratch};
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
    let mut values = buffer::collect(reduced.diag().iter().copied())?;
    let mut squares =
        buffer::collect((0..size).map(|i| reduced.get((i, i + 1)).map_or(0.0, |x| x * x)))?;
    if !diagonalize(&mut values, &mut squares) {
        return Err(not_converged());
    }
    values.iter_mut().for_each(|value| *value *= unit);
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    Ok(values)
}

/// `squares` are those of the entries beside the diagonal, and a last zero. False if it fails.
fn diagonalize(diagonal: &mut [f64], squares: &mut [f64]) -> bool {
    const SWEEPS_EACH: usize = 30;
    const NEGLIGIBLE: f64 = f64::EPSILON * f64::EPSILON;
    let mut first = 0;
    for _ in 0..=SWEEPS_EACH * diagonal.len() {
        match squares[first..].iter().position(|&square| square <= NEGLIGIBLE) {
            None => break,
            Some(0) => first += 1,
            Some(len) => {
                sweep(&mut diagonal[first..=first + len], &mut squares[first..=first + len])
            }
        }
    }
    first == diagonal.len() && diagonal.iter().all(|value| value.is_finite())
}

/// One QL step with Wilkinson's shift, in the rational form of Pal, Walker and Kahan.
fn sweep(diagonal: &mut [f64], squares: &mut [f64]) {
    let (last, beside) = (diagonal.len() - 1, squares[0].sqrt());
    let tilt = (diagonal[1] - diagonal[0]) / (2.0 * beside);
    let shift = diagonal[0] - beside / (tilt + (tilt * tilt + 1.0).sqrt().copysign(tilt));
    // The rotation's cosine and sine are kept squared, and so is the pivot.
    let (mut cosine, mut sine, mut carried) = (1.0, 0.0, diagonal[last] - shift);
    let mut pivot = carried * carried;
    for i in (0..last).rev() {
        let (length, cosine_before, before) = (pivot + squares[i], cosine, carried);
        squares[i + 1] = sine * length;
        (cosine, sine) = (pivot / length, squares[i] / length);
        carried = cosine * (diagonal[i] - shift) - sine * before;
        diagonal[i + 1] = before + (diagonal[i] - carried);
        pivot = if pivot > 1e-280 {
            carried * carried * (length / pivot)
        } else {
            cosine_before * squares[i]
        };
    }
    (squares[0], diagonal[0]) = (sine * pivot, shift + carried);
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::kernels::linalg::symmetric_eigen;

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
    fn nan_is_an_error() {
        assert!(symmetric_eigenvalues(Array2::from_elem((3, 3), f64::NAN).view()).is_err());
    }
}
