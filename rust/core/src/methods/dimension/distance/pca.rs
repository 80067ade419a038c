//! Counting principal axes, after Fukunaga and Olsen (1971), "An algorithm for finding intrinsic
//! dimensionality of data".

use std::f64::consts::SQRT_2;

use ndarray::ArrayView1;

use super::axes::{self, Axes};
use super::levina_bickel::check_neighbors;
use super::spectrum::{self, check_coordinates, check_patch, count_axes};
use crate::assess::scaling::too_few_points;
use crate::base::error::ensure_option;
use crate::measure::{Cloud, Neighborhoods};
use crate::{Context, Curve, Dimension, DistanceOptions, Note, NoteCode, Result, Table};

pub(super) const DEFAULT_THRESHOLD: f64 = 0.05;
const PATCHES: usize = 256;

/// Options of [`pca_dimension`].
#[derive(Debug, Clone)]
pub struct PcaOptions {
    /// The size of the neighbourhoods for local PCA. Without it, one PCA of all rows.
    pub n_neighbors: Option<usize>,
    /// An axis counts if its variance is over this share of the first axis's.
    pub threshold: f64,
    /// The preparation, and the metric that finds neighbourhoods.
    pub distance: DistanceOptions,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for PcaOptions {
    fn default() -> Self {
        Self {
            n_neighbors: None,
            threshold: DEFAULT_THRESHOLD,
            distance: DistanceOptions::default(),
            _non_exhaustive: Default::default(),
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
    let counts =
        |values: &[f64]| [1.0, 2.0, 0.5].map(|times| count_axes(values, times * threshold).max(1));
    let (method, found) = match options.n_neighbors {
        Some(k) => ("local_pca", of_median_patch(table, k, &options.distance, context)?),
        None => (
            "pca",
            axes::of_table(table, &options.distance, &|a, b| counts(a) == counts(b), context)?,
        ),
    };
    let Axes { spectrum, n_used: rows, n_samples, findings } = found;
    let notes = findings.into_notes();
    let values = match spectrum {
        Ok(values) => values,
        Err(reason) => return Ok(Dimension::unknown(method, n_samples, notes, reason)),
    };
    let [axes, fewest, most] = counts(&values);
    // A variance from so many rows has a relative error of √(2 / rows), and a ratio of two √2 times that.
    let independent =
        if options.n_neighbors.is_some() { n_samples.min(PATCHES * rows) } else { rows };
    let standard_error = count_error(&values, threshold, 2.0 / (independent as f64).sqrt());
    let scales = (1..=values.len()).map(|axis| axis as f64).collect();
    let curve =
        Some(Curve { scales, used: (0..values.len()).map(|axis| axis < axes).collect(), values });
    let (dimension, interval) = (axes as f64, (fewest as f64, most as f64));
    let mut result = Dimension {
        curve,
        standard_error,
        ..Dimension::new(method, n_samples, notes, dimension, interval)
    };
    match options.n_neighbors {
        None if rows < 10 * axes => result.doubt(too_few_points(rows)),
        Some(k) if rows < 4 * axes => {
            let message = format!(
                "Neighbourhoods of {k} rows are too few rows to show {axes} axes or more; raise n_neighbors."
            );
            result.doubt(Note::new(NoteCode::TooFewPoints, message));
        }
        _ => {}
    }
    if 4 * most > 5 * fewest {
        let message = format!(
            "The variances fall off without a gap: doubling or halving the threshold gives {fewest} \
             or {most} axes; look at the curve."
        );
        result.doubt(Note::new(NoteCode::NoGap, message));
    }
    Ok(result)
}

/// The standard deviation of the count of shares over a threshold, if each has a relative `error`.
fn count_error(shares: &[f64], threshold: f64, error: f64) -> f64 {
    let chance = |share: &f64| 0.5 * libm::erfc((threshold / share).ln() / (error * SQRT_2));
    shares[1..].iter().map(chance).map(|over| over * (1.0 - over)).sum::<f64>().sqrt()
}

/// The median over neighbourhoods of each axis's share.
fn of_median_patch(
    table: Table,
    k: usize,
    options: &DistanceOptions,
    context: &Context,
) -> Result<Axes> {
    check_neighbors(k, 0, table)?;
    let cloud = Cloud::new(table, options, context)?;
    if cloud.most_neighbors() < k {
        return Ok(Axes::too_few(cloud, k));
    }
    check_patch(&cloud.space, k)?;
    let centers = cloud.sample(PATCHES, context)?;
    let found = Neighborhoods::find(&cloud.space, centers, k, cloud.theiler, context)?;
    let spectra =
        spectrum::of_neighborhoods(&cloud.space, &found, 0..found.queries.len(), context)?;
    let median = |shares: ArrayView1<f64>| {
        *shares.to_vec().select_nth_unstable_by(shares.len() / 2, f64::total_cmp).1
    };
    let spectrum = Ok(spectra.columns().into_iter().map(median).collect());
    Ok(Axes { spectrum, n_used: k + 1, n_samples: cloud.n_rows(), findings: cloud.findings })
}
