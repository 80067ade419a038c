//! Euclidean distances in wide data, filtered through 16-bit integers.
//!
//! Rows are rounded onto an integer grid, where |a|² + |b|² − 2a·b is exact and runs at twice the
//! speed of `f32`. Rounding moves a row by at most half a cell's diagonal, so by the triangle
//! inequality a distance between codes is within a known slack of the true one. Whatever that slack
//! leaves in doubt is measured again from the rows themselves.

mod candidates;
mod codes;
mod count;
mod grid;
mod nearest;
mod polar;
mod pool;
mod product;
mod pruning;
mod short;
mod sketch;
mod stream;

pub(super) use count::count;
pub(super) use grid::polar_origin;
pub(super) use nearest::Tiles;
pub(super) use product::{PairProducts, Words, dots};
pub(super) use short::is_short;
pub(super) use stream::stream;

use std::ops::Range;

use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// The distance below which codes cannot tell rows apart in a search.
pub(super) fn resolution(space: &Space, context: &Context) -> Result<f64> {
    let grid = grid::Grid::fit(space, true, context)?;
    Ok(2.0 * grid.worst_error / grid.scale / if grid.is_polar { grid.reach } else { 1.0 })
}

/// Every pair of blocks once, starting at the diagonal: tasks that run together share no block.
fn block_pairs(
    blocks: &[Range<usize>],
) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + Send {
    (0..blocks.len()).flat_map(move |gap| blocks.iter().cloned().zip(blocks[gap..].iter().cloned()))
}
