//! Two features that matter only together, as in XOR, which no single split shows.
//!
//! Each feature is cut in two halves, +1 and −1. The sum of a residual times the product of two such
//! signs is near zero unless the two interact, and one matrix product gives it for all pairs.

use ndarray::{ArrayView1, s};

use super::Feature;
use super::histogram::Sides;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::linalg::set_product;
use crate::{Context, Result};

/// The chance of finding a pair in noise.
const FALSE_ALARM: f32 = 0.01;

/// The split of the `rows` that is nearest to even.
pub(super) fn halves(feature: &Feature, rows: &[u32]) -> Sides {
    let mut counts = [0usize; 256];
    rows.iter().for_each(|&row| counts[usize::from(feature.bins[row as usize])] += 1);
    let (mut sides, mut left) = ([false; 256], 0);
    for (side, &count) in sides.iter_mut().zip(&counts[..feature.n_bins]) {
        *side = 2 * left + count < rows.len();
        left += if *side || feature.is_ordered() { count } else { 0 };
    }
    sides
}

/// The first of the two features whose product tells most of the `residuals` in these `rows`, if
/// that is more than chance.
pub(super) fn interacting(
    features: &[&Feature],
    residuals: &[f32],
    rows: &[u32],
    context: &Context,
) -> Result<Option<usize>> {
    const BAND: usize = 64;
    let mut signs = buffer::matrix::<f32>(features.len(), rows.len())?;
    for (feature, mut line) in features.iter().zip(signs.outer_iter_mut()) {
        context.check()?;
        let sign = halves(feature, rows).map(|left| if left { 1.0 } else { -1.0 });
        for (out, &row) in line.iter_mut().zip(rows) {
            *out = sign[usize::from(feature.bins[row as usize])];
        }
    }
    let residuals = ArrayView1::from(residuals);
    let context = context.for_work(signs.len() * features.len() / 64);
    let strongest = context.map(blocks(features.len(), BAND), |(), band| {
        let weighted = &signs.slice(s![band.clone(), ..]) * &residuals;
        let mut sums = buffer::matrix(band.len(), band.end)?;
        set_product(sums.view_mut(), weighted.view(), signs.slice(s![..band.end, ..]).t())?;
        let mut best = (0.0, 0);
        for (line, second) in sums.outer_iter().zip(band) {
            for (sum, first) in line.iter().zip(0..second) {
                best = if sum * sum > best.0 { (sum * sum, first) } else { best };
            }
        }
        Ok(best)
    })?;
    let n_pairs = (features.len() * features.len().saturating_sub(1) / 2).max(1);
    let by_chance = 2.0 * (n_pairs as f32 / FALSE_ALARM).ln() * residuals.dot(&residuals);
    let best = strongest.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.filter(|best| best.0 > by_chance).map(|best| best.1))
}
