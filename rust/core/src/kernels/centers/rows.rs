//! Weighted rows, and their distances to centres a tile at a time.

use std::ops::Range;

use ndarray::Array2;

use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::kernels::panels::vector::by_precision;
use crate::kernels::panels::{
    Frame, Panel, Reader, Strided, TILE, Write, is_slow_tile, row_distances, squared_distances,
    stripe_rows, transpose,
};
use crate::{Context, Float, Result};

/// Rows up to this wide are transposed, so that vectors run across rows and not along them.
const MOST_TRANSPOSED: usize = 64;
/// Columns of wider rows that are measured between checks for cancellation.
const STRIP_COLUMNS: usize = 1024;

/// The frame in which squared distances within `bounds` are safe in `F`. Ordinary data keeps its
/// own units.
pub(crate) fn frame_for<F: Float>(bounds: &Bounds) -> Frame {
    let sides = || bounds.low.iter().zip(&bounds.high);
    // The shift nearest to zero makes no value larger, however far an outlier lies.
    let shift: Vec<f64> = sides().map(|(low, high)| low.max(high.min(0.0))).collect();
    let reach = sides().zip(&shift).map(|((low, high), shift)| (high - shift).max(shift - low));
    let reach = reach.fold(0.0, f64::max);
    let top = by_precision::<F, _>(42, 470);
    let frame = Frame::scaling(reach, -10..top, top);
    if shift.iter().any(|shift| shift.abs() / 8.0 > reach) {
        Frame { shift, ..frame }
    } else {
        frame
    }
}

/// The points, centred and scaled to a reach of about 1 and then rounded, with the frame that does so.
pub(crate) fn single_precision_copy(
    points: &Points,
    bounds: &Bounds,
    context: &Context,
) -> Result<(Array2<f32>, Frame)> {
    let halves = || bounds.low.iter().zip(&bounds.high).map(|(low, high)| (low / 2.0, high / 2.0));
    let reach = halves().map(|(low, high)| high - low).fold(0.0, f64::max);
    let shift = buffer::collect(halves().map(|(low, high)| low + high))?;
    let frame = Frame { shift, ..Frame::scaling(reach, 0..0, 0) };
    let (width, step, scale) =
        (points.n_columns(), rows_per_block(points.n_columns()), frame.scale());
    let mut copy = buffer::matrix::<f32>(points.n_rows(), width)?;
    let parts = copy.as_slice_mut().unwrap_or_default().chunks_mut(step * width);
    context.fold(
        blocks(points.n_rows(), step).zip(parts),
        || Ok(Vec::<f64>::new()),
        |staged, (rows, out)| {
            let lines =
                out.chunks_exact_mut(width).zip(points.rows(rows, staged)?.chunks_exact(width));
            vectorized!(_ => for (out, line) in lines {
                for ((out, x), shift) in out.iter_mut().zip(line).zip(&frame.shift) {
                    *out = ((x - shift) * scale) as f32;
                }
            });
            Ok(())
        },
    )?;
    Ok((copy, frame))
}

/// Finite points in working units, to be computed on in `F`. Centres are in the same units.
#[derive(Debug, Clone)]
pub(crate) struct WeightedRows<'a, F> {
    reader: Reader<'a, F>,
    weights: Option<&'a [f64]>,
}

/// A worker's view of one tile, with a lane for each row.
pub(super) struct Tile<F> {
    /// Squared distances, a row of lanes per centre.
    pub distances: Panel<F>,
    /// Zero in the lanes past the last row.
    pub weights: [F; TILE],
    /// Room for as many values as there are distances.
    pub spare: Panel<F>,
    strip: Panel<F>,
}

/// A tile, and room for its rows if they have to be copied.
pub(super) type Scratch<F> = (Tile<F>, Vec<F>);

impl<'a, F: Float> WeightedRows<'a, F> {
    /// `weights`, one per row, are from 0 to 1.
    pub fn new(points: Points<'a>, frame: Frame, weights: Option<&'a [f64]>) -> Self {
        Self { reader: Reader::new(points, frame), weights }
    }

    pub fn shape(&self) -> (usize, usize) {
        self.reader.shape()
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// A copy of the chosen rows.
    pub fn gather(&self, rows: &[usize]) -> Result<Array2<f64>> {
        let (mut copy, mut staged) = (buffer::matrix(rows.len(), self.shape().1)?, Vec::new());
        for (mut out, &row) in copy.rows_mut().into_iter().zip(rows) {
            let values = self.reader.read(row..row + 1, &mut staged)?.row(0);
            out.iter_mut().zip(values).for_each(|(out, x)| *out = x.wide());
        }
        Ok(copy)
    }

    pub(super) fn scratch(&self, n_centers: usize) -> Result<Scratch<F>> {
        let strip = Panel::zeros(self.shape().1.min(MOST_TRANSPOSED), TILE)?;
        let (distances, spare) = (Panel::zeros(n_centers, TILE)?, Panel::zeros(n_centers, TILE)?);
        Ok((Tile { distances, weights: [F::of(0.0); TILE], spare, strip }, Vec::new()))
    }

    /// The rows in a stripe, and the context that a pass against so many centres runs in.
    pub(super) fn plan<'c>(&self, n_centers: usize, context: &Context<'c>) -> (usize, Context<'c>) {
        let (n_rows, width) = self.shape();
        let row_work = (n_centers + 2) * (width + 8);
        (stripe_rows(n_rows, row_work), context.for_work(n_rows.saturating_mul(row_work) / 16))
    }

    /// Measures each tile of `stripe`, and visits it with its place in the stripe and its values.
    pub(super) fn for_tiles(
        &self,
        stripe: Range<usize>,
        centers: &Panel<F>,
        (tile, staged): &mut Scratch<F>,
        context: &Context,
        mut visit: impl FnMut(Range<usize>, &mut Tile<F>, Strided<F>),
    ) -> Result<()> {
        for place in blocks(stripe.len(), TILE) {
            let rows = stripe.start + place.start..stripe.start + place.end;
            tile.weights = [F::of(1.0); TILE];
            if let Some(weights) = self.weights {
                let lanes = tile.weights.iter_mut();
                lanes.zip(&weights[rows.clone()]).for_each(|(lane, &weight)| *lane = F::of(weight));
            }
            tile.weights[rows.len()..].fill(F::of(0.0));
            let values = self.reader.read(rows, staged)?;
            let (next, width) = (values.following_half(0), values.n_columns());
            for columns in blocks(width, STRIP_COLUMNS) {
                if is_slow_tile(centers.values().len()) {
                    context.check()?;
                }
                let out = (tile.distances.values_mut(), TILE);
                if width <= MOST_TRANSPOSED {
                    transpose(tile.strip.values_mut(), TILE, values);
                    squared_distances(
                        out,
                        Write::Replace,
                        centers.view(),
                        tile.strip.view().fetching(next),
                    );
                } else {
                    let write = if columns.start == 0 { Write::Replace } else { Write::Add };
                    let share = |column: usize| column * next.len() / width;
                    let ahead = &next[share(columns.start)..share(columns.end)];
                    let strip = values.columns(columns.clone()).fetching(ahead);
                    row_distances(out, write, centers.view().columns(columns), strip);
                }
            }
            visit(place, tile, values.fetching(values.following_half(1)));
        }
        Ok(())
    }
}
