//! Sums along the rows of two operands, with the vectors running along those rows.
//!
//! No lane is idle however few rows either side has, and nothing has to be transposed.

use super::vector::{
    Select, Simd, SimdBase, SimdFloat, Vector, constant, has_many_registers, lanes, load, store,
};
use super::{Strided, Write, padded, runs};
use crate::Float;
use crate::base::simd::{prefetch, vectorized};

/// Rows of the right side in a block.
const BLOCK_ROWS: usize = 4;

/// `left · rightᵀ`, into rows that start `stride` apart. The padding of `left` must be zero.
/// The result's rows are written up to a multiple of four, with copies of their last entry.
pub(crate) fn row_products<F: Float>(
    (out, stride): (&mut [F], usize),
    write: Write,
    left: Strided<F>,
    right: Strided<F>,
) {
    check(out, stride, left, right);
    vectorized!(simd => run::<_, F, false>(simd, (out, stride), write, left, right));
}

/// As [`row_products`], for the squared distance between each pair of rows, from differences.
pub(crate) fn row_distances<F: Float>(
    (out, stride): (&mut [F], usize),
    write: Write,
    left: Strided<F>,
    right: Strided<F>,
) {
    check(out, stride, left, right);
    vectorized!(simd => run::<_, F, true>(simd, (out, stride), write, left, right));
}

fn check<F: Float>(out: &[F], stride: usize, left: Strided<F>, right: Strided<F>) {
    for side in [left, right] {
        assert!(side.rows > 0 && side.column_step == 1 && side.columns == left.columns);
        assert!((side.rows - 1) * side.row_step + padded::<F>(side.columns) <= side.values.len());
    }
    let width = right.rows.next_multiple_of(BLOCK_ROWS);
    assert!(left.columns > 0 && width <= stride && (left.rows - 1) * stride + width <= out.len());
}

/// Values to bring into the cache, by two requests `pace` apart at each step.
#[derive(Clone, Copy)]
struct Ahead<'a, F> {
    values: &'a [F],
    fetched: usize,
    pace: usize,
}

#[inline(always)]
fn run<S: Simd, F: Float, const GAPS: bool>(
    simd: S,
    (out, stride): (&mut [F], usize),
    mut write: Write,
    left: Strided<F>,
    right: Strided<F>,
) {
    /// So much of each row is taken at a time, so that the left side stays in the first-level cache.
    const STRIP_BYTES: usize = 2048;
    // A difference takes a register of its own.
    let most = if has_many_registers::<S>() { 6 } else { 3 - usize::from(GAPS) };
    let mut ahead = Ahead { values: right.values, fetched: 0, pace: 0 };
    if !right.ahead.is_empty() {
        let blocks = right.rows.div_ceil(BLOCK_ROWS) * left.rows.div_ceil(most);
        let pace = right.ahead.len().div_ceil(2 * blocks * left.columns.div_ceil(lanes::<S, F>()));
        ahead = Ahead { values: right.ahead, fetched: 0, pace: pace.min(padded::<F>(1)) };
    }
    let line = padded::<F>(1);
    for (first, lines) in runs(left.columns.div_ceil(line), STRIP_BYTES / size_of::<F>() / line) {
        let columns = first * line..left.columns.min((first + lines) * line);
        let (left, right) = (left.columns(columns.clone()), right.columns(columns));
        for row in (0..right.rows.div_ceil(BLOCK_ROWS)).map(|block| block * BLOCK_ROWS) {
            let at = |i: usize| (row + i).min(right.rows - 1) * right.row_step;
            let right = (right.values, [at(0), at(1), at(2), at(3)]);
            for (first, count) in runs(left.rows, most) {
                let left = left.rows(first..first + count);
                let out = (&mut out[first * stride + row..], stride, write);
                macro_rules! block {
                    ($count:literal) => {
                        block::<S, F, GAPS, $count>(simd, out, left, right, &mut ahead)
                    };
                }
                match count {
                    6 if const { has_many_registers::<S>() } => block!(6),
                    5 if const { has_many_registers::<S>() } => block!(5),
                    4 if const { has_many_registers::<S>() } => block!(4),
                    3 if const { has_many_registers::<S>() || !GAPS } => block!(3),
                    2 => block!(2),
                    _ => block!(1),
                }
            }
        }
        write = Write::Add;
    }
}

