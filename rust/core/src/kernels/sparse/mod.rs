//! Matrices in compressed sparse rows, and their products with panels.

mod columns;
mod rows;

pub(crate) use columns::SparseColumns;
pub(crate) use rows::SparseRows;
