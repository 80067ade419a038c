//! Products of sparse rows with panels.

use std::ops::Range;

use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{
    Simd, SimdBase, SimdFloat, constant, lanes, load, splat, store,
};
use crate::kernels::panels::{Panel, runs};
use crate::{Context, Float, Result};

/// Consecutive rows. Row `i` has the entries `starts[i] − starts[0]..starts[i + 1] − starts[0]`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SparseRows<'a, F> {
    pub starts: &'a [usize],
    pub columns: &'a [u32],
    pub values: &'a [F],
}

/// Calls a method on each run of a panel's vectors, with the run's length as a constant.
macro_rules! by_runs {
    ($simd:ident, $width:expr, $rows:ident.$method:ident($($argument:expr),+)) => {
        for (vector, count) in runs($width.div_ceil(lanes::<S, F>()), 6) {
            let first = vector * lanes::<S, F>();
            match count {
                6 => $rows.$method::<S, 6>($simd, first, $($argument),+),
                5 => $rows.$method::<S, 5>($simd, first, $($argument),+),
                4 => $rows.$method::<S, 4>($simd, first, $($argument),+),
                3 => $rows.$method::<S, 3>($simd, first, $($argument),+),
                2 => $rows.$method::<S, 2>($simd, first, $($argument),+),
                _ => $rows.$method::<S, 1>($simd, first, $($argument),+),
            }
        }
    };
}

impl<'a, F: Float> SparseRows<'a, F> {
    #[inline(always)]
    pub fn n_rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn rows(&self, rows: Range<usize>) -> Self {
        let entries = self.entries(rows.clone());
        let (columns, values) = (&self.columns[entries.clone()], &self.values[entries]);
        Self { starts: &self.starts[rows.start..=rows.end], columns, values }
    }

    /// A row's columns and values.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, F)> + use<'a, F> {
        let entries = self.entries(row..row + 1);
        let columns = self.columns[entries.clone()].iter();
        columns.zip(&self.values[entries]).map(|(&column, &value)| (column as usize, value))
    }

    /// The place of a row's first entry, its columns, and as many values.
    #[inline(always)]
    fn parts(&self, row: usize) -> (usize, &'a [u32], &'a [F]) {
        let Range { start, end } = self.entries(row..row + 1);
        (start, &self.columns[start..end], &self.values[start..end])
    }

    #[inline(always)]
    fn entries(&self, rows: Range<usize>) -> Range<usize> {
        self.starts[rows.start] - self.starts[0]..self.starts[rows.end] - self.starts[0]
    }

    /// `out = self · right`, on threads.
    pub fn product(&self, out: &mut Panel<F>, right: &Panel<F>, context: &Context) -> Result<()> {
        const BLOCK_WORK: usize = 1 << 17;
        let work = (self.values.len() + self.n_rows()) * right.stride();
        let step = self.n_rows().div_ceil(work / BLOCK_WORK + 1).max(1);
        let stripes =
            blocks(self.n_rows(), step).zip(out.values_mut().chunks_mut(step * right.stride()));
        context.for_work(work / 8).for_each(stripes, |(rows, out)| {
            self.rows(rows).multiply(out, right);
            Ok(())
        })
    }

    /// `out = self · right`, in rows padded like those of `right`.
    pub fn multiply(&self, out: &mut [F], right: &Panel<F>) {
        vectorized!(simd => self.multiply_with(simd, out, right));
    }

    /// `out += selfᵀ · right`.
    pub fn add_transposed_product(&self, out: &mut Panel<F>, right: &Panel<F>) {
        vectorized!(simd => self.add_with(simd, out, right));
    }

    /// The entries of `left · rightᵀ` where these rows have one. Both sides' padding must be zero.
    pub fn sample_product(&self, out: &mut [F], left: &Panel<F>, right: &Panel<F>) {
        vectorized!(simd => self.sample_with(simd, out, left, right));
    }

    #[inline(always)]
    fn multiply_with<S: Simd>(&self, simd: S, out: &mut [F], right: &Panel<F>) {
        by_runs!(simd, right.n_columns(), self.gather(out, right));
    }

    #[inline(always)]
    fn add_with<S: Simd>(&self, simd: S, out: &mut Panel<F>, right: &Panel<F>) {
        by_runs!(simd, right.n_columns(), self.scatter(out.values_mut(), right));
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
    fn gather<S: Simd, const N: usize>(
        &self,
        simd: S,
        first: usize,
        out: &mut [F],
        right: &Panel<F>,
    ) {
        const CHAINS: usize = 3;
        let (lanes, stride, right) = (lanes::<S, F>(), right.stride(), &right.values()[first..]);
        for row in 0..self.n_rows() {
            let (_, columns, values) = self.parts(row);
            let mut sums = [[constant::<S, F>(simd, 0.0); N]; CHAINS];
            macro_rules! add {
                ($chain:expr, $at:expr) => {
                    let place = columns[$at] as usize * stride;
                    let (line, value) =
                        (&right[place..place + N * lanes], splat(simd, values[$at]));
                    for v in 0..N {
                        sums[$chain][v] =
                            load(simd, line, v * lanes).mul_add(value, sums[$chain][v]);
                    }
                };
            }
            // One or two sums would each wait for their last addition, so entries take turns.
            let mut at = 0;
            while const { N <= 2 } && at + CHAINS <= columns.len() {
                add!(0, at);
                add!(1, at + 1);
                add!(2, at + 2);
                at += CHAINS;
            }
            for at in at..columns.len() {
                add!(0, at);
            }
            for v in 0..N {
                let sum = sums[0][v] + sums[1][v] + sums[2][v];
                store::<S, F>(sum, out, row * stride + first + v * lanes);
            }
        }
    }

    #[inline(always)]
    fn scatter<S: Simd, const N: usize>(
        &self,
        simd: S,
        first: usize,
        out: &mut [F],
        right: &Panel<F>,
    ) {
        let (lanes, stride, out) = (lanes::<S, F>(), right.stride(), &mut out[first..]);
        for row in 0..self.n_rows() {
            let mut factors = [constant::<S, F>(simd, 0.0); N];
            for (v, factor) in factors.iter_mut().enumerate() {
                *factor = load(simd, right.values(), row * stride + first + v * lanes);
            }
            let (_, columns, values) = self.parts(row);
            for at in 0..columns.len() {
                let (place, value) = (columns[at] as usize * stride, values[at]);
                let line = &mut out[place..place + N * lanes];
                for (v, factor) in factors.iter().enumerate() {
                    let sum = factor.mul_add(splat(simd, value), load(simd, line, v * lanes));
                    store::<S, F>(sum, line, v * lanes);
                }
            }
        }
    }

    #[inline(always)]
    fn sample_with<S: Simd>(&self, simd: S, out: &mut [F], left: &Panel<F>, right: &Panel<F>) {
        let (lanes, stride, right) = (lanes::<S, F>(), right.stride(), right.values());
        for row in 0..self.n_rows() {
            let own = &left.values()[row * stride..][..stride];
            let (start, columns, _) = self.parts(row);
            for (at, &column) in columns.iter().enumerate() {
                let other = &right[column as usize * stride..][..stride];
                let mut sum = constant::<S, F>(simd, 0.0);
                for v in 0..stride / lanes {
                    sum = load(simd, own, v * lanes).mul_add(load(simd, other, v * lanes), sum);
                }
                out[start + at] = sum.reduce_sum();
            }
        }
    }
}
