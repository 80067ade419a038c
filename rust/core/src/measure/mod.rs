//! Evidence from prepared rows: neighbours, pair counts, and a cross-check between them.

mod chunked_knn;
mod cloud;
mod correlation_sum;
mod cross_check;
mod dither;
mod neighborhoods;
pub(crate) mod scaling_curve;

pub(crate) use chunked_knn::{ChunkedKnn, Wanted};
pub(crate) use cloud::{Cloud, Reach, affordable_queries};
pub(crate) use correlation_sum::CorrelationSum;
pub(crate) use cross_check::CrossCheck;
pub(crate) use neighborhoods::Neighborhoods;
