//! Reading the coordinates of a space.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use super::direction::Direction;
use super::metric::Input;
use super::space::Space;
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::base::transpose::transpose_lines;
use crate::data::table::with_view;
use crate::{Context, Float, Result};

/// The coordinates of a table with up to this many values may be kept.
const MOST_HELD: usize = 1 << 21;
/// In a longer table most rows are seldom read.
const MOST_HELD_ROWS: usize = 1 << 15;

impl Space<'_> {
    /// The same space, which keeps its coordinates if they are few, so that rows cost nothing to read.
    pub fn held(&self, context: &Context) -> Result<Self> {
        let (points, width) = (self.points(), self.n_columns());
        let stored = points.table().shape().0;
        let is_worth = stored.saturating_mul(width) <= MOST_HELD
            && stored <= MOST_HELD_ROWS.min(8 * self.n_rows());
        let mut space = self.clone();
        if is_worth && self.held.is_none() && !self.metric().is_matrix() {
            let mut values = buffer::zeros(stored * width)?;
            for rows in points.blocks() {
                context.check()?;
                for (run, first) in self.runs(rows) {
                    self.read_rows(run.start, &mut values[first * width..][..run.len() * width]);
                }
            }
            space.held = Some(Arc::new(values));
        }
        Ok(space)
    }

    /// The stretches of `rows` that follow each other in the table, each with where it starts there.
    fn runs(&self, mut rows: Range<usize>) -> impl Iterator<Item = (Range<usize>, usize)> {
        std::iter::from_fn(move || {
            let start = rows.next()?;
            let first = self.points().stored_row(start);
            let goes_on = |&row: &usize| self.points().stored_row(row) == first + (row - start);
            rows.start += rows.clone().take_while(goes_on).count();
            Some((start..rows.start, first))
        })
    }

    /// A row's coordinates: those that are held, or else written to `room`, which is as long.
    #[inline(always)]
    pub fn row<'s>(&'s self, row: usize, room: &'s mut [f64]) -> &'s [f64] {
        match &self.held {
            Some(held) => &held[self.points().stored_row(row) * room.len()..][..room.len()],
            None => {
                self.read_row(row, room);
                room
            }
        }
    }

    /// Fills `out` with a row's coordinates.
    pub fn read_row(&self, row: usize, out: &mut [f64]) {
        if self.held.is_some() {
            return self.read_rows(row, out);
        }
        let (points, scaling) = (self.points(), self.scaling());
        if self.is_by_columns()
            && self.has_all_columns
            && let Some(values) = points.table().dense()
        {
            with_view!(values, view => {
                if let Some(values) = view.row(points.stored_row(row)).to_slice() {
                    return vectorized!(_ => scaling.transform_into(values, out));
                }
            });
        }
        points.read_row(row, out);
        self.transform(row, out);
    }

    /// Whether a coordinate follows from one value alone.
    fn is_by_columns(&self) -> bool {
        self.dither.is_none() && self.metric().has_units()
    }

    /// Fills `out` with the coordinates of whole rows from `first_row` on, row-major.
    pub fn read_rows(&self, first_row: usize, out: &mut [f64]) {
        const WIDE_ROW: usize = 64;
        let width = self.n_columns();
        if let Some(held) = &self.held {
            for (run, first) in self.runs(first_row..first_row + out.len() / width) {
                let values = &held[first * width..][..run.len() * width];
                out[(run.start - first_row) * width..][..values.len()].copy_from_slice(values);
            }
        } else if width >= WIDE_ROW && !self.points().is_column_major() {
            (first_row..)
                .zip(out.chunks_exact_mut(width))
                .for_each(|(row, out)| self.read_row(row, out));
        } else {
            self.points().read_rows(first_row, out);
            self.transform(first_row, out);
        }
    }

    /// Writes each coordinate of `rows` at the start of its run of `stride` values in `out`.
    pub fn read_columns(&self, rows: Range<usize>, stride: usize, out: &mut [f64]) -> Result<()> {
        if self.is_by_columns() && self.held.is_none() {
            self.points().read_columns(rows.clone(), stride, out);
            let runs = out.chunks_mut(stride).take(self.n_columns()).enumerate();
            vectorized!(_ => for (column, run) in runs {
                self.scaling().transform_column(column, &mut run[..rows.len()]);
            });
            return Ok(());
        }
        let (shape, mut staged) = ((rows.len(), self.n_columns()), Vec::new());
        let rows = buffer::collect(self.each_row(rows, &mut staged)?)?;
        vectorized!(simd => transpose_lines(simd, |i| rows[i], shape, (|x| x, 0), stride, out));
        Ok(())
    }

    /// The coordinates of each of `rows`: those that are held, or else staged in `scratch`.
    pub fn each_row<'s>(
        &'s self,
        rows: Range<usize>,
        scratch: &'s mut Vec<f64>,
    ) -> Result<impl ExactSizeIterator<Item = &'s [f64]>> {
        let (width, first, is_held) = (self.n_columns(), rows.start, self.held.is_some());
        let values: &[f64] = match &self.held {
            Some(held) => held,
            None => self.rows(rows.clone(), scratch)?,
        };
        Ok(rows.map(move |row| {
            let place = if is_held { self.points().stored_row(row) } else { row - first };
            &values[place * width..][..width]
        }))
    }

    /// Asks for a row's memory ahead of reading it.
    #[inline(always)]
    pub fn prefetch_row(&self, row: usize) {
        if self.held.is_none() {
            self.points().prefetch_row(row);
        }
    }

    /// The coordinates of a block of rows, row-major, staged in `scratch`.
    pub fn rows<'s>(&self, rows: Range<usize>, scratch: &'s mut Vec<f64>) -> Result<&'s mut [f64]> {
        let staged = buffer::scratch(scratch, rows.len() * self.n_columns())?;
        self.read_rows(rows.start, staged);
        Ok(staged)
    }

    /// A row-major copy of the coordinates.
    pub fn to_array<F: Float>(&self, context: &Context) -> Result<Array2<F>> {
        let mut copy = buffer::matrix(self.n_rows(), self.n_columns())?;
        let step = rows_per_block(self.n_columns()) * self.n_columns();
        let blocks =
            self.points().blocks().zip(copy.as_slice_mut().unwrap_or_default().chunks_mut(step));
        context.map(blocks, |scratch, (rows, out)| {
            out.iter_mut().zip(self.rows(rows, scratch)?).for_each(|(to, x)| *to = F::of(*x));
            Ok(())
        })?;
        Ok(copy)
    }

    fn transform(&self, first_row: usize, values: &mut [f64]) {
        match self.metric().input() {
            Input::Distances => {}
            Input::Directions { centred } => {
                vectorized!(_ => for row in values.chunks_exact_mut(self.n_columns()) {
                    Direction::take(row, centred);
                })
            }
            Input::Coordinates => vectorized!(_ => self.scaling().transform(values)),
        }
        if self.dither.is_some() {
            for (row, values) in (first_row..).zip(values.chunks_exact_mut(self.n_columns())) {
                self.add_dither(row, 0, values);
            }
        }
    }

    /// Moves a row's coordinates from the column `first` on within their rounding steps, if any.
    pub(super) fn add_dither(&self, row: usize, first: usize, values: &mut [f64]) {
        let Some((steps, seed)) = &self.dither else { return };
        let key = mix(seed ^ self.points().original_row(row) as u64);
        for (column, (x, step)) in (first as u64..).zip(values.iter_mut().zip(&steps[first..])) {
            *x += step * (mix(key.wrapping_add(column)) as i64 as f64 / u64::MAX as f64);
        }
    }

    /// Whether rows with equal values have equal coordinates.
    pub fn follows_from_values(&self) -> bool {
        self.dither.is_none() && !self.metric().is_matrix()
    }
}

/// The same bits under every instruction set.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    const LANES: usize = 16;
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut total = 0.0;
    if !a_chunks.is_empty() {
        let mut sums = [0.0; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for lane in 0..LANES {
                sums[lane] += a[lane] * b[lane];
            }
        }
        total = sums.iter().sum();
    }
    a_rest.iter().zip(b_rest).fold(total, |total, (a, b)| total + a * b)
}
