//! Counting the ordered pairs whose rows are close in the table, each row with itself included.

use std::ops::Range;

use super::leaf::{self, LEAF, Lanes, measure};
use super::pairs::{Bins, Radii};
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// The rows within `theiler` places of a row.
fn around(space: &Space, row: usize, theiler: usize) -> Range<usize> {
    let (points, n_rows) = (space.points(), space.n_rows());
    if theiler == usize::MAX {
        return 0..n_rows;
    }
    let is_close =
        |other: usize| points.original_row(other).abs_diff(points.original_row(row)) <= theiler;
    // The most steps that stay close, of `most` possible ones.
    let reach = |most: usize, at: &dyn Fn(usize) -> usize| {
        let (mut low, mut high) = (0, most.min(theiler));
        while low < high {
            let middle = high - (high - low) / 2;
            if is_close(at(middle)) { low = middle } else { high = middle - 1 }
        }
        low
    };
    row - reach(row, &|steps| row - steps)..row + 1 + reach(n_rows - 1 - row, &|steps| row + steps)
}

/// Runs of neighbouring rows that cover the chosen ones, or all.
fn runs(space: &Space, chosen: Option<&[usize]>, length: usize) -> Result<Vec<Range<usize>>> {
    match chosen {
        Some(chosen) => buffer::collect(chosen.iter().map(|&row| row..row + 1)),
        None => buffer::collect(blocks(space.n_rows(), length)),
    }
}

fn merge(parts: impl Iterator<Item = (Bins, u64)>) -> (Bins, u64) {
    let (bins, totals): (Vec<_>, Vec<_>) = parts.unzip();
    (Bins::sum(bins), totals.into_iter().sum())
}

/// The pairs by radius, and their number at any distance.
pub(super) fn count(
    space: &Space,
    chosen: Option<&[usize]>,
    theiler: usize,
    radii: &Radii,
    context: &Context,
) -> Result<(Bins, u64)> {
    if space.metric().is_matrix() {
        return count_matrix(space, chosen, theiler, radii, context);
    }
    if theiler == 0 {
        let (mut bins, rows) =
            (radii.bins()?, chosen.map_or(space.n_rows(), <[usize]>::len) as u64);
        bins.0[0] = rows;
        return Ok((bins, rows));
    }
    let (width, norm) = (space.n_columns(), space.metric().norm());
    let limit = radii.sums[radii.sums.len() - 1];
    let new_state =
        || Ok(((radii.bins()?, 0), buffer::zeros::<Lanes>(width)?, Vec::new(), Vec::new()));
    let runs = runs(space, chosen, rows_per_block(width).min(4 * LEAF))?;
    let parts = context.fold(runs.into_iter(), new_state, |((bins, total), leaf, own, staged), run| {
        let windows: Vec<_> = run.clone().map(|row| around(space, row, theiler)).collect();
        *total += windows.iter().map(|window| window.len() as u64).sum::<u64>();
        let (points, mut sums) = (space.rows(run, own)?, Lanes([0.0; LEAF]));
        let end = windows[windows.len() - 1].end;
        for first in (windows[0].start..end).step_by(LEAF) {
            context.check()?;
            leaf::fill(leaf, space.rows(first..end.min(first + LEAF), staged)?.chunks_exact(width));
            vectorized!(simd => for (point, window) in points.chunks_exact(width).zip(&windows) {
                let lanes_before = |row: usize| ((1u64 << row.saturating_sub(first).min(LEAF)) - 1) as u32;
                let inside = lanes_before(window.end) & !lanes_before(window.start);
                if inside != 0 {
                    for lane in set_bits(inside & measure(simd, norm, point, leaf, limit, &mut sums)) {
                        bins.0[radii.bin_of(sums.0[lane])] += 1;
                    }
                }
            });
        }
        Ok(())
    })?;
    Ok(merge(parts.into_iter().map(|state| state.0)))
}

/// The pairs within the window by radius, and their number, in a distance matrix. Unless rows are
/// `chosen` it reads the upper triangle, and counts it twice.
pub(super) fn count_matrix(
    space: &Space,
    chosen: Option<&[usize]>,
    theiler: usize,
    radii: &Radii,
    context: &Context,
) -> Result<(Bins, u64)> {
    let (limit, points) = (radii.sums[radii.sums.len() - 1], space.points());
    let runs = runs(space, chosen, rows_per_block(space.n_rows()))?;
    let stage = context.stage("counting pairs", runs.len());
    let new_state = || Ok(((radii.bins()?, 0), Vec::new()));
    let parts = context.fold(runs.into_iter(), new_state, |((bins, total), line), run| {
        for row in run {
            let window = around(space, row, theiler);
            let (first, weight) = if chosen.is_some() { (window.start, 1) } else { (row + 1, 2) };
            *total += 1 + weight * (window.end - first - usize::from(first <= row)) as u64;
            bins.0[0] += 1;
            let mut add = |column: usize, distance: f64| {
                if distance <= limit && column != row {
                    bins.0[radii.bin_of(distance)] += weight;
                }
            };
            if window.len() < space.n_rows() {
                (first..window.end).for_each(|column| add(column, points.value(row, column)));
            } else {
                let line = space.rows(row..row + 1, line)?;
                (first..).zip(&line[first..]).for_each(|(column, &distance)| add(column, distance));
            }
        }
        stage.advance(1)
    })?;
    Ok(merge(parts.into_iter().map(|state| state.0)))
}
