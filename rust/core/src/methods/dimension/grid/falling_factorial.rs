//! The falling factorial n(n−1)…(n−q+1) = Γ(n + 1) / Γ(n + 1 − q), for real q and whole n.

use libm::lgamma;

use crate::kernels::grid::Occupancy;

/// Powers of fewer rows than this are tabled. From here on a short series is as good.
const TABLED: usize = 256;
/// Up to this |q| the powers of a sample's counts neither overflow nor vanish.
const MOST_TABLED_ORDER: f64 = 12.0;

/// Γ for each count at each scale would take most of a small table's time.
pub(super) struct FallingFactorial {
    pub q: f64,
    table: Option<[f64; TABLED]>,
}

impl FallingFactorial {
    pub fn new(q: f64) -> Self {
        let mut factorial = Self { q, table: None };
        if q.abs() <= MOST_TABLED_ORDER {
            let (mut table, first) = ([0.0; TABLED], q.max(1.0) as usize);
            table[first] = factorial.log(first as f64).exp();
            for n in first + 1..TABLED {
                table[n] = table[n - 1] * (n as f64 / (n as f64 - q));
            }
            factorial.table = Some(table);
        }
        factorial
    }

    /// ln of the power. −∞ where there are too few rows.
    pub fn log(&self, n: f64) -> f64 {
        if n + 1.0 > self.q {
            lgamma(n + 1.0) - lgamma(n + 1.0 - self.q)
        } else {
            f64::NEG_INFINITY
        }
    }

    /// ln of the sum of the powers of the cells' counts.
    pub fn log_sum(&self, occupancy: &Occupancy) -> f64 {
        let q = self.q;
        if let Some(table) = &self.table {
            let series = |middle: f64| {
                let power = if q == 2.0 { middle * middle } else { middle.powf(q) };
                power * (1.0 - q * (q * q - 1.0) / (24.0 * middle * middle))
            };
            let power = |n: f64| {
                table.get(n as usize).copied().unwrap_or_else(|| series(n + (1.0 - q) / 2.0))
            };
            return occupancy.sum(power).ln();
        }
        let largest = if q > 0.0 { occupancy.bins.last() } else { occupancy.bins.first() };
        let pivot = largest.map_or(f64::NEG_INFINITY, |bin| self.log(bin.rows));
        if !pivot.is_finite() {
            return pivot;
        }
        pivot + occupancy.sum(|n| (self.log(n) - pivot).exp()).ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_and_the_series_agree_with_gamma() {
        for q in [-30.0, -12.0, -0.5, 0.0, 0.999, 2.0, 2.5, 11.9, 12.5] {
            for n in [1, 2, 3, 12, 255, 256, 250_000] {
                let (factorial, cell) =
                    (FallingFactorial::new(q), Occupancy::of_counts([n].into_iter()).unwrap());
                let (found, expected) = (factorial.log_sum(&cell), factorial.log(n.into()));
                assert!(found == expected || (found - expected).abs() < 1e-6, "{n} rows, q = {q}");
            }
        }
    }
}
