//! A dimension for each row, from its neighbourhood.

use ndarray::{ArrayView1, s};

use super::levina_bickel::{check_least, check_neighbors, row_estimate};
use super::pca::DEFAULT_THRESHOLD;
use super::spectrum::{self, check_coordinates, check_patch, count_axes};
use crate::assess::neighbors::{lattice_note, time_order, too_few_neighbors};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_input;
use crate::base::parallel::blocks;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::{Nearest, log_spread, nearest_to};
use crate::measure::{Cloud, DistinctLists, Neighborhoods, SAME_POINT};
use crate::prepare::{refuse_theiler, validate_queries};
use crate::{Context, DistanceOptions, NeighborLists, Note, NoteCode, Result, Table, TableOrLists};

const DEFAULT_NEIGHBORS: usize = 20;
const PATCHES_AT_ONCE: usize = 1024;

choice! {
    /// How a neighbourhood's dimension is estimated.
    pub enum LocalMethod for "method" {
        /// Levina and Bickel's formula.
        LevinaBickel = "levina_bickel",
        /// The principal axes that hold over 5% of the first one's variance.
        Pca = "pca",
    }
}

/// Options of [`local_dimension`].
#[derive(Debug, Clone)]
pub struct LocalOptions {
    /// The size of each neighbourhood. At least 3.
    pub n_neighbors: usize,
    /// How a neighbourhood's dimension is estimated.
    pub method: LocalMethod,
    /// The metric and the preparation.
    pub distance: DistanceOptions,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for LocalOptions {
    fn default() -> Self {
        Self {
            n_neighbors: DEFAULT_NEIGHBORS,
            method: LocalMethod::default(),
            distance: DistanceOptions::default(),
            _non_exhaustive: Default::default(),
        }
    }
}

/// The result of [`local_dimension`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LocalDimension {
    /// One for each query, or for each row of the table. A repeated row has that of its first copy. NaN, with a note,
    /// for a row that was left out or whose neighbours are all equally far.
    pub dimensions: Vec<f64>,
    /// What was done to the data, and what limits the estimates.
    pub notes: Vec<Note>,
}

/// The dimension around each row.
///
/// ```
/// use datapith::{Context, local_dimension, ndarray::Array2};
///
/// let square = Array2::from_shape_fn((2000, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let local = local_dimension(&square, &Default::default(), &Context::new())?;
/// assert_eq!((local.dimensions.iter().sum::<f64>() / 2000.0).round(), 2.0);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn local_dimension<'a>(
    x: impl Into<TableOrLists<'a>>,
    options: &LocalOptions,
    context: &Context,
) -> Result<LocalDimension> {
    match x.into() {
        TableOrLists::Table(table) => of_rows(table, options, context),
        TableOrLists::Lists(lists) => of_lists(lists, options),
    }
}

/// The dimension of the table around each of `queries`, which have its columns, or under the
/// precomputed metric hold their distances to its rows. A row that equals a query is passed over.
///
/// ```
/// use datapith::{Context, local_dimension_at, ndarray::{Array2, array}};
///
/// let square = Array2::from_shape_fn((2000, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let local = local_dimension_at(&square, &array![[0.1, 0.2]], &Default::default(), &Context::new())?;
/// assert!((1.0..4.0).contains(&local.dimensions[0]));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn local_dimension_at<'a, 'q>(
    x: impl Into<Table<'a>>,
    queries: impl Into<Table<'q>>,
    options: &LocalOptions,
    context: &Context,
) -> Result<LocalDimension> {
    of_queries(x.into(), queries.into(), options, context)
}

fn cloud_of<'a>(table: Table<'a>, options: &LocalOptions, context: &Context) -> Result<Cloud<'a>> {
    check_neighbors(options.n_neighbors, DEFAULT_NEIGHBORS, table)?;
    let cloud = Cloud::new(table, &options.distance, context)?;
    if options.method == LocalMethod::Pca {
        check_coordinates(options.distance.metric)?;
        check_patch(&cloud.space, options.n_neighbors)?;
    }
    Ok(cloud)
}

/// Levina and Bickel's estimate from at most `k` of the distances. NaN if they are too few, or equal.
fn of_distances(list: &[f64], k: usize) -> f64 {
    let list = &list[..k.min(list.len())];
    let estimate = (list.len() >= 3).then(|| row_estimate(log_spread(list), list.len()));
    estimate.flatten().unwrap_or(f64::NAN)
}

fn of_lists(lists: NeighborLists, options: &LocalOptions) -> Result<LocalDimension> {
    let k = options.n_neighbors;
    check_least(k)?;
    ensure_input!(
        options.method == LocalMethod::LevinaBickel,
        "principal axes need coordinates, which lists of neighbours lack; pass the table itself"
    );
    let given = DistinctLists::of(lists, k, &options.distance)?;
    let rows = 0..lists.distances.nrows();
    let dimensions = buffer::collect(rows.map(|row| of_distances(given.distances(row), k)))?;
    let message = "Some rows have no estimate, since they were left out of the search, or their \
                   neighbours are their own copies or all equally far; pass the table itself.";
    let blank =
        dimensions.iter().any(|x| x.is_nan()).then(|| Note::new(NoteCode::TooCoarse, message));
    Ok(LocalDimension { dimensions, notes: given.repeats().notes().chain(blank).collect() })
}

