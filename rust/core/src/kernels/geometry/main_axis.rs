//! Where rows lie along the direction in which they spread most, for cutting them into compact halves.

use ndarray::{Array1, Axis};

use super::{Space, dot};
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::simd::vectorized;
use crate::{Context, Result};

const SAMPLED: usize = 128;
const POWER_STEPS: usize = 4;

/// Each row's position along a rough first principal axis, from a few power steps on a sample.
pub(crate) fn along_main_axis(space: &Space, context: &Context) -> Result<Vec<f64>> {
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    let context = context.for_work(n_rows * width);
    let sampled = (0..n_rows).step_by(n_rows.div_ceil(SAMPLED));
    let mut sample = space.select_rows(sampled.collect()).to_array::<f64>(&context)?;
    sample -= &(sample.sum_axis(Axis(0)) / sample.nrows() as f64);
    let lengths = sample.rows().into_iter().map(|row| row.dot(&row)).enumerate();
    let farthest = lengths.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(row, _)| row);
    let mut axis = sample.row(farthest).to_owned();
    for _ in 0..POWER_STEPS {
        let mut next = Array1::<f64>::zeros(width);
        sample.rows().into_iter().for_each(|row| next.scaled_add(row.dot(&axis), &row));
        let largest = next.fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most));
        axis = next / largest;
    }
    let (axis, mut positions) = (axis.to_vec(), buffer::zeros(n_rows)?);
    let blocks = space.points().blocks().zip(positions.chunks_mut(rows_per_block(width)));
    context.map(blocks, |staged, (rows, positions)| {
        let values = space.rows(rows, staged)?;
        vectorized!(_ => for (position, row) in positions.iter_mut().zip(values.chunks(width)) {
            *position = dot(row, &axis);
        });
        Ok(())
    })?;
    Ok(positions)
}
