//! Relevance on a grid: the share of the target that the other rows of a row's cell predict.
//!
//! The score is taken at the best scale. A column that does not bear on the target only thins the
//! cells, so it lowers the score, and the search has a natural end.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::search::{Judge, Trial};
use super::target::{FEATURES, Vector};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::subsets::{Codes, Groups, Source, Subset};
use crate::{Context, Result};

pub(super) const FINEST: u64 = 128;

/// The chance of keeping a column, at one step, when none bears on the target.
pub(super) const FALSE_ALARM: f64 = 0.01;

/// A smaller share of the score can come from cutting the same cells at a better angle.
const LEAST_GAIN: f64 = 0.01;

pub(super) struct Explained<'a> {
    codes: Codes,
    targets: &'a [Vector],
    /// Rows of equal weight that are as noisy as these. A rare class makes it small.
    effective_rows: f64,
    columns: usize,
}

pub(super) struct State {
    subset: Subset<Codes>,
    best: Best,
    columns: u32,
}

#[derive(Clone, Copy, Default)]
struct Best {
    share: f64,
    scale: u64,
}

impl<'a> Explained<'a> {
    pub fn new(codes: Codes, targets: &'a [Vector], columns: usize) -> Self {
        let fourth_powers: f64 =
            targets.iter().map(|target| f64::from(target[FEATURES]).powi(2)).sum();
        Self {
            codes,
            targets,
            effective_rows: (targets.len() as f64).powi(2) / fourth_powers,
            columns,
        }
    }

    /// Whether much is unexplained while the cells are too coarse to show what one more column adds.
    pub fn is_exhausted(&self, state: &State) -> bool {
        const COARSE: u64 = 8;
        let is_sparse = COARSE.saturating_pow(state.columns + 2) > self.codes.rows as u64;
        state.columns > 0 && state.best.share < 0.9 && state.best.scale <= COARSE && is_sparse
    }

    /// The best pair of `candidates` that helps although neither column does alone, and how many
    /// pairs were tried. Such a dependence shows on coarse cells if it shows at all.
    pub fn best_pair(
        &self,
        state: &State,
        candidates: &[usize],
        most_pairs: usize,
        context: &Context,
    ) -> Result<(Option<[usize; 2]>, usize)> {
        let scales = self.codes.scales.iter().take_while(|&&scale| scale <= 6).count().max(1);
        let all_pairs = candidates.len() * candidates.len().saturating_sub(1) / 2;
        let stage = context.stage("trying pairs of columns", all_pairs.min(most_pairs));
        let (mut best, mut tried) =
            ((state.best.share + self.least_gain(state, all_pairs.min(most_pairs)), None), 0);
        for (place, &first) in candidates.iter().enumerate() {
            let seconds =
                &candidates[place + 1..candidates.len().min(place + 1 + most_pairs - tried)];
            if seconds.is_empty() {
                break;
            }
            let mut subset = state.subset.coarsest(scales)?;
            subset.add(&self.codes, first, context)?;
            for (&second, Best { share, .. }) in
                seconds.iter().zip(self.best_with(&subset, seconds, context)?)
            {
                if share > best.0 {
                    best = (share, Some([first, second]));
                }
            }
            tried += seconds.len();
            stage.advance(seconds.len())?;
        }
        Ok((best.1, tried))
    }

    /// The gain that chance would pass only rarely in so many `tests`: the tail of χ² falls as e^(−x/3).
    fn least_gain(&self, state: &State, tests: usize) -> f64 {
        let by_chance = 3.0 * (tests.max(1) as f64 / FALSE_ALARM).ln() / self.effective_rows;
        (by_chance.min(0.5) * (1.0 - state.best.share)).max(LEAST_GAIN * state.best.share)
    }

    fn best_with(
        &self,
        subset: &Subset<Codes>,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Best>> {
        let scales = subset.groups.len();
        let context = context.for_work(candidates.len() * scales * self.codes.rows);
        let shares = context.map(0..candidates.len() * scales, |sums, task| {
            let (column, scale) = (candidates[task / scales], task % scales);
            let sums = buffer::scratch(sums, self.codes.scales[scale] as usize)?;
            let cells = self.codes.cells(scale, [column]);
            let cell_of = |row: usize| cells(row as u32)[0];
            Ok(vectorized!(simd => explained(simd, &subset.groups[scale], &cell_of, self.targets, sums)) / self.codes.rows as f64)
        })?;
        let best = |shares: &[f64]| {
            let at_each =
                shares.iter().zip(&self.codes.scales).map(|(&share, &scale)| Best { share, scale });
            at_each
                .reduce(|best, next| if next.share > best.share { next } else { best })
                .unwrap_or_default()
        };
        Ok(shares.chunks(scales).map(best).collect())
    }
}

/// How far the squared error falls when each row is predicted by the rest of its cell. `sums` is all zero before and after.
#[inline(always)]
fn explained<S: Simd>(
    simd: S,
    groups: &Groups<u32>,
    cell_of: &impl Fn(usize) -> usize,
    targets: &[Vector],
    sums: &mut [Vector],
) -> f64 {
    let features = f32x16::from_fn(simd, |lane| f32::from(lane < FEATURES));
    let mut fall = 0.0;
    for rows in groups.cells() {
        for row in rows.clone() {
            let sum = &mut sums[cell_of(row)];
            *sum = (f32x16::load_array(simd, *sum) + f32x16::load_array(simd, targets[row]))
                .to_array();
        }
        if rows.len() < sums.len() {
            for row in rows {
                fall += settle(
                    f32x16::load_array(simd, std::mem::take(&mut sums[cell_of(row)])),
                    features,
                );
            }
        } else {
            for sum in sums.iter_mut() {
                fall += settle(f32x16::load_array(simd, std::mem::take(sum)), features);
            }
        }
    }
    fall
}

/// The prediction is the others' sum over their count plus a little, which tempers a lone neighbour.
#[inline(always)]
fn settle<S: Simd>(sum: f32x16<S>, features: f32x16<S>) -> f64 {
    const TEMPER: f32 = 0.25;
    let (total_squared, squares, count) =
        ((sum * sum * features).reduce_sum(), sum[FEATURES], sum[FEATURES + 1]);
    let weight = 1.0 / (count - 1.0 + TEMPER);
    let fall = weight
        * (2.0 * (total_squared - squares) - weight * ((count - 2.0) * total_squared + squares));
    if count > 1.0 { fall.into() } else { 0.0 }
}

impl Judge for Explained<'_> {
    type State = State;

    fn empty(&self, _: &Context) -> Result<State> {
        Ok(State { subset: Subset::empty(&self.codes)?, best: Best::default(), columns: 0 })
    }

    fn copy(&self, state: &State) -> Result<State> {
        Ok(State { subset: state.subset.try_clone()?, ..*state })
    }

    fn add(&self, state: &mut State, column: usize, context: &Context) -> Result<()> {
        let best = self.best_with(&state.subset, &[column], context)?[0];
        state.best = Best { share: best.share.max(0.0), ..best };
        state.columns += 1;
        state.subset.add(&self.codes, column, context)
    }

    fn try_each(
        &self,
        state: &State,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let noise = self.least_gain(state, self.columns);
        let trial = |best: Best| Trial {
            merit: best.share - state.best.share,
            noise: noise / 4.0,
            helps: best.share - state.best.share > noise,
        };
        Ok(self.best_with(&state.subset, candidates, context)?.into_iter().map(trial).collect())
    }

    fn score(&self, state: &State) -> f64 {
        state.best.share
    }
}
