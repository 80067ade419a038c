//! How far to trust an estimate that was drawn from nearest neighbours.

use super::scaling::{MAX_DRIFT, MAX_SPACING, Reading, interval, spacing, too_few_points};
use crate::base::note::counted;
use crate::measure::{Cloud, Neighborhoods};
use crate::{Note, NoteCode};

/// Neighbours that the checks look at, however few the estimator needs.
pub(crate) const CHECKED_NEIGHBORS: usize = 16;
const FEWEST_ROWS: usize = 50;

/// An estimate from neighbours, before its checks.
#[derive(Default)]
pub(crate) struct Estimate {
    pub dimension: f64,
    /// The relative standard error from sampling alone.
    pub error: f64,
    /// A relative allowance for the formula's own bias, which only the interval gets.
    pub bias: f64,
    /// The number of rows whose spacing the estimate saw, if that is not the cloud's.
    pub n_rows: Option<usize>,
    /// The estimates that were averaged, each with the rank of the farthest neighbour that it used.
    pub by_rank: Vec<(usize, f64)>,
}

/// The interval and the doubts of an estimate that used neighbours up to `rank`.
pub(crate) fn assess(
    estimate: &Estimate,
    rank: usize,
    cloud: &Cloud,
    found: &Neighborhoods,
) -> Reading {
    let (dimension, error, points) = (estimate.dimension, estimate.error, estimate.by_rank.len());
    if !dimension.is_finite() {
        return Reading::unknown(points, lattice_note());
    }
    let (n_rows, k) = (estimate.n_rows.unwrap_or(cloud.n_rows()), found.k());
    let coarseness = coarseness(cloud, found, rank)
        .or_else(|| (rank == 2).then(|| uneven_rounding(cloud, found, dimension)).flatten());
    let (fine, coarse) =
        (found.nearest.growth(1, k.min(4)), found.nearest.growth((k / 4).max(1), k));
    let drift = (fine / coarse).ln().abs().min(2.0);
    let mut doubts = Vec::from_iter(coarseness);
    if n_rows < FEWEST_ROWS || spacing(n_rows, dimension) > MAX_SPACING {
        doubts.push(too_few_points(n_rows));
    }
    // Edges and curvature lower the dimension at the far end, more so the wider a neighbourhood is.
    let width = spacing(n_rows / rank.max(1), dimension);
    if doubts.is_empty() && drift > MAX_DRIFT + 2.0 / (found.queries.len() as f64).sqrt() {
        let cause = if fine > coarse { "noise" } else { "clumps of similar rows" };
        let message = format!(
            "The dimension is {fine:.2} among the nearest neighbours and {coarse:.2} among those \
             further out, as with {cause}; see dimension_profile, or try intrinsic_dimension."
        );
        doubts.push(Note::new(NoteCode::SeveralRegimes, message));
    }
    let variance = error * error + estimate.bias.powi(2) + (0.5 * drift).powi(2) + 0.015f64.powi(2);
    let interval = interval(dimension, variance, 0.3 * width);
    doubts.extend(time_order(cloud, found, Some(dimension)));
    let (standard_error, used) = (error * dimension, vec![true; points]);
    let mut reading =
        Reading { dimension, standard_error, interval, used, notes: Vec::new(), doubts };
    allow_for_lacunarity(&mut reading, found);
    reading
}

/// Where rows lie in clusters within clusters, the estimate swings with where the neighbours' scale
/// falls between two levels. The middle-third Cantor set has a dispersion of 2.2, and swings by 4%.
pub(crate) fn allow_for_lacunarity(reading: &mut Reading, found: &Neighborhoods) {
    const MOST_DISPERSION: f64 = 2.7;
    const SWING_PER_DISPERSION: f64 = 0.06;
    // Ties on a lattice disperse the spacings too, and have a check of their own.
    if found.lattice_spacing().is_some() {
        return;
    }
    let dispersion = found.dispersion(found.k().min(CHECKED_NEIGHBORS));
    let reach = (SWING_PER_DISPERSION * (dispersion - 1.0).max(0.0)).exp();
    let (low, high) = reading.interval;
    reading.interval = (low.min(reading.dimension / reach), high.max(reading.dimension * reach));
    if dispersion > MOST_DISPERSION && reading.doubts.is_empty() {
        let message = "The distances to neighbours grow in jumps, as in sparse fractal dust or tight \
                       clumps, so the estimate depends on the number of rows; try morisita_dimension, \
                       which averages over more scales.";
        reading.doubts.push(Note::new(NoteCode::Lacunar, message));
    }
}

