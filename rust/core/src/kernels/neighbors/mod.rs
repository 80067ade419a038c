//! Exact nearest neighbours and pair counts.
