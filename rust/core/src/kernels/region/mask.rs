//! The chosen pixels of a raster over the unit square or cube.

use ndarray::{ArrayView3, ArrayViewD, Axis};

use super::picker::Picker;
use super::sweep::Trapezoid;
use super::uniform_pair;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::random::Random;
use crate::{Context, Result};

/// Chosen pixels that follow each other along the last axis.
struct Run {
    start: [usize; 3],
    len: usize,
}

/// A flat mask is one layer of a solid one.
pub(crate) struct Mask {
    shape: [usize; 3],
    pub(super) axes: usize,
    runs: Vec<Run>,
    picker: Picker,
}

impl Mask {
    /// `pixels` has two or three axes.
    pub fn new(pixels: ArrayViewD<bool>, context: &Context) -> Result<Self> {
        let axes = pixels.ndim();
        let solid = if axes == 2 { pixels.insert_axis(Axis(0)) } else { pixels };
        let solid: ArrayView3<bool> = solid.into_dimensionality().expect("two or three axes");
        let (shape, mut runs) = (<[usize; 3]>::from(solid.dim()), Vec::<Run>::new());
        for (i, line) in solid.rows().into_iter().enumerate() {
            context.check()?;
            for (at, _) in line.iter().enumerate().filter(|&(_, &chosen)| chosen) {
                match runs.last_mut() {
                    Some(run) if at > 0 && line[at - 1] => run.len += 1,
                    _ => {
                        buffer::reserve(&mut runs, 1)?;
                        runs.push(Run { start: [i / shape[1], i % shape[1], at], len: 1 });
                    }
                }
            }
        }
        ensure_option!(
            !runs.is_empty(),
            "window",
            "is empty: no pixel of the mask is true; mark the study area with true"
        );
        let picker = Picker::new(runs.iter().map(|run| run.len as f64))?;
        Ok(Self { shape, axes, runs, picker })
    }

    pub(super) fn volume(&self) -> f64 {
        self.picker.total() / self.shape.iter().product::<usize>() as f64
    }

    pub(super) fn contains(&self, position: [f64; 3]) -> bool {
        let mut pixel = [0; 3];
        for (axis, position) in (3 - self.axes..3).zip(position) {
            pixel[axis] = ((position * self.shape[axis] as f64) as usize).min(self.shape[axis] - 1);
        }
        self.runs[..self.runs.partition_point(|run| run.start <= pixel)]
            .last()
            .is_some_and(|run| run.start[..2] == pixel[..2] && pixel[2] < run.start[2] + run.len)
    }

    #[inline]
    pub(super) fn draw(&self, random: &mut Random) -> [f64; 3] {
        let run = &self.runs[self.picker.pick(random)];
        let ([u, v], [w, _]) = (uniform_pair(random), uniform_pair(random));
        let offsets = [u, v, w * run.len as f64];
        let at = [0, 1, 2]
            .map(|axis| (run.start[axis] as f64 + offsets[axis]) / self.shape[axis] as f64);
        if self.axes == 2 { [at[1], at[2], 0.0] } else { at }
    }

    /// The runs of a flat mask.
    pub(super) fn rectangles(&self) -> Result<Vec<Trapezoid>> {
        let at = |axis: usize, pixel: usize| pixel as f64 / self.shape[axis] as f64;
        buffer::collect(self.runs.iter().map(|&Run { start: [_, x, y], len }| Trapezoid {
            y: [at(2, y), at(2, y + len)],
            left: [at(1, x); 2],
            right: [at(1, x + 1); 2],
        }))
    }

    /// Fills the zeroed `volumes` with the covered part of each cell, exactly.
    pub(super) fn cell_volumes(
        &self,
        scale: usize,
        mut volumes: Vec<f64>,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let layers = if self.axes == 2 { 1 } else { scale };
        for runs in self.runs.chunks(64) {
            context.check()?;
            for run in runs {
                for (i, depth) in overlaps(run.start[0], 1, self.shape[0], layers) {
                    for (j, height) in overlaps(run.start[1], 1, self.shape[1], scale) {
                        let line = &mut volumes[(i * scale + j) * scale..];
                        for (k, width) in overlaps(run.start[2], run.len, self.shape[2], scale) {
                            line[k] += depth * height * width;
                        }
                    }
                }
            }
        }
        Ok(volumes)
    }
}

/// The cells that `len` of an axis's `pixels` reach, and how much of each they cover.
fn overlaps(
    start: usize,
    len: usize,
    pixels: usize,
    cells: usize,
) -> impl Iterator<Item = (usize, f64)> {
    let (low, high) = (start * cells, (start + len) * cells);
    (low / pixels..high.div_ceil(pixels)).map(move |cell| {
        (cell, (high.min((cell + 1) * pixels) - low.max(cell * pixels)) as f64 / pixels as f64)
    })
}
