//! The principal variances of many patches, eight at a time.

use ndarray::Array2;

use super::patch::Patch;
use super::space::Space;
use crate::base::buffer;
use crate::kernels::linalg::{EigenBatch, LANES};
use crate::{Context, Result};

/// For each patch, the shares of its variance along its principal axes, from the largest down, and
/// the log of that variance.
/// `rows_of` lists the `size` rows of a patch. Rows are folded if they have over `most_columns`.
pub(crate) fn patch_spectra(
    space: &Space,
    (n_patches, size): (usize, usize),
    rows_of: &(dyn Fn(usize, &mut [usize]) + Sync),
    most_columns: usize,
    context: &Context,
) -> Result<(Array2<f64>, Vec<f64>)> {
    let new_state =
        || Ok((Patch::new(space, most_columns)?, buffer::zeros(size)?, EigenBatch::default()));
    let side = Patch::new(space, most_columns)?.side(size);
    let mut spectra = buffer::matrix(n_patches, side)?;
    let mut log_variances = buffer::zeros(n_patches)?;
    let stage = context.stage("finding principal axes", n_patches);
    let batches = spectra.as_slice_mut().unwrap_or_default().chunks_mut(LANES * side);
    let batches = batches.zip(log_variances.chunks_mut(LANES)).enumerate();
    let work = n_patches.saturating_mul(size).saturating_mul(space.n_columns());
    context.for_work(work).fold(
        batches,
        new_state,
        |(patch, rows, matrices), (batch, (out, logs))| {
            let count = logs.len();
            matrices.reset(count, side)?;
            for (lane, log) in logs.iter_mut().enumerate() {
                rows_of(batch * LANES + lane, rows);
                let (matrix, trace, log_variance) = patch.centred(rows, context)?;
                matrices.set(lane, matrix, if trace > 0.0 { 1.0 / trace } else { 0.0 }, context)?;
                *log = log_variance;
            }
            let values = matrices.eigenvalues(context)?;
            for (lane, spectrum) in out.chunks_mut(side).enumerate() {
                spectrum
                    .iter_mut()
                    .zip(values)
                    .for_each(|(to, value)| *to = value.0[lane].max(0.0));
            }
            stage.advance(count)
        },
    )?;
    Ok((spectra, log_variances))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::data::points::Points;
    use crate::kernels::geometry::Metric;

    #[test]
    fn coordinates_and_distances_give_the_variances_of_a_cross() {
        let x = array![[2.0, 0.0, 7.0], [-2.0, 0.0, 7.0], [0.0, 1.0, 7.0], [0.0, -1.0, 7.0f64]];
        let wide = Array2::from_shape_fn((4, 27), |(i, j)| x[(i, j % 3)]);
        let apart = |(i, j)| (&x.row(i) - &x.row(j)).pow2().sum().sqrt();
        let distances = Array2::from_shape_fn((4, 4), apart);
        let euclidean = Metric::Euclidean;
        for (table, metric) in
            [(&x, euclidean), (&wide, euclidean), (&distances, Metric::Precomputed)]
        {
            let space = Space::of_coordinates(Points::new(table), metric);
            let all = |_, rows: &mut [usize]| rows.copy_from_slice(&[0, 1, 2, 3]);
            let (spectra, logs) = patch_spectra(&space, (9, 4), &all, 99, &Context::new()).unwrap();
            let shares = spectra.row(8).mapv(|share| (share * 1e9).round()).to_vec();
            assert_eq!(shares[..3], [8e8, 2e8, 0.0]);
            let copies = if table.ncols() == 27 { 9.0 } else { 1.0 };
            assert!((logs[8].exp() / copies - 2.5).abs() < 1e-9);
        }
    }
}
