//! What a few rows' nearest neighbours say about a sample: an independent check on the grid.

use super::embedding::Embedding;
use crate::assess::scaling::{Reading, ScalingCurve};
use crate::data::points::Points;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::nearest_of_rows;
use crate::{Context, Note, NoteCode, Result};

/// Rows whose neighbours decide a verdict.
const QUERIES: usize = 256;
/// Rows that are enough to show a lattice, or to widen the interval of an estimate already in doubt.
const FEW_QUERIES: usize = 64;
const NEIGHBORS: usize = 16;
/// The largest ratio between the grid's estimate and the neighbours' that counts as agreement.
const MOST_DISAGREEMENT: f64 = 1.2;

#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    /// The dimensions at which distances grow among the nearer neighbours, and among the farther.
    dimensions: [f64; 2],
    /// Whether the rows keep their distance from each other, as on a lattice, unlike random rows.
    pub evenly_spaced: bool,
}

impl Probe {
    pub fn dimension(&self) -> Option<f64> {
        Some((self.dimensions[0] * self.dimensions[1]).sqrt()).filter(|mean| mean.is_finite())
    }

    /// Whether the nearer neighbours and the farther both give about this dimension.
    pub fn confirms(&self, dimension: f64) -> bool {
        dimension.is_finite() && self.disagreement(dimension).is_none()
    }

    /// Shared cells are ruled by the densest clumps, while each row has one vote among neighbours.
    pub fn disagreement(&self, by_cells: f64) -> Option<Note> {
        let ([near, far], gap) = (self.dimensions, |other: f64| (other / by_cells).ln().abs());
        let other = if gap(near) > gap(far) { near } else { far };
        (gap(other) > MOST_DISAGREEMENT.ln()).then(|| {
            let message = format!(
                "Shared cells give {by_cells:.2} but the distances to neighbours give {other:.2}, as when a few dense clumps hold most close pairs; see dimension_profile, or try intrinsic_dimension."
            );
            Note::new(NoteCode::EstimatorsDisagree, message)
        })
    }
}

/// What neighbours say at the scale where `curve` was read, unless they show a lattice.
/// They are sought among no more than `most_rows`.
pub(super) fn cross_check(
    embedding: &Embedding,
    curve: &ScalingCurve,
    reading: &Reading,
    is_precise: bool,
    most_rows: usize,
    context: &Context,
) -> Result<Option<Probe>> {
    const CLOSE_SPACING: f64 = 0.05;
    const FEWEST_ROWS: usize = 2048;
    const FEWEST_THINNED: usize = 100;
    let all = embedding.first(usize::MAX);
    let most_rows = most_rows.max(FEWEST_THINNED);
    if is_precise {
        // The curve is straight, so the slope holds at the spacing of fewer rows too.
        let rows = CLOSE_SPACING.powf(-reading.dimension) as usize;
        return probe(embedding.first(rows.max(FEWEST_ROWS).min(most_rows)), QUERIES, context);
    }
    let queries = if reading.doubts.is_empty() { QUERIES } else { FEW_QUERIES };
    // Among fewer rows, neighbours lie at the scale of a window that was read above the finest.
    let start = reading.used.iter().position(|&used| used);
    let rows = start
        .filter(|_| reading.used.last() == Some(&false))
        .map_or(usize::MAX, |start| ((2.0 * curve.y[start].exp()) as usize).max(FEWEST_THINNED))
        .min(most_rows);
    if rows >= all.n_rows() {
        return probe(all, queries, context);
    }
    match probe(all, FEW_QUERIES, context)? {
        lattice @ Some(Probe { evenly_spaced: true, .. }) => Ok(lattice),
        _ => {
            let coarse = probe(embedding.first(rows), queries, context)?;
            Ok(coarse.map(|coarse| Probe { evenly_spaced: false, ..coarse }))
        }
    }
}

/// `sample` holds distinct rows in random order. `None` if there are too few.
fn probe(sample: Points, queries: usize, context: &Context) -> Result<Option<Probe>> {
    if sample.n_rows() <= 2 * NEIGHBORS {
        return Ok(None);
    }
    let queries: Vec<usize> = (0..sample.n_rows().min(queries)).collect();
    let axes = sample.n_columns();
    let space = Space::of_coordinates(sample, Metric::Euclidean);
    let nearest = nearest_of_rows(&space, &queries, NEIGHBORS, 0, context)?;
    let growth = |from: usize, to: usize| nearest.growth(from, to);
    // Noise also keeps the nearest two alike, but shows no more dimensions than there are axes.
    let evenly_spaced = growth(1, 2) > (1.7 * growth(2, NEIGHBORS)).max(axes as f64);
    Ok(Some(Probe { dimensions: [growth(1, 6), growth(6, NEIGHBORS)], evenly_spaced }))
}
