//! The occupied cells of a narrow table, each standing for all its rows.

use super::Source;
use crate::base::buffer;
use crate::kernels::grid::{OccupiedCells, ReadPositions, occupied_cells};
use crate::{Context, Result};

pub(crate) struct Merged {
    scales: Vec<u64>,
    columns: u32,
    cells: OccupiedCells,
}

impl Merged {
    /// `None` if the table is too wide, or if its cells would take more memory than [`Codes`](super::Codes).
    pub fn new(
        shape: (usize, usize),
        scales: &[u64],
        read: ReadPositions,
        context: &Context,
    ) -> Result<Option<Self>> {
        const LEAST_BUDGET: usize = 1 << 20;
        let cells = occupied_cells(
            shape,
            scales,
            (shape.0 * shape.1 * 2 / 3).max(LEAST_BUDGET),
            read,
            context,
        )?;
        Ok(cells.map(|cells| Self { scales: scales.to_vec(), columns: shape.1 as u32, cells }))
    }

    /// The pairs of rows that share a cell of all the columns, at each scale.
    pub fn pairs(&self) -> Vec<u64> {
        let weight = self.weights();
        let pairs = |&cell: &u64| u64::from(weight(cell)) * u64::from(weight(cell) - 1) / 2;
        self.cells.by_scale.iter().map(|cells| cells.iter().map(pairs).sum()).collect()
    }
}

impl Source for Merged {
    type Item = u64;

    fn scales(&self) -> &[u64] {
        &self.scales
    }

    fn items(&self, scale: usize) -> Result<Vec<u64>> {
        buffer::collect(self.cells.by_scale[scale].iter().copied())
    }

    #[inline(always)]
    fn weights(&self) -> impl Fn(u64) -> u32 + Copy {
        let key_bits = self.columns * self.cells.bits;
        move |item| (item << 1 >> (key_bits + 1)) as u32
    }

    #[inline(always)]
    fn cells<const N: usize>(
        &self,
        _: usize,
        columns: [usize; N],
    ) -> impl Fn(u64) -> [usize; N] + Copy {
        let bits = self.cells.bits;
        let (shifts, mask) =
            (columns.map(|column| (self.columns - 1 - column as u32) * bits), (1 << bits) - 1);
        #[inline(always)]
        move |item| std::array::from_fn(|i| (item >> shifts[i]) as usize & mask)
    }

    #[inline(always)]
    fn prefetcher(&self, _: usize) -> impl Fn(u64) + Copy {
        |_| ()
    }
}
