//! Exact nearest neighbours and pair counts.
//!
//! A distance is summed in `f64` in column order, so every method gives the same bits.

mod leaf;
mod scan;
mod search;
mod shortlist;

pub(crate) use search::{
    Index, Nearest, most_neighbors, nearest_of_all, nearest_of_rows, nearest_to,
};
