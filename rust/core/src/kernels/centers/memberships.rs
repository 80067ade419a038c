//! The memberships of every row.

use ndarray::{Array2, ArrayView2};

use super::WeightedRows;
use super::nearest::nearest_in_tile;
use super::shares::share_out;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::panels::{Panel, transpose};
use crate::{Context, Float, Result};

impl<F: Float> WeightedRows<'_, F> {
    /// Each row's memberships, which sum to 1, and its nearest centre. `fuzziness` is above 1.
    pub fn memberships(
        &self,
        centers: ArrayView2<f64>,
        fuzziness: f64,
        context: &Context,
    ) -> Result<(Array2<F>, Vec<usize>)> {
        let (n_rows, count, centers) =
            (self.shape().0, centers.nrows(), Panel::from_view(centers)?);
        let (step, context) = self.plan(count, context);
        let (mut memberships, mut labels) =
            (buffer::matrix(n_rows, count)?, buffer::zeros(n_rows)?);
        let flat = memberships.as_slice_mut().unwrap_or_default();
        context.fold(
            blocks(n_rows, step).zip(flat.chunks_mut(step * count).zip(labels.chunks_mut(step))),
            || self.scratch(count),
            |scratch, (stripe, (memberships, labels))| {
                self.for_tiles(stripe, &centers, scratch, &context, |place, tile, _| {
                    let found = nearest_in_tile(&tile.distances).0;
                    share_out(tile, fuzziness, None);
                    let shares = tile.distances.view().columns(0..place.len());
                    transpose(&mut memberships[place.start * count..], count, shares);
                    labels[place].iter_mut().zip(found).for_each(|(to, x)| *to = x.wide() as usize);
                })
            },
        )?;
        Ok((memberships, labels))
    }
}
