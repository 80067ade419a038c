//! The dimension of a shape in a picture or a volume.

use datapith::{Foreground, Image, ImageOptions};
use numpy::PyArrayDyn;
use numpy::prelude::*;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::view;
use crate::errors;
use crate::fields::{Field, Object};
use crate::options::{choices, options};
use crate::runtime::run;

choices!(Foreground);

#[pyfunction]
#[pyo3(signature = (pixels, is_mask, **keywords))]
fn image_dimension<'py>(
    py: Python<'py>,
    pixels: &Bound<'py, PyAny>,
    is_mask: bool,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Object<'py>> {
    let options =
        options!(keywords => ImageOptions { q, boundary, threshold, foreground, weighted });
    let measure = |image: datapith::Result<Image>| {
        let image = image.map_err(errors::to_python)?;
        let image = if is_mask { image.into_mask() } else { image };
        let work = image.size().saturating_mul(4);
        run(py, keywords, work, |context| datapith::image_dimension(&image, &options, context))?
            .into_python(py)
    };
    macro_rules! try_types {
        ($($type:ty),+) => {$(
            if let Ok(array) = pixels.cast::<PyArrayDyn<$type>>() {
                let array = array.try_readonly()?;
                return measure(Image::new(view(&array)?));
            }
        )+};
    }
    try_types!(u8, f64, f32, i64, i32, i16, u16);
    Err(PyTypeError::new_err("expected an array of a native number type"))
}

functions!(image_dimension);
