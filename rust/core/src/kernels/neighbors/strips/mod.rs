//! Euclidean distances between very wide rows, at the speed of one matrix product.
//!
//! Integer products bound every distance (see [`estimates`]). The few pairs that those bounds leave
//! in doubt are then measured in full, all in one more pass over the columns.

mod codes;
mod estimates;
mod exact;

use self::estimates::Estimates;
use self::exact::measure_pairs;
use super::all_pairs::count_known;
use super::leaf::{LEAF, Lanes};
use super::pairs::{Bins, Radii};
use super::queries::{Demand, Queries};
use super::search::Nearest;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{PairSums, Space, StripReader};
use crate::{Context, Result};

/// The estimates for all pairs of so many rows are held at once.
pub(super) const MOST_ROWS: usize = 4096;

/// Whether it pays to take all pairs of the rows, so that each product serves both of its ends.
pub(super) fn is_symmetric(space: &Space, demand: Demand) -> bool {
    let is_most = demand.n_queries.is_none_or(|count| 2 * count >= space.n_rows());
    demand.are_rows && is_most && space.n_rows() <= MOST_ROWS
}

pub(super) fn search(
    space: &Space,
    queries: &Queries,
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let (k, n_rows, rows) = (found.k(), space.n_rows(), StripReader::new(space, context)?);
    let is_symmetric = is_symmetric(space, queries.demand(k));
    let fitting = (MOST_ROWS * MOST_ROWS / 2 / n_rows).next_multiple_of(LEAF).max(LEAF);
    let step = if is_symmetric { queries.len() } else { fitting };
    for (batch, (distances, indices)) in blocks(queries.len(), step).zip(found.chunks_mut(step)) {
        let asking = (!is_symmetric).then(|| queries.space.as_queries(batch.clone().collect()));
        let asking = asking.map(|space| StripReader::new(&space, context)).transpose()?;
        let estimates = Estimates::of(&rows, asking.as_ref(), context)?;
        let candidates = context.map(batch.clone(), |(lows, highs), query| {
            let filter = queries.filter(query, space);
            let own = if is_symmetric { filter.own as usize } else { query - batch.start };
            let (lows, highs) = (buffer::scratch(lows, n_rows)?, buffer::scratch(highs, n_rows)?);
            for (row, (low, high)) in lows.iter_mut().zip(&mut *highs).enumerate() {
                let (sum, error) = match filter.allows(row as u32) {
                    true => estimates.between(own, row),
                    false => (f64::INFINITY, 0.0),
                };
                (*low, *high) = (sum - error, sum + error);
            }
            let limit: f64 = *highs.select_nth_unstable_by(k - 1, f64::total_cmp).1;
            let within = (0..n_rows).filter(|&row| lows[row] <= limit);
            buffer::collect(within.map(|row| [own as u32, row as u32]))
        })?;
        drop(estimates);
        let pairs = buffer::collect(candidates.iter().flatten().copied())?;
        let mut sums = measure_pairs(&rows, asking.as_ref(), &pairs, context)?.into_iter();
        let lists = distances.chunks_mut(k).zip(indices.chunks_mut(k));
        for (pairs, (distances, indices)) in candidates.iter().zip(lists) {
            let measured = pairs.iter().zip(&mut sums);
            let mut ranked =
                buffer::collect(measured.map(|(at, sum)| (sum.sqrt().to_bits(), at[1])))?;
            ranked.sort_unstable();
            for ((distance, index), (bits, row)) in distances.iter_mut().zip(indices).zip(ranked) {
                (*distance, *index) = (f64::from_bits(bits), row as usize);
            }
        }
    }
    Ok(())
}

/// The sums of all pairs. Each is its estimate if that `suffices`, given the most that it can be off.
fn all_sums(
    space: &Space,
    suffices: impl Fn(f64, f64) -> bool + Sync,
    context: &Context,
) -> Result<PairSums> {
    let (rows, n_rows) = (StripReader::new(space, context)?, space.n_rows());
    let (estimates, mut sums) = (Estimates::of(&rows, None, context)?, PairSums::zeros(n_rows)?);
    let unsure = context.map(sums.bands_mut().enumerate(), |(), (band, lines)| {
        let (first, mut unsure) = (band * LEAF, Vec::new());
        let (lines, sizes): (&mut [Lanes], _) =
            (bytemuck::cast_slice_mut(lines), estimates.sizes(band));
        for (late, line) in (first..n_rows).zip(lines) {
            let errors = vectorized!(_ => estimates.to_band(late, (band, &sizes), line));
            let doubted =
                (0..LEAF.min(late - first)).filter(|&i| !suffices(line.0[i], errors.0[i]));
            buffer::reserve(&mut unsure, LEAF)?;
            unsure.extend(doubted.map(|i| [late as u32, (first + i) as u32]));
            line.0.get_mut(late - first).into_iter().for_each(|own| *own = 0.0);
        }
        Ok(unsure)
    })?;
    let unsure = buffer::collect(unsure.into_iter().flatten())?;
    for (&[late, early], sum) in unsure.iter().zip(measure_pairs(&rows, None, &unsure, context)?) {
        sums.set(late as usize, early as usize, sum);
    }
    sums.mark_absent_rows();
    Ok(sums)
}

/// Ordered pairs of the rows, each with itself too.
pub(super) fn count(space: &Space, radii: &Radii, context: &Context) -> Result<Bins> {
    let is_sure = |sum: f64, error: f64| {
        radii.sums.get(radii.bin_of(sum - error)).is_none_or(|&limit| sum + error <= limit)
    };
    let sums = all_sums(space, is_sure, context)?;
    count_known(&|a, b| sums.between(a, b), space.n_rows(), None, radii, context)
}

/// The sums of all pairs, as a rule to five digits or more: rounding errors add up at random, so
/// they stay below their bound by about the root of the width. Close pairs are exact.
pub(super) fn approximate(space: &Space, context: &Context) -> Result<PairSums> {
    const MOST_BOUND: f64 = 0.01;
    all_sums(space, |sum, error| error < MOST_BOUND * sum, context)
}