/// Why an estimator that needs `k` neighbours has no answer.
pub(crate) fn too_few_neighbors(cloud: &Cloud, k: usize) -> Note {
    let window = match cloud.theiler {
        0 => String::new(),
        theiler => format!(" outside a Theiler window of {theiler}"),
    };
    let rows = counted(cloud.n_rows(), "distinct row");
    let message = format!(
        "With {rows} there are too few rows to give each {k} neighbours{window}; add rows."
    );
    Note::new(NoteCode::TooFewPoints, message)
}

pub(crate) fn lattice_note() -> Note {
    Note::new(
        NoteCode::TooCoarse,
        "Many neighbours are at exactly equal distances, as on a lattice or with few levels in \
         each column, so their ratios say little; try morisita_dimension or pca_dimension.",
    )
}

/// A doubt if the distances up to `rank` show rounding or a lattice rather than the data.
fn coarseness(cloud: &Cloud, found: &Neighborhoods, rank: usize) -> Option<Note> {
    if found.lattice_spacing().is_some() {
        return Some(lattice_note());
    }
    // Rounding inflates an estimate by about 2.5 times the share of filled cells, over the rank.
    let most_filled = 0.02 * rank as f64;
    if cloud.missing_pairs * cloud.n_rows() as f64 > most_filled {
        let message = "The values are rounded so that many rows should coincide, but those repeats are \
                       missing, which inflates the estimate; pass them too, or try correlation_dimension.";
        return Some(Note::new(NoteCode::TooCoarse, message));
    }
    let message = "Neighbours are few rounding steps apart, so the rounding decides their distances; \
                   pass unrounded values, or try correlation_dimension, which reads above them.";
    (cloud.blurred > most_filled || found.median_distance(rank) < 2.0 * cloud.resolution())
        .then(|| Note::new(NoteCode::TooCoarse, message))
}

/// A doubt if repeats were merged and the closest pairs are gone with them, as uneven steps leave them.
fn uneven_rounding(cloud: &Cloud, found: &Neighborhoods, dimension: f64) -> Option<Note> {
    /// (T₁ / T₂)^d is uniform, so this share of the rows should have less than this.
    const CLOSE: f64 = 0.05;
    if 100 * cloud.merged.len() < cloud.n_rows() {
        return None;
    }
    let ratio = CLOSE.powf(dimension.recip());
    let close = found.nearest.lists().filter(|distances| distances[0] < ratio * distances[1]);
    let expected = CLOSE * found.queries.len() as f64;
    let message = "Rows repeat, yet hardly any are nearly equal, as when values were rounded in uneven \
                   steps, which inflates the estimate; try levina_bickel_dimension.";
    ((close.count() as f64) < (0.8 * expected).min(expected - 4.0 * expected.sqrt()))
        .then(|| Note::new(NoteCode::TooCoarse, message))
}

/// A doubt if rows' neighbours are the rows next to them in the table, as along a trajectory.
pub(crate) fn time_order(
    cloud: &Cloud,
    found: &Neighborhoods,
    dimension: Option<f64>,
) -> Option<Note> {
    // Among over a twentieth of the rows, those beside a row would often be there by chance.
    let (k, theiler) = (found.k().min(CHECKED_NEIGHBORS).min(cloud.n_rows() / 20), cloud.theiler);
    if k < 2 || 4 * cloud.restored > cloud.n_rows() || found.lattice_spacing().is_some() {
        return None;
    }
    let beside = |places: usize| found.beside(cloud.space.points(), k, theiler + places);
    // A curve that is listed from end to end has no other neighbours, and is measured rightly.
    let is_one_curve = || {
        dimension.is_none_or(|dimension| (dimension - 1.0).abs() < 0.15)
            && beside(2 * k) > 0.99 * k as f64
    };
    let message = "Most rows have the rows beside them in the table among their nearest neighbours, as \
                   in a finely sampled trajectory, which distorts the dimension; set theiler to the \
                   number of rows over which they stay alike.";
    (beside(1) > 1.25 && !is_one_curve()).then(|| Note::new(NoteCode::TimeCorrelated, message))
}
