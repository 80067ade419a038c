//! Laying the grid along the principal axes, where the columns would not do.

use ndarray::{Array2, Axis, aview1};

use super::columns::{FARTHEST, UnitCube, survey};
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::kernels::linalg::{Eigen, principal_axes, set_product};
use crate::{Context, Result};

/// From this many columns, a grid along correlated ones cuts the data into slivers.
pub(super) const FEWEST_ROTATED: usize = 8;
/// A projection on this many axes keeps any dimension that a grid can measure.
const MOST_AXES: usize = 32;

/// The leading principal axes as rows, unless the columns are few and nearly independent.
pub(super) fn rotation(cube: &UnitCube, context: &Context) -> Result<Option<Array2<f64>>> {
    const LARGEST_EIGENPROBLEM: usize = 192;
    let columns = cube.sample.n_columns();
    if columns < FEWEST_ROTATED {
        return Ok(None);
    }
    let rows = if columns > LARGEST_EIGENPROBLEM { LARGEST_EIGENPROBLEM } else { 1024 };
    let mut block = cube.block(0..rows.min(cube.sample.n_rows()), context)?;
    for mut values in block.rows_mut() {
        values.mapv_inplace(|value| value.clamp(-0.5, 1.5));
        values -= values.mean().unwrap_or_default();
    }
    let Eigen { values, vectors } = principal_axes(block.view(), MOST_AXES, context)?;
    let variances = aview1(&values);
    let correlated = variances.sum().powi(2) < variances.dot(&variances) * columns as f64 / 2.0;
    Ok((correlated || columns > MOST_AXES).then_some(vectors))
}

/// The coordinates with a row per axis, and their extent before it was brought back to 1.
pub(super) fn rotated(
    cube: &UnitCube,
    rotation: &Array2<f64>,
    context: &Context,
) -> Result<(Array2<f64>, f64)> {
    let (rows, columns) = (cube.sample.n_rows(), cube.sample.n_columns());
    let mut axes = buffer::matrix(rotation.nrows(), rows)?;
    let step = rows_per_block(columns).max(64);
    let parts = axes.axis_chunks_iter_mut(Axis(1), step).zip(blocks(rows, step));
    context.for_work(rows * columns).for_each(parts, |(out, rows)| {
        set_product(out, rotation.view(), cube.block(rows, &context.on_one_thread())?.view())
    })?;
    let points = Points::new(axes.t());
    let surveys = survey(&points, &Bounds::of(&points, context)?, context)?;
    let widths = surveys.iter().map(|survey| survey.range.1 - survey.range.0);
    let widest = widths.fold(f64::MIN_POSITIVE, f64::max);
    for (mut axis, survey) in axes.rows_mut().into_iter().zip(surveys) {
        let (low, gain) = (survey.range.0, widest.recip());
        let values = axis.as_slice_mut().unwrap_or_default();
        vectorized!(_ => {
            let (low, gain) = (low, gain);
            for value in values {
                *value = ((*value - low) * gain).clamp(-FARTHEST, FARTHEST);
            }
        });
    }
    Ok((axes, widest))
}
