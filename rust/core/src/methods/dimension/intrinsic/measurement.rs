//! From a caller's table to the evidence in each view of it.

use std::borrow::Cow;

use ndarray::Array2;

use super::answer::Reading;
use super::columns::{Column, Columns};
use super::evidence::{Evidence, Setting};
use super::posterior::Posterior;
use super::roles::{Roles, Units};
use super::search::evenly;
use super::view::{MOST_MODELLED, Model, modelled, row_keys};
use super::{IntrinsicOptions, MIN_ROWS, notes};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::{measure_ahead, most_neighbors};
use crate::kernels::rows::Sample;
use crate::prepare::{Dither, Findings, Prepared, Quantities, RowOrder, prepare_validated};
use crate::{Context, Kind, Note, Result, Standardize, Table};

/// Columns are examined on so many rows, the fewer if they are many, and roles on so many values.
const SAMPLED_ROWS: (usize, usize) = (1024, 2048);
const SAMPLED_VALUES: usize = 1 << 18;
/// In a wider table no one column matters enough to be given a role.
const MOST_EXAMINED: usize = 1024;
/// Rows with gaps are left out of the neighbourhoods if so many, and a fifth of all, have none.
const ENOUGH_COMPLETE: usize = 500;
/// Rows in time are thinned to no fewer than this.
const FEWEST_THINNED: usize = 1000;

/// All that was found in a table.
#[derive(Default)]
pub(super) struct Measurement {
    /// The views, with weights that add up to 1. None if the rows or the columns are too few.
    pub readings: Vec<Reading>,
    /// Its positions are among the prepared columns.
    pub roles: Roles,
    /// The table's columns that are categories, by their kind or by their values.
    pub categories: Vec<usize>,
    /// The rows that the answer describes, and the distinct ones that were measured.
    pub n_samples: usize,
    pub n_distinct: usize,
    pub noise_share: f64,
    /// Whether the rows are tight clusters, within which no column follows another.
    pub are_clusters: bool,
    pub order: RowOrder,
    pub notes: Vec<Note>,
}

impl Measurement {
    pub fn of(table: Table, options: &IntrinsicOptions, context: &Context) -> Result<Self> {
        let mut room = Array2::default((0, 0));
        let Quantities { data, categories, filled_rows, n_rows, findings } =
            Quantities::of(table, options, &mut room, context)?;
        let mut found =
            Self { categories, n_samples: n_rows, n_distinct: n_rows, ..Self::default() };
        let is_constant = |data: &Validated| data.bounds.low == data.bounds.high;
        let Some(data) = data.filter(|data| found.categories.is_empty() || !is_constant(data))
        else {
            return Ok(Self { notes: findings.into_notes(), ..found });
        };
        let (whole, mut findings, fit) =
            prepare_validated(data, findings, &options.preparation(), usize::MAX, context)?;
        let (Prepared { space, spreads, merged, .. }, repeats) = whole.merge_copies(context)?;
        findings.repeats.add(repeats);
        (found.n_samples, found.n_distinct) = (n_rows - merged.len(), space.n_rows());
        let space = complete_if_enough(space, &filled_rows)?;
        found.roles.related = buffer::collect(0..space.n_columns())?;
        if n_rows >= MIN_ROWS && space.n_rows() >= 4 {
            let units = match options.standardize {
                Standardize::Always => Units::Unlike,
                _ if fit.is_shared => Units::Shared,
                _ => Units::Unknown,
            };
            found.examine((&space, &spreads), units, options, &mut findings, context)?;
        }
        let points = space.points();
        found.categories.extend(found.roles.categories.iter().map(|&j| points.original_column(j)));
        found.categories.sort_unstable();
        found.notes = findings.with(notes::of_roles(&found.roles, points));
        Ok(found)
    }

