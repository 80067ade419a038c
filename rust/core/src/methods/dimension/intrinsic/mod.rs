//! The default estimator.
