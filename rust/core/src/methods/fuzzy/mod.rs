//! Fuzzy c-means.
