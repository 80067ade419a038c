//! The checks that every caller's table goes through.

use super::bounds::Bounds;
use super::codes::{codes_note, find_codes, is_customary};
use super::gaps::count_gaps;
use super::points::Points;
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::{Context, Error, Kind, Note, NoteCode, Result, Table};

/// Row positions are stored in 32 bits, with one bit to spare.
pub(crate) const MAX_ROWS: usize = i32::MAX as usize;
pub(crate) const MAX_COLUMNS: usize = 1 << 22;

choice! {
    /// What to do about rows that hold NaN. Infinity is always an error.
    pub enum NanPolicy for "nan_policy" {
        /// Fail, naming the first such cell.
        Raise = "raise",
        /// Leave those rows out, with a note.
        Omit = "omit",
        /// Keep every row, and work with the cells that are there.
        Use = "use",
    }
}

/// Points, at least one row and one column of them, with their extremes. They are finite, but for
/// the gaps that [`validate_mixed`] may keep, and then `bounds.finite` is false.
#[derive(Debug, Clone)]
pub(crate) struct Validated<'a> {
    pub points: Points<'a>,
    pub bounds: Bounds,
}

/// Refuses a shape that is empty or past the limits.
pub(crate) fn check_shape((rows, columns): (usize, usize)) -> Result<()> {
    ensure_input!(
        rows > 0 && columns > 0,
        "the table is empty ({rows} rows, {columns} columns); pass one row per sample"
    );
    ensure_input!(
        rows <= MAX_ROWS,
        "the table has {rows} rows and the limit is {MAX_ROWS}; pass a sample of them"
    );
    ensure_input!(
        columns <= MAX_COLUMNS,
        "the table has {columns} columns and the limit is {MAX_COLUMNS}; rows are samples, so it may need transposing"
    );
    Ok(())
}

/// For a method that takes every column for numbers, and needs complete rows.
pub(crate) fn validate<'a>(
    table: Table<'a>,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    table.check_readable()?;
    validate_for_passes(table, nan_policy, notes, context)
}

/// The same for a method that reaches the rows through passes and samples, so they may be in chunks.
pub(crate) fn validate_for_passes<'a>(
    table: Table<'a>,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    let data = validate_cells(Points::new(table), nan_policy, notes, context)?;
    ensure_option!(
        data.bounds.finite,
        "nan_policy",
        "cannot be \"use\" here, since this method needs complete rows; fill in the gaps, or leave \
         out their rows with nan_policy=\"omit\""
    );
    notes.extend(name_codes(&data, context)?);
    Ok(data)
}

/// For a method that knows kinds and gaps. It skips identifiers, text and nearly empty columns.
/// The points may be in chunks.
pub(crate) fn validate_mixed<'a>(
    table: Table<'a>,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    let mut points = Points::new(table);
    let (usable, others): (Vec<usize>, Vec<usize>) =
        (0..points.n_columns()).partition(|&j| points.kind(j).is_usable());
    if !others.is_empty() {
        notes.extend(unusable_notes(&points));
        ensure_input!(
            !usable.is_empty(),
            "no column is left to analyse, since all are identifiers or free text ({}); \
             say with kinds which are numbers or categories",
            points.label(&others)
        );
        points = points.select_columns(usable);
    }
    let data = validate_cells(points, nan_policy, notes, context)?;
    data.check_levels()?;
    notes.extend(name_codes(&data, context)?);
    if data.bounds.finite { Ok(data) } else { data.without_empty_columns(notes, context) }
}

/// Applies the policy to some columns of a table, and keeps all of those columns.
pub(crate) fn validate_cells<'a>(
    points: Points<'a>,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    let table = points.table();
    table.check_columns()?;
    if let Some(chunked) = table.chunks() {
        return chunked.validate(points, nan_policy, notes);
    }
    check_shape(table.shape())?;
    let bounds = Bounds::of(&points, context)?;
    if bounds.finite || (nan_policy == NanPolicy::Use && !bounds.has_infinity()) {
        return Ok(Validated { points, bounds });
    }
    let complete = complete_rows(&points, nan_policy, context)?;
    notes.push(note_omitted(points.n_rows(), complete.len())?);
    let points = points.select_rows(complete);
    Ok(Validated { bounds: Bounds::of(&points, context)?, points })
}

/// Points out a customary missing-value code. It costs nothing unless a column ends in one.
fn name_codes(Validated { points, bounds }: &Validated, context: &Context) -> Result<Option<Note>> {
    let may_hold = || bounds.low.iter().chain(&bounds.high).any(|&x| is_customary(x));
    if points.table().is_screened || !points.fits_here() || points.is_sparse() || !may_hold() {
        return Ok(None);
    }
    let points = &points.take_all(context)?;
    Ok(codes_note(points, &find_codes(points, bounds, false, &[], context)?, false))
}

fn unusable_notes(points: &Points) -> impl Iterator<Item = Note> {
    let reasons = [
        (
            Kind::Identifier,
            NoteCode::IdentifierColumns,
            "an identifier or row counter measures nothing",
        ),
        (Kind::Text, NoteCode::TextColumns, "free text is not analysed"),
    ];
    reasons.into_iter().filter_map(|(kind, code, why)| {
        let columns: Vec<usize> =
            (0..points.n_columns()).filter(|&j| points.kind(j) == kind).collect();
        let message =
            format!("Left out {}: {why}; pass kinds to say otherwise.", points.label(&columns));
        (!columns.is_empty()).then(|| Note::new(code, message))
    })
}

