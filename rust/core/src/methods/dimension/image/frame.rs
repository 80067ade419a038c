//! A ruled frame round a picture, or a plot's axes, which are no part of the shape.

use std::ops::Range;

use crate::kernels::raster::Bits;
use crate::{Context, Result};

/// The picture inside a frame of either tone, or of the shape's tone if it `is_dark` for sure.
pub(super) fn inside_frame(
    light: &Bits,
    is_dark: Option<bool>,
    context: &Context,
) -> Result<Option<Bits>> {
    for ink_is_dark in [true, false] {
        if light.shape[0] > 1 || is_dark.is_some_and(|is_dark| is_dark != ink_is_dark) {
            continue;
        }
        let dark = ink_is_dark.then(|| light.inverted(context)).transpose()?;
        let ink = dark.as_ref().unwrap_or(light);
        if let Some((sides, thickness)) = ruled_box(ink)?
            && is_clear_inside(ink, &sides, thickness, is_dark.is_some(), context)?
        {
            return light.window(sides, context).map(Some);
        }
    }
    Ok(None)
}

/// What lies between the outermost lines that run along half of the picture or more, if those are
/// thin and make a box, and their greatest thickness.
fn ruled_box(ink: &Bits) -> Result<Option<([Range<usize>; 3], usize)>> {
    let [_, height, width] = ink.shape;
    let Some((rows, of_rows)) = between_rules(height, |row| 2 * ink.count_in_row(row) >= width)
    else {
        return Ok(None);
    };
    let unbroken = ink.unbroken_columns(rows.clone())?;
    let Some((columns, of_columns)) = between_rules(width, |column| unbroken[column]) else {
        return Ok(None);
    };
    let is_closed = [rows.start - 1, rows.end]
        .map(|row| ink.count_in_row(row))
        .iter()
        .all(|&count| 10 * count >= 9 * columns.len());
    Ok(is_closed.then_some(([0..1, rows, columns], of_rows.max(of_columns))))
}

/// The lines between the first rule and the last, if they are most of all `len`, and the thicker rule.
fn between_rules(len: usize, is_ruled: impl Fn(usize) -> bool) -> Option<(Range<usize>, usize)> {
    let most_thickness = (len / 20).max(3);
    let from_edge = |line: &dyn Fn(usize) -> usize| {
        let start = (0..len / 4).find(|&depth| is_ruled(line(depth)))?;
        let end =
            (start..len / 3).take(most_thickness + 1).find(|&depth| !is_ruled(line(depth)))?;
        Some((end, end - start))
    };
    let (near, far) = (from_edge(&|depth| depth)?, from_edge(&|depth| len - 1 - depth)?);
    Some((near.0..len - far.0, near.1.max(far.1)))
}

/// Whether a clear margin parts the box from something that it holds. Unless the ink is known to be
/// the shape's, the box could instead be the thin margin of a shape with holes.
fn is_clear_inside(
    ink: &Bits,
    [_, rows, columns]: &[Range<usize>; 3],
    thickness: usize,
    is_shape: bool,
    context: &Context,
) -> Result<bool> {
    let ink_and_area = |inset: usize| {
        let [rows, columns] = [rows, columns].map(|lines| {
            let inset = inset.min((lines.len() - 1) / 2);
            lines.start + inset..lines.end - inset
        });
        let area = rows.len() * columns.len();
        ink.window([0..1, rows, columns], context).map(|inside| (inside.count(), area))
    };
    let (held, area) = ink_and_area(0)?;
    let is_sparse = 7 * held < area;
    let (beyond, inner_area) = ink_and_area(if is_shape || is_sparse { 2 } else { 2 * thickness })?;
    Ok(beyond > 0 && 10 * (held - beyond) < area - inner_area)
}
