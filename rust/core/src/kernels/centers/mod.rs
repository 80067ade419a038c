//! Rows against a set of centres: nearest centres, fuzzy memberships, and the sums that move them.
//!
//! Distances come from differences, so an offset cannot cancel them and a row on a centre is at 0.

mod chunked;
mod memberships;
mod nearest;
mod rows;
mod seeding;
mod shares;
mod sums;

pub(crate) use chunked::{ChunkedRows, Pulls};
pub(crate) use rows::{WeightedRows, frame_for, single_precision_copy};
pub(crate) use sums::{CenterPass, CenterSums};

/// The fuzziness at which fuzzy c-means is k-means.
pub(crate) const CRISP: f64 = 1.0;