/// Whether under one cell in 40 has a value.
pub(crate) fn is_nearly_empty(n_missing: usize, n_rows: usize) -> bool {
    n_rows - n_missing < n_rows.div_ceil(40)
}

pub(super) fn note_omitted(rows: usize, complete: usize) -> Result<Note> {
    ensure_input!(
        complete > 0,
        "every row has a missing value; drop the columns that are mostly empty"
    );
    let omitted = counted(rows - complete, "row");
    Ok(Note::new(
        NoteCode::Missing,
        format!("Left out {omitted} with missing values; fill them in to keep them."),
    ))
}

/// The rows without NaN. Runs in order, so that the cell named in an error is the first.
pub(super) fn complete_rows(
    points: &Points,
    nan_policy: NanPolicy,
    context: &Context,
) -> Result<Vec<usize>> {
    let (mut complete, mut staged) = (buffer::with_capacity(points.n_rows())?, Vec::<f64>::new());
    let refused = |x: &f64| x.is_infinite() || (x.is_nan() && nan_policy == NanPolicy::Raise);
    for rows in points.blocks() {
        context.check()?;
        let block = points.rows(rows.clone(), &mut staged)?;
        for (row, values) in rows.zip(block.chunks_exact(points.n_columns())) {
            if values.iter().all(|x| x.is_finite()) {
                complete.push(row);
            } else if let Some(column) = values.iter().position(refused) {
                return Err(Error::NonFinite {
                    row,
                    column: points.original_column(column),
                    label: points.label(&[column]),
                    value: values[column],
                });
            }
        }
    }
    Ok(complete)
}

impl Validated<'_> {
    /// The number of gaps in each column.
    pub fn gaps(&self, context: &Context) -> Result<Vec<usize>> {
        match self.bounds.finite {
            true => buffer::zeros(self.points.n_columns()),
            false => count_gaps(&self.points, context),
        }
    }

    /// Methods keep a slot for each code, so codes may not run far past the number of rows.
    fn check_levels(&self) -> Result<()> {
        let most = self.points.table().shape().0.max(1 << 16) as f64;
        for j in (0..self.points.n_columns()).filter(|&j| self.points.kind(j).is_category()) {
            let (low, high) = (self.bounds.low[j], self.bounds.high[j]);
            ensure_input!(
                low > high || (low >= 0.0 && high <= most && low.fract() + high.fract() == 0.0),
                "{} is a category, but runs from {low} to {high}; code its levels as 0, 1, 2, ...",
                self.points.label(&[j])
            );
        }
        Ok(())
    }

    fn without_empty_columns(self, notes: &mut Vec<Note>, context: &Context) -> Result<Self> {
        let gaps = self.gaps(context)?;
        let (empty, filled): (Vec<usize>, Vec<usize>) =
            (0..gaps.len()).partition(|&j| is_nearly_empty(gaps[j], self.points.n_rows()));
        if empty.is_empty() {
            return Ok(self);
        }
        let label = self.points.label(&empty);
        ensure_input!(
            !filled.is_empty(),
            "no column is left to analyse, since nearly every value is missing in {label}; \
             pass the rows that have values"
        );
        let message = format!("Left out {label}: nearly every value is missing.");
        notes.push(Note::new(NoteCode::SparseColumns, message));
        let finite = filled.iter().all(|&j| gaps[j] == 0);
        let bounds = Bounds { finite, ..self.bounds.select(&filled) };
        Ok(Self { bounds, points: self.points.select_columns(filled) })
    }

    /// Leaves out the columns that hold one value, with a note. None may be left.
    pub fn without_constant_columns(self, notes: &mut Vec<Note>) -> Self {
        let (varying, constant): (Vec<usize>, Vec<usize>) =
            (0..self.points.n_columns()).partition(|&j| self.bounds.low[j] < self.bounds.high[j]);
        if constant.is_empty() {
            return self;
        }
        let label = self.points.label(&constant);
        notes.push(Note::new(
            NoteCode::ConstantColumns,
            format!("Skipped {label}: a constant column carries no information."),
        ));
        Self { bounds: self.bounds.select(&varying), points: self.points.select_columns(varying) }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_first_bad_cell_is_named_and_nan_rows_can_be_omitted() {
        let x = array![[1.0, 2.0], [9.0, f64::NAN], [f64::NAN, 0.0], [3.0, -1.0]];
        let (context, mut notes) = (Context::new(), Vec::new());
        let error = validate((&x).into(), NanPolicy::Raise, &mut notes, &context).unwrap_err();
        assert!(matches!(error, Error::NonFinite { row: 1, column: 1, .. }));
        let kept = validate((&x).into(), NanPolicy::Omit, &mut notes, &context).unwrap();
        assert_eq!((kept.bounds.low, kept.bounds.high), (vec![1.0, -1.0], vec![3.0, 2.0]));
        assert_eq!((kept.points.original_row(1), notes[0].code), (3, NoteCode::Missing));
    }
}
