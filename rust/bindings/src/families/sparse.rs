//! Input that may be a SciPy sparse matrix.

use datapith::{NonNegative, SparseTable};
use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{Matrix, Values, size};

/// A table for the methods that have sparse kernels of their own.
#[derive(FromPyObject)]
pub struct AnyMatrix<'py>(Matrix<'py>);

/// The Python package's `Sparse`.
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

fn slice<'a, T: Element>(array: &'a PyReadonlyArray1<T>) -> PyResult<&'a [T]> {
    Ok(array.as_slice()?)
}

impl Sparse<'_> {
    pub fn borrow(&self) -> PyResult<SparseTable<'_>> {
        let (width, starts, columns) =
            (self.n_columns, slice(&self.starts)?, slice(&self.columns)?);
        Ok(match &self.values {
            Entries::F64(values) => SparseTable::new(width, starts, columns, slice(values)?),
            Entries::F32(values) => SparseTable::new(width, starts, columns, slice(values)?),
            Entries::I64(values) => SparseTable::new(width, starts, columns, slice(values)?),
        })
    }
}

impl AnyMatrix<'_> {
    /// The matrix, and the number of values that it stores.
    pub fn borrow(&self) -> PyResult<(NonNegative<'_>, usize)> {
        let Values::Sparse(sparse) = &self.0.values else {
            return self.0.table().map(|table| (table.into(), size(&table)));
        };
        let stored = slice(&sparse.columns)?.len() + slice(&sparse.starts)?.len();
        Ok((sparse.borrow()?.into(), stored.saturating_add(sparse.n_columns)))
    }
}
