//! The nearest-neighbour graph of a sample of rows, which are called its landmarks.

mod clumps;
mod local_factor;
mod similarity;

pub(crate) use clumps::{cut_at_wide_gaps, without_near_copies};
pub(crate) use local_factor::local_factor;
mod layout;
pub(crate) use layout::{distance, plane_layout};
pub(crate) use similarity::{Graph, LANDMARKS, Ties, usual_neighbors};
