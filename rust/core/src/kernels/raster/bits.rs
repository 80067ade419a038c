//! A set of pixels, 64 to a word.

use std::ops::Range;

use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// Every line starts a new word, and the spare bits of its last one are clear.
#[derive(Clone)]
pub(crate) struct Bits {
    pub shape: [usize; 3],
    /// Where the first pixel lies in the caller's image.
    pub origin: [usize; 3],
    pub(super) words: Vec<u64>,
}

/// Adds the bits of `from` to `to`, each moved up by `shift` places.
#[inline(always)]
pub(super) fn add_shifted(to: &mut [u64], from: &[u64], shift: isize) {
    let (words, bits) = (shift.div_euclid(64), shift.rem_euclid(64));
    // Each word takes the low part of one word of `from` and the high part of the one before.
    let apart = |words: isize| (words.max(0) as usize, (-words).max(0) as usize);
    let (skip_to, skip_from) = apart(words);
    if let (Some(to), Some(from)) = (to.get_mut(skip_to..), from.get(skip_from..)) {
        to.iter_mut().zip(from).for_each(|(to, from)| *to |= from << bits);
    }
    let (skip_to, skip_from) = apart(words + 1);
    if let (Some(to), Some(from), 1..) = (to.get_mut(skip_to..), from.get(skip_from..), bits) {
        to.iter_mut().zip(from).for_each(|(to, from)| *to |= from >> (64 - bits));
    }
}

#[inline(always)]
pub(super) fn add(to: &mut [u64], from: &[u64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to |= from);
}

/// The bits of a line's `word`-th word that lie before the column `end`.
#[inline(always)]
pub(super) fn below(end: usize, word: usize) -> u64 {
    u64::MAX.unbounded_shr(64 - end.saturating_sub(word * 64).min(64) as u32)
}

pub(super) fn ones(words: &[u64]) -> usize {
    vectorized!(_ => words.iter().map(|word| word.count_ones() as usize).sum())
}

impl Bits {
    pub(super) fn stride(&self) -> usize {
        self.shape[2].div_ceil(64)
    }

    pub(super) fn line(&self, layer: usize, row: usize) -> &[u64] {
        &self.words[(layer * self.shape[1] + row) * self.stride()..][..self.stride()]
    }

    /// A set of this `shape`, whose lines start empty and are filled from their layer and row.
    pub(super) fn build(
        &self,
        shape: [usize; 3],
        context: &Context,
        fill: impl Fn(usize, usize, &mut [u64]) + Sync,
    ) -> Result<Self> {
        const BLOCK_WORDS: usize = 1 << 14;
        let stride = shape[2].div_ceil(64);
        let mut words = buffer::zeros(shape[0] * shape[1] * stride)?;
        let lines = BLOCK_WORDS.div_ceil(stride);
        context.for_each(words.chunks_mut(lines * stride).enumerate(), |(block, words)| {
            let (mut layer, mut row) = (block * lines / shape[1], block * lines % shape[1]);
            for line in words.chunks_mut(stride) {
                fill(layer, row, line);
                line[stride - 1] &= u64::MAX >> (64 * stride - shape[2]);
                (layer, row) = if row + 1 == shape[1] { (layer + 1, 0) } else { (layer, row + 1) };
            }
            Ok(())
        })?;
        Ok(Self { shape, origin: self.origin, words })
    }

    pub fn count(&self) -> usize {
        ones(&self.words)
    }

    /// The number of axes that are longer than a pixel.
    pub fn axes(&self) -> usize {
        self.shape.iter().filter(|&&side| side > 1).count()
    }

    pub fn share(&self) -> f64 {
        self.count() as f64 / self.shape.iter().product::<usize>() as f64
    }

    /// The share of the outermost pixels that are in the set.
    pub fn border_share(&self) -> f64 {
        let [layers, rows, columns] = self.shape;
        let is_end = |i: usize, len: usize| len > 1 && (i == 0 || i == len - 1);
        let (mut held, mut all) = (0, 0);
        for (i, line) in self.words.chunks(self.stride()).enumerate() {
            if is_end(i / rows, layers) || is_end(i % rows, rows) {
                (held, all) = (held + ones(line), all + columns);
            } else {
                let ends = (line[0] & 1) + (line[line.len() - 1] >> ((columns - 1) % 64));
                (held, all) = (held + ends as usize, all + 2);
            }
        }
        held as f64 / all as f64
    }

