//! The groups' means of a few columns of quantities.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::{Groups, TargetSummary, Trait, TraitValue};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::data::validate::Validated;
use crate::kernels::geometry::reciprocal_power_of_two;
use crate::kernels::sparse::SparseColumns;
use crate::{Context, Result};

/// Columns that are summed together, one to a vector lane.
pub(super) const STRIP: usize = 8;
const BLOCK_ROWS: usize = 512;
/// A stripe has sums of its own for every group, so it has many more rows than there are groups.
const STRIPE_ROWS: (usize, usize) = (1 << 16, 16);

type Lanes = [f64; STRIP];
/// The weight of the cells that are there, and their weighted sum.
type Sums = [Lanes; 2];

pub(super) struct Means {
    /// Their positions in the table.
    columns: Vec<usize>,
    /// Values are summed as `x·factor − shift`, which neither overflows nor loses digits to an offset.
    factors: Lanes,
    shifts: Lanes,
    slots: Vec<Sums>,
    /// The whole table's weight of cells that are there, mean and deviation, in the units of the
    /// sums.
    present: Lanes,
    means: Lanes,
    deviations: Lanes,
}

impl Means {
    /// `entries` are the cells that are not 0, if those are few and hold no gap.
    pub fn of(
        (cells, entries): (&Validated, Option<&SparseColumns>),
        columns: &[usize],
        groups: &Groups,
        context: &Context,
    ) -> Result<Self> {
        let (mut factors, mut shifts) = ([0.0; STRIP], [0.0; STRIP]);
        for (lane, &j) in columns.iter().enumerate() {
            let (low, high) = (cells.bounds.low[j], cells.bounds.high[j]);
            factors[lane] = reciprocal_power_of_two(low.abs().max(high.abs()).min(f64::MAX));
            shifts[lane] = 0f64.max(low).min(high) * factors[lane];
        }
        let parts = match entries {
            Some(entries) => vec![sum_entries(entries, columns, (&factors, &shifts), groups)?],
            None => sum_cells(cells, columns, (factors, shifts), groups, context)?,
        };
        let (mut slots, mut squares) = (buffer::zeros::<Sums>(groups.count + 1)?, [0.0; STRIP]);
        let mut all = [[0.0; STRIP]; 2];
        for (own, own_squares) in parts {
            add(slots.as_flattened_mut().as_flattened_mut(), own.as_flattened().as_flattened());
            add(&mut squares, &own_squares);
        }
        slots.iter().for_each(|own| add(all.as_flattened_mut(), own.as_flattened()));
        let [present, sums] = all;
        let means: Lanes = std::array::from_fn(|lane| sums[lane] / present[lane]);
        let variance = |lane: usize| squares[lane] / present[lane] - means[lane] * means[lane];
        let deviations = std::array::from_fn(|lane| variance(lane).max(0.0).sqrt());
        let columns = columns.iter().map(|&j| cells.points.original_column(j)).collect();
        Ok(Self { columns, factors, shifts, slots, present, means, deviations })
    }

    /// For each column, the group's mean or else its gaps, whichever sets it apart more.
    /// A mean counts only for the share of the group that has values.
    pub fn traits<'m>(
        &'m self,
        slot: usize,
        groups: &'m Groups,
    ) -> impl Iterator<Item = Trait> + 'm {
        let [present, sums] = &self.slots[slot];
        self.columns.iter().enumerate().map(move |(lane, &column)| {
            let (mean, filled) = (sums[lane] / present[lane], present[lane] / groups.totals[slot]);
            let effect = (mean - self.means[lane]).abs() / self.deviations[lane];
            let strength = if effect.is_finite() { filled * effect } else { 0.0 };
            let (group, table) = (self.in_units(lane, mean), self.in_units(lane, self.means[lane]));
            let by_mean = Trait { column, value: TraitValue::Mean, group, table, strength };
            let gaps = [filled, self.present[lane] / groups.total].map(|filled| 1.0 - filled);
            let by_gaps = (gaps[0] > gaps[1].max(1e-9))
                .then(|| Trait::of_share(column, TraitValue::Missing, gaps[0], gaps[1].max(0.0)));
            by_gaps.filter(|own| own.strength > strength).unwrap_or(by_mean)
        })
    }

    /// The first column's mean in a group, or in the table.
    pub fn summary(&self, slot: Option<usize>) -> TargetSummary {
        let mean =
            slot.map_or(self.means[0], |slot| self.slots[slot][1][0] / self.slots[slot][0][0]);
        if mean.is_nan() {
            TargetSummary::Unknown
        } else {
            TargetSummary::Mean(self.in_units(0, mean))
        }
    }

    fn in_units(&self, lane: usize, mean: f64) -> f64 {
        (mean + self.shifts[lane]) / self.factors[lane]
    }
}

