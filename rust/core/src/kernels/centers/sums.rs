//! One pass of fuzzy c-means or k-means over the rows.

use ndarray::ArrayView2;

use super::nearest::nearest_in_tile;
use super::rows::Tile;
use super::shares::{Tally, share_out};
use super::{CRISP, WeightedRows};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::{Panel, Strided, Write, multiply};
use crate::{Context, Float, Result};

/// Weighted sums over rows, with `u` a membership, `f` the fuzziness and `d` a distance.
/// Those of row chunks merge.
#[derive(Debug)]
pub(crate) struct CenterSums {
    /// `Σ u^f·x`, a row per centre.
    pub moments: Panel<f64>,
    /// `Σ u^f`, per centre.
    pub mass: Vec<f64>,
    /// `Σ u^f·d²`.
    pub objective: f64,
    /// `Σ d²` to the nearest centre.
    pub inertia: f64,
    /// `Σ u²`.
    pub squared_memberships: f64,
    /// The rows' total weight.
    pub weight: f64,
}

impl CenterSums {
    pub fn zeros((count, width): (usize, usize)) -> Result<Self> {
        let (moments, mass) = (Panel::zeros(count, width)?, buffer::zeros(count)?);
        Ok(Self {
            moments,
            mass,
            objective: 0.0,
            inertia: 0.0,
            squared_memberships: 0.0,
            weight: 0.0,
        })
    }

    pub fn merge(&mut self, other: &Self) {
        self.moments.add(&other.moments);
        self.mass.iter_mut().zip(&other.mass).for_each(|(sum, part)| *sum += part);
        self.objective += other.objective;
        self.inertia += other.inertia;
        self.squared_memberships += other.squared_memberships;
        self.weight += other.weight;
    }

    /// Bezdek's partition coefficient: 1 for a crisp partition, and 1/c for none at all.
    pub fn partition_coefficient(&self) -> f64 {
        self.squared_memberships / self.weight
    }

    fn of_stripe<F: Float>(moments: &Panel<F>, tally: &Tally<F>) -> Result<Self> {
        let total = |lanes: &[F]| lanes.iter().map(|x| x.wide()).sum();
        Ok(Self {
            moments: moments.converted()?,
            mass: buffer::collect((0..moments.n_rows()).map(|c| total(tally.mass.row(c))))?,
            objective: total(&tally.objective),
            inertia: total(&tally.inertia),
            squared_memberships: total(&tally.squared_memberships),
            weight: total(&tally.weight),
        })
    }
}

/// All that the iteration asks of the rows, wherever they are.
pub(crate) trait CenterPass {
    /// The sums over all rows. A fuzziness of [`CRISP`] gives each row to its nearest centre.
    fn sums(
        &self,
        centers: ArrayView2<f64>,
        fuzziness: f64,
        context: &Context,
    ) -> Result<CenterSums>;

    /// The relative rounding error of the arithmetic.
    fn epsilon(&self) -> f64;
}

impl<F: Float> CenterPass for WeightedRows<'_, F> {
    fn sums(
        &self,
        centers: ArrayView2<f64>,
        fuzziness: f64,
        context: &Context,
    ) -> Result<CenterSums> {
        let (mut total, (count, width)) = (CenterSums::zeros(centers.dim())?, centers.dim());
        let (centers, (step, context)) = (Panel::from_view(centers)?, self.plan(count, context));
        context.merge_in_order(
            blocks(self.shape().0, step),
            || self.scratch(count),
            |scratch, stripe| {
                let (mut moments, mut tally) = (Panel::zeros(count, width)?, Tally::new(count)?);
                self.for_tiles(stripe, &centers, scratch, &context, |place, tile, values| {
                    if fuzziness == CRISP {
                        return add_to_nearest(tile, values, &mut moments, &mut tally);
                    }
                    share_out(tile, fuzziness, Some(&mut tally));
                    let pulls = tile.distances.view().columns(0..place.len());
                    multiply((moments.values_mut(), centers.stride()), Write::Add, pulls, values);
                })?;
                CenterSums::of_stripe(&moments, &tally)
            },
            |part| total.merge(&part),
        )?;
        Ok(total)
    }

    fn epsilon(&self) -> f64 {
        F::epsilon().wide()
    }
}

fn add_to_nearest<F: Float>(
    tile: &Tile<F>,
    values: Strided<F>,
    moments: &mut Panel<F>,
    tally: &mut Tally<F>,
) {
    let (labels, gaps) = nearest_in_tile(&tile.distances);
    vectorized!(_ => for row in 0..values.n_rows() {
        let (center, weight) = (labels[row].wide() as usize, tile.weights[row]);
        moments.row_mut(center).iter_mut().zip(values.row(row)).for_each(|(sum, &x)| *sum += weight * x);
        tally.mass.row_mut(center)[0] += weight;
        tally.inertia[row] += weight * gaps[row];
        tally.weight[row] += weight;
    });
    (tally.objective, tally.squared_memberships) = (tally.inertia, tally.weight);
}
