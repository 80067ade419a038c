//! Dense symmetric eigenproblems, by implicit QL steps on the tridiagonal form (Golub and Van Loan,
//! Matrix Computations, section 8.3).

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use ndarray::{Array2, ArrayView2};

use super::batch::{diagonalize, load};
use super::lanes::{Eight, LANES};
use super::tridiagonal::Tridiagonal;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::{Context, Error, Result};

/// An eigenvalue takes about two sweeps, and after so many the matrix must hold a NaN.
pub(super) const SWEEPS_EACH: usize = 30;
/// Eigenvectors are built side by side, in the lanes of so many vectors.
const VECTORS: usize = 4;

/// Eigenvalues from the largest down, and a unit eigenvector in each row of `vectors`.
pub(crate) struct Eigen {
    pub values: Vec<f64>,
    pub vectors: Array2<f64>,
}

/// The eigenvalues alone, from the largest down. Reads the lower triangle.
pub(crate) fn symmetric_eigenvalues(
    matrix: ArrayView2<f64>,
    context: &Context,
) -> Result<Vec<f64>> {
    let Tridiagonal { unit, diagonal, beside, .. } = Tridiagonal::of(matrix, context)?;
    let mut diagonal = buffer::collect(diagonal.iter().map(|&x| Eight([x; LANES])))?;
    let mut squares = buffer::collect(beside.iter().map(|x| Eight([x * x; LANES])))?;
    diagonalize(&mut diagonal, &mut squares)?;
    let mut values = buffer::collect(diagonal.iter().map(|value| value.0[0] * unit))?;
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    Ok(values)
}

/// All eigenvalues, and the vectors of as many leading ones as are `wanted` in view of those.
/// Reads the lower triangle.
pub(crate) fn symmetric_eigen(
    matrix: ArrayView2<f64>,
    wanted: &dyn Fn(&[f64]) -> usize,
    context: &Context,
) -> Result<Eigen> {
    let Tridiagonal { unit, mut diagonal, mut beside, normals } = Tridiagonal::of(matrix, context)?;
    let (size, rotations) = (diagonal.len(), rotate(&mut diagonal, &mut beside, context)?);
    let mut order = buffer::collect(0..size)?;
    order.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
    let values = buffer::collect(order.iter().map(|&i| diagonal[i] * unit))?;
    let mut vectors = buffer::matrix(wanted(&values), size)?;
    // The steps are undone on unit vectors, from the last, so the cost is that of the wanted ones.
    for own in blocks(vectors.nrows(), VECTORS * LANES) {
        context.check()?;
        let mut room = buffer::zeros::<[Eight; VECTORS]>(size)?;
        for (lane, &i) in order[own.clone()].iter().enumerate() {
            room[i][lane / LANES].0[lane % LANES] = 1.0;
        }
        vectorized!(simd => undo(simd, &rotations, &normals, &mut room));
        let entries: &[[f64; VECTORS * LANES]] = bytemuck::cast_slice(&room);
        for (lane, k) in own.enumerate() {
            // Round-off could choose the sign, so it is that of a sum which no symmetry cancels.
            let terms = entries.iter().zip(1..).map(|(x, j)| x[lane] / (f64::from(j) + 0.37));
            let sign = terms.sum::<f64>().signum();
            vectors.row_mut(k).iter_mut().zip(entries).for_each(|(to, x)| *to = sign * x[lane]);
        }
    }
    Ok(Eigen { values, vectors })
}

/// A plane rotation of the coordinates `first` and `first + 1`.
struct Rotation {
    first: usize,
    cosine: f64,
    sine: f64,
}

/// Leaves the eigenvalues on the `diagonal`, in no order, and returns the rotations that did it.
fn rotate(diagonal: &mut [f64], beside: &mut [f64], context: &Context) -> Result<Vec<Rotation>> {
    let (size, mut rotations) = (diagonal.len(), Vec::new());
    let (mut top, mut sweeps) = (0, 0);
    while top < size {
        // An entry that is lost in rounding beside its neighbours on the diagonal would never shrink.
        let size_at = |i: usize| 0.25 + diagonal[i].abs() + diagonal[i + 1].abs();
        let is_negligible = |&i: &usize| beside[i].abs() <= f64::EPSILON * size_at(i);
        let end = (top..size - 1).find(is_negligible).unwrap_or(size - 1);
        if end == top {
            top += 1;
            continue;
        } else if sweeps == SWEEPS_EACH * size {
            return Err(not_converged());
        } else if sweeps % 64 == 63 {
            context.check()?;
        }
        sweeps += 1;
        buffer::reserve(&mut rotations, end - top)?;
        // Wilkinson's shift is the eigenvalue of the top 2 × 2 block that is nearer to its corner.
        let tilt = (diagonal[top + 1] - diagonal[top]) / (2.0 * beside[top]);
        let shift =
            diagonal[top] - beside[top] / (tilt + (tilt * tilt + 1.0).sqrt().copysign(tilt));
        let (mut pivot, mut moved, mut cosine, mut sine) = (diagonal[end] - shift, 0.0, 1.0, 1.0);
        for first in (top..end).rev() {
            let (bulge, kept) = (sine * beside[first], cosine * beside[first]);
            let length = (bulge * bulge + pivot * pivot).sqrt();
            (cosine, sine) =
                if length > 1e-150 { (pivot / length, bulge / length) } else { (1.0, 0.0) };
            let below = diagonal[first + 1] - moved;
            let mixed = (diagonal[first] - below) * sine + 2.0 * cosine * kept;
            (moved, pivot) = (sine * mixed, cosine * mixed - kept);
            (diagonal[first + 1], beside[first + 1]) = (below + moved, length);
            rotations.push(Rotation { first, cosine, sine });
        }
        (diagonal[top], beside[top], beside[end]) = (diagonal[top] - moved, pivot, 0.0);
    }
    diagonal.iter().all(|x| x.is_finite()).then_some(rotations).ok_or_else(not_converged)
}

