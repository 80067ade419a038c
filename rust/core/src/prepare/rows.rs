//! The one preparation for every function that reads a dimension, or chooses rows, by distance.

use std::sync::Arc;

use super::check::validate_for;
use super::findings::{Findings, Outliers};
use super::near_copies::differ_in_some_columns;
use super::units::{Standardize, divisors};
use crate::base::error::ensure_option;
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::kernels::geometry::{ColumnScaling, reciprocal_power_of_two};
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::rows::{ColumnSurvey, Sample, survey_columns, survey_moments};
use crate::{Context, NanPolicy, Result, Table};

/// Coordinates are held within this, so that their squares add up even in `f32`.
const FARTHEST: f64 = 1e15;
/// The values that the survey sorts, and the limits on its rows.
const SURVEY_VALUES: usize = 1 << 18;
const SURVEY_ROWS: (usize, usize) = (256, 8192);
/// In a wider table no one column matters enough to be sorted, and moments are taken of so many rows.
const MOST_SORTED: usize = 4096;
const MOMENT_ROWS: usize = 512;

/// What to prepare for.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Preparation {
    pub metric: Metric,
    pub standardize: Standardize,
    pub nan_policy: NanPolicy,
}

/// A table whose constant columns are gone, and whose coordinates are centred and of order one.
#[derive(Debug, Clone)]
pub(crate) struct Prepared<'a> {
    /// Every complete row, repeats included, until `merge_copies`. If all rows are equal it keeps
    /// its columns, as zeros. `space.scaling()` can be kept, and applied to new rows.
    pub space: Space<'a>,
    /// The rounding step of each column in the space's coordinates, or 0 where there is none.
    pub steps: Vec<f64>,
    /// The robust spread of each column in those coordinates. Empty if the columns were not scaled.
    pub spreads: Vec<f64>,
    /// Each row that was merged away, with an earlier row that stands for it, which may have been
    /// merged in turn. Both are positions in the caller's table.
    pub merged: Vec<(usize, usize)>,
}

/// Validates the table and fits its scaling, on a sample of the rows.
pub(crate) fn prepare<'a>(
    table: Table<'a>,
    options: &Preparation,
    context: &Context,
) -> Result<(Prepared<'a>, Findings)> {
    let (prepared, findings, _) = prepare_on(table, options, usize::MAX, context)?;
    Ok((prepared, findings))
}

/// What a table's scaling was fitted on.
pub(crate) struct ScalingFit {
    /// `None` if no sample was drawn.
    pub sample: Option<Sample>,
    /// Whether every column was brought to a spread of 1.
    pub is_standardized: bool,
    /// Whether the table or the caller showed that its columns share a unit.
    pub is_shared: bool,
}

/// The same on a sample of at most `most_surveyed` rows.
pub(crate) fn prepare_on<'a>(
    table: Table<'a>,
    options: &Preparation,
    most_surveyed: usize,
    context: &Context,
) -> Result<(Prepared<'a>, Findings, ScalingFit)> {
    let mut findings = Findings::default();
    let Preparation { metric, nan_policy, .. } = *options;
    let data = validate_for(table, metric, nan_policy, &mut findings.notes, context)?;
    prepare_validated(data, findings, options, most_surveyed, context)
}

/// The same for complete numbers that have been validated, with what was found in doing so.
pub(crate) fn prepare_validated<'a>(
    data: Validated<'a>,
    mut findings: Findings,
    options: &Preparation,
    most_surveyed: usize,
    context: &Context,
) -> Result<(Prepared<'a>, Findings, ScalingFit)> {
    let (notes, metric) = (&mut findings.notes, options.metric);
    let has_units = metric.has_units();
    ensure_option!(
        has_units || options.standardize != Standardize::Always,
        "standardize",
        "cannot be True with the {} metric; rescale the columns yourself beforehand",
        metric.name()
    );
    if !has_units || data.bounds.low == data.bounds.high {
        return Ok((
            Prepared::as_given(Space::exact(&data, metric)),
            findings,
            ScalingFit { sample: None, is_standardized: false, is_shared: true },
        ));
    }
    let data = without_round_off_columns(data).without_constant_columns(notes);
    let (rows, sample) = surveyed_rows(&data, metric, most_surveyed, context)?;
    let columns = survey(&data, &rows, context)?;
    findings.outliers = outliers(&data, &columns);
    let divisors = divisors(&rows, &columns, options.standardize, notes)?;
    // Columns that keep their units are multiplied by a power of two, which keeps ties tied.
    let common_factor = divisors.common.map_or(1.0, reciprocal_power_of_two);
    let common_spread = divisors.common.map_or(1.0, |common| common * common_factor);
    let factor = |&divisor: &f64| match divisors.common {
        Some(common) if common == divisor => common_factor,
        _ => (common_spread / divisor).min(f64::MAX),
    };
    let factors: Vec<f64> = divisors.each.iter().map(factor).collect();
    let scaled = |size: fn(&ColumnSurvey) -> f64| {
        columns.iter().zip(&factors).map(|(column, factor)| size(column) * factor).collect()
    };
    let (steps, spreads) = (scaled(|column| column.step), scaled(|column| column.spread));
    let scaling = ColumnScaling {
        columns: (0..columns.len()).map(|j| data.points.original_column(j)).collect(),
        offsets: columns.iter().map(|column| column.median).collect(),
        factors,
        limit: FARTHEST,
        unit: 1.0 / common_factor,
    };
    let space = Space::new(data.points, Arc::new(scaling), metric);
    Ok((
        Prepared { space, steps, spreads, merged: Vec::new() },
        findings,
        ScalingFit {
            sample,
            is_standardized: divisors.common.is_none(),
            is_shared: divisors.is_shared,
        },
    ))
}

