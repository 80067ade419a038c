//! The principal axes of a whole table, without its repeats and its far rows.
//!
//! In a narrow table, finding every repeat costs several times what the axes do. So a long table keeps its repeats,
//! unless samples show that it has some and that they matter.

use super::spectrum::{self, MAX_AXES, Terms};
use crate::assess::neighbors::too_few_neighbors;
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, dot};
use crate::kernels::rows::{Copies, Sample, row_hashes};
use crate::measure::Cloud;
use crate::prepare::{Findings, Outliers, Repeats, Sampled, prepare_on};
use crate::{Context, DistanceOptions, Note, NoteCode, Result, Table};

/// Products that the covariance may cost.
const COVARIANCE_BUDGET: usize = 20_000_000_000;
/// A row this many times further out than 95% of them would claim an axis for itself.
const FAR_OUT: f64 = 5.0;
/// The least size of a sample.
const SAMPLED: usize = 1024;
/// A table with no more rows than this has all of its repeats merged.
const SHORT_TABLE: usize = 4 * SAMPLED;
/// From this width, finding the repeats costs less than the axes.
const WIDE_TABLE: usize = 24;

pub(super) struct Axes {
    /// Each axis's variance as a share of the first's, or the reason why there are none.
    pub spectrum: std::result::Result<Vec<f64>, Note>,
    /// The rows that the spectrum rests on, and those that were at hand.
    pub n_used: usize,
    pub n_samples: usize,
    pub findings: Findings,
}

impl Axes {
    /// Of the `n_used` rows that are not far out, among `n_samples`.
    fn new(
        (spectrum, n_used): (Vec<f64>, usize),
        n_samples: usize,
        mut findings: Findings,
    ) -> Self {
        if n_used < n_samples {
            findings.outliers = Some(Outliers::LeftOut(n_samples - n_used));
        }
        Self { spectrum: Ok(spectrum), n_used, n_samples, findings }
    }

    /// For a cloud whose rows have fewer than `k` neighbours.
    pub fn too_few(cloud: Cloud, k: usize) -> Self {
        let (spectrum, n_samples) = (Err(too_few_neighbors(&cloud, k)), cloud.n_rows());
        Self { spectrum, n_used: 0, n_samples, findings: cloud.findings }
    }
}

/// `alike` tells whether two spectra give one answer.
pub(super) fn of_table(
    table: Table,
    options: &DistanceOptions,
    alike: &dyn Fn(&[f64], &[f64]) -> bool,
    context: &Context,
) -> Result<Axes> {
    let size = SAMPLED.max(table.shape().0 / 256);
    let (mut prepared, mut findings, fit) =
        prepare_on(table, &options.preparation(), size, context)?;
    let (all, is_standardized) = (prepared.space.clone(), fit.is_standardized);
    let sample = fit.sample.map_or_else(|| Sample::draw(all.points(), size, 0, context), Ok)?;
    let is_long = (SHORT_TABLE + 1..=most_rows(&all)).contains(&all.n_rows());
    if sample.rows_covered() == all.n_rows() {
        let mut rows = sample.rows()?;
        rows.sort_unstable();
        prepared.space = without_repeats(&all, rows, &mut findings);
    } else if is_long {
        let distinct = all.select_rows(sample.rows()?);
        let terms = Terms { reach: reach(&squared_lengths(&distinct, context)?)?, is_standardized };
        let has_repeats =
            sample.rows_covered() > distinct.n_rows() || has_common_row(&all, context)?;
        return of_long(&all, has_repeats.then_some(&distinct), terms, alike, findings, context);
    }
    of_distinct(Cloud::of(prepared, findings, options, context)?, is_standardized, context)
}

fn without_repeats<'a>(
    all: &Space<'a>,
    distinct: Vec<usize>,
    findings: &mut Findings,
) -> Space<'a> {
    if distinct.len() == all.n_rows() {
        return all.clone();
    }
    findings.repeats = Repeats::exact(all.n_rows() - distinct.len());
    all.select_rows(distinct)
}

