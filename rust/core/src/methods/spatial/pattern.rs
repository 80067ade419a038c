//! Checked points in their window, which both indices start from.

use ndarray::Array2;

use super::clip::{Clip, TURNS};
use super::extent::Extent;
use super::globe::{self, Band};
use super::lattice::Lattice;
use super::{PointMap, SpatialOptions, Window};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::base::random::mix;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::data::validate::{Validated, validate_for_passes};
use crate::kernels::grid::{Frame, checked_scales, count_cells};
use crate::kernels::region::{MAX_MEASURED_CELLS, Region};
use crate::methods::dimension::grid::check_order;
use crate::{Context, Note, NoteCode, Result, Table};

pub(super) struct Pattern<'a> {
    /// The points inside the window. With a `band`, the points, the bounds and the region are all
    /// on the equal-area map.
    pub points: Points<'a>,
    pub bounds: Bounds,
    pub region: Region,
    band: Option<Band>,
    /// The relative rounding error of the caller's numbers.
    epsilon: f64,
    /// What the coordinates are rounded to, if that shows at these scales.
    pub lattice: Option<Lattice>,
    /// A tighter window, if none was given and the points leave much of their bounding box empty.
    pub tighter: Option<Window<'static>>,
    pub map: PointMap,
    pub order: usize,
    pub scales: Vec<u64>,
    pub notes: Vec<Note>,
    pub reliable: bool,
}

impl<'a> Pattern<'a> {
    /// `chart` is room for the points on a map.
    pub fn new(
        table: Table<'a>,
        options: &SpatialOptions,
        fewest_scales: usize,
        chart: &'a mut Array2<f64>,
        context: &Context,
    ) -> Result<Self> {
        let (order, axes, mut notes) = (options.order, table.shape().1, Vec::new());
        check_order(order)?;
        let given = options.scales.as_deref().map(|scales| checked_scales(scales, fewest_scales));
        let Validated { mut points, mut bounds } =
            validate_for_passes(table, options.nan_policy, &mut notes, context)?;
        ensure_input!(
            axes == 2 || (axes == 3 && !options.lonlat),
            "points need {}, but the table has {}; pass one row per point, with its coordinates alone",
            if options.lonlat { "a longitude and a latitude" } else { "2 or 3 coordinates" },
            counted(axes, "column")
        );
        let (epsilon, turned) =
            (points.epsilon(), options.window.as_ref().filter(|_| options.lonlat));
        let turned = turned.cloned().map(globe::eastward);
        let window = turned.as_ref().or(options.window.as_ref());
        let area = window.map(|window| window.resolve(axes, epsilon, context)).transpose()?;
        if options.lonlat {
            points = in_memory(points, &mut notes, context)?;
            *chart = globe::chart(&points, area.as_ref().map(|area| &area.0), context)?;
        }
        let on_chart = |points: &Points, height: usize| {
            let rows = buffer::collect((0..points.n_rows()).map(|row| points.stored_row(row)));
            rows.map(|rows| Points::new(&*chart).select_rows(rows).select_columns(vec![0, height]))
        };
        if options.lonlat {
            points = on_chart(&points, 1)?;
            bounds = Bounds::of(&points, context)?;
        }
        let (bounds, region) = area.unwrap_or((bounds, Region::Whole));
        let band = options.lonlat.then(|| Band::new(&bounds)).transpose()?;
        let scales = given.transpose()?.unwrap_or_default();
        let (lattice, tighter, reliable) = (None, None, true);
        let mut pattern = Self {
            points,
            bounds,
            region,
            band,
            epsilon,
            lattice,
            tighter,
            map: PointMap::default(),
            order,
            scales,
            notes,
            reliable,
        };
        if let Some(window) = window {
            pattern.clip(window, context)?;
        }
        pattern.check_size(table)?;
        pattern.survey(table, options, context)?;
        if let Some(band) = band {
            pattern.points = on_chart(&pattern.points, 2)?;
            (pattern.bounds.low[1], pattern.bounds.high[1]) = band.heights();
            pattern.region = pattern.region.warped(&|y| band.onto_map(y))?;
        }
        Ok(pattern)
    }

    fn check_size(&self, table: Table) -> Result<()> {
        let (order, rows) = (self.order, self.points.n_rows());
        ensure_input!(
            rows >= order,
            "an index of order {order} needs {order} points, but the window holds {rows}; add points"
        );
        for axis in 0..self.axes() {
            ensure_input!(
                self.bounds.low[axis] < self.bounds.high[axis],
                "every point has the same value in column {}, so their bounding box is empty; pass a window",
                table.column_name(axis)
            );
        }
        let finest = self.scales.last().map_or(1, |&finest| finest);
        ensure_option!(
            self.can_measure(finest),
            "scales",
            "may cut a polygon or mask into at most {MAX_MEASURED_CELLS} cells, and {finest} per axis gives more; pass coarser ones"
        );
        Ok(())
    }

