//! Copies of the user's arrays for options that own them. They fail with an error, not an abort.

use datapith::Error;
use ndarray::{Array2, Axis};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::view;
use crate::errors;

fn with_room<T>(len: usize) -> PyResult<Vec<T>> {
    let (mut list, bytes) = (Vec::new(), len.saturating_mul(size_of::<T>()));
    list.try_reserve_exact(len).map_err(|_| errors::to_python(Error::OutOfMemory { bytes }))?;
    Ok(list)
}

pub fn list<T>(items: impl ExactSizeIterator<Item = T>) -> PyResult<Vec<T>> {
    let mut list = with_room(items.len())?;
    items.for_each(|item| list.push(item));
    Ok(list)
}

/// A factor can be as large as the table, so this listens for Ctrl-C.
pub fn matrix(array: &PyReadonlyArray2<f64>) -> PyResult<Array2<f64>> {
    const BLOCK_VALUES: usize = 1 << 20;
    let values = view(array)?;
    let mut copy = with_room(values.len())?;
    for block in values.axis_chunks_iter(Axis(0), BLOCK_VALUES.div_ceil(values.ncols().max(1))) {
        array.py().check_signals()?;
        block.iter().for_each(|&value| copy.push(value));
    }
    Ok(Array2::from_shape_vec(values.dim(), copy).expect("every value"))
}
