//! A series as it was recorded: its rows at their times, with NaN where nothing was measured.

use std::ops::Range;

use ndarray::Array2;

use super::flat::blank_flat_runs;
use super::timing::Timing;
use crate::base::buffer;
use crate::base::note::{counted, listed};
use crate::data::points::Points;
use crate::{Context, Note, NoteCode, Result, Table};

pub(super) struct Record {
    /// A row for each channel. `None` if the caller's rows need no mending.
    mended: Option<Array2<f64>>,
    timing: Timing,
    /// Each flat run's channel, and its first and last row in the caller's table.
    flat: Vec<(usize, Range<usize>)>,
}

impl Record {
    /// `channels` has all of the table's rows.
    pub fn new(channels: &Points, times: Option<Table>, context: &Context) -> Result<Self> {
        let rows = channels.n_rows();
        let timing =
            times.map(|times| Timing::read(times, rows, context)).transpose()?.unwrap_or_default();
        let places = timing.places.as_deref();
        let len = places.and_then(<[_]>::last).map_or(rows, |last| last.1 + 1);
        let read = |channel: usize, out: &mut [f64]| {
            match places {
                None => channels.read_column(channel, 0, out),
                Some(places) => {
                    out.fill(f64::NAN);
                    places
                        .iter()
                        .for_each(|&(row, place)| out[place] = channels.value(row, channel));
                }
            }
            blank_flat_runs(out, channels.epsilon(), context)
        };
        let each = 0..channels.n_columns();
        let runs = context
            .for_work(5 * len * each.len())
            .map(each.clone(), |room, j| read(j, buffer::scratch(room, len)?))?;
        let row_at = |step: usize| match places {
            Some(places) => places[places.partition_point(|place| place.1 < step)].0,
            None => step,
        };
        let flat = each.clone().zip(runs).flat_map(|(j, runs)| {
            runs.into_iter().map(move |run| (j, row_at(run.start)..row_at(run.end - 1)))
        });
        let (flat, mut mended) = (buffer::collect(flat)?, None);
        if places.is_some() || !flat.is_empty() {
            let values =
                mended.insert(buffer::matrix(each.len(), len)?).as_slice_mut().unwrap_or_default();
            context
                .for_each(values.chunks_mut(len).enumerate(), |(j, out)| read(j, out).map(drop))?;
        }
        Ok(Self { mended, timing, flat })
    }

    /// A row for each step in time, if that is not the caller's table.
    pub fn mended(&self) -> Option<Table<'_>> {
        self.mended.as_ref().map(|values| values.t().into())
    }

    /// The notes and the doubts, given whether the mended rows left enough vectors to be used.
    pub fn remarks(&self, channels: &Points, is_used: bool) -> (Vec<Note>, Vec<Note>) {
        let (mut notes, mut doubts) = (Vec::new(), self.timing.doubts.clone());
        if is_used {
            notes.clone_from(&self.timing.notes);
        } else if self.timing.places.is_some() {
            let message = "The timestamps show so many gaps that nearly every vector spans one, so the rows were taken as they come; fill the gaps, or lower embedding_dimensions.";
            doubts.push(Note::new(NoteCode::TimeGaps, message));
        }
        if self.flat.is_empty() {
            return (notes, doubts);
        }
        let place = |(channel, rows): &(usize, Range<usize>)| match channels.table().shape().1 {
            1 => format!("rows {} to {}", rows.start, rows.end),
            _ => format!("rows {} to {} of {}", rows.start, rows.end, channels.label(&[*channel])),
        };
        let found = format!(
            "{} ({})",
            counted(self.flat.len(), "flat run"),
            listed(self.flat.iter().map(place))
        );
        if is_used {
            let message = format!("Left out {found}, as from a stuck sensor or a filled gap.");
            notes.push(Note::new(NoteCode::FlatRuns, message));
        } else {
            let message = format!(
                "Nearly every vector meets one of {found}, as when a signal is clipped or mostly at rest, and they lower the estimate; record it over its full range."
            );
            doubts.push(Note::new(NoteCode::FlatRuns, message));
        }
        (notes, doubts)
    }
}
