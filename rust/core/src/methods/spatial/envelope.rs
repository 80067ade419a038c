//! Monte Carlo envelopes, and the verdicts that they give.

use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::random::{Random, seeded};
use crate::{Context, Result};

const MAX_SIMULATIONS: usize = 1_000_000;

/// Statistics are logs or slopes, and those that differ by less than this are tied.
const TIE: f64 = 1e-8;

/// The simulations that verdicts rest on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EnvelopeOptions {
    /// How many to run; 0 for no envelope. `None` is 999, or 199 above 20,000 points.
    pub n_simulations: Option<usize>,
    /// The share of random patterns that the envelope holds at any one scale. By default 0.95.
    pub confidence: f64,
    /// Seeds the simulations.
    pub random_state: u64,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for EnvelopeOptions {
    fn default() -> Self {
        Self {
            n_simulations: None,
            confidence: 0.95,
            random_state: 0,
            _non_exhaustive: Default::default(),
        }
    }
}

/// Where a statistic lies against its envelope.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Above it.
    Clustered,
    /// Inside it.
    Random,
    /// Below it.
    Regular,
    /// There is no envelope, or no statistic.
    Unknown,
}

impl Verdict {
    /// The verdict as a lower-case word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Clustered => "clustered",
            Self::Random => "random",
            Self::Regular => "regular",
            Self::Unknown => "unknown",
        }
    }

    pub(super) fn of(value: f64, low: f64, high: f64) -> Self {
        if value.is_nan() || low.is_nan() {
            Self::Unknown
        } else if value > high + TIE {
            Self::Clustered
        } else if value < low - TIE {
            Self::Regular
        } else {
            Self::Random
        }
    }
}

/// Some statistics of each of many random patterns.
pub(super) struct Simulations {
    pub runs: Vec<Vec<f64>>,
    tail: f64,
}

impl Simulations {
    /// `simulate` gets a generator of its own, a scratch value and the context to count in.
    pub fn run<S: Default + Send>(
        options: &EnvelopeOptions,
        rows: usize,
        context: &Context,
        simulate: impl Fn(&mut Random, &mut S, &Context) -> Result<Vec<f64>> + Sync,
    ) -> Result<Self> {
        let EnvelopeOptions { n_simulations, confidence, random_state, .. } = *options;
        ensure_option!(
            confidence > 0.0 && confidence <= 0.9999,
            "confidence",
            "must be above 0 and at most 0.9999, such as 0.95, not {confidence}"
        );
        // The nudge keeps 0.025 × 40 from rounding to just under 1.
        let tail = (1.0 - confidence) / 2.0 * (1.0 + 1e-9);
        let fewest = tail.recip().ceil() as usize - 1;
        let count = n_simulations.unwrap_or(fewest.max(if rows > 20_000 { 199 } else { 999 }));
        ensure_option!(
            count == 0 || (fewest..=MAX_SIMULATIONS).contains(&count),
            "n_simulations",
            "must be from {fewest} to {MAX_SIMULATIONS} at a confidence of {confidence}, or 0 for no envelope, not {count}"
        );
        let (stage, one_thread) = (context.stage("simulating", count), context.on_one_thread());
        let runs = context.map(0..count, |scratch, run| {
            let statistics = simulate(&mut seeded(random_state, run as u64), scratch, &one_thread)?;
            stage.advance(1).map(|()| statistics)
        })?;
        Ok(Self { runs, tail })
    }

    /// The low and high ends for each of the statistics: NaN where too few runs gave a value.
    pub fn envelope(&self, statistics: usize) -> Result<(Vec<f64>, Vec<f64>)> {
        let ends = |i: usize| {
            let values = self.runs.iter().map(|run| run[i]).filter(|value| !value.is_nan());
            let mut values = buffer::collect(values)?;
            values.sort_unstable_by(f64::total_cmp);
            Ok(match (self.tail * (values.len() + 1) as f64) as usize {
                0 => (f64::NAN, f64::NAN),
                rank => (values[rank - 1], values[values.len() - rank]),
            })
        };
        (0..statistics).map(ends).collect()
    }

    /// One test of all the `observed` logs at once, by the largest deviation in standard deviations.
    /// The observed pattern is treated as one more run, which makes the p-value exact.
    pub fn overall(&self, observed: &[f64]) -> (Verdict, f64) {
        if self.runs.is_empty() {
            return (Verdict::Unknown, f64::NAN);
        }
        let all = || self.runs.iter().map(Vec::as_slice).chain([observed]);
        let count = (self.runs.len() + 1) as f64;
        let moments = |i: usize| {
            let largest = all().map(|run| run[i]).fold(f64::MIN, f64::max);
            let values = || all().map(|run| (run[i] - largest).exp());
            let mean = values().sum::<f64>() / count;
            let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
            (largest, mean, variance.sqrt().max(100.0 * TIE))
        };
        let moments: Vec<_> = (0..observed.len()).map(moments).collect();
        let deviation = |run: &[f64]| {
            let scores = run.iter().zip(&moments);
            scores
                .map(|(log, (largest, mean, spread))| ((log - largest).exp() - mean) / spread)
                .fold(0.0, |most: f64, score| if score.abs() > most.abs() { score } else { most })
        };
        let own = deviation(observed);
        let p_value =
            all().filter(|run| deviation(run).abs() >= own.abs() - 1e-6).count() as f64 / count;
        let verdict = match (p_value <= 2.0 * self.tail, own > 0.0) {
            (false, _) => Verdict::Random,
            (true, true) => Verdict::Clustered,
            (true, false) => Verdict::Regular,
        };
        (verdict, p_value)
    }
}
