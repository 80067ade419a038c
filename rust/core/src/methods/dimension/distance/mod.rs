//! Estimators of dimension that rest on the distances between rows.

mod axes;
mod correlation;
mod estimator;
mod levina_bickel;
mod local;
mod pca;
mod profile;
mod spectrum;
mod two_nn;

pub use correlation::{CorrelationOptions, correlation_dimension};
pub use levina_bickel::{Averaging, LevinaBickelOptions, levina_bickel_dimension};
pub use local::{LocalDimension, LocalMethod, LocalOptions, local_dimension};
pub use pca::{PcaOptions, pca_dimension};
pub use profile::{DimensionProfile, dimension_profile};
pub use two_nn::{TwoNnOptions, two_nn_dimension};
