//! Allowing for the rows that coincided by chance once they were rounded, and so were merged.

use super::Counts;
use super::curves::read;
use crate::{Note, NoteCode};

/// Finds each scale's [`Counts::merged_shares`], and drops the scales that would rest on them.
/// `levels` are the embedding's.
pub(super) fn allow_for_rounding(counts: &mut Counts, levels: &[f64], highest_q: f64) {
    const ALWAYS_KEPT: u64 = 16;
    /// Rounding thickens a curve or a sheet, which shows in cells of up to this many steps.
    const BLURRED_STEPS: f64 = 8.0;
    const FEWEST_STEPS: f64 = 2.0;
    if levels.is_empty() {
        return;
    }
    let mut is_thin = false;
    // The shares follow from the dimension, which they change a little.
    for _ in 0..2 {
        let dimension = read(counts, 2.0).1.dimension.clamp(0.0, levels.len() as f64);
        if dimension.is_nan() {
            return;
        }
        // Rows of fewer dimensions than columns are told apart by the finest of those.
        let share = |&scale: &u64| {
            let powers = (0..).map(|axis| (dimension - f64::from(axis)).clamp(0.0, 1.0));
            let steps = levels.iter().rev().map(|levels| scale as f64 / levels);
            steps.zip(powers).map(|(step, power)| step.powf(power)).product::<f64>().min(0.5)
        };
        counts.merged_shares = counts.scales.iter().map(share).collect();
        is_thin = dimension + 0.5 < levels.len() as f64;
        let is_kept = |&(&scale, share): &(&u64, &f64)| {
            let is_blurred = is_thin && levels[0] < BLURRED_STEPS * scale as f64;
            scale <= ALWAYS_KEPT || (share * highest_q.max(2.0) <= 0.25 && !is_blurred)
        };
        let kept = counts.scales.iter().zip(&counts.merged_shares).take_while(is_kept).count();
        counts.scales.truncate(kept);
        counts.occupancies.truncate(kept);
    }
    if is_thin && counts.scales.last().is_some_and(|&scale| levels[0] < FEWEST_STEPS * scale as f64)
    {
        let message = "Cells are only a rounding step or two wide, and at that scale rounding thickens a curve or a sheet; pass unrounded values.";
        counts.doubts.push(Note::new(NoteCode::TooCoarse, message));
    }
}
