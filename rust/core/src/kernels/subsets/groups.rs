//! The rows that share a cell in the chosen columns, cell after cell.

use super::codes::{Codes, TILE};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::prefetch;
use crate::{Context, Result};

/// Marks the first row of a cell.
const FIRST: u32 = 1 << 31;
const ROWS_BETWEEN_CHECKS: usize = 1 << 18;
const LOOKAHEAD: usize = 24;

/// One scale's cells. Rows that are alone are gone.
#[derive(Default)]
pub(crate) struct Groups {
    entries: Vec<u32>,
    /// The pairs of rows that share a cell.
    pub pairs: u64,
}

/// A subset of the columns: its groups at each scale.
pub(crate) struct Subset {
    pub groups: Vec<Groups>,
}

impl Subset {
    /// No columns, so all rows share one cell.
    pub fn empty(codes: &Codes) -> Result<Self> {
        let rows = codes.rows as u64;
        let one_cell = |_| {
            let entries =
                buffer::collect((0..rows as u32).map(|row| if row == 0 { FIRST } else { row }))?;
            Ok(Groups { entries, pairs: rows * (rows - 1) / 2 })
        };
        Ok(Self { groups: codes.scales.iter().map(one_cell).collect::<Result<_>>()? })
    }

    pub fn try_clone(&self) -> Result<Self> {
        self.coarsest(self.groups.len())
    }

    /// A copy with only the first few scales.
    pub fn coarsest(&self, scales: usize) -> Result<Self> {
        let clone = |groups: &Groups| {
            Ok(Groups {
                entries: buffer::collect(groups.entries.iter().copied())?,
                pairs: groups.pairs,
            })
        };
        Ok(Self { groups: self.groups[..scales].iter().map(clone).collect::<Result<_>>()? })
    }

    pub fn pairs(&self) -> Vec<u64> {
        self.groups.iter().map(|groups| groups.pairs).collect()
    }

    fn context<'a>(&self, columns: usize, context: &Context<'a>) -> Context<'a> {
        context.for_work(
            self.groups
                .iter()
                .map(|groups| groups.entries.len())
                .sum::<usize>()
                .saturating_mul(columns),
        )
    }

    pub fn add(&mut self, codes: &Codes, column: usize, context: &Context) -> Result<()> {
        let context = self.context(4, context);
        let split = |scratch: &mut _, (scale, groups): (usize, &mut Groups)| {
            groups.split(codes, scale, column, scratch, &context)
        };
        context.fold(self.groups.iter_mut().enumerate(), || Ok(Default::default()), split).map(drop)
    }

    /// For each of the ascending `candidates`, the pairs at each scale if that column were added.
    pub fn pairs_with(
        &self,
        codes: &Codes,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Vec<u64>>> {
        let tiles: Vec<&[usize]> = candidates.chunk_by(|a, b| a / TILE == b / TILE).collect();
        let scales = self.groups.len();
        let counted = self.context(candidates.len(), context).map(
            0..tiles.len() * scales,
            |counters, task| {
                let (columns, scale) = (tiles[task / scales], task % scales);
                let counters = buffer::scratch(counters, codes.scales[scale] as usize)?;
                let tally = [
                    tally::<1>, tally::<2>, tally::<3>, tally::<4>, tally::<5>, tally::<6>,
                    tally::<7>, tally::<8>,
                ];
                tally[columns.len() - 1](
                    &self.groups[scale].entries,
                    codes,
                    scale,
                    columns,
                    counters,
                    context,
                )
            },
        )?;
        let by_column = tiles.iter().zip(counted.chunks(scales)).flat_map(|(columns, by_scale)| {
            (0..columns.len()).map(move |i| by_scale.iter().map(|pairs| pairs[i]).collect())
        });
        buffer::collect(by_column)
    }
}

