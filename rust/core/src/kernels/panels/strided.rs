//! The operands of products.

use std::ops::Range;

/// A borrowed matrix. `values` starts at its first entry and may run on past its last.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Strided<'a, F> {
    pub(super) values: &'a [F],
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) row_step: usize,
    pub(super) column_step: usize,
    /// What a product with this operand brings into the cache as it goes.
    pub(super) ahead: &'a [F],
}

impl<'a, F> Strided<'a, F> {
    /// Row-major values whose rows start `stride` apart.
    #[inline(always)]
    pub fn new(values: &'a [F], (rows, columns): (usize, usize), stride: usize) -> Self {
        Self { values, rows, columns, row_step: stride, column_step: 1, ahead: &[] }
    }

    #[inline(always)]
    pub fn n_rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn n_columns(&self) -> usize {
        self.columns
    }

    /// The transpose, which can be the left side of a product only.
    #[inline(always)]
    pub fn t(self) -> Self {
        let Self { rows, columns, row_step, column_step, .. } = self;
        Self { rows: columns, columns: rows, row_step: column_step, column_step: row_step, ..self }
    }

    #[inline(always)]
    pub fn rows(self, range: Range<usize>) -> Self {
        Self { values: &self.values[range.start * self.row_step..], rows: range.len(), ..self }
    }

    #[inline(always)]
    pub fn columns(self, range: Range<usize>) -> Self {
        self.t().rows(range).t()
    }

    /// As many rows again after these, so far as they are there.
    #[inline(always)]
    pub fn following(&self) -> &'a [F] {
        let len = self.rows * self.row_step;
        let rest = self.values.get(len..).unwrap_or_default();
        &rest[..rest.len().min(len)]
    }

    /// One `half` (0 or 1) of those, for each of two products to fetch.
    #[inline(always)]
    pub fn following_half(&self, half: usize) -> &'a [F] {
        let all = self.following();
        <[_; 2]>::from(all.split_at(all.len() / 2))[half]
    }

    /// Makes a product fetch `ahead`, so that memory is busy while it computes.
    #[inline(always)]
    pub fn fetching(self, ahead: &'a [F]) -> Self {
        Self { ahead, ..self }
    }

    /// A row of a row-major view.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [F] {
        &self.values[row * self.row_step..][..self.columns]
    }
}
