//! Thin matrices, and the loops that clustering and factorisation run on them.
//!
//! A pass takes [`TILE`] rows at a time and does all of its work on them while they are in the
//! cache. The products involved are too small for a library that packs its operands first.

mod dots;
mod elementary;
mod float_matrix;
mod ordered;
mod panel;
mod product;
mod reader;
mod strided;
mod tall;
mod transpose;
pub(crate) mod vector;

pub(crate) use dots::{row_distances, row_products};
pub(crate) use elementary::{exp2, log2};
pub use float_matrix::FloatMatrix;
pub(crate) use panel::{Panel, padded};
pub(crate) use product::{Write, multiply, runs, squared_distances};
pub(crate) use reader::{Frame, Reader};
pub(crate) use strided::Strided;
pub(crate) use tall::{cross_product, tall_product};
pub(crate) use transpose::transpose;

/// Rows in a tile: whole vectors of every width, and whole register blocks of a product.
pub(crate) const TILE: usize = 48;

/// Rows in a stripe, which is one task with sums of its own. It depends on the shape alone.
/// `row_work` counts multiply-adds.
pub(crate) fn stripe_rows(n_rows: usize, row_work: usize) -> usize {
    const LEAST_WORK: usize = 400_000;
    let to_outweigh_merging = (n_rows / TILE / 8).clamp(2, 12);
    TILE * (LEAST_WORK / TILE / row_work.max(1)).clamp(to_outweigh_merging, 64)
}

/// Whether one tile takes long enough to be worth a check for cancellation.
pub(crate) fn is_slow_tile(row_work: usize) -> bool {
    row_work > 20_000
}
