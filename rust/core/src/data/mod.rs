//! The caller's table, and how its rows are read.

pub(crate) mod bounds;
pub(crate) mod chunks;
pub(crate) mod codes;
pub(crate) mod copy;
mod extremes;
pub(crate) mod float;
pub(crate) mod gaps;
pub(crate) mod kind;
pub(crate) mod points;
mod read;
mod reader;
pub(crate) mod sparse;
pub(crate) mod table;
pub(crate) mod validate;
