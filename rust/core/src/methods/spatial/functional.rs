//! The functional Morisita index: whether high values cluster more than the points that carry them.

use ndarray::{Array2, s};
use rand::seq::SliceRandom;

use super::envelope::Simulations;
use super::pattern::{ALWAYS_CHOSEN, Pattern};
use super::{EnvelopeOptions, PointMap, SpatialOptions, Verdict};
use crate::assess::scaling::line_slope;
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::{counted, listed};
use crate::data::points::Points;
use crate::kernels::region::SubsetCounter;
use crate::{Context, NanPolicy, Note, NoteCode, Result, Table};

const MAX_THRESHOLDS: usize = 10_000;

/// Options of [`functional_morisita`].
#[derive(Debug, Clone, PartialEq, Default)]
pub struct FunctionalOptions<'a> {
    /// Each keeps the points whose value is at least as large. `None` takes the values' deciles.
    pub thresholds: Option<Vec<f64>>,
    /// The grid, the window and the shuffles.
    pub spatial: SpatialOptions<'a>,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

/// How clustered the points above each threshold are.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FunctionalMorisita {
    /// In the order given.
    pub thresholds: Vec<f64>,
    /// The number of points whose value is at least the threshold.
    pub counts: Vec<usize>,
    /// The slope of their ln I_m against ln scale. NaN if they are too few.
    pub slopes: Vec<f64>,
    /// The low end of the envelope of shuffled values. NaN without simulations.
    pub low: Vec<f64>,
    /// Its high end.
    pub high: Vec<f64>,
    /// Where the slope lies against the envelope.
    pub verdicts: Vec<Verdict>,
    /// Cells per axis, ascending.
    pub scales: Vec<u64>,
    /// How many points must share a cell.
    pub order: usize,
    /// The number of shuffles behind the envelope.
    pub n_simulations: usize,
    /// The share of them that the envelope holds at any one threshold.
    pub confidence: f64,
    /// The number of points inside the window that have a value.
    pub n_samples: usize,
    /// The points, for drawing.
    pub map: PointMap,
    /// Whether the result can be trusted. If not, a note says why.
    pub reliable: bool,
    /// What was done to the data, and what limits the result.
    pub notes: Vec<Note>,
}

/// The Morisita slope of the points whose value reaches each threshold, on the grid of all points.
///
/// The envelope comes from shuffling the values, so it allows for clustering of the points themselves.
///
/// ```
/// use datapith::{Context, Verdict, functional_morisita, ndarray::Array2};
///
/// let points = Array2::from_shape_fn((500, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let spots: Vec<f64> = points.outer_iter().map(|p| (9.0 * p[0]).sin() * (9.0 * p[1]).sin()).collect();
/// let result = functional_morisita(&points, &spots, &Default::default(), &Context::new())?;
/// assert_eq!(result.verdicts.last(), Some(&Verdict::Clustered));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn functional_morisita<'a>(
    points: impl Into<Table<'a>>,
    values: &[f64],
    options: &FunctionalOptions,
    context: &Context,
) -> Result<FunctionalMorisita> {
    measure(points.into(), values, options, context)
}

