//! Counts on shifted grids at four scales per octave, until too few rows share a cell.
//!
//! The scales are 2, 3 and then 4, 5, 6 and 7 times each power of two. Averaging over random shifts
//! removes the grid's own pattern.

use ndarray::Array2;

use super::embedding::Embedding;
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::grid::{FIRST_SCALES, Ladders, MOST_RUNGS, Occupancy, Rung};
use crate::{Context, Result};

/// A scale with fewer pairs than this is mostly noise.
pub(super) const FEWEST_PAIRS: f64 = 50.0;
/// So few pairs could be near-copies without moving the curve.
const HARMLESS_PAIRS: f64 = 5.0;
/// Each climb lays two grids at every scale.
const MOST_CLIMBS: usize = 4;
/// The rows times the rungs that further climbs may come to. Sorting counts as ten rungs.
const EFFORT: usize = 160_000;
/// One column with more than this dimension is taken to fill its line.
pub(super) const LINE_DIMENSION: f64 = 0.96;
const FINEST_LADDER: usize = FIRST_SCALES.len() - 1;

/// What the counts are for.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub random_state: u64,
    pub highest_q: f64,
}

pub(super) struct ScaleCounts {
    /// Ascending, each with its mean occupancy.
    pub scales: Vec<u64>,
    pub occupancies: Vec<Occupancy>,
    /// Whether the pairs that share a cell fell steadily to next to none, as near-copies never do.
    pub thins_out: bool,
}

/// With `dither`, each rounded value is spread over its step, so that no scale beats against the steps.
pub(super) fn climb(
    embedding: &Embedding,
    dither: bool,
    Plan { random_state, highest_q }: Plan,
    context: &Context,
) -> Result<ScaleCounts> {
    let (positions, periods) = positions(embedding, dither, random_state, context)?;
    let stage = context.stage("counting cells", MOST_CLIMBS);
    let mut ladders = Ladders::new(positions.view(), &periods)?;
    let shifts = |climb: usize| {
        let seed = mix(mix(!random_state) ^ climb as u64);
        move |axis: usize, ladder: usize| {
            mix(seed ^ (axis * FIRST_SCALES.len() + ladder) as u64) as u32
        }
    };
    // The next rung starts at twice this one's first scale.
    let is_finest = |rung: &Rung| 2.0 * rung.scale(0) as f64 > embedding.finest;
    let is_empty =
        |rung: &Rung| rung.pairs(FINEST_LADDER) <= HARMLESS_PAIRS && rung.pairs(1) < FEWEST_PAIRS;
    ladders.climb(&shifts(0), &|rung| is_finest(rung) || is_empty(rung), context)?;
    stage.advance(1)?;
    // Rows that are rounded in every column are equal or a whole step apart.
    let thins_out = !embedding.levels.is_empty() || thins_out(&ladders.rungs);
    // One axis has octaves to spare, and the last few would add more noise than they take away.
    let spare = if periods.len() == 1 && thins_out { positions.ncols() / 4 } else { 0 };
    let fewest_pairs = FEWEST_PAIRS.max(spare as f64);
    let filled = ladders.rungs.iter().take_while(|rung| rung.pairs(0) >= 0.7 * fewest_pairs);
    let height = filled.count().max(1);
    ladders.rungs.truncate(height);
    // A few rungs on few rows are noisy, and cheap to count again.
    // High orders rest on the few fullest cells, which each shift cuts in another way.
    let (effort, fewest) = if highest_q > 2.0 { (2 * EFFORT, 2) } else { (EFFORT, 1) };
    // On one axis the window spans many octaves, whose shifts average out by themselves.
    let needs_shifts = periods.len() > 1 || (highest_q > 2.0 && !fills_a_line(&ladders.rungs));
    let most = if needs_shifts { MOST_CLIMBS } else { 1 };
    let climbs = (effort / (positions.ncols() * (height + 10))).max(fewest).min(most);
    for climb in 1..climbs {
        ladders.climb(&shifts(climb), &|rung| rung.height + 1 == height, context)?;
        stage.advance(1)?;
    }
    stage.advance(MOST_CLIMBS - climbs)?;

    let of_rung = |rung| (0..FIRST_SCALES.len()).map(move |ladder| (rung, ladder));
    let mut grids: Vec<(&Rung, usize)> = ladders.rungs.iter().flat_map(of_rung).collect();
    grids.sort_unstable_by_key(|(rung, ladder)| rung.scale(*ladder));
    let finest = embedding.finest.min(((FIRST_SCALES[0] << height) - 1) as f64);
    let (mut scales, mut occupancies) = (Vec::new(), Vec::new());
    for (rung, ladder) in grids {
        let occupancy = rung.occupancy(ladder)?;
        if rung.scale(ladder) as f64 > finest || occupancy.pairs() < fewest_pairs {
            break;
        }
        scales.push(rung.scale(ladder));
        occupancies.push(occupancy);
    }
    Ok(ScaleCounts { scales, occupancies, thins_out })
}

