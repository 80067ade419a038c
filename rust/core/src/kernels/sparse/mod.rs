//! Matrices in compressed sparse rows, and their products with panels.

mod columns;
mod rows;
mod table;

pub(crate) use columns::SparseColumns;
pub(crate) use rows::SparseRows;
pub use table::SparseTable;
