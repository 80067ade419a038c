//! A first look at a table as it was found: which columns are identifiers or labels, and which
//! values stand for gaps.

use ndarray::Array2;

use super::names::{Hint, hints};
use crate::base::buffer;
use crate::data::bounds::Bounds;
use crate::data::codes::{Code, codes_note, find_codes};
use crate::data::points::Points;
use crate::{Context, Kind, Note, NoteCode, Result, Table};

/// Shorter runs of consecutive numbers, or of different labels, can be chance.
const SHORTEST_RUN: usize = 10;
/// In an identifier at least this share of the cells differ. The rest are second visits and the like.
const UNIQUE_SHARE: f64 = 0.9;
/// A column that is named as a label has at most this many levels.
const MOST_CLASSES: usize = 50;
/// One that is named as an identifier, such as "store_id", is a category if it has at most this many.
const MOST_GROUPS: usize = 20;
/// Serial numbers have six to nine digits, which leaves out seconds since 1970. The middle half of
/// them lie within `SERIAL_BAND` of their size, as amounts do not.
const SERIAL_SIZES: std::ops::Range<f64> = 1e5..1e9;
const SERIAL_BAND: f64 = 0.05;
const FEWEST_SERIALS: usize = 50;

/// The options of [`screen`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ScreenOptions {
    /// Columns whose kind is settled, whatever they look like.
    pub fixed_kinds: Vec<usize>,
    /// Columns in which no codes are sought.
    pub fixed_codes: Vec<usize>,
    /// Values that are gaps in every column of numbers.
    pub missing_values: Vec<f64>,
    /// Whether the codes that are found become gaps. Otherwise a note only names them.
    pub takes_codes: bool,
    /// Whether nobody has picked the columns. Then a row counter is an identifier under any name
    /// but that of a time, and infinity is a gap.
    pub is_raw: bool,
}

impl Default for ScreenOptions {
    fn default() -> Self {
        let (fixed_kinds, fixed_codes, missing_values) = Default::default();
        Self { fixed_kinds, fixed_codes, missing_values, takes_codes: true, is_raw: true }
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
    /// What was taken for what, and how to say otherwise.
    pub notes: Vec<Note>,
}

/// Finds identifiers, labels that are spelt as numbers, and missing-value codes.
///
/// ```
/// use datapith::{Context, Kind, ScreenOptions, ndarray::Array2, screen};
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
    let mut codes = find_codes(&points, &bounds, options.is_raw, context)?;
    codes.retain(|code| !is_fixed[code.column] || code.value.is_infinite());
    codes.retain(|code| !options.missing_values.contains(&code.value));
    let (mut codes, named): (Vec<Code>, Vec<Code>) =
        codes.into_iter().partition(|code| options.takes_codes || code.value.is_infinite());
    notes.extend(codes_note(&points, &codes, true));
    notes.extend(codes_note(&points, &named, false));
    for &value in &options.missing_values {
        for column in (0..width).filter(|&j| kinds[j] == Kind::Number) {
            context.check()?;
            let count = (0..points.n_rows()).filter(|&i| points.value(i, column) == value).count();
            codes.extend((count > 0).then_some(Code { column, value, count }));
        }
    }
    Ok(Screening { kinds, codes, notes })
}

impl Screening {
    /// A copy of the screened table with gaps for its codes, and its labels as 0, 1, 2, ... in
    /// ascending order. `None` if that would change nothing. Use it with `kinds`.
    pub fn cleaned(&self, table: Table, context: &Context) -> Result<Option<Array2<f64>>> {
        let is_label = |&j: &usize| self.kinds[j].is_category() && !table.kind(j).is_category();
        let labels: Vec<usize> = (0..self.kinds.len()).filter(is_label).collect();
        if labels.is_empty() && self.codes.is_empty() {
            return Ok(None);
        }
        let points = Points::new(table);
        let mut values = points.to_array::<f64>(context)?;
        for code in &self.codes {
            context.check()?;
            values
                .column_mut(code.column)
                .mapv_inplace(|x| if x == code.value { f64::NAN } else { x });
        }
        for j in labels {
            let mut levels = sorted_column(&points, j, context)?;
            levels.dedup();
            let code = |x: f64| levels.partition_point(|&level| level < x) as f64;
            values.column_mut(j).mapv_inplace(|x| if x.is_nan() { x } else { code(x) });
        }
        Ok(Some(values))
    }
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
        let is_named = matches!(hint, Hint::Identifier | Hint::Code | Hint::Label);
        let may_count = matches!(hint, Hint::Identifier | Hint::Position)
            || (options.is_raw && hint != Hint::Time);
        kinds[j] = match kinds[j] {
            Kind::Number if width > 1 && may_count && is_counter(points, j) => Kind::Identifier,
            Kind::Number if width > 1 && (is_named || (hint == Hint::Position && long == [j])) => {
                kind_of_numbers(&sorted_column(points, j, context)?, hint)
            }
            Kind::Category if bounds.high[j] + 1.0 >= SHORTEST_RUN as f64 => {
                let (n_levels, present) =
                    (bounds.high[j] as usize + 1, |&i: &usize| !points.value(i, j).is_nan());
                // Counting stops at twice the levels, which settles it.
                let n_cells = (0..n_rows).filter(present).take(n_levels.saturating_mul(2)).count();
                let is_named_so = hint == Hint::Identifier && n_levels > MOST_GROUPS;
                if is_named_so || is_unique(n_levels, n_cells) {
                    Kind::Identifier
                } else {
                    Kind::Category
                }
            }
            kind => kind,
        };
    }
    Ok(kinds)
}

fn is_unique(n_levels: usize, n_cells: usize) -> bool {
    n_levels as f64 >= UNIQUE_SHARE * n_cells as f64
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
        Hint::Identifier if unique || n_levels > MOST_GROUPS => Kind::Identifier,
        Hint::Code if unique => Kind::Identifier,
        Hint::Position if unique && is_serial => Kind::Identifier,
        Hint::Identifier | Hint::Code => Kind::Category,
        Hint::Label if !unique && n_levels <= MOST_CLASSES => Kind::Category,
        _ => Kind::Number,
    }
}
