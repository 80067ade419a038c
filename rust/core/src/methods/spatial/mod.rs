//! How clustered points are in space.
