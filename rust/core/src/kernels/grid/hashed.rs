//! Counting in hash tables, for grids with far more cells than rows.
//!
//! Rows are staged a batch of blocks at a time, and each table takes the whole batch before the next
//! does, so that it stays in the cache. Workers share out the tables, so nothing is merged.

use super::count::{Chain, Counted};
use super::frame::Frame;
use super::keys::{Block, KeyLayout, STRIP};
use super::occupancy::Occupancy;
use super::table::{BATCH, CellTable, Slot};
use crate::base::context::Stage;
use crate::base::parallel::blocks;
use crate::base::points::Points;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::{Context, Result};

const BLOCK_ROWS: usize = 1024;
const STAGED_VALUES: usize = 1 << 19;
const SLOTS_BETWEEN_CHECKS: usize = 1 << 18;

/// The bits of a key that each column takes, if they all fit.
pub(super) fn field_bits(scale: u64, columns: usize) -> Option<u32> {
    let bits = scale.next_power_of_two().ilog2().max(1);
    (bits as usize * columns <= 64).then_some(bits)
}

/// One table: the cells of a scale whose hash falls to this shard.
struct Shard {
    layout: KeyLayout,
    index: u64,
    of: u64,
    table: CellTable,
}

/// Counts chains whose keys fit, given with their field bits, in as few passes as `budget` bytes allow.
pub(super) fn count(
    mut chains: &[(Chain, u32)],
    points: &Points,
    frame: &Frame,
    budget: usize,
    stage: &Stage,
    context: &Context,
) -> Result<Vec<Counted>> {
    let (mut counted, mut staged) = (Vec::new(), Vec::new());
    // The finest chain comes first, so each pass bounds the cells of the next.
    let mut known_cells = None;
    while !chains.is_empty() {
        let most_slots = roomy_slots(known_cells.unwrap_or(points.n_rows()), points.n_rows());
        let tables = (budget / (most_slots * size_of::<Slot>() * 5 / 4)).clamp(1, chains.len());
        let threads = context.threads();
        let tables = if tables > threads && tables < chains.len() {
            tables / threads * threads
        } else {
            tables
        };
        let pass;
        (pass, chains) = chains.split_at(tables);
        let mostly_alone = known_cells.is_some_and(|cells| 2 * cells > points.n_rows());
        let of = (threads / tables).clamp(1, 8);
        let mut shards = Vec::new();
        for (chain, bits) in pass {
            for index in 0..of as u64 {
                let layout = KeyLayout::new(std::iter::repeat_n(
                    (chain.finest(), 1 << bits),
                    points.n_columns(),
                ));
                let mut table = CellTable::default();
                table.reset(if mostly_alone {
                    most_slots / of + 1
                } else {
                    most_slots.min(1 << 14)
                })?;
                shards.push(Shard { layout, index, of: of as u64, table });
            }
        }
        fill(&mut shards, &mut staged, points, frame, stage, context)?;
        known_cells = Some(shards.iter().rev().take(of).map(|shard| shard.table.cells).sum());
        let summaries =
            context.map(shards.chunks_mut(of).zip(pass), |(), (shards, (chain, bits))| {
                let tables =
                    shards.iter_mut().map(|shard| std::mem::take(&mut shard.table)).collect();
                // Halving a scale drops the lowest bit of every field.
                let lowest_bits = (0..points.n_columns() as u32)
                    .fold(0, |mask, column| mask | 1 << (column * bits));
                let halve = |tables: Vec<CellTable>, _| {
                    let slots = CellTable::slots_for(tables.iter().map(|table| table.cells).sum());
                    Ok(vec![rebuilt(&tables, slots, |key| (key & !lowest_bits) >> 1, context)?])
                };
                chain.descend(tables, |tables| occupancy(tables, context), halve)
            })?;
        counted.extend(summaries.into_iter().flatten());
    }
    Ok(counted)
}

/// Slots for a low load, but no more than could be needed for `most` cells.
fn roomy_slots(cells: usize, most: usize) -> usize {
    (4 * cells).min(CellTable::slots_for(most))
}

fn fill(
    shards: &mut [Shard],
    staged: &mut Vec<Block>,
    points: &Points,
    frame: &Frame,
    stage: &Stage,
    context: &Context,
) -> Result<()> {
    let batch_blocks = (STAGED_VALUES / points.n_columns().max(8) / BLOCK_ROWS).max(1);
    for batch in blocks(points.n_rows(), batch_blocks * BLOCK_ROWS) {
        let parts = blocks(batch.len(), BLOCK_ROWS);
        staged.resize_with(parts.len(), Block::default);
        context.for_each(staged.iter_mut().zip(parts), |(block, rows)| {
            block.stage(points, frame, batch.start + rows.start..batch.start + rows.end)
        })?;
        context.for_each(shards.iter_mut(), |shard| {
            staged.iter().try_for_each(|block| shard.add(block, points.n_rows(), context))?;
            stage.advance(if shard.index == 0 { batch.len() } else { 0 })
        })?;
    }
    Ok(())
}

impl Shard {
    fn add(&mut self, block: &Block, total_rows: usize, context: &Context) -> Result<()> {
        let mut keys = [0; BATCH];
        for rows in blocks(block.rows, BATCH) {
            let mut count = rows.len();
            vectorized!(simd => block.keys(simd, &self.layout, rows.start, &mut keys[..count.next_multiple_of(STRIP)]));
            if self.of > 1 {
                for i in 0..std::mem::take(&mut count) {
                    keys[count] = keys[i];
                    count += usize::from(((mix(keys[i]) & 0xffff) * self.of) >> 16 == self.index);
                }
            }
            self.make_room(count, total_rows, context)?;
            self.table.add(&keys[..count], |_| 1);
        }
        Ok(())
    }

    fn make_room(&mut self, keys: usize, total_rows: usize, context: &Context) -> Result<()> {
        let (slots, cells) = (self.table.slots.len(), self.table.cells);
        let enough = CellTable::slots_for(total_rows) / self.of as usize;
        if (3 * cells > slots && slots < enough)
            || 4 * (cells + keys) > 3 * slots + BATCH
            || cells + keys >= slots
        {
            let factor = if slots < 1 << 18 { 2 } else { 4 };
            let grown = if factor * slots * 2 > enough { enough } else { factor * slots };
            let slots = grown.max(CellTable::slots_for(cells + keys));
            self.table = rebuilt(std::slice::from_ref(&self.table), slots, |key| key, context)?;
        }
        Ok(())
    }
}

fn rebuilt(
    tables: &[CellTable],
    slots: usize,
    rekey: impl Fn(u64) -> u64,
    context: &Context,
) -> Result<CellTable> {
    let mut merged = CellTable::default();
    merged.reset(slots)?;
    for slots in tables.iter().flat_map(|table| table.slots.chunks(SLOTS_BETWEEN_CHECKS)) {
        context.check()?;
        merged.absorb(slots, &rekey);
    }
    Ok(merged)
}

fn occupancy(tables: &[CellTable], context: &Context) -> Result<Occupancy> {
    let mut occupancy = Occupancy::default();
    for slots in tables.iter().flat_map(|table| table.slots.chunks(SLOTS_BETWEEN_CHECKS)) {
        context.check()?;
        occupancy.add(&Occupancy::of_counts(slots.iter().map(|slot| slot.count))?, 1.0);
    }
    Ok(occupancy)
}
