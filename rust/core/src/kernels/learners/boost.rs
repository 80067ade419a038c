//! Gradient boosting of small trees under squared error (Friedman 2001), on binned features.
//!
//! A node is split only if the gain is more than chance would give, so the fit stops by itself and
//! the test rows play no part in it.

use super::histogram::{Lanes, PRIOR_ROWS, Sums, TOGETHER, best_split, fill, plus, with_lanes};
use super::pairs::{halves, interacting};
use super::tree::Grower;
use super::{COARSE_BINS, Feature, Outputs, Split};
use crate::base::buffer;
use crate::{Context, Result};

/// A tree that gains less of the error that is left has stalled, and pairs are then searched.
const STALLED: f64 = 0.01;
/// A tree that gains less of the target's variance is the last.
const NEGLIGIBLE: f64 = 2e-4;

/// Each tree takes a large step, so few are needed.
const MOST_TREES: usize = 40;

pub(crate) struct Boosted {
    /// For each feature, how far its splits lowered the training error, as a share of all of it.
    pub importances: Vec<f64>,
    /// The share of the target that is explained on the training rows.
    pub train_share: f64,
    /// Each row's [`Sums`].
    residuals: Vec<f32>,
    lanes: usize,
    width: usize,
    /// The mean squared residual of the training rows.
    variance: f32,
}

/// Fits the `target` on the training rows, all of which have a value. It gives up once a share of
/// `goal` is out of reach.
pub(crate) fn boost(
    features: &[&Feature],
    target: &Outputs,
    split: &Split,
    goal: f64,
    context: &Context,
) -> Result<Boosted> {
    with_lanes!(target.width(), |lanes| fit(lanes, features, target, split, goal, context))
}

fn fit<const L: usize>(
    _: Lanes<L>,
    features: &[&Feature],
    target: &Outputs,
    split: &Split,
    goal: f64,
    context: &Context,
) -> Result<Boosted> {
    let (n_train, width) = (split.train.len().max(1) as f64, target.width());
    let mut residuals = buffer::filled([0.0; L], target.values.ncols())?;
    let mut whole = 0.0;
    for (lane, line) in target.values.outer_iter().enumerate() {
        let train = || split.train.iter().map(|&row| f64::from(line[row as usize]));
        let mean = train().sum::<f64>() / n_train;
        whole += train().map(|value| (value - mean).powi(2)).sum::<f64>();
        for (sums, value) in residuals.iter_mut().zip(line) {
            (sums[lane], sums[L - 1]) = (value - mean as f32, 1.0);
        }
    }
    let mut grower = Grower::new(features, residuals, split, context)?;
    let chance = by_chance(features.len(), width);
    let (mut error, mut root, mut may_pair, mut sees_all) = (whole, None, features.len() > 1, true);
    let most_trees = if whole > 0.0 { MOST_TREES } else { 0 };
    for tree in 1..=most_trees {
        let gain = grower.grow(sees_all, root.as_ref(), (error / n_train) as f32, chance)?;
        error = (error - gain).max(0.0);
        let (has_stalled, was_forced) = (gain <= STALLED * error, root.is_some());
        if has_stalled && was_forced {
            root = None;
        } else if has_stalled && may_pair && error > 0.1 * whole {
            root = paired_root(features, &grower.residuals, width, &split.train, context)?;
            may_pair = root.is_some();
        }
        // Gains shrink by about half from one tree to the next at first, and then more slowly.
        let is_hopeless = has_stalled && error - 12.0 * gain > (1.0 - goal) * whole;
        let is_done = (gain <= NEGLIGIBLE * whole || is_hopeless) && root.is_none() && !was_forced;
        if is_done && (sees_all || grower.uses_all()) {
            break;
        }
        // Most trees try only the features that earlier ones used, which is much quicker.
        sees_all = is_done || root.is_some() || tree < 3 || tree % 3 == 0;
    }
    let whole = whole.max(f64::MIN_POSITIVE);
    Ok(Boosted {
        importances: grower.gains.iter().map(|gain| gain / whole).collect(),
        train_share: 1.0 - error / whole,
        residuals: grower.residuals.into_flattened(),
        lanes: L,
        width,
        variance: (error / n_train) as f32,
    })
}

/// The gain, in residual variances, that a split must pass. Chance gives less to many outputs, whose
/// noise averages out.
fn by_chance(n_features: usize, width: usize) -> f32 {
    let one_output = 4.0 + 1.5 * (n_features.max(1) as f32).ln();
    1.0 + (one_output - 1.0) / (width.saturating_sub(1).max(1) as f32).sqrt()
}

