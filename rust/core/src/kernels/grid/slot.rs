//! The two ways to store a key beside its count. Counting waits on the cache, so size is speed.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

/// A slot of zeros is free.
pub(super) trait Packing: Copy {
    type Slot: Copy + Zeroable;

    fn key(self, slot: Self::Slot) -> u64;

    fn count(self, slot: Self::Slot) -> u32;

    /// Adds `weight` if the slot is free or holds `key`. Returns whether it was free, and whether it added.
    fn offer(self, slot: &mut Self::Slot, key: u64, weight: u32) -> (bool, bool);
}

/// The count in the bits above the key, where both fit in one word.
#[derive(Clone, Copy)]
pub(super) struct Narrow {
    unit: u64,
}

impl Narrow {
    pub fn if_fits(key_bits: u32, rows: usize) -> Option<Self> {
        (key_bits <= (rows as u64).leading_zeros()).then(|| Self { unit: 1 << key_bits })
    }
}

impl Packing for Narrow {
    type Slot = u64;

    #[inline(always)]
    fn key(self, slot: u64) -> u64 {
        slot & (self.unit - 1)
    }

    #[inline(always)]
    fn count(self, slot: u64) -> u32 {
        (slot >> self.unit.trailing_zeros()) as u32
    }

    #[inline(always)]
    fn offer(self, slot: &mut u64, key: u64, weight: u32) -> (bool, bool) {
        let free = *slot == 0;
        let held = select_unpredictable(free, key, *slot);
        let hit = self.key(held) == key;
        *slot = select_unpredictable(hit, held.wrapping_add(u64::from(weight) * self.unit), held);
        (free, hit)
    }
}

/// Any key and any count.
#[derive(Clone, Copy)]
pub(super) struct Wide;

#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct WideSlot {
    key: u64,
    pub count: u32,
}

impl Packing for Wide {
    type Slot = WideSlot;

    #[inline(always)]
    fn key(self, slot: WideSlot) -> u64 {
        slot.key
    }

    #[inline(always)]
    fn count(self, slot: WideSlot) -> u32 {
        slot.count
    }

    #[inline(always)]
    fn offer(self, slot: &mut WideSlot, key: u64, weight: u32) -> (bool, bool) {
        let free = slot.count == 0;
        let held = select_unpredictable(free, key, slot.key);
        *slot = WideSlot { key: held, count: slot.count + weight * u32::from(held == key) };
        (free, held == key)
    }
}
