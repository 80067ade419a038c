//! The Rényi dimensions over a range of q, from one count.

use super::ladder::Plan;
use super::renyi::{check_q, count, read_given, sparse_cells};
use super::{Counts, curves, single_point};
use crate::assess::scaling::{Reading, read_curve, read_window};
use crate::base::error::ensure_option;
use crate::{Context, NanPolicy, Note, Result, Table};

const MAX_ORDERS: usize = 10_000;
/// A slope is compared with that an octave coarser.
const SCALES_ABOVE_WINDOW: usize = 5;

/// Options of [`renyi_spectrum`].
#[derive(Debug, Clone, PartialEq)]
pub struct SpectrumOptions {
    /// The orders, by default 0 to 5 in steps of 0.25.
    pub q: Vec<f64>,
    /// Cells per axis, for the published formula on the rows as they are. `None` chooses them.
    pub scales: Option<Vec<u64>>,
    /// Seeds the sample and the shifts of the grid when the scales are chosen.
    pub random_state: u64,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for SpectrumOptions {
    fn default() -> Self {
        let q = (0..=20).map(|step| f64::from(step) / 4.0).collect();
        Self {
            q,
            scales: None,
            random_state: 0,
            nan_policy: NanPolicy::Raise,
            _non_exhaustive: Default::default(),
        }
    }
}

/// D_q and the multifractal quantities that follow from it, with an entry for each q.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Spectrum {
    /// The orders, as they were given.
    pub q: Vec<f64>,
    /// D_q. NaN where the data cannot answer.
    pub dimensions: Vec<f64>,
    /// The low ends of nominal 95% intervals.
    pub low: Vec<f64>,
    /// The high ends.
    pub high: Vec<f64>,
    /// The mass exponents τ(q) = (q − 1)·D_q.
    pub tau: Vec<f64>,
    /// The singularity strengths α = dτ/dq.
    pub alpha: Vec<f64>,
    /// f(α) = q·α − τ(q).
    pub f_alpha: Vec<f64>,
    /// The scales that every q was fitted on.
    pub scales: Vec<f64>,
    /// Whether every D_q can be trusted. If not, a note says why.
    pub reliable: bool,
    /// What was done to the data, and what limits the estimates.
    pub notes: Vec<Note>,
    /// The number of rows that the estimates describe.
    pub n_samples: usize,
}

/// The Rényi dimension D_q for each q, on one set of scales, so that it is continuous in q.
///
/// A true spectrum never rises with q. When the scales are chosen, an estimate that would is held
/// level, working outwards from q = 2, where counting is most accurate.
///
/// ```
/// use datapith::{Context, SpectrumOptions, ndarray::Array2, renyi_spectrum};
///
/// let line = Array2::from_shape_fn((4096, 2), |(i, _)| i as f64);
/// let options = SpectrumOptions { scales: Some(vec![4, 8, 16]), ..Default::default() };
/// let spectrum = renyi_spectrum(&line, &options, &Context::new())?;
/// assert!(spectrum.dimensions.iter().all(|dimension| (dimension - 1.0).abs() < 1e-9));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn renyi_spectrum<'a>(
    x: impl Into<Table<'a>>,
    options: &SpectrumOptions,
    context: &Context,
) -> Result<Spectrum> {
    estimate(x.into(), options, context)
}

fn estimate(table: Table, options: &SpectrumOptions, context: &Context) -> Result<Spectrum> {
    let orders = options.q.len();
    ensure_option!(
        (1..=MAX_ORDERS).contains(&orders),
        "q",
        "must list from 1 to {MAX_ORDERS} orders, not {orders}"
    );
    options.q.iter().try_for_each(|&q| check_q(q))?;
    let highest_q = options.q.iter().copied().fold(f64::MIN, f64::max);
    let plan = Plan { random_state: options.random_state, highest_q };
    let mut counts = count(table, options.scales.as_deref(), plan, options.nan_policy, context)?;
    let window = options.scales.is_none().then(|| common_window(&mut counts));
    let read = |q: f64| match &window {
        _ if counts.columns == 0 => (Reading::unknown(0, single_point()), f64::NAN),
        Some(window) => read_in_window(&counts, window, q),
        None => (read_given(&counts, q).1, derivative(q, |q| read_given(&counts, q).1.dimension)),
    };
    let mut readings = context.map(options.q.iter(), |(), &q| Ok(read(q)))?;
    if window.is_some() {
        hold_level(&options.q, &mut readings, read(2.0).0.dimension);
    }

    let used = counts.scale_values().into_iter().zip(&readings[0].0.used);
    let scales = used.filter_map(|(scale, &used)| used.then_some(scale)).collect();
    let (notes, n_samples) = (counts.notes.clone(), counts.n_samples);
    let mut spectrum = Spectrum {
        q: options.q.clone(),
        scales,
        reliable: true,
        notes,
        n_samples,
        ..Spectrum::default()
    };
    options
        .q
        .iter()
        .zip(readings)
        .for_each(|(&q, (reading, slope))| spectrum.push(q, reading, slope));
    Ok(spectrum)
}

