//! A hash table of counts by cell key, filled a batch at a time.

use bytemuck::Zeroable;

use super::occupancy::Occupancy;
use super::slot::Packing;
use crate::base::buffer;
use crate::base::simd::{prefetch, vectorized};
use crate::{Context, Result};

/// The most keys in one call of `add`.
pub(super) const BATCH: usize = 1024;

const SLOTS_BETWEEN_CHECKS: usize = 1 << 18;

/// Slots that hold `cells` keys at the highest load that still probes quickly.
pub(super) fn slots_for(cells: usize) -> usize {
    cells + cells / 2 + 1
}

/// The top half depends on the whole key. One multiplication alone leaves a lattice's keys in clumps.
#[inline(always)]
fn scramble(key: u64) -> u64 {
    let spread = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (spread ^ (spread >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Open addressing with linear probing.
pub(super) struct CellTable<P: Packing> {
    pub slots: Vec<P::Slot>,
    cells: usize,
    packing: P,
}

impl<P: Packing> CellTable<P> {
    pub fn new(packing: P, slots: usize) -> Result<Self> {
        Self::reusing(Vec::new(), packing, slots)
    }

    /// An empty table in the memory of an old one.
    pub fn reusing(mut memory: Vec<P::Slot>, packing: P, slots: usize) -> Result<Self> {
        let slots = slots.min(u32::MAX as usize);
        if slots > memory.capacity() {
            drop(memory);
            memory = buffer::with_capacity(slots)?;
        }
        // Written, not left to the kernel: a page that is read first is faulted in twice.
        memory.clear();
        memory.resize(slots, std::hint::black_box(P::Slot::zeroed()));
        Ok(Self { slots: memory, cells: 0, packing })
    }

    pub fn cells(&self) -> usize {
        self.cells
    }

    /// Adds `weight(i)` to the count of `keys[i]`, and returns the slot of each key.
    /// There must be a free slot for every new key.
    #[inline(always)]
    pub fn add(&mut self, keys: &[u64], weight: impl Fn(usize) -> u32) -> [u32; BATCH] {
        const LOOKAHEAD: usize = 64;
        let (slots, packing) = (&mut self.slots[..], self.packing);
        let size = slots.len() as u32;
        let mut places = [0u32; BATCH];
        vectorized!(_ => for (place, &key) in places.iter_mut().zip(keys) {
            *place = (((scramble(key) >> 32) * u64::from(size)) >> 32) as u32;
        });
        places[..LOOKAHEAD].iter().for_each(|&place| prefetch(slots, place as usize));
        // Whether a probe hits cannot be predicted, so misses are queued for another round, not branched on.
        let (mut missed, mut misses, mut new_cells) = ([0u16; BATCH], 0, 0);
        for (i, &key) in keys.iter().enumerate().take(BATCH) {
            prefetch(slots, places[(i + LOOKAHEAD) % BATCH] as usize);
            let (free, hit) = packing.offer(&mut slots[places[i] as usize], key, weight(i));
            missed[misses % BATCH] = i as u16;
            (misses, new_cells) = (misses + usize::from(!hit), new_cells + usize::from(free));
        }
        while misses > 0 {
            for waiting in 0..std::mem::take(&mut misses) {
                let i = usize::from(missed[waiting % BATCH]) % BATCH;
                places[i] = if places[i] + 1 == size { 0 } else { places[i] + 1 };
                let (free, hit) = packing.offer(&mut slots[places[i] as usize], keys[i], weight(i));
                missed[misses % BATCH] = i as u16;
                (misses, new_cells) = (misses + usize::from(!hit), new_cells + usize::from(free));
            }
        }
        self.cells += new_cells;
        places
    }

    /// Adds the keys as [`Self::add`] does, after growing the table if they might not fit.
    pub fn add_growing(
        &mut self,
        keys: &[u64],
        weight: impl Fn(usize) -> u32,
        context: &Context,
    ) -> Result<()> {
        if 8 * (self.cells + keys.len()) >= 7 * self.slots.len() {
            self.grow(2 * (self.cells + keys.len()) + 1, context)?;
        }
        self.add(keys, weight);
        Ok(())
    }

    /// The size to have after `seen` keys of `total`. Growing is costly, so it looks ahead.
    pub fn slots_wanted(&self, seen: usize, total: usize) -> usize {
        let (slots, enough) = (self.slots.len(), slots_for(total) + BATCH);
        if 2 * self.cells <= slots || slots >= enough {
            return slots;
        }
        // Estimate the number of cells as in the birthday problem: the fewer keys have repeated so
        // far, the more cells are still to come.
        let repeats = seen.saturating_sub(self.cells) + 1;
        let expected = self.cells as f64 * seen as f64 / (2 * repeats) as f64;
        let wanted = ((8.0 * expected) as usize).max(2 * slots);
        if wanted > enough / 4 * 3 { enough } else { wanted }
    }

    pub fn grow(&mut self, slots: usize, context: &Context) -> Result<()> {
        if slots > self.slots.len() {
            let old = std::mem::replace(self, Self::new(self.packing, slots)?);
            self.absorb(&old, std::convert::identity, context)?;
        }
        Ok(())
    }

    /// The counts under other keys, some of which may be equal.
    pub fn rekeyed(&self, rekey: impl Fn(u64) -> u64, context: &Context) -> Result<Self> {
        let mut table = Self::new(self.packing, self.cells + 2 * BATCH)?;
        table.absorb(self, rekey, context)?;
        Ok(table)
    }

    fn absorb(
        &mut self,
        other: &Self,
        rekey: impl Fn(u64) -> u64,
        context: &Context,
    ) -> Result<()> {
        let (mut keys, mut counts, packing) = ([0; BATCH], [0; BATCH], self.packing);
        for slots in other.slots.chunks(SLOTS_BETWEEN_CHECKS) {
            context.check()?;
            for slots in slots.chunks(BATCH) {
                let mut occupied = 0;
                for &slot in slots {
                    let count = packing.count(slot);
                    (keys[occupied % BATCH], counts[occupied % BATCH]) =
                        (rekey(packing.key(slot)), count);
                    occupied += usize::from(count > 0);
                }
                self.add_growing(&keys[..occupied], |i| counts[i % BATCH], context)?;
            }
        }
        Ok(())
    }

    pub fn occupancy(&self, context: &Context) -> Result<Occupancy> {
        let mut occupancy = Occupancy::default();
        for slots in self.slots.chunks(SLOTS_BETWEEN_CHECKS) {
            context.check()?;
            occupancy.add(
                &Occupancy::of_counts(slots.iter().map(|&slot| self.packing.count(slot)))?,
                1.0,
            );
        }
        Ok(occupancy)
    }
}
