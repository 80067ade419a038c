//! The first look at each chunk, from which a chunked table is validated.

use std::sync::Arc;

use super::{Chunk, Chunked, Merging, Pass, Wire, garbled, merge_all, wire, wire_as};
use crate::base::buffer;
use crate::data::bounds::Bounds;
use crate::data::gaps::count_gaps;
use crate::data::points::{Origin, Points};
use crate::data::validate::{Validated, check_shape, complete_rows, note_omitted};
use crate::{Context, Error, NanPolicy, Note, Result, Table};

#[derive(Debug, Clone)]
pub(crate) struct Survey {
    pub rows: usize,
    is_f32: bool,
    /// How many rows have no missing value, and their extremes.
    complete: usize,
    bounds: Bounds,
    /// The extremes of all rows, and the gaps in each column.
    all_bounds: Bounds,
    gaps: Vec<usize>,
    /// The least and the greatest of the values beside the rows.
    side_range: (f64, f64),
    /// The first cell that is not finite, and the first that is infinite.
    faults: (Option<Fault>, Option<Fault>),
}

/// A cell of a chunk. The column after the last is the side.
#[derive(Debug, Clone, Copy)]
struct Fault {
    row: usize,
    column: usize,
    value: f64,
}

wire!(Survey { rows, is_f32, complete, bounds, all_bounds, gaps, side_range, faults });
wire!(Fault { row, column, value });
wire!(Bounds { low, high, finite });

/// The rows of a chunked table that are in use.
#[derive(Debug)]
pub(crate) struct Kept {
    pub n_rows: usize,
    pub counts: Vec<usize>,
    pub(super) omits: bool,
    pub(super) window: Option<Vec<u8>>,
}

impl Survey {
    pub(super) fn layout(&self) -> (usize, bool) {
        (self.bounds.low.len(), self.is_f32)
    }
}

impl<'a> Chunk<'a> {
    /// What [`Chunked::new`] needs to know of these rows.
    pub fn survey(&self, context: &Context) -> Result<Vec<u8>> {
        let (points, (rows, width)) = (Points::new(self.table), self.table.shape());
        check_shape((rows.max(1), width))?;
        let side = self.side.unwrap_or_default();
        let widen = |(low, high): (f64, f64), &x: &f64| (low.min(x), high.max(x));
        let bounds = Bounds::of(&points, context)?;
        let mut survey = Survey {
            rows,
            is_f32: self.table.is_f32(),
            complete: rows,
            gaps: if bounds.finite { buffer::zeros(width)? } else { count_gaps(&points, context)? },
            all_bounds: bounds.clone(),
            bounds,
            side_range: side.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen),
            faults: (None, None),
        };
        if !(survey.bounds.finite && side.iter().all(|x| x.is_finite())) {
            let first = |policy| match complete_rows(&points, policy, context) {
                Err(Error::NonFinite { row, column, value, .. }) => {
                    Ok(Some(Fault { row, column, value }))
                }
                other => other.map(|_| {
                    let refused =
                        |x: &f64| x.is_infinite() || (x.is_nan() && policy == NanPolicy::Raise);
                    side.iter().position(refused).map(|row| Fault {
                        row,
                        column: width,
                        value: side[row],
                    })
                }),
            };
            survey.faults = (first(NanPolicy::Raise)?, first(NanPolicy::Omit)?);
            if survey.faults.1.is_none() {
                let complete = self.complete(context)?;
                (survey.complete, survey.bounds) =
                    (complete.n_rows(), Bounds::of(&complete, context)?);
            }
        }
        survey.to_bytes()
    }

    /// The rows that have no missing value, nor one beside them.
    pub(crate) fn complete(&self, context: &Context) -> Result<Points<'a>> {
        let points = Points::new(self.table);
        let mut rows = complete_rows(&points, NanPolicy::Omit, context)?;
        rows.retain(|&row| self.side.is_none_or(|side| !side[row].is_nan()));
        Ok(if rows.len() == points.n_rows() { points } else { points.select_rows(rows) })
    }

    /// The values beside some of its points. Empty if there are none.
    pub(crate) fn side_of(&self, points: &Points) -> Result<Vec<f64>> {
        let rows = 0..self.side.map_or(0, |_| points.n_rows());
        buffer::collect(rows.map(|row| self.side.unwrap_or_default()[points.stored_row(row)]))
    }
}

