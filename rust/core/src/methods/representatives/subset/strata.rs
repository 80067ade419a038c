//! The parts of a table that rows are chosen from separately, and each one's share of the size.

use crate::Result;
use crate::base::buffer;
use crate::prepare::MappedRows;

/// Rows that a choice is made among. Positions count within them.
pub(super) struct Stratum<'a> {
    pub rows: MappedRows<'a>,
    /// Where the rows are among all validated ones, unless they are all.
    pub positions: Option<Vec<usize>>,
    /// Positive, and of the order of one. None if all are equal.
    pub weights: Option<Vec<f64>>,
    /// The rows that must be chosen, and where each is in the caller's list of them.
    pub kept: Vec<usize>,
    pub kept_ranks: Vec<usize>,
    /// How many rows to choose, the kept ones included.
    pub quota: usize,
}

impl Stratum<'_> {
    pub fn position(&self, row: usize) -> usize {
        self.positions.as_ref().map_or(row, |positions| positions[row])
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.as_ref().map_or(self.rows.n_rows() as f64, |weights| weights.iter().sum())
    }

    /// The rows that are not among `chosen`, in ascending order.
    pub fn others(&self, chosen: &[usize]) -> Result<impl Iterator<Item = usize> + use<>> {
        let mut is_chosen = buffer::zeros::<bool>(self.rows.n_rows())?;
        chosen.iter().for_each(|&row| is_chosen[row] = true);
        Ok((0..is_chosen.len()).filter(move |&row| !is_chosen[row]))
    }
}

/// What a stratum weighs, and the fewest and the most rows that it can get.
pub(super) struct Claim {
    pub weight: f64,
    pub fewest: usize,
    pub most: usize,
}

/// Divides `size`, which lies within the sums of the limits, in proportion to the weights as far as
/// the limits allow. The largest remainders are rounded up.
pub(super) fn apportion(claims: &[Claim], size: usize) -> Result<Vec<usize>> {
    let share = |claim: &Claim, rate: f64| {
        (claim.weight * rate).clamp(claim.fewest as f64, claim.most as f64)
    };
    // Positive floats sort as their bits do, so this finds the highest rate that does not overshoot.
    let rate = f64::from_bits((0..63).rev().fold(0, |bits: u64, bit| {
        let rate = f64::from_bits(bits | 1 << bit);
        let total = || claims.iter().map(|claim| share(claim, rate)).sum::<f64>();
        if rate.is_finite() && total() <= size as f64 { rate.to_bits() } else { bits }
    }));
    let mut quotas = buffer::collect(claims.iter().map(|claim| share(claim, rate) as usize))?;
    let mut order = buffer::collect(0..claims.len())?;
    let remainder = |i: usize| share(&claims[i], rate).fract();
    order.sort_by(|&a, &b| remainder(b).total_cmp(&remainder(a)));
    let mut left = size - quotas.iter().sum::<usize>();
    for i in order {
        let more = usize::from(left > 0 && quotas[i] < claims[i].most);
        (quotas[i], left) = (quotas[i] + more, left - more);
    }
    Ok(quotas)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_proportional_within_their_limits() {
        let quotas = |claims: &[(f64, usize, usize)], size| {
            let claim = |&(weight, fewest, most)| Claim { weight, fewest, most };
            apportion(&Vec::from_iter(claims.iter().map(claim)), size).unwrap()
        };
        assert_eq!(quotas(&[(47.0, 0, 47), (34.0, 0, 34), (19.0, 0, 19)], 10), [5, 3, 2]);
        assert_eq!(quotas(&[(98.0, 1, 98), (1.0, 1, 1), (1.0, 1, 1)], 10), [8, 1, 1]);
        assert_eq!(quotas(&[(1e9, 0, 2), (1.0, 0, 50), (3.0, 0, 50)], 10), [2, 2, 6]);
        assert_eq!(quotas(&[(1.0, 7, 50), (1.0, 0, 50)], 10), [7, 3]);
    }
}