    pub fn inverted(&self, context: &Context) -> Result<Self> {
        self.build(self.shape, context, |layer, row, line| {
            line.iter_mut().zip(self.line(layer, row)).for_each(|(to, from)| *to = !from);
        })
    }

    /// The set without its margins. `None` if it is empty.
    pub fn cropped(self, context: &Context) -> Result<Option<Self>> {
        let (mut low, mut high) = ([usize::MAX; 3], [0; 3]);
        let mut widen = |axis: usize, at: usize| {
            (low[axis], high[axis]) = (low[axis].min(at), high[axis].max(at));
        };
        let mut columns: Vec<u64> = buffer::zeros(self.stride())?;
        for (i, line) in self.words.chunks(self.stride()).enumerate() {
            if line.iter().any(|&word| word != 0) {
                add(&mut columns, line);
                widen(0, i / self.shape[1]);
                widen(1, i % self.shape[1]);
            }
        }
        for (i, word) in columns.into_iter().enumerate().filter(|&(_, word)| word != 0) {
            widen(2, 64 * i + word.trailing_zeros() as usize);
            widen(2, 64 * i + word.ilog2() as usize);
        }
        if low[0] == usize::MAX {
            return Ok(None);
        }
        let sides = [0, 1, 2].map(|axis| low[axis]..high[axis] + 1);
        if sides.clone().map(|side| side.len()) == self.shape {
            return Ok(Some(self));
        }
        self.window(sides, context).map(Some)
    }

    /// The part of the set in a box that is not empty.
    pub fn window(&self, sides: [Range<usize>; 3], context: &Context) -> Result<Self> {
        let low = sides.clone().map(|side| side.start);
        let part = self.build(sides.map(|side| side.len()), context, |layer, row, line| {
            add_shifted(line, self.line(low[0] + layer, low[1] + row), -(low[2] as isize));
        })?;
        Ok(Self { origin: [0, 1, 2].map(|axis| self.origin[axis] + low[axis]), ..part })
    }

    /// The pixels in a row of the first layer.
    pub fn count_in_row(&self, row: usize) -> usize {
        ones(self.line(0, row))
    }

    /// Whether each column of the first layer runs through `rows` with no break of two pixels.
    pub fn unbroken_columns(&self, rows: Range<usize>) -> Result<Vec<bool>> {
        let mut held = buffer::filled(u64::MAX, self.stride())?;
        for row in rows.start + 1..rows.end {
            let pairs = self.line(0, row - 1).iter().zip(self.line(0, row));
            held.iter_mut().zip(pairs).for_each(|(held, (above, own))| *held &= above | own);
        }
        buffer::collect(
            (0..self.shape[2]).map(|column| held[column / 64] >> (column % 64) & 1 == 1),
        )
    }

    /// The number of pixels that differ from the one `step` further along an axis.
    pub fn differences(&self, axis: usize, step: usize, context: &Context) -> Result<usize> {
        let [near, far] = [0, step].map(|start| {
            let mut sides = self.shape.map(|len| 0..len);
            sides[axis] = start..start + self.shape[axis] - step;
            self.window(sides, context)
        });
        let (near, far) = (near?.words, far?.words);
        Ok(
            vectorized!(_ => near.iter().zip(&far).map(|(a, b)| (a ^ b).count_ones() as usize).sum()),
        )
    }

    /// The pixels with a side on one that is not in the set, or with `frame`, on the outside as well.
    pub fn boundary(&self, frame: bool, context: &Context) -> Result<Self> {
        let (gaps, [layers, rows, columns]) = (self.inverted(context)?, self.shape);
        self.build(self.shape, context, |layer, row, line| {
            add_shifted(line, gaps.line(layer, row), 1);
            add_shifted(line, gaps.line(layer, row), -1);
            for step in [-1, 1] {
                let moved = |at: usize| at.wrapping_add_signed(step);
                for (z, y, side) in [(moved(layer), row, layers), (layer, moved(row), rows)] {
                    if z < layers && y < rows {
                        add(line, gaps.line(z, y));
                    } else if frame && side > 1 {
                        line.fill(u64::MAX);
                    }
                }
            }
            line[0] |= u64::from(frame);
            line[line.len() - 1] |= u64::from(frame) << ((columns - 1) % 64);
            line.iter_mut().zip(self.line(layer, row)).for_each(|(to, own)| *to &= own);
        })
    }
}
