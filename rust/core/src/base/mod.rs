//! What everything else stands on: errors, notes, threads, SIMD and memory.

pub(crate) mod buffer;
pub(crate) mod choice;
pub(crate) mod context;
pub(crate) mod error;
pub(crate) mod non_exhaustive;
pub(crate) mod note;
pub(crate) mod note_code;
pub(crate) mod numeric;
pub(crate) mod parallel;
pub(crate) mod random;
pub(crate) mod simd;
pub(crate) mod transpose;
