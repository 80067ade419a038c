//! Bounds that the caller gave for a grid, and the rows inside them.

use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::data::bounds::Bounds;
use crate::data::chunks::Wire;
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::kernels::grid::Frame;
use crate::{Context, Error, Note, NoteCode, Result};

/// One (low, high) pair per column, or one for all of them.
pub(crate) fn checked_bounds(
    option: &'static str,
    pairs: &[(f64, f64)],
    columns: usize,
) -> Result<Bounds> {
    let count = pairs.len();
    ensure_option!(
        count == columns || count == 1,
        option,
        "must have one (low, high) pair for each of the {columns} columns, not {count}"
    );
    for (column, (low, high)) in pairs.iter().enumerate() {
        ensure_option!(
            low < high && low.is_finite() && high.is_finite(),
            option,
            "must be finite with low < high, but column {column} has ({low}, {high})"
        );
    }
    let (low, high) = pairs.iter().copied().cycle().take(columns).unzip();
    Ok(Bounds { low, high, finite: true })
}

/// The rows inside the frame, give or take round-off. Those outside are noted.
pub(crate) fn rows_inside<'a>(
    data: Validated<'a>,
    frame: &Frame,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    let covers = |values: &[f64]| frame.covers(values);
    if covers(&data.bounds.low) && covers(&data.bounds.high) {
        return Ok(data);
    }
    keep_rows(&data.points, (&covers, &|| frame.to_bytes()), notes, context)
}

/// Whether a window holds a row, and the same window as bytes: its frame, then its region if any.
pub(crate) type Fence<'f> = (&'f (dyn Fn(&[f64]) -> bool + Sync), &'f dyn Fn() -> Result<Vec<u8>>);

/// The rows inside a fence, with a note if some are left out. There must be one.
pub(crate) fn keep_rows<'a>(
    points: &Points<'a>,
    (contains, as_bytes): Fence,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    let inside = if points.is_chunked() {
        points.in_window(as_bytes()?, context)?
    } else {
        let points = rows_where(points, contains, context)?;
        Some(Validated { bounds: Bounds::of(&points, context)?, points })
    };
    let inside = inside.filter(|inside| inside.points.n_rows() > 0).ok_or_else(|| {
        Error::InvalidInput("no row lies inside the window or bounds; check their units and the order of their columns".into())
    })?;
    if inside.points.n_rows() < points.n_rows() {
        let outside = counted(points.n_rows() - inside.points.n_rows(), "row");
        notes.push(Note::new(
            NoteCode::OutsideWindow,
            format!(
                "Left out {outside} outside the window or bounds; widen them to keep every row."
            ),
        ));
    }
    Ok(inside)
}

pub(crate) fn rows_where<'a>(
    points: &Points<'a>,
    contains: &(dyn Fn(&[f64]) -> bool + Sync),
    context: &Context,
) -> Result<Points<'a>> {
    let parts = context.map(points.blocks(), |staged, rows| {
        let values = points.rows(rows.clone(), staged)?.chunks_exact(points.n_columns());
        buffer::collect(rows.zip(values).filter(|(_, values)| contains(values)).map(|(row, _)| row))
    })?;
    let inside = buffer::collect(parts.into_iter().flatten())?;
    Ok(if inside.len() == points.n_rows() { points.clone() } else { points.select_rows(inside) })
}
