//! Moves each point towards its neighbours, which takes noise out of it. The distances between
//! weighted means follow from those between the points, so the columns are not read again.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::costs::{Costs, Line, STRIP};
use crate::Result;
use crate::base::buffer;
use crate::base::simd::vectorized;

const NEIGHBORS: usize = 8;
/// The share of the way to the neighbours' mean, in which the nearer count for more.
const PULL: f32 = 0.4;

/// `squares` holds the squared distances between all of `size` points. No point is drawn to one
/// beyond the `fence`.
pub(super) fn smooth(squares: &mut Costs, size: usize, fence: f64) -> Result<()> {
    let (height, reach) = (squares.height, (fence * fence) as f32);
    let mut neighbors = buffer::zeros::<[u32; NEIGHBORS]>(height)?;
    for (strip, out) in neighbors.chunks_mut(STRIP).enumerate() {
        vectorized!(simd => find(simd, &squares.strip(strip)[..size], strip * STRIP, reach, out));
    }
    let mut before = buffer::zeros(height)?;
    for side in 0..2 {
        for lines in squares.lines_mut().chunks_mut(height) {
            before.copy_from_slice(lines);
            vectorized!(simd => average(simd, &before, &neighbors, lines));
        }
        if side == 0 {
            squares.mirror(true);
        }
    }
    // A mean of squared distances exceeds the means' own by the variance about each of them.
    let variance = |point: usize| 0.5 * squares.strip(point / STRIP)[point][point % STRIP];
    let variances = buffer::collect((0..height).map(variance))?;
    for (lines, across) in squares.lines_mut().chunks_mut(height).zip(variances.as_chunks().0) {
        vectorized!(simd => for (line, &down) in lines.iter_mut().zip(&variances) {
            let excess = f32x16::load_array(simd, *across) + down;
            *line = (f32x16::load_array(simd, *line) - excess).max(0.0).to_array();
        });
    }
    Ok(())
}

/// The nearest points that lie apart from each candidate of a strip. It stands in for any that lack.
#[inline(always)]
fn find<S: Simd>(simd: S, lines: &[Line], first: usize, reach: f32, out: &mut [[u32; NEIGHBORS]]) {
    let low_bits = lines.len().next_power_of_two() as u32 - 1;
    let mut least = [u32x16::splat(simd, u32::MAX); NEIGHBORS];
    for (point, line) in (0u32..).zip(lines) {
        // The point rides in the lowest bits, and a distance of zero wraps round to the top.
        let mut key = ((f32x16::load_array(simd, *line).to_bits() - 1) & !low_bits) | point;
        for held in &mut least {
            (*held, key) = (key.min(*held), key.max(*held));
        }
    }
    for (rank, keys) in least.into_iter().enumerate() {
        for (lane, (out, key)) in out.iter_mut().zip(keys.to_array()).enumerate() {
            out[rank] = if key < reach.to_bits() { key & low_bits } else { (first + lane) as u32 };
        }
    }
}

#[inline(always)]
fn average<S: Simd>(simd: S, lines: &[Line], neighbors: &[[u32; NEIGHBORS]], out: &mut [Line]) {
    const STEP: f32 = PULL / (NEIGHBORS * (NEIGHBORS + 1) / 2) as f32;
    for ((out, own), neighbors) in out.iter_mut().zip(lines).zip(neighbors) {
        let mut sum = f32x16::load_array(simd, *own) * (1.0 - PULL);
        for (rank, &other) in neighbors.iter().enumerate() {
            let weight = f32x16::splat(simd, STEP * (NEIGHBORS - rank) as f32);
            sum = f32x16::load_array(simd, lines[other as usize]).mul_add(weight, sum);
        }
        *out = sum.to_array();
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::Context;
    use crate::base::random::seeded;

    #[test]
    fn the_distances_are_those_between_the_moved_points() {
        let mut random = seeded(0, 0);
        let points = Array2::from_shape_simple_fn((83, 5), || random.random::<f64>());
        let square = |x: &Array2<f64>, i, j| (&x.row(i) - &x.row(j)).pow2().sum();
        let mut moved = &points * 0.6;
        for i in 0..83 {
            let mut others = Vec::from_iter(0..83);
            // Distances that differ in their last seven bits alone count as tied.
            others.sort_by_key(|&other| (square(&points, i, other) as f32).to_bits() >> 7);
            for (weight, &other) in (1..=8).rev().zip(&others[1..]) {
                moved.row_mut(i).scaled_add(f64::from(weight) / 90.0, &points.row(other));
            }
        }
        let mut costs = Costs::default();
        costs.measure(points.view(), None, 1.0, &Context::new()).unwrap();
        smooth(&mut costs, 83, f64::INFINITY).unwrap();
        for (i, j) in ndarray::indices((83, 83)) {
            let found = f64::from(costs.strip(j / STRIP)[i][j % STRIP]);
            assert!((found - square(&moved, i, j)).abs() < 1e-5);
        }
    }
}
