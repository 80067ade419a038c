//! Products and squared distances of small operands, read where they lie.
//!
//! Entries of the left side are broadcast and rows of the right side are loaded as vectors. So the
//! right side's rows are read, and the result's rows written, up to their padded length.

use super::vector::{
    Simd, SimdBase, SimdFloat, Vector, constant, has_many_registers, lanes, splat,
};
use super::{Strided, padded};
use crate::Float;
use crate::base::simd::{prefetch, vectorized};

const BLOCK_ROWS: usize = 6;

/// What becomes of the result's old values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Write {
    Replace,
    Add,
}

/// `left · right`, into rows that start `stride` apart.
pub(crate) fn multiply<F: Float>(
    (out, stride): (&mut [F], usize),
    write: Write,
    left: Strided<F>,
    right: Strided<F>,
) {
    let mut job = Job::checked(out, stride, write, left, right);
    vectorized!(simd => job.run::<_, false>(simd));
}

/// The squared distance from each row of `left` to each column of `right`, from differences.
pub(crate) fn squared_distances<F: Float>(
    (out, stride): (&mut [F], usize),
    write: Write,
    left: Strided<F>,
    right: Strided<F>,
) {
    let mut job = Job::checked(out, stride, write, left, right);
    vectorized!(simd => job.run::<_, true>(simd));
}

/// Operands that are known to be long enough.
struct Job<'a, F> {
    out: &'a mut [F],
    stride: usize,
    write: Write,
    left: Strided<'a, F>,
    right: Strided<'a, F>,
    /// The values to fetch, how many of them have been, and how many more each term fetches.
    ahead: (&'a [F], usize, usize),
}

/// Splits `0..len` into near-equal runs of at most `most`, as (start, length).
#[inline(always)]
pub(crate) fn runs(len: usize, most: usize) -> impl Iterator<Item = (usize, usize)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let left = len - start;
        let run = if left > most && left < 2 * most { left.div_ceil(2) } else { left.min(most) };
        start += run;
        (run > 0).then_some((start - run, run))
    })
}

impl<'a, F: Float> Job<'a, F> {
    fn checked(
        out: &'a mut [F],
        stride: usize,
        write: Write,
        left: Strided<'a, F>,
        right: Strided<'a, F>,
    ) -> Self {
        let width = padded::<F>(right.columns);
        assert!(left.rows > 0 && left.columns > 0 && left.columns == right.rows);
        let (last_row, last_term) = (left.rows - 1, left.columns - 1);
        assert!(last_row * left.row_step + last_term * left.column_step < left.values.len());
        assert!(right.column_step == 1 && last_term * right.row_step + width <= right.values.len());
        assert!(width <= stride && last_row * stride + width <= out.len());
        let ahead = if left.ahead.is_empty() { right.ahead } else { left.ahead };
        Self { out, stride, write, left, right, ahead: (ahead, 0, 0) }
    }

    #[inline(always)]
    fn run<S: Simd, const GAPS: bool>(&mut self, simd: S) {
        let (rows, vectors) = (self.left.rows, self.right.columns.div_ceil(lanes::<S, F>()));
        let most = if has_many_registers::<S>() { 4 } else { 2 };
        if self.ahead.0.is_empty() {
            self.ahead.0 = self.left.values;
        } else {
            let terms = rows.div_ceil(BLOCK_ROWS) * vectors.div_ceil(most) * self.left.columns;
            self.ahead.2 = self.ahead.0.len().div_ceil(terms).min(padded::<F>(1));
        }
        // The larger operand goes by once, in the outer loop.
        let by_columns = self.right.columns > rows;
        let (outer, inner) = ((vectors, most), (rows, BLOCK_ROWS));
        let (outer, inner) = if by_columns { (outer, inner) } else { (inner, outer) };
        for first in runs(outer.0, outer.1) {
            for second in runs(inner.0, inner.1) {
                let (rows, (vector, count)) =
                    if by_columns { (second, first) } else { (first, second) };
                let column = vector * lanes::<S, F>();
                match count {
                    4 if const { has_many_registers::<S>() } => {
                        self.strip::<S, GAPS, 4>(simd, rows, column)
                    }
                    3 if const { has_many_registers::<S>() } => {
                        self.strip::<S, GAPS, 3>(simd, rows, column)
                    }
                    2 => self.strip::<S, GAPS, 2>(simd, rows, column),
                    _ => self.strip::<S, GAPS, 1>(simd, rows, column),
                }
            }
        }
    }

