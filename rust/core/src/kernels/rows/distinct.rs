//! Which rows are exact copies of earlier ones.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::prefetch;
use crate::data::points::Points;
use crate::{Context, Result};

/// For each row, the first row with the same contents: itself, unless it is a repeat.
pub(crate) struct Copies {
    pub first: Vec<u32>,
}

impl Copies {
    /// `hashes` are the points' `row_hashes`. Rows with equal hashes are compared value by value.
    pub fn find(points: &Points, hashes: &[u64], context: &Context) -> Result<Self> {
        const MOST_SHARDS: usize = 8;
        let context = context.for_work(hashes.len().saturating_mul(4));
        let first = buffer::collect((0..hashes.len() as u32).map(AtomicU32::new))?;
        let shards = 1 << context.threads().min(MOST_SHARDS).ilog2();
        context.for_each(0..shards, |shard| {
            link_copies(points, hashes, |hash| hash & (shards - 1) == shard, &first, &context)
        })?;
        Ok(Self { first: first.into_iter().map(AtomicU32::into_inner).collect() })
    }

    /// The first copy of each distinct row, in ascending order.
    pub fn distinct(&self) -> Result<Vec<usize>> {
        buffer::collect((0..self.first.len()).filter(|&row| self.first[row] as usize == row))
    }
}

fn link_copies(
    points: &Points,
    hashes: &[u64],
    is_mine: impl Fn(u64) -> bool,
    first: &[AtomicU32],
    context: &Context,
) -> Result<()> {
    const BATCH: usize = 512;
    let slots = 2 * hashes.iter().filter(|&&hash| is_mine(hash)).count() + 1;
    // Each slot holds a row's position plus one.
    let mut table = buffer::zeros::<u32>(slots)?;
    let home = |hash: u64| ((u128::from(hash) * slots as u128) >> 64) as usize;
    let mut mine = [0; BATCH];
    for (batch, rows) in blocks(hashes.len(), BATCH).enumerate() {
        if batch % 16 == 0 || points.n_columns() > BATCH {
            context.check()?;
        }
        let mut count = 0;
        for row in rows {
            prefetch(&table, home(hashes[row]));
            mine[count] = row;
            count += usize::from(is_mine(hashes[row]));
        }
        for &row in &mine[..count] {
            let mut slot = home(hashes[row]);
            while let Some(other) = table[slot].checked_sub(1) {
                if hashes[other as usize] == hashes[row] && points.are_equal(row, other as usize) {
                    first[row].store(other, Relaxed);
                    break;
                }
                slot = if slot + 1 == slots { 0 } else { slot + 1 };
            }
            if table[slot] == 0 {
                table[slot] = row as u32 + 1;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::kernels::rows::row_hashes;

    #[test]
    fn copies_are_found_even_when_every_hash_collides() {
        let x = array![[0.0, 1.0], [1.0, 0.0], [-0.0, 1.0], [2.0, 2.0], [1.0, 0.0]];
        let (points, context) = (Points::new(&x), Context::new());
        for hashes in [row_hashes(&points, &context).unwrap(), vec![u64::MAX; 5]] {
            let copies = Copies::find(&points, &hashes, &context).unwrap();
            assert_eq!(copies.first, [0, 1, 0, 3, 1]);
            assert_eq!(copies.distinct().unwrap(), [0, 1, 3]);
        }
    }
}
