//! The symmetric and the orthogonal factorisation of a similarity.

mod updates;

pub(crate) use updates::{Factored, fit_orthogonal, fit_symmetric};
