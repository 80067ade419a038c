//! Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), on binned features.
//!
//! Each node takes the best of a few random cuts, and the forest is the mean of its trees. Unlike
//! boosting it gains from columns that are weak or say much the same, since their noise averages out.

use super::histogram::{Lanes, Sums, fall, minus, plus, times, with_lanes};
use super::{Feature, Outputs, Split};
use crate::base::buffer;
use crate::base::random::mix;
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
    let trees = context.map(0..n_trees, |(), seed| {
        with_lanes!(width, |lanes| tree(lanes, features, target, split, seed))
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
    features: &[&Feature],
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
    let mut tree = Tree {
        features,
        n_tried: features.len().div_ceil(2).max(2).min(4 + 2 * features.len().isqrt()),
        smallest_parted: (train.len() / 200).max(2 * SMALLEST_LEAF + 1),
        state: (seed as u64) << 32,
        width: target.width(),
        gains: vec![0.0; features.len()],
        guesses: buffer::zeros(test.len() * target.width())?,
    };
    let total = train.iter().fold([0.0; L], |sums, (_, own)| plus(sums, own));
    tree.branch(&mut train, &mut test, total, 0);
    Ok((tree.gains, tree.guesses))
}

struct Tree<'a> {
    features: &'a [&'a Feature],
    n_tried: usize,
    smallest_parted: usize,
    state: u64,
    width: usize,
    gains: Vec<f64>,
    guesses: Vec<f32>,
}

/// The bins `first..=first + span` of a feature go to the left.
#[derive(Clone, Copy)]
struct Cut<'a> {
    place: usize,
    bins: &'a [u8],
    first: u8,
    span: u8,
}

impl Cut<'_> {
    #[inline(always)]
    fn is_left(self, row: u32) -> bool {
        self.bins[row as usize].wrapping_sub(self.first) <= self.span
    }

    #[inline(always)]
    fn left_of<const L: usize>(self, rows: &[(u32, Sums<L>)]) -> Sums<L> {
        // Two sums, so that no addition waits for the last.
        let (mut sums, (pairs, last)) = ([[0.0; L]; 2], rows.as_chunks::<2>());
        for [first, second] in pairs {
            sums = [self.added(sums[0], first), self.added(sums[1], second)];
        }
        for row in last {
            sums[0] = self.added(sums[0], row);
        }
        plus(sums[0], &sums[1])
    }

    #[inline(always)]
    fn added<const L: usize>(self, mut sums: Sums<L>, (row, own): &(u32, Sums<L>)) -> Sums<L> {
        let mask = u32::from(self.is_left(*row)).wrapping_neg();
        for lane in 0..L {
            sums[lane] += f32::from_bits(own[lane].to_bits() & mask);
        }
        sums
    }
}

impl<'a> Tree<'a> {
    /// A cut at a random row: of its level from the others, or of the values up to or from its own.
    #[inline(always)]
    fn random_cut<T>(&mut self, rows: &[(u32, T)]) -> Cut<'a> {
        self.state += 1;
        let bits = mix(self.state);
        let below = |count: usize, shift: u32| {
            (((bits >> shift & 0xff_ffff) * count as u64) >> 24) as usize
        };
        let place = below(self.features.len(), 0);
        let feature = self.features[place];
        let bin = feature.bins[rows[below(rows.len(), 24)].0 as usize];
        let last = feature.n_filled().saturating_sub(1) as u8;
        let (first, span) = match feature.is_ordered() && bin <= last {
            false => (bin, 0),
            true if bin == last || (bin > 0 && bits >> 63 == 1) => (bin, last - bin),
            true => (0, bin),
        };
        Cut { place, bins: &feature.bins, first, span }
    }

    #[inline(always)]
    fn best_cut<const L: usize>(
        &mut self,
        rows: &[(u32, Sums<L>)],
        total: &Sums<L>,
    ) -> Option<(Cut<'a>, Sums<L>)> {
        let mean = times(*total, 1.0 / total[L - 1]);
        let (mut best, mut most, mut tried) = (None, 1e-6, 0);
        // A cut that leaves a side too small does not count, up to as many again.
        for _ in 0..2 * self.n_tried {
            let cut = self.random_cut(rows);
            let left = cut.left_of(rows);
            let (n_left, n_right) = (left[L - 1], total[L - 1] - left[L - 1]);
            if n_left.min(n_right) < SMALLEST_LEAF as f32 {
                continue;
            }
            let mut excess = minus(left, &times(mean, n_left));
            excess[L - 1] = n_left * n_right / total[L - 1];
            let gain = fall(&excess);
            if gain > most {
                (best, most) = (Some((cut, left)), gain);
            }
            tried += 1;
            if tried == self.n_tried {
                break;
            }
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
        let best = if may_part { vectorized!(_ => self.best_cut(train, &total)) } else { None };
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
