//! The checks that every caller's table goes through.

use super::bounds::Bounds;
use super::points::Points;
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_input;
use crate::base::note::counted;
use crate::{Context, Error, Note, NoteCode, Result, Table};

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
    }
}

/// Finite points, at least one row and one column of them, with their extremes.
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

pub(crate) fn validate<'a>(
    table: Table<'a>,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    table.check_readable()?;
    if let Some(chunked) = table.chunks {
        return chunked.validate(table, nan_policy, notes);
    }
    check_shape(table.shape())?;
    let points = Points::new(table);
    let bounds = Bounds::of(&points, context)?;
    if bounds.finite {
        return Ok(Validated { points, bounds });
    }
    let complete = complete_rows(&points, nan_policy, context)?;
    notes.push(note_omitted(points.n_rows(), complete.len())?);
    let points = points.select_rows(complete);
    Ok(Validated { bounds: Bounds::of(&points, context)?, points })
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
                    column,
                    label: points.label(&[column]),
                    value: values[column],
                });
            }
        }
    }
    Ok(complete)
}

impl Validated<'_> {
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
