//! Nested grids that fit a set's bounding box exactly.

use super::Bits;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// Finer grids add little to a slope. This takes in 729² and 81³.
const MOST_CELLS: usize = 600_000;
/// Box counting only looks here for an exact power law, which 256² or 32³ cells show.
const MOST_PRESENCE_CELLS: usize = 1 << 16;

/// What a cell's pixels add up to.
#[derive(Clone, Copy)]
pub(crate) enum Mass<'a> {
    /// Anything above 0 if there is one, which is all that box counting asks.
    Presence,
    /// Their number.
    Count,
    /// The sum of what this writes for the line of pixels that starts at a place in the image.
    Weights(&'a (dyn Fn([usize; 3], &mut [f64]) + Sync)),
}

pub(crate) struct Cells {
    pub shape: [usize; 3],
    pub masses: Vec<f64>,
}

/// Powers of `base` that make cells nearly cubes, of a whole number of pixels or at least two a side.
fn finest_shape(pixels: [usize; 3], base: usize, most: usize) -> [usize; 3] {
    let longest = pixels.into_iter().max().unwrap_or(1) as f64;
    let shortfall = pixels.map(|side| (longest / side as f64).log(base as f64).round() as u32);
    let shapes = (0..).map(|level: u32| shortfall.map(|less| base.pow(level.saturating_sub(less))));
    let fits = |shape: &[usize; 3]| {
        shape.iter().product::<usize>() <= most
            && shape.iter().zip(pixels).all(|(&cells, side)| side % cells == 0 || side > 2 * cells)
    };
    shapes.take_while(fits).last().unwrap_or([1; 3])
}

impl Cells {
    /// The finest grid. Masses are per pixel of the cell, since cells differ by a pixel in width.
    pub fn finest(bits: &Bits, base: usize, mass: Mass, context: &Context) -> Result<Self> {
        let is_presence = matches!(mass, Mass::Presence);
        let most = if is_presence { MOST_PRESENCE_CELLS } else { MOST_CELLS };
        let (shape, width) = (finest_shape(bits.shape, base, most), bits.shape[2]);
        let edge =
            |axis: usize, cell: usize| (cell * bits.shape[axis] + shape[axis] / 2) / shape[axis];
        let edges = buffer::collect((0..=shape[2]).map(|cell| edge(2, cell)))?;
        let mut masses = buffer::zeros(shape.iter().product())?;
        let new_lines = || {
            let line = || buffer::zeros::<f64>(width);
            Ok((line()?, line()?, buffer::zeros::<u64>(width.div_ceil(64))?))
        };
        context.fold(
            masses.chunks_mut(shape[2]).enumerate(),
            new_lines,
            |(sums, weights, any), (i, out)| {
                let (z, y) = (i / shape[1], i % shape[1]);
                let (layers, rows) = (edge(0, z)..edge(0, z + 1), edge(1, y)..edge(1, y + 1));
                let lines = layers.len() * rows.len();
                if is_presence {
                    any.fill(0)
                } else {
                    sums.fill(0.0)
                }
                for (layer, row) in
                    layers.flat_map(|layer| rows.clone().map(move |row| (layer, row)))
                {
                    let line = bits.line(layer, row);
                    match mass {
                        Mass::Presence => {
                            any.iter_mut().zip(line).for_each(|(any, word)| *any |= word)
                        }
                        Mass::Count => each_pixel(line, |x| sums[x] += 1.0),
                        Mass::Weights(read) => {
                            read(
                                [bits.origin[0] + layer, bits.origin[1] + row, bits.origin[2]],
                                weights,
                            );
                            each_pixel(line, |x| sums[x] += weights[x]);
                        }
                    }
                }
                if is_presence && out.len() == width {
                    vectorized!(_ => for (masses, word) in out.chunks_mut(64).zip(&*any) {
                        for (bit, mass) in masses.iter_mut().enumerate() {
                            *mass = f64::from(word >> bit & 1 == 1);
                        }
                    });
                    return Ok(());
                }
                for (mass, ends) in out.iter_mut().zip(edges.windows(2)) {
                    let (start, end) = (ends[0], ends[1]);
                    *mass = if is_presence {
                        f64::from(holds_any(any, start, end))
                    } else {
                        sums[start..end].iter().sum::<f64>() / (lines * (end - start)) as f64
                    };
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
            match line.as_chunks() {
                (pairs, []) if base == 2 => {
                    masses.zip(pairs).for_each(|(mass, [a, b])| *mass += a + b)
                }
                _ => masses
                    .zip(line.chunks(base))
                    .for_each(|(mass, parts)| *mass += parts.iter().sum::<f64>()),
            }
        }
        Ok(Self { shape, masses })
    }
}

#[inline(always)]
fn each_pixel(line: &[u64], mut visit: impl FnMut(usize)) {
    for (i, mut word) in line.iter().copied().enumerate() {
        while word != 0 {
            visit(64 * i + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

fn holds_any(line: &[u64], start: usize, end: usize) -> bool {
    (start / 64..end.div_ceil(64)).any(|i| {
        let (below, above) = (start.saturating_sub(64 * i), (64 * i + 64).saturating_sub(end));
        line[i] & (u64::MAX << below) & (u64::MAX >> above) != 0
    })
}
