//! Delay vectors of a series, and the lag between their coordinates.

use ndarray::Array2;
use rand::RngExt;

use super::{FEWEST_VALUES, SeriesOptions, THEILER_LAGS};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::parallel::blocks;
use crate::base::random::{Random, seeded};
use crate::data::points::Points;
use crate::data::validate::validate;
use crate::kernels::grid::Axis;
use crate::kernels::rows::survey_columns;
use crate::{Context, Error, NanPolicy, Result, Table};

/// Vectors that stand for a longer series. More would not sharpen the scales that are read.
const MOST_VECTORS: usize = 12_000;

/// One of each `stride` in `0..len`, at random, since a fixed step would resonate with a period.
pub(super) fn one_in(stride: usize, len: usize, random: &mut Random) -> Result<Vec<usize>> {
    buffer::collect(blocks(len, stride).map(|block| random.random_range(block)))
}

/// A series whose channels are brought to one spread. Missing values stay NaN, in their place.
pub(super) struct Series<'a> {
    pub values: Points<'a>,
    /// The number of times at which every channel has a value.
    pub n_complete: usize,
    /// Maps the bulk of each channel to [0, 1].
    axes: Vec<Axis>,
    /// The coarsest step of rounding, in those units.
    pub resolution: f64,
    /// The length of that unit in the first channel's own.
    pub unit: f64,
    random_state: u64,
}

impl<'a> Series<'a> {
    /// `complete` holds the rows without NaN, of channels that vary.
    pub fn new(complete: &Points<'a>, random_state: u64, context: &Context) -> Result<Self> {
        let (rows, random) = (complete.n_rows(), &mut seeded(random_state, 0));
        let some = complete.select_rows(one_in(rows.div_ceil(4096), rows, random)?);
        let surveys = survey_columns(&some, context)?;
        let channels = (0..complete.n_columns()).map(|j| complete.original_column(j)).collect();
        let steps = surveys.iter().map(|survey| survey.step / survey.spread);
        let axes = surveys.iter().map(|survey| {
            Axis::new(survey.median - survey.spread / 2.0, survey.median + survey.spread / 2.0)
        });
        Ok(Self {
            values: Points::new(complete.table()).select_columns(channels),
            n_complete: rows,
            axes: axes.collect(),
            resolution: steps.fold(0.0, f64::max),
            unit: surveys[0].spread,
            random_state,
        })
    }

    /// `None` if a table that was blanked in places has hardly a complete row, or a constant channel.
    pub fn of_mended(
        table: Table<'a>,
        random_state: u64,
        context: &Context,
    ) -> Result<Option<Self>> {
        let data = match validate(table, NanPolicy::Omit, &mut Vec::new(), context) {
            Err(Error::InvalidInput(_)) => return Ok(None),
            data => data?,
        };
        let varies = data.bounds.low.iter().zip(&data.bounds.high).all(|(low, high)| low < high);
        let is_usable = varies && data.points.n_rows() >= FEWEST_VALUES;
        is_usable.then(|| Self::new(&data.points, random_state, context)).transpose()
    }

    pub fn len(&self) -> usize {
        self.values.n_rows()
    }

    pub fn channels(&self) -> usize {
        self.axes.len()
    }

    /// Values over `reach` spreads from the bulk are pulled in.
    fn at(&self, time: usize, channel: usize, reach: f64) -> f64 {
        self.axes[channel].share(self.values.value(time, channel)).clamp(-reach, 1.0 + reach)
    }

    /// The first lag at which the autocorrelation has fallen by 1/e, if that is at most `longest`
    /// (Rosenstein, Collins and De Luca 1993).
    fn decorrelation_lag(&self, longest: usize, context: &Context) -> Result<Option<usize>> {
        let (span, random) = (self.len() - longest, &mut seeded(self.random_state, 1));
        let times = one_in((span * self.channels()).div_ceil(4096), span, random)?;
        let mean_square = |partner: &mut dyn FnMut(usize) -> usize| {
            let (mut sum, mut count) = (0.0, 0.0);
            for (time, other) in times.iter().map(|&time| (time, partner(time))) {
                let gaps =
                    (0..self.channels()).map(|j| self.at(time, j, 2.0) - self.at(other, j, 2.0));
                gaps.filter(|gap| !gap.is_nan())
                    .for_each(|gap| (sum, count) = (sum + gap * gap, count + 1.0));
            }
            sum / count
        };
        let unrelated = mean_square(&mut |_| random.random_range(0..self.len()));
        let lags = std::iter::successors(Some(1), |lag: &usize| Some(lag + lag.div_ceil(12)));
        for lag in lags.take_while(|&lag| lag <= longest) {
            context.check()?;
            if mean_square(&mut |time| time + lag) >= unrelated / std::f64::consts::E {
                return Ok(Some(lag));
            }
        }
        Ok(None)
    }

    /// Vectors of `delays` values of every channel, in time order, and the time steps per vector.
    fn embed(&self, delays: usize, lag: usize, context: &Context) -> Result<(Array2<f64>, usize)> {
        let (span, channels) = (self.len() - (delays - 1) * lag, self.channels());
        let stride = span.min(self.n_complete).div_ceil(MOST_VECTORS);
        let times = one_in(stride, span, &mut seeded(self.random_state, 2))?;
        let mut vectors = buffer::matrix(times.len(), delays * channels)?;
        for (mut vector, time) in vectors.outer_iter_mut().zip(times) {
            context.check()?;
            for (k, value) in vector.iter_mut().enumerate() {
                *value = self.at(time + k / channels * lag, k % channels, 100.0);
            }
        }
        Ok((vectors, stride))
    }
}

/// The widest delay vectors of a series. Narrower ones are their first coordinates.
pub(super) struct Embedded<'a> {
    pub series: Series<'a>,
    pub vectors: Array2<f64>,
    /// Steps in time for each vector.
    pub stride: usize,
    /// The lag at which the autocorrelation has fallen.
    pub memory: usize,
    pub lag: usize,
    pub theiler: usize,
}

impl<'a> Embedded<'a> {
    pub fn new(
        series: Series<'a>,
        delays: usize,
        options: &SeriesOptions,
        context: &Context,
    ) -> Result<Self> {
        let len = series.len();
        let longest = (series.n_complete / 4 / delays.max(THEILER_LAGS)).max(1);
        let memory = series.decorrelation_lag(longest, context)?.unwrap_or(longest);
        let lag = options.lag.unwrap_or(memory);
        let theiler = options.theiler.unwrap_or(THEILER_LAGS * memory);
        ensure_option!(lag > 0, "lag", "must be at least 1");
        ensure_input!(
            lag.saturating_mul(delays - 1).saturating_add(theiler) <= len - FEWEST_VALUES / 2,
            "the series is too short: its {len} values leave too few pairs with {delays} delays of lag {lag} and a Theiler window of {theiler}; lower those, or record for longer"
        );
        let (vectors, stride) = series.embed(delays, lag, context)?;
        Ok(Self { series, vectors, stride, memory, lag, theiler })
    }

    /// The vectors of this `width` that lack no value.
    pub fn whole(&self, width: usize) -> Result<Points<'_>> {
        let is_whole = |&row: &usize| !self.vectors.row(row).iter().take(width).any(|x| x.is_nan());
        let rows = buffer::collect((0..self.vectors.nrows()).filter(is_whole))?;
        Ok(Points::new(&self.vectors).select_rows(rows).select_columns((0..width).collect()))
    }
}
