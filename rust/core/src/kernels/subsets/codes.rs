//! Two bytes per value that give its cell at every scale.
//!
//! A value's code is the sum of its cell numbers over the scales. That rises by one at each edge of
//! each scale, so a table per scale turns it back into a cell.

use super::{Item, Source, TILE};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::parallel::blocks;
use crate::base::simd::{prefetch, vectorized};
use crate::kernels::grid::ReadPositions;
use crate::{Context, Result};

const BLOCK_ROWS: usize = 512;

pub(crate) struct Codes {
    pub scales: Vec<u64>,
    pub rows: usize,
    /// For each tile of columns, every row's codes.
    tiles: Vec<Vec<[u16; TILE]>>,
    /// For each scale, the cell of each code.
    cells: Vec<Vec<u16>>,
}

/// Refuses scales whose codes would not fit.
pub(crate) fn checked_total(scales: &[u64]) -> Result<()> {
    let total: u64 = scales.iter().sum();
    ensure_option!(
        total <= u16::MAX.into(),
        "scales",
        "may add up to {} when selecting features, not {total}; pass fewer or coarser ones",
        u16::MAX
    );
    Ok(())
}

impl Codes {
    pub fn new(
        (rows, columns): (usize, usize),
        scales: &[u64],
        read: ReadPositions,
        context: &Context,
    ) -> Result<Self> {
        let mut tiles = blocks(columns, TILE)
            .map(|_| buffer::zeros(rows))
            .collect::<Result<Vec<Vec<[u16; TILE]>>>>()?;
        let parts = tiles.iter_mut().zip(blocks(columns, TILE)).flat_map(|(tile, columns)| {
            tile.chunks_mut(BLOCK_ROWS)
                .zip(blocks(rows, BLOCK_ROWS))
                .map(move |(out, rows)| (out, rows, columns.clone()))
        });
        context.fold(
            parts,
            || Ok([0.0; BLOCK_ROWS]),
            |positions, (out, rows, columns)| {
                for column in columns {
                    read(rows.clone(), column, &mut positions[..rows.len()]);
                    vectorized!(_ => encode(positions, scales, column % TILE, out));
                }
                Ok(())
            },
        )?;
        Ok(Self { cells: cell_tables(scales)?, scales: scales.to_vec(), rows, tiles })
    }
}

/// An item is a row's position.
impl Source for Codes {
    type Item = u32;

    fn scales(&self) -> &[u64] {
        &self.scales
    }

    fn items(&self, _: usize) -> Result<Vec<u32>> {
        buffer::collect(0..self.rows as u32)
    }

    #[inline(always)]
    fn weights(&self) -> impl Fn(u32) -> u32 + Copy {
        |_| 1
    }

    #[inline(always)]
    fn cells<const N: usize>(
        &self,
        scale: usize,
        columns: [usize; N],
    ) -> impl Fn(u32) -> [usize; N] + Copy {
        let (tile, cells) = (&self.tiles[columns[0] / TILE][..], &self.cells[scale][..]);
        #[inline(always)]
        move |item| {
            let codes = &tile[item.marked(false) as usize];
            std::array::from_fn(|i| cells[usize::from(codes[columns[i] % TILE])].into())
        }
    }

    #[inline(always)]
    fn prefetcher(&self, column: usize) -> impl Fn(u32) + Copy {
        let tile = &self.tiles[column / TILE][..];
        move |item| prefetch(tile, item.marked(false) as usize)
    }
}

#[inline(always)]
fn encode(positions: &[f64], scales: &[u64], lane: usize, out: &mut [[u16; TILE]]) {
    const STRIP: usize = 32;
    for (out, positions) in out.chunks_mut(STRIP).zip(positions.as_chunks::<STRIP>().0) {
        // Whole numbers added to 2^52 stay exact and land in the low bits.
        let mut sums = [(1u64 << 52) as f64; STRIP];
        for &scale in scales {
            for (sum, position) in sums.iter_mut().zip(positions) {
                *sum += (position * scale as f64).floor();
            }
        }
        out.iter_mut().zip(sums).for_each(|(codes, sum)| codes[lane] = sum.to_bits() as u16);
    }
}

fn cell_tables(scales: &[u64]) -> Result<Vec<Vec<u16>>> {
    let mut edges: Vec<(u64, u64)> =
        scales.iter().flat_map(|&scale| (1..scale).map(move |cell| (cell, scale))).collect();
    edges.sort_unstable_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)));
    let table = |&scale: &u64| {
        let passed = edges.iter().scan(0, |cell, edge| {
            *cell += u16::from(edge.1 == scale);
            Some(*cell)
        });
        buffer::collect(std::iter::once(0).chain(passed))
    };
    scales.iter().map(table).collect()
}