/// A first split that gains nothing itself, but lets the next one show an interaction.
fn paired_root<const L: usize>(
    features: &[&Feature],
    residuals: &[Sums<L>],
    width: usize,
    rows: &[u32],
    context: &Context,
) -> Result<Option<(usize, [bool; 256])>> {
    let line = |lane: usize| buffer::collect(rows.iter().map(|&row| residuals[row as usize][lane]));
    for lane in 0..width.min(2) {
        if let Some(first) = interacting(features, &line(lane)?, rows, context)? {
            return Ok(Some((first, halves(features[first], rows))));
        }
    }
    Ok(None)
}

impl Boosted {
    /// The residual of each output in a row.
    pub fn residuals(&self, row: u32) -> &[f32] {
        &self.residuals[row as usize * self.lanes..][..self.width]
    }

    /// The squared error in a row.
    pub fn error(&self, row: u32) -> f64 {
        self.residuals(row).iter().map(|&residual| f64::from(residual * residual)).sum()
    }

    /// For each candidate, how much more than chance it would gain on the residuals of these `rows`:
    /// by a split of them all, and by splits within the coarse bins of one of the `given` features.
    pub fn prospects(
        &self,
        candidates: &[&Feature],
        given: &[&Feature],
        rows: &[u32],
        context: &Context,
    ) -> Result<Vec<f64>> {
        let mut partitions = vec![vec![buffer::collect(rows.iter().copied())?]];
        for feature in given {
            let mut cells = vec![Vec::new(); COARSE_BINS];
            let cell_of = Vec::from_iter((0..feature.n_bins).map(|bin| feature.coarse(bin as u8)));
            rows.iter()
                .for_each(|&row| cells[cell_of[usize::from(feature.bins[row as usize])]].push(row));
            cells.retain(|cell| cell.len() as f32 > 4.0 * PRIOR_ROWS);
            partitions.push(cells);
        }
        let context = context.for_work(candidates.len() * rows.len() * partitions.len());
        let found = context.map(candidates.chunks(TOGETHER), |(), features| {
            Ok(with_lanes!(self.width, |lanes| self.prospects_of(lanes, features, &partitions)))
        })?;
        Ok(found.into_iter().flatten().take(candidates.len()).collect())
    }

    fn prospects_of<const L: usize>(
        &self,
        _: Lanes<L>,
        features: &[&Feature],
        partitions: &[Vec<Vec<u32>>],
    ) -> [f64; TOGETHER] {
        let residuals = self.residuals.as_chunks::<L>().0;
        let mut histograms = vec![[0.0; L]; features.iter().map(|feature| feature.n_bins).sum()];
        let (mut alone, mut within) = ([0.0; TOGETHER], [f32::MIN; TOGETHER]);
        for (place, cells) in partitions.iter().enumerate() {
            let mut gains = [0.0; TOGETHER];
            for rows in cells {
                fill(features, residuals, rows, &mut histograms);
                let total = histograms[..features[0].n_bins].iter().fold([0.0; L], plus);
                let mut rest = &histograms[..];
                for (feature, gain) in features.iter().zip(&mut gains) {
                    let own = rest.split_off(..feature.n_bins).unwrap_or_default();
                    // The best of many cuts of noise gains about this much.
                    let cuts = 1.0
                        + (feature.n_bins.max(2) as f32 - 1.0).ln() / (self.width as f32).sqrt();
                    *gain += best_split(feature, own, &total, self.variance, None)
                        - cuts * self.variance;
                }
            }
            for i in 0..TOGETHER {
                if place == 0 { alone[i] = gains[i] } else { within[i] = within[i].max(gains[i]) }
            }
        }
        let margin = 3.0 * self.variance;
        let best = |i: usize| alone[i].max(within[i] - margin);
        std::array::from_fn(|i| f64::from(best(i) / self.variance.max(f32::MIN_POSITIVE)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::mix;

    #[test]
    fn xor_is_learnt_and_noise_is_not() {
        let draws =
            |column: u64| Vec::from_iter((0..900).map(|row| (mix(row * 16 + column) % 2) as f64));
        let features =
            Vec::from_iter((0..8).map(|column| Feature::quantity(&draws(column)).unwrap()));
        let split = Split { train: (0..600).collect(), test: (600..900).collect() };
        let share = |y: Vec<f64>| {
            let target = Outputs::values(&Feature::category(&y).unwrap()).unwrap();
            let fit =
                boost(&Vec::from_iter(&features), &target, &split, 0.0, &Context::new()).unwrap();
            1.0 - split.test.iter().map(|&row| fit.error(row)).sum::<f64>() / 300.0
        };
        assert!(share(draws(2).iter().zip(draws(5)).map(|(a, b)| (a - b).abs()).collect()) > 0.99);
        assert!(share(draws(9)).abs() < 0.05);
    }
}
