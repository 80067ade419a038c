//! Stretches in which a channel is not recording. Their vectors crowd on a point or a line, and so
//! make most of the close pairs.

use std::ops::Range;

use crate::base::buffer;
use crate::base::numeric::upper_median;
use crate::base::parallel::{BLOCK_VALUES, blocks};
use crate::{Context, Result};

/// Makes the flat stretches of one channel NaN, and returns them. `epsilon` is its rounding error.
pub(super) fn blank_flat_runs(
    values: &mut [f64],
    epsilon: f64,
    context: &Context,
) -> Result<Vec<Range<usize>>> {
    let mut runs = filled_runs(values, epsilon, context)?;
    runs.iter().for_each(|run| values[run.clone()].fill(f64::NAN));
    let idle = idle_runs(values, context)?;
    idle.iter().for_each(|run| values[run.clone()].fill(f64::NAN));
    buffer::reserve(&mut runs, idle.len())?;
    runs.extend(idle);
    Ok(runs)
}

/// Runs on one straight line, as a stuck sensor or a filled gap leaves them. Rounding makes straight
/// runs too, but of lengths that are common in the series, and it leaves them by a single step.
fn filled_runs(values: &[f64], epsilon: f64, context: &Context) -> Result<Vec<Range<usize>>> {
    /// A filled run is this many times as long as nine in ten of all runs.
    const RARITY: usize = 6;
    // A ramp through zero has the round-off of its ends, which are about as large as most values.
    let mut sizes =
        Vec::from_iter(values.iter().step_by(values.len().div_ceil(64)).map(|x| x.abs()));
    sizes.retain(|size| !size.is_nan());
    let usual = upper_median(&mut sizes).max(0.0);
    // The bend at each inner value, and what round-off can make of it.
    let bend = |at: usize| {
        let (a, b, c) = (values[at - 1], values[at], values[at + 1]);
        (((c - b) - (b - a)).abs(), 4.0 * epsilon * a.abs().max(c.abs()).max(usual))
    };
    let (mut long, mut n_runs, mut start, mut least_step) = (Vec::new(), 0, 0, f64::MAX);
    for block in blocks(values.len(), BLOCK_VALUES) {
        context.check()?;
        buffer::reserve(&mut long, block.len())?;
        for at in block.start.max(1)..block.end {
            let step = (values[at] - values[at - 1]).abs();
            least_step = if step > 0.0 && step < least_step { step } else { least_step };
            if at + 1 < values.len() && bend(at).0 <= bend(at).1 {
                continue;
            }
            if at > start + 1 {
                long.push(start..at + 1);
            }
            (n_runs, start) = (n_runs + 1, at);
        }
    }
    long.sort_unstable_by_key(|run| std::cmp::Reverse(run.len()));
    let common = long.get(n_runs / 10).map_or(1, |run| run.len() - 1);
    let is_break = |at: usize| {
        (1..values.len() - 1).contains(&at) && bend(at).0 > (8.0 * bend(at).1).max(2.5 * least_step)
    };
    long.retain(|run| {
        run.len() > RARITY * common && (is_break(run.start) || is_break(run.end - 1))
    });
    Ok(long)
}

/// Stretches of a fiftieth of the series or more that hardly move, as while a machine is off.
fn idle_runs(values: &[f64], context: &Context) -> Result<Vec<Range<usize>>> {
    /// Against the range of the busier stretches.
    const MOST_RANGE: f64 = 0.05;
    const BLOCKS: usize = 4;
    let size = (values.len() / (50 * BLOCKS)).max(12);
    let widen = |(low, high): (f64, f64), (a, b): (f64, f64)| (low.min(a), high.max(b));
    let none = (f64::NAN, f64::NAN);
    let ends = context.on_one_thread().map(values.chunks(size), |(), block| {
        Ok(block.iter().map(|&x| (x, x)).fold(none, widen))
    })?;
    let ranges = ends.windows(BLOCKS).map(|ends| match ends.iter().any(|end| end.0.is_nan()) {
        true => none,
        false => ends.iter().copied().fold(none, widen),
    });
    let ranges = Vec::from_iter(ranges.map(|(low, high)| high - low));
    let mut sorted = Vec::from_iter(ranges.iter().copied().filter(|range| !range.is_nan()));
    sorted.sort_unstable_by(f64::total_cmp);
    let busy = sorted.get(sorted.len() * 3 / 4).copied().unwrap_or(0.0);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for first in (0..ranges.len()).filter(|&first| ranges[first] < MOST_RANGE * busy) {
        // The blocks on either side hold its ends.
        let run = first.saturating_sub(1) * size..values.len().min((first + BLOCKS + 1) * size);
        match runs.last_mut() {
            Some(last) if last.end >= run.start => last.end = run.end,
            _ => runs.push(run),
        }
    }
    Ok(runs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_value_and_a_ramp_are_found_and_rounding_is_not() {
        let wave = |t: usize| (0.02 * t as f64).sin();
        let runs = |values: &[f64]| filled_runs(values, f64::EPSILON, &Context::new()).unwrap();
        let mut values = Vec::from_iter((0..2000).map(wave));
        values[100..130].fill(5.0);
        (500..520).for_each(|t| values[t] = t as f64);
        assert_eq!(runs(&values), [100..130, 500..520]);
        assert_eq!(runs(&Vec::from_iter((0..2000).map(|t| (100.0 * wave(t)).round()))), []);
    }
}
