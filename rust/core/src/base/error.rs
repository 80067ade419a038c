//! The crate's one error type.

/// The result of every fallible function in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Each message names the cause, the place and the remedy.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A cell is NaN or infinite.
    #[error("row {row}, {label} is {value}; {}", non_finite_remedy(*.value))]
    NonFinite {
        /// The row's position, from 0.
        row: usize,
        /// The column's position, from 0.
        column: usize,
        /// The column as messages call it.
        label: String,
        /// The cell's content.
        value: f64,
    },
    /// The data cannot be used.
    #[error("{0}")]
    InvalidInput(String),
    /// An option is impossible, by itself or for this data, or is past a stated limit.
    #[error("{name} {problem}")]
    InvalidOption {
        /// The option's name.
        name: &'static str,
        /// The rest of the sentence.
        problem: String,
    },
    /// A buffer could not be allocated.
    #[error("could not allocate {bytes} bytes; free some memory, or use fewer rows or columns")]
    OutOfMemory {
        /// The size that was asked for.
        bytes: usize,
    },
    /// The context's cancel flag was set.
    #[error("the computation was cancelled")]
    Cancelled,
}

fn non_finite_remedy(value: f64) -> &'static str {
    if value.is_nan() {
        "fill it in, or leave out incomplete rows with nan_policy=\"omit\"; the functions that take \
         categories can keep them, with \"use\""
    } else {
        "replace it with a finite number, or drop the row"
    }
}

/// Returns [`Error::InvalidInput`] with a formatted message unless the condition holds.
macro_rules! ensure_input {
    ($holds:expr, $($message:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Error::InvalidInput(format!($($message)+)));
        }
    }};
}

/// Returns [`Error::InvalidOption`] unless the condition holds. The message follows the name.
macro_rules! ensure_option {
    ($holds:expr, $name:expr, $($problem:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Error::InvalidOption { name: $name, problem: format!($($problem)+) });
        }
    }};
}

pub(crate) use {ensure_input, ensure_option};
