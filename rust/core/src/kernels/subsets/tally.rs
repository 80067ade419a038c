//! The pairs that would share a cell if one more column were added, for several columns at once.

use std::hint::select_unpredictable;

use super::groups::{CellGroups, ITEMS_BETWEEN_CHECKS, LOOKAHEAD};
use super::{Item, Source, TILE};
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// The pairs with each of `N` columns of one tile added. There is a row of `counters` for each cell of a column.
pub(super) fn tally<S: Source, const N: usize>(
    groups: &CellGroups<S::Item>,
    source: &S,
    scale: usize,
    columns: &[usize],
    counters: &mut [[u32; TILE]],
    context: &Context,
) -> Result<[u64; TILE]> {
    let cells_of = source.cells::<N>(scale, std::array::from_fn(|i| columns[i]));
    let (prefetch, weight, items) =
        (source.prefetcher(columns[0]), source.weights(), &groups.items[..]);
    let read = std::convert::identity(
        #[inline(always)]
        move |place: usize| {
            if let Some(&ahead) = items.get(place + LOOKAHEAD) {
                prefetch(ahead);
            }
            (items[place].is_first(), weight(items[place]), cells_of(items[place]))
        },
    );
    counters.fill([0; TILE]);
    let between = if groups.count * counters.len() <= items.len() {
        in_large_groups(items.len(), read, counters, context)?
    } else {
        in_small_groups(items.len(), read, counters, context)?
    };
    Ok(std::array::from_fn(|i| between.get(i).map_or(0, |between| groups.within + between)))
}

/// Counts a whole group, then squares and clears the counters.
fn in_large_groups<const N: usize>(
    items: usize,
    read: impl Fn(usize) -> (bool, u32, [usize; N]) + Copy,
    counters: &mut [[u32; TILE]],
    context: &Context,
) -> Result<[u64; N]> {
    #[inline(always)]
    fn settle(counters: &mut [[u32; TILE]], squares: &mut [u64; TILE]) {
        for counts in counters {
            for (sum, count) in squares.iter_mut().zip(std::mem::take(counts)) {
                *sum += u64::from(count) * u64::from(count);
            }
        }
    }
    let (mut squares, mut within) = ([0; TILE], 0);
    for range in blocks(items, ITEMS_BETWEEN_CHECKS) {
        context.check()?;
        within += vectorized!(_ => {
            // Copies stay in registers, where captured values would be read again after every store.
            let (read, counters, mut within) = (read, &mut *counters, 0);
            for place in range {
                let (is_first, rows, cells) = read(place);
                if is_first {
                    settle(counters, &mut squares);
                }
                within += u64::from(rows) * u64::from(rows);
                for (i, cell) in cells.into_iter().enumerate() {
                    counters[cell][i] += rows;
                }
            }
            within
        });
    }
    settle(counters, &mut squares);
    Ok(std::array::from_fn(|i| (squares[i] - within) / 2))
}

/// A counter holds its count plus the number of rows in earlier groups. One that is left from an
/// earlier group is no greater than that number, so nothing needs clearing.
fn in_small_groups<const N: usize>(
    items: usize,
    read: impl Fn(usize) -> (bool, u32, [usize; N]) + Copy,
    counters: &mut [[u32; TILE]],
    context: &Context,
) -> Result<[u64; N]> {
    let (mut totals, mut carried) = ([0; N], (0, 0));
    for range in blocks(items, ITEMS_BETWEEN_CHECKS) {
        context.check()?;
        vectorized!(_ => {
            let (read, counters) = (read, &mut *counters);
            let (mut sums, mut excess, (mut earlier, mut passed)) = ([0u64; N], 0u64, carried);
            for place in range {
                let (is_first, rows, cells) = read(place);
                earlier = select_unpredictable(is_first, passed, earlier);
                passed += rows;
                excess += u64::from(earlier) * u64::from(rows);
                for (i, cell) in cells.into_iter().enumerate() {
                    let seen = earlier.max(counters[cell][i]);
                    counters[cell][i] = seen + rows;
                    sums[i] += u64::from(seen) * u64::from(rows);
                }
            }
            carried = (earlier, passed);
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum - excess);
        });
    }
    Ok(totals)
}