    /// Gives each column its role, and measures the related ones.
    fn examine(
        &mut self,
        (space, spreads): (&Space, &[f64]),
        units: Units,
        options: &IntrinsicOptions,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<()> {
        let width = space.n_columns();
        let is_by_columns =
            options.metric == Metric::Euclidean && options.standardize != Standardize::Never;
        let mut read = None;
        if is_by_columns && width <= MOST_EXAMINED {
            let (sample, is_narrow) =
                (sample(space, SAMPLED_VALUES / width, context)?, width <= MOST_MODELLED);
            let all = Columns::read(&sample, &self.roles.related, is_narrow, context)?;
            let spread = |column: &Column| column.deviation / space.scaling().factors[column.index];
            let is_number = |column: &Column| space.points().kind(column.index) == Kind::Number;
            self.roles = Roles::of(&all, units, &spread, &is_number, context)?;
            read = is_narrow.then_some(all);
        }
        // Columns that are all unrelated need no neighbours, but their profile is evidence too.
        let is_counted = self.roles.related.is_empty();
        let measured = if is_counted { &self.roles.unrelated } else { &self.roles.related };
        let (mut space, mut spreads) = (space.clone(), Cow::from(spreads));
        if measured.is_empty() {
            return Ok(());
        } else if measured.len() < width {
            // Rows that differed only in the other columns are now repeats.
            let part = Prepared {
                space: space.select_columns(measured),
                spreads: measured.iter().map(|&j| spreads[j]).collect(),
                steps: Vec::new(),
                merged: Vec::new(),
            };
            let part = part.merge_copies(context)?.0;
            (space, spreads, read) = (part.space, part.spreads.into(), None);
        }
        if space.n_rows() < MIN_ROWS {
            self.n_distinct = if is_counted { self.n_distinct } else { space.n_rows() };
            return Ok(());
        }
        let mut model = None;
        if is_by_columns {
            let is_shared = units == Units::Shared && !is_counted;
            let given = match read {
                Some(given) => given,
                None => {
                    let sample = sample(&space, usize::MAX, context)?;
                    Columns::read(&sample, &modelled(&spreads, is_shared)?, true, context)?
                }
            };
            let kind = (is_shared, self.roles.are_items);
            model = Some(Model::fit(given, space.n_columns(), kind, context)?);
        }
        self.read_views(&space, model, options.theiler, findings, context)
    }

    fn read_views(
        &mut self,
        space: &Space,
        model: Option<Model>,
        theiler: usize,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<()> {
        let weight = model.as_ref().map_or(0.0, |model| model.weight);
        self.noise_share = model.as_ref().map_or(0.0, |model| model.noise_share);
        self.are_clusters = model.as_ref().is_some_and(|model| model.are_clusters);
        for (is_above_floor, weight) in [(true, weight), (false, 1.0 - weight)] {
            let coordinates = match &model {
                _ if weight == 0.0 => continue,
                Some(model) if is_above_floor => Some(model.above_floor(space, context)?),
                Some(model) if !model.is_as_given => {
                    let rounded = Some(model.coarsely_rounded()).filter(|found| !found.is_empty());
                    let columns = rounded.map(|columns| space.points().label(&columns));
                    findings.dither = columns.map(|columns| Dither { columns, restored: 0 });
                    Some(model.plain(space, context)?)
                }
                _ => None,
            };
            let view = match &coordinates {
                Some(values) => {
                    let points =
                        Points::new(values).placed(|row| space.points().original_row(row))?;
                    Space::of_coordinates(points, Metric::Euclidean).held(context)?
                }
                None => space.clone(),
            };
            let setting =
                Setting { model: model.as_ref(), is_above_floor, theiler: 0, is_in_time: false };
            let evidence = self.gather(view, setting, theiler, findings, context)?;
            let posterior = Posterior::of(&evidence.statistics);
            self.readings.push(Reading { weight, is_above_floor, evidence, posterior });
        }
        Ok(())
    }

    /// The evidence in one view, from rows that are far enough apart in time.
    fn gather(
        &mut self,
        mut view: Space,
        setting: Setting,
        theiler: usize,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<Evidence> {
        let n_rows = view.n_rows();
        ensure_option!(
            most_neighbors(n_rows, theiler) + 1 >= MIN_ROWS,
            "theiler",
            "is {theiler}, which leaves too few neighbours among {n_rows} rows; use at most {}",
            (n_rows - MIN_ROWS) / 2
        );
        measure_ahead(&view, context)?;
        if theiler == 0 && self.readings.is_empty() {
            self.order = RowOrder::of(&view, context)?;
            findings.order = self.order;
        }
        let theiler = self.order.window(theiler).min((n_rows - MIN_ROWS) / 2);
        // Neighbours from one other stretch of the record would come in a run.
        let stride = (theiler / 2).min(n_rows / FEWEST_THINNED).min(n_rows / (8 * theiler + 1));
        if stride > 1 {
            view = view.select_rows(buffer::collect((0..n_rows).step_by(stride))?);
            findings.stride = Some((stride, n_rows));
        }
        let is_in_time = theiler > 0 || self.order == RowOrder::Path;
        Evidence::gather(&view, Setting { theiler, is_in_time, ..setting }, context)
    }
}

/// At most so many rows, in an order that their contents decide.
fn sample<'a>(space: &Space<'a>, most: usize, context: &Context) -> Result<Space<'a>> {
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    let size = (16 * SAMPLED_ROWS.1 / width).clamp(SAMPLED_ROWS.0, SAMPLED_ROWS.1).min(most);
    if width <= MOST_MODELLED {
        let mut keyed = buffer::collect(row_keys(space, context)?.into_iter().zip(0..))?;
        if n_rows > size {
            keyed.select_nth_unstable(size);
            keyed.truncate(size);
        }
        keyed.sort_unstable();
        return Ok(space.select_rows(keyed.into_iter().map(|(_, row)| row).collect()));
    }
    let some = space.points().select_columns(evenly(&buffer::collect(0..width)?, MOST_EXAMINED)?);
    let rows = Sample::draw(&some, size, 0, context)?.rows()?;
    // Rows of a very sparse table may differ in none of those columns.
    let is_short = rows.len() < MIN_ROWS.min(n_rows);
    Ok(space.select_rows(if is_short { buffer::collect(0..size.min(n_rows))? } else { rows }))
}

/// A filled gap is a little off the surface, so complete rows show it better.
fn complete_if_enough<'a>(space: Space<'a>, filled_rows: &[usize]) -> Result<Space<'a>> {
    if filled_rows.is_empty() {
        return Ok(space);
    }
    let is_complete =
        |&row: &usize| filled_rows.binary_search(&space.points().original_row(row)).is_err();
    let complete = buffer::collect((0..space.n_rows()).filter(is_complete))?;
    let is_enough = complete.len() >= ENOUGH_COMPLETE.max(space.n_rows() / 5);
    Ok(if is_enough { space.select_rows(complete) } else { space })
}
