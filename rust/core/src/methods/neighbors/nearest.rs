//! The nearest rows to each row, or to each of some queries.

use ndarray::Array2;

use crate::data::validate::Validated;
use crate::kernels::geometry::{ColumnScaling, Metric, Space};
use crate::kernels::neighbors::{Nearest, nearest_of_all, nearest_to};
use crate::prepare::{refuse_theiler, validate_as_given, validate_queries};
use crate::{Context, NanPolicy, NeighborLists, Note, Result, Table, TableOrLists};

/// Options of [`nearest_neighbors`].
#[derive(Debug, Clone)]
pub struct NeighborOptions<'q> {
    /// How many neighbours to find for each query.
    pub n_neighbors: usize,
    /// Points to search for, with the table's columns; under the precomputed metric, their distances
    /// to the rows. Without them every row is a query, and is not its own neighbour.
    pub queries: Option<Table<'q>>,
    /// How distance is measured.
    pub metric: Metric,
    /// Rows at most this many places apart are not neighbours.
    pub theiler: usize,
    /// What to do about rows of the table that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for NeighborOptions<'_> {
    fn default() -> Self {
        Self {
            n_neighbors: 1,
            queries: None,
            metric: Metric::default(),
            theiler: 0,
            nan_policy: NanPolicy::default(),
            _non_exhaustive: Default::default(),
        }
    }
}

/// The result of [`nearest_neighbors`]: a row for each query, from the nearest neighbour outwards.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Neighbors {
    /// The distances. NaN for a row that was left out as incomplete.
    pub distances: Array2<f64>,
    /// Positions in the table. Ties go to the lower. `usize::MAX` for a row that was left out.
    pub indices: Array2<usize>,
    /// The metric of the search.
    pub metric: Metric,
    /// Whether the lists are those of queries from elsewhere, rather than of the table's own rows.
    pub of_queries: bool,
    /// What was done to the data.
    pub notes: Vec<Note>,
}

impl<'a> From<&'a Neighbors> for TableOrLists<'a> {
    fn from(found: &'a Neighbors) -> Self {
        let indices = (!found.of_queries).then(|| found.indices.view());
        NeighborLists::new(found.distances.view(), indices, found.metric).into()
    }
}

/// Finds the exact nearest neighbours.
///
/// ```
/// use datapith::{Context, NeighborOptions, ndarray::array, nearest_neighbors};
///
/// let x = array![[0.0], [1.0], [3.0]];
/// let found = nearest_neighbors(&x, &NeighborOptions::default(), &Context::new())?;
/// assert_eq!(found.indices, array![[1], [0], [1]]);
/// assert_eq!(found.distances, array![[1.0], [1.0], [2.0]]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn nearest_neighbors<'a>(
    x: impl Into<Table<'a>>,
    options: &NeighborOptions,
    context: &Context,
) -> Result<Neighbors> {
    find(x.into(), options, context)
}

fn find(table: Table, options: &NeighborOptions, context: &Context) -> Result<Neighbors> {
    let (metric, k, mut notes) = (options.metric, options.n_neighbors, Vec::new());
    let mut data = validate_as_given(table, metric, options.nan_policy, &mut notes, context)?;
    let Some(queries) = options.queries else {
        let space = Space::exact(&data, metric);
        let found = in_callers_terms(nearest_of_all(&space, k, options.theiler, context)?, &space);
        let distances = data.points.matrix_per_table_row(found.distances, f64::NAN)?;
        let indices = data.points.matrix_per_table_row(found.indices, usize::MAX)?;
        return Ok(Neighbors { distances, indices, metric, of_queries: false, notes });
    };
    refuse_theiler(options.theiler)?;
    let queries = validate_queries(queries, table.shape().1, metric, context)?;
    data.bounds.merge(&queries.bounds);
    if metric.has_units() {
        Validated { points: queries.points.clone(), bounds: data.bounds.clone() }
            .refuse_extreme_cell::<f64>(context)?;
    }
    let scaling = ColumnScaling::exact(&data.points, &data.bounds, metric);
    let space = scaling.apply(&data.points, metric);
    let found = nearest_to(&space, &scaling.apply(&queries.points, metric), k, context)?;
    let Nearest { distances, indices } = in_callers_terms(found, &space);
    Ok(Neighbors { distances, indices, metric, of_queries: true, notes })
}

fn in_callers_terms(mut found: Nearest, space: &Space) -> Nearest {
    if space.metric().is_angular() || space.unit() != 1.0 {
        found.distances.mapv_inplace(|distance| space.reported(distance));
    }
    if space.n_rows() < space.points().table().shape().0 {
        found.indices.mapv_inplace(|row| space.points().original_row(row));
    }
    found
}
