//! The space that distances are measured in, and the care that estimators take before measuring.

mod check;
mod near_copies;
mod prepare;
mod scaling;
mod space;
mod units;

pub(crate) use check::{refuse_zero_rows, validate_for, validate_queries};
pub(crate) use prepare::{Preparation, Prepared, prepare};
pub(crate) use scaling::ColumnScaling;
pub use space::Metric;
pub(crate) use space::{Space, dot};
pub use units::Standardize;
