//! What a choice of rows keeps to place new ones. It can be as large as a wide table, so it stays
//! in Rust, and becomes bytes only when it is pickled.

use datapith::RepresentativeModel;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::errors;
use crate::fields::field;

#[pyclass(module = "datapith._native", frozen)]
pub struct Model(pub RepresentativeModel);

#[pymethods]
impl Model {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        RepresentativeModel::from_bytes(bytes).map(Self).map_err(errors::to_python)
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        let bytes = self.0.to_bytes().map_err(errors::to_python)?;
        // Unlike `PyBytes::new`, this raises MemoryError where there is no room.
        let copy = PyBytes::new_with(py, bytes.len(), |room| {
            room.copy_from_slice(&bytes);
            Ok(())
        })?;
        Ok((py.get_type::<Self>(), (copy,)))
    }
}

field!(RepresentativeModel => |model, py| Model(model).into_bound_py_any(py));

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Model>()
}