fn measure(
    table: Table,
    values: &[f64],
    FunctionalOptions { thresholds, spatial, .. }: &FunctionalOptions,
    context: &Context,
) -> Result<FunctionalMorisita> {
    ensure_input!(
        values.len() == table.shape().0,
        "there are {} for {}; pass one value per point",
        counted(values.len(), "value"),
        counted(table.shape().0, "point")
    );
    table.check_readable()?;
    let mut chart = Array2::default((0, 0));
    let mut pattern = Pattern::new(table, spatial, 2, &mut chart, context)?;
    let ranked = rank(&mut pattern, values, spatial.nan_policy, context)?;
    let thresholds = match thresholds {
        Some(given) => checked_thresholds(given)?,
        None => deciles(&ranked),
    };
    let counts: Vec<usize> =
        thresholds.iter().map(|&least| ranked.partition_point(|&value| value >= least)).collect();
    let mut in_cells = counts.clone();
    if spatial.scales.is_none() {
        drop_sparse_scales(&mut pattern, &counts, context)?;
    } else if spatial.window.is_none() {
        drop_far_corners(&mut pattern, &mut in_cells)?;
    }

    let (slopes, shuffles) = slopes_and_shuffles(&pattern, &in_cells, &spatial.envelope, context)?;
    let (low, high) = shuffles.envelope(slopes.len())?;

    let Pattern { scales, order, map, mut notes, reliable, .. } = pattern;
    let lost: Vec<_> = thresholds.iter().zip(&slopes).filter(|(_, slope)| slope.is_nan()).collect();
    if !lost.is_empty() {
        let message = format!(
            "Too few points reach {} for {order} to share a cell at two scales, so there is no slope; pass lower thresholds or coarser scales.",
            listed(lost.iter().map(|(threshold, _)| format!("{threshold:?}")))
        );
        notes.push(Note::new(NoteCode::TooFewPoints, message));
    }
    let is_untested = |&i: &usize| !slopes[i].is_nan() && low[i].is_nan();
    let untested = Vec::from_iter((0..slopes.len()).filter(is_untested));
    if !untested.is_empty() && !shuffles.runs.is_empty() {
        let message = format!(
            "At {}, too few shuffles put {order} points in a cell to give an envelope; pass lower thresholds or coarser scales.",
            listed(untested.iter().map(|&i| format!("{:?}", thresholds[i])))
        );
        notes.push(Note::new(NoteCode::NoEnvelope, message));
    }
    Ok(FunctionalMorisita {
        reliable: reliable && lost.len() < slopes.len(),
        verdicts: (0..slopes.len()).map(|i| Verdict::of(slopes[i], low[i], high[i])).collect(),
        thresholds,
        counts,
        slopes,
        low,
        high,
        scales,
        order,
        n_simulations: shuffles.runs.len(),
        confidence: spatial.envelope.confidence,
        n_samples: ranked.len(),
        map,
        notes,
    })
}

/// The slope of the first so many points for each of the `counts`, and the same in random orders.
fn slopes_and_shuffles(
    pattern: &Pattern,
    counts: &[usize],
    envelope: &EnvelopeOptions,
    context: &Context,
) -> Result<(Vec<f64>, Simulations)> {
    let (frame, uniform) = (pattern.frame(), pattern.log_uniform_chances(context)?);
    let slope = |logs: Vec<f64>| {
        let usable = (0..logs.len()).filter(|&i| logs[i].is_finite());
        let (x, y): (Vec<_>, Vec<_>) =
            usable.map(|i| ((pattern.scales[i] as f64).ln(), logs[i] - uniform[i])).unzip();
        line_slope(&x, &y)
    };
    let places = pattern.points.to_array::<f64>(context)?;
    let slopes = counts.iter().map(|&count| match count < pattern.order {
        true => Ok(f64::NAN),
        false => pattern
            .log_chances(&Points::new(places.slice(s![..count, ..])), &frame, context)
            .map(slope),
    });
    let slopes = slopes.collect::<Result<_>>()?;
    // Sorting the points by cell pays only if they are counted many times.
    let scales = if envelope.n_simulations == Some(0) { &[] } else { &pattern.scales[..] };
    let counter =
        SubsetCounter::new(&Points::new(&places), &frame, scales, pattern.order, context)?;
    let shuffles =
        Simulations::run(envelope, places.nrows(), context, |random, ranks, context| {
            let ranks = buffer::scratch::<u32>(ranks, places.nrows())?;
            ranks.iter_mut().zip(0..).for_each(|(rank, place)| *rank = place);
            ranks.shuffle(random);
            Ok(counter.log_chances(ranks, counts, context)?.into_iter().map(slope).collect())
        })?;
    Ok((slopes, shuffles))
}

