//! The correlation dimension of a time series, by delay embedding.

mod embedding;
mod flat;
mod plateau;
mod record;
mod sums;
mod timing;

use self::embedding::{Embedded, Series};
use self::plateau::{Plateau, RUN};
use self::record::Record;
use self::sums::EmbeddingSum;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::data::validate::validate;
use crate::{Context, Dimension, NanPolicy, Note, NoteCode, Result, Table};

const METHOD: &str = "correlation";
const FEWEST_VALUES: usize = 100;
const MAX_CHANNELS: usize = 1024;
const MAX_EMBEDDING: usize = 64;
/// A record of fewer lags than this has not been round its attractor often enough.
const FEWEST_LAGS: usize = 50;
/// The chosen Theiler window, in lags: by then an exponential autocorrelation is down to 1%.
const THEILER_LAGS: usize = 10;
const MOST_SCATTER: f64 = 0.08;
/// Gaps and flat runs that leave a smaller share of the vectors are part of the signal.
const FEWEST_WHOLE: f64 = 0.1;

/// Options of [`series_dimension`].
#[derive(Debug, Clone, Default)]
pub struct SeriesOptions<'t> {
    /// One column with each row's time, which shows gaps, repeats and rows out of order. `None`
    /// takes the rows for evenly spaced.
    pub times: Option<Table<'t>>,
    /// Delayed values of each channel per vector. `None` tries 1 to 10, or to 6 for several channels.
    pub embedding_dimensions: Option<Vec<usize>>,
    /// Steps between those values. `None` takes the lag at which the autocorrelation has fallen by 1/e.
    pub lag: Option<usize>,
    /// Vectors at most this many steps apart do not pair. `None` takes ten times that lag.
    pub theiler: Option<usize>,
    /// Seeds the sample of vectors.
    pub random_state: u64,
    /// What to do about NaN. Omitting leaves out the vectors that hold one, and keeps the timing.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

/// The dimension of a series' attractor, with the evidence that it has one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SeriesDimension {
    /// The level at which the dimension saturates, or NaN. Its curve is one embedding's C(r).
    pub estimate: Dimension,
    /// The embedding dimensions that were tried, ascending.
    pub embedding_dimensions: Vec<usize>,
    /// The correlation dimension in each. NaN where there are too few close pairs.
    pub dimensions: Vec<f64>,
    /// Whether those level off, as they do for an attractor and do not for noise.
    pub saturates: bool,
    /// Steps between a vector's values.
    pub lag: usize,
    /// Vectors at most this many steps apart did not pair.
    pub theiler: usize,
}

/// The correlation dimension of delay vectors, where it stops growing with their length.
/// Rows are evenly spaced times, and columns are channels.
///
/// ```
/// use datapith::{Context, ndarray::Array2, series_dimension};
///
/// let wave = Array2::from_shape_fn((5000, 1), |(t, _)| (0.1 * t as f64).sin());
/// let result = series_dimension(&wave, &Default::default(), &Context::new())?;
/// assert!(result.saturates && (result.estimate.dimension - 1.0).abs() < 0.05);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn series_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &SeriesOptions,
    context: &Context,
) -> Result<SeriesDimension> {
    estimate(x.into(), options, context)
}

