//! The exact farthest-point traversal (Kennard and Stone, 1969; Gonzalez, 1985): each next row is
//! the one that is farthest from all rows chosen so far.
//!
//! A row's gap to the chosen rows can only shrink, so a stale gap is an upper bound. Within a round
//! only the leaf with the highest bound is brought up to date. At the round's end all its centres are
//! applied to all leaves at once, in parallel, skipping the leaves whose boxes they cannot reach.

mod leaves;
mod round;
mod z_order;

use self::leaves::{BRANCH, Branch, Farthest, LEAF};
use self::round::{Round, Scratch};
use self::z_order::z_order;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::medoids::Closest;
use crate::kernels::panels::Panel;
use crate::{Context, Result};

/// Boxes around wider rows exclude too little to pay for themselves.
const MOST_BOXED_COLUMNS: usize = 32;
/// Putting the rows into compact leaves costs about as much as this many passes over them.
const FEWEST_FOR_BOXES: usize = 48;
/// A round ends once one leaf in this many has been updated singly, which threads cannot share.
const SERIAL_SHARE: usize = 16;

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
    let order = match is_boxed {
        true => z_order(space, LEAF, context)?,
        false => buffer::collect(0..n_rows as u32)?,
    };
    let lines_per_leaf = Branch::lines_per_leaf(width);
    let mut storage = Panel::zeros(n_rows.div_ceil(LEAF) * lines_per_leaf, LEAF)?;
    let parts = storage.values_mut().chunks_mut(BRANCH * lines_per_leaf);
    let mut branches = context
        .for_work(n_rows * (width + 4))
        .map(order.chunks(BRANCH).zip(parts), |(), (rows, storage)| {
            Branch::new(space, rows, storage, is_boxed)
        })?;

    let (mut rows, mut round) = (buffer::with_capacity(count)?, Round::new(width)?);
    let (mut gaps, mut keys) = (buffer::zeros(branches.len())?, buffer::zeros(branches.len())?);
    let (mut scratch, mut n_singly) = (Scratch::new(width)?, 0);
    loop {
        let is_due = round.is_full() || n_singly * SERIAL_SHARE * LEAF > n_rows.max(1 << 16);
        if round.len() > 0 && (is_due || rows.len() == count || rows.len() == start.len()) {
            let work = if is_boxed { n_rows / 2 } else { n_rows * round.len() * width / 32 };
            context.for_work(work).fold(
                branches.iter_mut().zip(gaps.iter_mut().zip(&mut keys)).enumerate(),
                || Scratch::new(width),
                |scratch, (number, (branch, (gap, key)))| {
                    branch.update_all(&round, scratch);
                    Farthest { gap: *gap, key: *key } = branch.farthest().in_part(number);
                    Ok(())
                },
            )?;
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
                let farthest = vectorized!(_ => Farthest::among(&gaps, |number| keys[number]));
                let (number, branch) = (farthest.part(), &mut branches[farthest.part()]);
                if branch.update_farthest(&round, &mut scratch) {
                    Farthest { gap: gaps[number], key: keys[number] } =
                        branch.farthest().in_part(number);
                    n_singly += 1;
                    continue;
                }
                if farthest.gap == 0 {
                    count = rows.len();
                    continue;
                }
                farthest.row()
            }
        };
        round.push(space, next);
        rows.push(next);
    }
    let (mut places, mut gaps) = (buffer::zeros(n_rows)?, buffer::zeros(n_rows)?);
    for branch in &branches {
        context.check()?;
        branch.each_row(|row, place, gap| (places[row], gaps[row]) = (place, gap));
    }
    Ok(Traversal { rows, closest: Closest { places, gaps } })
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
