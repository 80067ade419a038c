//! Whether columns share a unit, and the spreads that bring them into one if they do not.
//!
//! Columns in unlike units are standardised, so that units do not decide a distance. Columns that
//! share one are taken as given, since standardising would enlarge the noise of the still ones.
//! Three things show a shared unit: a common noise level, a common range, and a great many columns
//! whose spreads form a continuum.

use crate::base::buffer;
use crate::base::note::rounded;
use crate::data::points::Points;
use crate::kernels::linalg::{Precision, correlations, standardize, sum_of};
use crate::kernels::rows::{ColumnSurvey, sorted_rows};
use crate::{Note, NoteCode, Result};

/// Whether to bring the columns to one spread before measuring distances.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Standardize {
    /// Only if they are in unlike units. Pixels, spectra and embeddings are left as they are.
    #[default]
    Auto,
    /// Every column.
    Always,
    /// None: the columns are true coordinates.
    Never,
}

/// Spreads within this factor need no rescaling, whatever their units.
const ALIKE: f64 = 5.0;
/// A jump of this factor breaks a continuum of spreads.
const BREAK: f64 = 10.0;
/// Fewer columns than this can share a range or form a continuum by chance.
const MANY: usize = 16;
/// Distances that draw on this many columns' worth of variance are ruled by no column's unit.
const GREAT_MANY: f64 = 24.0;
/// Residual deviations within this factor are one noise level.
const SAME_NOISE: f64 = 1.35;
/// The columns and rows in which a noise level is sought.
const NOISE_SAMPLE: (usize, usize) = (96, 1024);

/// What to divide each column by.
pub(crate) struct Divisors {
    pub each: Vec<f64>,
    /// The divisor of the columns that keep their units, if any do.
    pub common: Option<f64>,
    /// Whether the table or the caller showed that those columns share a unit.
    pub is_shared: bool,
}

/// `sample` holds the rows that were surveyed, in random order. Every spread is positive.
pub(crate) fn divisors(
    sample: &Points,
    columns: &[ColumnSurvey],
    standardize: Standardize,
    notes: &mut Vec<Note>,
) -> Result<Divisors> {
    let spreads = buffer::collect(columns.iter().map(|column| column.spread))?;
    if standardize == Standardize::Always {
        return Ok(Divisors { each: spreads, common: None, is_shared: false });
    }
    if standardize == Standardize::Auto
        && let Some(divisors) = by_vector(sample, &spreads)?
    {
        return Ok(divisors);
    }
    let mut order = buffer::collect(sorted_rows(&spreads)?.into_iter().map(|j| j as usize))?;
    let sorted = buffer::collect(order.iter().map(|&j| spreads[j]))?;
    let (count, widest) = (sorted.len(), sorted[sorted.len() - 1]);
    if standardize == Standardize::Never || widest / sorted[0] <= ALIKE {
        let is_shared = standardize == Standardize::Never || is_continuum(&sorted);
        let each = buffer::filled(widest, count)?;
        return Ok(Divisors { each, common: Some(widest), is_shared });
    }

    let mut end = end_of_bulk(&sorted);
    let mut is_shared = is_continuum(&sorted[..end]) || share_a_range(columns, &order[..end]);
    if (!is_shared || end < count)
        && let Some(n_still) = common_noise(sample, columns, &order)?
    {
        (is_shared, end) = (true, n_still + end_of_bulk(&sorted[n_still..]));
    }
    if !is_shared {
        let message = format!(
            "Brought all columns to one spread, since most of {} spans {} and most of {} spans {}, \
             which suggests unlike units; pass standardize=False if they are true coordinates.",
            sample.label(&order[count - 1..]),
            rounded(widest),
            sample.label(&order[..1]),
            rounded(sorted[0])
        );
        notes.push(Note::new(NoteCode::Standardized, message));
        return Ok(Divisors { each: spreads, common: None, is_shared });
    }

    let (common, strangers) = (sorted[3 * end / 4], &mut order[end..]);
    let mut each = buffer::filled(common, count)?;
    strangers.iter().for_each(|&j| each[j] = spreads[j].max(columns[j].width() / 2.0));
    if !strangers.is_empty() {
        strangers.sort_unstable();
        let message = format!(
            "Brought {} to the spread of the others, from which it was far enough to suggest unlike \
             units; pass standardize=False if the columns are true coordinates.",
            sample.label(strangers)
        );
        notes.push(Note::new(NoteCode::Standardized, message));
    }
    Ok(Divisors { each, common: Some(common), is_shared })
}

/// One divisor for each field, if some field is a vector: the upper quartile of its spreads.
fn by_vector(sample: &Points, spreads: &[f64]) -> Result<Option<Divisors>> {
    let fields = sample.table().fields.map(|_| sample.fields()).unwrap_or_default();
    let Some(longest) = fields.iter().map(|field| field.len()).max().filter(|&len| len > 1) else {
        return Ok(None);
    };
    let mut each = buffer::collect(spreads.iter().copied())?;
    for field in &fields {
        let own = &mut each[field.clone()];
        let quartile = *own.select_nth_unstable_by(3 * own.len() / 4, f64::total_cmp).1;
        own.fill(quartile);
    }
    let common = fields.iter().find(|field| field.len() == longest).map(|field| each[field.start]);
    Ok(Some(Divisors { each, common, is_shared: true }))
}

