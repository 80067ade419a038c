//! Counting principal axes, after Fukunaga and Olsen (1971), "An algorithm for finding intrinsic
//! dimensionality of data".

use super::cloud::{Cloud, DistanceOptions};
use super::levina_bickel::check_neighbors;
use super::spectrum::{self, MAX_AXES, check_coordinates, check_patch, count_axes};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::neighbors::nearest_of_rows;
use crate::kernels::scaling::too_few_points;
use crate::{Context, Curve, Dimension, Note, Result, Table};

pub(super) const DEFAULT_THRESHOLD: f64 = 0.05;
const PATCHES: usize = 256;
/// Products that the covariance may cost.
const COVARIANCE_BUDGET: usize = 20_000_000_000;
/// A row this many times further out than 95% of them would claim an axis for itself.
const FAR_OUT: f64 = 5.0;

/// Options of [`pca_dimension`].
#[derive(Debug, Clone)]
pub struct PcaOptions {
    /// The size of the neighbourhoods for local PCA. Without it, one PCA of all rows.
    pub n_neighbors: Option<usize>,
    /// An axis counts if its variance is over this share of the first axis's.
    pub threshold: f64,
    /// The preparation, and the metric that finds neighbourhoods.
    pub distance: DistanceOptions,
}

impl Default for PcaOptions {
    fn default() -> Self {
        Self {
            n_neighbors: None,
            threshold: DEFAULT_THRESHOLD,
            distance: DistanceOptions::default(),
        }
    }
}

/// The number of principal axes that hold a fair share of the variance: of all rows, which gives the
/// dimension of the flat space around them, or of the median neighbourhood. The curve holds each
/// axis's variance, as a share of the first's, against its number.
///
/// ```
/// use datapith::{Context, ndarray::Array2, pca_dimension};
///
/// let circle = Array2::from_shape_fn((200, 5), |(i, j)| ((i + j) as f64).sin());
/// assert_eq!(pca_dimension(&circle, &Default::default(), &Context::new())?.dimension, 2.0);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn pca_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &PcaOptions,
    context: &Context,
) -> Result<Dimension> {
    estimate(x.into(), options, context)
}

fn estimate(table: Table, options: &PcaOptions, context: &Context) -> Result<Dimension> {
    let threshold = options.threshold;
    ensure_option!(
        threshold > 0.0 && threshold < 1.0,
        "threshold",
        "must be between 0 and 1, not {threshold:?}"
    );
    check_coordinates(options.distance.metric)?;
    options.n_neighbors.map_or(Ok(()), |k| check_neighbors(k, 0, table))?;
    let mut cloud = Cloud::new(table, &options.distance, context)?;
    let (method, n_samples) =
        (if options.n_neighbors.is_some() { "local_pca" } else { "pca" }, cloud.n_rows());
    let needed = options.n_neighbors.unwrap_or(2);
    if options.n_neighbors.map_or(n_samples - 1, |_| cloud.most_neighbors()) < needed {
        let reason = cloud.too_few_for(needed);
        return Ok(Dimension::unknown(method, n_samples, cloud.notes, reason));
    }
    let (values, rows) = match options.n_neighbors {
        Some(k) => (median_spectrum(&cloud, k, context)?, k + 1),
        None => whole_spectrum(&mut cloud, context)?,
    };
    let count = |threshold: f64| count_axes(&values, threshold).max(1);
    let (axes, fewest, most) = (count(threshold), count(2.0 * threshold), count(0.5 * threshold));
    let scales = (1..=values.len()).map(|axis| axis as f64).collect();
    let curve =
        Some(Curve { scales, used: (0..values.len()).map(|axis| axis < axes).collect(), values });
    let (dimension, interval) = (axes as f64, (fewest as f64, most as f64));
    let mut result = Dimension {
        dimension,
        interval,
        reliable: true,
        notes: cloud.notes,
        method,
        n_samples,
        curve,
    };
    match options.n_neighbors {
        None if rows < 10 * axes => result.doubt(too_few_points(rows)),
        Some(k) if rows < 4 * axes => {
            let message = format!(
                "Neighbourhoods of {k} rows are too few rows to show {axes} axes or more; raise n_neighbors."
            );
            result.doubt(Note::new("too_few_points", message));
        }
        _ => {}
    }
    if 4 * most > 5 * fewest {
        let message = format!(
            "The variances fall off without a gap: doubling or halving the threshold gives {fewest} \
             or {most} axes; look at the curve."
        );
        result.doubt(Note::new("no_gap", message));
    }
    Ok(result)
}

/// The median over neighbourhoods of each axis's share.
fn median_spectrum(cloud: &Cloud, k: usize, context: &Context) -> Result<Vec<f64>> {
    check_patch(&cloud.space, k)?;
    let centers = cloud.sample(PATCHES, context)?;
    let found = nearest_of_rows(&cloud.space, &centers, k, cloud.theiler, context)?;
    let spectra = context.map(centers.iter().enumerate(), |(), (query, &center)| {
        let rows = found.indices.row(query).into_iter().copied().chain([center]);
        spectrum::of_patch(&cloud.space, buffer::collect(rows)?, context)
    })?;
    let median = |axis: usize| {
        let mut shares: Vec<f64> = spectra.iter().map(|spectrum| spectrum[axis]).collect();
        *shares.select_nth_unstable_by(spectra.len() / 2, f64::total_cmp).1
    };
    Ok((0..spectra[0].len()).map(median).collect())
}

/// The spectrum of the rows that are not far out, and their number.
fn whole_spectrum(cloud: &mut Cloud, context: &Context) -> Result<(Vec<f64>, usize)> {
    let width = cloud.space.n_columns();
    let size = if width > MAX_AXES { MAX_AXES } else { COVARIANCE_BUDGET / (width * width) };
    if size < cloud.n_rows() {
        let message = format!(
            "Took the axes from a random sample of {size} rows, which bounds the work; another random_state draws another sample."
        );
        cloud.notes.push(Note::new("sampled", message));
    }
    let space = cloud.thinned(size, context)?;
    // Coordinates are centred on the median, or under the cosine metric all of one length.
    let lengths = context.map(space.points().blocks(), |staged, rows| {
        let rows = space.rows(rows, staged)?.chunks_exact(width);
        Ok(rows.map(|row| row.iter().map(|x| x * x).sum::<f64>().sqrt()).collect::<Vec<_>>())
    })?;
    let mut sorted = buffer::collect(lengths.iter().flatten().copied())?;
    let bulk = *sorted.select_nth_unstable_by(space.n_rows() * 19 / 20, f64::total_cmp).1;
    let is_near = |&(_, &length): &(usize, &f64)| length <= FAR_OUT * bulk;
    let kept =
        buffer::collect(lengths.iter().flatten().enumerate().filter(is_near).map(|(row, _)| row))?;
    let n_kept = kept.len();
    if n_kept < space.n_rows() {
        let message = format!(
            "Left out {} far from the rest, since each could claim an axis; check that they are real.",
            counted(space.n_rows() - n_kept, "row")
        );
        cloud.notes.retain(|note| note.code != "outliers");
        cloud.notes.push(Note::new("outliers", message));
    }
    if n_kept <= width {
        return Ok((spectrum::of_patch(&space, kept, context)?, n_kept));
    }
    let (space, mut shift) = (space.select_rows(kept), buffer::zeros(width)?);
    space.read_row(0, &mut shift);
    Ok((spectrum::of_all(&space, &shift, context)?, n_kept))
}
