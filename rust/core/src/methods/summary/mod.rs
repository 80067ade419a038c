//! The three answers about a table as it was found.

mod fields;
mod groups;
mod map;
mod picture;
mod trend;
mod unusual;

use std::collections::HashSet;

use ndarray::{ArrayView1, Axis};

pub use self::fields::Field;
pub use self::map::{RowLayout, map_rows};
pub use self::trend::{BinValues, TrendBin, target_trend};
pub use self::unusual::{Oddity, UnusualRow, unusual_rows};
use super::features::resolve_target;
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::base::note::counted;
use crate::{
    ColumnRole, Context, Dimension, Error, FeatureOptions, FeatureSelection, IntrinsicOptions,
    Kind, NanPolicy, Note, NoteCode, RepresentativeOptions, Representatives, Result, ScreenOptions,
    Standardize, SubsetSize, Table, TargetKind, TraitTarget, intrinsic_dimension, screen,
    select_features, select_representatives,
};

/// As many rows as can be read at a glance.
const READABLE_ROWS: usize = 10;
/// What several parts find in the same table, each in its own words.
const SAID_ONCE: [NoteCode; 4] =
    [NoteCode::Missing, NoteCode::Duplicates, NoteCode::Standardized, NoteCode::ConstantColumns];

/// Options of [`summarize`].
#[derive(Debug, Clone, PartialEq)]
pub struct SummaryOptions {
    /// How many rows to choose. By default ten.
    pub size: Option<SubsetSize>,
    /// How many columns to keep. By default as many as are needed.
    pub n_features: Option<usize>,
    /// What the target's numbers mean.
    pub y_kind: TargetKind,
    /// Whether to bring the columns to one spread.
    pub standardize: Standardize,
    /// What to do about gaps. By default every row is used.
    pub nan_policy: NanPolicy,
    /// How identifiers, labels and missing-value codes are found. A table that is sparse, in chunks or
    /// marked as [`screened`](Table::screened), is taken as it is.
    pub screening: ScreenOptions,
    /// Seeds every sample.
    pub random_state: u64,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for SummaryOptions {
    fn default() -> Self {
        Self {
            size: None,
            n_features: None,
            y_kind: TargetKind::Auto,
            standardize: Standardize::Auto,
            nan_policy: NanPolicy::Use,
            screening: ScreenOptions::default(),
            random_state: 0,
            _non_exhaustive: Default::default(),
        }
    }
}

/// The result of [`summarize`]. A part is `None` if the data cannot answer, and a note says why.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Summary {
    /// How many continuous quantities the rows have.
    pub dimension: Option<Dimension>,
    /// The columns that carry the table, or explain the target.
    pub features: Option<FeatureSelection>,
    /// The rows that stand for the rest.
    pub representatives: Option<Representatives>,
    /// An account of each of the table's fields.
    pub fields: Vec<Field>,
    /// The categories that were analysed, which the dimension does not count.
    pub n_categories: usize,
    /// The number of rows that were analysed.
    pub n_samples: usize,
    /// What was done to the table, and the notes of the three parts.
    pub notes: Vec<Note>,
}

/// A table's dimension, the columns that carry it, and a few rows that represent it.
///
/// The table is first [`screen`]ed, and then goes to [`intrinsic_dimension`], [`select_features`]
/// and [`select_representatives`]. A `target` has a value for each row, and steers only the choice
/// of columns. A chunked table holds its target beside its rows, and `target` only says so.
///
/// ```
/// use datapith::{ColumnRole, Context, Kind, SummaryOptions, ndarray::Array2, summarize};
///
/// // A row counter, a quantity, its square, and a quantity with -999 for its gaps.
/// let x = Array2::from_shape_fn((1000, 4), |(i, j)| {
///     let noise = |seed: f64| ((i as f64 * seed).sin() * 1e4).fract().abs();
///     [i as f64, noise(1.0), noise(1.0).powi(2), if i % 50 == 7 { -999.0 } else { noise(2.3) }][j]
/// });
/// let found = summarize(&x, None, &SummaryOptions::default(), &Context::new())?;
/// assert_eq!(found.dimension.and_then(|dimension| dimension.n_components()), Some(2));
/// assert_eq!(found.fields[0].kind, Kind::Identifier);
/// assert_eq!(found.fields[2].role, ColumnRole::Redundant);
/// assert_eq!(found.fields[3].n_missing, 20);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn summarize<'a>(
    table: impl Into<Table<'a>>,
    target: Option<ArrayView1<f64>>,
    options: &SummaryOptions,
    context: &Context,
) -> Result<Summary> {
    let table = table.into();
    table.check_columns()?;
    table.check_shape()?;
    if let (Some(target), None) = (target, table.chunks()) {
        ensure_input!(
            target.len() == table.shape().0,
            "the target has {} for {}; give one for each row",
            counted(target.len(), "value"),
            counted(table.shape().0, "row")
        );
    }
    if table.is_screened || table.dense().is_none() {
        return answer(table, target, Vec::new(), options, context);
    }
    let mut found = screen(table, &options.screening, context)?;
    let cleaned = found.cleaned::<f64>(table, context)?;
    let table = cleaned.as_ref().map_or(table, |cleaned| table.with_cells(cleaned));
    let mut cleaned_target = None;
    if let Some(column) = target.map(|target| target.insert_axis(Axis(1))) {
        let name = ["target".to_owned()];
        let column = Table::from(column).with_names(&name);
        let mut own = screen(column, &found.options_for_target(&options.screening), context)?;
        cleaned_target = own.cleaned::<f64>(column, context)?;
        found.notes.append(&mut own.notes);
    }
    let cleaned_target = cleaned_target.as_ref().map(|cleaned| cleaned.column(0));
    let target = cleaned_target.or(target.as_ref().map(|target| target.view()));
    let table = table.with_kinds(&found.kinds).screened();
    answer(table, target, found.notes, options, context)
}

