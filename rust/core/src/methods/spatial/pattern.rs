//! Checked points in their window, which both indices start from.

use super::clip::{Clip, TURNS};
use super::{EnvelopeOptions, Window};
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::data::validate::validate;
use crate::kernels::grid::{Frame, checked_scales, count_cells};
use crate::kernels::region::{MAX_MEASURED_CELLS, Region};
use crate::methods::dimension::grid::check_order;
use crate::{Context, NanPolicy, Note, NoteCode, Result, Table};

/// Options of [`morisita_index`](super::morisita_index).
#[derive(Debug, Clone, PartialEq)]
pub struct SpatialOptions<'a> {
    /// How many points must share a cell: from 2, the default, to 1000.
    pub order: usize,
    /// Cells per axis. `None` chooses them.
    pub scales: Option<Vec<u64>>,
    /// The study area. Points outside are left out. `None` takes the points' bounding box.
    pub window: Option<Window<'a>>,
    /// The simulations that the verdicts rest on.
    pub envelope: EnvelopeOptions,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
}

impl Default for SpatialOptions<'_> {
    fn default() -> Self {
        let envelope = EnvelopeOptions::default();
        Self { order: 2, scales: None, window: None, envelope, nan_policy: NanPolicy::Raise }
    }
}

pub(super) struct Pattern<'a> {
    pub points: Points<'a>,
    pub bounds: Bounds,
    pub region: Region,
    pub order: usize,
    pub scales: Vec<u64>,
    pub notes: Vec<Note>,
    pub reliable: bool,
}

impl<'a> Pattern<'a> {
    pub fn new(
        table: Table<'a>,
        options: &SpatialOptions,
        fewest_scales: usize,
        context: &Context,
    ) -> Result<Self> {
        let (order, axes, mut notes) = (options.order, table.shape().1, Vec::new());
        check_order(order)?;
        let given = options.scales.as_deref().map(|scales| checked_scales(scales, fewest_scales));
        let data = validate(table, options.nan_policy, &mut notes, context)?;
        ensure_input!(
            axes == 2 || axes == 3,
            "points need 2 or 3 coordinates, but the table has {}; pass one row per point, with its coordinates alone",
            counted(axes, "column")
        );
        let (bounds, region) = match &options.window {
            Some(window) => window.resolve(axes, data.points.epsilon(), context)?,
            None => (data.bounds, Region::Whole),
        };
        let (points, scales) = (data.points, given.transpose()?.unwrap_or_default());
        let mut pattern = Self { points, bounds, region, order, scales, notes, reliable: true };
        if let Some(window) = &options.window {
            pattern.clip(window, context)?;
        }
        ensure_input!(
            pattern.points.n_rows() >= order,
            "an index of order {order} needs {order} points, but the window holds {}; add points",
            pattern.points.n_rows()
        );
        for axis in 0..axes {
            ensure_input!(
                pattern.bounds.low[axis] < pattern.bounds.high[axis],
                "every point has the same value in {}, so their bounding box is empty; pass a window",
                pattern.points.label(&[axis])
            );
        }
        match pattern.scales.last() {
            None => pattern.scales = pattern.chosen_scales(),
            Some(&finest) => ensure_option!(
                pattern.can_measure(finest),
                "scales",
                "may cut a polygon or mask into at most {MAX_MEASURED_CELLS} cells, and {finest} per axis gives more; pass coarser ones"
            ),
        }
        Ok(pattern)
    }

    fn axes(&self) -> usize {
        self.points.n_columns()
    }

    fn can_measure(&self, scale: u64) -> bool {
        matches!(self.region, Region::Whole)
            || (scale as f64).powi(self.axes() as i32) <= MAX_MEASURED_CELLS
    }

    pub fn frame(&self) -> Frame {
        let finest = self.scales.last().map_or(1, |&finest| finest);
        Frame::new(&self.bounds.low, &self.bounds.high, self.points.epsilon(), finest)
    }

    /// Leaves out the points outside the window.
    fn clip(&mut self, window: &Window, context: &Context) -> Result<()> {
        let (frame, axes) = (&self.frame(), self.axes());
        let keep = |turn, notes: &mut Vec<Note>| {
            Clip { frame, region: &self.region, turn }.keep(&self.points, window, notes, context)
        };
        let inside = keep(0, &mut self.notes)?;
        let (all, lost) = (self.points.n_rows(), self.points.n_rows() - inside.n_rows());
        if matches!(self.region, Region::Mask(_)) && axes == 2 && 20 * lost > all {
            let fits = |turn| {
                keep(turn, &mut Vec::new()).is_ok_and(|kept| 4 * (all - kept.n_rows()) < lost)
            };
            if let Some((_, remedy)) =
                (1..TURNS.len()).find(|&turn| fits(turn)).map(|turn| TURNS[turn])
            {
                let message = format!(
                    "The mask fits the points far better when turned; its first axis must run along x, so pass {remedy}."
                );
                self.notes.push(Note::new(NoteCode::MaskOrientation, message));
                self.reliable = false;
            }
        }
        self.points = inside;
        Ok(())
    }

    /// 2, 3, 4, 6, 8, 12, …, which nest and so take two counts, until random points rarely share a cell.
    fn chosen_scales(&self) -> Vec<u64> {
        const MOST_CELLS_PER_POINT: f64 = 4.0;
        let rows = self.points.n_rows();
        let ladder = (0..31).flat_map(|octave| [2 << octave, 3 << octave]);
        let suits = |&scale: &u64| {
            let cells = (scale as f64).powi(self.axes() as i32) * self.region.coverage();
            let is_telling = cells <= MOST_CELLS_PER_POINT * rows as f64
                && self.expects_tuples(rows, (1.0 - self.order as f64) * cells.ln());
            scale <= ALWAYS_CHOSEN || (is_telling && self.can_measure(scale))
        };
        ladder.take_while(suits).collect()
    }

    /// Whether enough sets of `order` among `rows` points share a cell, given the log of the chance.
    pub fn expects_tuples(&self, rows: usize, log_chance: f64) -> bool {
        const FEWEST_TUPLES: f64 = 20.0;
        let log_factor = |i: usize| (rows.saturating_sub(i) as f64 / (i + 1) as f64).ln();
        (0..self.order).map(log_factor).sum::<f64>() + log_chance >= FEWEST_TUPLES.ln()
    }

    /// ln P_m of some points at each scale.
    pub fn log_chances(
        &self,
        points: &Points,
        frame: &Frame,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let occupancies = count_cells(points, frame, &self.scales, context)?;
        Ok(occupancies.iter().map(|cells| cells.log_sharing_chance(self.order)).collect())
    }

    /// ln Σ a^m at each scale, which is what uniform points score.
    pub fn log_uniform_chances(&self, context: &Context) -> Result<Vec<f64>> {
        context.map(self.scales.iter(), |(), &scale| {
            self.region.log_sharing_chance(scale, self.axes(), self.order, context)
        })
    }
}

/// Chosen scales reach this however few the points, so that there are three of them.
pub(super) const ALWAYS_CHOSEN: u64 = 4;