impl Chunked<'_> {
    /// Names the first cell that the policy refuses, with its chunk.
    pub(crate) fn check_cells(&self, table: Table, nan_policy: NanPolicy) -> Result<()> {
        check_shape((self.n_rows().min(1), table.shape().1))?;
        for (survey, (chunk, start)) in
            self.surveys.iter().zip(self.labels.iter().zip(&self.starts))
        {
            let (any, infinite) = survey.faults;
            let fault = if nan_policy == NanPolicy::Raise { any } else { infinite };
            let Some(Fault { row, column, value }) = fault else { continue };
            let side = self.side.clone().filter(|_| column == table.shape().1);
            let label = side.unwrap_or_else(|| Points::new(table).label(&[column]));
            let error = Error::NonFinite { row: start + row, column, label, value };
            return Err(match self.here {
                Some(_) => error,
                None => Error::InvalidInput(format!("{error} (it is row {row} of {chunk})")),
            });
        }
        Ok(())
    }

    pub(crate) fn validate<'a>(
        &self,
        points: Points<'a>,
        nan_policy: NanPolicy,
        notes: &mut Vec<Note>,
    ) -> Result<Validated<'a>> {
        self.check_cells(points.table(), nan_policy)?;
        let mut kept = self.surveys.iter().map(|survey| match nan_policy {
            NanPolicy::Use => (survey.rows, &survey.all_bounds),
            _ => (survey.complete, &survey.bounds),
        });
        let counts: Vec<usize> = kept.clone().map(|(rows, _)| rows).collect();
        let mut bounds = kept.next().ok_or_else(garbled)?.1.clone();
        kept.for_each(|(_, more)| bounds.merge(more));
        if let Some(columns) = &points.columns {
            bounds = bounds.select(columns);
            bounds.finite |= columns.iter().all(|&column| self.n_gaps(column) == 0);
        }
        let n_rows = counts.iter().sum();
        let omits = n_rows < self.n_rows();
        if omits {
            notes.push(note_omitted(self.n_rows(), n_rows)?);
        }
        let origin = Origin::Chunks(Arc::new(Kept { n_rows, counts, omits, window: None }));
        Ok(Validated { points: Points { origin, ..points }, bounds })
    }

    pub(in crate::data) fn n_gaps(&self, column: usize) -> usize {
        self.surveys.iter().map(|survey| survey.gaps[column]).sum()
    }

    /// The least and the greatest of the values beside the rows.
    pub(crate) fn side_range(&self) -> (f64, f64) {
        let ranges = self.surveys.iter().map(|survey| survey.side_range);
        ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }
}

/// Counts the rows of each chunk that a window leaves, and finds their extremes.
pub(crate) struct Recount;

wire_as!(Recount => bool, |_pass| true, |_| Ok(Self));

impl Pass for Recount {
    const STAGE: &'static str = "finding the rows in the window";
    type Part = (Vec<(usize, usize)>, Bounds);

    fn merging(&self) -> Merging {
        Merging::Collect
    }

    fn map(
        &self,
        points: &Points,
        chunk: &mut Chunk,
        context: &Context,
    ) -> Result<Vec<Self::Part>> {
        Ok(vec![(vec![(chunk.index, points.n_rows())], Bounds::of(points, context)?)])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<Self::Part>>) -> Result<Self::Part> {
        merge_all(parts, |(counts, bounds), part| {
            counts.extend(part.0);
            bounds.merge(&part.1);
            Ok(())
        })
    }
}

impl<'a> Points<'a> {
    /// How many of the points each chunk holds.
    pub fn chunk_counts(&self) -> Vec<usize> {
        match (&self.origin, self.table.chunks()) {
            (Origin::Chunks(kept), _) => kept.counts.clone(),
            (_, chunks) => chunks.into_iter().flat_map(Chunked::lengths).collect(),
        }
    }

    /// The chunked points in a window, which the workers must know how to read. `None` if there are none.
    pub fn in_window(&self, window: Vec<u8>, context: &Context) -> Result<Option<Validated<'a>>> {
        let (mut counts, omits) = (vec![0; self.chunk_counts().len()], self.choice().omits);
        let with = |counts: &[usize]| {
            let (counts, window) = (counts.to_vec(), Some(window.clone()));
            let kept = Kept { n_rows: counts.iter().sum(), counts, omits, window };
            Points { origin: Origin::Chunks(Arc::new(kept)), ..self.clone() }
        };
        let found = with(&counts).run(&Recount, context)?;
        Ok(found.map(|(found, bounds)| {
            found.into_iter().for_each(|(chunk, rows)| counts[chunk] = rows);
            Validated { points: with(&counts), bounds }
        }))
    }
}
