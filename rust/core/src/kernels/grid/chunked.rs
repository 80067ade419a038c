//! Counting cells chunk by chunk. Small grids are added up in a tree. The cells of a large one are
//! shuffled, so that each is summed in one place and no worker holds them all.

use super::count::Chain;
use super::dense;
use super::frame::Frame;
use super::keys::{Block, KeyLayout, STRIP};
use super::occupancy::{Bin, Occupancy};
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::data::chunks::{Chunk, Merging, Pass, merge_all, wire};
use crate::data::points::Points;
use crate::{Context, Result};

/// The counters of one pass over small grids, and the cells of one shard of a shuffle.
const MOST_CELLS: usize = 1 << 22;
/// A grid with no more cells is small, however few the rows.
const FEW_CELLS: usize = 1 << 16;

wire!(Frame { axes });
wire!(Occupancy { bins });
wire!(Bin { rows, cells });

pub(super) fn count(
    points: &Points,
    frame: &Frame,
    scales: &[u64],
    context: &Context,
) -> Result<Vec<Occupancy>> {
    let counts = points.chunk_counts();
    let longest = counts.iter().copied().max().unwrap_or(0);
    let cells = |scale: u64| (scale as f64).powi(points.n_columns() as i32) as usize;
    let (mut rest, mut occupancies) = (scales, Vec::new());
    while let Some(&first) = rest.first() {
        let is_small = |scale| cells(scale) <= (4 * longest).clamp(FEW_CELLS, MOST_CELLS);
        // A pass takes as many scales as keep a chunk's part within bounds.
        let (small, mut total) = (is_small(first), 0);
        let fits = rest.iter().take_while(|&&scale| {
            total += if small { cells(scale).min(MOST_CELLS) } else { cells(scale).min(longest) };
            is_small(scale) == small && total <= MOST_CELLS
        });
        let scales = rest.split_off(..fits.count().max(1)).unwrap_or_default().to_vec();
        let frame = frame.clone();
        if small {
            for (low, high) in points.pass(&Grids { frame, scales }, context)? {
                let carry = |cell: usize| u64::from(high.get(cell).copied().unwrap_or(0)) << 32;
                let counts =
                    low.iter().enumerate().map(|(cell, &low)| carry(cell) + u64::from(low));
                occupancies.push(occupancy(counts)?);
            }
        } else {
            let entries = |&scale: &u64| counts.iter().map(move |&rows| rows.min(cells(scale)));
            let shards = scales.iter().flat_map(entries).sum::<usize>().div_ceil(MOST_CELLS).max(2);
            let merged = points.pass(&ListCells { frame, scales, shards }, context)?;
            occupancies.extend(merged.into_iter().map(|shard| shard.summed));
        }
    }
    Ok(occupancies)
}

/// The occupancy from each cell's count, which may be too large for a `u32`.
fn occupancy(counts: impl ExactSizeIterator<Item = u64> + Clone) -> Result<Occupancy> {
    let mut occupancy =
        Occupancy::of_counts(counts.clone().map(|count| count.try_into().unwrap_or(0)))?;
    for count in counts.filter(|&count| count > u32::MAX.into()) {
        occupancy.add(&Occupancy { bins: vec![Bin { rows: count as f64, cells: 1.0 }] }, 1.0);
    }
    Ok(occupancy)
}

/// Fills a counter for every cell, at each of the ascending scales.
pub(crate) struct Grids {
    frame: Frame,
    scales: Vec<u64>,
}

wire!(Grids { frame, scales });

impl Pass for Grids {
    const STAGE: &'static str = "counting cells";
    /// The low halves of each grid's counters, and the high ones once there are any.
    type Part = Vec<(Vec<u32>, Vec<u32>)>;

    fn map(&self, points: &Points, _: &mut Chunk, context: &Context) -> Result<Vec<Self::Part>> {
        let chains = Chain::all(&self.scales);
        let stage = context.stage(Self::STAGE, points.n_rows().saturating_mul(chains.len()));
        let copy = |grid: &[u32]| buffer::collect(grid.iter().copied());
        let mut grids = dense::count(&chains, points, &self.frame, &copy, &stage, context)?;
        grids.sort_unstable_by_key(|grid| grid.0);
        Ok(vec![grids.into_iter().map(|(_, low)| (low, Vec::new())).collect()])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<Self::Part>>) -> Result<Self::Part> {
        merge_all(parts, |grids, more| {
            for ((low, high), (more_low, more_high)) in grids.iter_mut().zip(more) {
                let mut carries = !more_high.is_empty();
                for (count, more) in low.iter_mut().zip(&more_low) {
                    *count = count.wrapping_add(*more);
                    carries |= *count < *more;
                }
                if carries {
                    high.resize(low.len(), 0);
                    for (cell, high) in high.iter_mut().enumerate() {
                        *high += more_high.get(cell).unwrap_or(&0)
                            + u32::from(low[cell] < more_low[cell]);
                    }
                }
            }
            Ok(())
        })
    }
}