fn answer(
    table: Table,
    target: Option<ArrayView1<f64>>,
    mut notes: Vec<Note>,
    options: &SummaryOptions,
    context: &Context,
) -> Result<Summary> {
    let SummaryOptions { n_features, y_kind, standardize, nan_policy, random_state, .. } = *options;
    let mut fields = fields::survey(table, context)?;
    let n_samples = fields::rows_in_use(table, nan_policy, &mut notes, context)?;
    let dimension = || {
        let options =
            IntrinsicOptions { standardize, nan_policy, random_state, ..Default::default() };
        attempt(intrinsic_dimension(table, &options, context))
    };
    let features = || {
        let options =
            FeatureOptions { n_features, y_kind, nan_policy, random_state, ..Default::default() };
        attempt(select_features(table, target, &options, context))
    };
    let choose_rows = |table: Table| {
        let size = options.size.clone().or(Some(SubsetSize::Rows(READABLE_ROWS.min(n_samples))));
        let known = target.filter(|_| table.chunks().is_none());
        let options = RepresentativeOptions {
            size,
            target: known.map(|target| described(target, y_kind, context)).transpose()?.flatten(),
            standardize,
            nan_policy,
            random_state,
            ..Default::default()
        };
        attempt(select_representatives(table, &options, context))
    };
    // Side by side, each part fills the threads that the others leave idle.
    let (mut representatives, (features, dimension)) = match table.chunks() {
        None => context.join(|| choose_rows(table), || context.join(features, dimension))?,
        Some(_) => (choose_rows(table)?, (features()?, dimension()?)),
    };
    if let Ok(rows) = &mut representatives {
        let kinds = groups::kinds_without_leaks(table, features.as_ref().ok())?;
        let table = kinds.as_ref().map_or(table, |kinds| table.with_kinds(kinds));
        if kinds.is_some()
            && let Ok(anew) = choose_rows(table)?
        {
            // The second choice's notes would call a leak an identifier.
            *rows = Representatives { notes: std::mem::take(&mut rows.notes), ..anew };
        }
        groups::tell_apart(rows, table, context)?;
    }
    if let (Err(reason), Err(_), Err(_)) = (&dimension, &features, &representatives) {
        return Err(Error::InvalidInput(reason.clone()));
    }
    let parts = [
        (NoteCode::NoDimension, "dimension", dimension.as_ref().map(|part| &part.notes)),
        (NoteCode::NoFeatures, "columns", features.as_ref().map(|part| &part.notes)),
        (NoteCode::NoRepresentatives, "rows", representatives.as_ref().map(|part| &part.notes)),
    ];
    for (code, sought, part) in parts {
        match part {
            Ok(own) => notes.extend_from_slice(own),
            Err(reason) => notes.push(Note::new(code, format!("Found no {sought}: {reason}."))),
        }
    }
    notes.extend(picture::note(table));
    if let Ok(selection) = &features {
        fields.iter_mut().for_each(|field| field.take_account(selection));
    }
    let set_aside = dimension.as_ref().map_or(&[][..], |found| &found.categories);
    let is_category =
        |own: &&Field| own.kind == Kind::Category || set_aside.contains(&own.columns.start);
    let varies = |field: &&Field| !matches!(field.role, ColumnRole::Constant | ColumnRole::Unused);
    Ok(Summary {
        n_categories: fields.iter().filter(varies).filter(is_category).count(),
        dimension: dimension.ok(),
        features: features.ok(),
        representatives: representatives.ok(),
        notes: without_repeats(notes),
        fields,
        n_samples,
    })
}

/// The target as the groups of rows report it. `None` if it is infinite, which the choice of columns says.
fn described(
    target: ArrayView1<f64>,
    kind: TargetKind,
    context: &Context,
) -> Result<Option<TraitTarget>> {
    let known = buffer::collect(target.iter().copied().filter(|x| !x.is_nan()))?;
    if known.is_empty() || known.iter().any(|x| x.is_infinite()) {
        return Ok(None);
    }
    let is_code =
        |x: &f64| (0.0..=target.len().max(1 << 16) as f64).contains(x) && x.fract() == 0.0;
    let is_category = known.iter().all(is_code)
        && resolve_target(kind, &known, &mut Vec::new(), context)? == TargetKind::Classes;
    Ok(Some(TraitTarget { values: buffer::collect(target.iter().copied())?, is_category }))
}

/// A part's answer, or why the data gives none. Any other failure is the whole call's.
fn attempt<T>(outcome: Result<T>) -> Result<std::result::Result<T, String>> {
    match outcome {
        Err(Error::InvalidInput(reason)) => Ok(Err(reason)),
        other => other.map(Ok),
    }
}

fn without_repeats(mut notes: Vec<Note>) -> Vec<Note> {
    let mut said = HashSet::new();
    notes.retain(|note| {
        said.insert((note.code, (!SAID_ONCE.contains(&note.code)).then(|| note.message.clone())))
    });
    notes
}