/// `COUNT` rows of `left` against the rows that begin at `starts`, with the sums in registers.
#[inline(always)]
fn block<S: Simd, F: Float, const GAPS: bool, const COUNT: usize>(
    simd: S,
    (out, stride, write): (&mut [F], usize, Write),
    left: Strided<F>,
    (right, starts): (&[F], [usize; BLOCK_ROWS]),
    ahead: &mut Ahead<F>,
) {
    let (lanes, zero) = (lanes::<S, F>(), constant::<S, F>(simd, 0.0));
    let mut sums = [[zero; BLOCK_ROWS]; COUNT];
    macro_rules! step {
        ($column:expr, $trim:expr) => {
            let mut others = [zero; COUNT];
            for j in 0..COUNT {
                let at = j * left.row_step + $column;
                // SAFETY: `check` saw that every row of both sides is there up to its padded length.
                others[j] = load(simd, unsafe { left.values.get_unchecked(at..at + lanes) }, 0);
            }
            for i in 0..BLOCK_ROWS {
                let at = starts[i] + $column;
                // SAFETY: as above.
                let own = $trim(load(simd, unsafe { right.get_unchecked(at..at + lanes) }, 0));
                for j in 0..COUNT {
                    let gap = own - others[j];
                    let (a, b) = if GAPS { (gap, gap) } else { (own, others[j]) };
                    sums[j][i] = a.mul_add(b, sums[j][i]);
                }
            }
        };
    }
    let (whole, Ahead { values, fetched, pace }) = (left.columns / lanes, *ahead);
    for vector in 0..whole {
        prefetch(values, fetched + 2 * vector * pace);
        prefetch(values, fetched + (2 * vector + 1) * pace);
        step!(vector * lanes, std::convert::identity);
    }
    ahead.fetched += 2 * whole * pace;
    if whole * lanes < left.columns {
        let numbers: [F; 16] = std::array::from_fn(|lane| F::of(lane as f64));
        let there = load(simd, &numbers, 0).simd_lt(F::of((left.columns % lanes) as f64));
        step!(whole * lanes, |x| there.select(x, zero));
    }
    let mut totals = [[F::of(0.0); BLOCK_ROWS]; 8];
    add_across::<S, F>(sums.as_flattened_mut(), totals.as_flattened_mut());
    // Through memory, each row's sums are one load. The compiler would pick them out lane by lane.
    let totals = std::hint::black_box(&totals);
    for j in 0..COUNT {
        let out = out[j * stride..].first_chunk_mut::<BLOCK_ROWS>().expect("checked");
        *out = match write {
            Write::Replace => totals[j],
            Write::Add => std::array::from_fn(|i| out[i] + totals[j][i]),
        };
    }
}

/// The sum of each vector's lanes. Each round adds neighbouring lanes, and so halves the vectors.
#[inline(always)]
fn add_across<S: Simd, F: Float>(vectors: &mut [Vector<S, F>], totals: &mut [F]) {
    #[inline(always)]
    fn halve<S: Simd, F: Float>(vectors: &mut [Vector<S, F>], round: u32) {
        let count = vectors.len().div_ceil(1 << round);
        for i in 0..if lanes::<S, F>() > 1 << round { count.div_ceil(2) } else { 0 } {
            let (even, odd) = vectors[2 * i].deinterleave(vectors[(2 * i + 1).min(count - 1)]);
            vectors[i] = even + odd;
        }
    }
    halve::<S, F>(vectors, 0);
    halve::<S, F>(vectors, 1);
    halve::<S, F>(vectors, 2);
    halve::<S, F>(vectors, 3);
    for (i, &vector) in vectors[..vectors.len().div_ceil(lanes::<S, F>())].iter().enumerate() {
        store::<S, F>(vector, totals, i * lanes::<S, F>());
    }
}

#[cfg(test)]
mod tests {
    use super::super::Panel;
    use super::*;

    fn check<F: Float>(count: usize, rows: usize, len: usize) {
        let a = |j: usize, t: usize| ((3 * j + 5 * t) % 7) as f64;
        let b = |i: usize, t: usize| ((t + 2 * i) % 5) as f64;
        let left = Panel::<F>::from_fn(count, len, a).unwrap();
        let right = Vec::from_iter((0..rows * len + 16).map(|at| F::of(b(at / len, at % len))));
        let right = Strided::new(&right, (rows, len), len);
        let mut out = Panel::<F>::from_fn(count, rows, |_, _| 9.0).unwrap();
        let stride = out.stride();
        row_products((out.values_mut(), stride), Write::Replace, left.view(), right);
        row_distances((out.values_mut(), stride), Write::Add, left.view(), right);
        for (j, i) in ndarray::indices((count, rows)) {
            let term = |t| a(j, t) * b(i, t) + (a(j, t) - b(i, t)).powi(2);
            assert_eq!(out.row(j)[i].wide(), (0..len).map(term).sum::<f64>());
        }
    }

    #[test]
    fn every_block_shape_matches_plain_loops() {
        for (count, rows) in ndarray::indices((13, 9)) {
            for len in [1, 7, 16, 48, 257, 1100] {
                check::<f32>(count + 1, rows + 1, len);
                check::<f64>(count + 1, rows + 1, len);
            }
        }
    }
}
