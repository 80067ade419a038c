//! A choice of a table's rows and columns, which leaves the table where it is.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use super::chunks::{Fetched, Kept};
use super::sparse::places_of;
use crate::base::buffer;
use crate::base::note::listed;
use crate::base::parallel::{blocks, rows_per_block};
use crate::{Kind, Result, Table};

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
    /// They are those that validation and a window left of a chunked table.
    Chunks(Arc<Kept>),
    /// They were fetched from a chunked table.
    Fetched(&'a Fetched),
    /// Each was given its position in the caller's table.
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

    /// From a run of values for each of the points, which ascend, to one for each row of the table.
    /// The rows that were left out get `blank`.
    pub fn per_table_row<T: Copy>(&self, values: Vec<T>, blank: T) -> Result<Vec<T>> {
        let (n_rows, width) = (self.table.shape().0, values.len() / self.n_rows());
        if self.n_rows() == n_rows {
            return Ok(values);
        }
        let mut all = buffer::filled(blank, n_rows * width)?;
        for (row, values) in values.chunks_exact(width).enumerate() {
            all[self.original_row(row) * width..][..width].copy_from_slice(values);
        }
        Ok(all)
    }

    /// [`Self::per_table_row`] for a row-major matrix with a row for each of the points.
    pub fn matrix_per_table_row<T: Copy>(&self, values: Array2<T>, blank: T) -> Result<Array2<T>> {
        let shape = (self.table.shape().0, values.ncols());
        let all = self.per_table_row(values.into_raw_vec_and_offset().0, blank)?;
        Ok(Array2::from_shape_vec(shape, all).expect("a run for each row"))
    }

    /// Ranges of rows that fit the cache, fixed by the shape alone.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Send + use<> {
        blocks(self.n_rows(), rows_per_block(self.n_columns()))
    }
}
