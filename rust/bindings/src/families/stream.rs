//! The streaming Morisita estimate.

use datapith::{Context, MorisitaStream, Table};
use pyo3::prelude::*;

use crate::arrays::{Values, size};
use crate::errors;
use crate::fields::{Field, Object};
use crate::options::Setting;
use crate::runtime::run;

/// A few rows take less time than the runtime takes to start watching for signals.
const FEW_VALUES: usize = 1024;

#[pyclass(module = "datapith._native")]
struct Stream(MorisitaStream);

#[pymethods]
impl Stream {
    #[new]
    fn new(bounds: &Bound<'_, PyAny>, scales: &Bound<'_, PyAny>) -> PyResult<Self> {
        let stream =
            MorisitaStream::new(&Vec::read(bounds, "bounds")?, &Vec::read(scales, "scales")?);
        stream.map(Self).map_err(errors::to_python)
    }

    fn update(&mut self, py: Python<'_>, rows: &Bound<'_, PyAny>, is_added: bool) -> PyResult<()> {
        let (values, stream) = (Values::borrow(rows)?, &mut self.0);
        let rows: Table = values.table()?;
        let mut update = |context: &Context| {
            if is_added { stream.add(rows, context) } else { stream.remove(rows, context) }
        };
        if size(&rows) <= FEW_VALUES {
            update(&Context::sequential()).map_err(errors::to_python)
        } else {
            run(py, None, 0, update)
        }
    }

    fn dimension(&self) -> f64 {
        self.0.dimension()
    }

    fn n_samples(&self) -> usize {
        self.0.n_samples()
    }

    fn result<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.result().into_python(py)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Stream>()
}
