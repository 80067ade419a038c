//! NumPy arrays as the core's tables.

use datapith::chunks::Chunked;
use datapith::{Kind, Table};
use ndarray::{ArrayView, Dimension};
use numpy::prelude::*;
use numpy::{Element, PyArray2, PyReadonlyArray, PyReadonlyArray2};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::families::chunked;
use crate::families::sparse::Sparse;
use crate::options::read_choice;

/// A view of the array. rust-numpy divides strides by the item size, so it would misread an
/// unaligned array in silence.
pub fn view<'a, T: Element, D: Dimension>(
    array: &'a PyReadonlyArray<T, D>,
) -> PyResult<ArrayView<'a, T, D>> {
    let item = size_of::<T>() as isize;
    let whole_items = array
        .strides()
        .iter()
        .zip(array.shape())
        .all(|(stride, &len)| len < 2 || stride % item == 0);
    if whole_items && array.data().is_aligned() {
        Ok(array.as_array())
    } else {
        Err(PyValueError::new_err("the array is not aligned in memory; pass a copy of it"))
    }
}

macro_rules! borrowed {
    ($($variant:ident($type:ty)),+) => {
        pub enum Values<'py> {
            $($variant(PyReadonlyArray2<'py, $type>),)+
            Chunked(Box<Chunked<'static>>),
            Sparse(Sparse<'py>),
        }

        impl<'py> Values<'py> {
            pub fn borrow(array: &Bound<'py, PyAny>) -> PyResult<Self> {
                $(if let Ok(array) = array.cast::<PyArray2<$type>>() {
                    return Ok(Self::$variant(array.try_readonly()?));
                })+
                if array.hasattr("starts")? {
                    return array.extract().map(Self::Sparse);
                }
                if array.hasattr("surveys")? {
                    return Ok(Self::Chunked(chunked::open(array)?.into()));
                }
                Err(PyTypeError::new_err("expected a 2-D array of a native number type"))
            }

            pub fn table(&self) -> PyResult<Table<'_>> {
                match self {
                    $(Self::$variant(array) => Ok(view(array)?.into()),)+
                    Self::Chunked(chunked) => Ok(chunked.table()),
                    Self::Sparse(sparse) => sparse.borrow()?.table().map_err(crate::errors::to_python),
                }
            }
        }
    };
}

borrowed!(F64(f64), F32(f32), I64(i64), I32(i32), I16(i16), U16(u16), U8(u8));

/// The Python package's `Table`: an array with optional column names, kinds and positions.
pub struct Matrix<'py> {
    pub values: Values<'py>,
    names: Option<Vec<String>>,
    kinds: Option<Vec<Kind>>,
    fields: Option<Vec<usize>>,
    is_screened: bool,
}

impl<'py> FromPyObject<'_, 'py> for Matrix<'py> {
    type Error = PyErr;

    fn extract(table: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let py = table.py();
        let values = Values::borrow(&table.getattr(pyo3::intern!(py, "values"))?)?;
        let names = table.getattr(pyo3::intern!(py, "names"))?.extract()?;
        let kinds: Option<Vec<Bound<PyAny>>> =
            table.getattr(pyo3::intern!(py, "kinds"))?.extract()?;
        let kinds =
            kinds.map(|kinds| kinds.iter().map(|kind| read_choice(kind, "kinds")).collect());
        let fields = table.getattr(pyo3::intern!(py, "columns"))?;
        let fields = (!fields.is_none()).then(|| fields.call_method0("tolist")?.extract());
        let is_screened = table.getattr(pyo3::intern!(py, "is_screened"))?.extract()?;
        Ok(Self {
            values,
            names,
            is_screened,
            kinds: kinds.transpose()?,
            fields: fields.transpose()?,
        })
    }
}

impl Matrix<'_> {
    pub fn table(&self) -> PyResult<Table<'_>> {
        let table = self.values.table()?;
        let table = if self.is_screened { table.screened() } else { table };
        let table = self.names.as_deref().map_or(table, |names| table.with_names(names));
        let table = self.kinds.as_deref().map_or(table, |kinds| table.with_kinds(kinds));
        Ok(self.fields.as_deref().map_or(table, |fields| table.with_fields(fields)))
    }
}

/// The number of values in a table, for estimates of work.
pub fn size(table: &Table) -> usize {
    let (rows, columns) = table.shape();
    rows.saturating_mul(columns)
}
