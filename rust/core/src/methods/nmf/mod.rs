//! Non-negative matrix factorisations.

mod cells;
mod chunked;
mod factorize;
mod input;
mod iterate;
mod loss;
mod model;
mod nndsvda;
mod options;
mod pass;
mod rehearsal;
mod settle;
mod similarity;
mod source;
mod start;
mod steps;
mod sums;
mod transform;
mod units;
mod update;
mod weights;

pub(crate) use chunked::AddUp;
pub use factorize::{Factorization, nmf};
pub use input::NonNegative;
pub use options::{NmfInit, NmfLoss, NmfOptions, NmfSolver};
pub use similarity::{SimilarityFactor, SimilarityOptions, orthogonal_nmf, symmetric_nmf};
pub(crate) use similarity::{fit_orthogonal, fit_symmetric};
pub(crate) use steps::Factors;
pub use transform::nmf_weights;

pub use crate::kernels::sparse::SparseTable;
