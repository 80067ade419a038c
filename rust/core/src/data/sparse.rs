//! Tables whose zeros are not stored.
//!
//! Their rows are read like any others, a block at a time, so every method gives the answer of the
//! dense form. The passes that would read every cell of a wide table go over the entries instead.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, aview1};

use super::points::Points;
use super::table::{Number, Values, with_view};
use crate::base::buffer;
use crate::{Context, Float, Result, Table};

/// The place of a column that is not among the chosen ones.
const NOT_CHOSEN: u32 = u32::MAX;
/// A table is quicker read by its entries from this width, if one cell in so many is stored or fewer.
const SPARSE: (usize, usize) = (64, 8);

/// Compressed sparse rows whose structure has been checked.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entries<'a> {
    pub starts: &'a [usize],
    pub columns: &'a [u32],
    /// One column, with a row for each entry.
    pub values: Values<'a>,
}

impl<'a> Entries<'a> {
    pub fn into_table(self, width: usize) -> Table<'a> {
        Table {
            entries: Some(self),
            ..Table::without_rows(width, matches!(self.values, Values::F32(_)))
        }
    }

    fn of_row(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    pub(super) fn value(&self, row: usize, column: usize) -> f64 {
        let own = self.of_row(row);
        match self.columns[own.clone()].binary_search(&(column as u32)) {
            Ok(at) => with_view!(&self.values, view => view[(own.start + at, 0)].as_f64()),
            Err(_) => 0.0,
        }
    }
}

/// Where each of a sparse table's columns is among the `chosen` ones.
pub(super) fn places_of(table: &Table, chosen: &[usize]) -> Option<Arc<Vec<u32>>> {
    table.entries.map(|_| {
        let mut places = vec![NOT_CHOSEN; table.shape().1];
        (0..).zip(chosen).for_each(|(place, &column)| places[column] = place);
        places.into()
    })
}

impl Points<'_> {
    /// Whether a pass over the stored entries is far quicker than one over the cells.
    pub fn is_sparse(&self) -> bool {
        let (n_rows, width) = self.table.shape();
        let is_thin = |entries: &Entries| {
            entries.columns.len().saturating_mul(SPARSE.1) <= n_rows.saturating_mul(width)
        };
        self.table.entries.as_ref().is_some_and(is_thin) && self.n_columns() >= SPARSE.0
    }

    /// Visits the column and the value of each of a row's cells that is not 0.
    #[inline]
    pub fn for_each_entry(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        let Some(entries) = &self.table.entries else {
            let cells = (0..self.n_columns()).map(|column| (column, self.value(row, column)));
            return cells.filter(|cell| cell.1 != 0.0).for_each(|cell| visit(cell.0, cell.1));
        };
        for at in entries.of_row(self.stored_row(row)) {
            let column = entries.columns[at];
            let place = self.places.as_ref().map_or(column, |places| places[column as usize]);
            let value = with_view!(&entries.values, view => view[(at, 0)].as_f64());
            if place != NOT_CHOSEN && value != 0.0 {
                visit(place as usize, value);
            }
        }
    }

    /// Whether every cell of a row is 0.
    pub fn is_zero(&self, row: usize) -> bool {
        if self.table.entries.is_none() {
            return (0..self.n_columns()).all(|column| self.value(row, column) == 0.0);
        }
        let mut is_zero = true;
        self.for_each_entry(row, |_, _| is_zero = false);
        is_zero
    }

    /// Writes the `columns` of each of a sparse table's `rows` at the start of its run of `stride` values.
    pub(super) fn spread_rows<F: Float>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        stride: usize,
        out: &mut [F],
    ) {
        for (i, row) in rows.enumerate() {
            let out = &mut out[i * stride..][..columns.len()];
            out.fill(F::of(0.0));
            self.for_each_entry(row, |column, value| {
                if columns.contains(&column) {
                    out[column - columns.start] = F::of(value);
                }
            });
        }
    }

    /// Writes each of a sparse table's `columns` at the start of its run of `stride` values.
    pub(super) fn spread_columns<F: Float>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        stride: usize,
        out: &mut [F],
    ) {
        (0..columns.len()).for_each(|j| out[j * stride..][..rows.len()].fill(F::of(0.0)));
        for (i, row) in rows.enumerate() {
            self.for_each_entry(row, |column, value| {
                if columns.contains(&column) {
                    out[(column - columns.start) * stride + i] = F::of(value);
                }
            });
        }
    }

    /// Whether two rows of a sparse table are the same, gaps included.
    pub(super) fn have_equal_entries(&self, a: usize, b: usize) -> bool {
        let entries = |row: usize| {
            let mut found = Vec::new();
            self.for_each_entry(row, |j, x| found.push((j, Some(x).filter(|x| !x.is_nan()))));
            found
        };
        entries(a) == entries(b)
    }

    /// A copy that is a table of its own, in the same precision, and sparse if this is.
    pub fn copied(&self, context: &Context) -> Result<OwnedTable> {
        if self.table.entries.is_none() {
            return match self.table.is_f32() {
                true => self.to_array(context).map(OwnedTable::Single),
                false => self.to_array(context).map(OwnedTable::Double),
            };
        }
        let mut starts = buffer::zeros(self.n_rows() + 1)?;
        for row in 0..self.n_rows() {
            starts[row + 1] = starts[row];
            self.for_each_entry(row, |_, _| starts[row + 1] += 1);
        }
        let count = starts[self.n_rows()];
        let (mut columns, mut values) =
            (buffer::with_capacity(count)?, buffer::with_capacity(count)?);
        for row in 0..self.n_rows() {
            self.for_each_entry(row, |column, value| {
                columns.push(column as u32);
                values.push(value);
            });
        }
        Ok(OwnedTable::Sparse { width: self.n_columns(), starts, columns, values })
    }
}

/// See [`Points::copied`].
pub(crate) enum OwnedTable {
    Single(Array2<f32>),
    Double(Array2<f64>),
    Sparse { width: usize, starts: Vec<usize>, columns: Vec<u32>, values: Vec<f64> },
}

impl OwnedTable {
    pub fn table(&self) -> Table<'_> {
        match self {
            Self::Single(values) => values.into(),
            Self::Double(values) => values.into(),
            Self::Sparse { width, starts, columns, values } => {
                let values: ArrayView2<f64> = aview1(values).insert_axis(Axis(1));
                Entries { starts, columns, values: Values::F64(values) }.into_table(*width)
            }
        }
    }
}