/// For each stripe of rows, the slots' sums and the sums of squares.
fn sum_cells(
    cells: &Validated,
    columns: &[usize],
    (factors, shifts): (Lanes, Lanes),
    groups: &Groups,
    context: &Context,
) -> Result<Vec<(Vec<Sums>, Lanes)>> {
    let (width, is_whole) = (columns.len(), columns.len() == cells.points.n_columns());
    let points =
        if is_whole { cells.points.clone() } else { cells.points.select_columns(columns.to_vec()) };
    let stripes = blocks(points.n_rows(), STRIPE_ROWS.0.max(STRIPE_ROWS.1 * groups.count));
    context.map(stripes, |staged: &mut Vec<f64>, stripe| {
            let (mut slots, mut squares) = (buffer::zeros::<Sums>(groups.count + 1)?, [0.0; STRIP]);
            // A narrow row is read with the start of the next, into lanes that nothing looks at.
            let staged = buffer::scratch(staged, BLOCK_ROWS * width + STRIP)?;
            for first in stripe.clone().step_by(BLOCK_ROWS) {
                let rows = first..stripe.end.min(first + BLOCK_ROWS);
                points.read_rows(first, &mut staged[..rows.len() * width]);
                let weights = groups.weights.as_ref().map(|weights| &weights[rows.clone()]);
                let block = (&*staged, width, &groups.slots[rows], weights);
                vectorized!(simd => add_rows(simd, block, (&factors, &shifts), &mut slots, &mut squares));
            }
            Ok((slots, squares))
        })
}

/// The slots' sums and the sums of squares, from a sparse table's entries. A column that has zeros
/// has no shift, so its zeros add nothing.
fn sum_entries(
    entries: &SparseColumns,
    columns: &[usize],
    (factors, shifts): (&Lanes, &Lanes),
    groups: &Groups,
) -> Result<(Vec<Sums>, Lanes)> {
    let blank = groups.totals.iter().map(|&total| [[total; STRIP], [0.0; STRIP]]);
    let (mut slots, mut squares) = (buffer::collect(blank)?, [0.0; STRIP]);
    for (lane, &column) in columns.iter().enumerate() {
        let (rows, values) = entries.column(column);
        for (row, value) in rows.iter().map(|&row| row as usize).zip(values) {
            let weight = groups.weights.as_ref().map_or(1.0, |weights| weights[row]);
            let x = value * factors[lane] - shifts[lane];
            slots[groups.slots[row]][1][lane] += weight * x;
            squares[lane] += weight * x * x;
        }
    }
    Ok((slots, squares))
}

fn add(sums: &mut [f64], more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

#[inline(always)]
fn add_rows<S: Simd>(
    simd: S,
    (values, width, own_slots, weights): (&[f64], usize, &[usize], Option<&[f64]>),
    (factors, shifts): (&Lanes, &Lanes),
    slots: &mut [Sums],
    squares: &mut Lanes,
) {
    let load = |lanes: &[f64]| f64x8::from_slice(simd, &lanes[..STRIP]);
    let (factors, shifts, zero) = (load(factors), load(shifts), f64x8::splat(simd, 0.0));
    let mut sum_of_squares = load(squares);
    for (row, &slot) in own_slots.iter().enumerate() {
        let x = load(&values[row * width..]) * factors - shifts;
        let weight = f64x8::splat(simd, weights.map_or(1.0, |weights| weights[row]));
        let is_there = x.simd_eq(x);
        let (x, weight) = (is_there.select(x, zero), is_there.select(weight, zero));
        let [present, sums] = &mut slots[slot];
        (*present, *sums) =
            ((load(present) + weight).to_array(), (load(sums) + weight * x).to_array());
        sum_of_squares += weight * x * x;
    }
    *squares = sum_of_squares.to_array();
}
