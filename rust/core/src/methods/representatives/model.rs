//! What is kept of a fit, to score new rows.

use ndarray::Array2;

use super::landmarks::Landmarks;
use super::scores::{Scorer, Scores, UNAMBIGUOUS};
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::base::note::counted;
use crate::data::points::Points;
use crate::kernels::panels::Panel;
use crate::prepare::validate_for;
use crate::{Context, NanPolicy, Result, Table};

/// Clusters as plain arrays, whose size does not grow with the table's rows.
#[derive(Debug, Clone, PartialEq)]
pub struct RepresentativeModel {
    /// The width of the table that was fitted.
    pub n_columns: usize,
    /// The rows that the clusters were fitted on.
    pub landmarks: Landmarks,
    /// The landmarks that each row is tied to.
    pub n_neighbors: usize,
    /// How strongly each landmark speaks for each cluster.
    pub affinities: Array2<f64>,
    /// The cosine between each pair of clusters.
    pub overlaps: Array2<f64>,
    /// For each cluster, the distance to a row's last neighbour beyond which it is an outlier.
    pub fences: Vec<f64>,
}

/// Where rows belong. Each field has an entry, or a row, per row of the table.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct ClusterAssignments {
    /// The cluster with the largest share, or −1 for a row that was left out.
    pub labels: Vec<i64>,
    /// The clusters' shares, which sum to 1, or are NaN. They are not calibrated probabilities.
    pub posteriors: Array2<f64>,
    /// How much more a row leans to another cluster than its own cluster does as a whole.
    pub ambiguity: Vec<f64>,
    /// Whether a row is unusually far from its neighbours, for its cluster.
    pub is_outlier: Vec<bool>,
    /// Whether a row belongs to one cluster alone, and is no outlier.
    pub is_representative: Vec<bool>,
}

impl RepresentativeModel {
    /// Scores rows, each by itself, so that a table can be passed in chunks. After a fit to a matrix,
    /// a row holds its distance or similarity to every row of that matrix.
    ///
    /// ```
    /// use datapith::{Context, NanPolicy, RepresentativeOptions, select_representatives};
    ///
    /// let x = ndarray::array![[0.0], [1.0], [2.5], [20.0], [21.0], [22.5]];
    /// let options = RepresentativeOptions { n_clusters: Some(2), ..Default::default() };
    /// let model = select_representatives(&x, &options, &Context::new())?.model;
    /// let new = model.predict(&ndarray::array![[19.0], [-90.0]], NanPolicy::Raise, &Context::new())?;
    /// assert_eq!((new.labels, new.is_outlier), (vec![1, 0], vec![false, true]));
    /// # Ok::<(), datapith::Error>(())
    /// ```
    pub fn predict<'a>(
        &self,
        x: impl Into<Table<'a>>,
        nan_policy: NanPolicy,
        context: &Context,
    ) -> Result<ClusterAssignments> {
        self.predict_table(x.into(), nan_policy, context)
    }

    fn predict_table(
        &self,
        table: Table,
        nan_policy: NanPolicy,
        context: &Context,
    ) -> Result<ClusterAssignments> {
        ensure_input!(self.is_whole(), "the model's arrays do not fit together; fit it again");
        let (metric, found) = (self.landmarks.metric, table.shape().1);
        ensure_input!(
            found == self.n_columns,
            "the new rows have {}, but the fit had {}; {}",
            counted(found, "column"),
            self.n_columns,
            if metric.is_matrix() {
                "give each row an entry for every sample of the fit"
            } else {
                "pass the same columns, with one row per sample"
            }
        );
        let data =
            validate_for(table, metric.of_coordinates(), nan_policy, &mut Vec::new(), context)?;
        let scorer = Scorer {
            affinities: Panel::from_view(self.affinities.view())?,
            overlaps: Panel::from_view(self.overlaps.view())?,
        };
        let (rows, finder) =
            (self.landmarks.space_of(&data.points), self.landmarks.finder(context)?);
        let scores = scorer.score(&rows, &finder, self.n_neighbors, context)?;
        ClusterAssignments::new(scores, &self.fences, &data.points)
    }

    pub(super) fn is_whole(&self) -> bool {
        let Landmarks { metric, columns, offsets, factors, coordinates, .. } = &self.landmarks;
        let (size, count) = (self.landmarks.len(), self.fences.len());
        count > 0
            && (1..=size).contains(&self.n_neighbors)
            && (self.affinities.dim(), self.overlaps.dim()) == ((size, count), (count, count))
            && columns.len() == if metric.is_matrix() { size } else { coordinates.ncols().max(1) }
            && (offsets.len(), factors.len()) == (columns.len(), columns.len())
            && columns.iter().all(|&column| column < self.n_columns)
    }
}

impl ClusterAssignments {
    /// `scores` are those of `points`, which may lack some rows of their table.
    pub(super) fn new(scores: Scores, fences: &[f64], points: &Points) -> Result<Self> {
        let Scores { labels, mut posteriors, ambiguity, radii } = scores;
        let is_outlier = |row: usize| radii[row] > fences[labels[row]];
        let is_representative = |row: usize| ambiguity[row] <= UNAMBIGUOUS && !is_outlier(row);
        let n_rows = points.table().shape().0;
        if points.n_rows() < n_rows {
            let mut all = buffer::matrix(n_rows, fences.len())?;
            all.fill(f64::NAN);
            for (row, shares) in posteriors.rows().into_iter().enumerate() {
                all.row_mut(points.original_row(row)).assign(&shares);
            }
            posteriors = all;
        }
        Ok(Self {
            labels: per_table_row(points, -1, |row| labels[row] as i64)?,
            posteriors,
            ambiguity: per_table_row(points, f64::NAN, |row| ambiguity[row])?,
            is_outlier: per_table_row(points, false, is_outlier)?,
            is_representative: per_table_row(points, false, is_representative)?,
        })
    }
}

/// A value for each row of the table behind `points`.
pub(super) fn per_table_row<T: Clone>(
    points: &Points,
    left_out: T,
    value: impl Fn(usize) -> T,
) -> Result<Vec<T>> {
    let mut values = buffer::filled(left_out, points.table().shape().0)?;
    (0..points.n_rows()).for_each(|row| values[points.original_row(row)] = value(row));
    Ok(values)
}
