//! How fast neighbours recede. In `d` dimensions ln(T_{j+1} / T_j) has the mean 1 / (d j), whatever
//! the density, where T_j is the distance to the j-th neighbour. Ranks count from 1.

use std::f64::consts::LN_2;

use super::search::Nearest;

/// A distance counts as at least this share of the last in its list, so that logs stay finite.
const LEAST_SHARE: f64 = 1e-18;
/// So many such shares can be multiplied before a log must be taken.
const FACTORS: usize = 16;

/// What the mean log of the distance grows by between two ranks, in one dimension.
pub(crate) fn expected_growth(from: usize, to: usize) -> f64 {
    (from..to).map(|rank| 1.0 / rank as f64).sum()
}

/// The sum of ln(T_k / T_j) over j < k, for a list of `k` distances.
pub(crate) fn log_spread(distances: &[f64]) -> f64 {
    let Some((&last, nearer)) = distances.split_last().filter(|(last, _)| **last > 0.0) else {
        return 0.0;
    };
    let share = |distance: &f64| (distance / last).max(LEAST_SHARE);
    nearer
        .chunks(FACTORS)
        .map(|some| -libm::log(some.iter().map(share).product()))
        .sum::<f64>()
        .abs()
}

impl Nearest {
    /// Each query's distances.
    pub fn lists(&self) -> std::slice::ChunksExact<'_, f64> {
        self.distances.as_slice().unwrap_or_default().chunks_exact(self.k())
    }

    /// The mean log of the distances at a rank.
    pub fn mean_log(&self, rank: usize) -> f64 {
        const FRACTION: u64 = (1 << 52) - 1;
        // One log of a product will do, if the exponents are kept apart.
        let (mut product, mut exponents) = (1.0, 0i64);
        for list in self.lists() {
            let (own, least) =
                (list[rank - 1], LEAST_SHARE * list[list.len() - 1] + f64::MIN_POSITIVE);
            let bits = if own > least { own } else { least }.to_bits();
            exponents += (bits >> 52) as i64 - 1023;
            product *= f64::from_bits(bits & FRACTION | 1f64.to_bits());
            if product > 2f64.powi(512) {
                (product, exponents) = (product * 2f64.powi(-512), exponents + 512);
            }
        }
        (libm::log(product) + exponents as f64 * LN_2) / self.lists().len() as f64
    }

    /// The dimension at which distances grow from one rank to a later one as they do here.
    pub fn growth(&self, from: usize, to: usize) -> f64 {
        expected_growth(from, to) / (self.mean_log(to) - self.mean_log(from))
    }
}
