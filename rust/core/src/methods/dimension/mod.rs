//! How many dimensions a table has.

pub(crate) mod compare;
pub(crate) mod distance;
pub(crate) mod grid;
pub(crate) mod image;
pub(crate) mod intrinsic;
pub mod published;
pub(crate) mod result;
pub(crate) mod series;
