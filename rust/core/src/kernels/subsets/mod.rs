//! Cell counts for many subsets of the columns, each one column more than a subset already counted.
//!
//! The table is read once into [`Codes`]. [`Groups`] then keeps the rows by their cell in the chosen
//! columns, so that trying one more column is one pass over the rows that still share a cell.

mod codes;
mod groups;

pub(crate) use codes::{Codes, TILE, checked_total};
pub(crate) use groups::{Groups, Subset};
