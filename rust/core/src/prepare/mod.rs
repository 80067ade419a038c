//! From a caller's table to the rows that a method works on.

mod check;
mod near_copies;
mod rows;
mod units;

pub(crate) use check::{refuse_zero_rows, validate_for, validate_queries};
pub(crate) use rows::{Preparation, Prepared, prepare, prepare_on};
pub use units::Standardize;
