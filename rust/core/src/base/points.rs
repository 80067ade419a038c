//! A choice of a table's rows and columns, read in blocks without copying the table.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2, s};

use super::buffer;
use super::chunks::{Fetched, Kept};
use super::note::listed;
use super::parallel::{blocks, rows_per_block};
use super::table::{Number, with_view};
use crate::{Context, Float, Result, Table};

/// Rows and columns of a table. Positions count within the choice; `original_*` maps them back.
#[derive(Debug, Clone)]
pub(crate) struct Points<'a> {
    pub(super) table: Table<'a>,
    pub(super) rows: Option<Arc<Vec<usize>>>,
    pub(super) columns: Option<Arc<Vec<usize>>>,
    pub(super) origin: Origin<'a>,
}

/// How a table's rows stand to the caller's.
#[derive(Debug, Clone)]
pub(super) enum Origin<'a> {
    Table,
    /// They are elsewhere, and cannot be read: only passes reach them.
    Chunks(Arc<Kept>),
    /// They were brought here from there.
    Fetched(&'a Fetched),
    /// Each has a position of its own.
    Placed(Arc<Vec<usize>>),
}

impl<'a> Points<'a> {
    /// The whole table, unchecked. A caller's data goes through `validate` instead.
    pub fn new(table: impl Into<Table<'a>>) -> Self {
        Self { table: table.into(), rows: None, columns: None, origin: Origin::Table }
    }

    pub fn table(&self) -> Table<'a> {
        self.table
    }

    pub fn n_rows(&self) -> usize {
        match (&self.rows, &self.origin) {
            (Some(rows), _) => rows.len(),
            (_, Origin::Chunks(kept)) => kept.n_rows,
            _ => self.table.shape().0,
        }
    }

    pub fn n_columns(&self) -> usize {
        self.columns.as_ref().map_or(self.table.shape().1, |columns| columns.len())
    }

    pub fn original_row(&self, row: usize) -> usize {
        match &self.origin {
            Origin::Fetched(fetched) => fetched.rows.places[self.stored_row(row)],
            Origin::Placed(places) => places[self.stored_row(row)],
            _ => self.stored_row(row),
        }
    }

    /// A row's position in `table()`, which is the original one unless that holds fetched rows.
    pub fn stored_row(&self, row: usize) -> usize {
        self.rows.as_ref().map_or(row, |rows| rows[row])
    }

    pub fn original_column(&self, column: usize) -> usize {
        self.columns.as_ref().map_or(column, |columns| columns[column])
    }

    /// `column 3`, or `columns "age" and "height"`, for messages.
    pub fn label(&self, columns: &[usize]) -> String {
        let names = columns.iter().map(|&j| self.table.column_name(self.original_column(j)));
        format!("column{} {}", if columns.len() == 1 { "" } else { "s" }, listed(names))
    }

    /// The relative rounding error of the stored values.
    pub fn epsilon(&self) -> f64 {
        if self.table.is_f32() { f32::EPSILON.into() } else { f64::EPSILON }
    }

    pub fn select_rows(&self, mut rows: Vec<usize>) -> Self {
        rows.iter_mut().for_each(|row| *row = self.stored_row(*row));
        Self { rows: Some(Arc::new(rows)), ..self.clone() }
    }

    pub fn select_columns(&self, mut columns: Vec<usize>) -> Self {
        columns.iter_mut().for_each(|column| *column = self.original_column(*column));
        Self { columns: Some(Arc::new(columns)), ..self.clone() }
    }

    /// The caller's own memory, if it holds exactly these points as `F`.
    pub fn view<F: Float>(&self) -> Option<ArrayView2<'a, F>> {
        F::view_of(&self.table.values).filter(|_| self.rows.is_none() && self.columns.is_none())
    }

    /// Whether reading down a column is cheaper than reading along a row.
    pub fn is_column_major(&self) -> bool {
        with_view!(&self.table.values, view => {
            view.ncols() == 1 || view.strides()[0].unsigned_abs() < view.strides()[1].unsigned_abs()
        })
    }

    pub fn value(&self, row: usize, column: usize) -> f64 {
        let at = (self.stored_row(row), self.original_column(column));
        with_view!(&self.table.values, view => view[at].as_f64())
    }

    /// Fills `out` with a column's values from `first_row` on.
    pub fn read_column<F: Float>(&self, column: usize, first_row: usize, out: &mut [F]) {
        let column = self.original_column(column);
        let rows = self.rows.as_deref().map(Vec::as_slice);
        with_view!(&self.table.values, view => gather(view.column(column), rows, first_row, out));
    }

    /// Fills `out` with a column's values in the given rows.
    pub fn read_column_at(&self, column: usize, rows: &[u32], out: &mut [f64]) {
        let column = self.original_column(column);
        with_view!(&self.table.values, view => {
            let (line, pairs) = (view.column(column), out.iter_mut().zip(rows));
            match &self.rows {
                Some(chosen) => pairs.for_each(|(x, &row)| *x = line[chosen[row as usize]].as_f64()),
                None => pairs.for_each(|(x, &row)| *x = line[row as usize].as_f64()),
            }
        });
    }

    /// Fills `out` with a row's values.
    pub fn read_row<F: Float>(&self, row: usize, out: &mut [F]) {
        let row = self.stored_row(row);
        let columns = self.columns.as_deref().map(Vec::as_slice);
        with_view!(&self.table.values, view => gather(view.row(row), columns, 0, out));
    }

    /// Fills `out` with whole rows from `first_row` on, row-major.
    pub fn read_rows<F: Float>(&self, first_row: usize, out: &mut [F]) {
        const STRIP_ROWS: usize = 64;
        const WIDE_ROW: usize = 16;
        let width = self.n_columns();
        if let Some(own) = self.contiguous_rows(first_row..first_row + out.len() / width) {
            return out.copy_from_slice(own);
        }
        if width >= WIDE_ROW && !self.is_column_major() {
            let rows = out.chunks_exact_mut(width).enumerate();
            return rows.for_each(|(i, row)| self.read_row(first_row + i, row));
        }
        let mut values = [F::of(0.0); STRIP_ROWS];
        for (i, strip) in out.chunks_mut(STRIP_ROWS * width).enumerate() {
            let values = &mut values[..strip.len() / width];
            for column in 0..width {
                self.read_column(column, first_row + i * STRIP_ROWS, values);
                strip.chunks_exact_mut(width).zip(&*values).for_each(|(row, &x)| row[column] = x);
            }
        }
    }

    /// A block of rows, row-major: the caller's memory where it can be, or else staged in `scratch`.
    pub fn rows<'s, F: Float>(
        &'s self,
        rows: Range<usize>,
        scratch: &'s mut Vec<F>,
    ) -> Result<&'s [F]> {
        if let Some(own) = self.contiguous_rows(rows.clone()) {
            return Ok(own);
        }
        let staged = buffer::scratch(scratch, rows.len() * self.n_columns())?;
        self.read_rows(rows.start, staged);
        Ok(staged)
    }

    /// Ranges of rows that fit the cache, fixed by the shape alone.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Send + use<> {
        blocks(self.n_rows(), rows_per_block(self.n_columns()))
    }

    /// A row-major copy.
    pub fn to_array<F: Float>(&self, context: &Context) -> Result<Array2<F>> {
        let mut copy = buffer::matrix(self.n_rows(), self.n_columns())?;
        let values = copy.as_slice_mut().unwrap_or_default();
        let step = rows_per_block(self.n_columns());
        context.for_each(values.chunks_mut(step * self.n_columns()).enumerate(), |(i, out)| {
            self.read_rows(i * step, out);
            Ok(())
        })?;
        Ok(copy)
    }

    pub(super) fn contiguous_rows<F: Float>(&self, rows: Range<usize>) -> Option<&'a [F]> {
        self.view::<F>()?.slice_move(s![rows, ..]).to_slice()
    }
}

