//! Non-negative matrix factorisations.

mod cells;
mod chunked;
mod consensus;
mod factorize;
mod input;
mod iterate;
mod loss;
mod model;
mod nndsvd;
mod options;
mod pass;
mod rank;
mod settle;
mod similarity;
mod source;
mod start;
mod steps;
mod submatrix;
mod sums;
mod transform;
mod units;
mod update;
mod warm_start;
mod weights;

pub(crate) use chunked::AddUp;
pub use consensus::{ConsensusFactorization, ConsensusOptions, consensus_nmf};
pub use factorize::{Factorization, nmf};
pub use input::NonNegative;
pub use options::{NmfInit, NmfLoss, NmfOptions, NmfSolver};
pub use rank::RankCurve;
pub use similarity::{SimilarityFactor, SimilarityOptions, orthogonal_nmf, symmetric_nmf};
pub(crate) use similarity::{fit_orthogonal, fit_symmetric};
pub(crate) use steps::Factors;
pub use transform::nmf_weights;
