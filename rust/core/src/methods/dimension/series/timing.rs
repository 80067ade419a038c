//! Where the rows of a series belong in time, by their timestamps.

use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::base::numeric::order_statistic;
use crate::data::points::Points;
use crate::{Context, Kind, Note, NoteCode, Result, Table};

/// Clocks that go back an hour repeat fewer times than this share. More are several records.
const MOST_REPEATS: f64 = 0.01;
/// The share of the intervals that may be no whole number of steps.
const MOST_UNEVEN: f64 = 0.1;

/// What the timestamps show, if not evenly spaced rows in order.
#[derive(Default)]
pub(super) struct Timing {
    /// Each row that is used with its step in time, ascending. `None` leaves the rows as they are.
    pub places: Option<Vec<(usize, usize)>>,
    pub notes: Vec<Note>,
    pub doubts: Vec<Note>,
}

impl Timing {
    pub fn read(times: Table, n_rows: usize, context: &Context) -> Result<Self> {
        ensure_option!(
            times.shape() == (n_rows, 1),
            "times",
            "has shape {:?} for {}; pass one time for each",
            times.shape(),
            counted(n_rows, "row")
        );
        let (points, mut timing) = (Points::new(times), Self::default());
        let stamps = (0..n_rows).map(|row| (points.value(row, 0), row));
        let mut stamps = buffer::collect(stamps.filter(|stamp| stamp.0.is_finite()))?;
        context.sort_by(&mut stamps, &|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
        let (dated, repeat) = (stamps.len(), stamps.windows(2).find(|pair| pair[0].0 == pair[1].0));
        let example = repeat.map(|pair| {
            let time = if times.kind(0) == Kind::Date {
                iso_date(pair[0].0)
            } else {
                pair[0].0.to_string()
            };
            format!("rows {} and {} are both at {time}", pair[0].1, pair[1].1)
        });
        stamps.dedup_by_key(|stamp| stamp.0);
        ensure_option!(
            stamps.len() > 1,
            "times",
            "holds no two different times; pass times=False to take the rows as they come"
        );
        if let Some(example) = example {
            let (repeats, column) = (counted(dated - stamps.len(), "row"), points.label(&[0]));
            let found = format!("Repeated timestamps in {column} on {repeats} ({example})");
            if (dated - stamps.len()) as f64 > MOST_REPEATS * dated as f64 {
                let message = format!(
                    "{found} show several records read as one, as of several stations; pass one at a time, or times=False if the clock is only coarse."
                );
                timing.doubts.push(Note::new(NoteCode::RepeatedTimes, message));
                return Ok(timing);
            }
            timing.notes.push(Note::new(
                NoteCode::RepeatedTimes,
                format!("{found}: kept the first of each."),
            ));
        }
        timing.place(&stamps, n_rows, context)?;
        Ok(timing)
    }

    /// Counts the distinct, ascending `stamps` in steps of their median interval.
    fn place(&mut self, stamps: &[(f64, usize)], n_rows: usize, context: &Context) -> Result<()> {
        let intervals = || stamps.windows(2).map(|pair| pair[1].0 - pair[0].0);
        let step = order_statistic(&mut buffer::collect(intervals())?, stamps.len() / 2 - 1);
        let steps = || intervals().map(|interval| interval / step);
        let uneven = steps().filter(|steps| (steps - steps.round().max(1.0)).abs() > 0.25).count();
        let is_uneven = uneven as f64 > MOST_UNEVEN * stamps.len() as f64;
        if is_uneven {
            let message = format!(
                "The times are not evenly spaced: {uneven} of their intervals are no whole number of the usual one, which blurs an attractor; resample the series."
            );
            self.doubts.push(Note::new(NoteCode::UnevenTimes, message));
        }
        // A gap that is longer than any vector only has to part the rows on its two sides.
        let lengths =
            |most: usize| steps().map(move |steps| (steps.round() as usize).clamp(1, most));
        let mut most = if is_uneven { 1 } else { stamps.len() };
        while lengths(most).sum::<usize>() > 4 * stamps.len() {
            context.check()?;
            most /= 2;
        }
        let gaps = lengths(most).filter(|&length| length > 1).count();
        if gaps > 0 {
            let message = format!(
                "The timestamps show {}; no vector takes the rows on its two sides for neighbours.",
                counted(gaps, "gap")
            );
            self.notes.push(Note::new(NoteCode::TimeGaps, message));
        }
        if gaps > 0 || !stamps.iter().map(|stamp| stamp.1).eq(0..n_rows) {
            let places = lengths(most).scan(0, |place, length| {
                *place += length;
                Some(*place)
            });
            self.places = Some(buffer::collect(
                stamps.iter().map(|stamp| stamp.1).zip([0].into_iter().chain(places)),
            )?);
        }
        Ok(())
    }
}

/// Seconds since 1970 as "2013-01-01 06:00:00".
fn iso_date(seconds: f64) -> String {
    let (days, clock) = ((seconds / 86_400.0).floor() as i32, seconds.rem_euclid(86_400.0) as u32);
    // Years are counted from 1 March, so that a leap day comes last. 400 of them have 146,097 days.
    let days = i64::from(days) + 719_468;
    let (era, day) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    format!(
        "{}-{:02}-{:02} {:02}:{:02}:{:02}",
        400 * era + year + month / 10,
        (month + 2) % 12 + 1,
        day - (153 * month + 2) / 5 + 1,
        clock / 3600,
        clock / 60 % 60,
        clock % 60
    )
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn rows_are_sorted_and_spaced_by_their_times() {
        let times = array![[10.0], [0.0], [20.0], [50.0], [60.0]];
        let timing = Timing::read((&times).into(), 5, &Context::new()).unwrap();
        assert_eq!(timing.places.unwrap(), [(1, 0), (0, 1), (2, 2), (3, 5), (4, 6)]);
    }

    #[test]
    fn a_leap_day_is_spelt_out() {
        assert_eq!(iso_date(951_786_061.0), "2000-02-29 01:01:01");
    }
}
