//! Estimators that count rows in the cells of a grid.
