//! The Morisita dimension of a set of rows that keeps changing.

use super::morisita::{METHOD, from_information};
use super::{Counts, given};
use crate::assess::scaling::line_slope;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::data::points::Points;
use crate::data::validate::{MAX_ROWS, validate};
use crate::kernels::grid::{Frame, LiveCounts, checked_scales};
use crate::prepare::checked_bounds;
use crate::{Context, Dimension, Error, NanPolicy, Note, NoteCode, Result, Table};

const ROWS_BETWEEN_CHECKS: usize = 256;

/// The Morisita estimate of order 2 on a fixed grid, kept up to date as rows are added and removed.
///
/// A row costs the same however many the stream holds. The estimate is that of
/// [`morisita_dimension`](crate::morisita_dimension) on the rows held, with the same bounds and scales.
///
/// ```
/// use datapith::{Context, MorisitaStream, ndarray::{Array2, s}};
///
/// let diagonal = Array2::from_shape_fn((3000, 2), |(i, _)| (i as f64 * 0.618).fract());
/// let (mut stream, context) = (MorisitaStream::new(&[(0.0, 1.0); 2], &[4, 8, 16])?, Context::new());
/// stream.add(&diagonal, &context)?;
/// stream.remove(diagonal.slice(s![..1000, ..]), &context)?;
/// assert!((stream.dimension() - 1.0).abs() < 0.01);
/// # Ok::<(), datapith::Error>(())
/// ```
pub struct MorisitaStream {
    scales: Vec<u64>,
    log_scales: Vec<f64>,
    /// For rows of `f64` and of `f32`, which get different allowances for round-off.
    frames: [Frame; 2],
    counts: Vec<LiveCounts>,
    inside: usize,
    outside: usize,
    row: Vec<f64>,
}

impl MorisitaStream {
    /// An empty stream. `bounds` has each column's (low, high), and `scales` the cells per axis.
    pub fn new(bounds: &[(f64, f64)], scales: &[u64]) -> Result<Self> {
        let columns = bounds.len();
        ensure_option!(columns > 0, "bounds", "must have a (low, high) pair for each column");
        let (bounds, scales) =
            (checked_bounds("bounds", bounds, columns)?, checked_scales(scales, 2)?);
        let frame =
            |epsilon| Frame::new(&bounds.low, &bounds.high, epsilon, scales[scales.len() - 1]);
        Ok(Self {
            log_scales: scales.iter().map(|&scale| (scale as f64).ln()).collect(),
            frames: [f64::EPSILON, f32::EPSILON.into()].map(frame),
            counts: scales
                .iter()
                .map(|&scale| LiveCounts::new(scale, columns))
                .collect::<Result<_>>()?,
            scales,
            inside: 0,
            outside: 0,
            row: vec![0.0; columns],
        })
    }

