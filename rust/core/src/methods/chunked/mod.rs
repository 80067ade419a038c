//! What runs beside the chunks of a table, and when a table in memory is taken for a chunked one.

mod slices;
mod worker;

pub(crate) use slices::with_cloud;
pub use worker::{map_chunk, merge_parts};
