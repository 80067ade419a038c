//! Dense symmetric eigenproblems. They cannot be cancelled, so callers keep them to a few hundred rows.

use faer::Par;
use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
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
    claim_packing_buffer()?;
    let size = matrix.nrows();
    let (mut values, mut vectors) = (buffer::zeros(size)?, buffer::matrix(size, size)?);
    let wanted = ComputeEigenvectors::Yes;
    let mut scratch =
        scratch(self_adjoint_evd_scratch::<f64>(size, wanted, Par::Seq, Default::default()))?;
    self_adjoint_evd(
        as_faer(matrix),
        DiagMut::from_slice_mut(&mut values),
        Some(as_faer_mut(vectors.view_mut().reversed_axes())),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| not_converged())?;
    values.reverse();
    if let Some(flat) = vectors.as_slice_mut() {
        flat.reverse();
        flat.chunks_mut(size.max(1)).for_each(<[f64]>::reverse);
    }
    Ok(Eigen { values, vectors })
}

pub(super) fn scratch(needs: StackReq) -> Result<MemBuffer> {
    MemBuffer::try_new(needs).map_err(|_| Error::OutOfMemory { bytes: needs.size_bytes() })
}

pub(super) fn not_converged() -> Error {
    Error::InvalidInput(
        "an eigenproblem did not converge; bring the columns to a moderate size".into(),
    )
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
