//! A first look at a table as it was found: which columns are identifiers or labels, and which
//! values stand for gaps.

use std::cmp::Reverse;
use std::collections::HashMap;

use ndarray::Array2;

use super::names::{Hint, hints};
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::base::parallel::rows_per_block;
use crate::data::bounds::Bounds;
use crate::data::codes::{Code, codes_note, find_codes};
use crate::data::points::Points;
use crate::{Context, Float, Kind, Note, NoteCode, Result, Table};

/// Shorter runs of consecutive numbers, or of different labels, can be chance.
const SHORTEST_RUN: usize = 10;
/// In an identifier at least this share of the cells differ. The rest are second visits and the like.
const UNIQUE_SHARE: f64 = 0.9;
/// A column that is named as a label has at most this many levels.
const MOST_CLASSES: usize = 50;
/// One that is named as an identifier is a category if it has at most this many.
const MOST_GROUPS: usize = 20;
/// A key such as "store_id" may have more, if each level has this many rows on average.
const MOST_KEYS: usize = 100;
const ROWS_PER_KEY: usize = 20;
/// Under a name such as "name" or "email", labels identify their rows if this share of them differ.
const NAMED_SHARE: f64 = 0.5;
/// Seconds since 1970 are believed from 1990 to 2050.
const MOMENTS: std::ops::Range<f64> = 6.3e8..2.5e9;
/// Serial numbers have six to nine digits, which leaves out seconds since 1970. The middle half of
/// them lie within `SERIAL_BAND` of their size, as amounts do not.
const SERIAL_SIZES: std::ops::Range<f64> = 1e5..1e9;
const SERIAL_BAND: f64 = 0.05;
const FEWEST_SERIALS: usize = 50;

/// The options of [`screen`].
#[derive(Debug, Clone, PartialEq)]
pub struct ScreenOptions {
    /// Columns whose kind is settled, whatever they look like.
    pub fixed_kinds: Vec<usize>,
    /// Columns in which no codes are sought.
    pub fixed_codes: Vec<usize>,
    /// Values that are gaps in every column of numbers.
    pub missing_values: Vec<f64>,
    /// Values that are plainly codes in other columns of the same records. They are gaps wherever
    /// they lie outside a column's other values.
    pub known_codes: Vec<f64>,
    /// Whether the codes that are found become gaps. Otherwise a note only names them.
    pub takes_codes: bool,
    /// Whether nobody has picked the columns. Then a row counter is an identifier under any name
    /// but that of a time, and infinity is a gap.
    pub is_raw: bool,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for ScreenOptions {
    fn default() -> Self {
        let (fixed_kinds, fixed_codes, missing_values, known_codes) = Default::default();
        Self {
            fixed_kinds,
            fixed_codes,
            missing_values,
            known_codes,
            takes_codes: true,
            is_raw: true,
            _non_exhaustive: Default::default(),
        }
    }
}

/// What [`screen`] found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Screening {
    /// The kind of each column.
    pub kinds: Vec<Kind>,
    /// The values to take for gaps.
    pub codes: Vec<Code>,
    /// Each column of numbers that was taken for a category, with those numbers. The commonest come
    /// first, and of equally common ones the first to appear, so their size plays no part.
    pub labels: Vec<(usize, Vec<f64>)>,
    /// What was taken for what, and how to say otherwise.
    pub notes: Vec<Note>,
}

/// Finds identifiers, labels that are spelt as numbers, and missing-value codes.
///
/// ```
/// use datapith::{Context, Float, Kind, ScreenOptions, ndarray::Array2, screen};
///
/// let x = Array2::from_shape_fn((40, 2), |(i, j)| match (i % 9, j) {
///     (_, 0) => i as f64,
///     (0, _) => -999.0,
///     _ => (i as f64).sin(),
/// });
/// let found = screen(&x, &ScreenOptions::default(), &Context::new())?;
/// assert_eq!(found.kinds, [Kind::Identifier, Kind::Number]);
/// assert_eq!((found.codes[0].value, found.codes[0].count), (-999.0, 5));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn screen<'a>(
    table: impl Into<Table<'a>>,
    options: &ScreenOptions,
    context: &Context,
) -> Result<Screening> {
    let table = table.into();
    table.check_readable()?;
    table.check_shape()?;
    let points = Points::new(table);
    let (width, bounds) = (points.n_columns(), Bounds::of(&points, context)?);
    let kinds = infer_kinds(&points, &bounds, options, context)?;
    let is_label = |&j: &usize| kinds[j].is_category() && table.kind(j) == Kind::Number;
    let labels: Vec<usize> = (0..width).filter(is_label).collect();
    let mut notes = Vec::from_iter((!labels.is_empty()).then(|| {
        let message = format!(
            "Took the numbers in {} for the labels of categories, going by the name; pass kinds to \
             say otherwise.",
            points.label(&labels)
        );
        Note::new(NoteCode::LabelColumns, message)
    }));

    let points = Points::new(table.with_kinds(&kinds));
    let is_fixed = marks(&options.fixed_codes, width)?;
    let mut codes = find_codes(&points, &bounds, options.is_raw, &options.known_codes, context)?;
    codes.retain(|code| !is_fixed[code.column] || code.value.is_infinite());
    codes.retain(|code| !options.missing_values.contains(&code.value));
    let (mut codes, named): (Vec<Code>, Vec<Code>) =
        codes.into_iter().partition(|code| options.takes_codes || code.value.is_infinite());
    notes.extend(codes_note(&points, &codes, true));
    notes.extend(codes_note(&points, &named, false));
    for &value in &options.missing_values {
        for column in (0..width).filter(|&j| table.kind(j) == Kind::Number) {
            context.check()?;
            let count = (0..points.n_rows()).filter(|&i| points.value(i, column) == value).count();
            codes.extend((count > 0).then_some(Code { column, value, count }));
        }
    }
    let labels =
        context.map(labels.into_iter(), |(), j| Ok((j, labels_of(&points, j, &codes)?)))?;
    Ok(Screening { kinds, codes, labels, notes })
}

