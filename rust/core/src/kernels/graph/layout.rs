//! A neighbour graph laid out in the plane.
//!
//! It starts from pivot scaling (Brandes and Pich, 2007) of the distances along the graph, which
//! unrolls a curved sheet as Isomap does. t-SNE (van der Maaten and Hinton, 2008) then draws the
//! neighbours together: it descends `KL(p ‖ q)` with `q ∝ 1 / (1 + |yᵢ − yⱼ|²)`, where `p` tapers
//! with a neighbour's rank.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use ndarray::{Array2, ArrayView1, Axis};

use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::geometry::euclidean;
use crate::kernels::linalg::principal_axes;
use crate::kernels::neighbors::{Nearest, nearest_of_all};
use crate::{Context, Result};

/// The neighbours that attract a row, and those along which paths run. More would cut corners.
const NEIGHBORS: usize = 24;
const PATH_NEIGHBORS: usize = 6;
const PIVOTS: usize = 24;
const STEPS: usize = 120;
const MOMENTUM: f32 = 0.8;
/// Attraction is weaker than in plain t-SNE, and a slight pull to the centre closes the gaps. Else
/// the islands of a table with categories would be specks in a small picture.
const ATTRACTION: f32 = 0.75;
const GRAVITY: f32 = 0.004;
/// The deviation of the first axis at the start, and the longest step.
const START_SPREAD: f64 = 4.0;
const LONGEST_STEP: f32 = 1.0;
/// Where the lanes past the last row lie, too far away to repel.
const FAR: f32 = 1e8;

/// Two coordinates for each row. The time grows as the square of the rows.
pub(crate) fn plane_layout(rows: &Array2<f64>, context: &Context) -> Result<Array2<f64>> {
    let n = rows.nrows();
    if n < 2 {
        return buffer::matrix(n, 2);
    }
    let nearest = nearest_of_all(&euclidean(rows), NEIGHBORS.min(n.div_ceil(3)), 0, context)?;
    let start = unrolled(rows, &nearest, context)?;
    let mut places = [0, 1].map(|_| vec![FAR; n.next_multiple_of(8)]);
    for ((row, axis), &x) in start.indexed_iter() {
        // Rows that start in one place could never part.
        places[axis][row] = x as f32 + (mix((2 * row + axis) as u64) % 1024) as f32 * 1e-5;
    }
    descend(&mut places, &nearest.indices, context)?;
    Ok(Array2::from_shape_fn((n, 2), |(row, axis)| places[axis][row].into()))
}

/// Classical scaling of the distances along the graph to some pivots that lie far apart.
fn unrolled(rows: &Array2<f64>, nearest: &Nearest, context: &Context) -> Result<Array2<f64>> {
    let n = rows.nrows();
    let mut edges = buffer::filled(Vec::new(), n)?;
    for ((row, rank), &other) in nearest.indices.indexed_iter() {
        if rank < PATH_NEIGHBORS {
            edges[row].push((other, nearest.distances[(row, rank)]));
            edges[other].push((row, nearest.distances[(row, rank)]));
        }
    }
    let mut squares = buffer::matrix::<f64>(PIVOTS.min(n), n)?;
    let (mut pivot, mut gaps) = (0, buffer::filled(f64::INFINITY, n)?);
    for mut line in squares.rows_mut() {
        let paths = path_lengths(&edges, pivot)?;
        for (row, path) in paths.into_iter().enumerate() {
            // To another part of the graph, a path would wind about as much as one within it.
            let length = path.unwrap_or_else(|| 2.0 * distance(rows.row(row), rows.row(pivot)));
            (line[row], gaps[row]) = (length * length, gaps[row].min(length));
        }
        pivot = (0..n).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(0);
    }
    for axis in [Axis(0), Axis(1)] {
        for mut line in squares.lanes_mut(axis) {
            line -= line.sum() / line.len() as f64;
        }
    }
    let axes = principal_axes(squares.view(), 2, context)?;
    let mut start = buffer::matrix(n, 2)?;
    for (mut out, axis) in start.columns_mut().into_iter().zip(axes.vectors.rows()) {
        let scale = START_SPREAD * (n as f64 / axes.values[0].max(f64::MIN_POSITIVE.sqrt())).sqrt();
        out.iter_mut().zip(squares.columns()).for_each(|(x, own)| *x = scale * own.dot(&axis));
    }
    Ok(start)
}

