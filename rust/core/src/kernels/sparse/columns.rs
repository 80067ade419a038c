//! The entries of sparse rows, column by column.

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::{Context, Result};

/// Visits the column and value of each entry of a row.
type ReadRow<'r> = &'r mut dyn FnMut(usize, &mut dyn FnMut(usize, f64));

/// For each column, the rows that have an entry in it, in ascending order, and those entries.
pub(crate) struct SparseColumns {
    pub starts: Vec<usize>,
    pub rows: Vec<u32>,
    pub values: Vec<f64>,
}

impl SparseColumns {
    /// Reads every row twice: to count the entries, and to place them.
    pub fn of((n_rows, width): (usize, usize), read: ReadRow, context: &Context) -> Result<Self> {
        let mut each_entry = |visit: &mut dyn FnMut(usize, usize, f64)| {
            blocks(n_rows, 1024).try_for_each(|rows| {
                rows.for_each(|row| read(row, &mut |column, value| visit(row, column, value)));
                context.check()
            })
        };
        let mut starts = buffer::zeros::<usize>(width + 2)?;
        each_entry(&mut |_, column, _| starts[column + 2] += 1)?;
        (2..width + 2).for_each(|column| starts[column] += starts[column - 1]);
        let (mut rows, mut values) =
            (buffer::zeros(starts[width + 1])?, buffer::zeros(starts[width + 1])?);
        each_entry(&mut |row, column, value| {
            // This runs up to the next column's start as the column fills.
            let next = &mut starts[column + 1];
            (rows[*next], values[*next]) = (row as u32, value);
            *next += 1;
        })?;
        starts.pop();
        Ok(Self { starts, rows, values })
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> (&[u32], &[f64]) {
        let own = self.starts[column]..self.starts[column + 1];
        (&self.rows[own.clone()], &self.values[own])
    }
}
