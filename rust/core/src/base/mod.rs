//! What every kernel and method stands on: input, errors, notes, threads and memory.

pub(crate) mod bounds;
pub(crate) mod buffer;
pub(crate) mod choice;
pub(crate) mod chunks;
pub(crate) mod context;
pub(crate) mod copy;
pub(crate) mod error;
pub(crate) mod float;
pub(crate) mod note;
pub(crate) mod parallel;
pub(crate) mod points;
pub(crate) mod random;
mod read;
pub(crate) mod simd;
pub(crate) mod table;
pub(crate) mod transpose;
pub(crate) mod validate;
