//! The columns of a mixed table that may hold quantities, in a bounded number of complete rows.

use ndarray::Array2;

use super::check::validate_for;
use super::fill::fill_gaps;
use super::findings::{Findings, Repeats, Sampled};
use crate::base::buffer;
use crate::base::note::counted;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::data::validate::{Validated, validate_mixed};
use crate::kernels::rows::Sample;
use crate::{Context, DistanceOptions, Kind, Note, NoteCode, Result, Table};

/// The values that are kept, and the limits on the rows, of a complete table and of one with gaps.
const COMPLETE: (usize, usize, usize) = (1 << 23, 1 << 12, 1 << 17);
const WITH_GAPS: (usize, usize, usize) = (1 << 19, 1 << 10, 1 << 13);

/// So many columns of few values may be the items of a scale, which share continuous causes.
pub(crate) const FEWEST_ITEMS: usize = 8;

pub(crate) struct Quantities<'a> {
    /// In the table's order, and without gaps. `None` if every column is a category.
    pub data: Option<Validated<'a>>,
    /// The table's columns whose levels have no order. Many of two levels, as the yes-or-no items of a
    /// test are, stay among the `data` instead.
    pub categories: Vec<usize>,
    /// Positions in the table of the rows whose gaps were filled, ascending.
    pub filled_rows: Vec<usize>,
    /// The rows that these stand for, less the repeats that the sample met.
    pub n_rows: usize,
    pub findings: Findings,
}

impl<'a> Quantities<'a> {
    /// `room` takes the rows if their gaps are filled.
    pub fn of(
        table: Table<'a>,
        options: &DistanceOptions,
        room: &'a mut Array2<f64>,
        context: &Context,
    ) -> Result<Self> {
        table.check_shape()?;
        let (mut findings, policy) = (Findings::default(), options.nan_policy);
        let data = if options.metric.is_matrix() {
            let table = table.whole(policy, "metric=\"precomputed\"", context)?.0;
            validate_for(table, options.metric, policy, &mut findings.notes, context)?
        } else {
            validate_mixed(table, policy, &mut findings.notes, context)?
        };
        let Validated { mut points, mut bounds } = data;
        let is_category = |&j: &usize| points.kind(j) == Kind::Category;
        let is_flag = |&j: &usize| bounds.high[j] - bounds.low[j] <= 1.0;
        let declared = || (0..points.n_columns()).filter(is_category);
        let n_flags = declared().filter(is_flag).count();
        let are_items = n_flags >= FEWEST_ITEMS && 2 * n_flags > declared().count();
        let is_nominal = |j: &usize| is_category(j) && !(are_items && is_flag(j));
        let (nominal, kept): (Vec<usize>, Vec<usize>) =
            (0..points.n_columns()).partition(is_nominal);
        let categories = nominal.iter().map(|&j| points.original_column(j)).collect();
        let n_rows = points.n_rows();
        let mut found = Self { data: None, categories, filled_rows: Vec::new(), n_rows, findings };
        if kept.is_empty() {
            return Ok(found);
        }
        if !nominal.is_empty() {
            (bounds, points) = (bounds.select(&kept), points.select_columns(kept));
        }
        // Rows that are elsewhere, or have gaps, can be checked only once they are here.
        let is_checked = !points.is_chunked() && bounds.finite;
        if is_checked {
            options.metric.check_rows(&points, context)?;
        }
        let (values, fewest, most) = if bounds.finite { COMPLETE } else { WITH_GAPS };
        let size = (values / points.n_columns()).clamp(fewest, most);
        let is_sampled = n_rows > size && !options.metric.is_matrix();
        if is_sampled || !bounds.finite {
            let sample;
            (points, sample) = Sample::take(&points, size, options.random_state, context)?;
            found.record(&sample);
            if !bounds.finite {
                points = found.fill(&points, room, context)?;
                bounds = Bounds::of(&points, context)?;
            }
            let mut rows = buffer::collect(0..points.n_rows())?;
            rows.sort_unstable_by_key(|&row| points.original_row(row));
            points = points.select_rows(rows);
        } else {
            points = points.take_all(context)?;
        }
        if !is_checked {
            options.metric.check_rows(&points, context)?;
        }
        Ok(Self { data: Some(Validated { points, bounds }), ..found })
    }

    fn record(&mut self, sample: &Sample) {
        let (size, covered, n_rows) = (sample.picks.len(), sample.rows_covered(), self.n_rows);
        self.n_rows = (n_rows as u128 * size as u128 / covered as u128) as usize;
        let is_estimate = covered < n_rows;
        self.findings.repeats = Repeats { is_estimate, ..Repeats::exact(n_rows - self.n_rows) };
        self.findings.sample = is_estimate.then_some(Sampled { size, n_rows });
    }

    fn fill(
        &mut self,
        points: &Points<'a>,
        room: &'a mut Array2<f64>,
        context: &Context,
    ) -> Result<Points<'a>> {
        let (table, n_rows, width) = (points.table(), points.n_rows(), points.n_columns());
        let columns = Vec::from_iter((0..width).map(|j| points.original_column(j)));
        *room = buffer::matrix(n_rows, table.shape().1)?;
        for (&j, values) in columns.iter().zip(fill_gaps(points, context)?.rows()) {
            room.column_mut(j).assign(&values);
        }
        let has_gap = |&row: &usize| (0..width).any(|j| points.value(row, j).is_nan());
        self.filled_rows =
            buffer::collect((0..n_rows).filter(has_gap).map(|row| points.original_row(row)))?;
        self.filled_rows.sort_unstable();
        if !self.filled_rows.is_empty() {
            let message = format!(
                "Filled the gaps in {} of {n_rows} from the other columns, which can hide a weak \
                 dimension; pass nan_policy=\"omit\" to use complete rows alone.",
                counted(self.filled_rows.len(), "row")
            );
            self.findings.notes.push(Note::new(NoteCode::Missing, message));
        }
        let room: &'a Array2<f64> = room;
        Points::new(table.with_cells(room))
            .select_columns(columns)
            .placed(|row| points.original_row(row))
    }
}