/// At most `most` distinct rows, and the sample that they are, unless they are simply all.
fn surveyed_rows<'a>(
    data: &Validated<'a>,
    metric: Metric,
    most: usize,
    context: &Context,
) -> Result<(Points<'a>, Option<Sample>)> {
    let (points, width) = (&data.points, data.points.n_columns());
    let size = match width <= MOST_SORTED {
        true => (SURVEY_VALUES / width).clamp(SURVEY_ROWS.0, SURVEY_ROWS.1),
        false => MOMENT_ROWS,
    };
    // Moments need no random order, and drawing a sample would cost as much as they do.
    let is_short = width > MOST_SORTED && points.n_rows() <= size.min(most) && !points.is_chunked();
    if is_short && differ_in_some_columns(&Space::exact(data, metric), &[], context)? {
        return Ok((points.clone(), None));
    }
    Sample::take(points, size.min(most), 0, context).map(|(rows, sample)| (rows, Some(sample)))
}

/// Takes a column that varies by round-off alone, such as a sum of shares, for a constant one.
/// Standardising would make a dimension of it.
fn without_round_off_columns(mut data: Validated) -> Validated {
    let (bounds, tolerance) = (&data.bounds, 8.0 * data.points.epsilon());
    let varies = |j: usize| bounds.high[j] - bounds.low[j] > tolerance * bounds.high[j].abs();
    let level: Vec<usize> = (0..bounds.low.len()).filter(|&j| !varies(j)).collect();
    if level.len() < bounds.low.len() {
        level.into_iter().for_each(|j| data.bounds.high[j] = data.bounds.low[j]);
    }
    data
}

/// Every spread is positive.
fn survey(data: &Validated, rows: &Points, context: &Context) -> Result<Vec<ColumnSurvey>> {
    let mut columns = match rows.n_columns() <= MOST_SORTED {
        true => survey_columns(rows, context)?,
        false => survey_moments(rows, &data.bounds, context)?,
    };
    for (j, column) in columns.iter_mut().enumerate().filter(|(_, column)| column.spread == 0.0) {
        column.spread = (data.bounds.high[j] - data.bounds.low[j]).min(f64::MAX);
    }
    Ok(columns)
}

fn outliers(data: &Validated, columns: &[ColumnSurvey]) -> Option<Outliers> {
    /// A value this many spreads from its column's median is more than a heavy tail.
    const FAR_OUT: f64 = 100.0;
    let has_outliers = |&j: &usize| {
        let ColumnSurvey { median, spread, .. } = columns[j];
        (data.bounds.high[j] - median).max(median - data.bounds.low[j]) > FAR_OUT * spread
    };
    let with_outliers: Vec<usize> = (0..columns.len()).filter(has_outliers).collect();
    (!with_outliers.is_empty())
        .then(|| Outliers::Kept { columns: data.points.label(&with_outliers), spreads: FAR_OUT })
}

impl<'a> Prepared<'a> {
    /// The numbers as given, with each column's range for its spread.
    pub fn unsurveyed(data: &Validated<'a>, metric: Metric) -> Self {
        let mut prepared = Self::as_given(Space::exact(data, metric));
        if metric.has_units() {
            let (factor, ends) =
                (1.0 / prepared.space.unit(), data.bounds.low.iter().zip(&data.bounds.high));
            prepared.spreads = ends.map(|(low, high)| high * factor - low * factor).collect();
        }
        prepared
    }

    /// Coordinates that are neither scaled nor known to be rounded.
    pub fn as_given(space: Space<'a>) -> Self {
        Self { steps: vec![0.0; space.n_columns()], spreads: Vec::new(), merged: Vec::new(), space }
    }

    /// The coarsest rounding step. Distances near it show the rounding rather than the data.
    pub fn resolution(&self) -> f64 {
        self.steps.iter().copied().fold(0.0, f64::max)
    }
}
