//! Matrices in compressed sparse rows, and their products with panels.

mod rows;
mod table;

pub(crate) use rows::SparseRows;
pub use table::SparseTable;
