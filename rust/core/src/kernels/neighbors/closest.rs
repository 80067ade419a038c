//! Each row's nearest among some points.

use ndarray::ArrayView2;

use super::search::nearest_to;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, euclidean};

use crate::kernels::panels::{Panel, Strided, Write, squared_distances, transpose};
use crate::{Context, Result};

const TILE_ROWS: usize = 32;
/// Up to this many points, a search for neighbours costs more than measuring each.
const MOST_FEW: usize = 128;

/// An entry for each row. A tie goes to the first point.
pub(crate) struct Closest {
    pub places: Vec<usize>,
    pub gaps: Vec<f64>,
}

impl Closest {
    pub fn zeros(n_rows: usize) -> Result<Self> {
        Ok(Self { places: buffer::zeros(n_rows)?, gaps: buffer::zeros(n_rows)? })
    }
}

/// `points` are row-major.
pub(crate) fn closest(points: ArrayView2<f64>, rows: &Space, context: &Context) -> Result<Closest> {
    if points.nrows() <= MOST_FEW {
        return measure_all(points, rows, false, context);
    }
    let nearest = nearest_to(&euclidean(points), rows, 1, context)?;
    let places = nearest.indices.into_raw_vec_and_offset().0;
    Ok(Closest { places, gaps: nearest.distances.into_raw_vec_and_offset().0 })
}

/// Passes over the points that equal a row. Its gap is infinite if all do.
pub(crate) fn closest_apart(
    points: ArrayView2<f64>,
    rows: &Space,
    context: &Context,
) -> Result<Closest> {
    measure_all(points, rows, true, context)
}

fn measure_all(
    points: ArrayView2<f64>,
    rows: &Space,
    apart: bool,
    context: &Context,
) -> Result<Closest> {
    let ((count, width), n_rows) = (points.dim(), rows.n_rows());
    let points = Strided::new(points.to_slice().unwrap_or_default(), (count, width), width);
    let (mut places, mut gaps) = (buffer::zeros(n_rows)?, buffer::zeros(n_rows)?);
    let step = TILE_ROWS * (128 / width).max(1);
    let stage = context.stage("assigning rows", n_rows);
    context.for_work(n_rows * count * (width + 4) / 16).fold(
        places.chunks_mut(step).zip(gaps.chunks_mut(step)).enumerate(),
        || Ok((Vec::new(), Panel::zeros(width, TILE_ROWS)?, Panel::zeros(count, TILE_ROWS)?)),
        |(staged, tile, squares), (block, (places, gaps))| {
            let (first, len) = (block * step, places.len());
            let values = &*rows.rows(first..first + len, staged)?;
            let tiles = places.chunks_mut(TILE_ROWS).zip(gaps.chunks_mut(TILE_ROWS));
            for (number, (places, gaps)) in tiles.enumerate() {
                let own = &values[number * TILE_ROWS * width..];
                transpose(
                    tile.values_mut(),
                    TILE_ROWS,
                    Strided::new(own, (gaps.len(), width), width),
                );
                let out = (squares.values_mut(), TILE_ROWS);
                squared_distances(out, Write::Replace, points, tile.view());
                let floor = if apart { 0.0 } else { -1.0 };
                vectorized!(_ => least_above(floor, squares.values(), places, gaps));
            }
            stage.advance(len)
        },
    )?;
    Ok(Closest { places, gaps })
}

#[inline(always)]
fn least_above(floor: f64, squares: &[f64], places: &mut [usize], gaps: &mut [f64]) {
    let (mut least, mut found) = ([f64::INFINITY; TILE_ROWS], [0; TILE_ROWS]);
    for (place, line) in squares.as_chunks::<TILE_ROWS>().0.iter().enumerate() {
        for lane in 0..TILE_ROWS {
            let is_lower = (line[lane] < least[lane]) & (line[lane] > floor);
            least[lane] = if is_lower { line[lane] } else { least[lane] };
            found[lane] = if is_lower { place } else { found[lane] };
        }
    }
    places.copy_from_slice(&found[..places.len()]);
    gaps.iter_mut().zip(least).for_each(|(gap, square)| *gap = square.sqrt());
}