fn most_rows(space: &Space) -> usize {
    let width = space.n_columns();
    if width > MAX_AXES { MAX_AXES } else { COVARIANCE_BUDGET / (width * width) }
}

/// If the table has repeats, `sample` holds some of its distinct rows.
fn of_long(
    all: &Space,
    sample: Option<&Space>,
    terms: Terms,
    alike: &dyn Fn(&[f64], &[f64]) -> bool,
    mut findings: Findings,
    context: &Context,
) -> Result<Axes> {
    let Some(sample) = sample else {
        return Ok(Axes::new(spectrum::of_many(all, terms, context)?, all.n_rows(), findings));
    };
    if all.n_columns() < WIDE_TABLE {
        let found = spectrum::of_many(all, terms, context)?;
        if alike(&found.0, &spectrum::of_many(sample, terms, context)?.0) {
            let message = format!(
                "Kept the repeated rows, since a random sample of {} distinct ones has as many axes.",
                sample.n_rows()
            );
            findings.notes.push(Note::new(NoteCode::Duplicates, message));
            return Ok(Axes::new(found, all.n_rows(), findings));
        }
    }
    let copies = Copies::find(all.points(), &row_hashes(all.points(), context)?, context)?;
    let distinct = without_repeats(all, copies.distinct()?, &mut findings);
    Ok(Axes::new(spectrum::of_many(&distinct, terms, context)?, distinct.n_rows(), findings))
}

/// Whether one row fills a part of the table, which a sample of the distinct rows would not show.
fn has_common_row(space: &Space, context: &Context) -> Result<bool> {
    let start = |i: usize| (i as u64 * space.n_rows() as u64 / SAMPLED as u64) as usize;
    let place = |i: usize| start(i) + mix(i as u64) as usize % (start(i + 1) - start(i));
    let some = space.points().select_rows(buffer::collect((0..SAMPLED).map(place))?);
    let first = Copies::find(&some, &row_hashes(&some, context)?, context)?.first;
    Ok(!first.into_iter().eq(0..SAMPLED as u32))
}

fn of_distinct(mut cloud: Cloud, is_standardized: bool, context: &Context) -> Result<Axes> {
    let (n_samples, size) = (cloud.n_rows(), most_rows(&cloud.space));
    if n_samples < 3 {
        return Ok(Axes::too_few(cloud, 2));
    }
    cloud.findings.sample = (size < n_samples).then_some(Sampled { size, n_rows: n_samples });
    let space = cloud.thinned(size, context)?;
    let lengths = squared_lengths(&space, context)?;
    let terms = Terms { reach: reach(&lengths)?, is_standardized };
    let near = || (0..lengths.len()).filter(|&row| lengths[row] <= terms.reach);
    let found = match near().count() {
        few if few <= space.n_columns() => {
            (spectrum::of_few(&space.select_rows(buffer::collect(near())?), terms, context)?, few)
        }
        _ => spectrum::of_many(&space, terms, context)?,
    };
    Ok(Axes { n_samples, ..Axes::new(found, space.n_rows(), cloud.findings) })
}

/// Coordinates are centred on the median, or under the cosine metric all of one length.
fn squared_lengths(space: &Space, context: &Context) -> Result<Vec<f64>> {
    let (mut lengths, mut staged) = (buffer::with_capacity(space.n_rows())?, Vec::new());
    for rows in space.points().blocks() {
        context.check()?;
        let rows = space.each_row(rows, &mut staged)?;
        vectorized!(_ => for row in rows { lengths.push(dot(row, row)) });
    }
    Ok(lengths)
}

/// The squared length beyond which a row is far out.
fn reach(squared_lengths: &[f64]) -> Result<f64> {
    let mut keys = buffer::collect(squared_lengths.iter().map(|square| square.to_bits()))?;
    let bulk = *keys.select_nth_unstable(squared_lengths.len() * 19 / 20).1;
    Ok(FAR_OUT * FAR_OUT * f64::from_bits(bulk))
}