/// Converts `line[chosen[first + i]]`, or `line[first + i]` with no choice, into `out[i]`.
fn gather<T: Number, F: Float>(
    line: ArrayView1<T>,
    chosen: Option<&[usize]>,
    first: usize,
    out: &mut [F],
) {
    let range = first..first + out.len();
    if let Some(chosen) = chosen {
        out.iter_mut().zip(&chosen[range]).for_each(|(x, &i)| *x = F::of(line[i].as_f64()));
    } else if let Some(line) = line.as_slice() {
        out.iter_mut().zip(&line[range]).for_each(|(x, value)| *x = F::of(value.as_f64()));
    } else {
        ndarray::Zip::from(out)
            .and(line.slice(s![range]))
            .for_each(|x, value| *x = F::of(value.as_f64()));
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Axis, ShapeBuilder};

    use super::*;

    #[test]
    fn every_layout_and_choice_reads_the_same_values() {
        for (width, fortran) in [(3, false), (3, true), (40, false), (40, true)] {
            let x =
                Array2::from_shape_fn((150, width).set_f(fortran), |(i, j)| (100 * i + j) as i32);
            let rows: Vec<usize> = (0..150).rev().step_by(2).collect();
            let columns: Vec<usize> = (1..width).collect();
            let all = Points::new(&x);
            let chosen = all.select_rows(rows.clone()).select_columns(columns.clone());
            let expected = x.mapv(f64::from);
            assert_eq!(all.to_array::<f64>(&Context::new()).unwrap(), expected);
            let expected = expected.select(Axis(0), &rows).select(Axis(1), &columns);
            assert_eq!(chosen.to_array::<f64>(&Context::new()).unwrap(), expected);
            assert_eq!(chosen.select_rows(vec![1]).original_row(0), 147);
        }
    }
}
