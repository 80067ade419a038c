//! The metrics. Each is a way to read rows and a norm, and the rest of the crate knows only those two.

use crate::base::choice::choice;
use crate::base::error::ensure_input;
use crate::data::points::Points;
use crate::{Context, Result};

choice! {
    /// How far apart two rows are.
    pub enum Metric for "metric" {
        /// The root of the sum of squared differences.
        Euclidean = "euclidean",
        /// The largest difference.
        Chebyshev = "chebyshev",
        /// The sum of absolute differences.
        Manhattan = "manhattan",
        /// 1 − cos. Estimators of dimension use the chord √(2(1 − cos)), which grows as a length.
        Cosine = "cosine",
        /// 1 − r, for Pearson's r between two rows. Estimators of dimension use √(2(1 − r)).
        Correlation = "correlation",
        /// The table is a square matrix of distances.
        Precomputed = "precomputed",
    }
}

/// What a row of the table stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    /// A point, whose columns have units and may be rescaled.
    Coordinates,
    /// A direction: the row at unit length, after its own mean is taken off if it is `centred`.
    Directions { centred: bool },
    /// Its distances to all rows.
    Distances,
}

/// How differences add up to a *sum*, which is the distance, or under `Squares` its square.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Norm {
    Squares,
    Absolute,
    Largest,
}

impl Metric {
    fn definition(self) -> (Input, Norm) {
        match self {
            Self::Euclidean => (Input::Coordinates, Norm::Squares),
            Self::Chebyshev => (Input::Coordinates, Norm::Largest),
            Self::Manhattan => (Input::Coordinates, Norm::Absolute),
            Self::Cosine => (Input::Directions { centred: false }, Norm::Squares),
            Self::Correlation => (Input::Directions { centred: true }, Norm::Squares),
            Self::Precomputed => (Input::Distances, Norm::Absolute),
        }
    }

    pub(crate) fn input(self) -> Input {
        self.definition().0
    }

    pub(crate) fn norm(self) -> Norm {
        self.definition().1
    }

    /// Whether a coordinate follows from its own column alone, so that columns can be rescaled.
    pub(crate) fn has_units(self) -> bool {
        self.input() == Input::Coordinates
    }

    /// Whether the table is a matrix of distances, which has no coordinates.
    pub(crate) fn is_matrix(self) -> bool {
        self.input() == Input::Distances
    }

    pub(crate) fn is_angular(self) -> bool {
        matches!(self.input(), Input::Directions { .. })
    }

    /// A distance as the caller knows it, as a length: 1 − cos becomes the chord.
    pub(crate) fn length_of(self, distance: f64) -> f64 {
        if self.is_angular() { (2.0 * distance).sqrt() } else { distance }
    }

    /// Fails on a row that has no direction, if this metric needs one.
    pub(crate) fn check_rows(self, points: &Points, context: &Context) -> Result<()> {
        let Input::Directions { centred } = self.input() else { return Ok(()) };
        for rows in points.blocks() {
            context.check()?;
            for row in rows {
                let varies = || {
                    (1..points.n_columns()).any(|j| points.value(row, j) != points.value(row, 0))
                };
                ensure_input!(
                    if centred { varies() } else { !points.is_zero(row) },
                    "row {} is {}, so it has no direction for the {} metric; drop it, or choose another metric",
                    points.original_row(row),
                    if centred { "constant" } else { "all zeros" },
                    self.name()
                );
            }
        }
        Ok(())
    }
}
