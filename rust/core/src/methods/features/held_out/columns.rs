//! The columns of a sample, as the learners read them.

use std::sync::Arc;

use crate::base::buffer;
use crate::data::points::Points;
use crate::kernels::learners::Feature;
use crate::prepare::{DatePart, date_parts};
use crate::{Context, Kind, Result};

/// The most cells that are held at once, at nine bytes each.
pub(super) const MOST_CELLS: usize = 5 << 20;

/// The parts of one column: itself, or a date's trend, season, weekday and hour.
pub(super) type Column = Arc<[Feature]>;

pub(super) struct Columns<'a> {
    points: Points<'a>,
    /// Empty if there are too many, and then each is made when it is needed.
    held: Vec<Column>,
}

impl<'a> Columns<'a> {
    pub fn new(points: Points<'a>, context: &Context) -> Result<Self> {
        let mut columns = Self { points, held: Vec::new() };
        if columns.n_rows() * columns.len() <= MOST_CELLS {
            columns.held = columns.some(&Vec::from_iter(0..columns.len()), context)?;
        }
        Ok(columns)
    }

    pub fn len(&self) -> usize {
        self.points.n_columns()
    }

    pub fn n_rows(&self) -> usize {
        self.points.n_rows()
    }

    pub fn some(&self, columns: &[usize], context: &Context) -> Result<Vec<Column>> {
        if !self.held.is_empty() {
            return Ok(columns.iter().map(|&column| self.held[column].clone()).collect());
        }
        context.for_work(20 * columns.len() * self.n_rows()).map(columns.iter(), |room, &column| {
            let values = buffer::scratch(room, self.n_rows())?;
            self.points.read_column(column, 0, values);
            match self.points.kind(column) {
                Kind::Category => Ok([Feature::category(values)?].into()),
                Kind::Date => date(values),
                _ => Ok([Feature::quantity(values)?].into()),
            }
        })
    }
}

fn date(seconds: &[f64]) -> Result<Column> {
    let feature = |part: DatePart| {
        let values = buffer::collect(seconds.iter().map(|&date| part.of(date)))?;
        match part {
            DatePart::Weekday => Feature::category(&values),
            _ => Feature::quantity(&values),
        }
    };
    let cycles = date_parts(seconds).into_iter().filter(|&part| part != DatePart::Trend);
    [DatePart::Trend].into_iter().chain(cycles).map(feature).collect()
}

/// The parts of each of the `columns`, as a design takes them.
pub(super) fn blocks(columns: &[Column]) -> Vec<&[Feature]> {
    columns.iter().map(|column| &column[..]).collect()
}

/// The parts of some columns in one list, as trees take them.
pub(super) struct Parts<'a> {
    pub features: Vec<&'a Feature>,
    sizes: Vec<usize>,
}

impl<'a> Parts<'a> {
    pub fn of(columns: &'a [Column], places: &[usize]) -> Self {
        let chosen = || places.iter().map(|&place| &columns[place][..]);
        Self { features: chosen().flatten().collect(), sizes: chosen().map(<[_]>::len).collect() }
    }

    /// For each column, the greatest of the `values` of its parts.
    pub fn greatest(&self, mut values: &[f64]) -> Vec<f64> {
        let own = |&size: &usize| values.split_off(..size).unwrap_or_default().iter().copied();
        self.sizes.iter().map(own).map(|values| values.fold(f64::MIN, f64::max)).collect()
    }
}

/// The `items` from the greatest merit down. Equals stay in order.
pub(super) fn by_merit(items: &[usize], merits: &[f64]) -> Vec<usize> {
    let mut places = Vec::from_iter(0..items.len());
    places.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
    places.into_iter().map(|place| items[place]).collect()
}

/// The place of the greatest merit, or of an earlier one that is all but equal. So of two columns
/// that say the same the first is chosen, which is more often the source of the other.
pub(super) fn first_best(merits: &[f64]) -> Option<usize> {
    let best = merits.iter().copied().fold(f64::MIN, f64::max);
    merits.iter().position(|&merit| merit >= best - 2e-3 * best.abs())
}

/// Those of `0..count` that are not `taken`.
pub(super) fn others(count: usize, taken: &[usize]) -> Vec<usize> {
    let mut is_free = vec![true; count];
    taken.iter().for_each(|&place| is_free[place] = false);
    (0..count).filter(|&place| is_free[place]).collect()
}
