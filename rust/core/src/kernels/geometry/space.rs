//! Rows with a metric. Coordinates are made as rows are read, so a large table is never copied.

use std::sync::{Arc, OnceLock};

use super::metric::Metric;
use super::scaling::ColumnScaling;
use super::sums::KeptSums;
use crate::base::random::mix;
use crate::data::points::Points;
use crate::data::validate::Validated;

/// What the neighbour and pair kernels work on. Cloning is cheap.
///
/// Rows are read as the metric's [`Input`](super::metric::Input) says. The distance between two
/// directions is their chord.
#[derive(Debug, Clone)]
pub(crate) struct Space<'a> {
    points: Points<'a>,
    scaling: Arc<ColumnScaling>,
    metric: Metric,
    /// The width of the uniform noise on each coordinate, and its seed.
    pub(super) dither: Option<(Arc<[f64]>, u64)>,
    /// Whether the coordinates are the table's columns, in order.
    pub(super) has_all_columns: bool,
    /// The coordinates by stored row, if they are kept.
    pub(super) held: Option<Arc<Vec<f64>>>,
    /// Shared by all choices among the rows.
    pub(super) sums: Arc<OnceLock<KeptSums>>,
}

impl<'a> Space<'a> {
    pub fn new(points: Points<'a>, scaling: Arc<ColumnScaling>, metric: Metric) -> Self {
        let has_all_columns = has_all_columns(&points);
        Self {
            points,
            scaling,
            metric,
            dither: None,
            has_all_columns,
            held: None,
            sums: Arc::default(),
        }
    }

    /// The numbers as given.
    pub fn exact(data: &Validated<'a>, metric: Metric) -> Self {
        let scaling = ColumnScaling::exact(&data.points, &data.bounds, metric);
        Self::new(data.points.clone(), Arc::new(scaling), metric)
    }

    /// Values that are coordinates already, such as rows read from another space.
    pub fn of_coordinates(points: Points<'a>, metric: Metric) -> Self {
        let width = points.n_columns();
        let scaling = ColumnScaling {
            columns: (0..width).map(|j| points.original_column(j)).collect(),
            offsets: vec![0.0; width],
            factors: vec![1.0; width],
            limit: f64::MAX,
            unit: 1.0,
        };
        Self::new(points, Arc::new(scaling), metric)
    }

    /// The rows and columns behind the space, to map positions back and to name columns.
    pub fn points(&self) -> &Points<'a> {
        &self.points
    }

    pub fn scaling(&self) -> &ColumnScaling {
        &self.scaling
    }

    pub fn metric(&self) -> Metric {
        self.metric
    }

    pub fn n_rows(&self) -> usize {
        self.points.n_rows()
    }

    pub fn n_columns(&self) -> usize {
        self.points.n_columns()
    }

    /// A distance in this space, times this, is in the caller's units (or in standardised ones).
    pub fn unit(&self) -> f64 {
        self.scaling.unit
    }

    /// A distance in this space as the caller knows it. A chord becomes 1 − cos.
    #[inline]
    pub fn reported(&self, distance: f64) -> f64 {
        match self.metric.is_angular() {
            true => (0.5 * distance * distance).min(2.0),
            false => distance * self.unit(),
        }
    }

    /// The space of these rows alone.
    pub fn select_rows(&self, rows: Vec<usize>) -> Self {
        if !self.metric.is_matrix() {
            return self.as_queries(rows);
        }
        Self { points: self.points.select_columns(rows.clone()).select_rows(rows), ..self.clone() }
    }

    /// The space of these columns alone, under a metric that takes them one by one.
    pub fn select_columns(&self, columns: &[usize]) -> Self {
        let (all, points) = (&*self.scaling, self.points.select_columns(columns.to_vec()));
        let pick = |values: &[f64]| columns.iter().map(|&j| values[j]).collect();
        let scaling = ColumnScaling {
            columns: columns.iter().map(|&j| all.columns[j]).collect(),
            offsets: pick(&all.offsets),
            factors: pick(&all.factors),
            ..*all
        };
        Self::new(points, Arc::new(scaling), self.metric)
    }

    /// These rows, to be measured against all of this space: a distance matrix keeps its columns.
    pub fn as_queries(&self, rows: Vec<usize>) -> Self {
        Self { points: self.points.select_rows(rows), ..self.clone() }
    }

    /// The same coordinates for other rows of the table.
    pub fn over(&self, points: Points<'a>) -> Self {
        Self {
            has_all_columns: has_all_columns(&points),
            points,
            held: None,
            sums: Arc::default(),
            ..self.clone()
        }
    }

    /// The same rows, each moved at random within the cell that it was rounded to.
    pub fn dithered(&self, steps: &[f64], random_state: u64) -> Self {
        Self {
            dither: Some((steps.into(), mix(random_state))),
            held: None,
            sums: Arc::default(),
            ..self.clone()
        }
    }
}

/// The Euclidean space of points that are coordinates already.
pub(crate) fn euclidean<'a>(coordinates: impl Into<crate::Table<'a>>) -> Space<'a> {
    Space::of_coordinates(Points::new(coordinates), Metric::Euclidean)
}

fn has_all_columns(points: &Points) -> bool {
    (0..points.n_columns()).map(|j| points.original_column(j)).eq(0..points.table().shape().1)
}
