//! The correlation sum of one embedding, and its slope at several heights.

use ndarray::Array1;

use super::embedding::one_in;
use crate::assess::scaling::line_slope;
use crate::base::parallel::blocks;
use crate::base::random::seeded;
use crate::data::points::Points;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::count_pairs;
use crate::{Context, Curve, Result};

/// Slopes are read below each of these shares of all pairs. A share, unlike a radius, means the
/// same in every embedding.
pub(super) const HEIGHTS: [f64; 9] = [0.4, 0.2, 0.1, 0.05, 0.025, 0.012, 0.006, 0.003, 0.0015];

const RADII_PER_OCTAVE: usize = 4;
/// A slope is read over two octaves.
const WINDOW: usize = 2 * RADII_PER_OCTAVE;
const FEWEST_PAIRS: u64 = 100;
/// Large radii hold plenty of pairs among this many vectors.
const COARSE_VECTORS: usize = 1500;
/// Radii that hold a smaller share than this are counted among all vectors.
const FINE_SHARE: f64 = 0.004;

pub(super) struct EmbeddingSum {
    radii: Vec<f64>,
    shares: Vec<f64>,
    pub slopes: [Option<Slope>; HEIGHTS.len()],
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Slope {
    pub value: f64,
    /// The root mean square of the log sum's distance from the line.
    pub scatter: f64,
    first: usize,
}

impl EmbeddingSum {
    /// Radii start above `resolution`. The vectors' rows are in time order.
    pub fn count(
        vectors: &Points,
        theiler: usize,
        resolution: f64,
        random_state: u64,
        context: &Context,
    ) -> Result<Self> {
        let (rows, widest) = (vectors.n_rows(), (vectors.n_columns() as f64).sqrt());
        let radii =
            (-80..=0).map(|rung| widest * (f64::from(rung) / RADII_PER_OCTAVE as f64).exp2());
        let mut radii: Vec<f64> = radii.filter(|&radius| radius > resolution.min(0.5)).collect();
        let count = |points: Points, radii: &[f64]| {
            count_pairs(&Space::of_coordinates(points, Metric::Euclidean), radii, theiler, context)
        };
        let few = one_in(rows.div_ceil(COARSE_VECTORS), rows, &mut seeded(random_state, 3))?;
        let coarse = count(vectors.select_rows(few), &radii)?;
        let mut shares: Vec<f64> =
            coarse.within.iter().map(|&pairs| pairs as f64 / coarse.total.max(1) as f64).collect();
        let (mut pairs, fine_radii) =
            (coarse.within, shares.partition_point(|&share| share < FINE_SHARE));
        if rows > COARSE_VECTORS && fine_radii > 0 && pairs[fine_radii - 1] > 0 {
            // Scaled to meet the coarse part, whose sampling error would otherwise leave a kink.
            let fine = count(vectors.clone(), &radii[..fine_radii])?.within;
            let per_pair = shares[fine_radii - 1] / fine[fine_radii - 1] as f64;
            shares
                .iter_mut()
                .zip(&fine)
                .for_each(|(share, &pairs)| *share = pairs as f64 * per_pair);
            pairs[..fine_radii].copy_from_slice(&fine);
        }
        let sparse = pairs.iter().take_while(|&&pairs| pairs < FEWEST_PAIRS).count();
        radii.drain(..sparse);
        shares.drain(..sparse);
        let slopes = HEIGHTS.map(|height| slope_below(height, &radii, &shares));
        Ok(Self { radii, shares, slopes })
    }

    /// The slope at a height, unless the curve has flattened by then. It does where the series is
    /// too short to fill its attractor, or repeats itself exactly.
    pub fn filled_slope(&self, height: usize) -> Option<Slope> {
        let steepest = self.slopes[..height].iter().skip(1).flatten().map(|slope| slope.value);
        self.slopes[height].filter(|slope| slope.value > 0.85 * steepest.fold(0.3, f64::max))
    }

    /// The standard error of a slope, from how it differs between parts of the record.
    pub fn standard_error(
        &self,
        slope: Slope,
        vectors: &Points,
        theiler: usize,
        context: &Context,
    ) -> Result<f64> {
        const PARTS: usize = 5;
        let radii = &self.radii[slope.first..=slope.first + WINDOW];
        // Enough vectors to put some hundred pairs within the least radius.
        let enough = ((400.0 / self.shares[slope.first]).sqrt() as usize).max(500);
        let parts = blocks(vectors.n_rows(), vectors.n_rows().div_ceil(PARTS));
        let slopes = context.map(parts, |(), rows| {
            let some = one_in(rows.len().div_ceil(enough), rows.len(), &mut seeded(0, 4))?;
            let part = vectors.select_rows(some.into_iter().map(|row| rows.start + row).collect());
            let pairs = count_pairs(
                &Space::of_coordinates(part, Metric::Euclidean),
                radii,
                theiler,
                context,
            )?;
            let held = radii.iter().zip(pairs.within).filter(|&(_, pairs)| pairs > 0);
            let (x, y): (Vec<_>, Vec<_>) =
                held.map(|(radius, pairs)| (radius.ln(), (pairs as f64).ln())).unzip();
            Ok(line_slope(&x, &y))
        })?;
        let slopes = Array1::from_iter(slopes.into_iter().filter(|slope| slope.is_finite()));
        Ok(if slopes.len() < 2 { f64::NAN } else { slopes.std(1.0) / (slopes.len() as f64).sqrt() })
    }

    pub fn curve(&self, slope: Option<Slope>, unit: f64) -> Curve {
        let is_used =
            |i| slope.is_some_and(|slope| (slope.first..=slope.first + WINDOW).contains(&i));
        Curve {
            scales: self.radii.iter().map(|radius| radius * unit).collect(),
            values: self.shares.clone(),
            used: (0..self.radii.len()).map(is_used).collect(),
        }
    }
}

fn slope_below(height: f64, radii: &[f64], shares: &[f64]) -> Option<Slope> {
    let end = shares.partition_point(|&share| share < height);
    let first = end.checked_sub(WINDOW + 1)?;
    let logs = |values: &[f64]| Vec::from_iter(values[first..end].iter().map(|value| value.ln()));
    let (x, y) = (logs(radii), logs(shares));
    let value = line_slope(&x, &y);
    let offsets = || x.iter().zip(&y).map(|(x, y)| y - value * x);
    let mean = offsets().sum::<f64>() / x.len() as f64;
    let variance = offsets().map(|offset| (offset - mean).powi(2)).sum::<f64>() / x.len() as f64;
    Some(Slope { value, scatter: variance.sqrt(), first })
}