fn of_queries(
    table: Table,
    queries: Table,
    options: &LocalOptions,
    context: &Context,
) -> Result<LocalDimension> {
    let (k, DistanceOptions { metric, theiler, .. }) = (options.n_neighbors, options.distance);
    let cloud = cloud_of(table, options, context)?;
    refuse_theiler(theiler)?;
    let mut points = validate_queries(queries, table.shape().1, metric, context)?.points;
    if cloud.most_neighbors() < k {
        let (dimensions, reason) =
            (buffer::filled(f64::NAN, points.n_rows())?, too_few_neighbors(&cloud, k));
        return Ok(LocalDimension { dimensions, notes: cloud.findings.with([reason]) });
    }
    let space = &cloud.space;
    let asking = if metric.is_matrix() {
        let rows = (0..space.n_rows()).map(|row| space.points().original_row(row));
        points = points.select_columns(buffer::collect(rows)?);
        Space::of_coordinates(points, metric)
    } else {
        space.scaling().apply(&points, metric)
    };
    let nearest = nearest_to(space, &asking, k + 1, context)?;
    let dimensions =
        match options.method {
            LocalMethod::Pca => axes_of_each(space, &around_nearest(&nearest)?, context)?,
            LocalMethod::LevinaBickel => buffer::collect(nearest.lists().map(|list| {
                of_distances(&list[usize::from(list[0] <= SAME_POINT * list[k])..], k)
            }))?,
        };
    let tied = dimensions.iter().any(|x| x.is_nan()).then(lattice_note);
    Ok(LocalDimension { dimensions, notes: cloud.findings.with(tied) })
}

/// Each query's neighbours, recast as the neighbourhood of the nearest of them.
fn around_nearest(found: &Nearest) -> Result<Neighborhoods> {
    let mut nearest = Nearest::new(found.indices.nrows(), found.k() - 1)?;
    nearest.indices.assign(&found.indices.slice(s![.., 1..]));
    Ok(Neighborhoods {
        queries: buffer::collect(found.indices.column(0).iter().copied())?,
        nearest,
    })
}

fn of_rows(table: Table, options: &LocalOptions, context: &Context) -> Result<LocalDimension> {
    let (k, mut cloud) = (options.n_neighbors, cloud_of(table, options, context)?);
    let mut dimensions = buffer::filled(f64::NAN, table.shape().0)?;
    if cloud.most_neighbors() < k {
        let reason = too_few_neighbors(&cloud, k);
        return Ok(LocalDimension { dimensions, notes: cloud.findings.with([reason]) });
    }
    let found = cloud.search(k, usize::MAX, context)?;
    let estimates = match options.method {
        LocalMethod::Pca => axes_of_each(&cloud.space, &found, context)?,
        LocalMethod::LevinaBickel => {
            buffer::collect(found.nearest.lists().map(|list| of_distances(list, k)))?
        }
    };
    let tied = options.method == LocalMethod::LevinaBickel
        && (found.lattice_spacing().is_some()
            || estimates.iter().any(|estimate| estimate.is_nan()));
    for (row, estimate) in estimates.into_iter().enumerate() {
        dimensions[cloud.space.points().original_row(row)] = estimate;
    }
    // A row's stand-in is an earlier row, so in ascending order it always has its value.
    cloud.merged.sort_unstable();
    for &(copy, first) in &cloud.merged {
        dimensions[copy] = dimensions[first];
    }
    let has_runs = cloud.theiler > 0 && cloud.n_rows() >= 20 * k && found.come_in_runs();
    let runs = has_runs.then(|| {
        let message = "Neighbours come in runs of consecutive rows, as in a finely sampled trajectory, \
                       which inflates the estimates; pass every few rows only.";
        Note::new(NoteCode::Oversampled, message)
    });
    let doubts = [runs, tied.then(lattice_note), time_order(&cloud, &found, None)];
    Ok(LocalDimension { dimensions, notes: cloud.findings.with(doubts.into_iter().flatten()) })
}

fn axes_of_each(space: &Space, found: &Neighborhoods, context: &Context) -> Result<Vec<f64>> {
    let count = found.queries.len();
    let stage = context.stage("finding principal axes", count);
    let mut axes = buffer::with_capacity(count)?;
    for queries in blocks(count, PATCHES_AT_ONCE) {
        let spectra = spectrum::of_neighborhoods(space, found, queries.clone(), context)?;
        let count = |shares: ArrayView1<f64>| count_axes(shares, DEFAULT_THRESHOLD) as f64;
        axes.extend(spectra.outer_iter().map(count));
        stage.advance(queries.len())?;
    }
    Ok(axes)
}
