//! Tables whose zeros are not stored.
//!
//! Their rows are read like any others, a block at a time, so every method gives the answer of the
//! dense form. The passes that would read every cell of a wide table go over the entries instead.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, aview1};

use super::copy::Span;
use super::points::Points;
use super::reader::{Reader, same};
use super::table::{Number, Storage, Values, with_view};
use super::validate::check_shape;
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::{Context, Float, Result, Table};

/// The place of a column that is not among the chosen ones.
const NOT_CHOSEN: u32 = u32::MAX;
/// A table is quicker read by its entries from this width, if one cell in so many is stored or fewer.
const SPARSE: (usize, usize) = (64, 8);

/// A matrix in compressed sparse rows, as SciPy's `csr_array` holds it. Nothing is copied.
///
/// ```
/// // [[1, 0, 2], [0, 0, 3]]
/// let x = datapith::SparseTable::new(3, &[0, 2, 3], &[0, 2, 2], &[1.0, 2.0, 3.0]);
/// assert_eq!(x.shape(), (2, 3));
/// ```
#[derive(Debug, Clone, Copy)]
pub struct SparseTable<'a> {
    n_columns: usize,
    pub(crate) starts: &'a [usize],
    pub(crate) columns: &'a [u32],
    /// One column, with a row per entry.
    pub(crate) values: Values<'a>,
}

impl<'a> SparseTable<'a> {
    /// Row `i` has the entries `starts[i]..starts[i + 1]`, in rising columns.
    /// The function that takes the matrix checks this.
    pub fn new<T>(
        n_columns: usize,
        starts: &'a [usize],
        columns: &'a [u32],
        values: &'a [T],
    ) -> Self
    where
        ArrayView2<'a, T>: Into<Table<'a>>,
    {
        Self { n_columns, starts, columns, values: Values::of(aview1(values).insert_axis(Axis(1))) }
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.starts.len().saturating_sub(1), self.n_columns)
    }

    /// The matrix as a table, for the functions that rest on distances between rows. They give the
    /// answer of its dense form, which they never hold whole. Fails if the matrix is malformed.
    pub fn table(&self) -> Result<Table<'a>> {
        self.check_structure(&Context::sequential())?;
        Ok(Table::new(Storage::Sparse(*self)))
    }

    /// The row and column of an entry.
    pub(crate) fn place(&self, entry: usize) -> (usize, usize) {
        (self.starts.partition_point(|&start| start <= entry) - 1, self.columns[entry] as usize)
    }

    pub(crate) fn check_structure(&self, context: &Context) -> Result<()> {
        check_shape(self.shape())?;
        let (n_rows, entries) = (self.shape().0, self.columns.len());
        ensure_input!(
            self.starts[0] == 0
                && self.starts.is_sorted()
                && self.starts[n_rows] == entries
                && self.values.shape().0 == entries,
            "the sparse matrix is malformed: its row starts must rise from 0 to the number of \
             entries, with a column and a value for each; build it again"
        );
        for (row, ends) in self.starts.windows(2).enumerate() {
            if row % 1024 == 0 {
                context.check()?;
            }
            let columns = &self.columns[ends[0]..ends[1]];
            ensure_input!(
                columns.is_sorted_by(|a, b| a < b)
                    && columns.last().is_none_or(|&last| (last as usize) < self.n_columns),
                "row {row} of the sparse matrix has columns that repeat, fall or lie past its {} \
                 columns; sort them and add up repeats",
                self.n_columns
            );
        }
        Ok(())
    }

    pub(super) fn reader<'r>(&'r self, places: Option<&'r [u32]>) -> impl Reader {
        Chosen { entries: self, places }
    }

    fn of_row(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    #[inline(always)]
    fn value(&self, entry: usize) -> f64 {
        with_view!(&self.values, view => view[(entry, 0)].as_f64())
    }
}

/// The entries in some of the columns.
struct Chosen<'r> {
    entries: &'r SparseTable<'r>,
    /// See [`places_of`].
    places: Option<&'r [u32]>,
}

impl Reader for Chosen<'_> {
    fn value(&self, row: usize, column: usize) -> f64 {
        let own = self.entries.of_row(row);
        let found = self.entries.columns[own.clone()].binary_search(&(column as u32));
        found.map_or(0.0, |at| self.entries.value(own.start + at))
    }

    #[inline(always)]
    fn entries(&self, row: usize, columns: Span) -> impl Iterator<Item = (usize, f64)> {
        self.entries.of_row(row).filter_map(
            #[inline(always)]
            move |at| {
                let column = self.entries.columns[at];
                let place = self.places.map_or(column, |places| places[column as usize]);
                let (place, value) =
                    ((place as usize).wrapping_sub(columns.first), self.entries.value(at));
                (place < columns.len && value != 0.0).then_some((place, value))
            },
        )
    }

    fn read_row<F: Float>(&self, row: usize, columns: Span, out: &mut [F]) {
        out[..columns.len].fill(F::of(0.0));
        self.entries(row, columns).for_each(|(j, x)| out[j] = F::of(x));
    }

    fn read_column<F: Float>(&self, column: usize, rows: Span, out: &mut [F]) {
        (0..rows.len).for_each(|i| out[i] = F::of(self.value(rows.stored(i), column)));
    }

    fn read_rows<F: Float>(&self, rows: Span, columns: Span, stride: usize, out: &mut [F]) {
        (0..rows.len).for_each(|i| self.read_row(rows.stored(i), columns, &mut out[i * stride..]));
    }

    fn read_columns<F: Float>(&self, rows: Span, columns: Span, stride: usize, out: &mut [F]) {
        (0..columns.len).for_each(|j| out[j * stride..][..rows.len].fill(F::of(0.0)));
        for i in 0..rows.len {
            self.entries(rows.stored(i), columns).for_each(|(j, x)| out[j * stride + i] = F::of(x));
        }
    }

    fn are_equal(&self, a: usize, b: usize, columns: Span) -> bool {
        let mut others = self.entries(b, columns);
        let is_next =
            |(j, x): (usize, f64)| others.next().is_some_and(|(k, y)| j == k && same(x, y));
        self.entries(a, columns).all(is_next) && others.next().is_none()
    }
}

/// Where each of a sparse table's columns is among the `chosen` ones.
pub(super) fn places_of(table: &Table, chosen: &[usize]) -> Option<Arc<Vec<u32>>> {
    table.entries().map(|_| {
        let mut places = vec![NOT_CHOSEN; table.shape().1];
        (0..).zip(chosen).for_each(|(place, &column)| places[column] = place);
        places.into()
    })
}

impl Points<'_> {
    /// Whether a pass over the stored entries is far quicker than one over the cells.
    pub fn is_sparse(&self) -> bool {
        let (n_rows, width) = self.table.shape();
        let is_thin = |entries: &SparseTable| {
            entries.columns.len().saturating_mul(SPARSE.1) <= n_rows.saturating_mul(width)
        };
        self.table.entries().is_some_and(is_thin) && self.n_columns() >= SPARSE.0
    }

    /// A copy that is a table of its own, in the same precision, and sparse if this is.
    pub fn copied(&self, context: &Context) -> Result<OwnedTable> {
        if self.table.entries().is_none() {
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
                let values = Values::F64(aview1(values).insert_axis(Axis(1)));
                Table::new(Storage::Sparse(SparseTable {
                    n_columns: *width,
                    starts,
                    columns,
                    values,
                }))
            }
        }
    }
}
