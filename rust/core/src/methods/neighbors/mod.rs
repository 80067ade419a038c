//! Pair counts and nearest neighbours of the numbers as given.

mod nearest;
mod pairs;

pub use nearest::{NeighborOptions, Neighbors, nearest_neighbors};
pub(crate) use pairs::check_radii;
pub use pairs::{PairCountOptions, PairCounts, pair_counts};
