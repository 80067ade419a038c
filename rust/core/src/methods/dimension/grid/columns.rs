//! Each column's range and rounding, and the map of a sample into the unit cube.

use std::ops::Range;

use ndarray::Array2;

use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::kernels::grid::Axis;
use crate::kernels::rows::{ColumnSurvey, survey_columns};
use crate::{Context, Note, NoteCode, Result};

/// Outliers are drawn in to here, where they still have digits to wrap round the grid with.
pub(super) const FARTHEST: f64 = 5e5;

/// `sample` is in random order, and lies within `bounds`.
pub(super) fn survey(
    sample: &Points,
    bounds: &Bounds,
    context: &Context,
) -> Result<Vec<ColumnSurvey>> {
    const FIRST_ROWS: usize = 384;
    let first = |rows: usize| sample.select_rows((0..rows).collect());
    let most = ((1 << 18) / sample.n_columns()).clamp(1024, 8192).min(sample.n_rows());
    let few = FIRST_ROWS.min(most);
    let mut surveys = survey_columns(&first(few), context)?;
    let mut unsettled = Vec::new();
    for (column, survey) in surveys.iter_mut().enumerate() {
        // More rows tell more only of a column whose ties show that they would fill its steps.
        let ties = few - survey.levels;
        if few < most && 4 * most * ties >= few * few {
            if survey.fine_step > 0.0 && !survey.is_discrete() {
                survey.step = survey.fine_step;
            } else {
                unsettled.push(column);
            }
        }
    }
    if !unsettled.is_empty() {
        let again = survey_columns(&first(most).select_columns(unsettled.clone()), context)?;
        unsettled.into_iter().zip(again).for_each(|(column, survey)| surveys[column] = survey);
    }
    for (survey, (&low, &high)) in surveys.iter_mut().zip(bounds.low.iter().zip(&bounds.high)) {
        if low >= survey.fences.0 {
            survey.range.0 = low;
        }
        if high <= survey.fences.1 {
            survey.range.1 = high;
        }
    }
    Ok(surveys)
}

pub(super) fn note_columns(
    sample: &Points,
    bounds: &Bounds,
    surveys: &[ColumnSurvey],
    notes: &mut Vec<Note>,
) {
    let mut note = |code,
                    applies: &dyn Fn(usize, &ColumnSurvey) -> bool,
                    message: &dyn Fn(String) -> String| {
        let columns: Vec<usize> = (0..surveys.len()).filter(|&j| applies(j, &surveys[j])).collect();
        if !columns.is_empty() {
            notes.push(Note::new(code, message(sample.label(&columns))));
        }
    };
    note(
        NoteCode::Outliers,
        &|j, survey| bounds.low[j] < survey.fences.0 || bounds.high[j] > survey.fences.1,
        &|label| {
            format!(
                "Set the grid's range without the far values in {label}; check them if they may be errors."
            )
        },
    );
    note(NoteCode::DiscreteColumns, &|_, survey| survey.is_discrete(), &|label| {
        format!(
            "There are only a few different values in {label}: such categories add no dimension."
        )
    });
    note(NoteCode::Quantised, &|_, survey| survey.step > 0.0, &|label| {
        format!("The values in {label} are rounded, so the scales stop above their rounding step.")
    });
}

/// The sample with each column's range, outliers apart, mapped to [0, 1].
pub(super) struct UnitCube<'a> {
    pub sample: &'a Points<'a>,
    axes: Vec<Axis>,
    /// Each column's rounding step there, or 0. A rounded value lies in the middle of its step.
    pub steps: Vec<f64>,
}

impl<'a> UnitCube<'a> {
    pub fn new(sample: &'a Points<'a>, surveys: &[ColumnSurvey]) -> Self {
        let place = |&ColumnSurvey { range: (low, high), step, .. }: &ColumnSurvey| {
            let axis = Axis::new(low, high);
            let step = if step > 0.0 { axis.share(low + step).min(1.0) } else { 0.0 };
            (axis, step / (1.0 + step))
        };
        let (axes, steps) = surveys.iter().map(place).unzip();
        Self { sample, axes, steps }
    }

    /// A row per column.
    pub fn block(&self, rows: Range<usize>, context: &Context) -> Result<Array2<f64>> {
        // Rows that lie in one piece stay in the cache while one column after another is read.
        let strip = if self.sample.is_column_major() { 4096 } else { 256 };
        let mut block = buffer::matrix(self.axes.len(), rows.len())?;
        let context = context.for_work(2 * block.len());
        let strips = block.axis_chunks_iter_mut(ndarray::Axis(1), strip).zip(rows.step_by(strip));
        context.for_each(strips, |(mut strip, first_row)| {
            let columns = strip.rows_mut().into_iter().zip(self.axes.iter().zip(&self.steps));
            for (column, (out, (&axis, &step))) in columns.enumerate() {
                let out = out.into_slice().unwrap_or_default();
                self.sample.read_column(column, first_row, out);
                vectorized!(_ => {
                    let (axis, step) = (axis, step);
                    for value in out {
                        let place = axis.share(*value) * (1.0 - step) + step / 2.0;
                        *value = place.clamp(-FARTHEST, FARTHEST);
                    }
                });
            }
            Ok(())
        })?;
        Ok(block)
    }
}
