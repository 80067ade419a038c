//! What each point would pay to be served by each candidate.

use ndarray::ArrayView2;

use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::kernels::panels::{Panel, Strided, Write, squared_distances, transpose};
use crate::{Context, Float, Result};

/// Candidates that are tried together, one to a vector lane.
pub(super) const STRIP: usize = 16;
/// Candidates and points that are measured together.
const BAND: usize = 4 * STRIP;
const BLOCK_POINTS: usize = 48;
/// Single precision will do while no coordinate is this many times the grain.
const SINGLE_REACH: f64 = 1e4;

/// A value for each candidate of a strip.
pub(super) type Line = [f32; STRIP];

/// How a distance becomes a cost.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pricing {
    /// A usual distance, which rounding must stay well below.
    pub grain: f64,
    /// A distance beyond this costs `penalty` more.
    pub fence: f64,
    pub penalty: f64,
    /// Whether a cost goes with the square of the distance.
    pub is_squared: bool,
}

/// For each strip of candidates in turn, a line for each point. They hold squared distances until
/// they are priced. The last point and the last candidate are repeated to fill their strips.
#[derive(Default)]
pub(super) struct Costs {
    storage: Vec<Line>,
    /// The lines in a strip.
    pub height: usize,
    pub n_strips: usize,
}

impl Costs {
    /// With no `candidates`, every point is one.
    pub fn measure(
        &mut self,
        points: ArrayView2<f64>,
        candidates: Option<&[usize]>,
        grain: f64,
        context: &Context,
    ) -> Result<()> {
        self.height = points.nrows().next_multiple_of(STRIP);
        self.n_strips = candidates.map_or(self.height, <[usize]>::len).div_ceil(STRIP);
        buffer::scratch(&mut self.storage, self.n_strips * self.height)?;
        let (values, limit) = (points.to_slice().unwrap_or_default(), SINGLE_REACH * grain);
        if vectorized!(_ => values.iter().fold(true, |within, x| within & (x.abs() <= limit))) {
            self.measure_in::<f32>(points, candidates, context)?;
        } else {
            self.measure_in::<f64>(points, candidates, context)?;
        }
        if candidates.is_none() {
            self.mirror(false);
        }
        Ok(())
    }

    fn measure_in<F: Float>(
        &mut self,
        points: ArrayView2<f64>,
        candidates: Option<&[usize]>,
        context: &Context,
    ) -> Result<()> {
        let ((size, width), height) = (points.dim(), self.height);
        let mut all = Panel::<F>::zeros(height, width)?;
        for block in blocks(height, rows_per_block(width)) {
            context.check()?;
            vectorized!(_ => for point in block {
                let own = points.row(point.min(size - 1)).to_slice().unwrap_or_default();
                all.row_mut(point).iter_mut().zip(own).for_each(|(to, &x)| *to = F::of(x));
            });
        }
        let context = context.for_work(self.n_strips * height * (width + 8) / 8);
        let bands = self.lines_mut().chunks_mut(height * BAND / STRIP).enumerate();
        let new_state = || Ok((Panel::zeros(BAND, width)?, Panel::zeros(BLOCK_POINTS, BAND)?));
        context.fold(bands, new_state, |(gathered, squares), (band, lines)| {
            for (lane, place) in (0..BAND).zip(band * BAND..) {
                let own = candidates.map_or(place.min(size - 1), |all| all[place.min(all.len() - 1)]);
                gathered.row_mut(lane).copy_from_slice(all.row(own));
            }
            let across = gathered.transposed()?;
            let across = across.view().columns(0..lines.len() / height * STRIP);
            let skipped = if candidates.is_none() { band * BAND } else { 0 };
            for first in (skipped..height).step_by(BLOCK_POINTS) {
                let block = first..height.min(first + BLOCK_POINTS);
                let down = all.view().rows(block.clone());
                squared_distances((squares.values_mut(), BAND), Write::Replace, down, across);
                vectorized!(_ => for (strip, lines) in lines.chunks_mut(height).enumerate() {
                    let found = squares.values().as_chunks::<STRIP>().0[strip..].iter();
                    for (line, found) in lines[block.clone()].iter_mut().zip(found.step_by(BAND / STRIP)) {
                        (0..STRIP).for_each(|lane| line[lane] = found[lane].wide() as f32);
                    }
                });
                if width > 1 << 12 {
                    context.check()?;
                }
            }
            Ok(())
        })?;
        Ok(())
    }

    /// Completes the costs between all pairs of points from the triangle that was measured. With
    /// `both_ways` it transposes them instead.
    pub fn mirror(&mut self, both_ways: bool) {
        let (height, n_strips, lines) = (self.height, self.n_strips, self.lines_mut());
        let turned = |lines: &[Line], at: usize| {
            let (mut out, square) = ([[0.0; STRIP]; STRIP], lines[at..][..STRIP].as_flattened());
            transpose(out.as_flattened_mut(), STRIP, Strided::new(square, (STRIP, STRIP), STRIP));
            out
        };
        for strip in 0..n_strips {
            for other in 0..=strip {
                let (to, from) = (strip * height + other * STRIP, other * height + strip * STRIP);
                let square = turned(lines, from);
                if both_ways {
                    let square = turned(lines, to);
                    lines[from..][..STRIP].copy_from_slice(&square);
                }
                lines[to..][..STRIP].copy_from_slice(&square);
            }
        }
    }

    pub fn price(&mut self, pricing: Pricing) {
        let costs = self.lines_mut().as_flattened_mut();
        vectorized!(_ => {
            let (fence, penalty) = (pricing.fence as f32, pricing.penalty as f32);
            for cost in costs {
                let distance = cost.sqrt();
                *cost = if pricing.is_squared { *cost } else { distance } + if distance > fence { penalty } else { 0.0 };
            }
        });
    }

    #[inline(always)]
    pub fn strip(&self, number: usize) -> &[Line] {
        &self.storage[number * self.height..][..self.height]
    }

    pub fn lines_mut(&mut self) -> &mut [Line] {
        &mut self.storage[..self.n_strips * self.height]
    }
}
