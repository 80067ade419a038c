//! The principal axes of a whole table, without its repeats and its far rows.
//!
//! Finding every repeat costs several times what the axes do. So a long table keeps its repeats,
//! unless samples show that it has some and that they matter.

use super::cloud::Cloud;
use super::options::DistanceOptions;
use super::spectrum::{self, MAX_AXES};
use crate::base::buffer;
use crate::base::note::counted;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, dot, prepare_roughly};
use crate::kernels::rows::{Copies, Sample, duplicates_note, row_hashes};
use crate::{Context, Note, Result, Table};

/// Products that the covariance may cost.
const COVARIANCE_BUDGET: usize = 20_000_000_000;
/// A row this many times further out than 95% of them would claim an axis for itself.
const FAR_OUT: f64 = 5.0;
/// The least size of a sample, and how many of its rows each column needs.
const SAMPLED: usize = 1024;
const ROWS_PER_COLUMN: usize = 16;
/// A table with no more rows than this has all of its repeats merged.
const SHORT_TABLE: usize = 4 * SAMPLED;

pub(super) struct Axes {
    /// Each axis's variance as a share of the first's. Empty if there are too few rows, as the last note says.
    pub spectrum: Vec<f64>,
    /// The rows that the spectrum rests on, and those that were at hand.
    pub n_used: usize,
    pub n_samples: usize,
    pub notes: Vec<Note>,
}

/// `alike` tells whether two spectra give one answer.
pub(super) fn of_table(
    table: Table,
    options: &DistanceOptions,
    alike: &dyn Fn(&[f64], &[f64]) -> bool,
    context: &Context,
) -> Result<Axes> {
    let (mut notes, (n_rows, width)) = (Vec::new(), table.shape());
    let size = SAMPLED.max(n_rows / 256).max(ROWS_PER_COLUMN.saturating_mul(width));
    let (mut prepared, sample) =
        prepare_roughly(table, &options.preparation(), size, &mut notes, context)?;
    let (all, n_distinct) = (&prepared.space, sample.picks.len());
    if sample.rows_covered() == all.n_rows() {
        if n_distinct < all.n_rows() {
            notes.push(duplicates_note(all.n_rows() - n_distinct));
            let mut rows = sample.rows()?;
            rows.sort_unstable();
            prepared.space = all.select_rows(rows);
        }
    } else if (SHORT_TABLE + 1..=most_rows(all)).contains(&all.n_rows())
        && n_distinct >= ROWS_PER_COLUMN * all.n_columns()
        && let Some(axes) = with_repeats(all, &sample, alike, &notes, context)?
    {
        return Ok(axes);
    }
    of_distinct(Cloud::of((prepared, None), options, notes, context)?, context)
}

fn most_rows(space: &Space) -> usize {
    let width = space.n_columns();
    if width > MAX_AXES { MAX_AXES } else { COVARIANCE_BUDGET / (width * width) }
}

/// The axes of all rows, unless repeats could have changed the answer.
fn with_repeats(
    all: &Space,
    sample: &Sample,
    alike: &dyn Fn(&[f64], &[f64]) -> bool,
    notes: &[Note],
    context: &Context,
) -> Result<Option<Axes>> {
    let (distinct, mut notes) = (all.select_rows(sample.rows()?), notes.to_vec());
    let reach = reach(&squared_lengths(&distinct, context)?)?;
    let (spectrum, n_used) = spectrum::of_many(all, reach, context)?;
    if sample.rows_covered() > distinct.n_rows() || has_common_row(all, context)? {
        if !alike(&spectrum, &spectrum::of_many(&distinct, reach, context)?.0) {
            return Ok(None);
        }
        let message = format!(
            "Kept the repeated rows, since a random sample of {} distinct ones has as many axes.",
            distinct.n_rows()
        );
        notes.push(Note::new("duplicates", message));
    }
    note_far_rows(all.n_rows() - n_used, &mut notes);
    Ok(Some(Axes { spectrum, n_used, n_samples: all.n_rows(), notes }))
}

/// Whether one row fills a part of the table, which a sample of the distinct rows would not show.
fn has_common_row(space: &Space, context: &Context) -> Result<bool> {
    let start = |i: usize| (i as u64 * space.n_rows() as u64 / SAMPLED as u64) as usize;
    let place = |i: usize| start(i) + mix(i as u64) as usize % (start(i + 1) - start(i));
    let some = space.points().select_rows(buffer::collect((0..SAMPLED).map(place))?);
    let first = Copies::find(&some, &row_hashes(&some, context)?, context)?.first;
    Ok(!first.into_iter().eq(0..SAMPLED as u32))
}

fn of_distinct(mut cloud: Cloud, context: &Context) -> Result<Axes> {
    let (n_samples, size) = (cloud.n_rows(), most_rows(&cloud.space));
    if n_samples < 3 {
        cloud.notes.push(cloud.too_few_for(2));
        return Ok(Axes { spectrum: Vec::new(), n_used: 0, n_samples, notes: cloud.notes });
    }
    if size < n_samples {
        let message = format!(
            "Took the axes from a random sample of {size} rows, which bounds the work; another random_state draws another sample."
        );
        cloud.notes.push(Note::new("sampled", message));
    }
    let space = cloud.thinned(size, context)?;
    let lengths = squared_lengths(&space, context)?;
    let reach = reach(&lengths)?;
    let near = || (0..lengths.len()).filter(|&row| lengths[row] <= reach);
    let (spectrum, n_used) = match near().count() {
        few if few <= space.n_columns() => {
            (spectrum::of_few(&space.select_rows(buffer::collect(near())?), context)?, few)
        }
        _ => spectrum::of_many(&space, reach, context)?,
    };
    note_far_rows(space.n_rows() - n_used, &mut cloud.notes);
    Ok(Axes { spectrum, n_used, n_samples, notes: cloud.notes })
}

/// Coordinates are centred on the median, or under the cosine metric all of one length.
fn squared_lengths(space: &Space, context: &Context) -> Result<Vec<f64>> {
    let (mut lengths, mut staged) = (buffer::with_capacity(space.n_rows())?, Vec::new());
    for rows in space.points().blocks() {
        context.check()?;
        let rows = space.rows(rows, &mut staged)?.chunks_exact(space.n_columns());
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

fn note_far_rows(count: usize, notes: &mut Vec<Note>) {
    if count > 0 {
        let message = format!(
            "Left out {} far from the rest, since each could claim an axis; check that they are real.",
            counted(count, "row")
        );
        notes.retain(|note| note.code != "outliers");
        notes.push(Note::new("outliers", message));
    }
}
