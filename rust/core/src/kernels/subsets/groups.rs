//! The items that share a cell in the chosen columns, cell after cell, at one scale.

use std::hint::select_unpredictable;

use super::{Item, Source};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::{Context, Result};

pub(super) const ITEMS_BETWEEN_CHECKS: usize = 1 << 18;
pub(super) const LOOKAHEAD: usize = 24;

/// An item that is alone in its cell is gone.
pub(crate) struct CellGroups<I> {
    pub(super) items: Vec<I>,
    /// The pairs of rows within items, which no column can part.
    pub(super) within: u64,
    /// The number of groups.
    pub(super) count: usize,
    /// The pairs of rows that share a cell.
    pub(super) pairs: u64,
}

impl<I: Item> CellGroups<I> {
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
        let mut places: Vec<Place> = (tallies.iter())
            .scan(0, |start, tally| {
                let next = std::mem::replace(start, *start + tally.iter().sum::<u32>());
                Some(Place { next, group: 0 })
            })
            .collect();
        let sorted = buffer::scratch(&mut scratch.sorted, items.len() + 1)?;
        deal(items, cells, &mut places, sorted);
        context.check()?;
        let (kept, between) = drop_lone(sorted, weight, items);
        self.items.truncate(kept);
        if 2 * kept < self.items.capacity() && kept > ITEMS_BETWEEN_CHECKS {
            self.items.shrink_to_fit();
        }
        self.pairs = self.within + between;
        self.count =
            vectorized!(_ => self.items.iter().map(|item| usize::from(item.is_first())).sum());
        Ok(())
    }
}

/// Where a cell's next item goes, and the old group of its last one.
struct Place {
    next: u32,
    group: u32,
}

/// Writes the items cell by cell, marking each old group's first in a cell, and one more as the end.
#[inline(never)]
fn deal<I: Item>(items: &[I], cells: &[u16], places: &mut [Place], sorted: &mut [I]) {
    let mut group = 0;
    for (&item, &cell) in items.iter().zip(cells) {
        group += u32::from(item.is_first());
        let place = &mut places[usize::from(cell)];
        sorted[place.next as usize] = item.marked(place.group != group);
        *place = Place { next: place.next + 1, group };
    }
    sorted[items.len()] = I::zeroed().marked(true);
}

/// Writes the groups that hold two items or more. Returns the number of items written, and the
/// pairs of rows between the items of a group.
#[inline(never)]
fn drop_lone<I: Item>(sorted: &[I], weight: impl Fn(I) -> u32, out: &mut [I]) -> (usize, u64) {
    let (mut kept, mut pairs, mut passed, mut earlier) = (0, 0, 0u32, 0);
    for (&item, next) in sorted.iter().zip(&sorted[1..]) {
        out[kept] = item;
        kept += usize::from(!(item.is_first() & next.is_first()));
        earlier = select_unpredictable(item.is_first(), passed, earlier);
        pairs += u64::from(passed - earlier) * u64::from(weight(item));
        passed += weight(item);
    }
    (kept, pairs)
}

pub(super) struct Scratch<I> {
    cells: Vec<u16>,
    sorted: Vec<I>,
}

impl<I> Scratch<I> {
    pub fn new() -> Self {
        Self { cells: Vec::new(), sorted: Vec::new() }
    }
}
