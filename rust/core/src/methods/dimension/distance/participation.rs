//! Gao, Trautmann, Yu, Santhanam, Ryu, Shenoy and Ganguli (2017), "A theory of multineuronal
//! dimensionality, dynamics and measurement".

use ndarray::Axis;

use crate::assess::scaling::too_few_points;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::numeric::mean;
use crate::base::random::{draw_positions, seeded};
use crate::kernels::geometry::{Metric, Scatter, Space};
use crate::kernels::neighbors::DistanceMatrix;
use crate::prepare::{Sampled, prepare};
use crate::{Context, Dimension, DistanceOptions, Note, NoteCode, Result, Table};

const METHOD: &str = "participation_ratio";
/// The longest side of a matrix of products, which then takes 128 MiB.
const LONGEST_SIDE: usize = 4096;
/// The rows that the standard error is taken from.
const INFLUENCES: usize = 1024;

/// (Σλ)² / Σλ² of the principal variances λ: the number of equal axes that would share the variance
/// as evenly. It describes the flat space around the rows, so a curved sheet counts for more than 2.
///
/// The ratio of n rows reads low, by about its own square over n. The interval allows for that.
///
/// ```
/// use datapith::{Context, ndarray::Array2, participation_ratio};
///
/// let circle = Array2::from_shape_fn((2000, 2), |(i, j)| (i as f64 + 1.5708 * j as f64).sin());
/// let result = participation_ratio(&circle, &Default::default(), &Context::new())?;
/// assert!((result.dimension - 2.0).abs() < 1e-3);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn participation_ratio<'a>(
    x: impl Into<Table<'a>>,
    options: &DistanceOptions,
    context: &Context,
) -> Result<Dimension> {
    estimate(x.into(), options, context)
}

/// The moments of the covariance matrix C that the ratio needs.
struct Moments {
    /// tr C and tr C².
    trace: f64,
    squares: f64,
    /// xᵀx and xᵀCx for some centred rows x. Their means over all rows are those two.
    rows: Vec<(f64, f64)>,
}

fn estimate(table: Table, options: &DistanceOptions, context: &Context) -> Result<Dimension> {
    ensure_option!(
        !matches!(options.metric, Metric::Manhattan | Metric::Chebyshev),
        "metric",
        "cannot be {:?} here, since variances are Euclidean; leave it out",
        options.metric.name()
    );
    let (prepared, mut findings) = prepare(table, &options.preparation(), context)?;
    let (space, n_rows) = (&prepared.space, prepared.space.n_rows());
    let is_narrow = space.n_columns() <= n_rows.min(LONGEST_SIDE);
    let (moments, used) = if is_narrow && !options.metric.is_matrix() {
        (Moments::of_columns(space, context)?, n_rows)
    } else {
        // Repeats have their share of the variance, so rows are drawn by position, not by content.
        let random = &mut seeded(options.random_state, 0);
        let sample = match n_rows > LONGEST_SIDE {
            true => space.select_rows(draw_positions(n_rows, LONGEST_SIDE, random)),
            false => space.clone(),
        };
        let size = sample.n_rows();
        findings.sample = (size < n_rows).then_some(Sampled { size, n_rows });
        (Moments::of_pairs(&sample, n_rows, context)?, size)
    };
    let (Moments { trace, squares, rows }, notes) = (moments, findings.into_notes());
    let ratio = trace * trace / squares;
    if !ratio.is_finite() {
        let message = "All rows are the same, so there is no variance to share; add other rows.";
        let reason = Note::new(NoteCode::TooFewPoints, message);
        return Ok(Dimension::unknown(METHOD, n_rows, notes, reason));
    }
    let influence = |(length, along): &(f64, f64)| 2.0 * (length / trace - along / squares);
    let error = (mean(rows.iter().map(|row| influence(row).powi(2))) / used as f64).sqrt();
    // Each row's product with itself is in tr C², and would not be in that of endless rows.
    let own = mean(rows.iter().map(|row| row.0 * row.0)) / n_rows as f64;
    let unbiased = trace * trace / (squares - own).max(0.0);
    let reach = libm::exp(1.96 * error);
    let most = if options.metric.is_matrix() { usize::MAX } else { space.n_columns() };
    let interval = ((ratio / reach).max(1.0), (unbiased * reach).min(most as f64).max(ratio));
    let mut result = Dimension::new(METHOD, n_rows, notes, ratio, interval);
    result.standard_error = error * ratio;
    if unbiased > 1.1 * ratio {
        result.doubt(too_few_points(n_rows));
    }
    Ok(result)
}

impl Moments {
    fn of_columns(space: &Space, context: &Context) -> Result<Self> {
        let mut scatter = Scatter::of(space, true, context)?;
        let mut covariance = std::mem::take(&mut scatter.products);
        covariance /= space.n_rows() as f64;
        for (i, j) in (0..space.n_columns()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            covariance[(j, i)] = covariance[(i, j)];
        }
        let some = space.select_rows(draw_positions(space.n_rows(), INFLUENCES, &mut seeded(0, 0)));
        let (along, mut centred) =
            (scatter.project(&some, covariance.view(), context)?, some.to_array::<f64>(context)?);
        centred -= &scatter.center;
        let rows = centred.outer_iter().zip(along.outer_iter());
        Ok(Self {
            trace: covariance.diag().sum(),
            squares: covariance.iter().map(|x| x * x).sum(),
            rows: rows.map(|(row, along)| (row.dot(&row), row.dot(&along))).collect(),
        })
    }

    /// From the distances within a sample of `n_rows` rows, by double centring.
    fn of_pairs(sample: &Space, n_rows: usize, context: &Context) -> Result<Self> {
        let (mut squared, count) = (DistanceMatrix::of(sample, context)?.0, sample.n_rows() as f64);
        let largest = squared.fold(f64::MIN_POSITIVE, |most, &x| most.max(x));
        squared.mapv_inplace(|distance| (distance / largest).powi(2));
        let means = squared.sum_axis(Axis(1)) / count;
        let overall = means.sum() / count;
        // The sample's other rows stand for all others of the table.
        let weight = (n_rows - 1) as f64 / (count - 1.0).max(1.0);
        let rows = buffer::collect(squared.outer_iter().zip(&means).map(|(line, own)| {
            let product = |(square, other): (&f64, &f64)| (own + other - overall - square) / 2.0;
            let all: f64 = line.iter().zip(&means).map(|pair| product(pair).powi(2)).sum();
            let length = own - overall / 2.0;
            (length, (length * length + weight * (all - length * length)) / n_rows as f64)
        }))?;
        let (trace, squares) = (overall / 2.0, mean(rows.iter().map(|row| row.1)));
        Ok(Self { trace, squares, rows })
    }
}
