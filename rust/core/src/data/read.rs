//! Reading points as floats, whatever their layout and number type.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use super::copy::Span;
use super::points::Points;
use super::reader::{Reader, with_reader};
use super::table::with_view;
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::{Context, Float, Result};

impl<'a> Points<'a> {
    fn row_span(&self, first: usize, len: usize) -> Span<'_> {
        Span { first, len, chosen: self.rows.as_deref().map(Vec::as_slice) }
    }

    fn column_span(&self, first: usize, len: usize) -> Span<'_> {
        Span { first, len, chosen: self.columns.as_deref().map(Vec::as_slice) }
    }

    fn all_columns(&self) -> Span<'_> {
        self.column_span(0, self.n_columns())
    }

    pub fn value(&self, row: usize, column: usize) -> f64 {
        let (row, column) = (self.stored_row(row), self.original_column(column));
        with_reader!(self, reader => reader.value(row, column))
    }

    /// Puts a row's entries, each with its column, in place of those in `out`.
    #[inline]
    pub fn read_entries(&self, row: usize, out: &mut Vec<(u32, f64)>) {
        out.clear();
        self.for_each_entry(row, |column, value| out.push((column as u32, value)));
    }

    /// Visits the column and the value of each of a row's cells that is not 0.
    #[inline]
    pub fn for_each_entry(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        let (row, columns) = (self.stored_row(row), self.all_columns());
        with_reader!(self, reader => reader.entries(row, columns).for_each(|(j, x)| visit(j, x)));
    }

    /// Whether every cell of a row is 0.
    pub fn is_zero(&self, row: usize) -> bool {
        let (row, columns) = (self.stored_row(row), self.all_columns());
        with_reader!(self, reader => reader.entries(row, columns).next().is_none())
    }

    /// Whether two rows hold equal values, and gaps in the same places.
    pub fn are_equal(&self, a: usize, b: usize) -> bool {
        let (a, b) = (self.stored_row(a), self.stored_row(b));
        with_reader!(self, reader => reader.are_equal(a, b, self.all_columns()))
    }

    /// Asks for a row's memory ahead of reading it.
    pub fn prefetch_row(&self, row: usize) {
        with_reader!(self, reader => reader.prefetch_row(self.stored_row(row)));
    }

    /// Fills `out` with a column's values from `first_row` on.
    pub fn read_column<F: Float>(&self, column: usize, first_row: usize, out: &mut [F]) {
        let (column, rows) = (self.original_column(column), self.row_span(first_row, out.len()));
        with_reader!(self, reader => reader.read_column(column, rows, out));
    }

    /// Fills `out` with a column's values in the given rows.
    pub fn read_column_at(&self, column: usize, rows: &[u32], out: &mut [f64]) {
        let (column, pairs) = (self.original_column(column), out.iter_mut().zip(rows));
        with_reader!(self, reader => match &self.rows {
            Some(chosen) => pairs.for_each(|(x, &row)| *x = reader.value(chosen[row as usize], column)),
            None => pairs.for_each(|(x, &row)| *x = reader.value(row as usize, column)),
        });
    }

    /// Fills `out` with a row's values.
    pub fn read_row<F: Float>(&self, row: usize, out: &mut [F]) {
        let (row, columns) = (self.stored_row(row), self.column_span(0, out.len()));
        with_reader!(self, reader => reader.read_row(row, columns, out));
    }

    /// Fills `out` with whole rows from `first_row` on, row-major.
    pub fn read_rows<F: Float>(&self, first_row: usize, out: &mut [F]) {
        let width = self.n_columns();
        self.read_part(first_row..first_row + out.len() / width, 0..width, width, out);
    }

    /// Writes each row's values in `columns` at the start of its run of `stride` values in `out`.
    pub fn read_part<F: Float>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        stride: usize,
        out: &mut [F],
    ) {
        let rows = self.row_span(rows.start, rows.len());
        let columns = self.column_span(columns.start, columns.len());
        with_reader!(self, reader => reader.read_rows(rows, columns, stride, out));
    }

    /// Writes each column's values in `rows` at the start of its run of `stride` values in `out`.
    pub fn read_columns<F: Float>(&self, rows: Range<usize>, stride: usize, out: &mut [F]) {
        self.read_some_columns(rows, 0..self.n_columns(), stride, out);
    }

    /// Writes the values in `rows` of each of `columns` at the start of its run of `stride` values.
    pub fn read_some_columns<F: Float>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        stride: usize,
        out: &mut [F],
    ) {
        let rows = self.row_span(rows.start, rows.len());
        let columns = self.column_span(columns.start, columns.len());
        with_reader!(self, reader => reader.read_columns(rows, columns, stride, out));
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

    /// A part of a column: the caller's memory where it can be, or else staged in `scratch`.
    pub fn column<'s, F: Float>(
        &'s self,
        column: usize,
        rows: Range<usize>,
        scratch: &'s mut Vec<F>,
    ) -> Result<&'s [F]> {
        let view = self.table.dense().and_then(F::view_of).filter(|_| self.rows.is_none());
        let line =
            view.map(|view| view.index_axis_move(ndarray::Axis(1), self.original_column(column)));
        if let Some(own) = line.and_then(|line| line.to_slice()) {
            return Ok(&own[rows]);
        }
        let staged = buffer::scratch(scratch, rows.len())?;
        self.read_column(column, rows.start, staged);
        Ok(staged)
    }

    /// The caller's own memory, if it holds exactly these points as `F`.
    pub fn view<F: Float>(&self) -> Option<ArrayView2<'a, F>> {
        F::view_of(self.table.dense()?).filter(|_| self.rows.is_none() && self.columns.is_none())
    }

    /// Whether reading down a column is cheaper than reading along a row.
    pub fn is_column_major(&self) -> bool {
        self.table.dense().is_some_and(|values| {
            with_view!(values, view => {
                view.ncols() == 1 || view.strides()[0].unsigned_abs() < view.strides()[1].unsigned_abs()
            })
        })
    }

    /// The caller's own memory, if it holds these rows as `F` in one piece.
    pub fn contiguous_rows<F: Float>(&self, rows: Range<usize>) -> Option<&'a [F]> {
        self.view::<F>()?.slice_move(s![rows, ..]).to_slice()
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
}

