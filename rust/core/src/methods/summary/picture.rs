//! Tells a table that is really one black-and-white picture.

use std::ops::RangeInclusive;

use crate::data::points::Points;
use crate::{Note, NoteCode, Table};

const SIDES: RangeInclusive<usize> = 32..=8192;
/// Pairs of adjacent rows that are looked at.
const PROBED_ROWS: usize = 128;
/// In a picture, adjacent cells differ at most this share of the times that shuffled ones would.
const PATCHINESS: f64 = 0.25;

/// A note if there are just two values, in patches both across and down.
pub(super) fn note(table: Table) -> Option<Note> {
    let (points, (n_rows, width)) = (Points::new(table), table.shape());
    if table.chunks().is_some() || !SIDES.contains(&n_rows) || !SIDES.contains(&width) {
        return None;
    }
    let (paper, mut ink) = (points.value(0, 0), None);
    let (mut n_cells, mut n_inked, mut across, mut down) = (0.0, 0.0, 0.0, 0.0);
    for row in (1..n_rows).step_by(n_rows.div_ceil(PROBED_ROWS)) {
        for column in 1..width {
            let value = points.value(row, column);
            if value != paper && *ink.get_or_insert(value) != value {
                return None;
            }
            n_cells += 1.0;
            n_inked += f64::from(value != paper);
            across += f64::from(value != points.value(row, column - 1));
            down += f64::from(value != points.value(row - 1, column));
        }
    }
    let by_chance = 2.0 * n_inked * (1.0 - n_inked / n_cells);
    let message = "The cells look like the pixels of one black-and-white picture, but each row was \
                   taken for a sample; for the dimension of the shape, use image_dimension.";
    (f64::max(across, down) < PATCHINESS * by_chance).then(|| Note::new(NoteCode::Picture, message))
}
