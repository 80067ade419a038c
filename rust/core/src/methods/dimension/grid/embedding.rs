//! A sample of the rows, placed in the unit cube so that a grid can be trusted on it.

use ndarray::{Array2, ArrayView1, s};

use super::columns::{UnitCube, note_columns, survey};
use super::rotation::{FEWEST_ROTATED, rotated, rotation};
use crate::base::buffer;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::grid::rounding_steps;
use crate::prepare::Prepared;
use crate::{Context, Note, NoteCode, Result};

/// Rows that are searched for a fine rounding step, in a table without repeats and in one with them.
const SEARCHED_ROWS: [usize; 2] = [1024, 8192];

pub(super) struct Embedding {
    /// A row per axis, in the standard layout. Outliers lie outside [0, 1].
    pub axes: Array2<f64>,
    /// How widely rounding may have moved a row along each axis.
    pub steps: Vec<f64>,
    /// The finest scale that the data's rounding allows.
    pub finest: f64,
    /// The steps along each column from the fewest up, if different rows can coincide.
    pub levels: Vec<f64>,
}

/// `sample` holds distinct rows in random order, within `bounds`.
pub(super) fn embed(
    sample: &Points,
    bounds: &Bounds,
    has_repeats: bool,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Embedding> {
    let mut surveys = survey(sample, bounds, context)?;
    let searched = SEARCHED_ROWS[usize::from(has_repeats)];
    // In more columns rows do not coincide by chance, or else the grid is turned off the steps.
    let steps = if sample.n_columns() < FEWEST_ROTATED {
        rounding_steps(sample, searched, |column| surveys[column].step, context)?
    } else {
        None
    };
    surveys.iter_mut().zip(steps.iter().flatten()).for_each(|(survey, &step)| survey.step = step);
    note_columns(sample, bounds, &surveys, notes);
    let cube = UnitCube::new(sample, &surveys);
    let coarsest_step = cube.steps.iter().copied().fold(0.0, f64::max);
    let finest = ((coarsest_step.recip() - 1.0) / 4.0).max(8.0);
    let Some(rotation) = rotation(&cube, context)? else {
        let rounded = cube.steps.iter().filter(|&&step| steps.is_some() && step > 0.0);
        let mut levels = Vec::from_iter(rounded.map(|step| step.recip()));
        levels.sort_unstable_by(f64::total_cmp);
        let axes = cube.block(0..sample.n_rows(), context)?;
        return Ok(Embedding { axes, steps: cube.steps, finest, levels });
    };
    let message = format!(
        "Laid the grid along the {} leading principal axes, because the {} columns are many or strongly correlated.",
        rotation.nrows(),
        sample.n_columns()
    );
    notes.push(Note::new(NoteCode::Rotated, message));
    let (axes, width) = rotated(&cube, &rotation, context)?;
    let step = |axis: ArrayView1<f64>| {
        let squares = axis.iter().zip(&cube.steps).map(|(share, step)| (share * step).powi(2));
        squares.sum::<f64>().sqrt() / width
    };
    let steps = rotation.rows().into_iter().map(step).collect();
    Ok(Embedding { axes, steps, finest: (finest * width).max(8.0), levels: Vec::new() })
}

impl Embedding {
    /// At most `rows` of the rows, which are a random sample of them.
    pub fn first(&self, rows: usize) -> Points<'_> {
        Points::new(self.axes.t().slice_move(s![..rows.min(self.axes.ncols()), ..]))
    }

    /// Keeps one of each set of rows that differ by round-off alone. Returns whether any left.
    pub fn merge_copies(&mut self, notes: &mut Vec<Note>, context: &Context) -> Result<bool> {
        let space = Space::of_coordinates(Points::new(self.axes.t()), Metric::Euclidean);
        let spreads = vec![1.0; self.axes.nrows()];
        let unit_cube = Prepared { space, steps: Vec::new(), spreads, merged: Vec::new() };
        let (Prepared { space: merged, .. }, repeats) = unit_cube.merge_copies(context)?;
        notes.extend(repeats.notes());
        if merged.n_rows() == self.axes.ncols() {
            return Ok(false);
        }
        let mut axes = buffer::matrix(self.axes.nrows(), merged.n_rows())?;
        let out = axes.as_slice_mut().unwrap_or_default();
        merged.points().read_columns(0..merged.n_rows(), merged.n_rows(), out);
        self.axes = axes;
        Ok(true)
    }
}