/// Lists the occupied cells at each scale, dealt into shards by their keys.
pub(crate) struct ListCells {
    frame: Frame,
    scales: Vec<u64>,
    shards: usize,
}

/// A shard's cells at one scale: those that other chunks may add to, and those that are complete.
#[derive(Clone, Default)]
pub(crate) struct Shard {
    keys: Vec<u128>,
    counts: Vec<u32>,
    summed: Occupancy,
}

wire!(ListCells { frame, scales, shards });
wire!(Shard { keys, counts, summed });

impl ListCells {
    /// Each row's cell: its number if that takes two words at most, and otherwise a 128-bit hash of it.
    fn keys(&self, points: &Points, scale: u64, context: &Context) -> Result<Vec<u128>> {
        let per_word = (u64::BITS / scale.next_power_of_two().ilog2().max(1)) as usize;
        let (mut keys, mut block) = (buffer::zeros::<u128>(points.n_rows())?, Block::default());
        let step = rows_per_block(per_word.min(points.n_columns()));
        let mut words = vec![0; step.next_multiple_of(STRIP)];
        for columns in blocks(points.n_columns(), per_word) {
            let layout = KeyLayout::new(std::iter::repeat_n((scale, scale), columns.len()));
            let frame = Frame { axes: self.frame.axes[columns.clone()].to_vec() };
            let part = match columns.len() == points.n_columns() {
                true => points.clone(),
                false => points.select_columns(columns.collect()),
            };
            for rows in blocks(points.n_rows(), step) {
                context.check()?;
                block.stage(&part, &frame, rows.clone())?;
                let words = &mut words[..rows.len().next_multiple_of(STRIP)];
                vectorized!(simd => block.keys(simd, &layout, 0, words));
                for (key, &word) in keys[rows].iter_mut().zip(&*words) {
                    // Each step can be undone, and the first two lose nothing of their words.
                    let (high, low) = ((*key >> 64) as u64, *key as u64);
                    let high = mix(high ^ word);
                    *key = u128::from(mix(low.wrapping_add(high))) << 64 | u128::from(high);
                }
            }
        }
        Ok(keys)
    }
}

impl Pass for ListCells {
    const STAGE: &'static str = "counting scattered cells";
    type Part = Vec<Shard>;

    fn merging(&self) -> Merging {
        Merging::Shuffle(self.shards)
    }

    fn map(&self, points: &Points, _: &mut Chunk, context: &Context) -> Result<Vec<Self::Part>> {
        let mut parts = vec![vec![Shard::default(); self.scales.len()]; self.shards];
        for (i, &scale) in self.scales.iter().enumerate() {
            let mut keys = self.keys(points, scale, context)?;
            keys.sort_unstable();
            for run in keys.chunk_by(|a, b| a == b) {
                let shard = &mut parts[(((run[0] >> 64) * self.shards as u128) >> 64) as usize][i];
                buffer::reserve(&mut shard.keys, 1).map(|()| shard.keys.push(run[0]))?;
                buffer::reserve(&mut shard.counts, 1)
                    .map(|()| shard.counts.push(run.len() as u32))?;
            }
        }
        Ok(parts)
    }

    /// The parts hold all that is left of their cells, so those are complete afterwards.
    fn merge(&self, parts: impl Iterator<Item = Result<Self::Part>>) -> Result<Self::Part> {
        let mut merged = vec![Shard::default(); self.scales.len()];
        let mut entries = vec![Vec::<([u64; 2], u32)>::new(); self.scales.len()];
        for part in parts {
            for ((shard, merged), entries) in part?.into_iter().zip(&mut merged).zip(&mut entries) {
                merged.summed.add(&shard.summed, 1.0);
                buffer::reserve(entries, shard.keys.len())?;
                entries.extend(
                    shard.keys.into_iter().map(bytemuck::cast::<_, [u64; 2]>).zip(shard.counts),
                );
            }
        }
        for (merged, mut entries) in merged.iter_mut().zip(entries) {
            entries.sort_unstable_by_key(|entry| entry.0);
            let total = |run: &[(_, u32)]| run.iter().map(|entry| u64::from(entry.1)).sum::<u64>();
            let counts = buffer::collect(entries.chunk_by(|a, b| a.0 == b.0).map(total))?;
            merged.summed.add(&occupancy(counts.iter().copied())?, 1.0);
        }
        Ok(merged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_carry_past_32_bits() {
        let pass = Grids { frame: Frame { axes: Vec::new() }, scales: vec![2] };
        let part = |count| Ok(vec![(vec![count, 1], Vec::new())]);
        let half = || pass.merge([part(u32::MAX), part(3)].into_iter());
        assert_eq!(pass.merge([half(), half()].into_iter()).unwrap(), [(vec![4, 4], vec![2, 0])]);
        assert_eq!(occupancy([(2 << 32) + 4, 4].into_iter()).unwrap().rows(), 8_589_934_600.0);
    }
}