impl Screening {
    /// A copy of the screened table with gaps for its codes, and each label's place among the
    /// `labels`. `None` if that would change nothing. Use it with `kinds`.
    pub fn cleaned<F: Float>(&self, table: Table, context: &Context) -> Result<Option<Array2<F>>> {
        if self.labels.is_empty() && self.codes.is_empty() {
            return Ok(None);
        }
        let (points, (n_rows, width)) = (Points::new(table), table.shape());
        ensure_input!(
            width == self.kinds.len(),
            "the table has {width} columns, and the screened one had {}; pass the same",
            self.kinds.len()
        );
        let places = Vec::from_iter(self.labels.iter().map(|(column, labels)| {
            let places = labels.iter().map(|&label| key(label)).zip(0u32..);
            (*column, HashMap::<u64, u32>::from_iter(places))
        }));
        let (mut cleaned, step) = (buffer::matrix(n_rows, width)?, rows_per_block(width));
        let blocks = cleaned.as_slice_mut().unwrap_or_default().chunks_mut(step * width);
        context.for_each(blocks.enumerate(), |(block, out): (usize, &mut [F])| {
            points.read_rows(block * step, out);
            for row in out.chunks_exact_mut(width) {
                for code in &self.codes {
                    if row[code.column].wide() == code.value {
                        row[code.column] = F::of(f64::NAN);
                    }
                }
                for (column, places) in &places {
                    let place = places.get(&key(row[*column].wide()));
                    row[*column] = F::of(place.map_or(f64::NAN, |&place| place.into()));
                }
            }
            Ok(())
        })?;
        Ok(Some(cleaned))
    }

    /// The options with which to screen one more column of the same records.
    pub(crate) fn options_for_target(&self, options: &ScreenOptions) -> ScreenOptions {
        let known_codes = self.codes.iter().map(|code| code.value).collect();
        ScreenOptions { known_codes, fixed_codes: Vec::new(), ..options.clone() }
    }
}

/// Equal for equal numbers, since adding 0 turns -0 into 0.
fn key(label: f64) -> u64 {
    (label + 0.0).to_bits()
}

/// A column's different values but its codes, in the order of [`Screening::labels`].
fn labels_of(points: &Points, column: usize, codes: &[Code]) -> Result<Vec<f64>> {
    let mut seen: HashMap<u64, (Reverse<usize>, usize)> = HashMap::new();
    for row in 0..points.n_rows() {
        let value = points.value(row, column);
        if value.is_finite() {
            seen.entry(key(value)).or_insert((Reverse(0), row)).0.0 += 1;
        }
    }
    for code in codes.iter().filter(|code| code.column == column) {
        seen.remove(&key(code.value));
    }
    let mut labels = buffer::collect(seen.into_iter().map(|(label, rank)| (rank, label)))?;
    labels.sort_unstable();
    buffer::collect(labels.into_iter().map(|(_, label)| f64::from_bits(label)))
}

fn marks(columns: &[usize], width: usize) -> Result<Vec<bool>> {
    let mut marks = buffer::filled(false, width)?;
    columns.iter().filter(|&&j| j < width).for_each(|&j| marks[j] = true);
    Ok(marks)
}

