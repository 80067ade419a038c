//! One scale's counts under rows that come and go, at a cost per row that does not depend on their number.

use foldhash::HashMap;

use crate::base::buffer;
use crate::{Error, Result};

/// Dense counters are zero pages until a row lands on them, so a sparse grid costs little.
const MOST_DENSE_CELLS: u64 = 1 << 20;

pub(crate) struct LiveCounts {
    scale: u64,
    cells: Cells,
    /// The pairs of rows that share a cell.
    pub pairs: u64,
}

enum Cells {
    Dense(Vec<u32>),
    /// Occupied cells only, with a buffer for the key in hand.
    Sparse(HashMap<Vec<u32>, u32>, Vec<u32>),
}

impl LiveCounts {
    pub fn new(scale: u64, columns: usize) -> Result<Self> {
        let cells =
            match scale.checked_pow(columns as u32).filter(|&cells| cells <= MOST_DENSE_CELLS) {
                Some(cells) => Cells::Dense(buffer::zeros(cells as usize)?),
                None => Cells::Sparse(HashMap::default(), buffer::zeros(columns)?),
            };
        Ok(Self { scale, cells, pairs: 0 })
    }

    pub fn clear(&mut self) {
        self.pairs = 0;
        match &mut self.cells {
            Cells::Dense(counts) => counts.fill(0),
            Cells::Sparse(counts, _) => counts.clear(),
        }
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
            Cells::Dense(counts) => {
                let cell = digits.fold(0, |cell, digit| cell * scale as usize + digit as usize);
                Ok(step(&mut counts[cell], &mut self.pairs))
            }
            Cells::Sparse(counts, key) => {
                key.iter_mut().zip(digits).for_each(|(slot, digit)| *slot = digit);
                match counts.get_mut(key) {
                    Some(1) if !is_added => drop(counts.remove(key)),
                    Some(count) => drop(step(count, &mut self.pairs)),
                    None if is_added => {
                        let bytes = counts.capacity() * size_of::<(Vec<u32>, u32)>();
                        counts.try_reserve(1).map_err(|_| Error::OutOfMemory { bytes })?;
                        counts.insert(buffer::collect(key.iter().copied())?, 1);
                    }
                    None => return Ok(false),
                }
                Ok(true)
            }
        }
    }
}
