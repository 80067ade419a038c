//! Redundancy with no scales given: a column is kept while most of it is new.
//!
//! Take the pairs of rows that share a cell of the chosen columns, and the share of them that also
//! share a cell of the candidate. If the candidate is new, that share falls as 1/ℓ, and the slope is
//! the dimension that it adds. If the others determine it, the share stays level.

use super::published::ratio_curve;
use super::search::{Judge, Trial};
use crate::kernels::subsets::{Codes, Subset};
use crate::{Context, Result};

/// Finer cells would count a few percent of noise as a dimension.
pub(super) const FINEST: u64 = 32;

/// The pairs that a wholly new column must leave at the finest scale that is read.
const FEWEST_PAIRS: u64 = 100;
const WINDOW: usize = 4;

/// Curvature gives a function of the other columns about half of this.
const LEAST_NOVELTY: f64 = 0.4;

pub(super) struct Novelty {
    codes: Codes,
    /// Each column's pairs at each scale, by itself.
    alone: Vec<Vec<u64>>,
}

pub(super) struct State {
    subset: Subset<Codes>,
    columns: Vec<usize>,
    /// Coarser scales are counted only once the window reaches them.
    first_scale: usize,
    dimension: f64,
}

impl Novelty {
    pub fn new(codes: Codes, columns: usize, context: &Context) -> Result<Self> {
        let alone =
            Subset::empty(&codes)?.pairs_with(&codes, &Vec::from_iter(0..columns), context)?;
        Ok(Self { codes, alone })
    }

    /// How many scales, from the coarsest, have pairs enough to judge one more column.
    fn usable_scales(&self, state: &State) -> usize {
        let counted =
            state.subset.pairs().into_iter().zip(&self.codes.scales).skip(state.first_scale);
        state.first_scale
            + counted.take_while(|&(pairs, scale)| pairs / scale >= FEWEST_PAIRS).count()
    }

    fn fill_window(&self, state: &mut State, context: &Context) -> Result<()> {
        while state.first_scale > self.usable_scales(state).saturating_sub(WINDOW) {
            state.first_scale -= 1;
            state.subset.fill(&self.codes, state.first_scale, &state.columns, context)?;
        }
        Ok(())
    }

    /// Whether the cells have become too coarse to tell a new column from a curved function of the others.
    pub fn is_exhausted(&self, state: &State) -> bool {
        self.usable_scales(state) <= WINDOW
    }

    /// The dimension that a column adds, with its trial, from the pairs before and after.
    fn judge(&self, column: usize, usable: usize, before: &[u64], after: &[u64]) -> (f64, Trial) {
        let end = usable.max(2);
        let window = end.saturating_sub(WINDOW)..end;
        let read = |before: &dyn Fn(usize) -> f64, after: &[u64]| {
            let at_least_one: Vec<u64> =
                after[window.clone()].iter().map(|&pairs| pairs.max(1)).collect();
            let curve = ratio_curve(
                &self.codes.scales[window.clone()],
                |i| before(window.start + i).max(1.0),
                &at_least_one,
            );
            (
                curve.slope(f64::NEG_INFINITY, f64::INFINITY).value,
                curve.y.iter().sum::<f64>() / curve.y.len() as f64,
            )
        };
        let rows = self.codes.rows as f64;
        let (dimension, information) = read(&|i| before[i] as f64, after);
        let (own_dimension, own_information) =
            read(&|_| rows * (rows - 1.0) / 2.0, &self.alone[column]);
        // A column with few values has no slope to give, so there the level decides.
        let novelty = if own_dimension > 0.6 {
            dimension / own_dimension
        } else {
            information / own_information
        };
        (
            dimension.max(0.0),
            Trial { merit: information, noise: 0.02, helps: novelty > LEAST_NOVELTY },
        )
    }
}

impl Judge for Novelty {
    type State = State;

    fn empty(&self, context: &Context) -> Result<State> {
        let first_scale = self.codes.scales.len() - WINDOW;
        let subset = Subset::from_scale(&self.codes, first_scale)?;
        let mut state = State { subset, columns: Vec::new(), first_scale, dimension: 0.0 };
        self.fill_window(&mut state, context).map(|()| state)
    }

    fn copy(&self, state: &State) -> Result<State> {
        Ok(State { subset: state.subset.try_clone()?, columns: state.columns.clone(), ..*state })
    }

    fn add(&self, state: &mut State, column: usize, context: &Context) -> Result<()> {
        let (usable, before) = (self.usable_scales(state), state.subset.pairs());
        state.subset.add(&self.codes, column, context)?;
        state.columns.push(column);
        if usable >= WINDOW {
            state.dimension += self.judge(column, usable, &before, &state.subset.pairs()).0;
        }
        self.fill_window(state, context)
    }

    fn try_each(
        &self,
        state: &State,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let (usable, before) = (self.usable_scales(state), state.subset.pairs());
        let after = if state.columns.is_empty() {
            candidates.iter().map(|&column| self.alone[column].clone()).collect()
        } else {
            state.subset.pairs_with(&self.codes, candidates, context)?
        };
        Ok(candidates
            .iter()
            .zip(after)
            .map(|(&column, after)| self.judge(column, usable, &before, &after).1)
            .collect())
    }

    fn score(&self, state: &State) -> f64 {
        state.dimension
    }
}
