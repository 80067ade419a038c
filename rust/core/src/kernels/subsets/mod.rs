//! Cell counts for many subsets of the columns, each one column more than a subset already counted.
//!
//! The table is read once into a [`Source`]: [`Codes`] for every row, or [`Merged`] cells where that is
//! smaller. A [`Subset`] then keeps its items by their cell in the chosen columns, so that trying one
//! more column is one pass over the items that still share a cell.

mod codes;
mod groups;
mod merged;
mod subset;
mod tally;

pub(crate) use codes::{Codes, checked_total};
pub(crate) use merged::Merged;
pub(crate) use subset::Subset;

use crate::Result;

/// Columns that are tried together.
const TILE: usize = 8;

/// One or more rows that share a cell in every column, with a mark for the first of a group.
pub(crate) trait Item: Copy + Send + Sync + bytemuck::Zeroable {
    fn is_first(self) -> bool;

    fn marked(self, is_first: bool) -> Self;
}

macro_rules! marked_in_the_top_bit {
    ($($type:ty),+) => {$(
        impl Item for $type {
            #[inline(always)]
            fn is_first(self) -> bool {
                self >> (Self::BITS - 1) != 0
            }

            #[inline(always)]
            fn marked(self, is_first: bool) -> Self {
                self & (Self::MAX >> 1) | Self::from(is_first) << (Self::BITS - 1)
            }
        }
    )+};
}

marked_in_the_top_bit!(u32, u64);

/// The table's cells at each of some scales, which are given by position.
pub(crate) trait Source: Sync {
    type Item: Item;

    fn scales(&self) -> &[u64];

    /// All the items, unmarked.
    fn items(&self, scale: usize) -> Result<Vec<Self::Item>>;

    /// The number of rows in an item.
    fn weights(&self) -> impl Fn(Self::Item) -> u32 + Copy;

    /// An item's cells along some columns of one tile.
    fn cells<const N: usize>(
        &self,
        scale: usize,
        columns: [usize; N],
    ) -> impl Fn(Self::Item) -> [usize; N] + Copy;

    /// Asks for the memory that `cells` will read for an item.
    fn prefetcher(&self, column: usize) -> impl Fn(Self::Item) + Copy;
}
