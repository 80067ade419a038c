//! What it takes to draw the points that an index was measured on.

use ndarray::Array2;

/// Some thousands of the points at most, with the box that the grid covers, in the caller's units.
///
/// Longitudes are moved by whole turns, so that a map across the antimeridian is in one piece.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct PointMap {
    /// Points inside the window, evenly spread over the caller's rows.
    pub points: Array2<f64>,
    /// Their rows in the caller's table.
    pub rows: Vec<usize>,
    /// Each axis's low end.
    pub low: Vec<f64>,
    /// Each axis's high end.
    pub high: Vec<f64>,
}
