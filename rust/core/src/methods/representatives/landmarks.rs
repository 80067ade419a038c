//! The rows that clusters are fitted on, and the search for a row's nearest ones.

use ndarray::Array2;

use super::input::Input;
use super::options::Affinity;
use crate::base::buffer;
use crate::data::points::Points;
use crate::kernels::geometry::{ColumnScaling, Space};
use crate::kernels::neighbors::{Index, Nearest};
use crate::{Context, Metric, Result};

/// Landmarks, and how the rows of a table are measured against them.
#[derive(Debug, Clone, PartialEq)]
pub struct Landmarks {
    /// What makes two rows neighbours.
    pub metric: Affinity,
    /// The columns of a table that count. In a matrix, those of the landmarks.
    pub columns: Vec<usize>,
    /// Subtracted from each of `columns`.
    pub offsets: Vec<f64>,
    /// What each is then multiplied by.
    pub factors: Vec<f64>,
    /// The largest size of a coordinate.
    pub limit: f64,
    /// The coordinate in a matrix that stands for no distance at all.
    pub closest: f64,
    /// A row per landmark. It has no columns if the table is a matrix.
    pub coordinates: Array2<f64>,
}

impl Landmarks {
    pub(super) fn new(input: &Input, rows: &[usize], context: &Context) -> Result<Self> {
        let ColumnScaling { mut columns, mut offsets, mut factors, limit, .. } =
            input.space.scaling().clone();
        let coordinates = if input.metric.is_matrix() {
            columns = rows.to_vec();
            offsets.truncate(rows.len());
            factors.truncate(rows.len());
            Array2::zeros((rows.len(), 0))
        } else {
            input.space.select_rows(rows.to_vec()).to_array(context)?
        };
        let Input { metric, closest, .. } = *input;
        Ok(Self { metric, columns, offsets, factors, limit, closest, coordinates })
    }

    pub(super) fn len(&self) -> usize {
        self.coordinates.nrows()
    }

    /// `points` has all columns of the table.
    pub(super) fn space_of<'a>(&self, points: &Points<'a>) -> Space<'a> {
        let scaling = ColumnScaling {
            columns: self.columns.clone(),
            offsets: self.offsets.clone(),
            factors: self.factors.clone(),
            limit: self.limit,
            unit: 1.0,
        };
        scaling.apply(points, self.metric.of_coordinates())
    }

    /// The rows of the input, ready to be searched for.
    pub(super) fn space_of_input<'a>(&self, input: &Input<'a>) -> Space<'a> {
        let space = &input.space;
        if self.metric.is_matrix() { self.space_of(space.points()) } else { space.clone() }
    }

    pub(super) fn finder(&self, context: &Context) -> Result<Finder<'_>> {
        if self.metric.is_matrix() {
            return Ok(Finder::Matrix { closest: self.closest });
        }
        Index::new(&euclidean(&self.coordinates), context).map(|index| Finder::Index(index.into()))
    }
}

pub(super) fn euclidean(coordinates: &Array2<f64>) -> Space<'_> {
    Space::of_coordinates(Points::new(coordinates), Metric::Euclidean)
}

/// Finds the landmarks nearest to rows.
pub(super) enum Finder<'a> {
    Index(Box<Index<'a>>),
    Matrix { closest: f64 },
}

impl Finder<'_> {
    pub fn nearest(&self, rows: &Space, k: usize, context: &Context) -> Result<Nearest> {
        match self {
            Self::Index(index) => index.nearest_to(rows, k, context),
            Self::Matrix { closest } => least_entries(rows, k, *closest, context),
        }
    }
}

/// Where a row's largest value is tied, as the zeros of a sparse similarity are, it marks unrelated
/// samples. Their places in the list go to the nearest landmark again.
fn least_entries(rows: &Space, k: usize, closest: f64, context: &Context) -> Result<Nearest> {
    let mut distances = buffer::matrix(rows.n_rows(), k)?;
    let mut indices = buffer::matrix(rows.n_rows(), k)?;
    let lists = distances.rows_mut().into_iter().zip(indices.rows_mut()).enumerate();
    let new_state = || Ok((Vec::new(), buffer::with_capacity::<(f64, usize)>(rows.n_columns())?));
    context.fold(lists, new_state, |(staged, ranked), (row, (mut distances, mut indices))| {
        let values = &*rows.rows(row..row + 1, staged)?;
        let largest = values.iter().copied().fold(f64::MIN, f64::max);
        let is_tied = values.iter().filter(|&&value| value == largest).count() > 1;
        let order = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        ranked.clear();
        ranked.extend(values.iter().map(|value| value + 0.0).zip(0..));
        ranked.select_nth_unstable_by(k - 1, order);
        ranked[..k].sort_unstable_by(order);
        for (rank, &(value, landmark)) in ranked[..k].iter().enumerate() {
            distances[rank] = (value - closest).clamp(0.0, f64::MAX);
            indices[rank] = if is_tied && value == largest { ranked[0].1 } else { landmark };
        }
        Ok(())
    })?;
    Ok(Nearest { distances, indices })
}
