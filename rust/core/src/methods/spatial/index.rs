//! The multipoint Morisita index (Golay, Kanevski, Vega Orozco and Leuenberger 2014).

use ndarray::{ArrayView2, ShapeBuilder};
use rand::RngExt;

use super::envelope::Simulations;
use super::pattern::Pattern;
use super::{SpatialOptions, Verdict};
use crate::base::buffer;
use crate::base::note::listed;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::kernels::grid::{Frame, Occupancy};
use crate::kernels::region::{Overlay, OverlayScratch};
use crate::kernels::rows::{ColumnSurvey, survey_columns};
use crate::{Context, Note, NoteCode, Result, Table};

/// How clustered points are, scale by scale.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MorisitaIndex {
    /// Cells per axis, ascending.
    pub scales: Vec<u64>,
    /// The length of a cell's diagonal, in the points' units.
    pub cell_diagonal: Vec<f64>,
    /// About 1 for random points, more for clustered ones and less for regular ones.
    pub index: Vec<f64>,
    /// The low end of the envelope of random patterns. NaN without simulations.
    pub low: Vec<f64>,
    /// Its high end.
    pub high: Vec<f64>,
    /// Where the index lies against the envelope.
    pub verdicts: Vec<Verdict>,
    /// The verdict of one test over all the scales.
    pub pattern: Verdict,
    /// That test's chance of so large a deviation among random points.
    pub p_value: f64,
    /// How many points must share a cell.
    pub order: usize,
    /// The number of random patterns behind the envelope.
    pub n_simulations: usize,
    /// The share of them that the envelope holds at any one scale.
    pub confidence: f64,
    /// The number of points inside the window.
    pub n_samples: usize,
    /// Whether the result can be trusted. If not, a note says why.
    pub reliable: bool,
    /// What was done to the data, and what limits the result.
    pub notes: Vec<Note>,
}

/// How many times likelier m of the points are to share a cell than m uniform points of the window.
///
/// I_m = P_m / Σ a^m, where P_m is that chance for the points and a is a cell's share of the window.
///
/// ```
/// use datapith::{Context, Verdict, morisita_index, ndarray::Array2};
///
/// let orchard = Array2::from_shape_fn((400, 2), |(i, j)| [i / 20, i % 20][j] as f64);
/// let result = morisita_index(&orchard, &Default::default(), &Context::new())?;
/// assert_eq!(result.pattern, Verdict::Regular);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn morisita_index<'a>(
    points: impl Into<Table<'a>>,
    options: &SpatialOptions,
    context: &Context,
) -> Result<MorisitaIndex> {
    measure(points.into().allowing_chunks(), options, context)
}

fn measure(table: Table, options: &SpatialOptions, context: &Context) -> Result<MorisitaIndex> {
    let mut pattern = Pattern::new(table, options, 1, context)?;
    let observed = pattern.log_chances(&pattern.points, &pattern.frame(), context)?;
    let uniform = pattern.log_uniform_chances(context)?;
    let simulations = simulate(&mut pattern, options, context)?;
    let (low, mut high) = simulations.envelope(observed.len())?;
    let lifts = rounding_lifts(&pattern, context)?;

    let Pattern { points, bounds, order, scales, mut notes, reliable, .. } = pattern;
    if options.window.is_none() {
        let message = "Took the points' bounding box as the study area; if it has another shape, pass it as the window, since empty corners count as clustering.";
        notes.push(Note::new(NoteCode::NoWindow, message));
    }
    let scales_where = |holds: &dyn Fn(usize) -> bool| {
        let found: Vec<_> = (0..scales.len()).filter(|&i| holds(i)).collect();
        let plural = if found.len() == 1 { "" } else { "s" };
        let names = listed(found.iter().map(|&i| scales[i].to_string()));
        (!found.is_empty()).then(|| format!("scale{plural} {names}"))
    };
    if let Some(at) = scales_where(&|i| observed[i] == f64::NEG_INFINITY) {
        let message = format!("No cell holds {order} points at {at}, so the index is 0 there.");
        notes.push(Note::new(NoteCode::EmptyScales, message));
    }
    if let Some(at) = scales_where(&|i| lifts[i] > 0.1 * (high[i] - low[i]).max(1e-9)) {
        let message = format!(
            "Raised the envelope at {at}, where rounded coordinates alone can look clustered; pass unrounded ones if you have them."
        );
        notes.push(Note::new(NoteCode::Quantised, message));
    }
    high.iter_mut().zip(&lifts).for_each(|(high, lift)| *high += lift);

    let each = 0..scales.len();
    let unlifted = |i: usize| (observed[i] - lifts[i]).max(observed[i].min(uniform[i]));
    let (overall, p_value) = simulations.overall(&Vec::from_iter(each.clone().map(unlifted)));
    let as_index = |logs: &[f64]| each.clone().map(|i| (logs[i] - uniform[i]).exp()).collect();
    let diagonal = |&scale: &u64| {
        let sides = bounds.low.iter().zip(&bounds.high);
        sides.map(|(low, high)| high / scale as f64 - low / scale as f64).fold(0.0, f64::hypot)
    };
    Ok(MorisitaIndex {
        cell_diagonal: scales.iter().map(diagonal).collect(),
        index: as_index(&observed),
        verdicts: each.clone().map(|i| Verdict::of(observed[i], low[i], high[i])).collect(),
        low: as_index(&low),
        high: as_index(&high),
        pattern: overall,
        p_value,
        scales,
        order,
        n_simulations: simulations.runs.len(),
        confidence: options.envelope.confidence,
        n_samples: points.n_rows(),
        reliable,
        notes,
    })
}

