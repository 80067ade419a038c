//! Schweinhart (2020), "Fractal dimension and the persistent homology of random geometric complexes".

use crate::assess::neighbors::{CHECKED_NEIGHBORS, Estimate, assess, too_few_neighbors};
use crate::assess::scaling::{line_slope, too_few_points};
use crate::base::error::ensure_option;
use crate::base::numeric::mean;
use crate::kernels::neighbors::{DistanceMatrix, measure_ahead};
use crate::measure::{Cloud, Reach};
use crate::methods::chunked::with_cloud;
use crate::prepare::Sampled;
use crate::{Context, Dimension, DistanceOptions, Result, Table};

const METHOD: &str = "spanning_tree";
/// The distances between so many rows take 32 MiB.
const MOST_ROWS: usize = 2048;
/// The sizes of the subsets fall from all rows to a quarter of them, in so many steps.
const STEPS: i32 = 6;
/// The subsets of each size hold about so many rows in all, which leaves little to the seed.
const DRAWN_ROWS: usize = 1 << 14;
/// The relative standard error, times the root of the rows, on simulated cubes and normal clouds.
const ERROR: f64 = 0.6;
/// The tails of a bell-shaped cloud lengthen the tree, and raise the estimate by about this share.
const BIAS: f64 = 0.05;

/// Options of [`spanning_tree_dimension`].
#[derive(Debug, Clone)]
pub struct SpanningTreeOptions {
    /// The power α of the edges. It must be positive, and below the dimension.
    pub alpha: f64,
    /// The metric and the preparation.
    pub distance: DistanceOptions,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for SpanningTreeOptions {
    fn default() -> Self {
        Self {
            alpha: 1.0,
            distance: DistanceOptions::default(),
            _non_exhaustive: Default::default(),
        }
    }
}

/// The persistent-homology dimension α / (1 − β), where the sum of the α-th powers of the edges of a
/// minimum spanning tree of n rows grows as n^β. The curve holds the log of that sum against n.
///
/// ```
/// use datapith::{Context, ndarray::Array2, spanning_tree_dimension};
///
/// let square = Array2::from_shape_fn((500, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let result = spanning_tree_dimension(&square, &Default::default(), &Context::new())?;
/// assert_eq!(result.n_components(), Some(2));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn spanning_tree_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &SpanningTreeOptions,
    context: &Context,
) -> Result<Dimension> {
    let alpha = options.alpha;
    ensure_option!(alpha > 0.0 && alpha.is_finite(), "alpha", "must be positive, not {alpha:?}");
    ensure_option!(
        options.distance.theiler == 0,
        "theiler",
        "cannot be used with a spanning tree, which joins all rows; pass every few rows instead"
    );
    with_cloud(x.into(), &options.distance, Reach::Sample, context, &|cloud| {
        estimate(cloud, alpha, context)
    })
}

fn estimate(mut cloud: Cloud, alpha: f64, context: &Context) -> Result<Dimension> {
    let (n_rows, k) = (cloud.n_rows(), CHECKED_NEIGHBORS);
    if cloud.most_neighbors() < k {
        let reason = too_few_neighbors(&cloud, k);
        return Ok(Dimension::unknown(METHOD, n_rows, cloud.findings.into_notes(), reason));
    }
    if n_rows <= MOST_ROWS {
        measure_ahead(&cloud.space, context)?;
    }
    // The search undoes coarse rounding, and its neighbours are what the verdict rests on.
    let found = cloud.search(k, MOST_ROWS, context)?;
    let space = cloud.thinned(MOST_ROWS, context)?;
    if space.n_rows() < cloud.n_rows() {
        let n_rows = cloud.findings.sample.map_or(cloud.n_rows(), |earlier| earlier.n_rows);
        cloud.findings.sample = Some(Sampled { size: MOST_ROWS, n_rows });
    }
    let (count, matrix) = (space.n_rows(), DistanceMatrix::of(&space, context)?);

    let size = |step: i32| count as f64 * libm::pow(4.0, -f64::from(step) / f64::from(STEPS));
    let scales: Vec<f64> = (0..=STEPS).rev().map(|step| size(step).round()).collect();
    let draws = |size: usize| if size == count { 1 } else { DRAWN_ROWS.div_ceil(size).min(64) };
    let sizes = scales.iter().flat_map(|&size| vec![size as usize; draws(size as usize)]);
    let sizes: Vec<usize> = sizes.collect();
    let length = |edge: f64| edge * space.unit();
    let logs = matrix.log_tree_lengths(&sizes, &[alpha], &length, cloud.random_state, context)?;
    let of_size = |&size: &f64| {
        mean(sizes.iter().zip(&logs).filter(|draw| *draw.0 == size as usize).map(|draw| *draw.1))
    };
    let values: Vec<f64> = scales.iter().map(of_size).collect();
    let slope = line_slope(&scales.iter().copied().map(libm::log).collect::<Vec<_>>(), &values);
    if slope >= 1.0 {
        let notes = cloud.findings.into_notes();
        return Ok(Dimension::unknown(METHOD, n_rows, notes, too_few_points(count)));
    }
    let (dimension, error) = (alpha / (1.0 - slope), ERROR / (count as f64).sqrt());
    // The edges of a tree of half the rows reach about as far as the fourth neighbour among all.
    let estimate =
        Estimate { dimension, error, bias: BIAS, n_rows: Some(count), ..Estimate::default() };
    let n_rows = cloud.n_rows();
    let mut reading = assess(&estimate, 4, &cloud, &found);
    reading.used = vec![true; scales.len()];
    // Past the dimension the sum stops growing, and the formula gives α whatever the data.
    if slope < 0.1 {
        reading.interval.0 = 0.0;
    }
    Ok(Dimension::from_reading(
        METHOD,
        n_rows,
        cloud.findings.into_notes(),
        reading,
        scales,
        values,
    ))
}