    #[inline(always)]
    fn strip<S: Simd, const GAPS: bool, const VECTORS: usize>(
        &mut self,
        simd: S,
        (row, count): (usize, usize),
        column: usize,
    ) {
        match count {
            6 => self.block::<S, GAPS, 6, VECTORS>(simd, row, column),
            5 => self.block::<S, GAPS, 5, VECTORS>(simd, row, column),
            4 => self.block::<S, GAPS, 4, VECTORS>(simd, row, column),
            3 => self.block::<S, GAPS, 3, VECTORS>(simd, row, column),
            2 => self.block::<S, GAPS, 2, VECTORS>(simd, row, column),
            _ => self.block::<S, GAPS, 1, VECTORS>(simd, row, column),
        }
    }

    /// A block of the result, held in registers.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
    fn block<S: Simd, const GAPS: bool, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
    ) {
        let (left, right, lanes) = (self.left, self.right, lanes::<S, F>());
        let zero = constant::<S, F>(simd, 0.0);
        let mut sums = [[zero; VECTORS]; ROWS];
        let (ahead, fetched, pace) = self.ahead;
        self.ahead.1 += pace * left.columns;
        for term in 0..left.columns {
            prefetch(ahead, fetched + term * pace);
            let mut loaded = [zero; VECTORS];
            for v in 0..VECTORS {
                let at = term * right.row_step + column + v * lanes;
                // SAFETY: `checked` saw that every row of `right` is there up to its padded length.
                let values = unsafe { right.values.get_unchecked(at..at + lanes) };
                loaded[v] = Vector::<S, F>::from_slice(simd, values);
            }
            for i in 0..ROWS {
                let at = (row + i) * left.row_step + term * left.column_step;
                // SAFETY: `checked` saw that the last entry of `left` is there.
                let factor = splat(simd, unsafe { *left.values.get_unchecked(at) });
                for v in 0..VECTORS {
                    let gap = loaded[v] - factor;
                    let (a, b) = if GAPS { (gap, gap) } else { (loaded[v], factor) };
                    sums[i][v] = a.mul_add(b, sums[i][v]);
                }
            }
        }
        let (stride, write, out) = (self.stride, self.write, &mut *self.out);
        // Unless this is unrolled, the sums live in memory, and are stored at every term above.
        macro_rules! write_rows {
            ($($i:literal)+) => {$(if $i < ROWS {
                for v in 0..VECTORS {
                    let (mut sum, at) = (sums[$i % ROWS][v], (row + $i) * stride + column + v * lanes);
                    // SAFETY: `checked` saw that every row of `out` is there up to its padded length.
                    let values = unsafe { out.get_unchecked_mut(at..at + lanes) };
                    if write == Write::Add {
                        sum += Vector::<S, F>::from_slice(simd, values);
                    }
                    sum.store_slice(values);
                }
            })+};
        }
        write_rows!(0 1 2 3 4 5);
    }
}

#[cfg(test)]
mod tests {
    use super::super::Panel;
    use super::*;

    fn check<F: Float>(rows: usize, terms: usize, columns: usize) {
        let a = |i: usize, t: usize| ((3 * i + 5 * t) % 7) as f64;
        let b = |t: usize, j: usize| ((t + 2 * j) % 5) as f64;
        let left = Panel::<F>::from_fn(terms, rows, |t, i| a(i, t)).unwrap();
        let right = Panel::<F>::from_fn(terms, columns, b).unwrap();
        let mut out = Panel::<F>::from_fn(rows, columns, |_, _| 9.0).unwrap();
        let stride = out.stride();
        multiply((out.values_mut(), stride), Write::Replace, left.view().t(), right.view());
        squared_distances((out.values_mut(), stride), Write::Add, left.view().t(), right.view());
        let out = out.transposed().unwrap();
        for (i, j) in ndarray::indices((rows, columns)) {
            let term = |t| a(i, t) * b(t, j) + (a(i, t) - b(t, j)).powi(2);
            assert_eq!(out.row(j)[i].wide(), (0..terms).map(term).sum::<f64>());
        }
    }

    #[test]
    fn every_block_shape_matches_plain_loops() {
        for rows in (1..14).chain([37]) {
            for columns in [1, 7, 8, 17, 24, 33, 50, 64, 81] {
                check::<f32>(rows, 5, columns);
                check::<f64>(rows, 3, columns);
            }
        }
    }
}