/// How many of the sorted spreads are left without the few that stand far above the rest, as a
/// price does beside an embedding.
fn end_of_bulk(sorted: &[f64]) -> usize {
    let Some(high) = (sorted.len() >= MANY).then(|| sorted.len() * 9 / 10 - 1) else {
        return sorted.len();
    };
    let stands_apart =
        |&i: &usize| sorted[i] / sorted[high] > BREAK && sorted[i] / sorted[i - 1] > BREAK.sqrt();
    (high + 1..sorted.len()).find(stands_apart).unwrap_or(sorted.len())
}

/// Whether the sorted spreads have no break, and many of them matter to a distance.
fn is_continuum(sorted: &[f64]) -> bool {
    let (count, widest) = (sorted.len(), sorted[sorted.len() - 1]);
    let moment = |power: i32| sum_of(sorted, |spread| (spread / widest).powi(power));
    let participation = moment(2).powi(2) / moment(4);
    // A network has some outputs that hardly fire, far below the others.
    let dead = if participation >= GREAT_MANY { count / 4 } else { 0 };
    count >= MANY
        && participation >= GREAT_MANY.min(0.4 * count as f64)
        && sorted[dead..].windows(2).all(|pair| pair[1] / pair[0] <= BREAK)
}

/// Whether many measured columns run between the same two limits and the rest stay within them,
/// as pixels do.
fn share_a_range(columns: &[ColumnSurvey], chosen: &[usize]) -> bool {
    let each = || chosen.iter().map(|&j| &columns[j]);
    let (low, high) = each().fold((f64::MAX, f64::MIN), |(low, high), column| {
        (low.min(column.range.0), high.max(column.range.1))
    });
    let fills =
        |column: &&ColumnSurvey| !column.is_discrete() && column.width() > 0.9 * (high - low);
    each().filter(fills).count() >= MANY.max(chosen.len() / 4)
}

/// If the columns have a common noise level, how many of the narrowest hold little else.
///
/// A column's noise is at most what a regression on the others leaves of it. The least such residual
/// is a common level if many columns have it, and they either differ in spread, or are bell-shaped
/// noise beside wider columns that are related to each other.
fn common_noise(
    sample: &Points,
    columns: &[ColumnSurvey],
    order: &[usize],
) -> Result<Option<usize>> {
    let measured = buffer::collect(order.iter().copied().filter(|&j| !columns[j].is_discrete()))?;
    let n_rows = sample.n_rows().min(NOISE_SAMPLE.1);
    let count = measured.len().min(NOISE_SAMPLE.0).min(n_rows / 3);
    if count < 6 {
        return Ok(None);
    }
    let chosen = Vec::from_iter((1..=count).map(|i| measured[i * measured.len() / count - 1]));
    let mut matrix = buffer::matrix::<f64>(count, n_rows)?;
    let values = matrix.as_slice_mut().unwrap_or_default();
    sample.select_columns(chosen.clone()).read_columns(0..n_rows, n_rows, values);
    let (mut deviations, mut is_bell) = (Vec::new(), Vec::new());
    for (values, &j) in values.chunks_mut(n_rows).zip(&chosen) {
        let ColumnSurvey { median, spread, .. } = columns[j];
        values.iter_mut().for_each(|x| *x = ((*x - median) / spread).clamp(-100.0, 100.0));
        deviations.push(spread * standardize(values).1);
        is_bell.push((2.2..5.0).contains(&(sum_of(values, |x| x.powi(4)) / n_rows as f64)));
    }
    let unique = Precision::of(correlations(matrix.view())?.view(), 1e-10)?.uniquenesses(n_rows);
    let residual = |i: usize| deviations[i] * unique[i].sqrt();
    let level = (0..count).map(residual).fold(f64::MAX, f64::min);
    let (at_level, above): (Vec<usize>, Vec<usize>) =
        (0..count).partition(|&i| residual(i) <= SAME_NOISE * level);
    if at_level.len() < 3.max(count / 5) || at_level.iter().any(|&i| unique[i] < 1e-8) {
        return Ok(None);
    }
    let differ = deviations[at_level[at_level.len() - 1]] > ALIKE * deviations[at_level[0]];
    let n_noise = at_level.iter().filter(|&&i| unique[i] > 0.8 && is_bell[i]).count();
    let n_related = above.iter().filter(|&&i| unique[i] < 0.8).count();
    let is_common = differ || (n_noise >= 3.max(count / 5) && 2 * n_related > above.len().max(3));
    Ok(is_common.then(|| {
        order.partition_point(|&j| columns[j].spread < BREAK * level).min(order.len() - 1)
    }))
}