fn infer_kinds(
    points: &Points,
    bounds: &Bounds,
    options: &ScreenOptions,
    context: &Context,
) -> Result<Vec<Kind>> {
    let (width, n_rows) = (points.n_columns(), points.n_rows());
    let hints = points.table().names.filter(|names| names.len() == width).map(hints);
    let is_fixed = marks(&options.fixed_kinds, width)?;
    // Two columns of long numbers are more likely the coordinates of a map.
    let is_long = |&j: &usize| {
        SERIAL_SIZES.contains(&bounds.low[j]) && SERIAL_SIZES.contains(&bounds.high[j])
    };
    let long: Vec<usize> =
        (0..width).filter(|&j| points.kind(j) == Kind::Number).filter(is_long).take(2).collect();
    let mut kinds = buffer::collect((0..width).map(|j| points.kind(j)))?;
    for field in
        points.fields().into_iter().filter(|field| field.len() == 1 && !is_fixed[field.start])
    {
        let j = field.start;
        let hint = hints.as_ref().map_or(Hint::Position, |hints| hints[j]);
        let is_named = !matches!(hint, Hint::Time | Hint::Moment | Hint::Position | Hint::Nothing);
        let may_count = matches!(hint, Hint::Identifier | Hint::Key | Hint::Position)
            || (options.is_raw && !matches!(hint, Hint::Time | Hint::Moment));
        let (low, high) = (bounds.low[j], bounds.high[j]);
        kinds[j] = match kinds[j] {
            Kind::Number if width == 1 => Kind::Number,
            Kind::Number if may_count && is_counter(points, j) => Kind::Identifier,
            Kind::Number if may_count && is_shuffled_counter(points, j, (low, high))? => {
                Kind::Identifier
            }
            Kind::Number if is_named || (hint == Hint::Position && long == [j]) => {
                kind_of_numbers(&sorted_column(points, j, context)?, hint)
            }
            Kind::Number
                if hint == Hint::Moment && MOMENTS.contains(&low) && MOMENTS.contains(&high) =>
            {
                Kind::Date
            }
            Kind::Category if high + 1.0 >= SHORTEST_RUN as f64 => {
                let (n_levels, present) =
                    (high as usize + 1, |&i: &usize| !points.value(i, j).is_nan());
                // Counting stops where no rule could tell more cells from fewer.
                let enough = n_levels.saturating_mul(ROWS_PER_KEY);
                kind_of_labels(n_levels, (0..n_rows).filter(present).take(enough).count(), hint)
            }
            kind => kind,
        };
    }
    Ok(kinds)
}

fn is_unique(n_levels: usize, n_cells: usize) -> bool {
    n_levels as f64 >= UNIQUE_SHARE * n_cells as f64
}

/// Whether labels name their rows, or group them.
fn kind_of_labels(n_levels: usize, n_cells: usize, hint: Hint) -> Kind {
    let is_named_so = match hint {
        Hint::Identifier => true,
        Hint::Key => n_levels > MOST_KEYS || n_cells < ROWS_PER_KEY * n_levels,
        Hint::Serial => n_levels as f64 >= NAMED_SHARE * n_cells as f64,
        _ => false,
    };
    match is_unique(n_levels, n_cells) || (is_named_so && n_levels > MOST_GROUPS) {
        true => Kind::Identifier,
        false => Kind::Category,
    }
}

/// Whether a column holds each whole number from its least to its greatest just once.
fn is_shuffled_counter(points: &Points, column: usize, (low, high): (f64, f64)) -> Result<bool> {
    let n_rows = points.n_rows();
    if n_rows < FEWEST_SERIALS || high - low + 1.0 != n_rows as f64 || low.fract() != 0.0 {
        return Ok(false);
    }
    let mut is_seen = buffer::filled(false, n_rows)?;
    Ok((0..n_rows).map(|row| points.value(row, column) - low).all(|place| {
        let mark = is_seen.get_mut(place as usize).filter(|_| place.fract() == 0.0);
        mark.is_some_and(|mark| !std::mem::replace(mark, true))
    }))
}

/// Whether a column starts by counting, and goes on rising: it may skip rows that were deleted.
fn is_counter(points: &Points, column: usize) -> bool {
    let step = |row: usize| points.value(row, column) - points.value(row - 1, column);
    points.n_rows() >= SHORTEST_RUN
        && points.value(0, column).fract() == 0.0
        && (1..SHORTEST_RUN).all(|row| step(row) == 1.0)
        && (SHORTEST_RUN..points.n_rows()).all(|row| step(row) >= 1.0 && step(row).fract() == 0.0)
}

/// The values that are there, in ascending order.
fn sorted_column(points: &Points, column: usize, context: &Context) -> Result<Vec<f64>> {
    let mut values = buffer::zeros::<f64>(points.n_rows())?;
    points.read_column(column, 0, &mut values);
    values.retain(|x| !x.is_nan());
    context.sort_by(&mut values, &f64::total_cmp)?;
    Ok(values)
}

fn kind_of_numbers(sorted: &[f64], hint: Hint) -> Kind {
    let n_cells = sorted.len();
    if n_cells == 0 || sorted.iter().any(|x| x.fract() != 0.0) {
        return Kind::Number;
    }
    let n_levels = sorted.chunk_by(|a, b| a == b).count();
    let (unique, quartile) = (is_unique(n_levels, n_cells), |k: usize| sorted[k * n_cells / 4]);
    let is_serial =
        n_cells >= FEWEST_SERIALS && quartile(3) - quartile(1) < SERIAL_BAND * quartile(2);
    match hint {
        Hint::Identifier | Hint::Key | Hint::Code => kind_of_labels(n_levels, n_cells, hint),
        Hint::Serial if unique && n_cells >= FEWEST_SERIALS => Kind::Identifier,
        Hint::Position if unique && is_serial => Kind::Identifier,
        Hint::Label if !unique && n_levels <= MOST_CLASSES => Kind::Category,
        _ => Kind::Number,
    }
}
