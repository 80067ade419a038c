//! The public functions, a folder per family.

pub(crate) mod chunked;
mod cluster_count;
pub(crate) mod dimension;
pub(crate) mod features;
pub(crate) mod fuzzy;
pub(crate) mod neighbors;
pub(crate) mod nmf;
pub(crate) mod representatives;
pub(crate) mod spatial;
pub(crate) mod summary;
