//! The Morisita estimator (Golay and Kanevski 2015, arXiv:1408.0369).

use super::ladder::Plan;
use super::{Counts, automatic, curves, given, single_point};
use crate::base::error::ensure_option;
use crate::base::note::listed;
use crate::data::validate::validate_for_passes;
use crate::kernels::grid::{Frame, checked_scales};
use crate::prepare::{checked_bounds, rows_inside};
use crate::{Context, Dimension, NanPolicy, Note, NoteCode, Result, Table};

pub(super) const METHOD: &str = "morisita";
const MAX_ORDER: usize = 1000;

/// Options of [`morisita_dimension`].
#[derive(Debug, Clone, PartialEq)]
pub struct MorisitaOptions {
    /// How many rows must share a cell: from 2, the default, to 1000.
    pub order: usize,
    /// Cells per axis, for the published formula on the rows as they are. `None` chooses them.
    pub scales: Option<Vec<u64>>,
    /// Each column's (low, high), or one pair for all. Rows outside are left out.
    /// `None` takes the data's own range.
    pub bounds: Option<Vec<(f64, f64)>>,
    /// Seeds the sample and the shifts of the grid when the scales are chosen.
    pub random_state: u64,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for MorisitaOptions {
    fn default() -> Self {
        Self {
            order: 2,
            scales: None,
            bounds: None,
            random_state: 0,
            nan_policy: NanPolicy::Raise,
            _non_exhaustive: Default::default(),
        }
    }
}

/// The Morisita estimate of intrinsic dimension, M_m = E − S_m / (m − 1).
///
/// With E columns and ℓ cells per axis, P_m is the chance that m random rows share a cell. The curve
/// holds the log index ln I_m = (m − 1)·E·ln ℓ + ln P_m, and S_m is its slope against ln ℓ.
///
/// ```
/// use datapith::{Context, MorisitaOptions, morisita_dimension, ndarray::Array2};
///
/// let spiral = Array2::from_shape_fn((5000, 2), |(i, j)| {
///     let t = (i as f64).sqrt().fract() + 1.0;
///     t * (9.0 * t + 1.6 * j as f64).cos()
/// });
/// let options = MorisitaOptions { scales: Some((20..40).collect()), ..Default::default() };
/// let result = morisita_dimension(&spiral, &options, &Context::new())?;
/// assert_eq!(result.n_components(), Some(1));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn morisita_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &MorisitaOptions,
    context: &Context,
) -> Result<Dimension> {
    estimate(x.into(), options, context)
}

pub(crate) fn check_order(order: usize) -> Result<()> {
    ensure_option!(
        (2..=MAX_ORDER).contains(&order),
        "order",
        "must be from 2 to {MAX_ORDER}, not {order}"
    );
    Ok(())
}

fn estimate(table: Table, options: &MorisitaOptions, context: &Context) -> Result<Dimension> {
    check_order(options.order)?;
    let scales = options.scales.as_deref().map(|scales| checked_scales(scales, 2)).transpose()?;
    let mut notes = Vec::new();
    let mut data = validate_for_passes(table, options.nan_policy, &mut notes, context)?;
    let window = options
        .bounds
        .as_deref()
        .map(|pairs| checked_bounds("bounds", pairs, table.shape().1))
        .transpose()?;
    if let Some(window) = &window {
        let finest = scales.as_ref().map_or(1, |scales| scales[scales.len() - 1]);
        let frame = Frame::new(&window.low, &window.high, data.points.epsilon(), finest);
        data = rows_inside(data, &frame, &mut notes, context)?;
    }
    let data = data.without_constant_columns(&mut notes);
    let points = &data.points;
    if points.n_columns() == 0 {
        return Ok(Dimension::unknown(METHOD, points.n_rows(), notes, single_point()));
    }
    let Some(scales) = scales else {
        let plan = Plan { random_state: options.random_state, highest_q: options.order as f64 };
        let counts = automatic::count(&data, plan, &notes, context)?;
        let (curve, reading) = curves::read(&counts, options.order as f64);
        let values = log_indices(&counts, options.order, &curve.y);
        let scales = counts.scale_values()[..values.len()].to_vec();
        return Ok(Dimension::from_reading(
            METHOD,
            counts.n_samples,
            counts.notes,
            reading,
            scales,
            values,
        ));
    };
    let bounds = window.map_or(data.bounds, |window| {
        window.select(&Vec::from_iter(
            (0..points.n_columns()).map(|column| points.original_column(column)),
        ))
    });
    from_counts(given::count(points, &bounds, scales, notes, context)?, options.order)
}

/// The published estimate from the counts at the caller's scales.
pub(super) fn from_counts(mut counts: Counts, order: usize) -> Result<Dimension> {
    let occupancies = std::mem::take(&mut counts.occupancies);
    let information = occupancies
        .iter()
        .map(|occupancy| occupancy.log_sharing_chance(order) / (1.0 - order as f64));
    from_information(counts, order, &Vec::from_iter(information), &|i| occupancies[i].pairs())
}

/// The same from −ln P_m / (m − 1) at each scale, and the pairs of rows that share a cell there.
pub(super) fn from_information(
    mut counts: Counts,
    order: usize,
    information: &[f64],
    pairs: &dyn Fn(usize) -> f64,
) -> Result<Dimension> {
    let empty: Vec<u64> = counts
        .scales
        .iter()
        .zip(information)
        .filter(|(_, y)| !y.is_finite())
        .map(|(&scale, _)| scale)
        .collect();
    if !empty.is_empty() {
        let at = format!(
            "scale{} {}",
            if empty.len() == 1 { "" } else { "s" },
            listed(empty.iter().map(u64::to_string))
        );
        ensure_option!(
            counts.scales.len() - empty.len() >= 2,
            "scales",
            "are too fine: no cell holds {order} rows at {at}, and a slope needs two scales; pass coarser ones, or leave them to be chosen"
        );
        let message = format!(
            "Left out {at}, where no cell holds {order} rows; coarser scales suit these rows better."
        );
        counts.notes.push(Note::new(NoteCode::EmptyScales, message));
    }
    let reading = given::read(&counts, information, pairs);
    let (scales, values) = (counts.scale_values(), log_indices(&counts, order, information));
    Ok(Dimension::from_reading(METHOD, counts.n_samples, counts.notes, reading, scales, values))
}

/// ln I_m, from −ln P_m / (m − 1).
fn log_indices(counts: &Counts, order: usize, information: &[f64]) -> Vec<f64> {
    let log_index = |(&scale, y): (&u64, &f64)| {
        (order - 1) as f64 * (counts.columns as f64 * (scale as f64).ln() - y)
    };
    counts.scales.iter().zip(information).map(log_index).collect()
}
