//! Box counts that do not depend on where the grid lies.

use super::bits::{Bits, below};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Error, Result};

const BLOCK_WORDS: usize = 1024;

impl Bits {
    /// The number of occupied boxes of side 1, 2, 4, … up to `largest`, as the exact mean over every
    /// position of the grid, which wraps round. That is the size of the set widened by a box.
    pub fn box_counts(&self, largest: usize, context: &Context) -> Result<Vec<f64>> {
        let (mut from, mut to) =
            (buffer::zeros(self.words.len())?, buffer::zeros(self.words.len())?);
        let (mut counts, mut side) = (vec![self.count() as f64], 1);
        while 2 * side <= largest {
            let covered =
                self.widen(if side == 1 { &self.words } else { &from }, &mut to, side, context)?;
            (from, to, side) = (to, from, 2 * side);
            let pixels_per_box: usize = self.shape.iter().map(|&len| len.min(side)).product();
            counts.push(covered as f64 / pixels_per_box as f64);
        }
        Ok(counts)
    }

    /// Joins a set of this shape to its copies moved `side` along the axes, and counts the result.
    fn widen(&self, from: &[u64], to: &mut [u64], side: usize, context: &Context) -> Result<usize> {
        let (stride, [layers, rows, columns]) = (self.stride(), self.shape);
        let [dz, dy, dx] = self.shape.map(|len| if side < len { side } else { 0 });
        let (area, block) = (rows * stride, BLOCK_WORDS.div_ceil(stride).min(rows) * stride);
        // A block is shifted as one long line, and these masks drop what crosses from line to line.
        let repeated = |end: usize| {
            let mut masks = buffer::with_capacity(block)?;
            masks.extend((0..stride).map(|i| below(end, i)));
            while masks.len() < block {
                masks.extend_from_within(..masks.len().min(block - masks.len()));
            }
            Ok::<_, Error>(masks)
        };
        let (wrapped, whole) = (repeated(dx)?, repeated(columns)?);
        let blocks = to.chunks_mut(area).enumerate().flat_map(|(layer, words)| {
            words.chunks_mut(block).enumerate().map(move |(i, out)| (layer, i * block, out))
        });
        // The block lies between margins, which the shifts read.
        let margin = stride + 1;
        let new_state = || Ok((0, buffer::zeros::<u64>(block + 2 * margin)?));
        let parts = context.fold(blocks, new_state, |(count, tall), (layer, start, out)| {
            let [near, far] = [layer, (layer + dz) % layers].map(|z| &from[z * area..][..area]);
            let below = (start + dy * stride) % area;
            let (early, late) =
                tall[margin..][..out.len()].split_at_mut(out.len().min(area - below));
            let rest = start + early.len();
            vectorized!(_ => {
                unite(early, [&near[start..], &far[start..], &near[below..], &far[below..]]);
                unite(late, [&near[rest..], &far[rest..], near, far]);
            });
            let starts = [64 * margin, 64 * margin - dx, 64 * margin + columns - dx];
            *count += vectorized!(_ => spread(out, tall, starts, [&wrapped, &whole]));
            Ok(())
        })?;
        Ok(parts.iter().map(|part| part.0).sum())
    }
}

#[inline(always)]
fn unite(out: &mut [u64], [a, b, c, d]: [&[u64]; 4]) {
    let len = out.len();
    let (a, b, c, d) = (&a[..len], &b[..len], &c[..len], &d[..len]);
    for i in 0..len {
        out[i] = a[i] | b[i] | c[i] | d[i];
    }
}

/// Joins the bits of `words` from the first of the `starts` on to those from the second, or where
/// a line has `wrapped` the third. Returns the number of bits that are set.
#[inline(always)]
fn spread(
    out: &mut [u64],
    words: &[u64],
    starts: [usize; 3],
    [wrapped, whole]: [&[u64]; 2],
) -> usize {
    let len = out.len();
    let from =
        |start: usize| (&words[start / 64..][..len], &words[start / 64 + 1..][..len], start % 64);
    let at = |(low, high, shift): (&[u64], &[u64], usize), i: usize| {
        low[i] >> shift | high[i] << 1 << (63 - shift)
    };
    let (own, up, down) = (from(starts[0]).0, from(starts[1]), from(starts[2]));
    let (wrapped, whole, mut count) = (&wrapped[..len], &whole[..len], 0);
    for i in 0..len {
        out[i] = own[i] | (at(up, i) & whole[i] & !wrapped[i]) | (at(down, i) & wrapped[i]);
        count += out[i].count_ones() as usize;
    }
    count
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ndarray::{Array3, indices};

    use super::super::Layers;
    use super::*;
    use crate::base::random::mix;
    use crate::data::table::Values;

    #[test]
    fn box_counts_are_the_mean_over_every_shift_of_the_grid() {
        let (shape, context) = ((4, 8, 136), Context::new());
        let x = Array3::from_shape_fn(shape, |(z, y, x)| {
            u8::from(mix((z * 9999 + y * 200 + x) as u64).is_multiple_of(60))
        });
        let bits = Layers(x.outer_iter().map(Values::of).collect()).above(0.0, &context).unwrap();
        for (level, count) in bits.box_counts(8, &context).unwrap().into_iter().enumerate() {
            let boxes = |(i, j, k): (usize, usize, usize)| {
                let held = x.indexed_iter().filter(|&(_, &pixel)| pixel > 0);
                let moved = held.map(|((z, y, x), _)| [(z + i) % 4, (y + j) % 8, (x + k) % 136]);
                moved.map(|at| at.map(|at| at >> level)).collect::<BTreeSet<_>>().len()
            };
            assert_eq!(
                count,
                indices((4, 8, 8)).into_iter().map(boxes).sum::<usize>() as f64 / 256.0
            );
        }
    }
}
