//! The multipoint Morisita index (Golay, Kanevski, Vega Orozco and Leuenberger 2014).

use ndarray::{Array2, ArrayView2, ShapeBuilder};
use rand::RngExt;

use super::envelope::Simulations;
use super::lattice::RoundedScatter;
use super::pattern::Pattern;
use super::{EnvelopeOptions, PointMap, SpatialOptions, Verdict, Window};
use crate::base::buffer;
use crate::base::note::listed;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::kernels::grid::{Frame, Occupancy};
use crate::kernels::region::{Overlay, OverlayScratch};
use crate::{Context, Error, Note, NoteCode, Result, Table};

/// How clustered points are, scale by scale.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MorisitaIndex {
    /// Cells per axis, ascending.
    pub scales: Vec<u64>,
    /// The length of a cell's diagonal, in the points' units, or under `lonlat` in kilometres.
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
    /// The chance of so large a deviation over all scales among random points.
    pub p_value: f64,
    /// How many points must share a cell.
    pub order: usize,
    /// The number of random patterns behind the envelope.
    pub n_simulations: usize,
    /// The share of them that the envelope holds at any one scale.
    pub confidence: f64,
    /// The number of points inside the window.
    pub n_samples: usize,
    /// The points, for drawing.
    pub map: PointMap,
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
    measure(points.into(), options, context)
}

fn measure(table: Table, options: &SpatialOptions, context: &Context) -> Result<MorisitaIndex> {
    let mut chart = Array2::default((0, 0));
    let mut pattern = Pattern::new(table, options, 1, &mut chart, context)?;
    let observed = pattern.log_chances(&pattern.points, &pattern.frame(), context)?;
    let uniform = pattern.log_uniform_chances(context)?;
    let simulations = simulate(&mut pattern, options, context)?;
    let (low, high) = simulations.envelope(observed.len())?;
    let (overall, p_value) = simulations.overall(&observed);
    if options.window.is_none() {
        note_no_window(&mut pattern, overall, options, context)?;
    }

    let cell_diagonal = pattern.scales.iter().map(|&scale| pattern.cell_diagonal(scale)).collect();
    let Pattern { points, order, scales, map, mut notes, reliable, .. } = pattern;
    let each = 0..scales.len();
    let empty = Vec::from_iter(each.clone().filter(|&i| observed[i] == f64::NEG_INFINITY));
    if !empty.is_empty() {
        let message = format!(
            "No cell holds {order} points at scale{} {}, so the index is 0 there.",
            if empty.len() == 1 { "" } else { "s" },
            listed(empty.iter().map(|&i| scales[i].to_string()))
        );
        notes.push(Note::new(NoteCode::EmptyScales, message));
    }
    let as_index = |logs: &[f64]| each.clone().map(|i| (logs[i] - uniform[i]).exp()).collect();
    Ok(MorisitaIndex {
        cell_diagonal,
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
        map,
        notes,
    })
}

/// Empty corners of a bounding box look like clustering, so that verdict must also hold without them.
fn note_no_window(
    pattern: &mut Pattern,
    verdict: Verdict,
    options: &SpatialOptions,
    context: &Context,
) -> Result<()> {
    let is_random_within = |window: Window| {
        let envelope =
            EnvelopeOptions { n_simulations: Some(199), confidence: 0.99, ..options.envelope };
        let within = SpatialOptions {
            window: Some(window),
            lonlat: options.lonlat,
            envelope,
            ..Default::default()
        };
        match measure((&pattern.map.points).into(), &within, context) {
            // Points on a line have no hull.
            Err(Error::InvalidOption { .. } | Error::InvalidInput(_)) => Ok(false),
            result => Ok(matches!(result?.pattern, Verdict::Random | Verdict::Regular)),
        }
    };
    let tighter = pattern.tighter.take().filter(|_| verdict == Verdict::Clustered);
    if tighter.map(is_random_within).transpose()? == Some(true) {
        let message = "The points leave part of their bounding box empty, and are not clustered within their own outline, so the verdict depends on the study area; pass it as the window.";
        pattern.doubt(Note::new(NoteCode::NoWindow, message));
    } else {
        let message = "Took the points' bounding box as the study area; if it has another shape, pass it as the window, since empty parts count as clustering.";
        pattern.notes.push(Note::new(NoteCode::NoWindow, message));
    }
    Ok(())
}

/// ln P_m of as many uniform points in the same window, rounded alike.
fn simulate(
    pattern: &mut Pattern,
    options: &SpatialOptions,
    context: &Context,
) -> Result<Simulations> {
    /// The most points that an overlay takes, since its count cannot be cancelled.
    const MOST_OVERLAID: usize = 1 << 22;
    let (rows, axes) = (pattern.points.n_rows(), pattern.points.n_columns());
    let unit_box = Frame::new(&vec![0.0; axes], &vec![1.0; axes], 0.0, 1);
    let mut envelope = options.envelope;
    if !pattern.points.fits_here() && envelope.n_simulations.is_none() {
        envelope.n_simulations = Some(0);
        let message = format!(
            "Drew no envelope, since each simulation would hold {rows} points in one process; pass n_simulations if there is room for that."
        );
        pattern.notes.push(Note::new(NoteCode::NoEnvelope, message));
    }
    let lattice = pattern.lattice.filter(|_| envelope.n_simulations != Some(0));
    let rounded = lattice
        .map(|lattice| RoundedScatter::new(pattern, lattice, context))
        .transpose()?
        .flatten();
    if let Some(lattice) = lattice {
        let steps = lattice.widest_step().recip().round();
        if rounded.is_some() {
            let message = format!(
                "The coordinates are rounded to 1/{steps} of the window, which can raise the index, so the random patterns were rounded alike."
            );
            pattern.notes.push(Note::new(NoteCode::Quantised, message));
        } else {
            envelope.n_simulations = Some(0);
            let message = format!(
                "The coordinates are rounded to 1/{steps} of the window, which is too coarse to show a pattern in it; pass finer ones."
            );
            pattern.doubt(Note::new(NoteCode::TooCoarse, message));
        }
    }
    let pattern = &*pattern;
    let overlays =
        Overlay::covering(&pattern.scales, rows).filter(|_| axes == 2 && rows <= MOST_OVERLAID);
    Simulations::run(&envelope, rows, context, |random, scratch, context| {
        let (columns, tables): &mut (Vec<f64>, OverlayScratch) = scratch;
        let columns = buffer::scratch(columns, rows * axes)?;
        match &rounded {
            Some(rounded) => rounded.fill(pattern, random, columns),
            None => pattern.region.scatter(random, axes, columns),
        }
        if options.window.is_none() {
            // A bounding box has a point on each of its sides. Rounded points keep theirs.
            let steps = lattice.unwrap_or_default().steps;
            for (column, _) in columns.chunks_mut(rows).zip(steps).filter(|&(_, step)| step == 0.0)
            {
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
