//! Representative rows, based on Okun and Priisalu's unsupervised data reduction (2007).
//!
//! Clusters are fitted on landmarks ([`landmarks`], [`clusters`]). The [`model`] then
//! scores any block of rows by itself. A [`subset`] is [`guided`] by them, or else is a plain
//! [`cover`].

mod cells;
mod chunked;
mod clusters;
mod cover;
mod far_groups;
mod fit;
mod guided;
mod input;
mod landmarks;
mod matrix;
mod model;
mod options;
mod pool;
mod scores;
mod select;
mod subset;
mod wide;

pub use landmarks::Landmarks;
pub use model::{ClusterAssignments, RepresentativeModel};
pub use options::{Affinity, RepresentativeOptions, SubsetSize};
pub use select::{Representatives, select_representatives};
