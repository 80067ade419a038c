//! A subset that clusters guide: each gets a row, and no cell crosses from one into another.

use super::cells::{Smoother, central_rows};
use super::fit::Fit;
use super::input::Input;
use super::subset::{SAMPLED_PER_CELL, sample_for_cells};
use crate::base::buffer;
use crate::{Context, Result};

pub(super) fn guided_rows(
    input: &Input,
    fit: &Fit,
    size: usize,
    context: &Context,
) -> Result<Vec<usize>> {
    let (rows, weights) = candidates(input, fit, size)?;
    let Fit { landmarks, backward, n_neighbors, scores, .. } = fit;
    let smoother = Smoother { landmarks, backward, n_neighbors: *n_neighbors };
    central_rows(input, (smoother, Some(scores)), (&rows, &weights), size, context)
}

/// At least `size` distinct rows to choose from, and how many rows each counts for. They hold
/// outliers only if there are too few others. A sample keeps small clusters and frequent rows.
fn candidates(input: &Input, fit: &Fit, size: usize) -> Result<(Vec<usize>, Vec<f64>)> {
    let inliers = || input.distinct.iter().copied().filter(|&row| !fit.is_outlier(row));
    let mut pool = buffer::collect(inliers())?;
    if pool.len() < size {
        pool = buffer::collect(input.distinct.iter().copied())?;
    }
    let (copies, wanted) = (input.copies()?, sample_for_cells(size));
    let share = if input.is_sorted { 1.0 } else { (wanted as f64 / pool.len() as f64).min(1.0) };
    let is_frequent = |row: usize| f64::from(copies[row]) * share >= 1.0;
    let (labels, mut totals) = (&fit.scores.labels, vec![0usize; fit.fences.len()]);
    pool.iter().filter(|&&row| !is_frequent(row)).for_each(|&row| totals[labels[row]] += 1);
    let quota = |&total: &usize| ((total as f64 * share) as usize).max(SAMPLED_PER_CELL).min(total);
    let quotas: Vec<usize> = totals.iter().map(quota).collect();
    let mut taken = vec![0; totals.len()];
    pool.retain(|&row| {
        taken[labels[row]] += usize::from(!is_frequent(row));
        is_frequent(row) || taken[labels[row]] <= quotas[labels[row]]
    });
    let weight = |&row: &usize| {
        let (total, quota) = (totals[labels[row]] as f64, quotas[labels[row]] as f64);
        f64::from(copies[row]) * if is_frequent(row) { 1.0 } else { total / quota }
    };
    let weights = buffer::collect(pool.iter().map(weight))?;
    Ok((pool, weights))
}
