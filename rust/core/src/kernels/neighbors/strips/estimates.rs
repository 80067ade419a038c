//! Every squared distance between two sets of rows, with the most that it can be off.
//!
//! For lengths A and B and the chord c between two directions, d² = (A − B)² + A·B·c². Codes keep
//! the lengths and turn each direction by a small known angle, so only c is in doubt.

use fearless_simd::prelude::*;

use super::codes::{Codes, RUN, Size, Strip};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::StripReader;
use crate::kernels::linalg::triangle;
use crate::kernels::neighbors::leaf::{LEAF, Lanes};
use crate::kernels::neighbors::tiles::{PairProducts, dots, polar_origin};
use crate::{Context, Result};

/// So many codes stay in the last-level cache.
const CODES_AT_ONCE: usize = 1 << 21;

/// The inner products between two panels.
type Tile = [Lanes; LEAF];

pub(super) struct Estimates {
    /// For each panel of queries, its tiles with the panels of rows: all, or those up to its own.
    tiles: Vec<Tile>,
    rows: Vec<Size>,
    /// `None` if the queries are the rows.
    queries: Option<Vec<Size>>,
    /// The relative round-off of a sum over all columns.
    round_off: f64,
}

impl Estimates {
    pub fn of(
        rows: &StripReader,
        queries: Option<&StripReader>,
        context: &Context,
    ) -> Result<Self> {
        const ORIGIN_ROWS: usize = 5;
        let (n_rows, width) = (rows.space.n_rows(), rows.space.n_columns());
        let n_queries = queries.map(|queries| queries.space.n_rows());
        let origin = polar_origin(&rows.space, ORIGIN_ROWS, context)?;
        let step = (CODES_AT_ONCE / (n_rows + n_queries.unwrap_or(0))).clamp(1, width);
        let step = step.next_multiple_of(RUN);
        let mut across = Codes::new(rows, step)?;
        let mut down = queries.map(|queries| Codes::new(queries, step)).transpose()?;
        let panels = (0..n_queries.unwrap_or(n_rows).div_ceil(LEAF)).flat_map(|own| {
            (0..n_queries.map_or(own + 1, |_| n_rows.div_ceil(LEAF))).map(move |other| (own, other))
        });
        let panels = buffer::collect(panels)?;
        let mut tiles = buffer::zeros::<Tile>(panels.len())?;
        let stage = context.stage("measuring pairs", width);
        for columns in blocks(width, step) {
            for codes in down.iter_mut().chain([&mut across]) {
                codes.advance(columns.clone(), &origin, context)?;
            }
            context.for_each(tiles.iter_mut().zip(&panels), |(tile, &(own, other))| {
                let strips =
                    down.as_ref().unwrap_or(&across).panel(own).iter().zip(across.panel(other));
                vectorized!(simd => for (down, across) in strips {
                    add_products(simd, down, across, tile);
                });
                Ok(())
            })?;
            stage.advance(columns.len())?;
        }
        Ok(Self {
            tiles,
            rows: across.sizes()?,
            queries: down.map(|down| down.sizes()).transpose()?,
            round_off: 4.0 * f64::EPSILON * (width + 64) as f64,
        })
    }

    /// The estimate, and the most that it differs from the sum as it is measured in full.
    #[inline(always)]
    pub fn between(&self, query: usize, row: usize) -> (f64, f64) {
        let (a, b) = (self.queries.as_ref().unwrap_or(&self.rows)[query], self.rows[row]);
        let (first_tile, down, across) = match self.queries {
            Some(_) => (query / LEAF * self.rows.len().div_ceil(LEAF), query, row),
            None => (triangle(query.max(row) / LEAF), query.max(row), query.min(row)),
        };
        let product = self.tiles[first_tile + across / LEAF][down % LEAF].0[across % LEAF];
        self.estimate(a, b, product)
    }

    /// The sizes of a band of rows, with the last row's in the places past it.
    pub fn sizes(&self, band: usize) -> [Size; LEAF] {
        std::array::from_fn(|i| self.rows[(band * LEAF + i).min(self.rows.len() - 1)])
    }

    /// As [`Self::between`], from a row to a whole band that does not start after it. Returns the errors.
    #[inline(always)]
    pub fn to_band(
        &self,
        row: usize,
        (band, sizes): (usize, &[Size; LEAF]),
        sums: &mut Lanes,
    ) -> Lanes {
        let (own, products) = (self.rows[row], self.tiles[triangle(row / LEAF) + band][row % LEAF]);
        let mut errors = Lanes([0.0; LEAF]);
        for (i, &other) in sizes.iter().enumerate() {
            (sums.0[i], errors.0[i]) = self.estimate(own, other, products.0[i]);
        }
        errors
    }

    #[inline(always)]
    fn estimate(&self, a: Size, b: Size, product: f64) -> (f64, f64) {
        // The last term covers strips whose squares underflow.
        let margin = self.round_off * (a.square + b.square) + 1e-250;
        let angular = (2.0 * (a.length * b.length - product)).max(0.0) + margin;
        let reach = (a.turn + b.turn) * (a.length * b.length).sqrt();
        (a.square + b.square - 2.0 * product, reach * (2.0 * angular.sqrt() + reach) + margin)
    }
}

#[inline(always)]
fn add_products<S: PairProducts>(simd: S, down: &Strip, across: &Strip, tile: &mut Tile) {
    let width = S::i32s::LEN;
    for at in (0..LEAF).step_by(2 * width) {
        for first in (0..LEAF).step_by(S::ROWS) {
            let mut rows = [0, 1, 2, 3, 4, 5, 6, 7];
            rows.iter_mut().for_each(|row| *row += first);
            let sums = dots(simd, (&down.pairs, rows), (&across.pairs, at));
            for i in 0..S::ROWS {
                let mut line = [0; LEAF];
                sums[i][0].store_slice(&mut line[..width]);
                sums[i][1].store_slice(&mut line[width..2 * width]);
                let (own, out) =
                    (down.weights.0[first + i], &mut tile[first + i].0[at..][..2 * width]);
                let weights = &across.weights.0[at..][..2 * width];
                for lane in 0..2 * width {
                    out[lane] += f64::from(line[lane]) * (own * weights[lane]);
                }
            }
        }
    }
}