fn estimate(table: Table, options: &SeriesOptions, context: &Context) -> Result<SeriesDimension> {
    let mut notes = Vec::new();
    let given = checked_series(table, options, &mut notes, context)?;
    let embedding_dimensions = checked_embeddings(options, given.channels())?;
    let widths: Vec<_> = embedding_dimensions.iter().map(|m| m * given.channels()).collect();
    let delays = embedding_dimensions[embedding_dimensions.len() - 1];

    let (channels, n_given) = (given.values.clone(), given.n_complete);
    let record = Record::new(&channels, options.times, context)?;
    let mended =
        record.mended().map(|table| Series::of_mended(table, options.random_state, context));
    let mut mended = mended
        .transpose()?
        .flatten()
        .map(|series| Embedded::new(series, delays, options, context))
        .transpose()?;
    if let Some(own) = &mended
        && (own.whole(own.vectors.ncols())?.n_rows() * own.stride) as f64
            <= FEWEST_WHOLE * n_given as f64
    {
        mended = None;
    }
    let (found, doubts) = record.remarks(&channels, mended.is_some());
    notes.extend(found);
    let embedded = mended.map_or_else(|| Embedded::new(given, delays, options, context), Ok)?;
    let Embedded { ref series, stride, memory, lag, theiler, .. } = embedded;
    let (len, window) = (series.n_complete, theiler.div_ceil(stride));

    let stage = context.stage("counting pairs", widths.len());
    let sums = context.map(widths.iter(), |(), &width| {
        let points = embedded.whole(width)?;
        ensure_input!(
            points.n_rows() > 1,
            "too many values are missing to make vectors of {width}; fill them in, or lower embedding_dimensions"
        );
        let sum = EmbeddingSum::count(&points, window, series.resolution, options.random_state, context)?;
        stage.advance(1).map(|()| sum)
    })?;

    let plateau = Plateau::best(&sums, &widths, len / memory);
    let slope = |sum: &EmbeddingSum| match &plateau {
        Some(plateau) => sum.slopes[plateau.height],
        None => sum.slopes[..4].iter().rev().find_map(|&slope| slope),
    };
    let place = plateau.as_ref().map_or(sums.len() - 1, |on| on.embeddings.end - 1);
    let shown = &sums[place];
    let dimension = plateau.as_ref().map_or(f64::NAN, |plateau| plateau.dimension);
    let interval = plateau.as_ref().map_or((f64::NAN, f64::NAN), |plateau| plateau.interval(&sums));
    let curve = Some(shown.curve(slope(shown), series.unit));
    let mut estimate =
        Dimension { curve, ..Dimension::new(METHOD, len, notes, dimension, interval) };
    if let (Some(_), Some(slope)) = (&plateau, slope(shown)) {
        estimate.standard_error =
            shown.standard_error(slope, &embedded.whole(widths[place])?, window, context)?;
    }
    doubts.into_iter().for_each(|reason| estimate.doubt(reason));
    doubt(&mut estimate, plateau.as_ref(), widths.len(), memory);
    Ok(SeriesDimension {
        saturates: plateau.is_some() && widths.len() >= RUN,
        dimensions: sums
            .iter()
            .map(|sum| slope(sum).map_or(f64::NAN, |slope| slope.value))
            .collect(),
        estimate,
        embedding_dimensions,
        lag,
        theiler,
    })
}

fn checked_series<'a>(
    table: Table<'a>,
    options: &SeriesOptions,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Series<'a>> {
    let channels = table.shape().1;
    ensure_input!(
        channels <= MAX_CHANNELS,
        "the series has {channels} channels and the limit is {MAX_CHANNELS}; pass one row per time, which may take a transpose"
    );
    let data = validate(table, options.nan_policy, notes, context)?;
    let len = data.points.n_rows();
    ensure_input!(
        len >= FEWEST_VALUES,
        "the series is too short: it has {} and needs at least {FEWEST_VALUES}; pass one row per time and one column per channel",
        counted(len, "value")
    );
    let points = data.without_constant_columns(notes).points;
    ensure_input!(points.n_columns() > 0, "the series is constant; pass one that varies");
    Series::new(&points, options.random_state, context)
}

fn checked_embeddings(options: &SeriesOptions, channels: usize) -> Result<Vec<usize>> {
    let default = || (1..=if channels == 1 { 10 } else { 6 }).collect();
    let mut dimensions: Vec<usize> = options.embedding_dimensions.clone().unwrap_or_else(default);
    dimensions.sort_unstable();
    dimensions.dedup();
    ensure_option!(
        !dimensions.is_empty() && dimensions.iter().all(|m| (1..=MAX_EMBEDDING).contains(m)),
        "embedding_dimensions",
        "must list numbers from 1 to {MAX_EMBEDDING}, such as 1 to 10"
    );
    Ok(dimensions)
}

fn doubt(estimate: &mut Dimension, plateau: Option<&Plateau>, embeddings: usize, memory: usize) {
    let lags = estimate.n_samples / memory;
    match plateau {
        None => estimate.doubt(Note::new(
            NoteCode::NoSaturation,
            "The dimension does not level off as the embedding grows, as with noise or a system of too many dimensions for this record; there is no attractor to measure.",
        )),
        Some(_) if embeddings < RUN => estimate.doubt(Note::new(
            NoteCode::FewEmbeddings,
            format!("Saturation takes {RUN} embedding dimensions to show, so this may be noise; pass more."),
        )),
        Some(plateau) if plateau.scatter > MOST_SCATTER => estimate.doubt(Note::new(
            NoteCode::NoLinearPart,
            "The correlation sum is ragged, as when a series repeats a few values exactly; look at the curve.",
        )),
        Some(_) => {}
    }
    // Eckmann and Ruelle (1992): n independent points cannot show more than 2·log10(n) dimensions.
    if lags < FEWEST_LAGS || estimate.dimension > 2.0 * (lags as f64).log10() - 1.0 {
        let message = format!(
            "The series is at most {lags} times as long as its memory, which is too short to tell an attractor from drift; remove any trend, or record for longer."
        );
        estimate.doubt(Note::new(NoteCode::TooFewPoints, message));
    }
}
