//! Exactly so many rows, each standing for those nearest to it.

use super::cells::central_rows;
use super::fit::Fit;
use super::input::Input;
use crate::base::buffer;
use crate::base::note::counted;
use crate::kernels::neighbors::nearest_to;
use crate::{Context, Note, Result};

/// Cells are formed from a sample with this many rows for each, or the fewest if that is more.
const SAMPLED_PER_CELL: usize = 100;
const FEWEST_SAMPLED: usize = 1 << 14;

/// Positions count among the input's rows.
pub(super) struct Subset {
    /// In ascending order.
    pub rows: Vec<usize>,
    pub weights: Vec<usize>,
    /// For each row of the input, the place in `rows` of the one that stands for it.
    pub slots: Vec<usize>,
}

impl Subset {
    pub fn new(
        input: &Input,
        fit: &Fit,
        size: usize,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let (first, n_distinct) = (&input.first, input.distinct.len());
        let (mut rows, mut stand_ins);
        if size >= n_distinct {
            let repeats = (0..first.len()).filter(|&row| first[row] as usize != row);
            let distinct = input.distinct.iter().copied();
            rows = buffer::collect(distinct.chain(repeats.take(size - n_distinct)))?;
            stand_ins = buffer::collect(first.iter().map(|&row| row as usize))?;
            notes.extend((size > n_distinct).then(|| repeats_note(n_distinct, size)));
        } else {
            let (candidates, weights) = candidates(input, fit, size)?;
            rows = central_rows(input, fit, (&candidates, &weights), size, context)?;
            let chosen = input.space.select_rows(buffer::collect(rows.iter().copied())?);
            let nearest = nearest_to(&chosen, &input.space, 1, context)?.indices;
            stand_ins = buffer::collect(nearest.iter().map(|&place| rows[place]))?;
        }
        // Different rows can be at no distance, as multiples are under the cosine metric.
        rows.iter().for_each(|&row| stand_ins[row] = row);
        rows.sort_unstable();
        let (mut slot_of, mut weights) = (buffer::zeros(first.len())?, buffer::zeros(size)?);
        rows.iter().enumerate().for_each(|(slot, &row)| slot_of[row] = slot);
        for stand_in in &mut stand_ins {
            *stand_in = slot_of[*stand_in];
            weights[*stand_in] += 1;
        }
        Ok(Self { rows, weights, slots: stand_ins })
    }
}

fn repeats_note(n_distinct: usize, size: usize) -> Note {
    let message = format!(
        "The table has only {}, so the chosen rows include {}; a size of {n_distinct} holds as much.",
        counted(n_distinct, "distinct row"),
        counted(size - n_distinct, "repeat")
    );
    Note::new("duplicates", message)
}

/// At least `size` distinct rows to choose from, and how many rows each counts for. They hold
/// outliers only if there are too few others. A sample keeps small clusters and frequent rows.
fn candidates(input: &Input, fit: &Fit, size: usize) -> Result<(Vec<usize>, Vec<f64>)> {
    let inliers = || input.distinct.iter().copied().filter(|&row| !fit.is_outlier(row));
    let mut pool = buffer::collect(inliers())?;
    if pool.len() < size {
        pool = buffer::collect(input.distinct.iter().copied())?;
    }
    let mut copies = buffer::zeros::<u32>(input.first.len())?;
    input.first.iter().for_each(|&row| copies[row as usize] += 1);
    let wanted = size.saturating_mul(SAMPLED_PER_CELL).max(FEWEST_SAMPLED);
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
