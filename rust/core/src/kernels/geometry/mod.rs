//! The space that distances are measured in.

mod direction;
mod entries;
mod main_axis;
mod metric;
mod patch;
mod reading;
mod scaling;
mod scatter;
mod space;
mod spectra;
mod strips;
mod sums;

pub(crate) use entries::SparseRow;
pub(crate) use main_axis::along_main_axis;
pub use metric::Metric;
pub(crate) use metric::Norm;
pub(crate) use patch::Patch;
pub(crate) use reading::dot;
pub(crate) use scaling::{ColumnScaling, reciprocal_power_of_two};
pub(crate) use scatter::{ColumnSums, Scatter, row_products};
pub(crate) use space::{Space, euclidean};
pub(crate) use spectra::patch_spectra;
pub(crate) use strips::StripReader;
pub(crate) use sums::{BAND, PairSums};
