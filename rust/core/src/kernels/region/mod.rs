//! Parts of the unit square or cube: what lies in them, their share of each cell, and uniform points.

mod hull;
mod mask;
mod overlay;
mod picker;
mod polygon;
mod subsets;
mod sweep;

use rand::Rng;

pub(crate) use hull::convex_hull;
pub(crate) use mask::Mask;
pub(crate) use overlay::{Overlay, OverlayScratch};
pub(crate) use polygon::Polygon;
pub(crate) use subsets::SubsetCounter;

use crate::base::buffer;
use crate::base::random::Random;
use crate::{Context, Result};

/// The most cells of a grid over a polygon or a mask, each of which has its area measured.
pub(crate) const MAX_MEASURED_CELLS: f64 = (1 << 24) as f64;

pub(crate) enum Region {
    Whole,
    Polygon(Polygon),
    Mask(Mask),
}

impl Region {
    /// Whether a position in the unit box belongs to the region, which its border does. A mask's
    /// border reaches `slack` along each axis, and a polygon has a slack of its own.
    pub fn contains(&self, position: [f64; 3], slack: [f64; 3]) -> bool {
        match self {
            Self::Whole => true,
            Self::Polygon(polygon) => polygon.contains(position[0], position[1]),
            Self::Mask(mask) => {
                let [low, high] =
                    [-1.0, 1.0].map(|way| [0, 1, 2].map(|j| position[j] + way * slack[j]));
                corners(&low, &high, mask.axes).any(|corner| mask.contains(corner))
            }
        }
    }

    /// Whether every corner of a box within the unit box belongs to the region.
    #[inline]
    pub fn holds_corners(&self, low: &[f64; 3], high: &[f64; 3]) -> bool {
        match self {
            Self::Whole => true,
            Self::Polygon(polygon) => corners(low, high, 2).all(|[x, y, _]| polygon.contains(x, y)),
            Self::Mask(mask) => corners(low, high, mask.axes).all(|corner| mask.contains(corner)),
        }
    }

    /// A flat region with every y moved by `warp`, which rises smoothly from (0, 0) to (1, 1).
    pub fn warped(self, warp: &dyn Fn(f64) -> f64) -> Result<Self> {
        Ok(match self {
            Self::Whole => self,
            Self::Polygon(polygon) => Self::Polygon(Polygon::warped(&polygon.pieces, warp)?),
            Self::Mask(mask) => Self::Polygon(Polygon::warped(&mask.rectangles()?, warp)?),
        })
    }

    /// The share of the unit box that the region takes.
    pub fn coverage(&self) -> f64 {
        match self {
            Self::Whole => 1.0,
            Self::Polygon(polygon) => polygon.area(),
            Self::Mask(mask) => mask.volume(),
        }
    }

    /// ln Σ a^order over the cells' shares a of the region: the chance that uniform points share a cell.
    pub fn log_sharing_chance(
        &self,
        scale: u64,
        axes: usize,
        order: usize,
        context: &Context,
    ) -> Result<f64> {
        let cells = || buffer::zeros((scale as usize).pow(axes as u32));
        let areas = match self {
            Self::Whole => return Ok(-(((order - 1) * axes) as f64) * (scale as f64).ln()),
            Self::Polygon(polygon) => polygon.cell_areas(scale as usize, cells()?, context)?,
            Self::Mask(mask) => mask.cell_volumes(scale as usize, cells()?, context)?,
        };
        // Relative to the largest, so that high orders do not vanish.
        let largest = areas.iter().copied().fold(0.0, f64::max);
        let (mut total, mut powers) = (0.0, 0.0);
        for line in areas.chunks(scale as usize) {
            context.check()?;
            total += line.iter().sum::<f64>();
            powers += line.iter().map(|area| (area / largest).powi(order as i32)).sum::<f64>();
        }
        Ok(powers.ln() + order as f64 * (largest / total).ln())
    }

    /// A uniform point. A flat one ends in 0.
    #[inline]
    pub fn draw(&self, random: &mut Random, axes: usize) -> [f64; 3] {
        let [x, y] = match self {
            Self::Whole => uniform_pair(random),
            Self::Polygon(polygon) => polygon.draw(random),
            Self::Mask(mask) => return mask.draw(random),
        };
        [x, y, if axes == 3 { uniform_pair(random)[0] } else { 0.0 }]
    }

    /// Fills `columns`, a run per axis, with the coordinates of uniform points.
    pub fn scatter(&self, random: &mut Random, axes: usize, columns: &mut [f64]) {
        let rows = columns.len() / axes;
        match self {
            Self::Whole => {
                let (pairs, rest) = columns.as_chunks_mut::<2>();
                pairs.iter_mut().for_each(|pair| *pair = uniform_pair(random));
                rest.fill(uniform_pair(random)[0]);
            }
            Self::Polygon(polygon) => {
                let (xs, ys) = columns.split_at_mut(rows);
                xs.iter_mut().zip(ys).for_each(|(x, y)| [*x, *y] = polygon.draw(random));
            }
            Self::Mask(mask) => {
                for row in 0..rows {
                    let point = mask.draw(random);
                    (0..axes).for_each(|axis| columns[axis * rows + row] = point[axis]);
                }
            }
        }
    }
}

fn corners(low: &[f64; 3], high: &[f64; 3], axes: usize) -> impl Iterator<Item = [f64; 3]> {
    (0..1 << axes)
        .map(|corner| [0, 1, 2].map(|j| if corner >> j & 1 == 0 { high[j] } else { low[j] }))
}

/// Two numbers in [0, 1) from one draw. 32 bits tell apart the cells of the finest grid there is.
#[inline(always)]
fn uniform_pair(random: &mut Random) -> [f64; 2] {
    let bits = random.next_u64();
    [bits as u32, (bits >> 32) as u32].map(|half| f64::from(half) / (1u64 << 32) as f64)
}
