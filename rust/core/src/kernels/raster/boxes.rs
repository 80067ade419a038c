//! Box counts that do not depend on where the grid lies.

use super::bits::{Bits, add, add_shifted, ones};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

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
        let before = |end: usize, i: usize| {
            u64::MAX.unbounded_shr(64 - end.saturating_sub(i % stride * 64).min(64) as u32)
        };
        let masks = buffer::collect((0..stride).map(|i| (before(dx, i), before(columns, i))))?;
        let wrapped = buffer::collect(masks.iter().map(|mask| mask.0).cycle().take(block))?;
        let whole = buffer::collect(masks.iter().map(|mask| mask.1).cycle().take(block))?;
        let blocks = to.chunks_mut(area).enumerate().flat_map(|(layer, words)| {
            words.chunks_mut(block).enumerate().map(move |(i, out)| (layer, i * block, out))
        });
        let new_state = || Ok((0, buffer::zeros::<u64>(3 * block)?));
        let parts = context.fold(blocks, new_state, |(count, scratch), (layer, start, out)| {
scratch.fill(0);
let (tall, moved) = scratch.split_at_mut(block);
let (up, down) = moved.split_at_mut(block);
vectorized!(_ => {
for z in [layer, (layer + dz) % layers] {
let words = &from[z * area..][..area];
let (early, late) = words.split_at((start + dy * stride) % area);
add(tall, &words[start..]);
add(tall, late);
add(&mut tall[late.len().min(block)..], early);
}
add_shifted(up, tall, dx as isize);
add_shifted(down, tall, dx as isize - columns as isize);
let (moves, masks) = (up.iter().zip(&*down), wrapped.iter().zip(&whole));
for ((out, own), ((up, down), (wrapped, whole))) in out.iter_mut().zip(&*tall).zip(moves.zip(masks)) {
*out = own | (up & whole & !wrapped) | (down & wrapped);
}
});
*count += ones(out);
Ok(())
})?;
        Ok(parts.iter().map(|part| part.0).sum())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ndarray::{Array3, indices};

    use super::super::Layers;
    use super::*;
    use crate::base::random::mix;

    #[test]
    fn box_counts_are_the_mean_over_every_shift_of_the_grid() {
        let (shape, context) = ((4, 8, 136), Context::new());
        let x = Array3::from_shape_fn(shape, |(z, y, x)| {
            u8::from(mix((z * 9999 + y * 200 + x) as u64).is_multiple_of(60))
        });
        let bits = Layers(x.outer_iter().map(Into::into).collect()).above(0.0, &context).unwrap();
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
