//! Counts on shifted grids at four scales per octave, until too few rows share a cell.
//!
//! The scales are 2, 3 and then 4, 5, 6 and 7 times each power of two. Those with one odd part nest, so
//! each takes one refinement of the last. Averaging over random shifts removes the grid's own pattern.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use rand::RngExt;

use super::embedding::Embedding;
use crate::base::random::seeded;
use crate::base::simd::vectorized;
use crate::kernels::grid::{MAX_SCALE, Occupancy, Partition};
use crate::{Context, Result};

/// A scale with fewer pairs than this is mostly noise.
pub(super) const FEWEST_PAIRS: f64 = 50.0;

const FIRST_SCALES: [u64; 4] = [2, 3, 5, 7];

/// Ascending scales and the mean occupancy at each.
pub(super) fn climb(
    embedding: &Embedding,
    random_state: u64,
    context: &Context,
) -> Result<(Vec<u64>, Vec<Occupancy>)> {
    let rows = embedding.axes.ncols();
    let shifts = (40_000 / rows).clamp(2, 8);
    let periods: Vec<u64> = embedding.axes.rows().into_iter().map(period).collect();
    let grids = FIRST_SCALES.len() * shifts;
    let stage = context.stage("counting cells", grids);
    let ladders = context.for_work(100 * rows * grids).map(0..grids, |partition, grid| {
        let mut random = seeded(random_state, !(grid as u64));
        let offsets: Vec<f64> = periods.iter().map(|_| random.random()).collect();
        let ladder = climb_one(
            partition,
            embedding,
            FIRST_SCALES[grid / shifts],
            &periods,
            &offsets,
            context,
        )?;
        stage.advance(1)?;
        Ok(ladder)
    })?;

    let mut means = BTreeMap::<u64, (usize, Occupancy)>::new();
    for (scale, occupancy) in ladders.into_iter().flatten() {
        let (grids, mean) = means.entry(scale).or_default();
        *grids += 1;
        mean.add(&occupancy, 1.0 / shifts as f64);
    }
    let is_filled = |(_, (grids, mean)): &(u64, (usize, Occupancy))| {
        *grids == shifts && mean.pairs() >= FEWEST_PAIRS
    };
    Ok(means.into_iter().take_while(is_filled).map(|(scale, (_, mean))| (scale, mean)).unzip())
}

/// The length at which an axis wraps round. Wrapping at 1 leaves a uniform column without edges, but
/// two crowded ends must not meet.
fn period(axis: ArrayView1<f64>) -> u64 {
    let (low, high) = axis
        .fold((0, 0), |(low, high), &z| (low + usize::from(z < 0.1), high + usize::from(z > 0.9)));
    let share = |count: usize| count as f64 / axis.len() as f64;
    if share(low) * share(high) > 0.14 * 0.14 { 2 } else { 1 }
}

fn climb_one(
    partition: &mut Partition,
    embedding: &Embedding,
    first_scale: u64,
    periods: &[u64],
    offsets: &[f64],
    context: &Context,
) -> Result<Vec<(u64, Occupancy)>> {
    partition.reset(embedding.axes.ncols())?;
    let (mut ladder, mut scale) = (Vec::new(), first_scale);
    while scale as f64 <= embedding.finest && scale <= MAX_SCALE {
        let is_first = scale == first_scale;
        let read = |axis: usize, rows: &[u32], out: &mut [f64]| {
            let values = embedding.axes.row(axis).to_slice().unwrap_or_default();
            let cells_per_unit =
                if is_first { 1.0 / periods[axis] as f64 } else { (scale / 2) as f64 };
            let offset = offsets[axis];
            let within_cell = |value: f64| {
                let cell = (value + offset) * cells_per_unit;
                (cell - cell.floor()).min(1.0 - f64::EPSILON)
            };
            vectorized!(_ => match *rows {
                // Until some row is alone in its cell, the rows follow each other.
                [first, .., last] if (last - first) as usize + 1 == rows.len() => {
                    for (out, &value) in out.iter_mut().zip(&values[first as usize..=last as usize]) {
                        *out = within_cell(value);
                    }
                }
                _ => {
                    out.iter_mut().zip(rows).for_each(|(out, &row)| *out = values[row as usize]);
                    for value in out {
                        *value = within_cell(*value);
                    }
                }
            });
        };
        let parts = |axis: usize| if is_first { scale * periods[axis] } else { 2 };
        partition.refine(periods.len(), &parts, &read, context)?;
        let occupancy = partition.occupancy()?;
        let is_last = occupancy.pairs() < FEWEST_PAIRS;
        ladder.push((scale, occupancy));
        if is_last {
            break;
        }
        scale *= 2;
    }
    Ok(ladder)
}