impl Spectrum {
    /// `slope` is dD/dq.
    fn push(&mut self, q: f64, reading: Reading, slope: f64) {
        let Reading { dimension, interval: (low, high), .. } = reading;
        self.dimensions.push(dimension);
        self.low.push(low);
        self.high.push(high);
        self.tau.push((q - 1.0) * dimension);
        self.alpha.push(dimension + (q - 1.0) * slope);
        self.f_alpha.push(dimension + q * ((q - 1.0) * slope));
        self.reliable &= reading.doubts.is_empty();
        for note in reading.notes.into_iter().chain(reading.doubts) {
            if self.notes.iter().all(|earlier| earlier.code != note.code) {
                self.notes.push(note);
            }
        }
    }
}

/// The window that q = 2 would choose among the scales where box counting still has rows enough.
/// Scales that no reading of it needs are dropped, since their crowded cells cost the most.
fn common_window(counts: &mut Counts) -> Reading {
    let curve = curves::curve(counts, 2.0, curves::usable_scales(counts, 0.0));
    let mut window = read_curve(&curve, counts.rows_counted(), curves::tuning(counts, 0.0));
    let start = window.start().unwrap_or(0);
    let unread = start.saturating_sub(SCALES_ABOVE_WINDOW);
    window.used.drain(..unread);
    counts.scales.drain(..unread);
    counts.occupancies.drain(..unread);
    counts.merged_shares.drain(..unread.min(counts.merged_shares.len()));
    window
}

fn derivative(q: f64, mut dimension: impl FnMut(f64) -> f64) -> f64 {
    let step = 0.01 * q.abs().max(1.0);
    (dimension(q + step) - dimension(q - step)) / (2.0 * step)
}

/// D_q and dD/dq.
fn read_in_window(counts: &Counts, window: &Reading, q: f64) -> (Reading, f64) {
    if window.dimension.is_nan() {
        return (window.clone(), f64::NAN);
    }
    let mut curve = curves::curve(counts, q, window.used.len());
    let mut reading = read_window(&curve, window, counts.rows_counted(), curves::tuning(counts, q));
    reading.doubts.extend(counts.doubts.iter().cloned().chain(sparse_cells(
        counts,
        &window.used,
        q,
    )));
    let Some(start) = reading.start() else {
        return (reading, f64::NAN);
    };
    let end = start + reading.used.iter().filter(|&&used| used).count();
    let slope = derivative(q, |q| {
        curve.y = curves::information(counts, q, end);
        curve.slope(curve.x[start], curve.x[end - 1]).value
    });
    (reading, slope)
}

fn hold_level(q: &[f64], readings: &mut [(Reading, f64)], at_two: f64) {
    let mut outwards: Vec<usize> = (0..q.len()).collect();
    outwards.sort_by(|&a, &b| (q[a] - 2.0).abs().total_cmp(&(q[b] - 2.0).abs()));
    let (mut floor, mut ceiling) = (at_two, at_two);
    for i in outwards {
        let (reading, slope) = &mut readings[i];
        if reading.dimension.is_nan() {
            continue;
        }
        let held = if q[i] < 2.0 {
            floor = floor.max(reading.dimension);
            floor
        } else {
            ceiling = ceiling.min(reading.dimension);
            ceiling
        };
        *slope = if held == reading.dimension { slope.min(0.0) } else { 0.0 };
        reading.dimension = held;
        reading.interval = (reading.interval.0.min(held), reading.interval.1.max(held));
    }
}
