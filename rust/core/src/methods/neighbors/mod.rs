//! Pair counts and nearest neighbours of the numbers as given.

pub use crate::kernels::geometry::{Metric, Standardize};
