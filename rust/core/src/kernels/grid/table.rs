//! A hash table of counts by cell key, filled a batch at a time.

use bytemuck::Zeroable;

use crate::Result;
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::{prefetch, vectorized};

/// The most keys in one call of `add`.
pub(super) const BATCH: usize = 512;

/// A count of zero marks a free slot. Packing fits a third more of them in the cache.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Slot {
    pub key: u64,
    pub count: u32,
}

/// Open addressing with linear probing.
#[derive(Default)]
pub(super) struct CellTable {
    pub slots: Vec<Slot>,
    pub cells: usize,
}

impl CellTable {
    /// Slots that hold `cells` keys at the highest load that still probes quickly.
    pub fn slots_for(cells: usize) -> usize {
        cells + cells / 2 + 1
    }

    /// Empties the table and gives it `slots` slots.
    pub fn reset(&mut self, slots: usize) -> Result<()> {
        self.cells = 0;
        if slots > self.slots.capacity() {
            self.slots = Vec::new();
            self.slots = buffer::zeros(slots)?;
        } else {
            self.slots.clear();
            self.slots.resize(slots, Slot::zeroed());
        }
        Ok(())
    }

    /// Adds `weight(i)` to the count of `keys[i]`, and returns the slot of each key.
    /// There must be a free slot for every new key.
    #[inline]
    pub fn add(&mut self, keys: &[u64], weight: impl Fn(usize) -> u32) -> [u32; BATCH] {
        const LOOKAHEAD: usize = 24;
        let slots = &mut self.slots[..];
        let size = slots.len() as u32;
        let mut places = [0u32; BATCH];
        vectorized!(_ => for (place, &key) in places.iter_mut().zip(keys) {
            *place = (((mix(key) >> 32) * u64::from(size)) >> 32) as u32;
        });
        places[..LOOKAHEAD].iter().for_each(|&place| prefetch(slots, place as usize));
        // Whether a probe hits cannot be predicted, so misses are queued for another round, not branched on.
        let mut new_cells = 0;
        let mut probe = |slots: &mut [Slot], i: usize, place: u32| {
            let slot = &mut slots[place as usize];
            let free = slot.count == 0;
            let key = std::hint::select_unpredictable(free, keys[i], slot.key);
            let hit = key == keys[i];
            *slot = Slot { key, count: slot.count + weight(i) * u32::from(hit) };
            new_cells += usize::from(free);
            hit
        };
        let (mut missed, mut misses) = ([0u16; BATCH], 0);
        for i in 0..keys.len() {
            prefetch(slots, places[(i + LOOKAHEAD) % BATCH] as usize);
            missed[misses % BATCH] = i as u16;
            misses += usize::from(!probe(slots, i, places[i % BATCH]));
        }
        while misses > 0 {
            for waiting in 0..std::mem::take(&mut misses) {
                let i = usize::from(missed[waiting % BATCH]) % BATCH;
                places[i] = if places[i] + 1 == size { 0 } else { places[i] + 1 };
                missed[misses % BATCH] = i as u16;
                misses += usize::from(!probe(slots, i, places[i]));
            }
        }
        self.cells += new_cells;
        places
    }

    /// Adds the counts of `slots` under the keys that `rekey` gives them. There must be room.
    pub fn absorb(&mut self, slots: &[Slot], rekey: impl Fn(u64) -> u64) {
        let (mut keys, mut counts) = ([0; BATCH], [0; BATCH]);
        for slots in slots.chunks(BATCH) {
            let mut occupied = 0;
            for slot in slots {
                (keys[occupied], counts[occupied]) = (rekey(slot.key), slot.count);
                occupied += usize::from(slot.count > 0);
            }
            self.add(&keys[..occupied], |i| counts[i]);
        }
    }
}
