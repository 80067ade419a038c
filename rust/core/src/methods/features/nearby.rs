//! The score for when a grid is too coarse: how alike a row and its nearest neighbours in the chosen
//! columns are, in the target or else in all the columns.
//!
//! Each vector lane keeps the nearest of its own share of the rows, so one pass without a branch tries
//! a candidate. The general neighbour search would start afresh for every one.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use ndarray::Array2;

use super::search::{Judge, Trial};
use super::target::{FEATURES, Vector};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::{Context, Result};

const LANES: usize = 16;
const NEIGHBORS: usize = 4;
const MOST_ROWS: usize = 4096;
/// Rows times columns that one step may visit for each row of the pool, which sets the number of queries.
const STEP_BUDGET: usize = 1 << 18;
const FEWEST_QUERIES: usize = 256;

type Strip = [f32; LANES];

pub(super) struct Nearby<'a> {
    /// Each column's ranks, padded to whole strips.
    columns: Vec<Vec<Strip>>,
    rows: usize,
    queries: usize,
    targets: Option<&'a [Vector]>,
    /// The mean unlikeness of two random rows.
    by_chance: f64,
}

#[derive(Clone)]
pub(super) struct State {
    chosen: Vec<usize>,
    /// How unlike its neighbours each query is, as a share of chance.
    unlikeness: Vec<f32>,
}

impl<'a> Nearby<'a> {
    /// `ranks` has a row for each column, with the table's rows in random order.
    pub fn new(ranks: &Array2<f32>, targets: Option<&'a [Vector]>) -> Result<Self> {
        let rows = ranks.ncols().min(MOST_ROWS);
        let strips = |column: ndarray::ArrayView1<f32>| {
            buffer::collect(blocks(rows, LANES).map(|strip| {
                std::array::from_fn(|lane| column[(strip.start + lane).min(rows - 1)])
            }))
        };
        let columns = ranks.rows().into_iter().map(strips).collect::<Result<_>>()?;
        let variance = if targets.is_some() {
            1.0
        } else {
            ranks.rows().into_iter().map(|column| f64::from(column.var(0.0))).sum()
        };
        let queries = (STEP_BUDGET / ranks.nrows()).max(FEWEST_QUERIES).min(rows);
        Ok(Self { columns, rows, queries, targets, by_chance: 2.0 * variance })
    }

