//! A single-precision copy of some rows and columns, for work that fits them many times.

use ndarray::ArrayView2;

use super::NonNegative;
use super::source::Source;
use super::units::{Units, frame_up_to};
use crate::base::buffer;
use crate::base::parallel::{BLOCK_VALUES, blocks, rows_per_block};
use crate::data::sparse::SparseTable;
use crate::{Context, Float, Result};

/// A row's columns, if it is sparse, and its stored values.
pub(super) type RowVisitor<'v, F> = &'v mut dyn FnMut(usize, Option<&[u32]>, &[F]);

/// Dense or sparse, as its source is.
pub(super) struct Submatrix {
    shape: (usize, usize),
    /// The row starts and the columns of a sparse one.
    structure: Option<(Vec<usize>, Vec<u32>)>,
    values: Vec<f32>,
    /// The binary exponent by which the values exceed the user's.
    exponent: i32,
}

impl Submatrix {
    /// `rows` and `columns` rise. If `transposed`, the source's columns become rows.
    pub fn new<F: Float>(
        source: &Source<F>,
        (rows, columns): (&[usize], &[usize]),
        transposed: bool,
        context: &Context,
    ) -> Result<Self> {
        // Values that are in single precision already keep their units.
        let frame =
            frame_up_to(if size_of::<F>() == 4 { 1.0 } else { source.totals.largest }, true);
        let (scale, exponent) = (frame.scale(), source.exponent + frame.exponent);
        let narrowed = |x: F| (x.wide() * scale) as f32;
        let turned = |i: usize, j: usize| if transposed { (j, i) } else { (i, j) };
        let shape = turned(rows.len(), columns.len());
        if source.is_dense() {
            let mut values = buffer::zeros(shape.0 * shape.1)?;
            let (row_step, column_step) = turned(shape.1, 1);
            source.for_rows(rows, context, &mut |i, _, cells| {
                let places = values[i * row_step..].iter_mut().step_by(column_step);
                places.zip(columns).for_each(|(to, &j)| *to = narrowed(cells[j]));
            })?;
            return Ok(Self { shape, structure: None, values, exponent });
        }
        let mut slots = buffer::filled(None, source.totals.shape.1)?;
        columns.iter().zip(0u32..).for_each(|(&column, slot)| slots[column] = Some(slot));
        let place = |i: usize, column: u32| slots[column as usize].map(|j| turned(i, j as usize));
        let mut starts = buffer::zeros::<usize>(shape.0 + 1)?;
        source.for_rows(rows, context, &mut |i, stored, _| {
            let places = stored.unwrap_or_default().iter().filter_map(|&j| place(i, j));
            places.for_each(|(row, _)| starts[row + 1] += 1);
        })?;
        (0..shape.0).for_each(|row| starts[row + 1] += starts[row]);
        let mut next = buffer::collect(starts.iter().copied())?;
        let (mut kept, mut values) =
            (buffer::zeros(starts[shape.0])?, buffer::zeros(starts[shape.0])?);
        source.for_rows(rows, context, &mut |i, stored, cells| {
            for (&j, &x) in stored.unwrap_or_default().iter().zip(cells) {
                if let Some((row, column)) = place(i, j) {
                    (kept[next[row]], values[next[row]]) = (column as u32, narrowed(x));
                    next[row] += 1;
                }
            }
        })?;
        Ok(Self { shape, structure: Some((starts, kept)), values, exponent })
    }

    pub fn source(&self, context: &Context) -> Result<Source<'_, f32>> {
        let matrix: NonNegative = match &self.structure {
            Some((starts, columns)) => {
                SparseTable::new(self.shape.1, starts, columns, &self.values).into()
            }
            None => ArrayView2::from_shape(self.shape, &self.values).expect("whole rows").into(),
        };
        Source::in_units(matrix, 0, context)
    }

    /// Visits each row with its columns, if it is sparse, and its stored values. The rows are dealt
    /// into a few runs by their number alone, and each run has a state that is made for its length.
    /// The states are returned in order.
    pub fn fold_rows<S: Send>(
        &mut self,
        context: &Context,
        new_state: impl Fn(usize) -> Result<S> + Sync,
        visit: impl Fn(&mut S, usize, Option<&[u32]>, &mut [f32]) + Sync,
    ) -> Result<Vec<S>> {
        const RUNS: usize = 32;
        let ((n_rows, width), structure) = (self.shape, self.structure.as_ref());
        let start = |row: usize| structure.map_or(row * width, |(starts, _)| starts[row]);
        let step = rows_per_block(self.values.len() / n_rows.max(1) + 1);
        let (workers, mut rest) = (context.for_work(self.values.len()), &mut self.values[..]);
        let runs = blocks(n_rows, n_rows.div_ceil(RUNS).max(step)).map(|rows| {
            (rest.split_off_mut(..start(rows.end) - start(rows.start)).unwrap_or_default(), rows)
        });
        workers.map(runs, |(), (mut values, rows)| {
            let mut state = new_state(rows.len())?;
            for row in rows {
                if row % step == 0 {
                    context.check()?;
                }
                let entries = start(row)..start(row + 1);
                let own = values.split_off_mut(..entries.len()).unwrap_or_default();
                visit(&mut state, row, structure.map(|(_, columns)| &columns[entries]), own);
            }
            Ok(state)
        })
    }

    /// Changes each stored cell, given its row and its column.
    pub fn for_cells(
        &mut self,
        context: &Context,
        visit: impl Fn(usize, usize, &mut f32) + Sync,
    ) -> Result<()> {
        let each = |(): &mut (), i, columns: Option<&[u32]>, cells: &mut [f32]| {
            for_entries(columns, cells, |j, x| visit(i, j, x));
        };
        self.fold_rows(context, |_| Ok(()), each).map(drop)
    }

    /// The units of a fit to it.
    pub fn units(&self) -> Units {
        Units::even(self.exponent)
    }
}

/// Visits a row's stored cells with their columns.
#[inline(always)]
pub(super) fn for_entries(
    columns: Option<&[u32]>,
    cells: &mut [f32],
    mut visit: impl FnMut(usize, &mut f32),
) {
    match columns {
        Some(columns) => columns.iter().zip(cells).for_each(|(&j, x)| visit(j as usize, x)),
        None => cells.iter_mut().enumerate().for_each(|(j, x)| visit(j, x)),
    }
}

impl<F: Float> Source<'_, F> {
    /// Visits each of the `rows` with its place among them.
    pub(super) fn for_rows(
        &self,
        rows: &[usize],
        context: &Context,
        visit: RowVisitor<F>,
    ) -> Result<()> {
        let (mut staged, mut unchecked) = (Vec::new(), 0);
        for (place, &row) in rows.iter().enumerate() {
            let (columns, stored) = match &self.matrix {
                NonNegative::Dense(_) => (None, row..row + 1),
                NonNegative::Sparse(table) => {
                    let entries = table.starts[row]..table.starts[row + 1];
                    (Some(&table.columns[entries.clone()]), entries)
                }
            };
            let values = self.read_flat(stored, &mut staged)?;
            visit(place, columns, values);
            unchecked += values.len() + 1;
            if unchecked > BLOCK_VALUES {
                unchecked = 0;
                context.check()?;
            }
        }
        Ok(())
    }
}
