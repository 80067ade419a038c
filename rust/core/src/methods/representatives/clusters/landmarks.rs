//! The rows that clusters are fitted on, and the search for a row's nearest ones.

use ndarray::Array2;

use super::Input;
use crate::base::buffer;
use crate::data::chunks::wire;
use crate::kernels::geometry::{ColumnScaling, Space, euclidean};
use crate::kernels::neighbors::{Index, Nearest};
use crate::{Context, Metric, Result};

/// Landmarks, and how the rows of a table are measured against them.
#[derive(Debug, Clone)]
pub(in super::super) struct Landmarks {
    /// A row per landmark. It has no columns if the table is a matrix.
    pub coordinates: Array2<f64>,
    /// For a matrix: the landmarks' columns, and the coordinate that stands for no distance at all.
    in_matrix: Option<(ColumnScaling, f64)>,
}

wire!(Landmarks { coordinates, in_matrix });

impl Landmarks {
    pub(super) fn new(input: &Input, rows: &[usize], context: &Context) -> Result<Self> {
        let Some(floor) = input.matrix_floor else {
            let coordinates = input.space.select_rows(rows.to_vec()).to_array(context)?;
            return Ok(Self { coordinates, in_matrix: None });
        };
        let mut scaling = ColumnScaling { columns: rows.to_vec(), ..input.space.scaling().clone() };
        scaling.offsets.truncate(rows.len());
        scaling.factors.truncate(rows.len());
        Ok(Self { coordinates: Array2::zeros((rows.len(), 0)), in_matrix: Some((scaling, floor)) })
    }

    pub fn is_matrix(&self) -> bool {
        self.in_matrix.is_some()
    }

    /// Rows, ready to be searched for. Those of a matrix keep the landmarks' columns alone.
    pub(super) fn queries<'a>(&self, rows: &Space<'a>) -> Space<'a> {
        match &self.in_matrix {
            Some((scaling, _)) => scaling.apply(rows.points(), Metric::Euclidean),
            None => rows.clone(),
        }
    }

    pub fn finder(&self, context: &Context) -> Result<Finder<'_>> {
        if let Some((_, closest)) = self.in_matrix {
            return Ok(Finder::Matrix { closest });
        }
        Index::new(&euclidean(&self.coordinates), context).map(|index| Finder::Index(index.into()))
    }
}

/// Finds the landmarks nearest to rows.
pub(in super::super) enum Finder<'a> {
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
