//! Estimators of dimension that rest on the distances between rows.

mod axes;
mod cloud;
mod correlation;
mod ladder;
mod levina_bickel;
mod local;
mod neighborhoods;
mod opinion;
mod options;
mod pca;
mod profile;
mod rounding;
mod spectrum;
mod two_nn;
mod verdict;

pub use correlation::{CorrelationOptions, correlation_dimension};
pub use levina_bickel::{Averaging, LevinaBickelOptions, levina_bickel_dimension};
pub use local::{LocalDimension, LocalMethod, LocalOptions, local_dimension};
pub(crate) use neighborhoods::Neighborhoods;
pub use options::DistanceOptions;
pub use pca::{PcaOptions, pca_dimension};
pub use profile::{DimensionProfile, dimension_profile};
pub use two_nn::{TwoNnOptions, two_nn_dimension};
