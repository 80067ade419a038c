//! A choice of a table's rows and columns, which leaves the table where it is.

use std::ops::Range;
use std::sync::Arc;

use ndarray::ArrayView2;

use super::chunks::{Fetched, Kept};
use super::copy::CACHE_LINE;
use super::sparse::places_of;
use super::table::{Number, with_view};
use crate::base::note::listed;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::prefetch;
use crate::{Float, Kind, Table};

/// Rows and columns of a table. Positions count within the choice; `original_*` maps them back.
#[derive(Debug, Clone)]
pub(crate) struct Points<'a> {
    pub(super) table: Table<'a>,
    pub(super) rows: Option<Arc<Vec<usize>>>,
    pub(super) columns: Option<Arc<Vec<usize>>>,
    /// In a sparse table, where each of its columns is among `columns`.
    pub(super) places: Option<Arc<Vec<u32>>>,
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
        Self { table: table.into(), rows: None, columns: None, places: None, origin: Origin::Table }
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

    pub fn kind(&self, column: usize) -> Kind {
        self.table.kind(self.original_column(column))
    }

    /// The caller's field that a column came from.
    pub fn field(&self, column: usize) -> usize {
        self.table.field(self.original_column(column))
    }

    /// The columns of each field: several for a vector, and otherwise one.
    pub fn fields(&self) -> Vec<Range<usize>> {
        let mut fields: Vec<Range<usize>> = Vec::new();
        for column in 0..self.n_columns() {
            match fields.last_mut() {
                Some(last) if self.field(last.start) == self.field(column) => last.end += 1,
                _ => fields.push(column..column + 1),
            }
        }
        fields
    }

    /// Whether any column holds something other than numbers.
    pub fn is_mixed(&self) -> bool {
        (0..self.n_columns()).any(|column| self.kind(column) != Kind::Number)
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
        let places = places_of(&self.table, &columns);
        Self { columns: Some(Arc::new(columns)), places, ..self.clone() }
    }

    /// The caller's own memory, if it holds exactly these points as `F`.
    pub fn view<F: Float>(&self) -> Option<ArrayView2<'a, F>> {
        let is_whole = self.rows.is_none() && self.columns.is_none();
        F::view_of(&self.table.values).filter(|_| is_whole && self.table.entries.is_none())
    }

    /// Whether reading down a column is cheaper than reading along a row.
    pub fn is_column_major(&self) -> bool {
        with_view!(&self.table.values, view => {
            view.ncols() == 1 || view.strides()[0].unsigned_abs() < view.strides()[1].unsigned_abs()
        })
    }

    pub fn value(&self, row: usize, column: usize) -> f64 {
        let at = (self.stored_row(row), self.original_column(column));
        if let Some(entries) = &self.table.entries {
            return entries.value(at.0, at.1);
        }
        with_view!(&self.table.values, view => view[at].as_f64())
    }

    /// Whether two rows hold equal values, and gaps in the same places.
    pub fn are_equal(&self, a: usize, b: usize) -> bool {
        if self.table.entries.is_some() {
            return self.have_equal_entries(a, b);
        }
        let (a, b) = (self.stored_row(a), self.stored_row(b));
        let same = |a: f64, b: f64| (a == b) | (a.is_nan() & b.is_nan());
        with_view!(&self.table.values, view => {
            let (a, b) = (view.row(a), view.row(b));
            if let (Some(a), Some(b), None) = (a.as_slice(), b.as_slice(), &self.columns) {
                // With no early exit it is vectorised, and rows that are compared are seldom unequal.
                return a.iter().zip(b).fold(true, |all, (a, b)| all & same(a.as_f64(), b.as_f64()));
            }
            (0..self.n_columns()).map(|j| self.original_column(j)).all(|j| same(a[j].as_f64(), b[j].as_f64()))
        })
    }

    /// Asks for a row's memory ahead of reading it.
    pub fn prefetch_row(&self, row: usize) {
        const MOST_LINES: usize = 64;
        if self.table.entries.is_some() {
            return;
        }
        with_view!(&self.table.values, view => {
            let row = self.stored_row(row);
            if let Some(values) = view.row(row).to_slice() {
                let lines = (0..values.len()).step_by(CACHE_LINE / size_of_val(&values[0]));
                lines.take(MOST_LINES).for_each(|at| prefetch(values, at));
            } else if let Some(values) = view.t().to_slice() {
                (0..view.ncols().min(MOST_LINES)).for_each(|j| prefetch(values, j * view.nrows() + row));
            }
        });
    }

    /// Ranges of rows that fit the cache, fixed by the shape alone.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Send + use<> {
        blocks(self.n_rows(), rows_per_block(self.n_columns()))
    }
}
