//! Exact counting of rows in the cells of a grid.
