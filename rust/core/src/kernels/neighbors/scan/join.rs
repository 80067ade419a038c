//! The scan of a short, wide table against itself, from the sums of all its pairs.

use super::select;
use super::selection::TopK;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{PairSums, Space};
use crate::kernels::linalg::{LANES, write_columns};
use crate::kernels::neighbors::all_pairs;
use crate::kernels::neighbors::leaf::{LEAF, Lanes, TOGETHER};
use crate::kernels::neighbors::queries::{Demand, Queries};
use crate::kernels::neighbors::search::Nearest;
use crate::kernels::neighbors::shortlist::Shortlist;
use crate::{Context, Result};

/// Narrower rows are measured again sooner than their sum is fetched.
const FEWEST_COLUMNS: usize = 20;

/// The sums from each row of one leaf to those of another.
type Tile = [[Lanes; TOGETHER]; LEAF / TOGETHER];

pub(in crate::kernels::neighbors) fn is_joined(space: &Space, demand: Demand) -> bool {
    demand.n_queries.is_none() && space.n_columns() >= FEWEST_COLUMNS && all_pairs::fits(space)
}

pub(super) fn search(
    space: &Space,
    sums: &PairSums,
    queries: &Queries,
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let (k, n_leaves) = (found.k(), space.n_rows().div_ceil(LEAF));
    let tile =
        |own: usize, leaf: usize| &bytemuck::cast_slice::<_, Tile>(sums.band(leaf))[own - leaf];
    let new_state = || {
        let lists = (0..TOGETHER).map(|_| Shortlist::new(k, space.metric().norm()));
        let top_k = TopK::new(queries.demand(k).with_passed_over, n_leaves)?;
        let (turned, lines) = (buffer::zeros::<Tile>(n_leaves)?, buffer::zeros(n_leaves)?);
        Ok((lists.collect::<Result<Vec<_>>>()?, top_k, turned, lines))
    };
    let each = blocks(space.n_rows(), LEAF).zip(found.chunks_mut(LEAF));
    context.fold(each, new_state, |(lists, top_k, turned, lines), (rows, (distances, indices))| {
        let own = rows.start / LEAF;
        (own + 1..n_leaves).for_each(|leaf| turn(tile(leaf, own), &mut turned[leaf]));
        for group in blocks(rows.len(), TOGETHER) {
            let row_of_tiles = (0..=own).map(|leaf| tile(own, leaf)).chain(&turned[own + 1..]);
            lines.iter_mut().zip(row_of_tiles).for_each(|(to, tile)| *to = tile[group.start / TOGETHER]);
            let (lists, first) = (&mut lists[..group.len()], rows.start + group.start);
            lists.iter_mut().for_each(|list| list.restart(f64::MAX));
            vectorized!(simd => {
                select(simd, top_k, lines, 0, lists, |i| queries.filter(first + i, space));
                for (list, query) in lists.iter_mut().zip(group) {
                    list.finish(simd, &mut distances[query * k..][..k], &mut indices[query * k..][..k]);
                }
            });
        }
        Ok(())
    })?;
    Ok(())
}

fn turn(tile: &Tile, turned: &mut Tile) {
    let (rows, out) = (tile.as_flattened(), bytemuck::cast_slice_mut(turned.as_flattened_mut()));
    vectorized!(simd => for first in (0..LEAF).step_by(LANES) {
        write_columns(simd, std::array::from_fn(|i| &rows[first + i].0[..]), LEAF, &mut out[first..]);
    });
}
