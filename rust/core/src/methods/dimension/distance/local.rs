//! A dimension for each row, from its neighbourhood.

use ndarray::ArrayView1;

use super::levina_bickel::{check_neighbors, row_estimate};
use super::pca::DEFAULT_THRESHOLD;
use super::spectrum::{self, check_coordinates, check_patch, count_axes};
use crate::assess::neighbors::{lattice_note, time_order, too_few_neighbors};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::parallel::blocks;
use crate::kernels::neighbors::log_spread;
use crate::measure::{Cloud, Neighborhoods};
use crate::{Context, DistanceOptions, Note, NoteCode, Result, Table};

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
}

impl Default for LocalOptions {
    fn default() -> Self {
        Self {
            n_neighbors: DEFAULT_NEIGHBORS,
            method: LocalMethod::default(),
            distance: DistanceOptions::default(),
        }
    }
}

/// The result of [`local_dimension`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LocalDimension {
    /// One for each row of the table. A repeated row has that of its first copy. NaN, with a note,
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
    x: impl Into<Table<'a>>,
    options: &LocalOptions,
    context: &Context,
) -> Result<LocalDimension> {
    estimate(x.into(), options, context)
}

fn estimate(table: Table, options: &LocalOptions, context: &Context) -> Result<LocalDimension> {
    let k = options.n_neighbors;
    check_neighbors(k, DEFAULT_NEIGHBORS, table)?;
    let mut cloud = Cloud::new(table, &options.distance, context)?;
    if options.method == LocalMethod::Pca {
        check_coordinates(options.distance.metric)?;
        check_patch(&cloud.space, k)?;
    }
    let mut dimensions = buffer::filled(f64::NAN, table.shape().0)?;
    if cloud.most_neighbors() < k {
        let reason = too_few_neighbors(&cloud, k);
        return Ok(LocalDimension { dimensions, notes: cloud.findings.with([reason]) });
    }
    let found = cloud.search(k, usize::MAX, context)?;
    let estimates = match options.method {
        LocalMethod::Pca => axes_of_each(&cloud, &found, context)?,
        LocalMethod::LevinaBickel => {
            let estimate = |list| row_estimate(log_spread(list), k).unwrap_or(f64::NAN);
            buffer::collect(found.nearest.lists().map(estimate))?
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

fn axes_of_each(cloud: &Cloud, found: &Neighborhoods, context: &Context) -> Result<Vec<f64>> {
    let stage = context.stage("finding principal axes", cloud.n_rows());
    let mut axes = buffer::with_capacity(cloud.n_rows())?;
    for queries in blocks(cloud.n_rows(), PATCHES_AT_ONCE) {
        let spectra = spectrum::of_neighborhoods(&cloud.space, found, queries.clone(), context)?;
        let count = |shares: ArrayView1<f64>| count_axes(shares, DEFAULT_THRESHOLD) as f64;
        axes.extend(spectra.outer_iter().map(count));
        stage.advance(queries.len())?;
    }
    Ok(axes)
}
