//! The study area, as the caller gives it.

use ndarray::ArrayViewD;

use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::data::bounds::Bounds;
use crate::kernels::grid::Axis;
use crate::kernels::region::{Mask, Polygon, Region};
use crate::prepare::checked_bounds;
use crate::{Context, Result};

const MAX_VERTICES: usize = 1 << 22;

/// Where points could have been found. The grid covers its bounding box.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Window<'a> {
    /// Each axis's (low, high), or one pair for all.
    Rectangle(Vec<(f64, f64)>),
    /// Polygons that do not overlap. Each is its outline and then its holes, as lists of (x, y).
    Polygons(Vec<Vec<Vec<[f64; 2]>>>),
    /// The true pixels of a raster.
    Mask {
        /// Its k-th axis runs along the points' k-th column, from low to high.
        pixels: ArrayViewD<'a, bool>,
        /// The raster's outer edges: each axis's (low, high), or one pair for all.
        bounds: Vec<(f64, f64)>,
    },
}

impl Window<'_> {
    /// The bounding box, and the window's part of it. `epsilon` is the points' rounding error.
    pub(super) fn resolve(
        &self,
        axes: usize,
        epsilon: f64,
        context: &Context,
    ) -> Result<(Bounds, Region)> {
        match self {
            Self::Rectangle(pairs) => Ok((checked_bounds("window", pairs, axes)?, Region::Whole)),
            Self::Mask { pixels, bounds } => {
                ensure_option!(
                    pixels.ndim() == axes,
                    "window",
                    "is a mask with {} axes, but the points have {axes} coordinates; give it an axis for each",
                    pixels.ndim()
                );
                let bounds = checked_bounds("bounds", bounds, axes)?;
                Ok((bounds, Region::Mask(Mask::new(pixels.view(), context)?)))
            }
            Self::Polygons(polygons) => {
                ensure_option!(
                    axes == 2,
                    "window",
                    "is a polygon, but the points have {axes} coordinates; pass a box or a mask"
                );
                resolve_polygons(polygons, epsilon, context)
            }
        }
    }
}

fn resolve_polygons(
    polygons: &[Vec<Vec<[f64; 2]>>],
    epsilon: f64,
    context: &Context,
) -> Result<(Bounds, Region)> {
    /// However coarse the coordinates, nothing further than this from an outline is on it.
    const MOST_SLACK: f64 = 1e-4;
    let vertices = || polygons.iter().flatten().flatten();
    let count = vertices().count();
    ensure_option!(
        count <= MAX_VERTICES,
        "window",
        "has {count} vertices and the limit is {MAX_VERTICES}; simplify its outline"
    );
    let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    for (i, &[x, y]) in vertices().enumerate() {
        ensure_option!(
            x.is_finite() && y.is_finite(),
            "window",
            "has ({x}, {y}) as vertex {i}; every vertex must be finite"
        );
        (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
    }
    ensure_option!(
        low[0] < high[0] && low[1] < high[1],
        "window",
        "is empty: it encloses no area; give at least three vertices that are not on one line"
    );
    let axes = [0, 1].map(|j| Axis::new(low[j], high[j]));
    let in_unit_square = |ring: &Vec<[f64; 2]>| {
        buffer::collect(ring.iter().map(|vertex| [0, 1].map(|j| axes[j].share(vertex[j]))))
    };
    let placed = polygons.iter().map(|rings| rings.iter().map(in_unit_square).collect());
    let placed: Vec<Vec<_>> = placed.collect::<Result<_>>()?;
    let offset = axes[0].share(0.0).abs().max(axes[1].share(0.0).abs());
    let slack = (8.0 * epsilon * (1.0 + offset)).clamp(1e-12, MOST_SLACK);
    let place = |at: [f64; 2]| {
        let [x, y] = [0, 1].map(|j| low[j] * (1.0 - at[j]) + high[j] * at[j]);
        format!("({x:?}, {y:?})")
    };
    let polygon = Polygon::new(&placed, slack, &place, context)?;
    Ok((Bounds { low: low.into(), high: high.into(), finite: true }, Region::Polygon(polygon)))
}
