//! A sample of the rows, placed in the unit cube so that a grid can be trusted on it.

use ndarray::{Array1, Array2, ArrayView2, Axis as Along, s};
use rand::RngExt;

use super::probe::{Probe, probe};
use crate::base::bounds::Bounds;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::points::Points;
use crate::base::random::seeded;
use crate::kernels::geometry::{Metric, Prepared, Space};
use crate::kernels::grid::Axis;
use crate::kernels::linalg::{set_product, symmetric_eigen};
use crate::kernels::rows::{ColumnSurvey, survey_columns};
use crate::{Context, Note, Result};

/// From this many columns, a grid along correlated ones cuts the data into slivers.
const FEWEST_ROTATED: usize = 8;
/// A projection on this many axes keeps any dimension that a grid can measure.
const MOST_AXES: usize = 32;
/// Outliers are drawn in to here, where they still have digits to wrap round the grid with.
const FARTHEST: f64 = 1e6;

pub(super) struct Embedding {
    /// A row per axis. Outliers lie outside [0, 1].
    pub axes: Array2<f64>,
    /// The finest scale that the data's rounding allows.
    pub finest: f64,
    pub probe: Option<Probe>,
}

/// `sample` holds distinct rows in random order.
pub(super) fn embed(
    sample: &Points,
    random_state: u64,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Embedding> {
    let columns = sample.n_columns();
    let surveys = survey(sample, context)?;
    note_columns(sample, &surveys, notes, context)?;
    let levels = |survey: &ColumnSurvey| {
        Axis::new(survey.range.0, survey.range.1).share(survey.range.0 + survey.step).recip()
    };
    let fewest_levels =
        surveys.iter().filter(|survey| survey.step > 0.0).map(levels).fold(f64::INFINITY, f64::min);
    let finest = (fewest_levels / 4.0).max(8.0);
    let mut cube = UnitCube { sample, surveys, dither: None };
    let rotation = if columns >= FEWEST_ROTATED { principal_axes(&cube)? } else { None };
    if let Some(rotation) = &rotation {
        let message = format!(
            "Laid the grid along the {} leading principal axes, because the {columns} columns are many or strongly correlated.",
            rotation.nrows()
        );
        notes.push(Note::new("rotated", message));
    }

    let (mut axes, mut width) = cube.axes(rotation.as_ref(), context)?;
    let distinct = without_near_copies(&axes, notes, context)?;
    let probe = probe(Points::new(axes.t()).select_rows(distinct.clone()), context)?;
    if fewest_levels.is_finite() && !probe.is_some_and(|probe| probe.evenly_spaced) {
        cube.dither = Some(random_state);
        drop(axes);
        (axes, width) = cube.axes(rotation.as_ref(), context)?;
    }
    for mut axis in axes.rows_mut() {
        distinct.iter().enumerate().for_each(|(kept, &row)| axis[kept] = axis[row]);
    }
    axes.slice_collapse(s![.., ..distinct.len()]);
    Ok(Embedding { axes, finest: (finest * width).max(8.0), probe })
}

fn without_near_copies(
    axes: &Array2<f64>,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Vec<usize>> {
    let space = Space::of_coordinates(Points::new(axes.t()), Metric::Euclidean);
    let unit_cube =
        Prepared { space, steps: Vec::new(), spreads: vec![1.0; axes.nrows()], merged: Vec::new() };
    let merged = unit_cube.merge_copies(notes, context)?.space;
    buffer::collect((0..merged.n_rows()).map(|row| merged.points().original_row(row)))
}

fn survey(points: &Points, context: &Context) -> Result<Vec<ColumnSurvey>> {
    let rows = ((1 << 18) / points.n_columns()).clamp(1024, 8192).min(points.n_rows());
    survey_columns(&points.select_rows((0..rows).collect()), context)
}

fn note_columns(
    sample: &Points,
    surveys: &[ColumnSurvey],
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<()> {
    let bounds = Bounds::of(sample, context)?;
    let mut note = |code,
                    applies: &dyn Fn(usize, &ColumnSurvey) -> bool,
                    message: &dyn Fn(String) -> String| {
        let columns: Vec<usize> = (0..surveys.len()).filter(|&j| applies(j, &surveys[j])).collect();
        if !columns.is_empty() {
            notes.push(Note::new(code, message(sample.label(&columns))));
        }
    };
    note(
        "outliers",
        &|j, survey| bounds.low[j] < survey.fences.0 || bounds.high[j] > survey.fences.1,
        &|label| {
            format!(
                "Set the grid's range without the far values in {label}; check them if they may be errors."
            )
        },
    );
    note("discrete_columns", &|_, survey| survey.is_discrete(), &|label| {
        format!(
            "There are only a few different values in {label}: such categories add no dimension."
        )
    });
    note("quantised", &|_, survey| survey.step > 0.0, &|label| {
        format!("The values in {label} are rounded, so the scales stop above their rounding step.")
    });
    Ok(())
}

/// The sample with each column's range, outliers apart, mapped to [0, 1].
struct UnitCube<'a> {
    sample: &'a Points<'a>,
    surveys: Vec<ColumnSurvey>,
    /// Seeds the spreading of each rounded value over its step, so that no scale beats against the steps.
    dither: Option<u64>,
}

impl UnitCube<'_> {
    /// The coordinates with a row per axis, and their extent before it was brought back to 1.
    fn axes(
        &self,
        rotation: Option<&Array2<f64>>,
        context: &Context,
    ) -> Result<(Array2<f64>, f64)> {
        let rows = self.sample.n_rows();
        let Some(rotation) = rotation else {
            return Ok((self.block(0..rows)?, 1.0));
        };
        let mut axes = buffer::matrix(rotation.nrows(), rows)?;
        let step = 8 * rows_per_block(self.sample.n_columns());
        let parts = axes.axis_chunks_iter_mut(Along(1), step).zip(blocks(rows, step));
        context.for_each(parts, |(out, rows)| {
            set_product(out, rotation.view(), self.block(rows)?.view())
        })?;
        let ranges: Vec<_> =
            survey(&Points::new(axes.t()), context)?.iter().map(|survey| survey.range).collect();
        let widest = ranges.iter().map(|(low, high)| high - low).fold(f64::MIN_POSITIVE, f64::max);
        for (mut axis, (low, _)) in axes.rows_mut().into_iter().zip(ranges) {
            axis.mapv_inplace(|value| ((value - low) / widest).clamp(-FARTHEST, FARTHEST));
        }
        Ok((axes, widest))
    }

    fn read(&self, column: usize, first_row: usize, out: &mut [f64]) {
        let ColumnSurvey { range: (low, high), step, .. } = self.surveys[column];
        let axis = Axis::new(low, high);
        let step = if step > 0.0 { axis.share(low + step).min(1.0) } else { 0.0 };
        self.sample.read_column(column, first_row, out);
        let stream = ((first_row as u64) << 32) + column as u64;
        let mut random = self.dither.filter(|_| step > 0.0).map(|seed| seeded(seed, stream));
        for value in out {
            let dither = step * random.as_mut().map_or(0.5, |random| random.random());
            let share = if low < high { axis.share(*value) } else { 0.0 };
            *value = ((share + dither) / (1.0 + step)).clamp(-FARTHEST, FARTHEST);
        }
    }

    /// A row per column.
    fn block(&self, rows: std::ops::Range<usize>) -> Result<Array2<f64>> {
        let mut block = buffer::matrix(self.sample.n_columns(), rows.len())?;
        for (column, mut out) in block.rows_mut().into_iter().enumerate() {
            self.read(column, rows.start, out.as_slice_mut().unwrap_or_default());
        }
        Ok(block)
    }
}

/// The leading principal axes as rows, unless the columns are few and nearly independent.
fn principal_axes(cube: &UnitCube) -> Result<Option<Array2<f64>>> {
    const LARGEST_EIGENPROBLEM: usize = 192;
    let columns = cube.sample.n_columns();
    let rows = if columns > LARGEST_EIGENPROBLEM { LARGEST_EIGENPROBLEM } else { 4096 };
    let mut block = cube.block(0..rows.min(cube.sample.n_rows()))?;
    for mut values in block.rows_mut() {
        values.mapv_inplace(|value| value.clamp(-0.5, 1.5));
        values -= values.mean().unwrap_or_default();
    }
    // A wide block has the same spectrum from its other, smaller side.
    let from_rows = columns > block.ncols();
    let side = if from_rows { block.t() } else { block.view() };
    let eigen = symmetric_eigen(product(side, side.t())?.view())?;
    let variances = Array1::from(eigen.values);
    let correlated = variances.sum().powi(2) < variances.dot(&variances) * columns as f64 / 2.0;
    if !correlated && columns <= MOST_AXES {
        return Ok(None);
    }
    let kept = variances
        .iter()
        .take(MOST_AXES)
        .filter(|&&variance| variance > 1e-12 * variances[0])
        .count();
    let vectors = eigen.vectors.slice(s![..kept.max(1), ..]);
    if !from_rows {
        return Ok(Some(vectors.to_owned()));
    }
    let mut axes = product(vectors, block.t())?;
    for (mut axis, variance) in axes.rows_mut().into_iter().zip(variances) {
        axis /= variance.max(f64::MIN_POSITIVE).sqrt();
    }
    Ok(Some(axes))
}

fn product(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut out = buffer::matrix(left.nrows(), right.ncols())?;
    set_product(out.view_mut(), left, right)?;
    Ok(out)
}
