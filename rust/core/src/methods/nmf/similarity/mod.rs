//! The symmetric and the orthogonal factorisation of a similarity.

mod factorize;
mod matrix;
mod updates;

pub use factorize::{SimilarityFactor, SimilarityOptions, orthogonal_nmf, symmetric_nmf};
pub(crate) use updates::{fit_orthogonal, fit_symmetric};
