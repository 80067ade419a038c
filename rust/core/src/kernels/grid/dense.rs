//! Counting with one counter per cell. Each worker counts its own rows, and the counters are added.

use std::ops::Range;

use super::count::Chain;
use super::frame::Frame;
use super::keys::{Block, KeyLayout, STRIP};
use crate::base::buffer;
use crate::base::context::Stage;
use crate::base::parallel::blocks;
use crate::base::simd::{CACHE_LINE, prefetch, vectorized};
use crate::data::points::Points;
use crate::{Context, Result};

const BLOCK_ROWS: usize = 4096;
/// A worker takes several blocks at once, so that it knows which to fetch next.
const BLOCKS_IN_A_ROW: usize = 16;

/// Counters that one pass over the rows fills: as many as stay near the core.
const PASS_COUNTERS: usize = 1 << 19;

/// Whether counters for all the cells are cheaper than a hash table.
pub(super) fn is_small(scale: u64, points: &Points, threads: usize) -> bool {
    let rows = points.n_rows();
    let most = (4 * rows + 256).min((3 * rows / threads).max(PASS_COUNTERS));
    scale.checked_pow(points.n_columns() as u32).is_some_and(|cells| cells <= most as u64)
}

/// Counts each of the chains, and gives what `read` makes of the counters at each of their scales.
pub(super) fn count<T: Send>(
    mut chains: &[Chain],
    points: &Points,
    frame: &Frame,
    read: &(dyn Fn(&[u32]) -> Result<T> + Sync),
    stage: &Stage,
    context: &Context,
) -> Result<Vec<(u64, T)>> {
    let (width, mut counted) = (points.n_columns(), Vec::new());
    while !chains.is_empty() {
        let mut counters = 0;
        let fitting = chains.iter().take_while(|chain| {
            counters += chain.finest().pow(width as u32) as usize;
            counters <= PASS_COUNTERS
        });
        let chains = chains.split_off(..fitting.count().max(1)).unwrap_or_default();
        let mut parts = fill(chains, points, frame, stage, context)?;
        let grids = parts.pop().unwrap_or_default().into_iter().zip(chains).enumerate();
        let each = context.map(grids, |(), (i, (mut grid, chain))| {
            for other in &parts {
                grid.iter_mut().zip(&other[i]).for_each(|(count, more)| *count += more);
            }
            chain.descend(
                grid,
                |grid| read(grid),
                |grid, scale| halved(&grid, scale as usize, width),
            )
        })?;
        counted.extend(each.into_iter().flatten());
    }
    Ok(counted)
}

/// One pass over the rows. It gives each worker's counters at the finest scale of each chain.
fn fill(
    chains: &[Chain],
    points: &Points,
    frame: &Frame,
    stage: &Stage,
    context: &Context,
) -> Result<Vec<Vec<Vec<u32>>>> {
    let (width, scales) = (points.n_columns(), || chains.iter().map(Chain::finest));
    let layout = |scale| KeyLayout::new(std::iter::repeat_n((scale, scale), width));
    let layouts: Vec<_> = scales().map(layout).collect();
    let new_grid = |scale: u64| buffer::zeros::<u32>(scale.pow(width as u32) as usize);
    let share = points.n_rows().div_ceil(4 * context.threads() * BLOCK_ROWS);
    let part_rows = share.clamp(1, BLOCKS_IN_A_ROW) * BLOCK_ROWS;
    let parts = context.fold(
        blocks(points.n_rows(), part_rows),
        || Ok((scales().map(new_grid).collect::<Result<Vec<_>>>()?, Block::default())),
        |(grids, block), part| {
            for rows in blocks(part.len(), BLOCK_ROWS) {
                let rows = part.start + rows.start..part.start + rows.end;
                let next =
                    stored_bytes(points, rows.end..points.n_rows().min(rows.end + BLOCK_ROWS));
                let mut shares = next.chunks(next.len().div_ceil(grids.len()).max(1));
                block.stage(points, frame, rows)?;
                for (grid, layout) in grids.iter_mut().zip(&layouts) {
                    tally(block, layout, grid, shares.next().unwrap_or_default());
                }
                stage.advance(block.rows * grids.len())?;
            }
            Ok(())
        },
    )?;

    Ok(parts.into_iter().map(|(grids, _)| grids).collect())
}

/// The memory of some rows, if it is one run of floats.
fn stored_bytes<'a>(points: &Points<'a>, rows: Range<usize>) -> &'a [u8] {
    let values = rows.start * points.n_columns()..rows.end * points.n_columns();
    if let Some(all) = points.view::<f64>().and_then(|view| view.to_slice()) {
        bytemuck::cast_slice(&all[values])
    } else if let Some(all) = points.view::<f32>().and_then(|view| view.to_slice()) {
        bytemuck::cast_slice(&all[values])
    } else {
        &[]
    }
}

/// Adds a block's rows to the counters. That leaves the memory bus idle, so the bytes of the `next`
/// block are prefetched meanwhile.
fn tally(block: &Block, layout: &KeyLayout, grid: &mut [u32], next: &[u8]) {
    let lines_per_group = (next.len() / CACHE_LINE).div_ceil(block.rows.div_ceil(8).max(1));
    vectorized!(simd => {
        let (grid, next, lines_per_group) = (&mut *grid, next, lines_per_group);
        let (mut keys, mut fetched) = ([0; 4 * STRIP], 0);
        for rows in blocks(block.rows, keys.len()) {
            block.keys(simd, layout, rows.start, &mut keys[..rows.len().next_multiple_of(STRIP)]);
            let (groups, rest) = keys[..rows.len()].as_chunks::<8>();
            for group in groups {
                let until = next.len().min(fetched + lines_per_group * CACHE_LINE);
                while fetched < until {
                    prefetch(next, fetched);
                    fetched += CACHE_LINE;
                }
                group.iter().for_each(|&key| grid[key as usize] += 1);
            }
            rest.iter().for_each(|&key| grid[key as usize] += 1);
        }
    });
}

/// The counts at half an even `scale`.
fn halved(grid: &[u32], scale: usize, columns: usize) -> Result<Vec<u32>> {
    fn add(fine: &[u32], coarse: &mut [u32], scale: usize) {
        if fine.len() == scale {
            coarse
                .iter_mut()
                .zip(fine.chunks_exact(2))
                .for_each(|(count, pair)| *count += pair[0] + pair[1]);
        } else {
            let slab = coarse.len() / (scale / 2);
            for (i, fine) in fine.chunks_exact(fine.len() / scale).enumerate() {
                add(fine, &mut coarse[i / 2 * slab..][..slab], scale);
            }
        }
    }
    let mut coarse = buffer::zeros(grid.len() >> columns)?;
    add(grid, &mut coarse, scale);
    Ok(coarse)
}
