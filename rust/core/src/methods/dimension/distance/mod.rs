//! Estimators of dimension that rest on the distances between rows.

mod cloud;
mod correlation;
mod ladder;
mod levina_bickel;
mod local;
mod neighborhoods;
mod pca;
mod profile;
mod spectrum;
mod two_nn;
mod verdict;

pub use cloud::DistanceOptions;
pub use correlation::{CorrelationOptions, correlation_dimension};
pub use levina_bickel::{Averaging, LevinaBickelOptions, levina_bickel_dimension};
pub use local::{LocalDimension, LocalMethod, LocalOptions, local_dimension};
pub use pca::{PcaOptions, pca_dimension};
pub use profile::{DimensionProfile, dimension_profile};
pub use two_nn::{TwoNnOptions, two_nn_dimension};
