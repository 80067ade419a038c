//! The dimensions of several tables, measured alike so that their differences are the data's.
//!
//! Two things move an estimate without any change in the data: how the columns are scaled, and how
//! many rows there are, since more rows have nearer neighbours. Both are settled once for all tables.

use rand::seq::SliceRandom;

use super::distance::*;
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::{counted, listed};
use crate::base::numeric::mean;
use crate::base::random::seeded;
use crate::data::points::Points;
use crate::kernels::rows::{Copies, row_hashes, sample_key};
use crate::prepare::{Repeats, prepare_on, validate_for};
use crate::{Context, Dimension, DistanceOptions, Error, Note, NoteCode, Result};
use crate::{Standardize, Table, intrinsic_dimension};

/// Counts of rows within this factor of each other move an estimate by far less than its error.
const ALIKE: f64 = 1.1;
/// A table does not set the common size if it has fewer rows than this, or than the median table over
/// the second number. It would cost all the others their precision.
const TOO_SHORT: (usize, usize) = (40, 4);
/// The most parts of a long table that are measured.
const MOST_PARTS: usize = 16;
/// Tables with more values than this are measured one after another, which bounds the memory.
const SIDE_BY_SIDE: usize = 1 << 22;

choice! {
    /// The estimator that tables are compared by.
    pub enum CompareMethod for "method" {
        /// [`levina_bickel_dimension`], which varies least between samples.
        LevinaBickel = "levina_bickel",
        /// [`two_nn_dimension`].
        TwoNn = "two_nn",
        /// [`intrinsic_dimension`].
        Intrinsic = "intrinsic",
        /// [`correlation_dimension`].
        Correlation = "correlation",
        /// [`spanning_tree_dimension`].
        SpanningTree = "spanning_tree",
        /// [`participation_ratio`].
        ParticipationRatio = "participation_ratio",
    }
}

/// Options of [`compare_dimensions`].
#[derive(Debug, Clone, Default)]
pub struct CompareOptions {
    /// The estimator.
    pub method: CompareMethod,
    /// The number of distinct rows at which every table is measured. By default that of the shortest,
    /// unless it is far shorter than most.
    pub n_samples: Option<usize>,
    /// What messages call the tables. By default their positions.
    pub names: Vec<String>,
    /// The metric and the preparation. [`Standardize::Auto`] rescales columns only if every table
    /// shows the same ones to be in unlike units.
    pub distance: DistanceOptions,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

/// The result of [`compare_dimensions`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DimensionComparison {
    /// One for each table. Compare their `estimate`, by their `standard_error`.
    pub results: Vec<Dimension>,
    /// The number of distinct rows at which they were measured.
    pub n_samples: usize,
    /// Whether every table has an estimate at that size. Each may still be biased, as its own result
    /// says, but tables of one dimension are biased alike.
    pub reliable: bool,
    /// What was done to make the tables alike, and what limits the comparison.
    pub notes: Vec<Note>,
}

/// The dimensions of layers, models, checkpoints or documents, at one scale and with one preparation.
///
/// A table with more rows than the others gets the mean estimate of its subsets of their size.
///
/// ```
/// use datapith::{Context, Table, compare_dimensions, ndarray::Array2};
///
/// let cube = |shape| Array2::from_shape_fn(shape, |(i, j)| (((9 * i + j) as f64).sin() * 1e4).fract());
/// let tables = [cube((300, 2)), cube((900, 4))];
/// let tables: Vec<Table> = tables.iter().map(Table::from).collect();
/// let found = compare_dimensions(&tables, &Default::default(), &Context::new())?;
/// assert!(found.n_samples == 300 && found.results[0].estimate + 1.0 < found.results[1].estimate);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn compare_dimensions(
    tables: &[Table],
    options: &CompareOptions,
    context: &Context,
) -> Result<DimensionComparison> {
    ensure_input!(!tables.is_empty(), "there are no tables to compare; pass one or more");
    ensure_option!(options.n_samples.is_none_or(|n| n >= 2), "n_samples", "must be at least 2");
    in_order(tables.iter().map(Table::check_shape).collect(), options)?;
    let is_small = |table: &Table| table.shape().0.saturating_mul(table.shape().1) <= SIDE_BY_SIDE;
    let outer = if tables.iter().all(is_small) { context.clone() } else { context.on_one_thread() };
    let is_busy = outer.threads() > 1 && tables.len() >= outer.threads();
    let inner = if is_busy { context.on_one_thread() } else { context.clone() };

    // Errors are kept in order, so that the first table at fault is named at any thread count.
    let surveyed =
        outer.map(tables.iter(), |(), &table| Ok(Distinct::of(table, options, &inner)))?;
    let surveyed = in_order(surveyed, options)?;
    let n_samples = options.n_samples.map_or_else(|| common_size(&surveyed), Ok)?;
    let mut notes = Vec::new();
    let standardize = common_scaling(tables, &options.distance, &mut notes, context)?;
    let distance = DistanceOptions { standardize, ..options.distance };

    let stage = context.stage("measuring tables", tables.len());
    let results = outer.map(surveyed.iter(), |(), rows| {
        let result = rows.estimate(n_samples, options.method, &distance, &inner);
        stage.advance(1).map(|()| result)
    })?;
    let results = in_order(results, options)?;
    let reliable = judge(&surveyed, &results, n_samples, options, &mut notes);
    Ok(DimensionComparison { results, n_samples, reliable, notes })
}

