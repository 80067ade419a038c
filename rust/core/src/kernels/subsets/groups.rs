//! The items that share a cell in the chosen columns, cell after cell, at one scale.

use std::hint::select_unpredictable;

use super::{Item, Source};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::{Context, Result};

pub(super) const ITEMS_BETWEEN_CHECKS: usize = 1 << 18;
pub(super) const LOOKAHEAD: usize = 24;

/// An item that is alone in its cell is gone.
pub(crate) struct Groups<I> {
    pub(super) items: Vec<I>,
    /// The pairs of rows within items, which no column can part.
    pub(super) within: u64,
    /// The number of groups.
    pub(super) count: usize,
    /// The pairs of rows that share a cell.
    pub(super) pairs: u64,
}

impl Groups<u32> {
    /// The rows of each cell.
    #[inline(always)]
    pub fn cells(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone> {
        self.items
            .chunk_by(|_, next| !next.is_first())
            .map(|cell| cell.iter().map(|item| item.marked(false) as usize))
    }
}

impl<I: Item> Groups<I> {
    /// All the items in one cell.
    pub(super) fn whole(source: &impl Source<Item = I>, scale: usize) -> Result<Self> {
        let (mut items, weight) = (source.items(scale)?, source.weights());
        let pairs_of = |rows: u64| rows * (rows - 1) / 2;
        let (rows, within) = items.iter().fold((0, 0), |(rows, within), &item| {
            (rows + u64::from(weight(item)), within + pairs_of(weight(item).into()))
        });
        items[0] = items[0].marked(true);
        Ok(Self { items, within, count: 1, pairs: pairs_of(rows) })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        Ok(Self { items: buffer::collect(self.items.iter().copied())?, ..*self })
    }

    /// A stable sort by the new column's cell leaves each old cell's part of it together.
    pub(super) fn split(
        &mut self,
        source: &impl Source<Item = I>,
        scale: usize,
        column: usize,
        scratch: &mut Scratch<I>,
        context: &Context,
    ) -> Result<()> {
        let (cell_of, prefetch, weight) =
            (source.cells(scale, [column]), source.prefetcher(column), source.weights());
        let items = &mut self.items[..];
        let cells = buffer::scratch(&mut scratch.cells, items.len())?;
        // Neighbouring items often share a cell, and four tallies shorten the wait on its counter.
        let mut tallies = vec![[0u32; 4]; source.scales()[scale] as usize];
        for range in blocks(items.len(), ITEMS_BETWEEN_CHECKS) {
            context.check()?;
            for place in range {
                if let Some(&ahead) = items.get(place + LOOKAHEAD) {
                    prefetch(ahead);
                }
                let [cell] = cell_of(items[place]);
                cells[place] = cell as u16;
                tallies[cell][place % 4] += 1;
            }
        }
        let mut starts: Vec<u32> = tallies.iter().map(|tally| tally.iter().sum()).collect();
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let sorted = buffer::scratch(&mut scratch.sorted, items.len())?;
        let mut group = 0;
        for (&item, &cell) in items.iter().zip(&*cells) {
            group += u32::from(item.is_first());
            let next = &mut starts[usize::from(cell)];
            sorted[std::mem::replace(next, *next + 1) as usize] = (item, group);
        }
        context.check()?;

        let (mut kept, mut pairs, mut start) = (0, self.within, 0);
        for end in starts.into_iter().map(|end| end as usize) {
            let (more, between) = regroup(&sorted[start..end], weight, &mut items[kept..]);
            (kept, pairs, start) = (kept + more, pairs + between, end);
        }
        self.items.truncate(kept);
        if 2 * kept < self.items.capacity() && kept > ITEMS_BETWEEN_CHECKS {
            self.items.shrink_to_fit();
        }
        (self.pairs, self.count) =
            (pairs, self.items.iter().filter(|item| item.is_first()).count());
        Ok(())
    }
}

/// Writes the runs of items from one old group that hold two items or more.
/// Returns the number written, and the pairs of rows between the items of a run.
fn regroup<I: Item>(items: &[(I, u32)], weight: impl Fn(I) -> u32, out: &mut [I]) -> (usize, u64) {
    let (mut kept, mut pairs, mut previous, mut before, mut was_first) = (0, 0, 0, 0u32, false);
    for &(item, group) in items {
        let is_first = group != previous;
        // A new run overwrites the last one if that held a single item.
        kept -= usize::from(is_first & was_first);
        before = select_unpredictable(is_first, 0, before);
        out[kept] = item.marked(is_first);
        pairs += u64::from(before) * u64::from(weight(item));
        (kept, before, previous, was_first) = (kept + 1, before + weight(item), group, is_first);
    }
    (kept - usize::from(was_first), pairs)
}

pub(super) struct Scratch<I> {
    cells: Vec<u16>,
    /// Each item with the number of its old group.
    sorted: Vec<(I, u32)>,
}

impl<I> Scratch<I> {
    pub fn new() -> Self {
        Self { cells: Vec::new(), sorted: Vec::new() }
    }
}
