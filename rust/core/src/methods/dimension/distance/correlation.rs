//! Grassberger and Procaccia (1983), "Measuring the strangeness of strange attractors".

use crate::assess::neighbors::{allow_for_lacunarity, lattice_note, time_order, too_few_neighbors};
use crate::assess::scaling::{
    Reading, ScalingCurve, Tuning, read_curve, read_given_scales, shortfall,
};
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::neighbors::{count_pairs, estimate_ahead, most_neighbors};
use crate::measure::{Cloud, CorrelationSum, CrossCheck, Neighborhoods, Reach};
use crate::methods::chunked::with_cloud;
use crate::methods::neighbors::check_radii;
use crate::{Context, Dimension, DistanceOptions, Note, NoteCode, Result, Table};

const METHOD: &str = "correlation";
/// Up to this size no sample decides the radii, so neither units nor row order can move them.
const ALL_QUERIED: usize = 8192;
/// Rounding thickens a curve or a sheet, which shows up to this many steps.
const BLURRED_STEPS: f64 = 3.0;
/// This many rows give the cross-check to about 2%.
const CHECKED_ROWS: usize = 1024;
const TUNING: Tuning = Tuning { flatness: 0.35, ..Tuning::PAIRS };

/// Options of [`correlation_dimension`].
#[derive(Debug, Clone, Default)]
pub struct CorrelationOptions {
    /// Radii at which to fit the published formula to the rows as they are. Under the cosine metric
    /// they are chords. Without them the rows are prepared and the range is chosen.
    pub radii: Option<Vec<f64>>,
    /// The metric and the preparation.
    pub distance: DistanceOptions,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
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
        None => with_cloud(x.into(), &options.distance, Reach::Sample, context, &|cloud| {
            at_chosen_radii(cloud, context)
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
    let (space, mut notes) = options.as_given(table, "radii", context)?;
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
    let reading = if line.x.len() < 2 {
        let message = format!(
            "Fewer than two radii hold a pair of the {}; pass larger radii, or leave them to be chosen.",
            counted(n_rows, "row")
        );
        Reading::unknown(0, Note::new(NoteCode::TooFewPoints, message))
    } else {
        if empty > 0 {
            let message = format!(
                "Left the smallest {empty} of the radii out of the fit, since no pair is that close."
            );
            notes.push(Note::new(NoteCode::EmptyScales, message));
        }
        read_given_scales(&line, n_rows)
    };
    Ok(Dimension::from_reading(METHOD, n_rows, notes, Reading { used, ..reading }, radii, values))
}

fn at_chosen_radii(mut cloud: Cloud, context: &Context) -> Result<Dimension> {
    let k = CrossCheck::NEIGHBORS;
    if cloud.most_neighbors() < k {
        let (n_rows, reason) = (cloud.n_rows(), too_few_neighbors(&cloud, k));
        return Ok(Dimension::unknown(METHOD, n_rows, cloud.findings.into_notes(), reason));
    }
    let n_queries = if cloud.n_rows() <= ALL_QUERIED { ALL_QUERIED } else { CHECKED_ROWS };
    estimate_ahead(&cloud.space, context)?;
    let found = cloud.search_apart(k, n_queries, context)?;
    let lattice = found.lattice_spacing();
    let steps = if cloud.blurred > 0.0 { BLURRED_STEPS } else { 1.5 };
    let finest = (steps * cloud.resolution()).max(1.5 * lattice.unwrap_or(0.0));
    let CorrelationSum { line, n_queries } =
        CorrelationSum::count(&cloud, found.median_distance(k), finest, context)?;
    cloud.record_queries(n_queries);
    let n_rows = cloud.n_rows();
    let read = |tuning: Tuning| {
        let reading = read_curve(&line, n_rows, tuning);
        let share = reading.end().map(|end| (-line.y[end]).exp());
        let check = share.map(|share| cross_check(&cloud, &found, share, context)).transpose();
        check.map(|check| (reading, check))
    };
    let (mut reading, mut check) = read(TUNING)?;
    if let Some(other) = check.filter(|_| reading.is_above_noise() && lattice.is_none()) {
        // Uneven density flattens the coarse end much as noise steepens the fine one, but it leaves
        // the neighbours at that scale with the dimension of the fine end.
        let fine = read(Tuning { flatness: 0.0, ..TUNING })?;
        let is_nearer = other.distance(fine.0.dimension) < other.distance(reading.dimension);
        if is_nearer && !other.confirms(reading.dimension) {
            (reading, check) = fine;
        }
    }
    if let Some(end) = reading.end().filter(|_| lattice.is_some()) {
        // Neighbours on a lattice come in whole steps, and a count that lags by one is too steep.
        reading.interval.0 /= 1.0 + 0.5 / ((-line.y[end]).exp() * n_rows as f64).max(1.0);
    }
    reading.doubts.extend(shortfall(&line, &reading, n_rows));
    if let Some(check) = check.filter(|check| check.dimension.is_finite()) {
        check.widen(&mut reading);
        reading.doubts.extend(check.disagreement(reading.dimension));
    }
    if lattice.is_some() && !reading.doubts.is_empty() {
        reading.doubts.push(lattice_note());
    }
    reading.doubts.extend(time_order(&cloud, &found, Some(reading.dimension)));
    allow_for_lacunarity(&mut reading, &found);
    // The curve is read from coarse to fine, and shown by increasing radius.
    reading.used.reverse();
    let scales = line.x.iter().rev().map(|x| (-x).exp() * cloud.space.unit()).collect();
    let values = line.y.iter().rev().map(|y| (-y).exp()).collect();
    let notes = cloud.findings.into_notes();
    Ok(Dimension::from_reading(METHOD, n_rows, notes, reading, scales, values))
}

/// What neighbours say at the radius within which this `share` of the pairs lie.
fn cross_check(
    cloud: &Cloud,
    found: &Neighborhoods,
    share: f64,
    context: &Context,
) -> Result<CrossCheck> {
    let (n_rows, k) = (CrossCheck::rows_at(share), CrossCheck::NEIGHBORS);
    if n_rows >= cloud.n_rows() || most_neighbors(n_rows, cloud.theiler) < k {
        return Ok(CrossCheck::of(found));
    }
    let thinned = cloud.thinned(n_rows, context)?;
    let queries = cloud.sample_of(&thinned, CHECKED_ROWS, context)?;
    Ok(CrossCheck::of(&Neighborhoods::find(&thinned, queries, k, cloud.theiler, context)?))
}
