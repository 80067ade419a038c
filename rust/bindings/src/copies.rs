//! Copies of the user's arrays for options that own them. They fail with an error, not an abort.

use datapith::Error;
use ndarray::Array2;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::view;
use crate::errors;

pub fn list<T>(items: impl ExactSizeIterator<Item = T>) -> PyResult<Vec<T>> {
    let (mut list, bytes) = (Vec::new(), items.len().saturating_mul(size_of::<T>()));
    list.try_reserve_exact(items.len())
        .map_err(|_| errors::to_python(Error::OutOfMemory { bytes }))?;
    items.for_each(|item| list.push(item));
    Ok(list)
}

pub fn matrix(array: &PyReadonlyArray2<f64>) -> PyResult<Array2<f64>> {
    let values = view(array)?;
    Ok(Array2::from_shape_vec(values.dim(), list(values.iter().copied())?).expect("every value"))
}