#[cfg(test)]
mod tests {
    use ndarray::{Axis, ShapeBuilder};

    use super::*;

    fn check<F: Float>(points: &Points, expected: ArrayView2<i32>) {
        let (expected, (n_rows, width)) = (expected.mapv(|x| F::of(x.into())), expected.dim());
        assert_eq!(points.to_array::<F>(&Context::new()).unwrap(), expected);
        for (rows, first) in [(0..n_rows, 0), (3..n_rows - 2, width / 2), (9..14, 0)] {
            let mut out = Array2::<F>::zeros((width - first, n_rows));
            points.read_some_columns(
                rows.clone(),
                first..width,
                n_rows,
                out.as_slice_mut().unwrap(),
            );
            assert_eq!(
                out.slice(s![.., ..rows.len()]),
                expected.slice(s![rows.clone(), first..]).t()
            );
            assert!(out.slice(s![.., rows.len()..]).iter().all(|&x| x == F::of(0.0)));
            let part = expected.slice(s![rows.clone(), first]).to_vec();
            assert_eq!(points.column::<F>(first, rows, &mut Vec::new()).unwrap(), part);
        }
    }

    #[test]
    fn every_layout_and_choice_reads_the_same_values() {
        for (width, fortran) in
            [2, 3, 5, 8, 17, 40].into_iter().flat_map(|w| [(w, false), (w, true)])
        {
            let x =
                Array2::from_shape_fn((150, width).set_f(fortran), |(i, j)| (100 * i + j) as i32);
            let (rows, columns) =
                (Vec::from_iter((0..150).rev().step_by(2)), Vec::from_iter(1..width));
            let (all, stepped) = (Points::new(&x), x.slice(s![..;-2, ..]));
            let some = x.select(Axis(0), &rows);
            let chosen = all.select_rows(rows).select_columns(columns.clone());
            assert_eq!(chosen.select_rows(vec![1]).original_row(0), 147);
            for (points, expected) in [
                (all.select_rows((0..150).rev().step_by(2).collect()), some.view()),
                (all.select_columns(columns), x.slice(s![.., 1..])),
                (chosen, some.slice(s![.., 1..])),
                (Points::new(stepped), stepped),
                (all, x.view()),
            ] {
                check::<f64>(&points, expected);
                check::<f32>(&points, expected);
            }
        }
    }
}
