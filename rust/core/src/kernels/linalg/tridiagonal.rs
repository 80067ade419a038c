//! Householder's reduction of a symmetric matrix to a tridiagonal one with the same eigenvalues.

use fearless_simd::prelude::*;
use ndarray::ArrayView2;

use super::lanes::LANES;
use super::sum_of;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::panels::Panel;
use crate::kernels::panels::vector::{load, splat, store, sum_pairs};
use crate::{Context, Result};

/// A smaller square counts as zero, so that no reflection or rotation divides by it.
pub(super) const TINY: f64 = 1e-100;
/// The rows that share each load of a vector.
const BAND: usize = 4;

pub(super) struct Tridiagonal {
    /// The matrix was divided by this, so that no entry is over 1.
    pub unit: f64,
    pub diagonal: Vec<f64>,
    /// `beside[i]` joins `i` and `i + 1`, and the last is zero.
    pub beside: Vec<f64>,
    /// The normals of the reflections, from the longest down, each of length √2 or 0.
    pub normals: Vec<f64>,
}

impl Tridiagonal {
    /// Reads the lower triangle.
    pub fn of(matrix: ArrayView2<f64>, context: &Context) -> Result<Self> {
        let size = matrix.nrows();
        let (mut rest, unit) = scaled(matrix)?;
        let (stride, mut room) = (rest.stride(), Panel::<f64>::zeros(4, size)?);
        let (pending, room) = room.values_mut().split_at_mut(2 * stride);
        let ((normal, change), (row, image)) =
            (pending.split_at_mut(stride), room.split_at_mut(stride));
        let (mut diagonal, mut beside) = (buffer::zeros(size)?, buffer::zeros(size)?);
        let mut normals = buffer::with_capacity(size * size / 2)?;
        for last in (0..size).rev() {
            if last % 16 == 0 {
                context.check()?;
            }
            // Each reflection is applied late, in the same pass over the rest that prepares the next.
            let (own, len) = ([normal[last], change[last]], (last + 1).next_multiple_of(LANES));
            let (row, image) = (&mut row[..len], &mut image[..len]);
            vectorized!(simd => {
                let (line, normal, change) = (&rest.values()[last * stride..][..len], &mut normal[..len], &mut change[..len]);
                for j in 0..len {
                    row[j] = line[j] + own[0] * change[j] + own[1] * normal[j];
                }
                diagonal[last] = row[last];
                row[last..].fill(0.0);
                let square = sum_of(row, |x| x * x);
                let mut factor = 0.0;
                if square > TINY {
                    let (end, length) = (row[last - 1], square.sqrt().copysign(row[last - 1]));
                    (row[last - 1], beside[last - 1]) = (end + length, -length);
                    factor = (end * length + square).sqrt().recip();
                }
                row.iter_mut().for_each(|x| *x *= factor);
                image.fill(0.0);
                for first in (0..last).step_by(BAND) {
                    let lines = &mut rest.values_mut()[first * stride..][..BAND * stride];
                    update_band(simd, lines, first, [normal, change, row], image);
                }
                image[last..].fill(0.0);
                let along = sum_pairs(simd, (row, image), #[inline(always)] |a, b| a * b) / 2.0;
                for j in 0..len {
                    (normal[j], change[j]) = (row[j], along * row[j] - image[j]);
                }
            });
            normals.extend_from_slice(&row[..last]);
        }
        let largest =
            diagonal.iter().chain(&beside).fold(1.0, |most: f64, x: &f64| most.max(x.abs()));
        diagonal.iter_mut().chain(&mut beside).for_each(|x| *x /= largest);
        Ok(Self { unit: unit * largest, diagonal, beside, normals })
    }
}

/// The lower triangle over its largest entry, and that entry. Squares of [`LANES`] on the diagonal are
/// filled in whole, so that a row is read in whole vectors.
fn scaled(matrix: ArrayView2<f64>) -> Result<(Panel<f64>, f64)> {
    let (size, mut unit) = (matrix.nrows(), f64::MIN_POSITIVE);
    let mut copy = Panel::<f64>::zeros(size.next_multiple_of(BAND), size)?;
    for (i, row) in matrix.outer_iter().enumerate() {
        let line = &mut copy.row_mut(i)[..size.min((i + 1).next_multiple_of(LANES))];
        for (j, to) in line.iter_mut().enumerate() {
            *to = if j <= i { row[j] } else { matrix[(j, i)] };
            unit = if to.abs() > unit { to.abs() } else { unit };
        }
    }
    let factor = unit.recip();
    vectorized!(_ => copy.values_mut().iter_mut().for_each(|x| *x *= factor));
    Ok((copy, unit))
}

/// Adds `normal · changeᵀ + change · normalᵀ` to [`BAND`] rows from `first` on. Then adds to `image`
/// what they, and their mirror above the diagonal, make of `row`.
#[inline(always)]
fn update_band<S: Simd>(
    simd: S,
    lines: &mut [f64],
    first: usize,
    [normal, change, row]: [&[f64]; 3],
    image: &mut [f64],
) {
    let (stride, square) = (lines.len() / BAND, first / LANES * LANES);
    let (len, zero) = (square + LANES, S::f64s::splat(simd, 0.0));
    let (mut own, mut sums) = ([[zero; 3]; BAND], [zero; BAND]);
    for (i, own) in (first..).zip(&mut own) {
        *own = [splat(simd, normal[i]), splat(simd, change[i]), splat(simd, row[i])];
    }
    let (normal, change, row) = (&normal[..len], &change[..len], &row[..len]);
    let ((upper, lower), image) = (lines.split_at_mut(2 * stride), &mut image[..len]);
    let ((a, b), (c, d)) = (upper.split_at_mut(stride), lower.split_at_mut(stride));
    let (lines, mut at) = ([&mut a[..len], &mut b[..len], &mut c[..len], &mut d[..len]], 0);
    while at <= len - S::f64s::LEN {
        let across = [load(simd, normal, at), load(simd, change, at), load(simd, row, at)];
        let mut mirrored = load(simd, image, at);
        for i in 0..BAND {
            let entry = own[i][0].mul_add(across[1], load(simd, lines[i], at));
            let entry = own[i][1].mul_add(across[0], entry);
            store::<S, f64>(entry, lines[i], at);
            sums[i] = entry.mul_add(across[2], sums[i]);
            mirrored = entry.mul_add(own[i][2], mirrored);
        }
        if at < square {
            store::<S, f64>(mirrored, image, at);
        }
        at += S::f64s::LEN;
    }
    for i in 0..BAND {
        image[first + i] += sums[i].reduce_sum();
    }
}