/// Takes vectors, one in each lane, from the diagonal form's coordinates to the matrix's.
#[inline(always)]
fn undo<S: Simd>(
    simd: S,
    rotations: &[Rotation],
    mut normals: &[f64],
    entries: &mut [[Eight; VECTORS]],
) {
    for &Rotation { first, cosine, sine } in rotations.iter().rev() {
        let [upper, lower] = entries[first..].first_chunk_mut().expect("two coordinates");
        for i in 0..VECTORS {
            let (a, b) = (load(simd, &upper[i]), load(simd, &lower[i]));
            upper[i].0 = a.mul_add(cosine, b * sine).to_array();
            lower[i].0 = a.mul_add(-sine, b * cosine).to_array();
        }
    }
    for len in 1..entries.len() {
        let normal = normals.split_off(normals.len() - len..).unwrap_or_default();
        let mut along = [f64x8::splat(simd, 0.0); VECTORS];
        for (entry, &weight) in entries.iter().zip(normal) {
            for i in 0..VECTORS {
                along[i] = load(simd, &entry[i]).mul_add(weight, along[i]);
            }
        }
        for (entry, &weight) in entries.iter_mut().zip(normal) {
            for i in 0..VECTORS {
                entry[i].0 = along[i].mul_add(-weight, load(simd, &entry[i])).to_array();
            }
        }
    }
}

pub(super) fn not_converged() -> Error {
    Error::InvalidInput(
        "an eigenproblem did not converge; bring the columns to a moderate size".into(),
    )
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::kernels::linalg::EigenBatch;

    fn all(matrix: &Array2<f64>) -> Result<Eigen> {
        symmetric_eigen(matrix.view(), &<[f64]>::len, &Context::new())
    }

    #[test]
    fn the_pairs_rebuild_the_matrix_and_the_values_alone_are_the_same() {
        let mut random = seeded(0, 0);
        for (size, rank, fall) in
            [(1, 1, 1.0), (2, 2, 1.0), (9, 0, 1.0), (40, 3, 1.0), (70, 70, 0.5), (200, 300, 1.0f64)]
        {
            let factor = Array2::from_shape_fn((size, rank), |(_, j)| {
                (random.random::<f64>() - 0.5) * fall.powi(j as i32)
            });
            let path = Array2::from_shape_fn((size, size), |(i, j)| f64::from(i.abs_diff(j) == 1));
            for matrix in [factor.dot(&factor.t()), path, Array2::eye(size)] {
                let Eigen { values: expected, vectors } = all(&matrix).unwrap();
                let is_small =
                    |errors: Array2<f64>, unit: f64| errors.iter().all(|x| x.abs() <= 1e-13 * unit);
                assert!(expected.is_sorted_by(|a, b| a >= b));
                assert!(is_small(vectors.dot(&vectors.t()) - Array2::<f64>::eye(size), 1.0));
                let scaled = &vectors.t() * &ndarray::aview1(&expected);
                assert!(is_small(scaled.dot(&vectors) - &matrix, expected[0]));
                for unit in [1.0, 1e-200, 1e200] {
                    let found =
                        symmetric_eigenvalues((&matrix * unit).view(), &Context::new()).unwrap();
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
        for size in [1, 2, 3, 8, 17, 70, 131] {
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
            let (mut batch, context) = (EigenBatch::default(), Context::new());
            batch.reset(LANES, size).unwrap();
            for (lane, matrix) in matrices.iter().enumerate() {
                batch.set(lane, matrix.as_standard_layout().view(), 1.0, &context).unwrap();
            }
            let found = batch.eigenvalues(&context).unwrap();
            for (lane, matrix) in matrices.iter().enumerate() {
                let expected = all(matrix).unwrap().values;
                assert!(found.iter().zip(expected).all(|(a, b)| (a.0[lane] - b).abs() < 1e-13));
            }
        }
    }

    #[test]
    fn values_that_differ_by_round_off_converge() {
        let mut random = seeded(2, 0);
        for (size, block) in (2..40).flat_map(|size| [(size, 1), (4 * size, 2 * size)]) {
            let entry = |(i, j): (usize, usize)| {
                f64::from(i / block == j / block) + 4e-16 * random.random::<f64>()
            };
            let (matrix, top) = (Array2::from_shape_fn((size, size), entry), block as f64);
            let alone = symmetric_eigenvalues(matrix.view(), &Context::new()).unwrap();
            for values in [alone, all(&matrix).unwrap().values] {
                assert!(values[..size / block].iter().all(|value| (value - top).abs() < 1e-12));
            }
        }
    }

    #[test]
    fn nan_is_an_error() {
        let matrix = Array2::from_elem((3, 3), f64::NAN);
        assert!(
            symmetric_eigenvalues(matrix.view(), &Context::new()).is_err() && all(&matrix).is_err()
        );
    }
}
