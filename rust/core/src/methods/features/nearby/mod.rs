//! The score for when a grid is too coarse: how alike a row and its nearest neighbours in the chosen
//! columns are, in the target or else in all the columns.

mod strips;

use fearless_simd::Simd;
use ndarray::Array2;

use self::strips::{STRIP, Strip, TOGETHER, distances, nearest};
use super::search::{Judge, Trial};
use super::target::{FEATURES, Vector};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::{Panel, Strided, padded};
use crate::{Context, Result};

const FEWEST_QUERIES: usize = 256;

/// How much of the table a trial looks at.
struct Effort {
    rows: usize,
    queries: usize,
    /// Past this many columns the queries are thinned.
    columns: usize,
    /// The rows fall into this many parts, and each gives one neighbour.
    neighbors: usize,
}

/// With a target the score also decides when to stop, which takes more than ranking does.
const WITH_TARGET: Effort = Effort { rows: 4096, queries: 4096, columns: 64, neighbors: 8 };
const WITHOUT: Effort = Effort { rows: 1024, queries: 512, columns: 1024, neighbors: 4 };

/// What a row and its neighbours are compared in.
enum Likeness<'a> {
    Target(&'a [Vector]),
    /// For each strip of queries, the squared distance to each row.
    AllColumns(Vec<Strip>),
}

pub(super) struct Nearby<'a> {
    /// A row of ranks for each column.
    columns: Panel<f32>,
    rows: usize,
    queries: usize,
    neighbors: usize,
    likeness: Likeness<'a>,
    /// The mean unlikeness of two random rows.
    by_chance: f64,
}

#[derive(Clone)]
pub(super) struct State {
    /// The rows of `columns` that were chosen.
    chosen: Vec<f32>,
    /// How unlike its neighbours each query is, as a share of chance.
    unlikeness: Vec<f32>,
}

impl<'a> Nearby<'a> {
    /// `ranks` has a row for each column, with the table's rows in random order.
    pub fn new(
        ranks: &Array2<f32>,
        targets: Option<&'a [Vector]>,
        context: &Context,
    ) -> Result<Self> {
        let most = if targets.is_some() { WITH_TARGET } else { WITHOUT };
        let neighbors = most.neighbors;
        let rows = ranks.ncols().min(most.rows) / neighbors * neighbors;
        let queries = (most.queries * most.columns / ranks.nrows())
            .clamp(FEWEST_QUERIES, most.queries)
            .min(rows);
        // An odd number of cache lines keeps the columns from crowding into a few cache sets.
        let mut columns =
            Panel::zeros(ranks.nrows(), rows.next_multiple_of(STRIP) + padded::<f32>(1))?;
        for (column, ranks) in ranks.rows().into_iter().enumerate() {
            columns.row_mut(column).iter_mut().zip(ranks).for_each(|(to, rank)| *to = *rank);
        }
        if let Some(targets) = targets {
            let likeness = Likeness::Target(targets);
            return Ok(Self { columns, rows, queries, neighbors, likeness, by_chance: 2.0 });
        }
        let mut squares = buffer::zeros::<Strip>(queries.div_ceil(STRIP) * rows)?;
        let context = context.for_work(squares.len() * ranks.nrows());
        context.for_each(squares.chunks_mut(rows).enumerate(), |(strip, out)| {
            distances(columns.view(), strip * STRIP, out, &context)
        })?;
        let total: f64 = squares.iter().enumerate().fold(0.0, |total, (place, squares)| {
            let filled = STRIP.min(queries - place / rows * STRIP);
            total + f64::from(squares[..filled].iter().sum::<f32>())
        });
        let by_chance = (total / (queries * (rows - 1)) as f64).max(f32::MIN_POSITIVE.into());
        Ok(Self {
            columns,
            rows,
            queries,
            neighbors,
            likeness: Likeness::AllColumns(squares),
            by_chance,
        })
    }

    /// For each strip of queries in turn, their unlikeness with each candidate added.
    fn unlikeness(
        &self,
        chosen: &[f32],
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Strip>> {
        const CANDIDATES_BETWEEN_CHECKS: usize = 1024;
        let stride = self.columns.stride();
        let chosen = Strided::new(chosen, (chosen.len() / stride, stride), stride);
        let mut out = buffer::zeros(self.queries.div_ceil(STRIP) * candidates.len())?;
        let context = context.for_work(out.len() * self.rows / 3);
        context.fold(
            out.chunks_mut(candidates.len()).enumerate(),
            || buffer::zeros::<Strip>(self.rows),
            |near, (strip, out)| {
                let first = strip * STRIP;
                distances(chosen, first, near, &context)?;
                (first..self.rows)
                    .zip(0..STRIP)
                    .for_each(|(i, lane)| near[i][lane] = f32::INFINITY);
                for some in blocks(candidates.len(), CANDIDATES_BETWEEN_CHECKS) {
                    context.check()?;
                    let (candidates, out) = (&candidates[some.clone()], &mut out[some]);
                    vectorized!(simd => self.try_strip(simd, first, near, candidates, out));
                }
                Ok(())
            },
        )?;
        Ok(out)
    }

    #[inline(always)]
    fn try_strip<S: Simd>(
        &self,
        simd: S,
        first: usize,
        near: &[Strip],
        candidates: &[usize],
        out: &mut [Strip],
    ) {
        let weight = (1.0 / (self.neighbors as f64 * self.by_chance)) as f32;
        for part in blocks(self.rows, self.rows / self.neighbors) {
            for (some, out) in candidates.chunks(TOGETHER).zip(out.chunks_mut(TOGETHER)) {
                let mut columns = [&[][..]; TOGETHER];
                for (i, column) in columns.iter_mut().enumerate() {
                    *column = self.columns.row(some[i.min(some.len() - 1)]);
                }
                let found = nearest(simd, first, (part.start, &near[part.clone()]), columns);
                for (out, rows) in out.iter_mut().zip(found) {
                    for lane in 0..STRIP.min(self.queries - first) {
                        out[lane] += weight * self.between(first + lane, rows[lane] as usize);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn between(&self, query: usize, row: usize) -> f32 {
        match &self.likeness {
            Likeness::Target(targets) => {
                (0..FEATURES).map(|i| (targets[row][i] - targets[query][i]).powi(2)).sum()
            }
            Likeness::AllColumns(squares) => {
                squares[query / STRIP * self.rows + row][query % STRIP]
            }
        }
    }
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
        let after = self.unlikeness(&state.chosen, &[column], context)?;
        state.unlikeness.copy_from_slice(&after.as_flattened()[..self.queries]);
        buffer::reserve(&mut state.chosen, self.columns.stride())?;
        state.chosen.extend(self.columns.row(column));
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
        for (before, after) in state.unlikeness.chunks(STRIP).zip(after.chunks(candidates.len())) {
            for (sum, after) in sums.iter_mut().zip(after) {
                for gain in before.iter().zip(after).map(|(before, after)| before - after) {
                    *sum = [sum[0] + f64::from(gain), sum[1] + f64::from(gain).powi(2)];
                }
            }
        }
        // The best of many idle columns gains this many standard errors by chance.
        let by_chance = (2.0 * (2.0 * self.columns.n_rows() as f64).ln()).sqrt();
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