/// Orders the points from the highest value down, and returns the values in that order.
fn rank(
    pattern: &mut Pattern,
    values: &[f64],
    nan_policy: NanPolicy,
    context: &Context,
) -> Result<Vec<f64>> {
    let points = pattern.points.clone();
    let value = |row: usize| values[points.original_row(row)];
    for row in 0..points.n_rows() {
        ensure_input!(
            value(row).is_finite() || (value(row).is_nan() && nan_policy == NanPolicy::Omit),
            "the value of row {} is {}; replace it, or make it NaN and leave it out with nan_policy=\"omit\"",
            points.original_row(row),
            value(row)
        );
    }
    let mut rows = buffer::collect((0..points.n_rows()).map(|row| (value(row), row)))?;
    rows.retain(|(value, _)| !value.is_nan());
    ensure_input!(!rows.is_empty(), "every value is missing; pass the values of the points");
    if rows.len() < points.n_rows() {
        let omitted = counted(points.n_rows() - rows.len(), "point");
        let message = format!("Left out {omitted} without a value; fill them in to keep them.");
        pattern.notes.push(Note::new(NoteCode::Missing, message));
    }
    context.sort_by(&mut rows, &|a, b| b.0.total_cmp(&a.0))?;
    pattern.points = points.select_rows(buffer::collect(rows.iter().map(|&(_, row)| row))?);
    context.check()?;
    buffer::collect(rows.iter().map(|&(value, _)| value))
}

fn checked_thresholds(given: &[f64]) -> Result<Vec<f64>> {
    ensure_option!(
        (1..=MAX_THRESHOLDS).contains(&given.len()),
        "thresholds",
        "must list from 1 to {MAX_THRESHOLDS} values, not {}",
        given.len()
    );
    ensure_option!(!given.iter().any(|value| value.is_nan()), "thresholds", "must not hold NaN");
    Ok(given.to_vec())
}

/// The distinct deciles that enough points reach. If most values are the least, the next one too.
fn deciles(ranked: &[f64]) -> Vec<f64> {
    const FEWEST_POINTS: usize = 15;
    let least = ranked[ranked.len() - 1];
    let above_least = ranked.partition_point(|&value| value > least);
    let counts = (1..10).rev().map(|tenths| (ranked.len() * tenths / 10).min(above_least));
    let higher = counts.filter(|&count| count >= FEWEST_POINTS).map(|count| ranked[count - 1]);
    let mut thresholds: Vec<f64> = [least].into_iter().chain(higher).collect();
    thresholds.dedup();
    thresholds
}

/// Keeps the chosen scales at which even the fewest points should share cells.
fn drop_sparse_scales(pattern: &mut Pattern, counts: &[usize], context: &Context) -> Result<()> {
    let fewest = counts.iter().copied().filter(|&count| count >= pattern.order).min().unwrap_or(0);
    let logs = pattern.log_chances(&pattern.points, &pattern.frame(), context)?;
    let suits = |&(&scale, &log): &(&u64, &f64)| {
        scale <= ALWAYS_CHOSEN || pattern.expects_tuples(fewest, log)
    };
    let kept = pattern.scales.iter().zip(&logs).take_while(suits).count();
    pattern.scales.truncate(kept);
    Ok(())
}

/// The published cells are half-open, so the point that ends the bounding box shares none of them.
/// Several points on a side are rounded data, which stay.
fn drop_far_corners(pattern: &mut Pattern, counts: &mut [usize]) -> Result<()> {
    let (points, rows) = (&pattern.points, 0..pattern.points.n_rows());
    let alone_at_end = |(axis, &high): (usize, &f64)| {
        let mut at_end = rows.clone().filter(|&row| points.value(row, axis) == high);
        at_end.next().filter(|_| at_end.next().is_none())
    };
    let mut ends: Vec<_> =
        pattern.bounds.high.iter().enumerate().filter_map(alone_at_end).collect();
    ends.sort_unstable();
    ends.dedup();
    counts.iter_mut().for_each(|count| *count -= ends.partition_point(|row| row < count));
    pattern.points = points.select_rows(buffer::collect(rows.filter(|row| !ends.contains(row)))?);
    Ok(())
}
