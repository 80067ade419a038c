//! From a caller's table to the rows that a method works on.

mod check;
mod findings;
mod near_copies;
mod options;
mod repeats;
mod rows;
mod units;
mod window;

pub(crate) use check::{validate_for, validate_queries};
pub(crate) use findings::{Dither, Findings, Outliers, Repeats, Sampled};
pub use options::DistanceOptions;
pub(crate) use rows::{Preparation, Prepared, prepare, prepare_on};
pub use units::Standardize;
pub(crate) use window::{checked_bounds, keep_rows, rows_inside, rows_where};
