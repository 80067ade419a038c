//! Input that may be a SciPy sparse matrix.

use datapith::{NonNegative, SparseTable};
use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Matrix, size};

/// The Python package's `Sparse` or `Table`.
pub enum AnyMatrix<'py> {
    Dense(Matrix<'py>),
    Sparse(Sparse<'py>),
}

#[derive(FromPyObject)]
pub struct Sparse<'py> {
    n_columns: usize,
    starts: PyReadonlyArray1<'py, usize>,
    columns: PyReadonlyArray1<'py, u32>,
    values: Entries<'py>,
}

#[derive(FromPyObject)]
enum Entries<'py> {
    F64(PyReadonlyArray1<'py, f64>),
    F32(PyReadonlyArray1<'py, f32>),
    I64(PyReadonlyArray1<'py, i64>),
}

impl<'py> FromPyObject<'_, 'py> for AnyMatrix<'py> {
    type Error = PyErr;

    fn extract(matrix: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if matrix.hasattr(pyo3::intern!(matrix.py(), "starts"))? {
            matrix.extract().map(Self::Sparse)
        } else {
            matrix.extract().map(Self::Dense)
        }
    }
}

fn slice<'a, T: Element>(array: &'a PyReadonlyArray1<T>) -> PyResult<&'a [T]> {
    Ok(array.as_slice()?)
}

impl AnyMatrix<'_> {
    /// The matrix, and the number of values that it stores.
    pub fn borrow(&self) -> PyResult<(NonNegative<'_>, usize)> {
        let sparse = match self {
            Self::Dense(dense) => return dense.table().map(|table| (table.into(), size(&table))),
            Self::Sparse(sparse) => sparse,
        };
        let (width, starts, columns) =
            (sparse.n_columns, slice(&sparse.starts)?, slice(&sparse.columns)?);
        let table = match &sparse.values {
            Entries::F64(values) => SparseTable::new(width, starts, columns, slice(values)?),
            Entries::F32(values) => SparseTable::new(width, starts, columns, slice(values)?),
            Entries::I64(values) => SparseTable::new(width, starts, columns, slice(values)?),
        };
        Ok((table.into(), columns.len().saturating_add(starts.len()).saturating_add(width)))
    }
}
