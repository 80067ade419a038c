//! A file per family of methods, mirroring the core crate.

pub mod chunked;
mod distance;
mod features;
mod fuzzy;
mod grid;
mod image;
mod intrinsic;
mod lines;
mod neighbors;
mod nmf;
mod portrait;
mod published;
mod representatives;
mod series;
pub mod sparse;
mod spatial;
mod stream;
mod summary;

use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    chunked::register(module)?;
    distance::register(module)?;
    features::register(module)?;
    fuzzy::register(module)?;
    grid::register(module)?;
    image::register(module)?;
    intrinsic::register(module)?;
    lines::register(module)?;
    neighbors::register(module)?;
    nmf::register(module)?;
    portrait::register(module)?;
    published::register(module)?;
    representatives::register(module)?;
    series::register(module)?;
    spatial::register(module)?;
    stream::register(module)?;
    summary::register(module)?;
    Ok(())
}
