//! The published scores, on the caller's scales and the rows as they are (Golay and Kanevski 2017,
//! arXiv:1608.05581; Golay, Leuenberger and Kanevski 2017, arXiv:1602.00216).

use std::ops::Range;

use super::search::{Judge, Trial};
use crate::base::bounds::Bounds;
use crate::base::error::ensure_option;
use crate::base::note::listed;
use crate::base::points::Points;
use crate::base::validate::Validated;
use crate::kernels::grid::{Frame, count_cells};
use crate::kernels::scaling::{ScalingCurve, line_slope};
use crate::kernels::subsets::{Codes, Subset, TILE};
use crate::{Context, Note, Result};

/// The columns, each from its least value to its greatest. A `target` follows them as one more.
pub(super) fn codes(
    data: &Validated,
    target: Option<&Points>,
    scales: Vec<u64>,
    context: &Context,
) -> Result<Codes> {
    let (points, finest) = (&data.points, scales[scales.len() - 1]);
    let frame = Frame::new(&data.bounds.low, &data.bounds.high, points.epsilon(), finest);
    let mut sources: Vec<_> =
        frame.axes.into_iter().enumerate().map(|(column, axis)| (points, column, axis)).collect();
    if let Some(target) = target {
        let Bounds { low, high, .. } = Bounds::of(target, context)?;
        sources.push((target, 0, Frame::new(&low, &high, target.epsilon(), finest).axes[0]));
    }
    let read = |rows: Range<usize>, columns: Range<usize>, stride: usize, out: &mut [f64]| {
        for (&(points, column, axis), run) in
            sources[columns].iter().zip(out.chunks_mut(stride).take(TILE))
        {
            points.read_column(column, rows.start, &mut run[..rows.len()]);
            axis.place(&mut run[..rows.len()]);
        }
    };
    Codes::new((points.n_rows(), sources.len()), scales, &read, context)
}

/// ln(`pairs` / `fewer`) against ln ℓ, where `fewer` has any. Its slope is the dimension that they differ by.
pub(super) fn ratio_curve(
    scales: &[u64],
    pairs: impl Fn(usize) -> f64,
    fewer: &[u64],
) -> ScalingCurve {
    let mut curve = ScalingCurve::default();
    for (i, &fewer) in fewer.iter().enumerate().filter(|(_, fewer)| **fewer > 0) {
        curve.push((scales[i] as f64).ln(), (pairs(i) / fewer as f64).ln(), fewer as f64);
    }
    curve
}

fn slope(curve: &ScalingCurve) -> f64 {
    line_slope(&curve.x, &curve.y)
}

/// Twice the standard error of the slope.
fn noise(curve: &ScalingCurve) -> f64 {
    2.0 * curve.slope(f64::NEG_INFINITY, f64::INFINITY).error
}

/// Brings M_2 of the subset as near as it can be to M_2 of all the columns.
pub(super) struct Redundancy {
    codes: Codes,
    pub total: f64,
    /// The gap that counts as none.
    tolerance: f64,
}

impl Redundancy {
    /// Every subset is judged on the scales at which all the columns still have a shared cell.
    pub fn new(
        data: &Validated,
        mut scales: Vec<u64>,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let frame = Frame::new(
            &data.bounds.low,
            &data.bounds.high,
            data.points.epsilon(),
            scales[scales.len() - 1],
        );
        let pairs: Vec<u64> = count_cells(&data.points, &frame, &scales, context)?
            .iter()
            .map(|cells| cells.pairs() as u64)
            .collect();
        let curve = ratio_curve(&scales, |_| 1.0, &pairs);
        ensure_option!(
            curve.x.len() >= 2,
            "scales",
            "are too fine: no two rows share a cell of all the columns; pass coarser ones, or leave them to be chosen"
        );
        let mut has_pairs = pairs.iter().map(|&pairs| pairs > 0);
        let empty: Vec<u64> = scales.extract_if(.., |_| has_pairs.next() == Some(false)).collect();
        if !empty.is_empty() {
            let empty = listed(empty.iter().map(u64::to_string));
            notes.push(Note::new("empty_scales", format!("No two rows share a cell at {empty} cells per axis, so those scales were left out.")));
        }
        // A column that merely cuts the cells of the others still adds a few hundredths per dimension.
        let total = slope(&curve);
        let tolerance = (noise(&curve) + 0.05 * total).min(0.5);
        Ok(Self { codes: codes(data, None, scales, context)?, total, tolerance })
    }

    fn dimension(&self, pairs: &[u64]) -> f64 {
        slope(&ratio_curve(&self.codes.scales, |_| 1.0, pairs))
    }
}

impl Judge for Redundancy {
    type State = Subset;

    fn empty(&self, _: &Context) -> Result<Subset> {
        Subset::empty(&self.codes)
    }

    fn copy(&self, state: &Subset) -> Result<Subset> {
        state.try_clone()
    }

    fn add(&self, state: &mut Subset, column: usize, context: &Context) -> Result<()> {
        state.add(&self.codes, column, context)
    }

    fn try_each(
        &self,
        state: &Subset,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let gap = (self.total - self.score(state)).abs();
        let trial = |pairs: Vec<u64>| {
            let merit = gap - (self.total - self.dimension(&pairs)).abs();
            Trial { merit, noise: self.tolerance, helps: gap > self.tolerance }
        };
        Ok(state.pairs_with(&self.codes, candidates, context)?.into_iter().map(trial).collect())
    }

    fn score(&self, state: &Subset) -> f64 {
        self.dimension(&state.pairs())
    }
}

/// Lowers Diss(F) = M_2(F and y) − M_2(F), the part of y's dimension that F leaves unexplained.
pub(super) struct Relevance {
    pub codes: Codes,
    /// The target's column among the codes.
    pub target: usize,
}

impl Relevance {
    fn unexplained(&self, pairs: &[u64], with_target: &[u64]) -> ScalingCurve {
        ratio_curve(&self.codes.scales, |i| pairs[i] as f64, with_target)
    }
}

impl Judge for Relevance {
    /// Without the target and with it.
    type State = [Subset; 2];

    fn empty(&self, context: &Context) -> Result<Self::State> {
        let mut target = Subset::empty(&self.codes)?;
        target.add(&self.codes, self.target, context)?;
        Ok([Subset::empty(&self.codes)?, target])
    }

    fn copy(&self, [plain, target]: &Self::State) -> Result<Self::State> {
        Ok([plain.try_clone()?, target.try_clone()?])
    }

    fn add(&self, state: &mut Self::State, column: usize, context: &Context) -> Result<()> {
        state.iter_mut().try_for_each(|subset| subset.add(&self.codes, column, context))
    }

    fn try_each(
        &self,
        state: &Self::State,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let [plain, target] =
            state.each_ref().map(|subset| subset.pairs_with(&self.codes, candidates, context));
        let before = self.score(state);
        let trial = |(pairs, with_target): (Vec<u64>, Vec<u64>)| {
            let curve = self.unexplained(&pairs, &with_target);
            let (fall, noise) = (before - slope(&curve), noise(&curve));
            Trial {
                merit: if fall.is_nan() { f64::NEG_INFINITY } else { fall },
                noise,
                helps: fall > noise && before > noise,
            }
        };
        Ok(plain?.into_iter().zip(target?).map(trial).collect())
    }

    fn score(&self, [plain, target]: &Self::State) -> f64 {
        slope(&self.unexplained(&plain.pairs(), &target.pairs()))
    }
}