impl Groups {
    /// The rows of each cell.
    #[inline(always)]
    pub fn cells(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone> {
        self.entries
            .chunk_by(|_, next| next & FIRST == 0)
            .map(|cell| cell.iter().map(|entry| (entry & !FIRST) as usize))
    }

    /// A stable sort by the new column's cell leaves each old cell's part of it together.
    fn split(
        &mut self,
        codes: &Codes,
        scale: usize,
        column: usize,
        (cells, sorted): &mut (Vec<u16>, Vec<[u32; 2]>),
        context: &Context,
    ) -> Result<()> {
        let (cell_of, entries) = (codes.column(scale, column), &mut self.entries[..]);
        let cells = buffer::scratch(cells, entries.len())?;
        let mut starts = vec![0u32; codes.scales[scale] as usize];
        for range in blocks(entries.len(), ROWS_BETWEEN_CHECKS) {
            context.check()?;
            for (cell, entry) in cells[range.clone()].iter_mut().zip(&entries[range]) {
                *cell = cell_of((entry & !FIRST) as usize) as u16;
                starts[usize::from(*cell)] += 1;
            }
        }
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let sorted = buffer::scratch(sorted, entries.len())?;
        let mut group = 0;
        for (&entry, &cell) in entries.iter().zip(&*cells) {
            group += entry >> 31;
            let next = &mut starts[usize::from(cell)];
            sorted[*next as usize] = [entry & !FIRST, group];
            *next += 1;
        }
        context.check()?;

        let (mut kept, mut pairs, mut start) = (0, 0, 0);
        for end in starts {
            let (mut previous, mut before) = (0, 0u32);
            for &[row, group] in &sorted[start..end as usize] {
                let is_first = group != previous;
                // A new cell overwrites the last one if that held a single row.
                kept -= usize::from(is_first & (before == 0) & (previous != 0));
                before = std::hint::select_unpredictable(is_first, 0, before + 1);
                entries[kept] = row | u32::from(is_first) << 31;
                (kept, pairs, previous) = (kept + 1, pairs + u64::from(before), group);
            }
            kept -= usize::from(before == 0 && previous != 0);
            start = end as usize;
        }
        self.entries.truncate(kept);
        if 2 * kept < self.entries.capacity() && kept > ROWS_BETWEEN_CHECKS {
            self.entries.shrink_to_fit();
        }
        self.pairs = pairs;
        Ok(())
    }
}

/// The pairs for `N` columns of one tile.
///
/// A counter holds its count plus the place where the present group starts. No count exceeds a group's
/// length, so one that is left from an earlier group is below that place, and nothing needs clearing.
fn tally<const N: usize>(
    entries: &[u32],
    codes: &Codes,
    scale: usize,
    columns: &[usize],
    counters: &mut [[u32; TILE]],
    context: &Context,
) -> Result<[u64; TILE]> {
    let (tile, cells) = (codes.tile(columns[0] / TILE), codes.cells(scale));
    let lanes: [usize; N] = std::array::from_fn(|i| columns[i] % TILE);
    counters.fill([0; TILE]);
    let (mut sums, mut starts, mut start) = ([0u64; N], 0u64, 0);
    for range in blocks(entries.len(), ROWS_BETWEEN_CHECKS) {
        context.check()?;
        for place in range {
            let entry = entries[place];
            prefetch(
                tile,
                entries.get(place + LOOKAHEAD).map_or(0, |entry| entry & !FIRST) as usize,
            );
            start = std::hint::select_unpredictable(entry & FIRST != 0, place as u32, start);
            starts += u64::from(start);
            let row = &tile[(entry & !FIRST) as usize];
            for i in 0..N {
                let counter =
                    &mut counters[usize::from(cells[usize::from(row[lanes[i] % TILE])])][i];
                let seen = start.max(*counter);
                *counter = seen + 1;
                sums[i] += u64::from(seen);
            }
        }
    }
    Ok(std::array::from_fn(|i| sums.get(i).map_or(0, |sum| sum - starts)))
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::points::Points;
    use crate::base::random::seeded;
    use crate::kernels::grid::{Frame, count_cells};

    #[test]
    fn every_subset_has_the_pairs_of_a_fresh_count() {
        let (mut random, context, scales) =
            (seeded(0, 0), Context::new(), vec![1, 2, 3, 4, 6, 7, 40]);
        let x = Array2::from_shape_simple_fn((700, 11), || {
            f64::from(random.random_range(0..=12u8)).powi(2)
        });
        let (points, frame) =
            (Points::new(&x), Frame::new(&[0.0; 11], &[144.0; 11], f64::EPSILON, 40));
        let read = |rows: std::ops::Range<usize>,
                    columns: std::ops::Range<usize>,
                    stride: usize,
                    out: &mut [f64]| {
            for (column, run) in columns.zip(out.chunks_mut(stride)) {
                points.read_column(column, rows.start, &mut run[..rows.len()]);
                frame.axes[column].place(&mut run[..rows.len()]);
            }
        };
        let codes = Codes::new(x.dim(), scales.clone(), &read, &context).unwrap();
        let (mut subset, mut chosen) = (Subset::empty(&codes).unwrap(), Vec::new());
        for next in [9, 2, 5, 0, 10, 7] {
            let candidates: Vec<usize> =
                (0..11).filter(|column| !chosen.contains(column)).collect();
            let tried = subset.pairs_with(&codes, &candidates, &context).unwrap();
            subset.add(&codes, next, &context).unwrap();
            for (column, pairs) in candidates.into_iter().zip(tried) {
                let fresh = count_cells(
                    &points.select_columns([&chosen[..], &[column]].concat()),
                    &frame,
                    &scales,
                    &context,
                );
                assert!(
                    fresh
                        .unwrap()
                        .iter()
                        .map(|cells| cells.pairs() as u64)
                        .eq(pairs.iter().copied())
                );
                assert!(column != next || pairs == subset.pairs());
            }
            chosen.push(next);
        }
    }
}
