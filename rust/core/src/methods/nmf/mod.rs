//! Non-negative matrix factorisations.

mod similarity;

pub(crate) use similarity::{Factored, fit_orthogonal, fit_symmetric};
