//! A kd-tree whose leaves hold 32 rows and whose nodes have 32 children, so that one step of a
//! search is a few vector operations. The tree is complete, so it needs no pointers.

mod count;
mod nearest;
mod order;

pub(super) use self::order::kd_order;
use super::leaf::{self, LEAF, Lanes, Norm};
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::{Context, Result};

pub(super) struct Tree {
    width: usize,
    norm: Norm,
    /// The row in each place of each leaf.
    rows: Vec<u32>,
    leaves: Vec<Lanes>,
    /// From the leaves up. The last level has at most [`LEAF`] nodes.
    levels: Vec<Level>,
}

/// The boxes of a level's nodes. Siblings lie side by side, a [`Lanes`] for each column.
struct Level {
    low: Vec<Lanes>,
    high: Vec<Lanes>,
    /// The lowest row under each node, which settles ties without a visit.
    first_rows: Vec<u32>,
}

impl Tree {
    pub fn new(space: &Space, context: &Context) -> Result<Self> {
        let (n_rows, width) = (space.n_rows(), space.n_columns());
        let context = context.for_work(n_rows.saturating_mul(20 + width));
        let copy = space.to_array::<f64>(&context)?;
        let values = copy.as_slice().unwrap_or_default();
        let rows = kd_order(values, width, &context)?;
        let mut leaves = buffer::zeros::<Lanes>(n_rows.div_ceil(LEAF) * width)?;
        let step = rows_per_block(width).div_ceil(LEAF);
        let batches = leaves.chunks_mut(step * width).zip(rows.chunks(step * LEAF));
        context.for_each(batches, |(leaves, rows)| {
            for (leaf, rows) in leaves.chunks_mut(width).zip(rows.chunks(LEAF)) {
                leaf::fill(leaf, rows.iter().map(|&row| &values[row as usize * width..][..width]));
            }
            Ok(())
        })?;
        drop(copy);
        let mut levels = vec![Level::above(&leaves, &leaves, &rows, width, &context)?];
        while let Some(top) = levels.last().filter(|top| top.first_rows.len() > LEAF) {
            levels.push(Level::above(&top.low, &top.high, &top.first_rows, width, &context)?);
        }
        Ok(Self { width, norm: space.metric().norm(), rows, leaves, levels })
    }

    pub fn n_leaves(&self) -> usize {
        self.rows.len().div_ceil(LEAF)
    }

    /// Puts an item for each row into that row's place.
    fn in_own_order<T: Default>(
        &self,
        items: impl Iterator<Item = T>,
        context: &Context,
    ) -> Result<Vec<T>> {
        const AT_ONCE: usize = 1 << 16;
        let mut places = buffer::zeros::<u32>(self.rows.len())?;
        let mut placed = buffer::with_capacity(self.rows.len())?;
        for (place, &row) in self.rows.iter().enumerate() {
            if place % AT_ONCE == 0 {
                context.check()?;
            }
            places[row as usize] = place as u32;
            placed.push(T::default());
        }
        for (row, item) in items.enumerate() {
            if row % AT_ONCE == 0 {
                context.check()?;
            }
            placed[places[row] as usize] = item;
        }
        Ok(placed)
    }

    /// The columns of a leaf, or of a group of siblings.
    #[inline(always)]
    fn group<'v>(&self, values: &'v [Lanes], group: usize) -> &'v [Lanes] {
        &values[group * self.width..][..self.width]
    }

    /// Copies out the row in a place.
    #[inline(always)]
    fn read(&self, place: usize, point: &mut [f64]) {
        for (x, column) in point.iter_mut().zip(self.group(&self.leaves, place / LEAF)) {
            *x = column.0[place % LEAF];
        }
    }
}

impl Level {
    /// A node for each group of the level below. Places without a node hold NaN.
    fn above(
        low: &[Lanes],
        high: &[Lanes],
        rows: &[u32],
        width: usize,
        context: &Context,
    ) -> Result<Self> {
        let firsts = rows.chunks(LEAF).map(|rows| rows.iter().copied().fold(u32::MAX, u32::min));
        let first_rows = buffer::collect(firsts)?;
        let groups = first_rows.len().div_ceil(LEAF);
        let extremes = |below: &[Lanes], sign: f64| {
            let mut ends = buffer::filled(Lanes([f64::NAN; LEAF]), groups * width)?;
            let each = ends.chunks_mut(width).zip(below.chunks(LEAF * width));
            context.for_each(each, |(ends, children)| {
                vectorized!(_ => for (lane, child) in children.chunks(width).enumerate() {
                    for (end, column) in ends.iter_mut().zip(child) {
                        end.0[lane] = sign * signed_max(column, sign);
                    }
                });
                Ok(())
            })?;
            Ok(ends)
        };
        Ok(Self { low: extremes(low, -1.0)?, high: extremes(high, 1.0)?, first_rows })
    }
}

/// The greatest of `sign` times the values, passing over NaN.
#[inline(always)]
fn signed_max(values: &Lanes, sign: f64) -> f64 {
    let larger = |most: f64, x: f64| if x > most { x } else { most };
    let mut most = [f64::NEG_INFINITY; 8];
    for chunk in values.0.as_chunks::<8>().0 {
        for (most, x) in most.iter_mut().zip(chunk) {
            *most = larger(*most, sign * x);
        }
    }
    most.into_iter().fold(f64::NEG_INFINITY, larger)
}
