//! Keyword options, with errors that name the option.

use std::str::FromStr;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::errors;

/// The longest list that an option may hold. It keeps `range(10**12)` from being read to its end.
const MAX_LIST_LENGTH: usize = 1 << 22;

/// A type that an option can have.
pub trait Setting: Sized {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self>;
}

fn describe(value: &Bound<'_, PyAny>, name: &str, expected: &str) -> String {
    let shown = value.repr().map(|text| text.to_string()).unwrap_or_default();
    format!("{name} must be {expected}, not {}", shown.chars().take(60).collect::<String>())
}

/// The error for a value that is not of the `expected` kind.
pub fn wrong_type(value: &Bound<'_, PyAny>, name: &str, expected: &str) -> PyErr {
    PyTypeError::new_err(describe(value, name, expected))
}

macro_rules! whole_number {
    ($($type:ty),+) => {$(
        impl Setting for $type {
            fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
                if value.is_instance_of::<PyBool>() {
                    return Err(wrong_type(value, name, "a whole number"));
                }
                value.extract().or_else(|_| {
                    // Whole floats count, so that a result's own scales can be passed back.
                    let real: f64 = value.extract().map_err(|_| wrong_type(value, name, "a whole number"))?;
                    if real.fract() == 0.0 && real >= Self::MIN as f64 && real < Self::MAX as f64 {
                        return Ok(real as Self);
                    }
                    let expected = if real < 0.0 && Self::MIN == 0 {
                        "a whole number that is not negative"
                    } else if real.fract() == 0.0 {
                        "a smaller number"
                    } else {
                        "a whole number"
                    };
                    Err(PyValueError::new_err(describe(value, name, expected)))
                })
            }
        }
    )+};
}

whole_number!(usize, u64, i64);

impl Setting for f64 {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        value.extract().map_err(|_| wrong_type(value, name, "a number"))
    }
}

impl Setting for bool {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        value.extract().map_err(|_| wrong_type(value, name, "True or False"))
    }
}

impl<T: Setting> Setting for Option<T> {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        if value.is_none() { Ok(None) } else { T::read(value, name).map(Some) }
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        let items = value.try_iter().ok().filter(|_| !value.is_instance_of::<PyString>());
        let items = items.ok_or_else(|| wrong_type(value, name, "a sequence"))?;
        let each = format!("each item of {name}");
        let list: Self = items
            .take(MAX_LIST_LENGTH + 1)
            .map(|item| T::read(&item?, &each))
            .collect::<PyResult<_>>()?;
        if list.len() > MAX_LIST_LENGTH {
            return Err(PyValueError::new_err(format!(
                "{name} has over {MAX_LIST_LENGTH} items; pass fewer"
            )));
        }
        Ok(list)
    }
}

impl<T: Setting> Setting for (T, T) {
    fn read(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Self> {
        let pair = <[T; 2]>::try_from(Vec::read(value, name)?);
        pair.map(Self::from)
            .map_err(|_| PyValueError::new_err(describe(value, name, "a pair (low, high)")))
    }
}

/// Reads one of the core's named choices.
pub fn read_choice<T: FromStr<Err = datapith::Error>>(
    value: &Bound<'_, PyAny>,
    name: &str,
) -> PyResult<T> {
    let text: String = value.extract().map_err(|_| wrong_type(value, name, "a string"))?;
    text.parse().map_err(errors::to_python)
}

/// Lets the core's named choices be options.
macro_rules! choices {
    ($($type:ty),+) => {$(
        impl $crate::options::Setting for $type {
            fn read(value: &pyo3::Bound<'_, pyo3::PyAny>, name: &str) -> pyo3::PyResult<Self> {
                $crate::options::read_choice(value, name)
            }
        }
    )+};
}

choices!(datapith::NanPolicy);

/// The `**options` of a native function.
pub type Keywords<'a, 'py> = Option<&'a Bound<'py, PyDict>>;

/// Takes an option out of the keywords. `None` if it is absent or None, which leaves the core's default.
pub fn get<T: Setting>(keywords: Keywords, name: &str) -> PyResult<Option<T>> {
    let Some(keywords) = keywords else { return Ok(None) };
    let Some(value) = keywords.get_item(name)? else { return Ok(None) };
    keywords.del_item(name)?;
    Option::read(&value, name)
}

/// Fails if an option was never taken, so that a misspelt one is not ignored.
pub fn check_all_taken(keywords: Keywords) -> PyResult<()> {
    match keywords.and_then(|keywords| keywords.iter().next()) {
        Some((name, _)) => Err(PyTypeError::new_err(format!("there is no option named {name}"))),
        None => Ok(()),
    }
}

/// `options!(keywords => Type { a, b })` is the default `Type` with those fields read by name.
macro_rules! options {
    ($keywords:expr => $type:ty { $($field:ident),* $(,)? }) => {{
        let mut options = <$type>::default();
        $(if let Some(value) = $crate::options::get($keywords, stringify!($field))? {
            options.$field = value;
        })*
        options
    }};
}

pub(crate) use {choices, options};