    /// Looks for rounding and for strays in a sample, and chooses the scales unless they are given.
    fn survey(&mut self, table: Table, options: &SpatialOptions, context: &Context) -> Result<()> {
        const SURVEYED_ROWS: usize = 4096;
        let rows = self.points.n_rows();
        let some = Vec::from_iter((0..rows).step_by(rows.div_ceil(SURVEYED_ROWS)));
        let some = self.points.take_rows(some, context)?;
        self.map = PointMap {
            points: some.to_array(context)?,
            rows: (0..some.n_rows()).map(|row| some.original_row(row)).collect(),
            low: self.bounds.low.clone(),
            high: self.bounds.high.clone(),
        };
        let sample = self.map.points.view();
        if options.scales.is_none() {
            self.scales = self.chosen_scales();
        }
        // Cells that hold unequal numbers of levels raise ln I by up to (step · scale)² / 4, and
        // chance moves it by √(2 · cells) / n. A fifth of that is worth allowing for.
        let finest = self.scales[self.scales.len() - 1] as f64;
        let cells = finest.powi(self.axes() as i32) * self.region.coverage();
        let least_step = (0.8 * (2.0 * cells).sqrt() / rows as f64).sqrt().min(0.5) / finest;
        self.lattice = Lattice::find(sample, &self.frame(), least_step);
        if let (Some(lattice), None) = (self.lattice, &options.scales) {
            let levels = 1.01 / lattice.widest_step();
            self.scales.retain(|&scale| scale <= ALWAYS_CHOSEN.max(levels as u64));
        }
        if options.window.is_some() {
            return Ok(());
        }
        let extent = Extent::of(sample);
        if let Some((axis, farthest)) = extent.stretched_axis(&self.bounds) {
            let message = format!(
                "Column {} reaches {farthest:?}, so far from nearly all points that they fill only a corner of their bounding box; drop such rows, or pass a window.",
                table.column_name(axis)
            );
            self.doubt(Note::new(NoteCode::Outliers, message));
        } else {
            self.tighter = extent.tighter_window(sample, &self.bounds);
        }
        Ok(())
    }

    pub fn doubt(&mut self, reason: Note) {
        self.notes.push(reason);
        self.reliable = false;
    }

    /// A position among the coordinates as given, as one on the map.
    #[inline]
    pub fn onto_map(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        [x, self.band.map_or(y, |band| band.onto_map(y)), z]
    }

    /// The reverse of [`Self::onto_map`].
    #[inline]
    pub fn off_map(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        [x, self.band.map_or(y, |band| band.off_map(y)), z]
    }

    /// The length of a cell's diagonal: in the points' units, or on a map in kilometres.
    pub fn cell_diagonal(&self, scale: u64) -> f64 {
        if let Some(band) = self.band {
            let [width, height] = band.sides(self.bounds.high[0] - self.bounds.low[0]);
            return width.hypot(height) / scale as f64;
        }
        let ends = self.bounds.low.iter().zip(&self.bounds.high);
        ends.map(|(low, high)| high / scale as f64 - low / scale as f64).fold(0.0, f64::hypot)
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
        Frame::new(&self.bounds.low, &self.bounds.high, self.epsilon, finest)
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
                self.doubt(Note::new(NoteCode::MaskOrientation, message));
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

/// Points in chunks are brought here, or as many as fit: the index of a sample is that of the whole.
fn in_memory<'a>(
    points: Points<'a>,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Points<'a>> {
    if points.fits_here() {
        return points.take_all(context);
    }
    let (rows, stride) = (points.n_rows(), points.n_rows().div_ceil(points.table().most_fetched()));
    let message = format!(
        "Put one in {stride} of the {rows} points on the map; to use all, project them yourself."
    );
    notes.push(Note::new(NoteCode::Sampled, message));
    // Each row is drawn by itself, since an even choice would make sorted points look regular.
    let is_drawn = |&row: &usize| mix(row as u64).is_multiple_of(stride as u64);
    points.take_rows(buffer::collect((0..rows).filter(is_drawn))?, context)
}

/// Chosen scales reach this however few the points, so that there are three of them.
pub(super) const ALWAYS_CHOSEN: u64 = 4;