/// Euclidean.
pub(crate) fn distance(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// Dijkstra's algorithm. The bits of lengths are in the order of the lengths.
fn path_lengths(edges: &[Vec<(usize, f64)>], source: usize) -> Result<Vec<Option<f64>>> {
    let mut lengths = buffer::filled(None, edges.len())?;
    let mut open = BinaryHeap::from([Reverse((0u64, source))]);
    while let Some(Reverse((bits, row))) = open.pop() {
        if lengths[row].is_none() {
            let length = *lengths[row].insert(f64::from_bits(bits));
            let onward = edges[row].iter().filter(|edge| lengths[edge.0].is_none());
            open.extend(onward.map(|&(other, step)| Reverse(((length + step).to_bits(), other))));
        }
    }
    Ok(lengths)
}

fn descend(places: &mut [Vec<f32>; 2], neighbors: &Array2<usize>, context: &Context) -> Result<()> {
    let (n, k) = neighbors.dim();
    let (mut speeds, mut forces) = (buffer::zeros::<[f32; 2]>(n)?, buffer::zeros::<[f32; 2]>(n)?);
    // A small graph has a small layout, over which full steps would overshoot.
    let rate = (n as f32 / 100.0).min(1.0);
    for _ in 0..STEPS {
        context.check()?;
        let total = vectorized!(simd => repel(simd, places, &mut forces));
        forces.as_flattened_mut().iter_mut().for_each(|force| *force *= n as f32 / total);
        for ((row, rank), &other) in neighbors.indexed_iter() {
            let offset = [0, 1].map(|axis| places[axis][other] - places[axis][row]);
            let weight = ATTRACTION * (k - rank) as f32 / (k * (k + 1)) as f32;
            let pull = weight / (1.0 + offset[0] * offset[0] + offset[1] * offset[1]);
            for axis in 0..2 {
                forces[row][axis] += pull * offset[axis];
                forces[other][axis] -= pull * offset[axis];
            }
        }
        for (row, (speed, force)) in speeds.iter_mut().zip(&forces).enumerate() {
            for axis in 0..2 {
                let pull = force[axis] - GRAVITY * places[axis][row];
                let step = MOMENTUM * speed[axis] + rate * pull;
                speed[axis] = step.clamp(-LONGEST_STEP, LONGEST_STEP);
                places[axis][row] += speed[axis];
            }
        }
    }
    Ok(())
}

/// Writes `Σⱼ w²ᵢⱼ (yᵢ − yⱼ)` with `w = 1 / (1 + |yᵢ − yⱼ|²)`, and returns the sum of `w` over pairs.
#[inline(always)]
fn repel<S: Simd>(simd: S, [xs, ys]: &[Vec<f32>; 2], forces: &mut [[f32; 2]]) -> f32 {
    let (one, mut total) = (f32x8::splat(simd, 1.0), 0.0);
    for (row, force) in forces.iter_mut().enumerate() {
        let (x, y) = (f32x8::splat(simd, xs[row]), f32x8::splat(simd, ys[row]));
        let [mut along, mut across, mut sum] = [f32x8::splat(simd, 0.0); 3];
        for (xs, ys) in xs.chunks_exact(8).zip(ys.chunks_exact(8)) {
            let (dx, dy) = (x - f32x8::from_slice(simd, xs), y - f32x8::from_slice(simd, ys));
            let w = one / (one + dx * dx + dy * dy);
            sum += w;
            along += w * w * dx;
            across += w * w * dy;
        }
        *force = [along.to_array().iter().sum(), across.to_array().iter().sum()];
        total += sum.to_array().iter().sum::<f32>() - 1.0;
    }
    total.max(f32::EPSILON)
}
