//! Three quick learners of one column from others, which are fitted on some rows and tried on the rest.
//!
//! [`Forward`] is a least-squares fit that takes in one column at a time. It sees straight lines in
//! few rows, and smooth curves. [`boost`] grows small trees, which see steps and interactions.
//! [`forest`] averages deep random trees, which make the most of many weak columns.

mod boost;
mod cuts;
mod design;
mod feature;
mod forest;
mod forward;
mod histogram;
mod outputs;
mod pairs;
mod tree;

pub(crate) use boost::{Boosted, boost};
pub(crate) use design::{Basis, Design, Products};
pub(crate) use feature::{COARSE_BINS, Feature};
pub(crate) use forest::{Forest, forest};
pub(crate) use forward::Forward;
pub(crate) use outputs::Outputs;

/// The rows that a learner is fitted on, and those that it is tried on. Both ascend.
#[derive(Debug, Clone, Default)]
pub(crate) struct Split {
    pub train: Vec<u32>,
    pub test: Vec<u32>,
}
