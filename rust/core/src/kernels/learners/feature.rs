//! One variable in the forms that the learners read: ranks, standard scores and bins.

use crate::Result;
use crate::base::buffer;
use crate::kernels::rows::sorted_rows;

/// The number of groups that [`Feature::coarse`] makes.
pub(crate) const COARSE_BINS: usize = 4;
/// Past this kurtosis a few rows would decide a least-squares fit, so ranks stand in for the values.
const HEAVIEST_TAILS: f64 = 30.0;
/// Levels with fewer rows share a bin, since a learner could only memorise them.
const RAREST_LEVEL: usize = 3;

#[derive(Debug, Clone)]
pub(crate) struct Feature {
    /// Each row's bin. A quantity's bins ascend, and a category's start with the commonest level.
    pub bins: Vec<u8>,
    pub n_bins: usize,
    /// Whether the last bin holds the gaps.
    pub has_gaps: bool,
    pub values: Values,
}

#[derive(Debug, Clone)]
pub(crate) enum Values {
    /// Both have a mean of zero, and are zero in a gap.
    Quantity {
        /// Mid-ranks, within −1 to 1.
        ranks: Vec<f32>,
        /// Standard scores, or `None` if the tails are too heavy for them.
        scores: Option<Vec<f32>>,
    },
    /// Each row's level, counted from the commonest, and the number of levels.
    Levels(Vec<u32>, usize),
}

impl Feature {
    /// NaN is a gap. Only the order of the values decides their ranks and bins.
    pub fn quantity(values: &[f64]) -> Result<Self> {
        let order = sorted_rows(values)?;
        let runs = || order.chunk_by(|&a, &b| values[a as usize] == values[b as usize]);
        let most_bins = (2 * values.len().isqrt()).clamp(4, 48);
        // A value that fills a bin by itself leaves the other bins to the other values.
        let is_heavy = |run: &[u32]| run.len() * most_bins >= order.len();
        let (heavy, in_heavy) = runs()
            .filter(|run| is_heavy(run))
            .fold((0, 0), |(count, rows), run| (count + 1, rows + run.len()));
        let per_bin = (order.len() - in_heavy).div_ceil(most_bins.saturating_sub(heavy).max(1));

        let mut ranks = buffer::zeros(values.len())?;
        let mut bins = buffer::filled(u8::MAX, values.len())?;
        let (mut below, mut n_bins, mut filled) = (0, 0, usize::MAX);
        for run in runs() {
            if filled >= per_bin || is_heavy(run) {
                (n_bins, filled) = (n_bins + 1, 0);
            }
            let rank = (2 * below + run.len()) as f32 / order.len() as f32 - 1.0;
            for &row in run {
                (ranks[row as usize], bins[row as usize]) = (rank, (n_bins - 1) as u8);
            }
            below += run.len();
            filled = if is_heavy(run) { usize::MAX } else { filled + run.len() };
        }
        let scores = standard_scores(values, &order)?;
        Ok(Self::with_gaps(bins, n_bins, Values::Quantity { ranks, scores }))
    }

    /// Equal values are one level, and NaN is a gap. How the levels are numbered plays no part.
    pub fn category(values: &[f64]) -> Result<Self> {
        let order = sorted_rows(values)?;
        let mut runs =
            buffer::collect(order.chunk_by(|&a, &b| values[a as usize] == values[b as usize]))?;
        runs.sort_by_cached_key(|run| (usize::MAX - run.len(), run.iter().min().copied()));
        let common = runs.partition_point(|run| run.len() >= RAREST_LEVEL).min(253);
        let mut levels = buffer::zeros(values.len())?;
        let mut bins = buffer::filled(u8::MAX, values.len())?;
        for (level, run) in runs.iter().enumerate() {
            for &row in *run {
                (levels[row as usize], bins[row as usize]) =
                    (level as u32, level.min(common) as u8);
            }
        }
        Ok(Self::with_gaps(bins, runs.len().min(common + 1), Values::Levels(levels, runs.len())))
    }

    fn with_gaps(mut bins: Vec<u8>, n_bins: usize, values: Values) -> Self {
        let has_gaps = bins.contains(&u8::MAX);
        bins.iter_mut().for_each(|bin| *bin = (*bin).min(n_bins as u8));
        Self { bins, n_bins: n_bins + usize::from(has_gaps), has_gaps, values }
    }

    #[inline]
    pub fn is_ordered(&self) -> bool {
        matches!(self.values, Values::Quantity { .. })
    }

    /// Whether it is a quantity whose ranks stand in for its values.
    pub fn has_heavy_tails(&self) -> bool {
        matches!(self.values, Values::Quantity { scores: None, .. }) && self.n_filled() > 2
    }

    /// The number of bins that hold values.
    #[inline]
    pub fn n_filled(&self) -> usize {
        self.n_bins - usize::from(self.has_gaps)
    }

    #[inline]
    pub fn is_gap(&self, row: usize) -> bool {
        usize::from(self.bins[row]) == self.n_filled()
    }

    /// A bin's group among [`COARSE_BINS`]: a stretch of a quantity, a common level, or the rest.
    pub fn coarse(&self, bin: u8) -> usize {
        let (bin, groups) = (usize::from(bin), COARSE_BINS - usize::from(self.has_gaps));
        match bin == self.n_filled() {
            true => COARSE_BINS - 1,
            false if self.is_ordered() => bin * groups / self.n_filled(),
            false => bin.min(groups - 1),
        }
    }
}

fn standard_scores(values: &[f64], order: &[u32]) -> Result<Option<Vec<f32>>> {
    let [Some(low), Some(median), Some(high)] = [0, order.len() / 2, order.len().wrapping_sub(1)]
        .map(|place| order.get(place).map(|&row| values[row as usize] / 2.0))
    else {
        return Ok(None);
    };
    // Halves cannot overflow, and shares of the range can be squared.
    let (factor, count) = (1.0 / (high - low), order.len() as f64);
    let share = |value: f64| (value / 2.0 - median) * factor;
    let shares = || order.iter().map(|&row| share(values[row as usize]));
    let mean = shares().sum::<f64>() / count;
    let (second, fourth) = shares()
        .map(|share| (share - mean).powi(2))
        .fold((0.0, 0.0), |(second, fourth), square| (second + square, fourth + square * square));
    let (is_light, scale) =
        (fourth * count <= HEAVIEST_TAILS * second * second, (count / second).sqrt());
    let score = |&x: &f64| if x.is_nan() { 0.0 } else { ((share(x) - mean) * scale) as f32 };
    is_light.then(|| buffer::collect(values.iter().map(score))).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_a_rank_and_gaps_take_the_last_bin() {
        let feature = Feature::quantity(&[5.0, f64::NAN, -1.0, 5.0, 9.0]).unwrap();
        assert_eq!((&feature.bins[..], feature.n_bins), (&[1, 3, 0, 1, 2][..], 4));
        let Values::Quantity { ranks, .. } = feature.values else { panic!("not a quantity") };
        assert_eq!(ranks, [0.0, 0.0, -0.75, 0.0, 0.75]);
    }

    #[test]
    fn a_column_of_mostly_zeros_keeps_bins_for_the_rest() {
        let values = Vec::from_iter((0..2000).map(|row| f64::from(row - 1900).max(0.0)));
        assert!(Feature::quantity(&values).unwrap().n_bins > 20);
    }

    #[test]
    fn rare_levels_are_pooled() {
        let feature = Feature::category(&[7.0, 2.0, 2.0, 4.0, 2.0]).unwrap();
        assert_eq!((feature.bins, feature.n_bins), (vec![1, 0, 0, 1, 0], 2));
    }
}
