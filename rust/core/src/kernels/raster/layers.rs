//! Passes over the caller's pixels, in their own number type.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use ndarray::{ArrayView2, s};

use super::Bits;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::data::table::{Number, Values, with_view};
use crate::{Context, Result};

const BLOCK_PIXELS: usize = 1 << 18;

trait Pixel: Number + PartialOrd {
    /// The greatest value of this type that is at most `level`, which is within the type's range.
    fn at_most(level: f64) -> Self;
}

macro_rules! whole_pixels {
    ($($type:ty),+) => {$(
        impl Pixel for $type {
            fn at_most(level: f64) -> Self {
                level.floor() as Self
            }
        }
    )+};
}

whole_pixels!(i64, i32, i16, u16, u8);

impl Pixel for f64 {
    fn at_most(level: f64) -> Self {
        level
    }
}

impl Pixel for f32 {
    fn at_most(level: f64) -> Self {
        let nearest = level as f32;
        if f64::from(nearest) > level { nearest.next_down() } else { nearest }
    }
}

/// At least one layer, all of one shape that is not empty.
pub(crate) struct Layers<'a>(pub Vec<Values<'a>>);

/// The range of the pixels' values.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tones {
    pub low: f64,
    pub high: f64,
    pub finite: bool,
}

impl Layers<'_> {
    pub fn shape(&self) -> [usize; 3] {
        let (rows, columns) = self.0[0].shape();
        [self.0.len(), rows, columns]
    }

    /// `work` on each block of a layer's rows, in order.
    fn map<T: Send>(
        &self,
        context: &Context,
        work: impl Fn(&Values, Range<usize>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let [_, rows, columns] = self.shape();
        let of_layer =
            |layer| blocks(rows, BLOCK_PIXELS.div_ceil(columns)).map(move |rows| (layer, rows));
        let items = buffer::collect(self.0.iter().flat_map(of_layer))?;
        context.map(items.into_iter(), |(), (layer, rows)| work(layer, rows))
    }

    pub fn tones(&self, context: &Context) -> Result<Tones> {
        let parts = self.map(context, |layer, rows| {
            Ok(with_view!(layer, view => on_pixels(view, rows, tones_of)))
        })?;
        let merge = |a: Tones, b: &Tones| Tones {
            low: a.low.min(b.low),
            high: a.high.max(b.high),
            finite: a.finite && b.finite,
        };
        Ok(parts.iter().fold(parts[0], merge))
    }

    /// Whether every pixel is at one end of the range.
    pub fn has_two_tones(&self, tones: Tones, context: &Context) -> Result<bool> {
        let parts = self.map(context, |layer, rows| {
            Ok(with_view!(layer, view => on_pixels(view, rows, |pixels| at_ends(pixels, tones))))
        })?;
        Ok(!parts.contains(&false))
    }

    /// The number of pixels in each of 256 bins. `bin` gives a value's.
    pub fn histogram(
        &self,
        bin: impl Fn(f64) -> u8 + Sync,
        context: &Context,
    ) -> Result<[f64; 256]> {
        let parts = self.map(context, |layer, rows| {
            // Neighbouring pixels are often alike, and four tallies shorten the wait on one counter.
            let mut tallies = [[0u32; 4]; 256];
            with_view!(layer, view => on_pixels(view, rows, |pixels| {
                for (i, pixel) in pixels.iter().enumerate() {
                    tallies[usize::from(bin(pixel.as_f64()))][i % 4] += 1;
                }
            }));
            Ok(tallies.map(|tally| tally.iter().sum::<u32>()))
        })?;
        Ok(std::array::from_fn(|bin| parts.iter().map(|part| f64::from(part[bin])).sum()))
    }

    /// The pixels above `level`, which is not under the lowest.
    pub fn above(&self, level: f64, context: &Context) -> Result<Bits> {
        let shape @ [layers, rows, columns] = self.shape();
        let (stride, step) = (columns.div_ceil(64), BLOCK_PIXELS.div_ceil(columns));
        let mut words = buffer::zeros(layers * rows * stride)?;
        let items =
            self.0.iter().zip(words.chunks_mut(rows * stride)).flat_map(|(layer, words)| {
                blocks(rows, step)
                    .zip(words.chunks_mut(step * stride))
                    .map(move |block| (layer, block))
            });
        context.for_each(items, |(layer, (rows, words))| {
            with_view!(layer, view => {
                on_pixels(view, rows, |pixels| pack(pixels, columns, level, words));
            });
            Ok(())
        })?;
        Ok(Bits { shape, origin: [0; 3], words })
    }
}

fn on_pixels<P: Pixel, T>(
    view: &ArrayView2<P>,
    rows: Range<usize>,
    work: impl FnOnce(&[P]) -> T,
) -> T {
    work(view.slice(s![rows, ..]).as_standard_layout().as_slice().unwrap_or_default())
}

fn tones_of<P: Pixel>(pixels: &[P]) -> Tones {
    const LANES: usize = 64;
    let (mut low, mut high) = ([pixels[0]; LANES], [pixels[0]; LANES]);
    let has_nan = vectorized!(_ => {
        let (whole, rest) = pixels.as_chunks::<LANES>();
        let mut last = [pixels[0]; LANES];
        last[..rest.len()].copy_from_slice(rest);
        for chunk in whole.iter().chain([&last]) {
            for ((&x, low), high) in chunk.iter().zip(&mut low).zip(&mut high) {
                *low = if x < *low { x } else { *low };
                *high = if x > *high { x } else { *high };
            }
        }
        pixels.iter().fold(false, |found, x| found | x.partial_cmp(x).is_none())
    });
    let low = low.iter().map(|x| x.as_f64()).fold(f64::INFINITY, f64::min);
    let high = high.iter().map(|x| x.as_f64()).fold(f64::NEG_INFINITY, f64::max);
    Tones { low, high, finite: !has_nan && low.is_finite() && high.is_finite() }
}

fn at_ends<P: Pixel>(pixels: &[P], tones: Tones) -> bool {
    let (low, high) = (P::at_most(tones.low), P::at_most(tones.high));
    vectorized!(_ => pixels.iter().fold(true, |all, &x| all & ((x == low) | (x == high))))
}

fn pack<P: Pixel>(pixels: &[P], width: usize, level: f64, words: &mut [u64]) {
    let (level, stride) = (P::at_most(level), width.div_ceil(64));
    vectorized!(simd => for (row, words) in words.chunks_mut(stride).enumerate() {
        for (i, word) in words.iter_mut().enumerate() {
            // A line's last word reads on into the next line, and is then cut.
            let (rest, mut flags) = (&pixels[row * width + 64 * i..], [0u8; 64]);
            let flag = |(flag, &x): (&mut u8, &P)| *flag = u8::from(x > level);
            match rest.first_chunk::<64>() {
                Some(chunk) => flags.iter_mut().zip(chunk).for_each(flag),
                None => flags.iter_mut().zip(rest).for_each(flag),
            }
            *word = u8x64::from_slice(simd, &flags).simd_gt(u8x64::splat(simd, 0)).to_bitmask();
        }
        words[stride - 1] &= u64::MAX >> (64 * stride - width);
    });
}
