//! Rényi's generalised dimensions, of which box counting is q = 0.

use super::ladder::Plan;
use super::{Counts, automatic, curves, entropy, given, single_point};
use crate::assess::scaling::Reading;
use crate::base::error::ensure_option;
use crate::data::validate::validate_for_passes;
use crate::kernels::grid::{Occupancy, checked_scales};
use crate::{Context, Dimension, NanPolicy, Note, NoteCode, Result, Table};

/// Options of [`renyi_dimension`].
#[derive(Debug, Clone, PartialEq)]
pub struct RenyiOptions {
    /// Any real number, by default 2. High values weigh the crowded cells, and low ones the sparse.
    pub q: f64,
    /// Cells per axis, for the published formula on the rows as they are. `None` chooses them.
    pub scales: Option<Vec<u64>>,
    /// Seeds the sample and the shifts of the grid when the scales are chosen.
    pub random_state: u64,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for RenyiOptions {
    fn default() -> Self {
        Self {
            q: 2.0,
            scales: None,
            random_state: 0,
            nan_policy: NanPolicy::Raise,
            _non_exhaustive: Default::default(),
        }
    }
}

/// Options of [`box_counting_dimension`].
#[derive(Debug, Clone, PartialEq, Default)]
pub struct BoxCountingOptions {
    /// Cells per axis, for the published formula on the rows as they are. `None` chooses them.
    pub scales: Option<Vec<u64>>,
    /// Seeds the sample and the shifts of the grid when the scales are chosen.
    pub random_state: u64,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

/// The Rényi dimension D_q: the slope of RI_q = ln(Σ p^q) / (1 − q) against ln ℓ.
///
/// ℓ is the number of cells per axis and p a cell's share of the rows. The curve holds RI_q.
///
/// ```
/// use datapith::{Context, RenyiOptions, ndarray::Array2, renyi_dimension};
///
/// let square = Array2::from_shape_fn((4096, 2), |(i, j)| [i / 64, i % 64][j] as f64);
/// let options = RenyiOptions { q: 1.0, scales: Some(vec![2, 4, 8, 16]), ..Default::default() };
/// let result = renyi_dimension(&square, &options, &Context::new())?;
/// assert!((result.dimension - 2.0).abs() < 1e-9);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn renyi_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &RenyiOptions,
    context: &Context,
) -> Result<Dimension> {
    estimate(x.into(), "renyi", options, context)
}

/// The box-counting dimension: the slope of ln(occupied cells) against ln ℓ, which is D_0.
///
/// It suits fractals with many rows. On smooth data [`morisita_dimension`](crate::morisita_dimension)
/// is several times as accurate.
pub fn box_counting_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &BoxCountingOptions,
    context: &Context,
) -> Result<Dimension> {
    let BoxCountingOptions { scales, random_state, nan_policy, .. } = options.clone();
    estimate(
        x.into(),
        "box_counting",
        &RenyiOptions { q: 0.0, scales, random_state, nan_policy, ..Default::default() },
        context,
    )
}

fn estimate(
    table: Table,
    method: &'static str,
    options: &RenyiOptions,
    context: &Context,
) -> Result<Dimension> {
    let q = options.q;
    check_q(q)?;
    let plan = Plan { random_state: options.random_state, highest_q: q };
    let counts = count(table, options.scales.as_deref(), plan, options.nan_policy, context)?;
    if counts.columns == 0 {
        return Ok(Dimension::unknown(method, counts.n_samples, counts.notes, single_point()));
    }
    let (values, reading) = if options.scales.is_some() {
        read_given(&counts, q)
    } else {
        let (curve, mut reading) = curves::read(&counts, q);
        reading.doubts.extend(sparse_cells(&counts, &reading.used, q));
        if q < 2.0 {
            raise_to_pairs(&mut reading, &curves::read(&counts, 2.0).1);
        }
        (curve.y, reading)
    };
    let scales = counts.scale_values()[..values.len()].to_vec();
    Ok(Dimension::from_reading(method, counts.n_samples, counts.notes, reading, scales, values))
}

/// D_q never rises with q, and cells that the sample missed bias a low q down far more than q = 2.
fn raise_to_pairs(reading: &mut Reading, pairs: &Reading) {
    if pairs.doubts.is_empty() && reading.dimension < pairs.dimension {
        let message = format!(
            "The curve's slope is {:.2}, but sparse cells pull it down: the true value is at least the correlation dimension, so that is given.",
            reading.dimension
        );
        reading.notes.push(Note::new(NoteCode::RaisedToPairs, message));
        (reading.dimension, reading.standard_error) = (pairs.dimension, pairs.standard_error);
        reading.interval = (pairs.interval.0, reading.interval.1.max(pairs.interval.1));
    }
}

pub(super) fn check_q(q: f64) -> Result<()> {
    ensure_option!(q.is_finite(), "q", "must be a finite number, not {q}");
    Ok(())
}

/// The counts have no columns and no scales if every row is the same.
pub(super) fn count(
    table: Table,
    scales: Option<&[u64]>,
    plan: Plan,
    nan_policy: NanPolicy,
    context: &Context,
) -> Result<Counts> {
    let scales = scales.map(|scales| checked_scales(scales, 2)).transpose()?;
    let mut notes = Vec::new();
    let data = validate_for_passes(table, nan_policy, &mut notes, context)?
        .without_constant_columns(&mut notes);
    match scales {
        _ if data.points.n_columns() == 0 => {
            Ok(Counts { n_samples: data.points.n_rows(), notes, ..Counts::default() })
        }
        Some(scales) => given::count(&data.points, &data.bounds, scales, notes, context),
        None => automatic::count(&data, plan, &notes, context),
    }
}

/// RI_q by the published formula, and its slope.
pub(super) fn read_given(counts: &Counts, q: f64) -> (Vec<f64>, Reading) {
    /// Past this share of rows alone in their cells, the formula counts rows rather than cells.
    const MOST_ALONE: f64 = 0.05;
    let values: Vec<f64> =
        counts.occupancies.iter().map(|occupancy| entropy::plain(occupancy, q)).collect();
    let rows = counts.n_samples as f64;
    let mut reading = given::read(counts, &values, |_| rows);
    let alone = counts.occupancies[values.len() - 1].cells_holding(1.0) / rows;
    if alone > MOST_ALONE {
        let message = format!(
            "At the finest scale {:.0}% of the rows are alone in their cells, which pulls the estimate down; pass coarser scales, or leave them to be chosen.",
            100.0 * alone
        );
        reading.doubts.push(Note::new(NoteCode::SparseCells, message));
    } else {
        reading.doubts.extend(sparse_cells(counts, &reading.used, q));
    }
    (values, reading)
}

/// A negative q weighs the emptiest cells, and a cell with a row or two has no measurable share.
pub(super) fn sparse_cells(counts: &Counts, used: &[bool], q: f64) -> Option<Note> {
    let rests_on_sparse = |occupancy: &Occupancy| {
        occupancy.sum(|rows| if rows <= 2.0 { rows.powf(q) } else { 0.0 })
            > 0.25 * occupancy.sum(|rows| rows.powf(q))
    };
    let finest = used.iter().rposition(|&used| used).filter(|_| q < 0.0)?;
    rests_on_sparse(&counts.occupancies[finest]).then(|| {
        Note::new(NoteCode::SparseCells, "A negative q rests on the emptiest cells, and here they hold a row or two by chance; use q ≥ 0, or far more rows.")
    })
}
