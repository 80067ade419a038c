//! Estimators of dimension that rest on the distances between rows.

mod axes;
mod correlation;
mod estimator;
mod levina_bickel;
mod local;
mod participation;
mod pca;
mod profile;
mod spanning_tree;
mod spectrum;
mod two_nn;

pub use correlation::{CorrelationOptions, correlation_dimension};
pub(super) use estimator::{NeighborEstimator, at_size};
pub use levina_bickel::{Averaging, LevinaBickelOptions, levina_bickel_dimension};
pub use local::{LocalDimension, LocalMethod, LocalOptions, local_dimension, local_dimension_at};
pub use participation::participation_ratio;
pub use pca::{PcaOptions, pca_dimension};
pub use profile::{DimensionProfile, dimension_profile};
pub use spanning_tree::{SpanningTreeOptions, spanning_tree_dimension};
pub(super) use spectrum::count_axes;
pub use two_nn::{TwoNnOptions, two_nn_dimension};
