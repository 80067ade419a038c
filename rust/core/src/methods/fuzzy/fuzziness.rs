//! A fuzziness at which the centres stay apart. At the customary 2 they fuse in high dimension.

use ndarray::{Array2, ArrayView2};

use super::iterate::{CenterFit, Stop};
use crate::base::buffer;
use crate::kernels::centers::CenterPass;
use crate::kernels::panels::vector::squared_gap;
use crate::{Context, Result};

/// The values that are tried, in this order.
const LADDER: [f64; 6] = [2.0, 1.5, 1.25, 1.125, 1.0625, 1.03125];

/// What is used when none of them will do.
pub(super) const NEARLY_CRISP: f64 = 1.001;

/// The least partition coefficient, on a scale from 0 (uniform memberships) to 1 (crisp ones).
const LEAST_CRISPNESS: f64 = 0.5;
/// A run that falls below this is not worth finishing.
const HOPELESS_CRISPNESS: f64 = 0.4;
/// The least share of its distance at the start that a pair of centres keeps.
const LEAST_SEPARATION: f64 = 0.5;

/// Fuzzy c-means from the centres of a crisp partition, at the first fuzziness of [`LADDER`] that
/// keeps the partition fairly crisp and its centres apart. None if none does.
pub(crate) fn fit_unfused(
    rows: &dyn CenterPass,
    start: ArrayView2<f64>,
    stop: Stop,
    context: &Context,
) -> Result<Option<CenterFit>> {
    let stage = context.stage("choosing the fuzziness", LADDER.len());
    for fuzziness in LADDER {
        let mut fit = CenterFit::start(rows, copy_of(start)?, fuzziness, context)?;
        while crispness(&fit) >= HOPELESS_CRISPNESS {
            let max_iter = stop.max_iter.min(2 * fit.n_iter + 4);
            fit = fit.run(rows, Stop { max_iter, ..stop }, context)?;
            if has_closed_up(fit.centers.view(), start, context)? {
                break;
            }
            if fit.converged || fit.n_iter == stop.max_iter {
                if crispness(&fit) >= LEAST_CRISPNESS {
                    return Ok(Some(fit));
                }
                break;
            }
        }
        stage.advance(1)?;
    }
    Ok(None)
}

pub(super) fn copy_of(centers: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut copy = buffer::matrix(centers.nrows(), centers.ncols())?;
    copy.assign(&centers);
    Ok(copy)
}

pub(super) fn crispness(fit: &CenterFit) -> f64 {
    let count = fit.centers.nrows() as f64;
    if count > 1.0 { (count * fit.sums.partition_coefficient() - 1.0) / (count - 1.0) } else { 1.0 }
}

/// The squared distance between two rows of a row-major matrix.
pub(super) fn gap(centers: ArrayView2<f64>, a: usize, b: usize) -> f64 {
    let (a, b) = (centers.row(a), centers.row(b));
    squared_gap(a.as_slice().unwrap_or_default(), b.as_slice().unwrap_or_default())
}

fn has_closed_up(
    centers: ArrayView2<f64>,
    start: ArrayView2<f64>,
    context: &Context,
) -> Result<bool> {
    for a in 1..centers.nrows() {
        if (0..a).any(|b| gap(centers, a, b) < LEAST_SEPARATION.powi(2) * gap(start, a, b)) {
            return Ok(true);
        }
        context.check()?;
    }
    Ok(false)
}
