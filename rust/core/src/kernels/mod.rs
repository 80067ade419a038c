//! The loops that methods share.

pub(crate) mod centers;
pub(crate) mod energy;
pub(crate) mod farthest;
pub(crate) mod geometry;
pub(crate) mod graph;
pub(crate) mod grid;
pub(crate) mod learners;
pub(crate) mod linalg;
pub(crate) mod medoids;
pub(crate) mod neighbors;
pub(crate) mod panels;
pub(crate) mod raster;
pub(crate) mod region;
pub(crate) mod rows;
pub(crate) mod sparse;
pub(crate) mod subsets;
pub(crate) mod ward;