impl CompareOptions {
    fn name(&self, table: usize) -> String {
        self.names.get(table).cloned().unwrap_or_else(|| table.to_string())
    }
}

/// The values, or the first error, with its table's name.
fn in_order<T>(outcomes: Vec<Result<T>>, options: &CompareOptions) -> Result<Vec<T>> {
    let named = |(table, outcome): (usize, Result<T>)| {
        outcome.map_err(|error| match error {
            Error::NonFinite { .. } | Error::InvalidInput(_) => {
                Error::InvalidInput(format!("in table {}, {error}", options.name(table)))
            }
            other => other,
        })
    };
    outcomes.into_iter().enumerate().map(named).collect()
}

fn common_size(tables: &[Distinct]) -> Result<usize> {
    let mut counts = buffer::collect(tables.iter().map(|table| table.rows.len()))?;
    counts.sort_unstable();
    let median = counts[counts.len() / 2];
    let least = TOO_SHORT.0.max(median / TOO_SHORT.1).min(median);
    // Of two tables neither is the odd one out.
    let least = if counts.len() == 2 { TOO_SHORT.0.min(median) } else { least };
    Ok(counts[counts.partition_point(|&count| count < least)])
}

fn common_scaling(
    tables: &[Table],
    options: &DistanceOptions,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Standardize> {
    if options.standardize != Standardize::Auto {
        return Ok(options.standardize);
    }
    let mut first = None;
    for &table in tables {
        let (prepared, _, fit) = prepare_on(table, &options.preparation(), usize::MAX, context)?;
        let scaling = prepared.space.scaling();
        let own = scaling.columns.iter().zip(&scaling.factors);
        let own = own.filter(|column| column.1 * scaling.unit != 1.0).map(|column| *column.0);
        // `None` stands for all columns, however many there are.
        let own = if fit.is_standardized { None } else { Some(buffer::collect(own)?) };
        if own.as_ref().is_some_and(Vec::is_empty)
            || *first.get_or_insert_with(|| own.clone()) != own
        {
            return Ok(Standardize::Never);
        }
    }
    let message = "Rescaled the same columns in every table, since each shows them to be in unlike \
                   units; pass standardize=False if they are true coordinates.";
    notes.push(Note::new(NoteCode::Standardized, message));
    Ok(if first == Some(None) { Standardize::Always } else { Standardize::Auto })
}

/// Adds the notes on the comparison as a whole, and says whether it can be trusted.
fn judge(
    tables: &[Distinct],
    results: &[Dimension],
    n_samples: usize,
    options: &CompareOptions,
    notes: &mut Vec<Note>,
) -> bool {
    let mut note = |code, applies: &dyn Fn(usize) -> bool, message: &dyn Fn(String) -> String| {
        let names: Vec<_> = (0..tables.len()).filter(|&i| applies(i)).collect();
        let noun = if names.len() == 1 { "table" } else { "tables" };
        let which = format!("{noun} {}", listed(names.iter().map(|&i| options.name(i))));
        notes.extend((!names.is_empty()).then(|| Note::new(code, message(which))));
        names.is_empty()
    };
    note(NoteCode::Sampled, &|i| tables[i].is_longer_than(n_samples), &|which| {
        format!(
            "Measured {which} on subsets of {n_samples} distinct rows, since an estimate depends on \
             the number of rows; set n_samples for another size."
        )
    });
    let is_blank = |i: usize| !results[i].estimate.is_finite();
    let is_short = |i: usize| ALIKE * (tables[i].rows.len() as f64) < n_samples as f64;
    note(NoteCode::CoarseScales, &|i| !results[i].reliable && !is_blank(i), &|which| {
        format!(
            "By itself the estimate of {which} may be well off the true dimension, as its notes \
             say; read the differences between tables rather than their levels."
        )
    });
    let are_long = note(NoteCode::TooFewPoints, &|i| is_short(i) && !is_blank(i), &|which| {
        format!(
            "With fewer than {n_samples} distinct rows, {which} had to be measured at a coarser \
             scale than the rest; lower n_samples to compare them all."
        )
    });
    let are_known = note(NoteCode::TooFewPoints, &is_blank, &|which| {
        format!("There is no estimate of {which}; the notes of each say why.")
    });
    are_long && are_known
}

/// A table's complete, distinct rows.
struct Distinct<'a> {
    points: Points<'a>,
    /// If parts are to be drawn, in a random order that follows from their contents.
    rows: Vec<usize>,
    notes: Vec<Note>,
}

