//! The weighted rows that a subset is chosen from when no clusters guide it.

use rand::RngExt;

use super::input::Input;
use crate::base::buffer;
use crate::base::random::seeded;
use crate::kernels::medoids::{Pricing, closest};
use crate::kernels::neighbors::nearest_of_rows;
use crate::{Context, Result};

/// The most rows that are spread out to learn how far rows lie from a subset.
const MOST_SCOUTS: usize = 64;
/// Leaving this many rows beyond the fence costs as much as a whole cell.
const WORTH_A_CELL: f64 = 100.0;
/// Fewer rows than this, beyond the fence from all others, are strays.
const SMALLEST_GROUP: usize = 3;

/// Distinct rows in a random order, in which frequent and remote ones tend to come first.
pub(super) struct Pool {
    pub rows: Vec<usize>,
    /// How many rows of the table each counts for.
    pub weights: Vec<f64>,
    pub pricing: Pricing,
}

impl Pool {
    /// At most `most` rows, and more than `size`. Priority sampling (Duffield, Lund and Thorup,
    /// 2007) keeps the tails and the small far groups that a plain sample would miss.
    pub fn new(
        input: &Input,
        (size, most): (usize, usize),
        random_state: u64,
        context: &Context,
    ) -> Result<Self> {
        let (distinct, copies) = (&input.distinct, input.copies()?);
        let n_scouts = size.min(MOST_SCOUTS).min(distinct.len().div_ceil(4));
        let scout = |i: usize| distinct[(2 * i + 1) * distinct.len() / (2 * n_scouts)];
        let scouts = input.space.select_rows((0..n_scouts).map(scout).collect());
        let mut gaps = closest(scouts.to_array(context)?.view(), &input.space, true, context)?.gaps;
        gaps.iter_mut().filter(|gap| gap.is_infinite()).for_each(|gap| *gap = 0.0);
        let (grain, fence) = grain_and_fence(input, &gaps)?;
        let penalty = grain * input.first.len() as f64 / (size as f64 * WORTH_A_CELL);

        let need = |row: usize| grain + gaps[row] + f64::from(gaps[row] > fence) * 2.0 * penalty;
        let mut random = seeded(random_state, 0);
        let mut drawn = buffer::collect(distinct.iter().enumerate().map(|(place, &row)| {
            let lateness = random.random::<f64>() / (f64::from(copies[row]) * need(row));
            (lateness.to_bits(), place)
        }))?;
        context.check()?;
        let mut cutoff = f64::INFINITY;
        if drawn.len() > most {
            cutoff = f64::from_bits(drawn.select_nth_unstable(most).1.0);
            drawn.truncate(most);
        }
        context.sort_by(&mut drawn, &Ord::cmp)?;
        let mut rows = buffer::collect(drawn.into_iter().map(|(_, place)| distinct[place]))?;

        let is_suspect = |row: usize| gaps[row] > fence && (copies[row] as usize) < SMALLEST_GROUP;
        let strays = strays(input, &rows, is_suspect, fence, context)?;
        if rows.len() - strays.len() > size {
            rows.retain(|row| strays.binary_search(row).is_err());
        }
        let weight = |&row: &usize| f64::from(copies[row]).max(1.0 / (cutoff * need(row)));
        let weights = buffer::collect(rows.iter().map(weight))?;
        Ok(Self { rows, weights, pricing: Pricing { grain, fence, penalty } })
    }
}

/// The usual one of the rows' `gaps` to a subset, and the gap beyond which a row is an outlier.
/// The fence moves out with the gaps' own skew, since a long tail is part of the data.
pub(super) fn grain_and_fence(input: &Input, gaps: &[f64]) -> Result<(f64, f64)> {
    const MOST_READ: usize = 4096;
    let read = input.distinct.iter().take(if input.is_sorted { usize::MAX } else { MOST_READ });
    let mut gaps = buffer::collect(read.map(|&row| gaps[row].to_bits()).filter(|&gap| gap > 0))?;
    let Some(last) = gaps.len().checked_sub(1) else { return Ok((1.0, f64::INFINITY)) };
    let high = f64::from_bits(*gaps.select_nth_unstable(last * 9 / 10).1);
    let usual = f64::from_bits(*gaps[..=last * 9 / 10].select_nth_unstable(last / 2).1);
    Ok((usual, high * (high / usual).powi(2).max(3.0)))
}

/// The suspects among `rows` that have too few others within the fence, in ascending order.
fn strays(
    input: &Input,
    rows: &[usize],
    is_suspect: impl Fn(usize) -> bool,
    fence: f64,
    context: &Context,
) -> Result<Vec<usize>> {
    let suspects = buffer::collect((0..rows.len()).filter(|&place| is_suspect(rows[place])))?;
    if suspects.is_empty() || rows.len() < SMALLEST_GROUP {
        return Ok(Vec::new());
    }
    let all = input.space.select_rows(buffer::collect(rows.iter().copied())?);
    let nearest = nearest_of_rows(&all, &suspects, SMALLEST_GROUP - 1, 0, context)?.distances;
    let lonely =
        suspects.iter().zip(nearest.column(SMALLEST_GROUP - 2)).filter(|own| *own.1 > fence);
    let mut strays = buffer::collect(lonely.map(|(&place, _)| rows[place]))?;
    strays.sort_unstable();
    Ok(strays)
}
