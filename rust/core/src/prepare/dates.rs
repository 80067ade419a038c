//! What a date can tell: its trend, and its place in the year, the week and the day.

use std::f64::consts::TAU;

const DAY: f64 = 86_400.0;
/// The mean Gregorian year, from which the calendar never strays by more than two days.
const YEAR: f64 = 365.2425 * DAY;
/// 1 January 1970 was a Thursday.
const FIRST_WEEKDAY: f64 = 3.0;

/// One reading of a date, which is given in seconds since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DatePart {
    /// The seconds themselves.
    Trend,
    /// The share of the year that has passed.
    Season,
    /// From 0 for Monday to 6 for Sunday.
    Weekday,
    /// The share of the day that has passed.
    Hour,
}

impl DatePart {
    pub const ALL: [Self; 4] = [Self::Trend, Self::Season, Self::Weekday, Self::Hour];

    /// A gap stays a gap.
    pub fn of(self, seconds: f64) -> f64 {
        match self {
            Self::Trend => seconds,
            Self::Season => seconds.rem_euclid(YEAR) / YEAR,
            Self::Weekday => ((seconds / DAY).floor() + FIRST_WEEKDAY).rem_euclid(7.0),
            Self::Hour => seconds.rem_euclid(DAY) / DAY,
        }
    }

    /// The value of [`Self::of`] at which it starts again from 0.
    pub fn period(self) -> Option<f64> {
        match self {
            Self::Trend => None,
            Self::Weekday => Some(7.0),
            Self::Season | Self::Hour => Some(1.0),
        }
    }

    /// The sine and cosine of a part that has a period, so that midnight is next to 23:59.
    pub fn on_circle(self, seconds: f64) -> (f64, f64) {
        libm::sincos(TAU * self.of(seconds) / self.period().unwrap_or(f64::INFINITY))
    }
}

/// The parts that vary among these dates. A cycle must also come round again, or the trend says as much.
pub(crate) fn date_parts(seconds: &[f64]) -> Vec<DatePart> {
    const FEWEST_CYCLES: f64 = 1.25;
    /// As a share of the cycle. The first of January wanders less than this in the mean year.
    const STILL: f64 = 0.01;
    let dates = || seconds.iter().copied().filter(|x| x.is_finite());
    let Some(first) = dates().next() else { return Vec::new() };
    let span = dates().fold(first, f64::max) - dates().fold(first, f64::min);
    let offers = |part: &DatePart| {
        let Some(period) = part.period() else { return span > 0.0 };
        let turn = |date: f64| (part.of(date) - part.of(first)).abs() / period;
        let cycle = [0.0, YEAR, 7.0 * DAY, DAY][*part as usize];
        span >= FEWEST_CYCLES * cycle
            && dates().any(|date| (STILL..1.0 - STILL).contains(&turn(date)))
    };
    DatePart::ALL.into_iter().filter(offers).collect()
}

#[cfg(test)]
mod tests {
    use super::DatePart::*;
    use super::*;

    #[test]
    fn a_known_date_has_its_parts() {
        // Monday 1 July 2013, at 18:00.
        let date = 1_372_701_600.0;
        assert_eq!((Weekday.of(date), Hour.of(date), Weekday.of(-1.0)), (0.0, 0.75, 2.0));
        assert!((Season.of(date) - 0.5).abs() < 0.005);
    }

    #[test]
    fn only_parts_that_vary_and_recur_are_offered() {
        let every = |step: f64| date_parts(&Vec::from_iter((0..100).map(|i| step * f64::from(i))));
        assert_eq!(every(60.0), [Trend]);
        assert_eq!(every(3600.0), [Trend, Hour]);
        assert_eq!(every(DAY), [Trend, Weekday]);
        assert_eq!(every(7.0 * DAY), [Trend, Season]);
    }
}