/// ln P_m of as many uniform points in the same window.
fn simulate(
    pattern: &mut Pattern,
    options: &SpatialOptions,
    context: &Context,
) -> Result<Simulations> {
    /// An overlay is counted without a look at Ctrl-C.
    const MOST_OVERLAID: usize = 1 << 22;
    let (rows, axes) = (pattern.points.n_rows(), pattern.points.n_columns());
    let unit_box = Frame::new(&vec![0.0; axes], &vec![1.0; axes], 0.0, 1);
    let mut envelope = options.envelope;
    let is_too_large = pattern.points.is_chunked() && rows > pattern.points.table().most_fetched();
    if is_too_large && envelope.n_simulations.is_none() {
        envelope.n_simulations = Some(0);
        let message = format!(
            "Drew no envelope, since each simulation would hold {rows} points in one process; pass n_simulations if there is room for that."
        );
        pattern.notes.push(Note::new(NoteCode::NoEnvelope, message));
    }
    let pattern = &*pattern;
    let overlays =
        Overlay::covering(&pattern.scales, rows).filter(|_| axes == 2 && rows <= MOST_OVERLAID);
    Simulations::run(&envelope, rows, context, |random, scratch, context| {
        let (columns, tables): &mut (Vec<f64>, OverlayScratch) = scratch;
        let columns = buffer::scratch(columns, rows * axes)?;
        pattern.region.scatter(random, axes, columns);
        if options.window.is_none() {
            // A bounding box has a point on each of its sides.
            for column in columns.chunks_mut(rows) {
                let first = random.random_range(0..rows);
                column[first] = 0.0;
                column[(first + random.random_range(1..rows)) % rows] = 1.0;
            }
        }
        let Some(overlays) = &overlays else {
            let points = ArrayView2::from_shape((rows, axes).f(), columns).expect("a run per axis");
            return pattern.log_chances(&Points::new(points), &unit_box, context);
        };
        let mut logs = vec![0.0; pattern.scales.len()];
        for overlay in overlays {
            context.check()?;
            overlay.count(columns.split_at(rows), tables, |place, counts| {
                log_sharing_chance(counts, rows, pattern.order).map(|log| logs[place] = log)
            })?;
        }
        Ok(logs)
    })
}

/// ln P_m from the counts of cells that hold `rows` points in all.
fn log_sharing_chance(counts: &[u32], rows: usize, order: usize) -> Result<f64> {
    if order > 2 {
        return Ok(Occupancy::of_counts(counts.iter().copied())?.log_sharing_chance(order));
    }
    let squares: u64 = vectorized!(_ => counts.iter().map(|&count| u64::from(count).pow(2)).sum());
    let rows = rows as f64;
    Ok(((squares as f64 - rows) / (rows * (rows - 1.0))).ln())
}

/// The most that rounding adds to ln I_m at each scale, by giving cells unequal numbers of levels.
fn rounding_lifts(pattern: &Pattern, context: &Context) -> Result<Vec<f64>> {
    const SURVEYED_ROWS: usize = 1 << 15;
    let rows = pattern.points.n_rows();
    let some = buffer::collect((0..rows).step_by(rows.div_ceil(SURVEYED_ROWS)))?;
    let surveys = survey_columns(&pattern.points.take_rows(some, context)?, context)?;
    let order = pattern.order as f64;
    let along = |axis: usize, scale: u64| {
        let side = pattern.bounds.high[axis] - pattern.bounds.low[axis];
        let ColumnSurvey { levels, step, range, .. } = surveys[axis];
        // The survey takes a few levels for categories, and gives them no step.
        let has_few_levels = surveys[axis].is_discrete() && (2..=rows / 2).contains(&levels);
        let step = if has_few_levels { (range.1 - range.0) / (levels - 1) as f64 } else { step };
        let cells_per_level = if step > 0.0 { step / side * scale as f64 } else { 0.0 };
        // A cell's number of levels varies by at most a half around its mean.
        let uneven = (order * (order - 1.0) / 8.0 * cells_per_level.min(1.0).powi(2)).ln_1p();
        if scale == 1 { 0.0 } else { uneven + (order - 1.0) * cells_per_level.max(1.0).ln() }
    };
    let lift = |&scale: &u64| (0..surveys.len()).map(|axis| along(axis, scale)).sum();
    Ok(pattern.scales.iter().map(lift).collect())
}
