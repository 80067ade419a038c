//! Parts of the unit square or cube: what lies in them, their share of each cell, and uniform points.

mod mask;
mod overlay;
mod picker;
mod polygon;
mod sweep;

use rand::Rng;

pub(crate) use mask::Mask;
pub(crate) use overlay::{Overlay, OverlayScratch};
pub(crate) use polygon::Polygon;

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
    /// Whether a position in the unit box belongs to the region.
    pub fn contains(&self, position: &[f64]) -> bool {
        match self {
            Self::Whole => true,
            Self::Polygon(polygon) => polygon.contains(position[0], position[1]),
            Self::Mask(mask) => mask.contains(position),
        }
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
                    (0..axes).for_each(|axis| columns[axis * rows + row] = point[3 - axes + axis]);
                }
            }
        }
    }
}

/// Two numbers in [0, 1) from one draw. 32 bits tell apart the cells of the finest grid there is.
#[inline(always)]
fn uniform_pair(random: &mut Random) -> [f64; 2] {
    let bits = random.next_u64();
    [bits as u32, (bits >> 32) as u32].map(|half| f64::from(half) / (1u64 << 32) as f64)
}