/// Whether the pairs halve with the cells over the last rungs. No shift matters to such rows.
fn fills_a_line(rungs: &[Rung]) -> bool {
    let [.., coarse, _, _, _, fine] = rungs else { return false };
    (coarse.pairs(FINEST_LADDER) / fine.pairs(FINEST_LADDER)).log2() > 4.0 * LINE_DIMENSION
}

fn thins_out(rungs: &[Rung]) -> bool {
    /// Before this rung, whose scale is about 2,000, a level stretch is not the work of round-off.
    const FIRST_FINE: usize = 8;
    let pairs = |rung: &Rung| rung.pairs(FINEST_LADDER);
    let fine = rungs.get(FIRST_FINE..).unwrap_or_default();
    let falls = |over: usize| {
        fine.windows(over + 1).all(|rungs| pairs(&rungs[over]) <= 0.6 * pairs(&rungs[0]))
    };
    if rungs.len() == MOST_RUNGS {
        // Sparse dust outlasts the ladder, and has wide gaps in which no pairs part.
        return falls(4);
    }
    rungs.last().is_some_and(|last| pairs(last) <= HARMLESS_PAIRS) && falls(2)
}

/// Each row's place on each axis, as a share of the axis's period in 32 bits, and those periods.
fn positions(
    embedding: &Embedding,
    dither: bool,
    random_state: u64,
    context: &Context,
) -> Result<(Array2<u32>, Vec<u64>)> {
    /// Adding this leaves a number's fraction in the low 32 bits.
    const FRACTION: f64 = (3 << 19) as f64;
    let (axes, rows) = embedding.axes.dim();
    let mut positions = buffer::matrix(axes, rows)?;
    let lines = positions.as_slice_mut().unwrap_or_default().chunks_mut(rows).enumerate();
    let periods = context.for_work(axes * rows / 2).map(lines, |(), (axis, out)| {
        let values = embedding.axes.row(axis).to_slice().unwrap_or_default();
        let (period, step) = (period(values), if dither { embedding.steps[axis] } else { 0.0 });
        vectorized!(_ => {
            let (gain, step) = ((period as f64).recip(), step);
            let position = |value: f64| (value * gain + FRACTION).to_bits() as u32;
            if step > 0.0 {
                let seed = mix(mix(random_state) ^ axis as u64);
                for (row, (out, &value)) in out.iter_mut().zip(values).enumerate() {
                    let random = f64::from(mix(seed ^ row as u64) as i32) / 2f64.powi(32);
                    *out = position(value + step * random);
                }
            } else {
                out.iter_mut().zip(values).for_each(|(out, &value)| *out = position(value));
            }
        });
        Ok(period)
    })?;
    Ok((positions, periods))
}

/// The length at which an axis wraps round. Wrapping at 1 leaves a uniform column without edges, but
/// two crowded ends must not meet.
fn period(axis: &[f64]) -> u64 {
    let (mut low, mut high) = (0, 0);
    vectorized!(_ => {
        low = axis.iter().filter(|&&z| z < 0.1).count();
        high = axis.iter().filter(|&&z| z > 0.9).count();
    });
    let share = |count: usize| count as f64 / axis.len() as f64;
    if share(low) * share(high) > 0.14 * 0.14 { 2 } else { 1 }
}
