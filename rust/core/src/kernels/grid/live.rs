//! One scale's counts under rows that come and go, at a cost per row that does not depend on their number.

use foldhash::HashMap;

use crate::base::buffer;
use crate::{Error, Result};

/// Dense counters are zero pages until a row lands on them, so a sparse grid costs little.
const MOST_DENSE_CELLS: u64 = 1 << 20;
const ENTRY_BYTES: usize = size_of::<([u64; 2], u32)>();

pub(crate) struct LiveCounts {
    scale: u64,
    cells: Counters,
    /// The pairs of rows that share a cell.
    pub pairs: u64,
}

enum Counters {
    Dense(Vec<u32>),
    /// Occupied cells only, each by its number or, where that takes over 128 bits, by a hash of it.
    Sparse(HashMap<[u64; 2], u32>),
}

impl LiveCounts {
    pub fn new(scale: u64, columns: usize) -> Result<Self> {
        let cells =
            match scale.checked_pow(columns as u32).filter(|&cells| cells <= MOST_DENSE_CELLS) {
                Some(cells) => Counters::Dense(buffer::zeros(cells as usize)?),
                None => Counters::Sparse(HashMap::default()),
            };
        Ok(Self { scale, cells, pairs: 0 })
    }

    /// The bytes that the counts take, roughly.
    pub fn bytes(&self) -> usize {
        match &self.cells {
            Counters::Dense(counts) => size_of_val(&counts[..]),
            Counters::Sparse(counts) => counts.capacity() * ENTRY_BYTES,
        }
    }

    pub fn try_clone(&self) -> Result<Self> {
        let cells = match &self.cells {
            Counters::Dense(counts) => Counters::Dense(buffer::collect(counts.iter().copied())?),
            Counters::Sparse(counts) => {
                let mut copy = HashMap::default();
                reserve(&mut copy, counts.capacity())?;
                copy.clone_from(counts);
                Counters::Sparse(copy)
            }
        };
        Ok(Self { cells, ..*self })
    }

    /// Adds the row at these positions, or removes it. Returns false, with nothing changed, if there is none to remove.
    #[inline]
    pub fn update(&mut self, positions: &[f64], is_added: bool) -> Result<bool> {
        let scale = self.scale;
        let digits = positions.iter().map(|position| (position * scale as f64) as u32);
        let step = |count: &mut u32, pairs: &mut u64| match (is_added, *count) {
            (false, 0) => false,
            (false, others) => {
                (*count, *pairs) = (others - 1, *pairs - u64::from(others - 1));
                true
            }
            (true, others) => {
                (*count, *pairs) = (others + 1, *pairs + u64::from(others));
                true
            }
        };
        match &mut self.cells {
            Counters::Dense(counts) => {
                let cell = digits.fold(0, |cell, digit| cell * scale as usize + digit as usize);
                Ok(step(&mut counts[cell], &mut self.pairs))
            }
            Counters::Sparse(counts) => {
                // An odd base keeps every digit in the number when it wraps round.
                let append = |cell: u128, digit: u32| {
                    cell.wrapping_mul((scale | 1).into()).wrapping_add(digit.into())
                };
                let key: [u64; 2] = bytemuck::cast(digits.fold(0, append));
                match counts.get_mut(&key) {
                    Some(1) if !is_added => drop(counts.remove(&key)),
                    Some(count) => drop(step(count, &mut self.pairs)),
                    None if is_added => {
                        reserve(counts, 1)?;
                        counts.insert(key, 1);
                    }
                    None => return Ok(false),
                }
                Ok(true)
            }
        }
    }
}

fn reserve(counts: &mut HashMap<[u64; 2], u32>, more: usize) -> Result<()> {
    let bytes = (counts.len() + more) * ENTRY_BYTES;
    counts.try_reserve(more).map_err(|_| Error::OutOfMemory { bytes })
}
