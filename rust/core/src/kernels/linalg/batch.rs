//! The eigenvalues of eight symmetric matrices at once, one in each lane.
//!
//! A small eigenproblem is a chain of divisions, each waiting for the last, so eight cost little
//! more than one.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use ndarray::ArrayView2;

use super::eigen::{SWEEPS_EACH, not_converged};
use super::lanes::{Eight, LANES};
use super::tridiagonal::{TINY, Tridiagonal};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &Eight) -> f64x8<S> {
    f64x8::load_array_ref(simd, &values.0)
}

/// Where a row of a packed lower triangle starts.
pub(crate) fn triangle(row: usize) -> usize {
    row * (row + 1) / 2
}

/// Up to [`LANES`] symmetric matrices of one size, with entries of at most about 1.
#[derive(Default)]
pub(crate) struct EigenBatch {
    /// The lower triangles row by row. Empty if each matrix is reduced as it comes.
    lower: Vec<Eight>,
    /// The tridiagonal forms: their diagonals, and the squares of the entries beside those.
    values: Vec<Eight>,
    squares: Vec<Eight>,
}

impl EigenBatch {
    /// Eight larger matrices would not stay in the second-level cache together.
    pub const LARGEST_TOGETHER: usize = 128;

    /// Starts anew, for `count` matrices.
    pub fn reset(&mut self, count: usize, size: usize) -> Result<()> {
        let len = if count > 1 && size <= Self::LARGEST_TOGETHER { triangle(size) } else { 0 };
        if count < LANES || self.lower.len() != len {
            self.lower = buffer::zeros(len)?;
        }
        (self.values, self.squares) = (buffer::zeros(size)?, buffer::zeros(size)?);
        Ok(())
    }

    /// Takes the lower triangle of `matrix`, whose rows each lie in one piece, times `factor`.
    pub fn set(
        &mut self,
        lane: usize,
        matrix: ArrayView2<f64>,
        factor: f64,
        context: &Context,
    ) -> Result<()> {
        if self.lower.is_empty() {
            let Tridiagonal { unit, diagonal, beside, .. } = Tridiagonal::of(matrix, context)?;
            for (i, (value, square)) in self.values.iter_mut().zip(&mut self.squares).enumerate() {
                let [own, next] = [diagonal[i], beside[i]].map(|x| x * (unit * factor));
                (value.0[lane], square.0[lane]) = (own, next * next);
            }
            return Ok(());
        }
        for (i, row) in matrix.outer_iter().enumerate() {
            let line = self.lower[triangle(i)..][..=i].iter_mut();
            line.zip(row.to_slice().unwrap_or_default())
                .for_each(|(to, x)| to.0[lane] = x * factor);
        }
        Ok(())
    }

    /// Each lane's eigenvalues, from the largest down.
    pub fn eigenvalues(&mut self, context: &Context) -> Result<&[Eight]> {
        let Self { lower, values, squares } = self;
        let size = values.len();
        let mut room = buffer::zeros::<Eight>(3 * size)?;
        context.check()?;
        for last in (0..if lower.is_empty() { 0 } else { size }).rev() {
            let (rest, row) = lower.split_at_mut(triangle(last));
            let square =
                vectorized!(simd => reflect(simd, rest, &mut row[..=last], &mut room).to_array());
            values[last] = row[last];
            if last > 0 {
                squares[last - 1].0 = square;
            }
        }
        diagonalize(values, squares)?;
        vectorized!(simd => for next in 1..size {
            let mut least = load(simd, &values[next]);
            for value in &mut values[..next] {
                let own = load(simd, value);
                (value.0, least) = (own.max(least).to_array(), own.min(least));
            }
            values[next].0 = least.to_array();
        });
        Ok(values)
    }
}

