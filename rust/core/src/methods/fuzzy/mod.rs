//! Fuzzy c-means.

mod checks;
mod cmeans;
mod count;
mod fuzziness;
mod iterate;
mod memberships;
mod options;
mod solve;
mod start_rows;

pub(crate) use checks::relative_weights;
pub use cmeans::{FuzzyClusters, fuzzy_cmeans};
pub(crate) use fuzziness::fit_unfused;
pub(crate) use iterate::{CenterFit, Stop, k_means};
pub use memberships::{Memberships, fuzzy_memberships};
pub use options::{FuzzyOptions, MembershipOptions};

#[cfg(test)]
mod tests;
