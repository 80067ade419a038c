//! A rank test for a steady trend, which needs fewer rows than a grid does.

use ndarray::Array2;

use super::explained::FALSE_ALARM;
use super::target::{FEATURES, TargetKind, Vector};
use crate::{Context, Result};

/// The column along which the target, or the share of some class, rises or falls most, if chance would
/// seldom give any column as much. `ranks` has a row for each column.
pub(super) fn steady_trend(
    ranks: &Array2<f32>,
    targets: &[Vector],
    kind: TargetKind,
    context: &Context,
) -> Result<Option<usize>> {
    const RANK_VARIANCE: f64 = 1.0 / 12.0;
    let squares = |lane: usize| targets.iter().map(|target| f64::from(target[lane]).powi(2)).sum();
    // A quantity's first lane is monotone in it.
    let lanes = 0..if kind == TargetKind::Classes { FEATURES } else { 1 };
    let lanes: Vec<(usize, f64)> =
        lanes.map(|lane| (lane, squares(lane))).filter(|&(_, squares)| squares > 0.0).collect();
    let by_chance = 2.0 * ((ranks.nrows() * lanes.len()) as f64 / FALSE_ALARM).ln();
    let mut best = (by_chance, None);
    for (column, ranks) in ranks.rows().into_iter().enumerate() {
        context.check()?;
        let mut sums = [0.0; FEATURES + 2];
        for (rank, target) in ranks.iter().zip(targets) {
            sums.iter_mut().zip(target).for_each(|(sum, x)| *sum += (rank - 0.5) * x);
        }
        for &(lane, squares) in &lanes {
            // Ties only lower the ranks' variance, so they make the test stricter.
            let chi_squared = f64::from(sums[lane]).powi(2) / (squares * RANK_VARIANCE);
            if chi_squared > best.0 {
                best = (chi_squared, Some(column));
            }
        }
    }
    Ok(best.1)
}