/// Finds the Householder reflection that leaves `row` one entry before its diagonal, and returns
/// that entry's square. `room` carries the reflection to the next call, which applies it in the same
/// pass over `rest` that prepares its own.
#[inline(always)]
fn reflect<S: Simd>(
    simd: S,
    rest: &mut [Eight],
    row: &mut [Eight],
    room: &mut [Eight],
) -> f64x8<S> {
    let (size, zero, third) = (row.len() - 1, f64x8::splat(simd, 0.0), room.len() / 3);
    let (normal, room) = room.split_at_mut(third);
    let (change, image) = room.split_at_mut(third);
    let (own_normal, own_change) = (load(simd, &normal[size]), load(simd, &change[size]));
    for ((entry, normal), change) in row.iter_mut().zip(&*normal).zip(&*change) {
        entry.0 = moved(simd, entry, [own_normal, own_change], [normal, change]).to_array();
    }
    let (row, mut square) = (&mut row[..size], zero);
    for x in &*row {
        square = load(simd, x).mul_add(load(simd, x), square);
    }
    let Some(last) = row.last_mut() else { return square };
    let end = load(simd, last);
    let length = square.sqrt().copysign(end);
    last.0 = (end + length).to_array();
    let weight = square.simd_gt(TINY).select(end.mul_add(length, square).recip(), zero);
    for i in 0..size {
        let (line, own) = (&mut rest[triangle(i)..][..=i], load(simd, &row[i]));
        let pending = [load(simd, &normal[i]), load(simd, &change[i])];
        let diagonal = moved(simd, &line[i], pending, [&normal[i], &change[i]]);
        line[i].0 = diagonal.to_array();
        let mut sums = [diagonal * own, zero];
        let (normal, change, row) = (&normal[..i], &change[..i], &row[..i]);
        for (j, (to, image)) in line[..i].iter_mut().zip(&mut image[..i]).enumerate() {
            let entry = moved(simd, to, pending, [&normal[j], &change[j]]);
            to.0 = entry.to_array();
            sums = [sums[1], entry.mul_add(load(simd, &row[j]), sums[0])];
            image.0 = entry.mul_add(own, load(simd, image)).to_array();
        }
        image[i].0 = (sums[0] + sums[1]).to_array();
    }
    let mut along = zero;
    for (x, image) in row.iter().zip(&*image) {
        along = load(simd, x).mul_add(load(simd, image), along);
    }
    let along = along * weight * 0.5;
    for i in 0..size {
        change[i].0 = ((along * load(simd, &row[i]) - load(simd, &image[i])) * weight).to_array();
        normal[i] = row[i];
    }
    square
}

/// An entry after a reflection, from the normal and the change at its row and at its column.
#[inline(always)]
fn moved<S: Simd>(simd: S, entry: &Eight, down: [f64x8<S>; 2], across: [&Eight; 2]) -> f64x8<S> {
    let half_way = down[0].mul_add(load(simd, across[1]), load(simd, entry));
    down[1].mul_add(load(simd, across[0]), half_way)
}

/// Leaves the eigenvalues of tridiagonal matrices on their `diagonal`, in no order. `squares` are
/// those of the entries beside it, and a last zero.
pub(super) fn diagonalize(diagonal: &mut [Eight], squares: &mut [Eight]) -> Result<()> {
    const NEGLIGIBLE: f64 = 1e-30;
    let size = diagonal.len();
    let converged = vectorized!(simd => {
        let (mut first, mut done, mut sweeps) = (0, 0, 0);
        while first + 1 < size && sweeps < SWEEPS_EACH * size {
            done |= load(simd, &squares[first]).simd_le(NEGLIGIBLE).to_bitmask() as u8;
            if done == u8::MAX {
                (first, done) = (first + 1, 0);
            } else {
                sweep(simd, &mut diagonal[first..], &mut squares[first..]);
                sweeps += 1;
            }
        }
        first + 1 >= size
    });
    let is_finite = diagonal.iter().all(|values| values.0.iter().all(|value| value.is_finite()));
    if converged && is_finite { Ok(()) } else { Err(not_converged()) }
}

/// One QL step with Wilkinson's shift, in the rational form of Pal, Walker and Kahan.
#[inline(always)]
fn sweep<S: Simd>(simd: S, diagonal: &mut [Eight], squares: &mut [Eight]) {
    let (last, top) = (diagonal.len() - 1, load(simd, &diagonal[0]));
    let beside = (load(simd, &squares[0]) + TINY).sqrt();
    let tilt = (load(simd, &diagonal[1]) - top) / (beside * 2.0);
    let shift = top - beside / (tilt + (tilt * tilt + 1.0).sqrt().copysign(tilt));
    // The rotation's cosine and sine are kept squared, and so is the pivot.
    let (mut cosine, mut sine) = (f64x8::splat(simd, 1.0), f64x8::splat(simd, 0.0));
    let mut carried = load(simd, &diagonal[last]) - shift;
    let mut pivot = carried * carried;
    for i in (0..last).rev() {
        let (own, square) = (load(simd, &diagonal[i]), load(simd, &squares[i]) + TINY);
        let (length, cosine_before, before) = (pivot + square, cosine, carried);
        squares[i + 1].0 = (sine * length).to_array();
        let inverse = length.recip();
        (cosine, sine) = (pivot * inverse, square * inverse);
        carried = (pivot * (own - shift) - square * before) * inverse;
        diagonal[i + 1].0 = (before + (own - carried)).to_array();
        pivot = pivot
            .simd_gt(1e-200)
            .select(carried * (length / pivot) * carried, cosine_before * square);
    }
    (squares[0].0, diagonal[0].0) = ((sine * pivot).to_array(), (shift + carried).to_array());
}
