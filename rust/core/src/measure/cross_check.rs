//! The dimension by nearest neighbours, as a check on one from pair counts.
//!
//! Pair counts are ruled by the densest parts of the data, while every row has one vote here.

use super::neighborhoods::Neighborhoods;

/// The dimension at which the distances to neighbours grow.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CrossCheck {
    pub dimension: f64,
    /// The least dimension that the neighbours allow.
    pub least: f64,
    /// The dimension among the nearer neighbours and among the farther, if they were measured
    /// apart.
    pub parts: Option<[f64; 2]>,
}

impl CrossCheck {
    /// The neighbours of each row that it needs.
    pub const NEIGHBORS: usize = 16;
    /// Fewer rows than this show only the outline of the data.
    pub const FEWEST_ROWS: usize = 100;

    /// For rows that may be rounded or on a lattice, which distorts the nearest ranks.
    pub fn of(found: &Neighborhoods) -> Self {
        let from = |rank: usize| found.nearest.growth(rank, Self::NEIGHBORS);
        // Noise reaches the farther half last.
        let (dimension, outer) = (from(2), from(Self::NEIGHBORS / 2));
        Self { dimension, least: dimension.min(0.97 * outer), parts: None }
    }

    /// For rows whose every rank can be trusted. Small clumps then set the two parts far apart.
    pub fn in_parts(found: &Neighborhoods) -> Self {
        const MIDDLE: usize = 6;
        let growth = |from: usize, to: usize| found.nearest.growth(from, to);
        let parts = [growth(1, MIDDLE), growth(MIDDLE, Self::NEIGHBORS)];
        let dimension = (parts[0] * parts[1]).sqrt();
        Self { dimension, least: dimension, parts: Some(parts) }
    }

    /// How many rows to thin a table to, so that neighbours lie at the scale where this `share` of
    /// all pairs are close.
    pub fn rows_at(share: f64) -> usize {
        ((2.0 / share) as usize).max(Self::FEWEST_ROWS)
    }
}
