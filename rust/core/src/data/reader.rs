//! What reading asks of a table's storage, and the one place that tells the storages apart.

use ndarray::ArrayView2;

use super::copy::{Span, gather, read_block};
use super::table::Number;
use crate::Float;
use crate::base::simd::{CACHE_LINE, prefetch};

/// Cells in memory. Single rows and columns are positions in the table, and `columns` are all of
/// the chosen ones unless a block is asked for.
pub(super) trait Reader {
    fn value(&self, row: usize, column: usize) -> f64;

    /// The place among `columns` and the value of each of a row's cells that is not 0.
    fn entries(&self, row: usize, columns: Span) -> impl Iterator<Item = (usize, f64)>;

    fn read_row<F: Float>(&self, row: usize, columns: Span, out: &mut [F]);

    fn read_column<F: Float>(&self, column: usize, rows: Span, out: &mut [F]);

    /// Writes each row of a block at the start of its run of `stride` values.
    fn read_rows<F: Float>(&self, rows: Span, columns: Span, stride: usize, out: &mut [F]);

    /// Writes each column of a block at the start of its run of `stride` values.
    fn read_columns<F: Float>(&self, rows: Span, columns: Span, stride: usize, out: &mut [F]);

    fn are_equal(&self, a: usize, b: usize, columns: Span) -> bool;

    fn prefetch_row(&self, _row: usize) {}
}

/// Evaluates an expression with the [`Reader`] of some points.
macro_rules! with_reader {
    ($points:expr, $reader:ident => $body:expr) => {{
        use $crate::data::table::{Storage, with_view};
        match &$points.table.storage {
            Storage::Dense(values) => with_view!(values, $reader => $body),
            Storage::Sparse(entries) => {
                let $reader = &entries.reader($points.places.as_deref().map(Vec::as_slice));
                $body
            }
            Storage::Chunked(_) => unreachable!("rows in chunks are fetched before they are read"),
        }
    }};
}

pub(super) use with_reader;

/// Whether two cells hold one value, or both a gap.
#[inline(always)]
pub(super) fn same(a: f64, b: f64) -> bool {
    (a == b) | (a.is_nan() & b.is_nan())
}

impl<T: Number> Reader for ArrayView2<'_, T> {
    #[inline(always)]
    fn value(&self, row: usize, column: usize) -> f64 {
        self[(row, column)].as_f64()
    }

    fn entries(&self, row: usize, columns: Span) -> impl Iterator<Item = (usize, f64)> {
        let cells = (0..columns.len).map(move |j| (j, self.value(row, columns.stored(j))));
        cells.filter(|cell| cell.1 != 0.0)
    }

    fn read_row<F: Float>(&self, row: usize, columns: Span, out: &mut [F]) {
        gather(self.row(row), columns, out);
    }

    fn read_column<F: Float>(&self, column: usize, rows: Span, out: &mut [F]) {
        gather(self.column(column), rows, out);
    }

    fn read_rows<F: Float>(&self, rows: Span, columns: Span, stride: usize, out: &mut [F]) {
        read_block(self.view(), rows, columns, stride, out);
    }

    fn read_columns<F: Float>(&self, rows: Span, columns: Span, stride: usize, out: &mut [F]) {
        read_block(self.t(), columns, rows, stride, out);
    }

    fn are_equal(&self, a: usize, b: usize, columns: Span) -> bool {
        let (a, b) = (self.row(a), self.row(b));
        if let (Some(a), Some(b), None) = (a.as_slice(), b.as_slice(), columns.chosen) {
            // With no early exit it is vectorised, and rows that are compared are seldom unequal.
            return a.iter().zip(b).fold(true, |all, (a, b)| all & same(a.as_f64(), b.as_f64()));
        }
        (0..columns.len).map(|j| columns.stored(j)).all(|j| same(a[j].as_f64(), b[j].as_f64()))
    }

    fn prefetch_row(&self, row: usize) {
        const MOST_LINES: usize = 64;
        if let Some(values) = self.row(row).to_slice() {
            let lines = (0..values.len()).step_by(CACHE_LINE / size_of::<T>());
            lines.take(MOST_LINES).for_each(|at| prefetch(values, at));
        } else if let Some(values) = self.t().to_slice() {
            (0..self.ncols().min(MOST_LINES))
                .for_each(|j| prefetch(values, j * self.nrows() + row));
        }
    }
}
