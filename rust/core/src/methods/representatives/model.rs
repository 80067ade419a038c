//! What is kept of a fit, to place new rows.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis};

use super::clusters::{ClusterModel, Scores, UNAMBIGUOUS};
use super::subset::{SubsetModel, nearest_among};
use crate::base::buffer;
use crate::data::chunks::{Wire, wire, wire_as};
use crate::data::points::Points;
use crate::prepare::{MappedRows, RowMap};
use crate::{Context, Error, NanPolicy, Result, Table};

/// The clusters and the chosen rows of a fit. Its size does not grow with the table's rows.
#[derive(Debug, Clone)]
pub struct RepresentativeModel {
    pub(super) map: Arc<RowMap>,
    pub(super) clusters: Option<ClusterModel>,
    pub(super) subset: Option<SubsetModel>,
}

wire!(RepresentativeModel { map, clusters, subset });
wire_as!(Arc<RowMap> => RowMap, |map| RowMap::clone(map), |map| Ok(map.into()));

/// Where rows belong. Each field has an entry, or a row, per row of the table.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct ClusterAssignments {
    /// The cluster with the largest share, or −1 for a row that was left out.
    pub labels: Vec<i64>,
    /// The clusters' shares, which sum to 1, or are NaN. They are not calibrated probabilities.
    pub posteriors: Array2<f64>,
    /// How much more a row leans to another cluster than its own cluster does as a whole.
    pub ambiguity: Vec<f64>,
    /// Whether a row is unusually far from its neighbours, for its cluster, or from its stand-in.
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
        self.predict_rows(&self.new_rows(x.into(), nan_policy, context)?, context)
    }

    fn predict_rows(&self, rows: &MappedRows, context: &Context) -> Result<ClusterAssignments> {
        if let Some(clusters) = &self.clusters {
            let scores = clusters.score(&rows.coordinates(context)?.space(), context)?;
            return ClusterAssignments::new(scores, &clusters.fences, &rows.points, context);
        }
        let subset = self.subset()?;
        let gaps = nearest_among(subset.coordinates.view(), rows, false, context)?.gaps;
        ClusterAssignments::of_one_cluster(&gaps, subset.fence, &rows.points, context)
    }

    /// For each row of `x`, where the nearest chosen row is in the result's `indices`, or −1 if the
    /// row is left out.
    ///
    /// ```
    /// use datapith::{Context, NanPolicy, RepresentativeOptions, SubsetSize, ndarray::array};
    ///
    /// let (x, context) = (array![[0.0], [1.0], [2.5], [20.0], [21.0], [22.5]], Context::new());
    /// let options = RepresentativeOptions { size: Some(SubsetSize::Rows(2)), ..Default::default() };
    /// let model = datapith::select_representatives(&x, &options, &context)?.model;
    /// assert_eq!(model.stand_ins(&array![[19.0], [3.0]], NanPolicy::Raise, &context)?, [1, 0]);
    /// # Ok::<(), datapith::Error>(())
    /// ```
    pub fn stand_ins<'a>(
        &self,
        x: impl Into<Table<'a>>,
        nan_policy: NanPolicy,
        context: &Context,
    ) -> Result<Vec<i64>> {
        let (subset, rows) = (self.subset()?, self.new_rows(x.into(), nan_policy, context)?);
        let places = nearest_among(subset.coordinates.view(), &rows, false, context)?.places;
        let slots = places.into_iter().map(|place| subset.slots[place] as i64).collect();
        rows.points.per_table_row(slots, -1)
    }

    /// The model as bytes, for another process that runs the same version.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Wire::to_bytes(self)
    }

    /// The model that [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Wire::from_bytes(bytes)
    }

    /// The landmarks and chosen rows that each new row is measured against.
    pub fn n_references(&self) -> usize {
        let landmarks = self.clusters.as_ref().map_or(0, |clusters| clusters.affinities.nrows());
        landmarks + self.subset.as_ref().map_or(0, |subset| subset.slots.len())
    }

    fn subset(&self) -> Result<&SubsetModel> {
        let problem = "only a subset has stand-ins; pass size to select_representatives";
        self.subset.as_ref().ok_or_else(|| Error::InvalidInput(problem.into()))
    }

    pub(crate) fn new_rows<'a>(
        &self,
        table: Table<'a>,
        mut nan_policy: NanPolicy,
        context: &Context,
    ) -> Result<MappedRows<'a>> {
        table.check_readable()?;
        let mut remedy = "pass the same columns, with one row per sample";
        if self.clusters.as_ref().is_some_and(|clusters| clusters.landmarks.is_matrix()) {
            remedy = "give each row an entry for every sample of the fit";
            nan_policy = if nan_policy == NanPolicy::Use { NanPolicy::Raise } else { nan_policy };
        }
        MappedRows::of_new_rows(table, (&self.map, remedy), nan_policy, context)
    }
}

impl ClusterAssignments {
    /// `scores` are those of `points`, which may lack some rows of their table.
    pub(super) fn new(
        scores: Scores,
        fences: &[f64],
        points: &Points,
        context: &Context,
    ) -> Result<Self> {
        let Scores { labels, posteriors, ambiguity, radii } = scores;
        let is_outlier = context.tabulate(radii.len(), |row| radii[row] > fences[labels[row]])?;
        let is_clear = |row: usize| (ambiguity[row] <= UNAMBIGUOUS) & !is_outlier[row];
        let is_representative = context.tabulate(radii.len(), is_clear)?;
        let labels = labels.into_iter().map(|label| label as i64).collect();
        Self { labels, posteriors, ambiguity, is_outlier, is_representative }.in_table(points)
    }

    /// For a subset without clusters, whose outliers are beyond the `fence` from their stand-ins.
    pub(super) fn of_one_cluster(
        gaps: &[f64],
        fence: f64,
        points: &Points,
        context: &Context,
    ) -> Result<Self> {
        let n_rows = gaps.len();
        let found = Self {
            labels: buffer::zeros(n_rows)?,
            posteriors: Array1::from(context.tabulate(n_rows, |_| 1.0)?).insert_axis(Axis(1)),
            ambiguity: buffer::zeros(n_rows)?,
            is_outlier: context.tabulate(n_rows, |row| gaps[row] > fence)?,
            is_representative: context.tabulate(n_rows, |row| gaps[row] <= fence)?,
        };
        found.in_table(points)
    }

    /// Adds the rows of the table that are not among `points`.
    fn in_table(self, points: &Points) -> Result<Self> {
        Ok(Self {
            labels: points.per_table_row(self.labels, -1)?,
            posteriors: points.matrix_per_table_row(self.posteriors, f64::NAN)?,
            ambiguity: points.per_table_row(self.ambiguity, f64::NAN)?,
            is_outlier: points.per_table_row(self.is_outlier, false)?,
            is_representative: points.per_table_row(self.is_representative, false)?,
        })
    }
}
