//! Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), on binned features.
//!
//! Each node takes the best of a few random cuts, and the forest is the mean of its trees. Unlike
//! boosting it gains from columns that are weak or say much the same, since their noise averages out.

use std::hint::select_unpredictable;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::cuts::{BinRows, CUTS, Cut};
use super::histogram::{Lanes, PRIOR_ROWS, Sums, minus, plus, times, with_lanes};
use super::{Feature, Outputs, Split};
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// A tree sees at most so many rows. With more, boosting is the better learner.
const MOST_ROWS: usize = 3000;
const SMALLEST_LEAF: usize = 2;
/// Random cuts are seldom so uneven as to reach this.
const MOST_DEPTH: usize = 24;

pub(crate) struct Forest {
    /// For each feature, the fall in training error that its cuts brought.
    pub importances: Vec<f64>,
    /// The residual of each output, for one test row after another.
    pub residuals: Vec<f32>,
}

/// Fits the `target` on the training rows, which are in random order.
pub(crate) fn forest(
    features: &[&Feature],
    target: &Outputs,
    split: &Split,
    context: &Context,
) -> Result<Forest> {
    let (width, n_trees) = (target.width(), (20_000 / split.train.len().max(1)).clamp(16, 64));
    let bins = BinRows::new(features)?;
    let trees = context.map(0..n_trees, |(), seed| {
        with_lanes!(width, |lanes| tree(lanes, &bins, target, split, seed))
    })?;
    let truth = |&row: &u32| target.values.column(row as usize);
    let mut residuals = buffer::collect(split.test.iter().flat_map(truth).copied())?;
    let mut importances = vec![0.0; features.len()];
    for (gains, guesses) in trees {
        importances.iter_mut().zip(gains).for_each(|(sum, gain)| *sum += gain);
        residuals.iter_mut().zip(guesses).for_each(|(left, guess)| *left -= guess / n_trees as f32);
    }
    Ok(Forest { importances, residuals })
}

/// Each feature's gain, and the guesses for the test rows.
fn tree<const L: usize>(
    _: Lanes<L>,
    bins: &BinRows,
    target: &Outputs,
    split: &Split,
    seed: usize,
) -> Result<(Vec<f64>, Vec<f32>)> {
    let rows = split.train.iter().cycle().skip(seed * MOST_ROWS % split.train.len().max(1));
    let with_values = |&row: &u32| {
        let mut sums = [0.0; L];
        sums.iter_mut().zip(target.values.column(row as usize)).for_each(|(sum, &x)| *sum = x);
        sums[L - 1] = 1.0;
        (row, sums)
    };
    let mut train = buffer::collect(rows.take(split.train.len().min(MOST_ROWS)).map(with_values))?;
    let mut test = buffer::collect(split.test.iter().copied().zip(0..))?;
    let n_features = bins.n_features();
    let mut tree = Tree {
        bins,
        n_tried: n_features.div_ceil(2).max(2).min(4 + 2 * n_features.isqrt()),
        smallest_parted: (train.len() / 200).max(2 * SMALLEST_LEAF + 1),
        state: (seed as u64) << 32,
        width: target.width(),
        gains: vec![0.0; n_features],
        guesses: buffer::zeros(test.len() * target.width())?,
    };
    let total = train.iter().fold([0.0; L], |sums, (_, own)| plus(sums, own));
    tree.branch(&mut train, &mut test, total, 0);
    Ok((tree.gains, tree.guesses))
}

struct Tree<'a> {
    bins: &'a BinRows<'a>,
    n_tried: usize,
    smallest_parted: usize,
    state: u64,
    width: usize,
    gains: Vec<f64>,
    guesses: Vec<f32>,
}