    /// For each query in turn, its unlikeness with each candidate added.
    fn unlikeness(
        &self,
        chosen: &[usize],
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<f32>> {
        let mut out = buffer::zeros(self.queries * candidates.len())?;
        let step = (64 / candidates.len()).max(1);
        let strips = self.rows.div_ceil(LANES);
        context.for_work(out.len() * strips).fold(
            out.chunks_mut(step * candidates.len()).enumerate(),
            || Ok([buffer::zeros::<Strip>(strips)?, buffer::zeros(strips)?]),
            |[near, whole], (block, out)| {
                for (query, out) in (block * step..).zip(out.chunks_mut(candidates.len())) {
                    vectorized!(simd => self.for_query(simd, query, chosen, candidates, near, whole, out));
                }
                Ok(())
            },
        )?;
        Ok(out)
    }

    #[inline(always)]
    #[expect(clippy::too_many_arguments)]
    fn for_query<S: Simd>(
        &self,
        simd: S,
        query: usize,
        chosen: &[usize],
        candidates: &[usize],
        near: &mut [Strip],
        whole: &mut [Strip],
        out: &mut [f32],
    ) {
        self.distances(query, chosen.iter().copied(), near);
        near.as_flattened_mut()[self.rows..].fill(f32::INFINITY);
        near.as_flattened_mut()[query] = f32::INFINITY;
        // With many candidates, one row of distances is cheaper than measuring each neighbour.
        let tabulated = self.targets.is_none() && candidates.len() > 8;
        if tabulated {
            self.distances(query, 0..self.columns.len(), whole);
        }
        for (out, &candidate) in out.iter_mut().zip(candidates) {
            let mut sum = 0.0;
            for row in nearest(simd, near, &self.columns[candidate], query) {
                sum += match self.targets {
                    Some(targets) => (0..FEATURES)
                        .map(|lane| (targets[row][lane] - targets[query][lane]).powi(2))
                        .sum(),
                    None if tabulated => whole.as_flattened()[row],
                    None => self
                        .columns
                        .iter()
                        .map(|column| {
                            (column.as_flattened()[row] - column.as_flattened()[query]).powi(2)
                        })
                        .sum(),
                };
            }
            *out = sum / (NEIGHBORS as f64 * self.by_chance) as f32;
        }
    }

    #[inline(always)]
    fn distances(&self, query: usize, columns: impl Iterator<Item = usize>, out: &mut [Strip]) {
        let out = out.as_flattened_mut();
        out.fill(0.0);
        for column in columns {
            let values = self.columns[column].as_flattened();
            let own = values[query];
            for (distance, value) in out.iter_mut().zip(values) {
                *distance += (value - own) * (value - own);
            }
        }
    }
}

/// The nearest row in each quarter of the rows, by the squared distances `near` and one more column.
#[inline(always)]
fn nearest<S: Simd>(simd: S, near: &[Strip], column: &[Strip], query: usize) -> [usize; NEIGHBORS] {
    // The strip's number rides in the distance's lowest bits, counted from the query's so that ties favour no row.
    const STRIP_BITS: u32 = (MOST_ROWS / LANES) as u32 - 1;
    let (own, turn) = (column.as_flattened()[query], (query / LANES) as u32);
    let mut least = fearless_simd::u32x16::splat(simd, u32::MAX);
    for (number, (near, values)) in (0u32..).zip(near.iter().zip(column)) {
        let gap = f32x16::load_array(simd, *values) - own;
        let distance = (gap * gap + f32x16::load_array(simd, *near)).to_bits();
        least = least.min((distance & !STRIP_BITS) | (number ^ turn));
    }
    let least = least.to_array();
    std::array::from_fn(|quarter| {
        let lane = (quarter..LANES).step_by(NEIGHBORS).min_by_key(|&lane| least[lane]).unwrap_or(0);
        ((least[lane] & STRIP_BITS) ^ turn) as usize * LANES + lane
    })
}

impl Judge for Nearby<'_> {
    type State = State;

    fn empty(&self, _: &Context) -> Result<State> {
        Ok(State { chosen: Vec::new(), unlikeness: vec![1.0; self.queries] })
    }

    fn copy(&self, state: &State) -> Result<State> {
        Ok(state.clone())
    }

    fn add(&self, state: &mut State, column: usize, context: &Context) -> Result<()> {
        state.unlikeness = self.unlikeness(&state.chosen, &[column], context)?;
        state.chosen.push(column);
        Ok(())
    }

    fn try_each(
        &self,
        state: &State,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let after = self.unlikeness(&state.chosen, candidates, context)?;
        let mut sums = buffer::zeros::<[f64; 2]>(candidates.len())?;
        for (before, after) in state.unlikeness.iter().zip(after.chunks(candidates.len())) {
            for (sum, after) in sums.iter_mut().zip(after) {
                let gain = f64::from(before - after);
                *sum = [sum[0] + gain, sum[1] + gain * gain];
            }
        }
        // The best of many idle columns gains this many standard errors by chance.
        let by_chance = (2.0 * (2.0 * self.columns.len() as f64).ln()).sqrt();
        let queries = self.queries as f64;
        let trial = |[gain, squares]: [f64; 2]| {
            let error = (squares - gain * gain / queries).max(0.0).sqrt() / queries;
            Trial { merit: gain / queries, noise: error, helps: gain / queries > by_chance * error }
        };
        Ok(sums.into_iter().map(trial).collect())
    }

    fn score(&self, state: &State) -> f64 {
        1.0 - state.unlikeness.iter().map(|&share| f64::from(share)).sum::<f64>()
            / self.queries as f64
    }
}
