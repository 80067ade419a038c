//! Nested grids that fit a set's bounding box exactly.

use super::Bits;
use crate::base::buffer;
use crate::base::simd::set_bits;
use crate::{Context, Result};

/// Finer grids add little to a slope. This takes in 729² and 81³.
const MOST_CELLS: usize = 600_000;

/// What a cell's pixels add up to.
#[derive(Clone, Copy)]
pub(crate) enum Mass<'a> {
    /// Their number.
    Count,
    /// The sum of what this writes for the line of pixels that starts at a place in the image.
    Weights(&'a (dyn Fn([usize; 3], &mut [f64]) + Sync)),
}

pub(crate) struct CellMasses {
    pub shape: [usize; 3],
    pub masses: Vec<f64>,
}

/// Powers of `base` that make cells nearly cubes, of a whole number of pixels or at least two a side.
pub(super) fn finest_shape(pixels: [usize; 3], base: usize, most: usize) -> [usize; 3] {
    let longest = pixels.into_iter().max().unwrap_or(1) as f64;
    let shortfall = pixels.map(|side| (longest / side as f64).log(base as f64).round() as u32);
    let shapes = (0..).map(|level: u32| shortfall.map(|less| base.pow(level.saturating_sub(less))));
    let fits = |shape: &[usize; 3]| {
        shape.iter().product::<usize>() <= most
            && shape.iter().zip(pixels).all(|(&cells, side)| side % cells == 0 || side > 2 * cells)
    };
    shapes.take_while(fits).last().unwrap_or([1; 3])
}

/// The first pixel of one of the `cells` that an axis of so many `pixels` is cut into.
pub(super) fn edge(cell: usize, cells: usize, pixels: usize) -> usize {
    (cell * pixels + cells / 2) / cells
}

impl CellMasses {
    /// The finest grid. Masses are per pixel of the cell, since cells differ by a pixel in width.
    pub fn finest(bits: &Bits, base: usize, mass: Mass, context: &Context) -> Result<Self> {
        let (shape, width) = (finest_shape(bits.shape, base, MOST_CELLS), bits.shape[2]);
        let edge = |axis: usize, cell: usize| edge(cell, shape[axis], bits.shape[axis]);
        let edges = buffer::collect((0..=shape[2]).map(|cell| edge(2, cell)))?;
        let mut masses = buffer::zeros(shape.iter().product())?;
        context.fold(
            masses.chunks_mut(shape[2]).enumerate(),
            || Ok((buffer::zeros::<f64>(width)?, buffer::zeros::<f64>(width)?)),
            |(sums, weights), (i, out)| {
                let (z, y) = (i / shape[1], i % shape[1]);
                let (layers, rows) = (edge(0, z)..edge(0, z + 1), edge(1, y)..edge(1, y + 1));
                let lines = layers.len() * rows.len();
                sums.fill(0.0);
                for (layer, row) in
                    layers.flat_map(|layer| rows.clone().map(move |row| (layer, row)))
                {
                    let line = bits.line(layer, row);
                    match mass {
                        Mass::Count => each_pixel(line, |x| sums[x] += 1.0),
                        Mass::Weights(read) => {
                            let [z, y, x] = bits.origin;
                            read([z + layer, y + row, x], weights);
                            each_pixel(line, |x| sums[x] += weights[x]);
                        }
                    }
                }
                for (mass, ends) in out.iter_mut().zip(edges.windows(2)) {
                    let sums = &sums[ends[0]..ends[1]];
                    *mass = sums.iter().sum::<f64>() / (lines * sums.len()) as f64;
                }
                Ok(())
            },
        )?;
        Ok(Self { shape, masses })
    }

    /// The grid with cells `base` times as wide.
    pub fn coarser(&self, base: usize) -> Result<Self> {
        let shape = self.shape.map(|cells| cells.div_ceil(base));
        let mut masses: Vec<f64> = buffer::zeros(shape.iter().product())?;
        for (i, line) in self.masses.chunks(self.shape[2]).enumerate() {
            let at = i / self.shape[1] / base * shape[1] + i % self.shape[1] / base;
            let masses = masses[at * shape[2]..].iter_mut();
            masses
                .zip(line.chunks(base))
                .for_each(|(mass, parts)| *mass += parts.iter().sum::<f64>());
        }
        Ok(Self { shape, masses })
    }
}

#[inline(always)]
fn each_pixel(line: &[u64], mut visit: impl FnMut(usize)) {
    for (i, &word) in line.iter().enumerate() {
        set_bits(word).for_each(|bit| visit(64 * i + bit));
    }
}
