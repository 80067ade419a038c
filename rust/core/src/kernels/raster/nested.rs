//! Box counts on nested grids, without leaving the bits.

use super::bits::{Bits, add};
use super::cells::{edge, finest_shape};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// These grids are only searched for an exact power law, which 256² or 32³ cells show.
const MOST_CELLS: usize = 1 << 16;

impl Bits {
    /// The cells along the longest side and the number that are occupied, for the grids of
    /// [`CellMasses`](super::Cells) that have more than one cell, from the finest on.
    pub fn nested_counts(&self, base: usize, context: &Context) -> Result<Vec<(usize, usize)>> {
        let (mut shape, width) = (finest_shape(self.shape, base, MOST_CELLS), self.shape[2]);
        let (mut counts, mut lines, finest) = (Vec::new(), None, shape[2]);
        let mut ends: Vec<u64> = buffer::zeros(self.stride())?;
        while shape != [1; 3] {
            let merged = lines.as_ref().unwrap_or(self).merged(shape[0], shape[1], context)?;
            ends.fill(0);
            for cell in 1..=shape[2] {
                let last = edge(cell * (finest / shape[2]), finest, width) - 1;
                ends[last / 64] |= 1 << (last % 64);
            }
            let each = merged.words.chunks_exact(ends.len());
            let count = vectorized!(_ => {
                let mut count = 0;
                for line in each { count += occupied_runs(line, &ends) }
                count
            });
            counts.push((shape.into_iter().max().unwrap_or(1), count));
            (lines, shape) = (Some(merged), shape.map(|cells| cells.div_ceil(base)));
        }
        Ok(counts)
    }

    /// The set in so many layers and rows, each the union of those that it takes in.
    fn merged(&self, layers: usize, rows: usize, context: &Context) -> Result<Self> {
        let edges = |cells: usize, pixels: usize| {
            buffer::collect((0..=cells).map(|cell| edge(cell, cells, pixels)))
        };
        let (zs, ys, stride) =
            (edges(layers, self.shape[0])?, edges(rows, self.shape[1])?, self.stride());
        self.build([layers, rows, self.shape[2]], context, |z, y, line| {
            vectorized!(_ => for first in (zs[z]..zs[z + 1]).map(|layer| layer * self.shape[1]) {
                let words = &self.words[(first + ys[y]) * stride..(first + ys[y + 1]) * stride];
                for own in words.chunks_exact(stride) { add(line, own) }
            });
        })
    }
}

/// The number of runs that hold a pixel. `ends` marks the last bit of each. Adding ones to all of a
/// run's other bits carries into its last one just if any of them is set.
#[inline(always)]
fn occupied_runs(line: &[u64], ends: &[u64]) -> usize {
    let (mut count, mut carry) = (0, 0);
    for (&word, &ends) in line.iter().zip(ends) {
        let sum = u128::from(word & !ends) + u128::from(!ends) + carry;
        (count, carry) = (count + ((sum as u64 | word) & ends).count_ones() as usize, sum >> 64);
    }
    count
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::super::{CellMasses, Layers, Mass};
    use super::*;
    use crate::base::random::mix;
    use crate::data::table::Values;

    #[test]
    fn counts_match_the_cells_that_have_mass() {
        for (shape, base) in
            [(1, 70, 200), (9, 27, 27), (20, 5, 131)].into_iter().flat_map(|s| [(s, 2), (s, 3)])
        {
            let pixel = |(z, y, x)| mix((z * 99_999 + y * 200 + x) as u64).is_multiple_of(90);
            let (x, context) =
                (Array3::from_shape_fn(shape, |at| u8::from(pixel(at))), Context::new());
            let bits =
                Layers(x.outer_iter().map(Values::of).collect()).above(0.0, &context).unwrap();
            let mut cells = CellMasses::finest(&bits, base, Mass::Count, &context).unwrap();
            for (_, count) in bits.nested_counts(base, &context).unwrap() {
                assert_eq!(count, cells.masses.iter().filter(|&&mass| mass > 0.0).count());
                cells = cells.coarser(base).unwrap();
            }
            assert_eq!(cells.masses.len(), 1);
        }
    }
}
