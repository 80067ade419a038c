//! The entries of sparse rows, column by column.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::geometry::SparseRow;
use crate::{Context, Result};

/// Each thread counts the entries of every column, but all together keep no more counts than this.
const MOST_COUNTS: usize = 1 << 22;
const CHECKED_ROWS: usize = 1024;

/// Puts a row's columns and values in place of those in the list.
type ReadRow<'r> = &'r (dyn Fn(usize, &mut SparseRow) + Sync);

/// For each column, the rows that have an entry in it, in ascending order, and those entries.
pub(crate) struct SparseColumns {
    pub starts: Vec<usize>,
    pub rows: Vec<u32>,
    pub values: Vec<f64>,
}

impl SparseColumns {
    /// Reads every row twice: to count the entries, and to place them.
    pub fn of((n_rows, width): (usize, usize), read: ReadRow, context: &Context) -> Result<Self> {
        let n_parts = context.threads().min(MOST_COUNTS / width.max(1)).max(1);
        let parts = blocks(n_rows, n_rows.div_ceil(n_parts).max(CHECKED_ROWS));
        let each_row = |part: Range<usize>, visit: &mut dyn FnMut(usize, &SparseRow)| {
            let mut entries = Vec::new();
            for row in part {
                if row % CHECKED_ROWS == 0 {
                    context.check()?;
                }
                read(row, &mut entries);
                visit(row, &entries);
            }
            Ok(())
        };
        let mut places = context.map(parts.clone(), |(), part| {
            let mut counts = buffer::zeros::<usize>(width)?;
            each_row(part, &mut |_, own| own.iter().for_each(|&(j, _)| counts[j as usize] += 1))?;
            Ok(counts)
        })?;
        // A part's count becomes the place of its first entry in that column.
        let mut starts = buffer::zeros::<usize>(width + 1)?;
        for j in 0..width {
            let after =
                |next: usize, own: &mut Vec<usize>| next + std::mem::replace(&mut own[j], next);
            starts[j + 1] = places.iter_mut().fold(starts[j], after);
        }
        // No two threads write to one place, but their places interleave.
        let (rows, values): (Vec<AtomicU32>, Vec<AtomicU64>) =
            (buffer::zeros(starts[width])?, buffer::zeros(starts[width])?);
        context.for_each(parts.zip(&mut places), |(part, places)| {
            each_row(part, &mut |row, own| {
                for &(column, value) in own {
                    let next = &mut places[column as usize];
                    rows[*next].store(row as u32, Relaxed);
                    values[*next].store(value.to_bits(), Relaxed);
                    *next += 1;
                }
            })
        })?;
        let rows = rows.into_iter().map(AtomicU32::into_inner).collect();
        let values = values.into_iter().map(|bits| f64::from_bits(bits.into_inner())).collect();
        Ok(Self { starts, rows, values })
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> (&[u32], &[f64]) {
        let own = self.starts[column]..self.starts[column + 1];
        (&self.rows[own.clone()], &self.values[own])
    }
}
