//! Results as dictionaries of fields, from which Python builds its dataclasses.

use datapith::{Curve, Dimension, Note};
use ndarray::Array2;
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

pub type Object<'py> = Bound<'py, PyAny>;

/// A field of a result. Vectors and matrices become arrays without a copy.
pub trait Field {
    fn into_python(self, py: Python<'_>) -> PyResult<Object<'_>>;
}

/// `field!(Type => |value, py| expression)` says how a type becomes a Python object.
macro_rules! field {
    ($($type:ty),+ => |$value:ident, $py:ident| $body:expr) => {$(
        impl $crate::fields::Field for $type {
            fn into_python(self, $py: pyo3::Python<'_>) -> pyo3::PyResult<$crate::fields::Object<'_>> {
                let $value = self;
                $body
            }
        }
    )+};
}

/// `fields!(py, result => a, b; c = expression)` is a dictionary of those fields and extra values.
macro_rules! fields {
    ($py:expr, $result:expr => $($field:ident),* $(; $($key:ident = $value:expr),+)? $(,)?) => {{
        #[allow(unused_imports, reason = "it is already in scope inside `field!`")]
        use $crate::fields::Field;
        use pyo3::types::PyDictMethods;
        let dictionary = pyo3::types::PyDict::new($py);
        $($(dictionary.set_item(pyo3::intern!($py, stringify!($key)), $value.into_python($py)?)?;)+)?
        $(dictionary.set_item(pyo3::intern!($py, stringify!($field)), $result.$field.into_python($py)?)?;)*
        pyo3::PyResult::Ok(dictionary.into_any())
    }};
}

pub(crate) use {field, fields};

impl<T: Field> Field for Option<T> {
    fn into_python(self, py: Python<'_>) -> PyResult<Object<'_>> {
        self.map_or_else(|| Ok(py.None().into_bound(py)), |value| value.into_python(py))
    }
}

field!(f64, usize, u64, bool, &str, String, (f64, f64), Vec<(f64, usize)>
    => |value, py| value.into_bound_py_any(py));

field!(Vec<f64>, Vec<f32>, Vec<bool>, Vec<i64>, Array2<f64>, Array2<f32>, Array2<i64>
    => |values, py| Ok(values.into_pyarray(py).into_any()));

// NumPy's indices and counts are signed: unsigned ones turn to floats when mixed with them.
field!(Vec<usize>, Array2<usize> => |values, py| values.into_pyarray(py).call_method1("view", ("intp",)));
field!(Vec<u64> => |values, py| values.into_pyarray(py).call_method1("view", ("int64",)));

field!(Vec<Note> => |notes, py| Ok(PyTuple::new(py, notes.into_iter().map(|note| (note.code.name(), note.message)))?.into_any()));

field!(Curve => |curve, py| fields!(py, curve => scales, values, used));

field!(Dimension => |result, py| fields!(
    py, result => dimension, estimate, standard_error, interval, reliable, notes, method, n_samples, curve,
    categories;
    n_components = result.n_components(),
    details = Vec::from_iter(result.details.iter().map(|each| (each.ignored, each.dimension)))
));
