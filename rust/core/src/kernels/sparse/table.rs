//! The caller's sparse matrix.

use ndarray::{ArrayView2, Axis, aview1};

use crate::base::error::ensure_input;
use crate::data::sparse::Entries;
use crate::data::table::Values;
use crate::data::validate::check_shape;
use crate::{Context, Result, Table};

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
        let Self { starts, columns, values, n_columns } = *self;
        Ok(Entries { width: n_columns, starts, columns, values }.into_table())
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
}
