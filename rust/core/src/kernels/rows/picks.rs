//! The distinct rows with the least keys so far. Those of row chunks merge.

use crate::Result;
use crate::base::buffer;
use crate::base::simd::{set_bits, vectorized};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pick {
    pub key: u64,
    /// The first row with these contents.
    pub row: u32,
    /// How many rows have them.
    pub copies: u32,
}

pub(super) struct Picks {
    size: usize,
    /// No row with a greater key can enter.
    threshold: u64,
    picks: Vec<Pick>,
    /// A table by the low bits of the keys. Each slot holds a place in `picks` plus one.
    slots: Vec<u32>,
}

impl Picks {
    /// To keep `size` of `n_rows` rows.
    pub fn new(size: usize, threshold: u64, n_rows: usize) -> Result<Self> {
        let most = size.saturating_mul(2).max(64).min(n_rows) + 1;
        let slots = buffer::zeros((2 * most).next_power_of_two())?;
        Ok(Self { size, threshold, picks: buffer::with_capacity(most)?, slots })
    }

    /// Takes in the keys of the rows from `first_row` on.
    pub fn offer(&mut self, first_row: usize, keys: &[u64]) {
        for (first, keys) in (first_row..).step_by(64).zip(keys.chunks(64)) {
            let threshold = self.threshold;
            for at in set_bits(vectorized!(_ => mask_up_to(keys, threshold))) {
                self.add(Pick { key: keys[at], row: (first + at) as u32, copies: 1 });
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.picks.into_iter().for_each(|pick| self.add(pick));
    }

    #[inline(always)]
    fn add(&mut self, pick: Pick) {
        let slot = self.slot(pick.key);
        if let Some(place) = self.slots[slot].checked_sub(1) {
            let kept = &mut self.picks[place as usize];
            (kept.row, kept.copies) = (kept.row.min(pick.row), kept.copies + pick.copies);
        } else if pick.key <= self.threshold {
            self.picks.push(pick);
            self.slots[slot] = self.picks.len() as u32;
            if self.picks.len() == self.picks.capacity() {
                self.thin();
            }
        }
    }

    /// The slot that holds a key, or else is free for it.
    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let mut slot = key as usize & (self.slots.len() - 1);
        while self.slots[slot]
            .checked_sub(1)
            .is_some_and(|place| self.picks[place as usize].key != key)
        {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    fn thin(&mut self) {
        self.threshold = self.picks.select_nth_unstable_by_key(self.size, |pick| pick.key).1.key;
        self.picks.truncate(self.size);
        self.slots.fill(0);
        for place in 0..self.picks.len() {
            let slot = self.slot(self.picks[place].key);
            self.slots[slot] = place as u32 + 1;
        }
    }

    pub fn in_key_order(mut self) -> Vec<Pick> {
        self.picks.sort_unstable_by_key(|pick| pick.key);
        self.picks.truncate(self.size);
        self.picks
    }
}

/// A bit for each of up to 64 keys.
#[inline(always)]
fn mask_up_to(keys: &[u64], threshold: u64) -> u64 {
    let mut mask = 0;
    for (bit, &key) in keys.iter().enumerate() {
        mask |= u64::from(key <= threshold) << bit;
    }
    mask
}
