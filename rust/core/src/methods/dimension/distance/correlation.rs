//! Grassberger and Procaccia (1983), "Measuring the strangeness of strange attractors".

use super::cloud::Cloud;
use super::ladder::Ladder;
use super::opinion::{CHECKED_ROWS, MOST_DISAGREEMENT, compare, second_opinion, shortfall};
use super::options::DistanceOptions;
use super::verdict::{CHECKED_NEIGHBORS, lattice_note, time_order};
use crate::assess::scaling::{Reading, ScalingCurve, Tuning, read_curve, read_given_scales};
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::{count_pairs, measure_ahead};
use crate::methods::chunked::by_size;
use crate::methods::neighbors::check_radii;
use crate::prepare::{Standardize, prepare, validate_for};
use crate::{Context, Curve, Dimension, Note, NoteCode, Result, Table};

const METHOD: &str = "correlation";
/// Up to this size no sample decides the radii, so neither units nor row order can move them.
const ALL_QUERIED: usize = 8192;
/// Rounding thickens a curve or a sheet, which shows up to this many steps.
const BLURRED_STEPS: f64 = 3.0;
const TUNING: Tuning = Tuning { flatness: 0.35, ..Tuning::PAIRS };

/// Options of [`correlation_dimension`].
#[derive(Debug, Clone, Default)]
pub struct CorrelationOptions {
    /// Radii at which to fit the published formula to the rows as they are. Under the cosine metric
    /// they are chords. Without them the rows are prepared and the range is chosen.
    pub radii: Option<Vec<f64>>,
    /// The metric and the preparation.
    pub distance: DistanceOptions,
}

/// The slope of ln C(r) against ln r, where C(r) is the share of the pairs of rows that lie within r.
/// The curve holds C(r) against r.
///
/// ```
/// use datapith::{Context, correlation_dimension, ndarray::Array2};
///
/// let square = Array2::from_shape_fn((2000, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let result = correlation_dimension(&square, &Default::default(), &Context::new())?;
/// assert_eq!(result.n_components(), Some(2));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn correlation_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &CorrelationOptions,
    context: &Context,
) -> Result<Dimension> {
    match &options.radii {
        Some(radii) => at_given_radii(x.into(), radii, &options.distance, context),
        None => by_size(x.into(), &options.distance, false, context, &|table| {
            at_chosen_radii(table, &options.distance, context)
        }),
    }
}

fn at_given_radii(
    table: Table,
    radii: &[f64],
    options: &DistanceOptions,
    context: &Context,
) -> Result<Dimension> {
    let radii = check_radii(radii)?;
    ensure_option!(radii[0] > 0.0, "radii", "must be positive, since their logarithms are fitted");
    ensure_option!(
        radii.len() >= 2,
        "radii",
        "must hold at least two different values to give a slope"
    );
    let table = table.whole(options.nan_policy, "radii", context)?.0;
    let (metric, mut notes) = (options.metric, Vec::new());
    let space = match options.standardize {
        Standardize::Always => prepare(table, &options.preparation(), &mut notes, context)?.space,
        _ => Space::exact(
            &validate_for(table, metric, options.nan_policy, &mut notes, context)?,
            metric,
        ),
    };
    let in_space: Vec<f64> = radii.iter().map(|radius| radius / space.unit()).collect();
    let pairs = count_pairs(&space, &in_space, options.theiler, context)?;
    let values: Vec<f64> =
        pairs.within.iter().map(|&count| count as f64 / pairs.total.max(1) as f64).collect();
    let used: Vec<bool> = pairs.within.iter().map(|&count| count > 0).collect();
    let mut line = ScalingCurve::default();
    for i in (0..radii.len()).rev().filter(|&i| used[i]) {
        line.push(-radii[i].ln(), -values[i].ln(), pairs.within[i] as f64);
    }
    let (n_rows, empty) = (space.n_rows(), radii.len() - line.x.len());
    let curve = Curve { scales: radii, values, used };
    if line.x.len() < 2 {
        let message = format!(
            "Fewer than two radii hold a pair of the {}; pass larger radii, or leave them to be chosen.",
            counted(n_rows, "row")
        );
        let unknown =
            Dimension::unknown(METHOD, n_rows, notes, Note::new(NoteCode::TooFewPoints, message));
        return Ok(Dimension { curve: Some(curve), ..unknown });
    }
    if empty > 0 {
        let message = format!(
            "Left the smallest {empty} of the radii out of the fit, since no pair is that close."
        );
        notes.push(Note::new(NoteCode::EmptyScales, message));
    }
    Ok(from_reading(read_given_scales(&line, n_rows), n_rows, notes, curve))
}

