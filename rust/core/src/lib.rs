//! How many dimensions a table really has, which columns carry them, and which rows represent it.
//!
//! Every function takes a [`Table`] (any two-dimensional ndarray view), an options struct that has
//! a `Default`, and a [`Context`], and runs in the caller's rayon pool.

#![warn(missing_docs)]

mod assess;
mod base;
mod data;
mod kernels;
mod measure;
mod methods;
mod prepare;
#[cfg(doctest)]
mod readme;

pub use base::context::{Context, Progress};
pub use base::error::{Error, Result};
pub use base::note::Note;
pub use base::note_code::NoteCode;
pub use base::simd::simd_level;
pub use data::codes::Code;
pub use data::float::Float;
pub use data::gaps::costly_columns;
pub use data::kind::Kind;
pub use data::table::Table;
pub use data::validate::NanPolicy;
pub use measure::{NeighborLists, TableOrLists};
pub use methods::chunked::*;
pub use methods::dimension::compare::*;
pub use methods::dimension::distance::*;
pub use methods::dimension::grid::*;
pub use methods::dimension::image::*;
pub use methods::dimension::intrinsic::*;
pub use methods::dimension::published;
pub use methods::dimension::result::{Curve, Detail, Dimension};
pub use methods::dimension::series::*;
pub use methods::features::*;
pub use methods::fuzzy::*;
pub use methods::neighbors::*;
pub use methods::nmf::*;
pub use methods::representatives::*;
pub use methods::spatial::*;
pub use methods::summary::*;
pub use ndarray;
pub use prepare::DistanceOptions;
pub use prepare::{ScreenOptions, Screening, screen};
