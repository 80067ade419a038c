//! Evidence from prepared rows: neighbours, pair counts, and a cross-check between them.

mod chunked_knn;
mod cloud;
mod correlation_sum;
mod cross_check;
mod dither;
mod given_lists;
mod neighborhoods;
pub(crate) mod scaling_curve;

pub(crate) use cloud::{Cloud, Reach, affordable_queries};
pub(crate) use correlation_sum::CorrelationSum;
pub(crate) use cross_check::CrossCheck;
pub(crate) use given_lists::{DistinctLists, SAME_POINT};
pub use given_lists::{NeighborLists, TableOrLists};
pub(crate) use neighborhoods::Neighborhoods;