impl<'a> Tree<'a> {
    #[inline(always)]
    fn best_cut<S: Simd, const L: usize>(
        &mut self,
        simd: S,
        rows: &[(u32, Sums<L>)],
        total: &Sums<L>,
    ) -> Option<(Cut<'a>, Sums<L>)> {
        let mean = times(*total, 1.0 / total[L - 1]);
        let (mut best, mut most) = (None, 1e-6);
        // A cut that leaves a side too small does not count, up to as many again.
        let (mut to_try, mut to_draw) = (self.n_tried, 2 * self.n_tried);
        while to_try > 0 && to_draw > 0 {
            let mut drawn = to_draw.min(CUTS);
            let cuts = self.bins.draw(self.state, drawn, rows);
            let lefts = self.bins.left_sums(simd, &cuts, rows);
            let (n_left, mut squares) = (lefts[L - 1], f32x16::splat(simd, 0.0));
            let n_right = -n_left + total[L - 1];
            for lane in 0..L - 1 {
                let excess = lefts[lane] - n_left * mean[lane];
                squares += excess * excess;
            }
            let gains = (squares / (n_left * n_right / total[L - 1] + PRIOR_ROWS)).to_array();
            let mut valid =
                n_left.min(n_right).simd_ge(SMALLEST_LEAF as f32).to_bitmask() & ((1 << drawn) - 1);
            let mut winner = CUTS;
            while valid != 0 && to_try > 0 {
                let at = valid.trailing_zeros() as usize % CUTS;
                (winner, most) =
                    select_unpredictable(gains[at] > most, (at, gains[at]), (winner, most));
                (valid, to_try) = (valid & (valid - 1), to_try - 1);
                drawn = if to_try == 0 { at + 1 } else { drawn };
            }
            if winner < CUTS {
                let mut left = [0.0; L];
                (0..L).for_each(|lane| left[lane] = lefts[lane].to_array()[winner]);
                best = Some((self.bins.cut(&cuts, winner), left));
            }
            (self.state, to_draw) = (self.state + drawn as u64, to_draw - drawn);
        }
        best.inspect(|(cut, _)| self.gains[cut.place] += f64::from(most))
    }

    fn branch<const L: usize>(
        &mut self,
        train: &mut [(u32, Sums<L>)],
        test: &mut [(u32, u32)],
        total: Sums<L>,
        depth: usize,
    ) {
        let may_part = train.len() >= self.smallest_parted
            && depth < MOST_DEPTH
            && train.iter().any(|(_, own)| *own != train[0].1);
        let best =
            if may_part { vectorized!(simd => self.best_cut(simd, train, &total)) } else { None };
        let Some((cut, left)) = best else {
            for &(_, place) in &*test {
                let guesses = &mut self.guesses[place as usize * self.width..][..self.width];
                guesses.iter_mut().zip(total).for_each(|(guess, sum)| *guess = sum / total[L - 1]);
            }
            return;
        };
        let ([train_left, train_right], [test_left, test_right]) =
            (part(train, cut), part(test, cut));
        self.branch(train_left, test_left, left, depth + 1);
        self.branch(train_right, test_right, minus(total, &left), depth + 1);
    }
}

/// The rows that go left, and those that go right.
fn part<'r, T>(rows: &'r mut [(u32, T)], cut: Cut) -> [&'r mut [(u32, T)]; 2] {
    let mut n_left = 0;
    for i in 0..rows.len() {
        let is_left = cut.is_left(rows[i].0);
        rows.swap(n_left, i);
        n_left += usize::from(is_left);
    }
    rows.split_at_mut(n_left).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::mix;

    #[test]
    fn a_curve_is_learnt_from_the_feature_that_carries_it() {
        let draws = |column: u64| (0..900).map(move |row| (mix(row * 4 + column) % 100) as f64);
        let feature = |values: Vec<f64>| Feature::quantity(&values).unwrap();
        let features = [0, 1, 2].map(|column| feature(draws(column).collect()));
        let target = feature(draws(1).map(|x| (x / 15.0).sin()).collect());
        let split = Split { train: (0..600).collect(), test: (600..900).collect() };
        let target = Outputs::values(&target).unwrap();
        let fit = forest(&features.each_ref(), &target, &split, &Context::new()).unwrap();
        assert!(fit.residuals.iter().map(|x| x * x).sum::<f32>() < 0.05 * 300.0);
        assert!(fit.importances[1] > 10.0 * fit.importances[0]);
    }
}
