//! The scan of a short, wide table against itself, which measures each pair once and keeps the sums.

use super::sieve::Sieve;
use super::{TOGETHER, measure_lines, sift, stage_leaves, together};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::linalg::{LANES, triangle, write_columns};
use crate::kernels::neighbors::leaf::{LEAF, Lanes, Norm};
use crate::kernels::neighbors::queries::{Demand, Queries};
use crate::kernels::neighbors::search::Nearest;
use crate::kernels::neighbors::shortlist::Shortlist;
use crate::{Context, Result};

const MOST_ROWS: usize = 1024;
const MOST_VALUES: usize = 1 << 22;
/// Narrower rows are measured again sooner than their sum is fetched.
const FEWEST_COLUMNS: usize = 20;

/// The sums from each row of one leaf to those of another.
type Tile = [[Lanes; TOGETHER]; LEAF / TOGETHER];

pub(in crate::kernels::neighbors) fn is_joined(space: &Space, demand: Demand) -> bool {
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    demand.n_queries.is_none()
        && n_rows <= MOST_ROWS
        && width >= FEWEST_COLUMNS
        && n_rows * width <= MOST_VALUES
}

pub(super) fn search(
    space: &Space,
    queries: &Queries,
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let (k, n_leaves) = (found.k(), space.n_rows().div_ceil(LEAF));
    let tiles = lower_tiles(space, context)?;
    let new_state = || {
        let lists = (0..TOGETHER).map(|_| Shortlist::new(k, Norm::of(space.metric())));
        let sieve = Sieve::new(queries.demand(k).with_passed_over, n_leaves)?;
        let (turned, lines) = (buffer::zeros::<Tile>(n_leaves)?, buffer::zeros(n_leaves)?);
        Ok((lists.collect::<Result<Vec<_>>>()?, sieve, turned, lines))
    };
    let each = blocks(space.n_rows(), LEAF).zip(found.chunks_mut(LEAF));
    context.fold(each, new_state, |(lists, sieve, turned, lines), (rows, (distances, indices))| {
        let own = rows.start / LEAF;
        (own + 1..n_leaves).for_each(|leaf| turn(&tiles[triangle(leaf) + own], &mut turned[leaf]));
        for group in blocks(rows.len(), TOGETHER) {
            let row_of_tiles = tiles[triangle(own)..][..=own].iter().chain(&turned[own + 1..]);
            lines.iter_mut().zip(row_of_tiles).for_each(|(to, tile)| *to = tile[group.start / TOGETHER]);
            let (lists, first) = (&mut lists[..group.len()], rows.start + group.start);
            lists.iter_mut().for_each(|list| list.restart(f64::MAX));
            vectorized!(simd => {
                sift(simd, sieve, lines, 0, lists, |i| queries.filter(first + i, space));
                for (list, query) in lists.iter_mut().zip(group) {
                    list.finish(simd, &mut distances[query * k..][..k], &mut indices[query * k..][..k]);
                }
            });
        }
        Ok(())
    })?;
    Ok(())
}

/// The tiles on and below the diagonal, row by row. A place without a row holds NaN.
fn lower_tiles(space: &Space, context: &Context) -> Result<Vec<Tile>> {
    let (n_rows, width, norm) = (space.n_rows(), space.n_columns(), Norm::of(space.metric()));
    let n_leaves = n_rows.div_ceil(LEAF);
    let mut leaves = buffer::zeros(n_leaves * width)?;
    stage_leaves(space, 0..n_rows, &mut leaves, &mut Vec::new())?;
    let mut tiles = buffer::zeros::<Tile>(triangle(n_leaves))?;
    let (mut rest, stage) =
        (&mut tiles[..], context.stage("finding neighbours", triangle(n_leaves)));
    let rows_of_tiles = (0..n_leaves)
        .rev()
        .map(|own| (own, rest.split_off_mut(triangle(own)..).unwrap_or_default()));
    context.map(rows_of_tiles, |staged, (own, tiles)| {
        let rows = own * LEAF..n_rows.min((own + 1) * LEAF);
        let points = &*space.rows(rows.clone(), staged)?;
        for (tile, leaf) in tiles.iter_mut().zip(leaves.chunks(width)) {
            for (sums, group) in tile.chunks_mut(1).zip(blocks(rows.len(), TOGETHER)) {
                measure_lines(norm, together(points, &group, width), leaf, width, sums);
            }
            tile.as_flattened_mut()[rows.len()..].fill(Lanes([f64::NAN; LEAF]));
            stage.advance(1)?;
        }
        Ok(())
    })?;
    Ok(tiles)
}

fn turn(tile: &Tile, turned: &mut Tile) {
    let (rows, out) = (tile.as_flattened(), bytemuck::cast_slice_mut(turned.as_flattened_mut()));
    vectorized!(simd => for first in (0..LEAF).step_by(LANES) {
        write_columns(simd, std::array::from_fn(|i| &rows[first + i].0[..]), LEAF, &mut out[first..]);
    });
}
