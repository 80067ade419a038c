//! The exact farthest-point traversal (Kennard and Stone, 1969; Gonzalez, 1985): each next row is
//! the one that is farthest from all rows chosen so far.
//!
//! A row's gap to the chosen rows can only shrink, so a stale gap is an upper bound. Within a round
//! only the leaf with the highest bound is brought up to date. At the round's end all its centres are
//! applied to all leaves at once, in parallel, skipping the leaves whose boxes they cannot reach.

mod leaves;
mod round;
mod z_order;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use self::leaves::{ABSENT, BRANCH, Branch, Farthest, LANES, LEAF};
use self::round::Round;
use self::z_order::z_order;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::Closest;
use crate::kernels::panels::Panel;
use crate::{Context, Result};

/// Boxes around wider rows exclude too little to pay for themselves.
const MOST_BOXED_COLUMNS: usize = 32;
/// Putting the rows into compact leaves costs about as much as this many passes over them.
const FEWEST_FOR_BOXES: usize = 48;
/// A round ends once one leaf in this many has been updated singly, which threads cannot share.
const SERIAL_SHARE: usize = 16;
/// Narrow branches are mostly passed over in a round, so a worker takes several at a time.
const COLUMNS_AT_ONCE: usize = 12;

/// The rows in the order of their choice, and each row's nearest among them.
pub(crate) struct Traversal {
    pub rows: Vec<usize>,
    pub closest: Closest,
}

/// Goes on from `start`, which is not empty, until there are `count` rows or no row has a gap left.
/// A tie goes to the earliest row.
pub(crate) fn farthest_points(
    space: &Space,
    start: &[usize],
    mut count: usize,
    context: &Context,
) -> Result<Traversal> {
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    let stage = context.stage("covering rows", count);
    let is_boxed = width <= MOST_BOXED_COLUMNS && count >= FEWEST_FOR_BOXES;
    let mut order = match is_boxed {
        true => z_order(space, LEAF, context)?,
        false => buffer::collect(0..n_rows as u32)?,
    };
    let lines_per_leaf = Branch::lines_per_leaf(width);
    let mut storage = Panel::zeros(n_rows.div_ceil(LEAF) * lines_per_leaf, LEAF)?;
    let parts = storage.values_mut().chunks_mut(BRANCH * lines_per_leaf);
    let mut branches = context
        .for_work(n_rows * (width + 4))
        .map(order.chunks_mut(BRANCH).zip(parts), |staged, own| {
            Branch::new(space, own, is_boxed, staged)
        })?;

    let (mut rows, mut round) = (buffer::with_capacity(count)?, Round::new(width)?);
    // Each branch's largest gap, and the row that has it.
    let mut gaps = buffer::filled(ABSENT, branches.len().next_multiple_of(LANES))?;
    let mut farthest_rows = buffer::zeros(branches.len())?;
    let (mut scratch, mut n_singly) = (Round::scratch()?, 0);
    loop {
        let is_due = round.is_full() || n_singly * SERIAL_SHARE * LEAF > n_rows.max(1 << 17);
        if round.len() > 0 && (is_due || rows.len() == count || rows.len() == start.len()) {
            let work = n_rows * round.len() * width / if is_boxed { 256 } else { 32 };
            let step = COLUMNS_AT_ONCE.div_ceil(width);
            context.for_work(work).fold(branches.chunks_mut(step), Round::scratch, |scratch, some| {
                vectorized!(simd => for branch in some { branch.update_all(simd, &round, scratch) });
                Ok(())
            })?;
            for (number, branch) in branches.iter().enumerate() {
                (gaps[number], farthest_rows[number]) = (branch.farthest.gap, branch.farthest.row);
            }
            stage.advance(round.len())?;
            round.restart();
            n_singly = 0;
        }
        if rows.len() == count {
            break;
        }
        let next = match start.get(rows.len()) {
            Some(&row) => row,
            None => {
                let farthest = vectorized!(simd => Farthest::among(simd, &gaps, &farthest_rows));
                let (number, branch) = (farthest.part, &mut branches[farthest.part]);
                if vectorized!(simd => branch.update_farthest(simd, &round, &mut scratch)) {
                    (gaps[number], farthest_rows[number]) =
                        (branch.farthest.gap, branch.farthest.row);
                    n_singly += 1;
                    continue;
                }
                if farthest.gap == 0.0 {
                    count = rows.len();
                    continue;
                }
                farthest.row as usize
            }
        };
        round.push(space, next);
        rows.push(next);
    }
    Ok(Traversal { rows, closest: in_row_order(&branches, n_rows, context)? })
}

fn in_row_order(branches: &[Branch], n_rows: usize, context: &Context) -> Result<Closest> {
    let (places, gaps) = (buffer::zeros::<usize>(n_rows)?, buffer::zeros::<u64>(n_rows)?);
    // The branches' rows are scattered, so threads need atomics to write side by side.
    let places: Vec<_> = places.into_iter().map(AtomicUsize::new).collect();
    let gaps: Vec<_> = gaps.into_iter().map(AtomicU64::new).collect();
    context.for_work(n_rows).for_each(branches.iter(), |branch| {
        branch.each_row(|row, place, gap| {
            places[row].store(place, Relaxed);
            gaps[row].store(gap.to_bits(), Relaxed);
        });
        Ok(())
    })?;
    Ok(Closest {
        places: places.into_iter().map(AtomicUsize::into_inner).collect(),
        gaps: gaps.into_iter().map(|gap| f64::from_bits(gap.into_inner())).collect(),
    })
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::kernels::geometry::euclidean;

    #[test]
    fn rows_and_gaps_match_the_definition_despite_ties() {
        let mut random = seeded(0, 0);
        for (size, width, count) in [(1, 1, 1), (70, 40, 70), (3000, 2, 300), (2100, 5, 30)] {
            let x = Array2::from_shape_simple_fn((size, width), || {
                f64::from(random.random_range(0..50))
            });
            let (mut rows, mut gaps) = (vec![size / 2], vec![f64::INFINITY; size]);
            loop {
                for (i, gap) in gaps.iter_mut().enumerate() {
                    *gap = gap.min((&x.row(i) - &x.row(rows[rows.len() - 1])).pow2().sum().sqrt());
                }
                if rows.len() == count {
                    break;
                }
                rows.push((0..size).fold(0, |best, i| if gaps[i] > gaps[best] { i } else { best }));
            }
            let found =
                farthest_points(&euclidean(&x), &rows[..1], count, &Context::new()).unwrap();
            assert_eq!((found.rows, found.closest.gaps), (rows, gaps));
        }
    }
}