impl<'a> Distinct<'a> {
    fn of(table: Table<'a>, options: &CompareOptions, context: &Context) -> Result<Self> {
        let (DistanceOptions { metric, nan_policy, random_state, .. }, mut notes) =
            (options.distance, Vec::new());
        let points = validate_for(table, metric, nan_policy, &mut notes, context)?.points;
        let hashes = row_hashes(&points, context)?;
        let mut rows = Copies::find(&points, &hashes, context)?.distinct()?;
        if !options.method.thins_lists() {
            let key = |row: usize| (sample_key(hashes[row], random_state), row);
            context.sort_by(&mut rows, &|&a, &b| key(a).cmp(&key(b)))?;
        }
        notes.extend(Repeats::exact(points.n_rows() - rows.len()).notes());
        Ok(Self { points, rows, notes })
    }

    fn is_longer_than(&self, size: usize) -> bool {
        self.rows.len() as f64 > ALIKE * size as f64
    }

    fn estimate(
        &self,
        size: usize,
        method: CompareMethod,
        options: &DistanceOptions,
        context: &Context,
    ) -> Result<Dimension> {
        let (table, is_longer) = (self.points.table(), self.is_longer_than(size));
        if !is_longer || method.thins_lists() {
            return method.estimate(table, options, is_longer.then_some(size), context);
        }
        ensure_option!(
            options.theiler == 0,
            "theiler",
            "needs tables of one length, since parts of a table lose their places in time"
        );
        // Twice through the rows, so that little depends on which of them share a part.
        let count = (2 * self.rows.len()).div_ceil(size).min(MOST_PARTS);
        let (mut order, mut parts) = (buffer::collect(self.rows.iter().copied())?, Vec::new());
        let each_pass = self.rows.len() / size;
        for part in 0..count {
            if part > 0 && part % each_pass == 0 {
                order.shuffle(&mut seeded(options.random_state, part as u64));
            }
            let mut rows =
                buffer::collect(order[part % each_pass * size..][..size].iter().copied())?;
            rows.sort_unstable();
            let points = match options.metric.is_matrix() {
                true => self.points.select_columns(rows.clone()),
                false => self.points.clone(),
            };
            let copy = points.select_rows(rows).copied(context)?;
            let names = self.points.table().names.unwrap_or_default();
            parts.push(method.estimate(
                copy.table().with_names(names).screened(),
                options,
                None,
                context,
            )?);
        }
        Ok(self.pooled(parts, size))
    }

    /// The mean of the parts' estimates, with the evidence of the part that is nearest to it.
    fn pooled(&self, mut parts: Vec<Dimension>, size: usize) -> Dimension {
        let count = parts.len();
        let known = || parts.iter().filter(|part| part.estimate.is_finite());
        let estimate = mean(known().map(|part| part.estimate));
        let covered = (known().count() * size).min(self.rows.len());
        let error = mean(known().map(|part| part.standard_error));
        let gap = |part: usize| (parts[part].estimate - estimate).abs();
        let nearest = (0..count).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        let mut result = parts.swap_remove(nearest);
        if result.dimension == result.estimate {
            let (shift, (low, high)) = (estimate / result.estimate, result.interval);
            (result.dimension, result.interval) = (estimate, (low * shift, high * shift));
        }
        result.estimate = estimate;
        result.standard_error = error * (size as f64 / covered as f64).sqrt();
        let message = format!(
            "Took the mean over {} of {size} of the {} distinct rows, to match the other tables.",
            counted(count, "part"),
            self.rows.len()
        );
        let own = self.notes.iter().cloned().chain([Note::new(NoteCode::Sampled, message)]);
        result.notes.splice(0..0, own);
        result
    }
}

impl CompareMethod {
    /// Whether it thins lists of neighbours, which serves better than parts of the table do.
    fn thins_lists(self) -> bool {
        matches!(self, Self::LevinaBickel | Self::TwoNn)
    }

    /// Only the estimators that thin lists heed `size`.
    fn estimate(
        self,
        x: Table,
        options: &DistanceOptions,
        size: Option<usize>,
        context: &Context,
    ) -> Result<Dimension> {
        let distance = *options;
        let from_neighbors =
            |estimator: &dyn NeighborEstimator| at_size(x, options, estimator, size, context);
        match self {
            Self::LevinaBickel => from_neighbors(&LevinaBickelOptions::default()),
            Self::TwoNn => from_neighbors(&TwoNnOptions::default()),
            Self::Intrinsic => intrinsic_dimension(x, options, context),
            Self::Correlation => correlation_dimension(
                x,
                &CorrelationOptions { distance, radii: None, ..Default::default() },
                context,
            ),
            Self::SpanningTree => spanning_tree_dimension(
                x,
                &SpanningTreeOptions { distance, ..Default::default() },
                context,
            ),
            Self::ParticipationRatio => participation_ratio(x, options, context),
        }
    }
}
