//! The space that distances are measured in, and the care that estimators take before measuring.

mod check;
mod near_copies;
mod patch;
mod prepare;
mod reading;
mod scaling;
mod space;
mod spectra;
mod sums;
mod units;

pub(crate) use check::{refuse_zero_rows, validate_for, validate_queries};
pub(crate) use patch::Patch;
pub(crate) use prepare::{Preparation, Prepared, prepare, prepare_on};
pub(crate) use reading::dot;
pub(crate) use scaling::ColumnScaling;
pub use space::Metric;
pub(crate) use space::Space;
pub(crate) use spectra::patch_spectra;
pub(crate) use sums::{BAND, PairSums};
pub use units::Standardize;
