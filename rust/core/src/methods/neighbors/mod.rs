//! Pair counts and nearest neighbours of the numbers as given.

mod nearest;
mod pairs;

pub use nearest::{NeighborOptions, Neighbors, nearest_neighbors};
pub(crate) use pairs::check_radii;
pub use pairs::{PairCountOptions, PairCounts, pair_counts};

pub use crate::kernels::geometry::Metric;
use crate::kernels::geometry::Space;
pub use crate::prepare::Standardize;

/// A distance in a space as the caller knows it. A chord between unit rows becomes 1 − cos.
#[inline]
fn reported(space: &Space, distance: f64) -> f64 {
    match space.metric() {
        Metric::Cosine => (0.5 * distance * distance).min(2.0),
        _ => distance * space.unit(),
    }
}
