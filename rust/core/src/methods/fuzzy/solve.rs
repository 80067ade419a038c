//! From the first centres to the last, in the table's precision or on a single-precision copy.

use ndarray::Array2;

use super::checks::check_enough_rows;
use super::fuzziness::{NEARLY_CRISP, copy_of};
use super::start_rows::StartRows;
use super::{CenterFit, FuzzyOptions, Stop, fit_unfused, k_means};
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::kernels::centers::{CRISP, CenterPass, WeightedRows, single_precision_copy};
use crate::kernels::panels::Frame;
use crate::{Context, Float, Result};

/// A start need not be a converged partition.
const ROUGH: Stop = Stop { max_iter: 30, tol: 1e-2 };
/// Smaller tables gain nothing from a copy, and a copy of larger ones would take over 64 MiB.
const COPIED_VALUES: std::ops::RangeInclusive<usize> = 1 << 17..=1 << 24;
/// The least `tol` that single precision can reach, and the least distance from a usual row to its
/// centre, as a share of the table's reach, at which it does.
const SINGLE: (f64, f64) = (1e-5, 1.0 / 256.0);

pub(super) struct Problem<'a> {
    pub n_clusters: usize,
    pub options: &'a FuzzyOptions,
    pub stop: Stop,
}

pub(super) struct Solution {
    /// The centres before the first fuzzy iteration.
    pub start: Array2<f64>,
    pub fit: CenterFit,
}

impl Problem<'_> {
    /// `here` are the rows that k-means runs on. Both are in the `frame`.
    pub fn solve<F: Float>(
        &self,
        (rows, here): (&dyn CenterPass, &WeightedRows<F>),
        frame: &Frame,
        context: &Context,
    ) -> Result<Solution> {
        let start = self.start((rows, here), frame, context)?;
        check_enough_rows(start.centers.nrows(), self.n_clusters)?;
        self.finish(rows, start, self.stop, context)
    }

    /// Solves for rows in memory and in double precision, with most iterations made at twice the
    /// speed on a single-precision copy. None if that would not pay, or would cost accuracy.
    pub fn solve_on_copy(
        &self,
        (rows, frame): (&dyn CenterPass, &Frame),
        (all, bounds): (&StartRows, &Bounds),
        context: &Context,
    ) -> Result<Option<Solution>> {
        if !COPIED_VALUES.contains(&(all.points.n_rows() * all.points.n_columns())) {
            return Ok(None);
        }
        let (values, own_frame) = single_precision_copy(&all.points, bounds, context)?;
        let copy = WeightedRows::<f32>::new(
            Points::new(&values),
            Frame::default(),
            all.weights.as_deref(),
        );
        let is_resolved = |fit: &CenterFit| fit.sums.inertia >= SINGLE.1.powi(2) * fit.sums.weight;
        let first = self.start((&copy, &copy), &own_frame, context)?;
        if !is_resolved(&first) || first.centers.nrows() < self.n_clusters {
            return Ok(None);
        }
        let stop = Stop { tol: self.stop.tol.max(SINGLE.0), ..self.stop };
        let Solution { mut start, mut fit } = self.finish(&copy, first, stop, context)?;
        let converged = fit.converged && stop.tol == self.stop.tol && is_resolved(&fit);
        for centers in [&mut start, &mut fit.centers] {
            own_frame.leave(centers);
            frame.enter(centers);
        }
        let n_iter = fit.n_iter;
        let fit = CenterFit {
            n_iter,
            converged,
            ..CenterFit::start(rows, fit.centers, fit.fuzziness, context)?
        };
        Ok(Some(Solution { start, fit: fit.run(rows, self.stop, context)? }))
    }

    fn start<F: Float>(
        &self,
        (rows, here): (&dyn CenterPass, &WeightedRows<F>),
        frame: &Frame,
        context: &Context,
    ) -> Result<CenterFit> {
        let FuzzyOptions { init, n_init, fuzziness, random_state, .. } = self.options;
        let Some(init) = init else {
            let n_init = n_init.unwrap_or_else(|| affordable_starts(here.shape(), self.n_clusters));
            return k_means(here, self.n_clusters, (n_init, *random_state), ROUGH, context);
        };
        let mut init = copy_of(init.view())?;
        frame.enter(&mut init);
        match *fuzziness {
            Some(fuzziness) => CenterFit::start(rows, init, fuzziness, context),
            // The choice of fuzziness compares with a crisp partition.
            None => CenterFit::start(rows, init, CRISP, context)?.run(rows, ROUGH, context),
        }
    }

    fn finish(
        &self,
        rows: &dyn CenterPass,
        first: CenterFit,
        stop: Stop,
        context: &Context,
    ) -> Result<Solution> {
        let start = copy_of(first.centers.view())?;
        if self.options.fuzziness.is_none()
            && let Some(fit) = fit_unfused(rows, start.view(), stop, context)?
        {
            return Ok(Solution { start, fit });
        }
        let fuzziness = self.options.fuzziness.unwrap_or(NEARLY_CRISP);
        let fit = match first.fuzziness == fuzziness {
            true => first,
            false => CenterFit::start(rows, first.centers, fuzziness, context)?,
        };
        Ok(Solution { start, fit: fit.run(rows, stop, context)? })
    }
}

fn affordable_starts((n_rows, width): (usize, usize), n_clusters: usize) -> usize {
    const WORK: usize = 200_000_000;
    (WORK / n_rows / (width + 8) / n_clusters).clamp(3, 10)
}
