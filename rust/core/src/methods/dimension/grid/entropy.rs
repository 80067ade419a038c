//! Rényi information RI_q = ln(Σ p^q) / (1 − q) of one scale's cells, where p is a cell's share.

use libm::lgamma;

use super::falling_factorial::FallingFactorial;
use crate::kernels::grid::Occupancy;

/// The published formula, with each cell's share of the rows as its p.
pub(crate) fn plain(occupancy: &Occupancy, q: f64) -> f64 {
    let rows = occupancy.rows();
    let mean =
        |f: &dyn Fn(f64) -> f64| occupancy.sum(|count| count / rows * f((count / rows).ln()));
    if q == 1.0 {
        return -mean(&|log_share| log_share);
    }
    if (q - 1.0).abs() < 0.01 {
        return mean(&|log_share| ((q - 1.0) * log_share).exp_m1()).ln_1p() / (1.0 - q);
    }
    // Relative to the cell with the largest term, so that no power overflows.
    let largest = if q > 0.0 { occupancy.bins.last() } else { occupancy.bins.first() };
    let pivot = largest.map_or(rows, |bin| bin.rows);
    q / (1.0 - q) * (pivot / rows).ln()
        + occupancy.sum(|count| (count / pivot).powf(q)).ln() / (1.0 - q)
}

/// An estimate for the population that the rows were drawn from, continuous in q.
///
/// Σ p^q is the chance that q rows share a cell, with Γ in place of the factorials. For whole q ≥ 2
/// that is Morisita's unbiased count. Below 2, cells that no row fell in matter, and they are judged
/// from those with one row and two: at q = 0 this is Chao's estimate of the number of cells.
pub(super) fn unbiased(occupancies: &[Occupancy], q: f64) -> Vec<f64> {
    const NEAR_ONE: f64 = 1e-3;
    let at = |q: f64| {
        let factorial = FallingFactorial::new(q);
        let all = occupancies.first().map_or(0.0, |first| factorial.log(first.rows().round()));
        occupancies
            .iter()
            .map(move |occupancy| (log_power_sum(occupancy, &factorial) - all) / (1.0 - q))
    };
    if (q - 1.0).abs() >= NEAR_ONE {
        return at(q).collect();
    }
    let share = (q - 1.0 + NEAR_ONE) / (2.0 * NEAR_ONE);
    at(1.0 - NEAR_ONE)
        .zip(at(1.0 + NEAR_ONE))
        .map(|(low, high)| low + (high - low) * share)
        .collect()
}

/// At each scale, the number of sets of q rows that share a cell.
pub(super) fn shared_tuples(occupancies: &[Occupancy], q: f64) -> impl Iterator<Item = f64> {
    let (factorial, orders) = (FallingFactorial::new(q), lgamma(q + 1.0));
    occupancies.iter().map(move |occupancy| (log_power_sum(occupancy, &factorial) - orders).exp())
}

fn log_power_sum(occupancy: &Occupancy, factorial: &FallingFactorial) -> f64 {
    let (seen, q) = (factorial.log_sum(occupancy), factorial.q);
    let unseen = if q < 2.0 { unseen(occupancy, q.max(0.0)) } else { 0.0 };
    if unseen == 0.0 {
        return seen;
    }
    let weight = if q < 0.0 { factorial.log(1.0) } else { 0.0 };
    seen + (unseen * (weight - seen).exp()).ln_1p()
}

/// What the count misses if the sparse cells all expect `rate` rows: f₁ · e^rate · E_q(rate) / Γ(1 − q).
fn unseen(occupancy: &Occupancy, q: f64) -> f64 {
    let singles = occupancy.cells_holding(1.0);
    if singles <= 1.0 || q == 1.0 {
        return 0.0;
    }
    let rate = 2.0 * (occupancy.cells_holding(2.0) + 1.0) / (singles - 1.0);
    // The continued fraction of the exponential integral.
    let tail = (1..=24)
        .rev()
        .map(f64::from)
        .fold(0.0, |tail, k| k * (q + k - 1.0) / (rate + q + 2.0 * k - tail));
    singles / (rate + q - tail) / libm::tgamma(1.0 - q)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;

    #[test]
    fn the_plain_formula_by_hand_and_at_extreme_q() {
        let occupancy = Occupancy::of_counts([1, 1, 2].into_iter()).unwrap();
        let ln2 = 2f64.ln();
        for (q, expected) in [
            (0.0, 3f64.ln()),
            (1.0, 1.5 * ln2),
            (1.0 + 1e-12, 1.5 * ln2),
            (2.0, (8.0f64 / 3.0).ln()),
            (1e300, ln2),
            (-1e300, 2.0 * ln2),
        ] {
            assert!((plain(&occupancy, q) - expected).abs() < 1e-11, "q = {q}");
        }
    }

    #[test]
    fn equal_cells_are_counted_right_from_a_sparse_sample_at_every_q() {
        let (mut counts, mut random) = (vec![0; 50_000], seeded(0, 0));
        (0..100_000).for_each(|_| counts[random.random_range(0..50_000u32) as usize] += 1);
        let occupancy = [Occupancy::of_counts(counts.into_iter()).unwrap()];
        for q in [0.0, 0.3, 0.9999, 1.0, 1.5, 2.0, 2.5, 4.0] {
            assert!((unbiased(&occupancy, q)[0] - 50_000f64.ln()).abs() < 0.01, "q = {q}");
        }
        assert!(
            (unbiased(&occupancy, 3.0)[0] + occupancy[0].log_sharing_chance(3) / 2.0).abs() < 1e-8
        );
    }
}