    /// Adds rows. Those outside the bounds are not counted. After an error the stream is as it was.
    pub fn add<'a>(&mut self, rows: impl Into<Table<'a>>, context: &Context) -> Result<()> {
        self.update(rows.into(), true, context)
    }

    /// Removes rows that were added, in the same number type. After an error the stream is as it was.
    pub fn remove<'a>(&mut self, rows: impl Into<Table<'a>>, context: &Context) -> Result<()> {
        self.update(rows.into(), false, context)
    }

    /// The number of rows held inside the bounds.
    pub fn n_samples(&self) -> usize {
        self.inside
    }

    /// The estimate alone, which is quicker than [`result`](Self::result). NaN until two scales have a shared cell.
    pub fn dimension(&self) -> f64 {
        let points = self.log_scales.iter().zip(self.information()).filter(|(_, y)| y.is_finite());
        let (x, y): (Vec<f64>, Vec<f64>) = points.unzip();
        line_slope(&x, &y)
    }

    /// The estimate with its curve, interval and verdict.
    pub fn result(&self) -> Dimension {
        let mut notes = Vec::new();
        if self.outside > 0 {
            let outside = counted(self.outside, "row");
            notes.push(Note::new(
                NoteCode::OutsideWindow,
                format!("Left out {outside} outside the bounds; widen them to keep every row."),
            ));
        }
        let (scales, doubts) =
            (self.scales.clone(), Vec::from_iter(given::coarse_scales(&self.scales)));
        let counts = Counts {
            scales,
            n_samples: self.inside,
            columns: self.row.len(),
            notes: notes.clone(),
            doubts,
            ..Counts::default()
        };
        from_information(counts, 2, &Vec::from_iter(self.information()), &|i| {
            self.counts[i].pairs as f64
        })
        .unwrap_or_else(|_| {
            let message = format!(
                "With {} there are too few for two scales to have a shared cell; add rows.",
                counted(self.inside, "row")
            );
            Dimension::unknown(
                METHOD,
                self.inside,
                notes,
                Note::new(NoteCode::TooFewPoints, message),
            )
        })
    }

    /// −ln P_2 at each scale.
    fn information(&self) -> impl Iterator<Item = f64> {
        let all_pairs = self.inside as f64 * (self.inside as f64 - 1.0) / 2.0;
        self.counts.iter().map(move |counts| (all_pairs / counts.pairs as f64).ln())
    }

    fn update(&mut self, table: Table, is_added: bool, context: &Context) -> Result<()> {
        table.check_readable()?;
        let ((rows, columns), expected) = (table.shape(), self.row.len());
        ensure_input!(
            columns == expected || rows == 0,
            "the rows have {} but the bounds have {expected}; pass the same columns",
            counted(columns, "column")
        );
        ensure_input!(
            !is_added || self.inside + rows <= MAX_ROWS,
            "a stream holds at most {MAX_ROWS} rows; remove some first"
        );
        let (points, held) = (Points::new(table), (self.inside, self.outside));
        let backup = self.backup(rows, context)?;
        let stage = context.stage("counting cells", rows);
        for row in 0..rows {
            let due = if row % ROWS_BETWEEN_CHECKS == ROWS_BETWEEN_CHECKS - 1 {
                stage.advance(ROWS_BETWEEN_CHECKS)
            } else {
                Ok(())
            };
            if let Err(error) = due.and_then(|()| self.update_row(&points, row, is_added)) {
                if let Some(counts) = backup {
                    (self.counts, (self.inside, self.outside)) = (counts, held);
                } else {
                    (0..row).try_for_each(|row| self.update_row(&points, row, !is_added))?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    /// A copy of the counts, if taking back this many rows one by one would keep Ctrl-C waiting.
    fn backup(&self, rows: usize, context: &Context) -> Result<Option<Vec<LiveCounts>>> {
        const MOST_TAKEN_BACK: usize = 1 << 18;
        /// Copying this much takes about as long as counting a row at one scale.
        const BYTES_PER_COUNT: usize = 512;
        let counted = rows.saturating_mul(self.counts.len());
        let bytes = || self.counts.iter().map(LiveCounts::bytes).sum::<usize>();
        if counted.saturating_mul(self.row.len().div_ceil(16)) <= MOST_TAKEN_BACK
            || counted < bytes() / BYTES_PER_COUNT
        {
            return Ok(None);
        }
        let copy = |counts: &LiveCounts| context.check().and_then(|()| counts.try_clone());
        self.counts.iter().map(copy).collect::<Result<_>>().map(Some)
    }

    /// Changes every scale or none.
    fn update_row(&mut self, points: &Points, row: usize, is_added: bool) -> Result<()> {
        let never_added = || {
            Error::InvalidInput(format!(
                "row {row} is not in the stream; remove only rows that were added, once each"
            ))
        };
        let frame = &self.frames[usize::from(points.table().is_f32())];
        points.read_row(row, &mut self.row);
        if !frame.covers(&self.row) {
            if !self.row.iter().all(|value| value.is_finite()) {
                return validate(
                    points.table(),
                    NanPolicy::Raise,
                    &mut Vec::new(),
                    &Context::sequential(),
                )
                .map(drop);
            }
            self.outside = if is_added {
                self.outside + 1
            } else {
                self.outside.checked_sub(1).ok_or_else(never_added)?
            };
            return Ok(());
        }
        self.row
            .iter_mut()
            .zip(&frame.axes)
            .for_each(|(value, axis)| *value = axis.position(*value));
        for scale in 0..self.counts.len() {
            let outcome = self.counts[scale].update(&self.row, is_added);
            if !matches!(outcome, Ok(true)) {
                self.counts[..scale]
                    .iter_mut()
                    .try_for_each(|counts| counts.update(&self.row, !is_added).map(drop))?;
                return Err(outcome.err().unwrap_or_else(never_added));
            }
        }
        self.inside = if is_added { self.inside + 1 } else { self.inside - 1 };
        Ok(())
    }
}
