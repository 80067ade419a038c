//! The published scores, on the caller's scales and the rows as they are (Golay and Kanevski 2017,
//! arXiv:1608.05581; Golay, Leuenberger and Kanevski 2017, arXiv:1602.00216).

use std::ops::Range;

use super::search::{Judge, Trial};
use crate::assess::scaling::{ScalingCurve, line_slope};
use crate::base::error::ensure_option;
use crate::base::note::listed;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::kernels::grid::{Axis, Frame};
use crate::kernels::subsets::{Codes, Merged, Source, Subset};
use crate::{Context, Note, NoteCode, Result};

/// The columns, each from its least value to its greatest. A `target` follows them as one more.
pub(super) struct Positions<'a> {
    columns: Vec<(&'a Points<'a>, usize, Axis)>,
}

impl<'a> Positions<'a> {
    pub fn new(
        data: &'a Validated,
        target: Option<&'a Points>,
        scales: &[u64],
        context: &Context,
    ) -> Result<Self> {
        let (points, finest) = (&data.points, scales[scales.len() - 1]);
        let frame = Frame::new(&data.bounds.low, &data.bounds.high, points.epsilon(), finest);
        let mut columns: Vec<_> = frame
            .axes
            .into_iter()
            .enumerate()
            .map(|(column, axis)| (points, column, axis))
            .collect();
        if let Some(target) = target {
            let Bounds { low, high, .. } = Bounds::of(target, context)?;
            columns.push((target, 0, Frame::new(&low, &high, target.epsilon(), finest).axes[0]));
        }
        Ok(Self { columns })
    }

    fn shape(&self) -> (usize, usize) {
        (self.columns[0].0.n_rows(), self.columns.len())
    }

    fn read(&self, rows: Range<usize>, column: usize, out: &mut [f64]) {
        let (points, column, axis) = self.columns[column];
        points.read_column(column, rows.start, out);
        axis.place(out);
    }

    pub fn codes(&self, scales: &[u64], context: &Context) -> Result<Codes> {
        Codes::new(self.shape(), scales, &|rows, column, out| self.read(rows, column, out), context)
    }

    pub fn merged(&self, scales: &[u64], context: &Context) -> Result<Option<Merged>> {
        Merged::new(
            self.shape(),
            scales,
            &|rows, column, out| self.read(rows, column, out),
            context,
        )
    }
}

/// ln(`pairs` / `fewer`) against ln ℓ, where `fewer` has any. Its slope is the dimension that they differ by.
fn ratio_curve(scales: &[u64], pairs: impl Fn(usize) -> f64, fewer: &[u64]) -> ScalingCurve {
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
pub(super) struct Redundancy<S> {
    source: S,
    /// The pairs that share a cell of all the columns. Scales that have none are not read.
    least_pairs: Vec<u64>,
    pub total: f64,
    /// The gap that counts as none.
    tolerance: f64,
}

impl<S: Source> Redundancy<S> {
    pub fn new(source: S, least_pairs: Vec<u64>, notes: &mut Vec<Note>) -> Result<Self> {
        let curve = ratio_curve(source.scales(), |_| 1.0, &least_pairs);
        ensure_option!(
            curve.x.len() >= 2,
            "scales",
            "are too fine: no two rows share a cell of all the columns; pass coarser ones, or leave them to be chosen"
        );
        let empty: Vec<u64> = source
            .scales()
            .iter()
            .zip(&least_pairs)
            .filter(|(_, pairs)| **pairs == 0)
            .map(|(&scale, _)| scale)
            .collect();
        if !empty.is_empty() {
            let empty = listed(empty.iter().map(u64::to_string));
            notes.push(Note::new(NoteCode::EmptyScales, format!("No two rows share a cell at {empty} cells per axis, so those scales were left out.")));
        }
        // A column that merely cuts the cells of the others still adds a few hundredths per dimension.
        let total = slope(&curve);
        let tolerance = (noise(&curve) + 0.05 * total).min(0.5);
        Ok(Self { source, least_pairs, total, tolerance })
    }

    fn dimension(&self, pairs: &[u64]) -> f64 {
        let read = pairs
            .iter()
            .zip(&self.least_pairs)
            .map(|(&pairs, &least)| if least > 0 { pairs } else { 0 });
        slope(&ratio_curve(self.source.scales(), |_| 1.0, &Vec::from_iter(read)))
    }
}

impl<S: Source> Judge for Redundancy<S> {
    type State = Subset<S>;

    fn empty(&self, _: &Context) -> Result<Subset<S>> {
        Subset::empty(&self.source)
    }

    fn copy(&self, state: &Subset<S>) -> Result<Subset<S>> {
        state.try_clone()
    }

    fn add(&self, state: &mut Subset<S>, column: usize, context: &Context) -> Result<()> {
        state.add(&self.source, column, context)
    }

    fn try_each(
        &self,
        state: &Subset<S>,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let gap = (self.total - self.score(state)).abs();
        let trial = |pairs: Vec<u64>| {
            let merit = gap - (self.total - self.dimension(&pairs)).abs();
            Trial { merit, helps: gap > self.tolerance }
        };
        Ok(state.pairs_with(&self.source, candidates, context)?.into_iter().map(trial).collect())
    }

    fn score(&self, state: &Subset<S>) -> f64 {
        self.dimension(&state.pairs())
    }
}

/// Lowers Diss(F) = M_2(F and y) − M_2(F), the part of y's dimension that F leaves unexplained.
pub(super) struct Relevance<S> {
    pub source: S,
    /// The target's column in the source.
    pub target: usize,
}

impl<S: Source> Relevance<S> {
    fn unexplained(&self, pairs: &[u64], with_target: &[u64]) -> ScalingCurve {
        ratio_curve(self.source.scales(), |i| pairs[i] as f64, with_target)
    }
}

impl<S: Source> Judge for Relevance<S> {
    /// Without the target and with it.
    type State = [Subset<S>; 2];

    fn empty(&self, context: &Context) -> Result<Self::State> {
        let mut target = Subset::empty(&self.source)?;
        target.add(&self.source, self.target, context)?;
        Ok([Subset::empty(&self.source)?, target])
    }

    fn copy(&self, [plain, target]: &Self::State) -> Result<Self::State> {
        Ok([plain.try_clone()?, target.try_clone()?])
    }

    fn add(&self, state: &mut Self::State, column: usize, context: &Context) -> Result<()> {
        state.iter_mut().try_for_each(|subset| subset.add(&self.source, column, context))
    }

    fn try_each(
        &self,
        state: &Self::State,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>> {
        let [plain, target] =
            state.each_ref().map(|subset| subset.pairs_with(&self.source, candidates, context));
        let before = self.score(state);
        let trial = |(pairs, with_target): (Vec<u64>, Vec<u64>)| {
            let curve = self.unexplained(&pairs, &with_target);
            let (fall, noise) = (before - slope(&curve), noise(&curve));
            Trial {
                merit: if fall.is_nan() { f64::NEG_INFINITY } else { fall },
                helps: fall > noise && before > noise,
            }
        };
        Ok(plain?.into_iter().zip(target?).map(trial).collect())
    }

    fn score(&self, [plain, target]: &Self::State) -> f64 {
        slope(&self.unexplained(&plain.pairs(), &target.pairs()))
    }
}
