//! The landmarks' own neighbours when columns far outnumber them. One product of the landmarks with
//! themselves then costs much less than preparing a search.

use ndarray::{Array2, Axis, s};

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::linalg::add_product;
use crate::kernels::neighbors::Nearest;
use crate::{Context, Result};

const FEWEST_COLUMNS: usize = 1024;
const MOST_ROWS: usize = 1024;
const BLOCK_ROWS: usize = 96;
const STRIP_COLUMNS: usize = 4096;
/// A squared distance below this share of the squared lengths has lost too many digits.
const CANCELLED: f64 = 1e-5;

/// Each row's `k` nearest, itself included. None if the shape or the rounding rules the product out.
pub(super) fn nearest_by_product(
    rows: &Array2<f64>,
    k: usize,
    context: &Context,
) -> Result<Option<Nearest>> {
    let (size, width) = rows.dim();
    if size > MOST_ROWS || width < FEWEST_COLUMNS.max(4 * size) {
        return Ok(None);
    }
    let mut lower = buffer::matrix::<f64>(size, size)?;
    let bands = blocks(size, BLOCK_ROWS).zip(lower.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS));
    context.for_each(bands, |(band, mut out)| {
        blocks(width, STRIP_COLUMNS).try_for_each(|columns| {
            let strip = rows.slice(s![..band.end, columns]);
            add_product(
                out.slice_mut(s![.., ..band.end]),
                strip.slice(s![band.start.., ..]),
                strip.t(),
            )?;
            context.check()
        })
    })?;
    let (mut distances, mut indices) = (buffer::matrix(size, k)?, buffer::matrix(size, k)?);
    for i in 0..size {
        let square = |j: usize| lower[(i, i)] + lower[(j, j)] - 2.0 * lower[(i.max(j), i.min(j))];
        if (0..i).any(|j| square(j) <= CANCELLED * lower[(i, i)]) {
            return Ok(None);
        }
        let mut ranked = buffer::collect((0..size).map(|j| (square(j).to_bits(), j)))?;
        ranked.select_nth_unstable(k - 1);
        ranked[..k].sort_unstable();
        for (rank, &(square, j)) in ranked[..k].iter().enumerate() {
            (distances[(i, rank)], indices[(i, rank)]) = (f64::from_bits(square).sqrt(), j);
        }
    }
    Ok(Some(Nearest { distances, indices }))
}
