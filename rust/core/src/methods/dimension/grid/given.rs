//! The published grid, on scales that the caller chose: the rows as they are, from least to greatest.

use rand::RngExt;

use super::Counts;
use crate::assess::scaling::{Reading, ScalingCurve, read_given_scales};
use crate::base::buffer;
use crate::base::random::seeded;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::kernels::grid::{Frame, count_cells};
use crate::kernels::rows::{Copies, row_hashes};
use crate::{Context, Note, NoteCode, Result};

/// A grid coarser than this sees the outline of the data and not its dimension.
const COARSEST_TELLING_SCALE: u64 = 8;
const SPACED_ROWS: usize = 41;

/// Counts on the ascending `scales`, over `bounds`.
pub(super) fn count(
    points: &Points,
    bounds: &Bounds,
    scales: Vec<u64>,
    notes: Vec<Note>,
    context: &Context,
) -> Result<Counts> {
    let finest = scales[scales.len() - 1];
    let frame = Frame::new(&bounds.low, &bounds.high, points.epsilon(), finest);
    let occupancies = count_cells(points, &frame, &scales, context)?;
    let doubt = if let Some(doubt) = coarse_scales(&scales) {
        Some(doubt)
    } else {
        let pilot = Pilot::new(points, occupancies[scales.len() - 1].pairs(), context)?;
        squeezed_columns(&pilot.spaced, &frame, finest)
            .map_or_else(|| repeated_rows(&pilot, context), |doubt| Ok(Some(doubt)))?
    };
    let (n_samples, columns) = (points.n_rows(), points.n_columns());
    Ok(Counts {
        scales,
        occupancies,
        n_samples,
        columns,
        notes,
        doubts: Vec::from_iter(doubt),
        ..Counts::default()
    })
}

/// Fits `y` against ln ℓ. A scale where it is not finite is left out, and `precision` is the count behind it.
pub(super) fn read(counts: &Counts, y: &[f64], precision: impl Fn(usize) -> f64) -> Reading {
    let mut curve = ScalingCurve::default();
    for (i, &y) in y.iter().enumerate().filter(|(_, y)| y.is_finite()) {
        curve.push((counts.scales[i] as f64).ln(), y, precision(i));
    }
    let mut reading = read_given_scales(&curve, counts.n_samples);
    reading.used = y.iter().map(|y| y.is_finite()).collect();
    reading.doubts.extend(counts.doubts.iter().cloned());
    reading
}

pub(super) fn coarse_scales(scales: &[u64]) -> Option<Note> {
    scales.last().filter(|&&finest| finest < COARSEST_TELLING_SCALE).map(|finest| {
        let message = format!("With at most {finest} cells per axis the grid sees only the outline of the data; add finer scales, or leave them to be chosen.");
        Note::new(NoteCode::CoarseScales, message)
    })
}

/// The few rows that the checks read, fetched together.
struct Pilot<'a> {
    /// At even steps through the table.
    spaced: Points<'a>,
    /// At random, and how many of the pairs that share a cell at the finest scale they should hold.
    random: Points<'a>,
    pairs: f64,
}

impl<'a> Pilot<'a> {
    fn new(points: &Points<'a>, finest_pairs: f64, context: &Context) -> Result<Self> {
        // Enough rows to hold this many of the pairs tell what share of them are repeats.
        const PAIRS_SAMPLED: f64 = 300.0;
        let n_rows = points.n_rows();
        let rate = (PAIRS_SAMPLED / finest_pairs)
            .sqrt()
            .min(points.table().most_fetched() as f64 / n_rows as f64)
            .min(1.0);
        let mut random = seeded(0, 0);
        let mut skip = || (random.random::<f64>().ln() / (-rate).ln_1p()) as usize;
        let rows =
            std::iter::successors(Some(skip()), |row| row.checked_add(skip())?.checked_add(1));
        let random = buffer::collect(rows.take_while(|&row| row < n_rows))?;
        let spaced =
            Vec::from_iter((0..SPACED_ROWS).map(|row| row * (n_rows - 1) / (SPACED_ROWS - 1)));
        let [spaced, random] = points.take_both([spaced, random], context)?;
        Ok(Self { spaced, random, pairs: finest_pairs * rate * rate })
    }
}

/// A far value stretches its column's range until the other rows fit in one cell, and the curve stays straight.
fn squeezed_columns(points: &Points, frame: &Frame, finest: u64) -> Option<Note> {
    let is_squeezed = |&column: &usize| {
        let mut shares: [f64; SPACED_ROWS] =
            std::array::from_fn(|row| frame.axes[column].share(points.value(row, column)));
        shares.sort_unstable_by(f64::total_cmp);
        let bulk = shares[SPACED_ROWS - 3] - shares[2];
        bulk > 0.0 && bulk * (finest as f64) < 1.0
    };
    let squeezed: Vec<usize> = (0..points.n_columns()).filter(is_squeezed).collect();
    (!squeezed.is_empty()).then(|| {
        let label = points.label(&squeezed);
        Note::new(NoteCode::Outliers, format!("Most rows fit in one cell along {label}, where far values or wide bounds stretch the range; drop those, or leave the scales to be chosen."))
    })
}

/// Repeats share a cell at every scale, which flattens the curve where cells hold few rows.
fn repeated_rows(Pilot { random, pairs, .. }: &Pilot, context: &Context) -> Result<Option<Note>> {
    const MOST_REPEATED: f64 = 0.1;
    let mut firsts = Copies::find(random, &row_hashes(random, context)?, context)?.first;
    firsts.sort_unstable();
    let repeated: f64 = firsts
        .chunk_by(|a, b| a == b)
        .map(|copies| (copies.len() * (copies.len() - 1) / 2) as f64)
        .sum();
    let message = "Many rows repeat an earlier one, which pulls the estimate down; drop them, or leave the scales to be chosen.";
    Ok((repeated > MOST_REPEATED * pairs).then(|| Note::new(NoteCode::Duplicates, message)))
}