fn at_chosen_radii(
    table: Table,
    options: &DistanceOptions,
    context: &Context,
) -> Result<Dimension> {
    let mut cloud = Cloud::bounded(table, options, false, context)?;
    if cloud.most_neighbors() < CHECKED_NEIGHBORS {
        let reason = cloud.too_few_for(CHECKED_NEIGHBORS);
        return Ok(Dimension::unknown(METHOD, cloud.n_rows(), cloud.notes, reason));
    }
    let n_queries = if cloud.n_rows() <= ALL_QUERIED { ALL_QUERIED } else { CHECKED_ROWS };
    measure_ahead(&cloud.space, context)?;
    let found = cloud.search_apart(CHECKED_NEIGHBORS, n_queries, context)?;
    let lattice = found.lattice_spacing();
    let steps = if cloud.blurred > 0.0 { BLURRED_STEPS } else { 1.5 };
    let finest = (steps * cloud.resolution()).max(1.5 * lattice.unwrap_or(0.0));
    let ladder = Ladder::climb(&cloud, found.median_distance(CHECKED_NEIGHBORS), finest, context)?;
    cloud.note_sampling(ladder.n_queries);
    let (unit, line) = (cloud.space.unit(), &ladder.line);
    let read = |tuning: Tuning| {
        let reading = read_curve(line, cloud.n_rows(), tuning);
        let curve = Curve {
            scales: line.x.iter().rev().map(|x| (-x).exp() * unit).collect(),
            values: line.y.iter().rev().map(|y| (-y).exp()).collect(),
            used: reading.used.iter().rev().copied().collect(),
        };
        second_opinion(&cloud, &found, &curve, context).map(|opinion| (reading, curve, opinion))
    };
    let (mut reading, mut curve, mut second_opinion) = read(TUNING)?;
    let is_above_noise = reading.used.last() == Some(&false);
    if let Some(other) = second_opinion.as_ref().filter(|_| is_above_noise && lattice.is_none()) {
        // Uneven density flattens the coarse end much as noise steepens the fine one, but it leaves
        // the neighbours at that scale with the dimension of the fine end.
        let fine = read(Tuning { flatness: 0.0, ..TUNING })?;
        let off = |reading: &Reading| (other.overall / reading.dimension).ln().abs();
        if off(&fine.0) < off(&reading) && off(&reading) > MOST_DISAGREEMENT {
            (reading, curve, second_opinion) = fine;
        }
    }
    if let Some(first) = curve.used.iter().position(|&used| used).filter(|_| lattice.is_some()) {
        // Neighbours on a lattice come in whole steps, and a count that lags by one is too steep.
        reading.interval.0 /= 1.0 + 0.5 / (curve.values[first] * cloud.n_rows() as f64).max(1.0);
    }
    reading.doubts.extend(shortfall(line, &reading, cloud.n_rows()));
    let order = time_order(&cloud, &found);
    let mut result = from_reading(reading, cloud.n_rows(), cloud.notes, curve);
    if let Some(other) = second_opinion {
        compare(&mut result, other);
    }
    if lattice.is_some() && !result.reliable {
        result.notes.push(lattice_note());
    }
    order.into_iter().for_each(|doubt| result.doubt(doubt));
    Ok(result)
}

fn from_reading(
    reading: Reading,
    n_samples: usize,
    mut notes: Vec<Note>,
    curve: Curve,
) -> Dimension {
    let Reading { dimension, interval, notes: remarks, doubts, .. } = reading;
    let reliable = doubts.is_empty();
    notes.extend(remarks.into_iter().chain(doubts));
    Dimension {
        reliable,
        curve: Some(curve),
        ..Dimension::new(METHOD, n_samples, notes, dimension, interval)
    }
}
