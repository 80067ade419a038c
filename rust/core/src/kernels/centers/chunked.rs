//! The pass of fuzzy c-means over chunks.

use ndarray::{Array2, ArrayView2};

use super::{CenterPass, CenterSums, WeightedRows};
use crate::data::chunks::{Chunk, Pass, merge_all, wire, wire_as};
use crate::data::points::Points;
use crate::kernels::panels::{Frame, Panel};
use crate::{Context, Result};

/// Weighted rows in chunks. Each chunk computes its sums as [`WeightedRows`] does.
pub(crate) struct ChunkedRows<'a> {
    pub points: Points<'a>,
    pub frame: Frame,
    /// What the weights beside the rows are divided by.
    pub weight_unit: f64,
}

impl CenterPass for ChunkedRows<'_> {
    fn sums(
        &self,
        centers: ArrayView2<f64>,
        fuzziness: f64,
        context: &Context,
    ) -> Result<CenterSums> {
        let (frame, centers, weight_unit) =
            (self.frame.clone(), centers.to_owned(), self.weight_unit);
        self.points.pass(&Pulls { frame, centers, fuzziness, weight_unit }, context)
    }

    fn epsilon(&self) -> f64 {
        self.points.epsilon()
    }
}

pub(crate) struct Pulls {
    frame: Frame,
    centers: Array2<f64>,
    fuzziness: f64,
    weight_unit: f64,
}

wire!(Frame { shift, exponent });
wire!(Pulls { frame, centers, fuzziness, weight_unit });
wire!(CenterSums { moments, mass, objective, inertia, squared_memberships, weight });
wire_as!(Panel<f64> => Array2<f64>, |panel| panel.to_array()?, |array| Self::from_view(array.view()));

impl Pass for Pulls {
    const STAGE: &'static str = "moving centres";
    type Part = CenterSums;

    fn map(
        &self,
        points: &Points,
        chunk: &mut Chunk,
        context: &Context,
    ) -> Result<Vec<CenterSums>> {
        let mut weights = chunk.side_of(points)?;
        weights.iter_mut().for_each(|weight| *weight /= self.weight_unit);
        let (points, frame, weights) =
            (points.clone(), self.frame.clone(), chunk.side.map(|_| &weights[..]));
        let rows: &dyn CenterPass = match chunk.table.is_f32() {
            true => &WeightedRows::<f32>::new(points, frame, weights),
            false => &WeightedRows::<f64>::new(points, frame, weights),
        };
        Ok(vec![rows.sums(self.centers.view(), self.fuzziness, context)?])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<CenterSums>>) -> Result<CenterSums> {
        merge_all(parts, |sums, part| {
            sums.merge(&part);
            Ok(())
        })
    }
}
