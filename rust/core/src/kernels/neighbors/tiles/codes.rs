//! Rows as integer codes, laid out for products.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2, s};

use super::grid::{Grid, round, round_leaf};
use super::product::Words;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::linalg::set_product;
use crate::kernels::neighbors::leaf::{LEAF, Lanes};
use crate::{Context, Result};

/// Two blocks of this size stay in the second-level cache.
const BLOCK_BYTES: usize = 200 << 10;
const MOST_BLOCK_PANELS: usize = 16;

/// Rows in panels of [`LEAF`].
#[derive(Default)]
pub(super) struct Codes {
    words: Vec<Words>,
    far: Vec<u32>,
    radii: Vec<Lanes>,
    rows: Range<usize>,
    layout: Layout,
    /// The most that rounding moved one of the rows.
    pub error: f64,
}

/// A panel holds its pairs of columns, then their squared lengths. If those are of a sketch, the
/// whole codes follow row by row, and then their squared lengths.
#[derive(Clone, Copy, Default)]
struct Layout {
    pairs: usize,
    whole_row: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Panel<'c> {
    pub pairs: &'c [Words],
    pub lengths: &'c Words,
    /// Empty unless `pairs` is a sketch.
    pub whole: &'c [Words],
    /// Each row's distance from the grid's centre, times its scale.
    pub radii: &'c Lanes,
    pub first_row: usize,
    /// Masks of the lanes that hold a row, and of those whose row is far.
    pub filled: u32,
    pub far: u32,
}

impl Layout {
    fn of(grid: &Grid) -> Self {
        match &grid.axes {
            Some(axes) => {
                Self { pairs: axes.nrows().div_ceil(2), whole_row: grid.width().div_ceil(2 * LEAF) }
            }
            None => Self { pairs: grid.width().div_ceil(2), whole_row: 0 },
        }
    }

    fn words(self) -> usize {
        self.pairs + 1 + LEAF * self.whole_row + usize::from(self.whole_row > 0)
    }
}

impl<'c> Panel<'c> {
    /// A row's whole code with its squared length.
    #[inline(always)]
    pub fn whole_row(&self, lane: usize) -> (&'c [Words], i32) {
        let words = self.whole.len() / LEAF;
        (&self.whole[lane * words..][..words], self.whole[LEAF * words].0[lane])
    }
}

#[derive(Default)]
struct Encoder {
    staged: Vec<f64>,
    leaf: Vec<Lanes>,
    squared_error: f64,
}

impl Encoder {
    /// Fills a panel, and returns the mask of its far rows.
    fn encode(
        &mut self,
        grid: &Grid,
        space: &Space,
        rows: Range<usize>,
        (panel, radii): (&mut [Words], &mut Lanes),
    ) -> Result<u32> {
        let (layout, width, n_rows) = (Layout::of(grid), grid.width(), rows.len());
        let (columns, whole) = panel.split_at_mut(layout.pairs + 1);
        let leaf =
            buffer::scratch(&mut self.leaf, grid.axes.as_ref().map_or(width, |axes| axes.nrows()))?;
        let lanes = bytemuck::cast_slice_mut::<_, f64>(leaf);
        if n_rows < LEAF {
            lanes.fill(0.0);
        }
        if let Some(axes) = &grid.axes {
            let values = space.rows(rows, &mut self.staged)?;
            vectorized!(_ => for (lane, row) in values.chunks_exact_mut(width).enumerate() {
                radii.0[lane] = grid.place(row);
            });
            let out = ArrayViewMut2::from_shape((axes.nrows(), LEAF), lanes).expect("a leaf");
            let placed = ArrayView2::from_shape((n_rows, width), &*values).expect("whole rows");
            set_product(out.slice_move(s![.., ..n_rows]), axes.view(), placed.t())?;
            vectorized!(_ => for (lane, row) in values.chunks_exact_mut(width).enumerate() {
                let code = &mut whole[lane * layout.whole_row..][..layout.whole_row];
                let (length, error) = round(row, bytemuck::cast_slice_mut(code));
                whole[LEAF * layout.whole_row].0[lane] = length;
                self.squared_error = self.squared_error.max(error);
            });
        } else {
            space.read_columns(rows, LEAF, lanes)?;
            vectorized!(simd => grid.place_leaf(simd, leaf, radii));
        }
        self.squared_error =
            self.squared_error.max(vectorized!(simd => round_leaf(simd, leaf, columns)));
        Ok(vectorized!(_ => grid.far_rows(radii)) & u32::MAX >> (LEAF - n_rows))
    }
}

/// Rows in a block that fits the cache: a whole number of panels.
pub(super) fn block_rows(grid: &Grid) -> usize {
    LEAF * (BLOCK_BYTES / (Layout::of(grid).words() * size_of::<Words>()))
        .clamp(1, MOST_BLOCK_PANELS)
}

impl Codes {
    pub fn of_all(grid: &Grid, space: &Space, context: &Context) -> Result<Self> {
        let mut codes = Self::default();
        codes.fill(grid, space, 0..space.n_rows(), context)?;
        Ok(codes)
    }

    /// Replaces the rows that it holds. The grid must stay the same.
    pub fn fill(
        &mut self,
        grid: &Grid,
        space: &Space,
        rows: Range<usize>,
        context: &Context,
    ) -> Result<()> {
        (self.rows, self.layout) = (rows.clone(), Layout::of(grid));
        let (panels, words) = (rows.len().div_ceil(LEAF), self.layout.words());
        let outputs = buffer::scratch(&mut self.words, panels * words)?.chunks_mut(words);
        let outputs = outputs.zip(buffer::scratch(&mut self.radii, panels)?);
        let each =
            blocks(rows.len(), LEAF).zip(outputs.zip(buffer::scratch(&mut self.far, panels)?));
        let encoders = context.fold(
            each,
            || Ok(Encoder::default()),
            |encoder, (part, (panel, far))| {
                *far = encoder.encode(
                    grid,
                    space,
                    rows.start + part.start..rows.start + part.end,
                    panel,
                )?;
                Ok(())
            },
        )?;
        self.error =
            encoders.iter().map(|encoder| encoder.squared_error).fold(0.0, f64::max).sqrt();
        Ok(())
    }

    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// The panels of some of the rows, which start on a panel.
    #[inline(always)]
    pub fn panels(&self, rows: Range<usize>) -> impl Iterator<Item = Panel<'_>> {
        let words = self.layout.words();
        rows.step_by(LEAF).map(move |first_row| {
            let index = (first_row - self.rows.start) / LEAF;
            let (pairs, rest) = self.words[index * words..][..words].split_at(self.layout.pairs);
            let filled = u32::MAX >> LEAF.saturating_sub(self.rows.end - first_row);
            Panel {
                pairs,
                lengths: &rest[0],
                whole: &rest[1..],
                radii: &self.radii[index],
                first_row,
                filled,
                far: self.far[index],
            }
        })
    }
}
