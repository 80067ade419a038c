//! The occupied cells themselves, each as one word, for work that goes on from them.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::hashed::field_bits;
use super::keys::{Block, KeyLayout, STRIP};
use super::slot::Narrow;
use super::table::{BATCH, CellTable};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// Writes the positions of some rows in one column.
pub(crate) type ReadPositions<'a> = &'a (dyn Fn(Range<usize>, usize, &mut [f64]) + Sync);

/// Each word holds a field of `bits` for each column, the first highest, and the cell's count above
/// them. Its top bit is free.
pub(crate) struct OccupiedCells {
    pub bits: u32,
    pub by_scale: Vec<Vec<u64>>,
}

/// `None` if a cell does not fit in a word, or if there are over `most` cells in all.
pub(crate) fn occupied_cells(
    (rows, columns): (usize, usize),
    scales: &[u64],
    most: usize,
    read: ReadPositions,
    context: &Context,
) -> Result<Option<OccupiedCells>> {
    const SCALES_PER_PASS: usize = 4;
    const FIRST_CELLS: usize = 1 << 14;
    let Some(bits) = field_bits(scales[scales.len() - 1], columns) else { return Ok(None) };
    let Some(packing) = Narrow::if_fits(bits * columns as u32, 2 * rows) else { return Ok(None) };
    let found = AtomicUsize::new(0);
    let count = |(block, spare): &mut (Block, Vec<Vec<u64>>), scales: &[u64]| {
        let new_table = |&scale| {
            let layout = KeyLayout::new(std::iter::repeat_n((scale, 1 << bits), columns));
            let slots = 2 * rows.min(FIRST_CELLS) + 2 * BATCH;
            Ok((layout, CellTable::reusing(spare.pop().unwrap_or_default(), packing, slots)?))
        };
        let mut tables = scales.iter().map(new_table).collect::<Result<Vec<_>>>()?;
        let mut keys = [0; BATCH];
        for range in blocks(rows, BATCH) {
            context.check()?;
            if found.load(Relaxed) > most {
                return Ok(Vec::new());
            }
            block.reshape(range.len(), columns)?;
            block
                .runs()
                .take(columns)
                .enumerate()
                .for_each(|(column, run)| read(range.clone(), column, run));
            for (layout, table) in &mut tables {
                let before = table.cells();
                table.grow(table.slots_wanted(range.start, rows), context)?;
                vectorized!(simd => block.keys(simd, layout, 0, &mut keys[..range.len().next_multiple_of(STRIP)]));
                table.add_growing(&keys[..range.len()], |_| 1, context)?;
                found.fetch_add(table.cells() - before, Relaxed);
            }
        }
        let words = tables.iter().map(|(_, table)| occupied_slots(table)).collect();
        spare.extend(tables.into_iter().map(|(_, table)| table.slots));
        words
    };
    let by_scale =
        context.for_work(rows * scales.len()).map(scales.rchunks(SCALES_PER_PASS), count)?;
    let by_scale = by_scale.into_iter().rev().flatten().collect();
    Ok((found.into_inner() <= most).then_some(OccupiedCells { bits, by_scale }))
}

fn occupied_slots(table: &CellTable<Narrow>) -> Result<Vec<u64>> {
    let (mut occupied, mut kept) = (buffer::zeros(table.cells() + 1)?, 0);
    for &slot in &table.slots {
        occupied[kept] = slot;
        kept += usize::from(slot != 0);
    }
    occupied.truncate(kept);
    Ok(occupied)
}
