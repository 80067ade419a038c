//! The curve of each order q on the chosen scales, and how it is read.

use super::ladder::FEWEST_PAIRS;
use super::verdict::Spacing;
use super::{Counts, entropy};
use crate::assess::scaling::{Reading, ScalingCurve, Tuning, read_curve};
use crate::kernels::grid::Occupancy;

/// The error of a slope is worked out for one grid. Averaging shifted grids cuts it by about this.
const GAIN_FROM_SHIFTS: f64 = 1.6;

/// RI_q at each scale that has enough rows for it, and its slope.
pub(super) fn read(counts: &Counts, q: f64) -> (ScalingCurve, Reading) {
    let (curve, mut reading) =
        counts.pairs.as_ref().filter(|_| q == 2.0).cloned().unwrap_or_else(|| {
            let curve = curve(counts, q, usable_scales(counts, q));
            let mut reading = read_curve(&curve, counts.rows_counted(), tuning(counts, q));
            reading.standard_error /= GAIN_FROM_SHIFTS;
            (curve, reading)
        });
    reading.doubts.extend(counts.doubts.iter().cloned());
    counts.cross_check.inspect(|check| check.widen(&mut reading));
    (curve, reading)
}

/// RI_q at the first `scales`.
pub(super) fn information(counts: &Counts, q: f64, scales: usize) -> Vec<f64> {
    let occupancies = &counts.occupancies[..scales];
    // Correcting for chance would overcorrect rows that were not drawn by chance.
    if counts.spacing != Spacing::Random {
        return occupancies.iter().map(|occupancy| entropy::plain(occupancy, q)).collect();
    }
    let mut y = entropy::unbiased(occupancies, q);
    // Each of the q(q − 1) / 2 pairs among q rows had that chance to be merged.
    for (y, share) in y.iter_mut().zip(&counts.merged_shares) {
        *y += q.max(0.0) / 2.0 * (-share).ln_1p();
    }
    y
}

pub(super) fn curve(counts: &Counts, q: f64, scales: usize) -> ScalingCurve {
    let (occupancies, rows) = (&counts.occupancies[..scales], counts.rows_counted() as f64);
    let pairs = occupancies.iter().map(Occupancy::pairs);
    let precisions = if q == 2.0 {
        pairs.collect()
    } else if q <= 1.0 {
        pairs.map(|pairs| pairs.min(rows)).collect()
    } else {
        pairs
            .zip(entropy::shared_tuples(occupancies, q))
            .map(|(pairs, tuples)| pairs.min(tuples))
            .collect()
    };
    let x = counts.scales[..scales].iter().map(|&scale| (scale as f64).ln()).collect();
    ScalingCurve { x, y: information(counts, q, scales), counts: precisions }
}

/// How many scales, from the coarsest, have cells full enough for this q.
pub(super) fn usable_scales(counts: &Counts, q: f64) -> usize {
    let occupancies = counts.occupancies.iter();
    if q < 2.0 {
        // The lower q is, the more it rests on cells that the sample missed.
        let share = if q < 1.0 { 0.1 * q.max(0.0).exp2() } else { 0.2 * 5f64.powf(q - 1.0) };
        let most_alone = share * counts.rows_counted() as f64;
        let is_usable = |(i, occupancy): &(usize, &Occupancy)| {
            *i < 2 || occupancy.cells_holding(1.0) <= most_alone
        };
        return occupancies.enumerate().take_while(is_usable).count();
    }
    let is_usable = |(occupancy, tuples): &(&Occupancy, f64)| {
        let rows_in_tuples = occupancy.sum(|rows| if rows + 1.0 > q { rows } else { 0.0 });
        tuples.min(rows_in_tuples) >= FEWEST_PAIRS
    };
    occupancies.zip(entropy::shared_tuples(&counts.occupancies, q)).take_while(is_usable).count()
}

/// Cells at the data's edge bias a low q, so it needs a wider window and gets a wider interval.
pub(super) fn tuning(counts: &Counts, q: f64) -> Tuning {
    let blend = |at_two: f64, at_zero: f64| {
        at_two + (at_zero - at_two) * (1.0 - q / 2.0).clamp(0.0, 1.0).sqrt()
    };
    let Tuning { octaves, flatness, drift_error, least_error, .. } = Tuning::PAIRS;
    // A single column is straight long before its rows thin out, and its gaps can span octaves.
    let (reach, tail_octaves) = match counts.columns {
        1 => ((counts.rows_counted() as f64 / 250.0).max(1.0), 3.0),
        _ => (1.0, Tuning::PAIRS.tail_octaves),
    };
    Tuning {
        octaves: blend(octaves, 2.5),
        // Averaging over shifts leaves little noise, so the window can start further from the curved end.
        neighbors: 4.0 * reach,
        flatness,
        tail_octaves,
        may_be_noisy: !counts.is_clean,
        drift_error: blend(drift_error, 1.0),
        // A high q rests on a few cells, and so on where the grid happens to cut them.
        least_error: blend(least_error, 0.1) + 0.02 * (q - 2.0).clamp(0.0, 3.0),
    }
}
