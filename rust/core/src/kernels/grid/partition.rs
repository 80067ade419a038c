//! Rows labelled by cell, refined a few columns at a time.
//!
//! A key is a row's label followed by as many new digits as fit, so any number of columns is exact.
//! A row alone in its cell stays alone and is dropped, which makes wide tables and fine scales cheap.

use std::ops::Range;

use super::keys::{Block, KeyLayout, STRIP};
use super::occupancy::Occupancy;
use super::slot::{Wide, WideSlot};
use super::table::{BATCH, CellTable, slots_for};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::{Context, Result};

const ALONE: u32 = u32::MAX;
const ROWS_BETWEEN_CHECKS: usize = 64 * BATCH;

/// Given a column and some rows, writes their positions within their present cells, in [0, 1).
type ReadWithinCells<'a> = &'a dyn Fn(usize, &[u32], &mut [f64]);

#[derive(Default)]
pub(super) struct Partition {
    /// The rows that share a cell with another, ascending.
    rows: Vec<u32>,
    /// The cell of each of `rows`.
    labels: Vec<u32>,
    /// How many rows each cell holds.
    sizes: Vec<u32>,
    alone: usize,
    block: Block,
    slots: Vec<WideSlot>,
}

impl Partition {
    /// Bytes per row that a refinement may take.
    pub const BYTES_PER_ROW: usize = 28;

    /// Puts `rows` rows in one cell, keeping the memory of an earlier use.
    pub fn reset(&mut self, rows: usize) -> Result<()> {
        for list in [&mut self.rows, &mut self.labels] {
            list.clear();
            buffer::reserve(list, rows)?;
        }
        self.rows.extend(0..rows as u32);
        self.labels.resize(rows, 0);
        (self.sizes, self.alone) = (vec![rows as u32], 0);
        Ok(())
    }

    pub fn occupancy(&self) -> Result<Occupancy> {
        let mut occupancy = Occupancy::of_counts(self.sizes.iter().copied())?;
        occupancy.add(&Occupancy::of_singles(self.alone), 1.0);
        Ok(occupancy)
    }

    /// Cuts every cell into `parts` pieces, at most 2^32, along each column.
    pub fn refine(
        &mut self,
        columns: usize,
        parts: u64,
        read: ReadWithinCells,
        context: &Context,
    ) -> Result<()> {
        let mut start = 0;
        while start < columns && !self.rows.is_empty() {
            let (mut end, mut keys) = (start, self.sizes.len() as u64);
            while let Some(more) =
                (end < columns && end - start < 64).then(|| keys.checked_mul(parts)).flatten()
            {
                (end, keys) = (end + 1, more);
            }
            self.split(start..end, keys, parts, read, context)?;
            start = end;
        }
        Ok(())
    }

    /// One round, whose keys are all below `key_space`.
    fn split(
        &mut self,
        columns: Range<usize>,
        key_space: u64,
        parts: u64,
        read: ReadWithinCells,
        context: &Context,
    ) -> Result<()> {
        let layout = KeyLayout::new(std::iter::repeat_n((parts, parts), columns.len()));
        let radix = key_space / self.sizes.len() as u64;
        let mut table =
            CellTable::reusing(std::mem::take(&mut self.slots), Wide, slots_for(self.rows.len()))?;
        let mut keys = [0; BATCH];
        for batch in blocks(self.rows.len(), BATCH) {
            if batch.start % ROWS_BETWEEN_CHECKS == 0 {
                context.check()?;
            }
            let (rows, labels) = (&self.rows[batch.clone()], &mut self.labels[batch]);
            self.block.reshape(rows.len(), columns.len())?;
            for (column, run) in columns.clone().zip(self.block.runs()) {
                read(column, rows, run);
            }
            vectorized!(simd => {
                self.block.keys(simd, &layout, 0, &mut keys[..rows.len().next_multiple_of(STRIP)]);
                keys.iter_mut().zip(&*labels).for_each(|(key, &label)| *key += u64::from(label) * radix);
            });
            labels.copy_from_slice(&table.add(&keys[..rows.len()], |_| 1)[..rows.len()]);
        }
        self.slots = table.slots;
        self.relabel(context)
    }

    /// Numbers the slots that hold two rows or more, and keeps only their rows.
    /// On entry, each row's label is its slot.
    fn relabel(&mut self, context: &Context) -> Result<()> {
        let Self { rows, labels, sizes, slots, alone, .. } = self;
        sizes.clear();
        buffer::reserve(sizes, rows.len() / 2 + 1)?;
        sizes.resize(rows.len() / 2 + 1, 0);
        let mut cells = 0;
        for slots in slots.chunks_mut(16 * ROWS_BETWEEN_CHECKS) {
            context.check()?;
            for slot in slots {
                let shared = slot.count > 1;
                sizes[cells] = slot.count;
                slot.count = std::hint::select_unpredictable(shared, cells as u32, ALONE);
                cells += usize::from(shared);
            }
        }
        sizes.truncate(cells);

        let mut kept = 0;
        for batch in blocks(rows.len(), 16 * ROWS_BETWEEN_CHECKS) {
            context.check()?;
            let (rows, labels) = (&mut rows[..], &mut labels[..]);
            labels[batch.clone()]
                .iter_mut()
                .for_each(|label| *label = slots[*label as usize].count);
            for i in batch {
                let label = labels[i];
                (rows[kept], labels[kept]) = (rows[i], label);
                kept += usize::from(label != ALONE);
            }
        }
        *alone += rows.len() - kept;
        rows.truncate(kept);
        labels.truncate(kept);
        Ok(())
    }
}
