//! Dense symmetric eigenproblems. They cannot be cancelled, so callers keep them to a few hundred rows.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{MatMut, Par};
use ndarray::{Array2, ArrayView2};

use super::product::{as_faer, as_faer_mut, claim_packing_buffer};
use crate::base::buffer;
use crate::{Error, Result};

/// Eigenvalues from the largest down, and a unit eigenvector in each row of `vectors`.
pub(crate) struct Eigen {
    pub values: Vec<f64>,
    pub vectors: Array2<f64>,
}

/// Reads the lower triangle.
pub(crate) fn symmetric_eigen(matrix: ArrayView2<f64>) -> Result<Eigen> {
    let size = matrix.nrows();
    let mut vectors = buffer::matrix(size, size)?;
    let values = solve(matrix, Some(as_faer_mut(vectors.view_mut().reversed_axes())))?;
    if let Some(flat) = vectors.as_slice_mut() {
        flat.reverse();
        flat.chunks_mut(size.max(1)).for_each(<[f64]>::reverse);
    }
    Ok(Eigen { values, vectors })
}

/// The eigenvalues alone, from the largest down. Reads the lower triangle.
pub(crate) fn symmetric_eigenvalues(matrix: ArrayView2<f64>) -> Result<Vec<f64>> {
    solve(matrix, None)
}

fn solve(matrix: ArrayView2<f64>, vectors: Option<MatMut<f64>>) -> Result<Vec<f64>> {
    claim_packing_buffer()?;
    let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let needs =
        self_adjoint_evd_scratch::<f64>(matrix.nrows(), wanted, Par::Seq, Default::default());
    let mut scratch =
        MemBuffer::try_new(needs).map_err(|_| Error::OutOfMemory { bytes: needs.size_bytes() })?;
    let mut values = buffer::zeros(matrix.nrows())?;
    let (diagonal, stack) = (DiagMut::from_slice_mut(&mut values), MemStack::new(&mut scratch));
    self_adjoint_evd(as_faer(matrix), diagonal, vectors, Par::Seq, stack, Default::default())
        .map_err(|_| {
            Error::InvalidInput(
                "an eigenproblem did not converge; bring the columns to a moderate size".into(),
            )
        })?;
    values.reverse();
    Ok(values)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn rows_are_eigenvectors_from_the_largest_value_down() {
        let matrix = array![[2.0, 1.0, 0.0], [1.0, 2.0, 0.0], [0.0, 0.0, 7.0]];
        let Eigen { values, vectors } = symmetric_eigen(matrix.view()).unwrap();
        for ((value, expected), vector) in
            values.into_iter().zip([7.0, 3.0, 1.0]).zip(vectors.rows())
        {
            assert!((value - expected).abs() < 1e-12);
            assert!(
                (matrix.dot(&vector) - &vector * value).iter().all(|error| error.abs() < 1e-12)
            );
        }
    }
}
