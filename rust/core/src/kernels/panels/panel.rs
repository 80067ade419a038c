//! A matrix whose rows are whole, aligned vectors.

use ndarray::{Array2, ArrayView2};

use super::vector::sum_pairs;
use super::{Strided, transpose};
use crate::base::buffer;
use crate::base::parallel::{BLOCK_VALUES, blocks};
use crate::base::simd::vectorized;
use crate::{Context, Float, Result};

const LINE_BYTES: usize = 64;

/// `columns`, rounded up to whole vectors of the widest kind.
#[inline(always)]
pub(crate) fn padded<F>(columns: usize) -> usize {
    columns.next_multiple_of(LINE_BYTES / size_of::<F>())
}

/// A row-major matrix with padded rows. The padding starts as zeros, and kernels compute on it.
#[derive(Debug)]
pub(crate) struct Panel<F> {
    storage: Vec<F>,
    start: usize,
    rows: usize,
    columns: usize,
}

impl<F: Float> Panel<F> {
    pub fn zeros(rows: usize, columns: usize) -> Result<Self> {
        let spare = padded::<F>(1);
        let len = rows.saturating_mul(padded::<F>(columns)).saturating_add(spare);
        let storage: Vec<F> = buffer::zeros(len)?;
        let start = storage.as_ptr().align_offset(LINE_BYTES).min(spare);
        Ok(Self { storage, start, rows, columns })
    }

    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut value: impl FnMut(usize, usize) -> f64,
    ) -> Result<Self> {
        let mut panel = Self::zeros(rows, columns)?;
        for i in 0..rows {
            panel.row_mut(i).iter_mut().enumerate().for_each(|(j, x)| *x = F::of(value(i, j)));
        }
        Ok(panel)
    }

    pub fn from_view(view: ArrayView2<f64>) -> Result<Self> {
        Self::from_fn(view.nrows(), view.ncols(), |i, j| view[(i, j)])
    }

    pub fn to_array(&self) -> Result<Array2<F>> {
        let mut array = buffer::matrix(self.rows, self.columns)?;
        for (i, mut row) in array.rows_mut().into_iter().enumerate() {
            row.assign(&ndarray::aview1(self.row(i)));
        }
        Ok(array)
    }

    /// The first `len` values, padding included, in the same memory.
    pub fn into_values(mut self, len: usize, context: &Context) -> Result<Vec<F>> {
        for block in blocks(len, 32 * BLOCK_VALUES) {
            context.check()?;
            self.storage.copy_within(self.start + block.start..self.start + block.end, block.start);
        }
        self.storage.truncate(len);
        Ok(self.storage)
    }

    /// A copy in either precision.
    pub fn converted<G: Float>(&self) -> Result<Panel<G>> {
        let mut copy = Panel::zeros(self.rows, self.columns)?;
        copy.combine(self, |_, x| G::of(x.wide()));
        Ok(copy)
    }

    /// Sets each entry from itself and the same entry of `other`, and leaves the padding.
    /// Both precisions pad a row to a multiple of eight, so short rows need no loop for their ends.
    fn combine<G: Float>(&mut self, other: &Panel<G>, entry: impl Fn(F, G) -> F) {
        const RUN: usize = 8;
        let columns = self.columns;
        let (runs, own_step, other_step) =
            (self.columns.div_ceil(RUN), self.stride() / RUN, other.stride() / RUN);
        let (own, from) =
            (self.values_mut().as_chunks_mut::<RUN>().0, other.values().as_chunks::<RUN>().0);
        vectorized!(_ => for i in 0..other.rows {
            for run in 0..runs {
                let (to, from) = (&mut own[i * own_step + run], from[i * other_step + run]);
                for lane in 0..RUN {
                    let new = entry(to[lane], from[lane]);
                    to[lane] = if run * RUN + lane < columns { new } else { to[lane] };
                }
            }
        });
    }

    pub fn transposed(&self) -> Result<Self> {
        let mut out = Self::zeros(self.columns, self.rows)?;
        transpose(out.values_mut(), padded::<F>(self.rows), self.view());
        Ok(out)
    }

    #[inline(always)]
    pub fn n_rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn n_columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        padded::<F>(self.columns)
    }

    /// Every row with its padding.
    #[inline(always)]
    pub fn values(&self) -> &[F] {
        &self.storage[self.start..][..self.rows * self.stride()]
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [F] {
        let len = self.rows * self.stride();
        &mut self.storage[self.start..][..len]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[F] {
        &self.storage[self.start + row * self.stride()..][..self.columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [F] {
        let first = self.start + row * self.stride();
        &mut self.storage[first..][..self.columns]
    }

    #[inline(always)]
    pub fn view(&self) -> Strided<'_, F> {
        Strided::new(self.values(), (self.rows, self.columns), self.stride())
    }
}

impl Panel<f64> {
    pub fn column_sums(&self) -> Result<Vec<f64>> {
        let mut sums = buffer::zeros::<f64>(self.stride())?;
        vectorized!(_ => for row in self.values().chunks_exact(sums.len()) {
            sums.iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
        });
        sums.truncate(self.columns);
        Ok(sums)
    }

    /// The sum of the products of entries. One side's padding must be zero.
    pub fn inner_product(&self, other: &Self) -> f64 {
        let pairs = (self.values(), other.values());
        vectorized!(simd => sum_pairs(simd, pairs, #[inline(always)] |a, b| a * b))
    }

    /// Adds a panel of the same shape.
    pub fn add<F: Float>(&mut self, part: &Panel<F>) {
        self.combine(part, |sum, x| sum + x.wide());
    }
}
