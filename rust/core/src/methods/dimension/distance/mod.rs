//! Estimators that read distances between rows.
