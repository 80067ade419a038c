//! The weights, kept as the updates need them: tile by tile, with a row of lanes per component.

use super::sums::FactorSums;
use crate::kernels::panels::{Panel, Strided, TILE, transpose};
use crate::{Context, Float, Result};

/// Lanes past the last row are zero.
pub(super) struct Weights<F> {
    lines: Panel<F>,
    n_rows: usize,
    rank: usize,
}

impl<F: Float> Weights<F> {
    pub fn zeros(n_rows: usize, rank: usize) -> Result<Self> {
        Ok(Self { lines: Panel::zeros(n_rows.div_ceil(TILE) * rank, TILE)?, n_rows, rank })
    }

    /// Asks for the entries in row-major order.
    pub fn from_fn(
        (n_rows, rank): (usize, usize),
        context: &Context,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Result<Self> {
        let mut weights = Self::zeros(n_rows, rank)?;
        weights.for_tiles(context, |first, tile| {
            for (lane, row) in (first..n_rows).take(TILE).enumerate() {
                tile.iter_mut().enumerate().for_each(|(j, line)| line[lane] = F::of(entry(row, j)));
            }
        })?;
        Ok(weights)
    }

    /// The numbers of rows and of components.
    pub fn shape(&self) -> (usize, usize) {
        (self.n_rows, self.rank)
    }

    /// `WᵀW`, and the sum of each column of `W`.
    pub fn moments(&self, context: &Context) -> Result<FactorSums<F>> {
        let mut sums = FactorSums::zeros((0, 0), self.rank)?;
        for tile in self.values().chunks_exact(TILE * self.rank) {
            sums.add_weights(tile, &[], true);
            context.check()?;
        }
        Ok(sums)
    }

    #[inline]
    pub fn get(&self, row: usize, component: usize) -> F {
        self.lines.row(row / TILE * self.rank + component)[row % TILE]
    }

    pub fn values(&self) -> &[F] {
        self.lines.values()
    }

    pub fn values_mut(&mut self) -> &mut [F] {
        self.lines.values_mut()
    }

    /// Visits each tile with the number of its first row.
    pub fn for_tiles(
        &mut self,
        context: &Context,
        mut visit: impl FnMut(usize, &mut [[F; TILE]]),
    ) -> Result<()> {
        const LINES_PER_CHECK: usize = 1 << 13;
        let (rank, lines) = (self.rank, self.lines.values_mut().as_chunks_mut().0);
        let period = (LINES_PER_CHECK / rank).next_power_of_two();
        for (number, tile) in lines.chunks_exact_mut(rank).enumerate() {
            if number & (period - 1) == 0 {
                context.check()?;
            }
            visit(number * TILE, tile);
            clear_past(tile.as_flattened_mut(), self.n_rows - number * TILE);
        }
        Ok(())
    }

    /// The same memory, row-major.
    pub fn into_rows(mut self, context: &Context) -> Result<Vec<F>> {
        let (rank, mut copy) = (self.rank, Panel::zeros(self.rank, TILE)?);
        let n_rows = std::mem::replace(&mut self.n_rows, usize::MAX);
        self.for_tiles(context, |_, tile| {
            copy.values_mut().copy_from_slice(tile.as_flattened());
            transpose(tile.as_flattened_mut(), rank, copy.view());
        })?;
        self.lines.into_values(n_rows * rank, context)
    }
}

/// A tile as the operand of a product, with a row per component.
pub(super) fn by_component<F>(tile: &[F]) -> Strided<'_, F> {
    Strided::new(tile, (tile.len() / TILE, TILE), TILE)
}

/// Zeroes the lanes of a tile past its `n_rows`.
#[inline]
pub(super) fn clear_past<F: Float>(tile: &mut [F], n_rows: usize) {
    if n_rows < TILE {
        tile.chunks_exact_mut(TILE).for_each(|line| line[n_rows..].fill(F::of(0.0)));
    }
}
