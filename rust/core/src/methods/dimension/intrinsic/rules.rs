//! From evidence to an answer. The first rule that applies decides.

use std::ops::Range;

use super::clumps::{self, level_start, peak};
use super::profile::{PATCH_OCTAVES, Profile};
use super::sheet::{self, NOISE_EXCESS};
use super::tangent::{Candidates, Choice};
use super::{Evidence, notes};
use crate::Note;

/// The names of the methods.
pub(super) const PLATEAU: &str = "plateau";
const TANGENT_SPACE: &str = "tangent_space";
const CORRECTED_COUNT: &str = "corrected_count";

/// Up to this reach a count is good to a few percent, so it can tell a fraction from a whole number.
const DENSE: f64 = 0.3;
/// Beyond this reach a flat profile may be edges and curvature that cancel.
const LOCAL: f64 = 0.4;
/// Two readings that differ by this factor are two answers.
const DIFFERENT: f64 = 1.3;
/// A profile that drifts by this factor gives no one answer.
const MAX_DRIFT: f64 = 1.65;
/// The limits on the chance of an error over 20%, and on an answer over the corrected count.
const MAX_RISK: f64 = 0.1;
const MAX_EXCESS: f64 = 1.15;
const MIN_ROWS_PER_DIMENSION: f64 = 8.0;
const MAX_TIED: f64 = 0.1;
const MAX_UNEVENNESS: f64 = 2.8;

#[derive(Default)]
pub(super) struct Reading {
    pub dimension: f64,
    pub interval: (f64, f64),
    pub method: &'static str,
    /// The part of the profile that it rests on.
    pub octaves: Range<usize>,
    pub notes: Vec<Note>,
    /// Reasons not to trust it.
    pub doubts: Vec<Note>,
    /// The dimension between clumps, if there are clumps to merge.
    pub between_clumps: Option<f64>,
    /// What was weighed, if a whole number was chosen by weight.
    pub candidates: Option<Candidates>,
}

impl Reading {
    fn new(dimension: f64, method: &'static str, octaves: Range<usize>) -> Self {
        Self { dimension, interval: (dimension, dimension), method, octaves, ..Self::default() }
    }

    fn covering(mut self, (low, high): (f64, f64)) -> Self {
        self.interval = (self.interval.0.min(low), self.interval.1.max(high));
        self
    }

    fn noting(mut self, note: Note) -> Self {
        self.notes.push(note);
        self
    }

    fn doubting(mut self, reason: Option<Note>) -> Self {
        self.doubts.extend(reason);
        self
    }
}

pub(super) fn read(evidence: &Evidence) -> Reading {
    let profile = &evidence.profile;
    let ties = || (profile.tied > MAX_TIED).then(|| notes::too_coarse(profile));
    if profile.count > profile.n_rows as f64 {
        let reason = ties().unwrap_or_else(|| notes::too_sparse(profile, None));
        return Reading::new(f64::NAN, PLATEAU, 0..0).doubting(Some(reason));
    }
    if let Some((dimension, octaves)) = sheet::under_noise(evidence) {
        let note = notes::noise_floor(profile, profile.tied > MAX_TIED, dimension, octaves.clone());
        return Reading::new(dimension, TANGENT_SPACE, octaves).noting(note);
    }
    let mut reading = between_clumps(profile)
        .or_else(|| within_folds(profile))
        .or_else(|| above_noise(profile))
        .unwrap_or_else(|| among_nearest(evidence));
    if let Some(span) = evidence.patches.span() {
        let limit = |value: f64| value.min(span.max(1) as f64);
        reading.dimension = limit(reading.dimension);
        reading.interval = (limit(reading.interval.0), limit(reading.interval.1));
    }
    if reading.between_clumps.is_none() && profile.unevenness() > MAX_UNEVENNESS {
        reading.doubts.push(notes::mixed_dimensions(profile));
    }
    let is_few = (profile.n_rows as f64) < MIN_ROWS_PER_DIMENSION * reading.dimension;
    if is_few && reading.doubts.iter().all(|doubt| doubt.code != notes::TOO_FEW_POINTS) {
        reading.doubts.push(notes::too_sparse(profile, Some(reading.interval)));
    }
    reading.doubting(ties())
}

/// The profile's value over `octaves`, as a fraction. Edges bias it down, so the interval reaches up.
fn fraction(profile: &Profile, octaves: Range<usize>) -> Reading {
    let value = profile.flat_value(octaves.clone());
    let reach = profile.reach(octaves.start + PATCH_OCTAVES.min(octaves.len()), value);
    let margin = 2.0 * (profile.error(octaves.len()) + 0.005).hypot(0.15 * reach);
    let ends = [octaves.start, octaves.end.saturating_sub(2).max(octaves.start)];
    let [first, last] = ends.map(|i| profile.over(i..octaves.end.min(i + 2)));
    Reading::new(value, PLATEAU, octaves)
        .covering((value * (-margin).exp(), value * (margin + 0.3 * reach).exp()))
        .covering((first.min(last), first.max(last)))
}

/// The same as a whole number, if edges, curvature and chance explain the difference. The interval
/// keeps the measured value, since a fractal can lie that close to a whole number.
fn whole(profile: &Profile, octaves: Range<usize>, number: f64) -> Option<Reading> {
    let (value, error) = (profile.flat_value(octaves.clone()), profile.error(octaves.len()));
    let allowed = 0.45 * profile.reach(octaves.start + PATCH_OCTAVES, number) + 2.5 * error;
    let fits = |window| (profile.over(window) / number).ln().abs() <= allowed;
    let fits = fits(octaves.clone()) || fits(octaves.start..octaves.end.min(octaves.start + 4));
    let measured = (value * (-2.0 * error).exp(), value * (2.0 * error).exp());
    fits.then(|| Reading::new(number, PLATEAU, octaves).covering(measured))
}

fn whole_or_fraction(profile: &Profile, octaves: Range<usize>) -> Reading {
    let nearest = profile.flat_value(octaves.clone()).round().max(1.0);
    let whole = whole(profile, octaves.clone(), nearest).filter(|_| profile.is_even());
    whole.unwrap_or_else(|| fraction(profile, octaves))
}

/// What to say if merging the clumps does not remove them.
fn between_clumps(profile: &Profile) -> Option<Reading> {
    let octaves = clumps::beyond(profile)?;
    let reading = fraction(profile, octaves.clone());
    let doubt = notes::clumps_remain(profile, reading.dimension, octaves);
    Some(Reading { between_clumps: Some(reading.dimension), ..reading }.doubting(Some(doubt)))
}

/// A short plateau, and then a rise: other layers of a folded sheet are among the neighbours.
fn within_folds(profile: &Profile) -> Option<Reading> {
    let level = Some(level_start(profile)).filter(|level| (2..PATCH_OCTAVES).contains(level))?;
    let outer = peak(profile, level..profile.precise.max(level + 2));
    let rise = outer / profile.over(0..level);
    let is_dense = profile.reach(PATCH_OCTAVES, profile.count) <= DENSE;
    // Short strands, each one thing measured a few times, give a steep rise too.
    let is_steep = rise > 1.5 + profile.error(1);
    (is_steep || is_dense && rise > 1.2 + profile.error(1)).then(|| {
        let reading = whole_or_fraction(profile, 0..level);
        let note = notes::folded(profile, reading.dimension, level, outer);
        match is_steep {
            true => reading.covering((outer, outer)).doubting(Some(note)),
            false => reading.noting(note),
        }
    })
}

/// A fall from the nearest neighbours onto a plateau, with no flat patches to confirm it.
fn above_noise(profile: &Profile) -> Option<Reading> {
    let octaves = profile.plateaus(1).find(|octaves| {
        let value = profile.over(octaves.clone());
        profile.reach(octaves.end, value) < LOCAL && profile.finest() > NOISE_EXCESS * value
    })?;
    let reading = whole_or_fraction(profile, octaves.clone());
    let note = notes::noise_floor(profile, false, reading.dimension, octaves);
    Some(reading.noting(note))
}

/// How many octaves to read: those that are precise, until a sudden change.
fn unbroken(profile: &Profile) -> usize {
    let goes_on = |&i: &usize| {
        (0.7..1.25).contains(&(profile.at(i) / profile.at(i - 1))) && 8 << i <= profile.n_rows
    };
    PATCH_OCTAVES + (PATCH_OCTAVES..profile.precise).take_while(goes_on).count()
}

/// The usual case: nothing is amiss at small distances, so they give the answer.
fn among_nearest(evidence: &Evidence) -> Reading {
    let profile = &evidence.profile;
    let octaves = unbroken(profile);
    let candidates = Candidates::of(evidence, octaves);
    let choice = candidates.choose();
    let is_smooth = choice.marked || profile.is_even();
    let reach =
        profile.reach(PATCH_OCTAVES, profile.count.max(choice.dimension).min(profile.count + 0.5));
    let mut reading = if reach <= DENSE {
        let close = 0..octaves.min((profile.n_rows / 40).max(1 << PATCH_OCTAVES).ilog2() as usize);
        let method = if choice.marked { TANGENT_SPACE } else { PLATEAU };
        let chosen = whole(profile, close.clone(), choice.dimension).filter(|_| is_smooth);
        let chosen = chosen.map(|reading| Reading { method, ..reading });
        chosen.unwrap_or_else(|| whole_or_fraction(profile, close))
    } else if is_smooth {
        weighed(profile, octaves, &candidates, &choice)
    } else {
        fraction(profile, 0..octaves).covering(choice.interval)
    };
    let drift = profile.drift(0..octaves);
    if reading.method != TANGENT_SPACE && (reach > DENSE || drift > MAX_DRIFT) {
        reading = reading.covering(profile.extremes(0..octaves));
        let note = notes::scale_dependent(profile, octaves);
        reading = match drift {
            MAX_DRIFT.. => reading.doubting(Some(note)),
            DIFFERENT.. => reading.noting(note),
            _ => reading,
        };
    }
    reading.notes.extend(other_plateau(profile, &reading));
    Reading { candidates: Some(candidates), ..reading }
}

fn weighed(profile: &Profile, octaves: usize, candidates: &Candidates, choice: &Choice) -> Reading {
    let method = if choice.marked { TANGENT_SPACE } else { CORRECTED_COUNT };
    let corrected = candidates.corrected();
    let mut reading = Reading::new(choice.dimension, method, 0..octaves).covering(choice.interval);
    if choice.fills {
        // A fractal, or a crumpled sheet, can span every direction too.
        reading =
            reading.covering((corrected.min(profile.finest()).max(0.85 * choice.dimension), 0.0));
    }
    if choice.risk > MAX_RISK || choice.dimension > MAX_EXCESS * corrected {
        reading = reading.covering((profile.count, 0.0));
        reading.doubts.push(notes::too_sparse(profile, Some(reading.interval)));
    }
    reading
}

fn other_plateau(profile: &Profile, reading: &Reading) -> Option<Note> {
    let own = profile.over(reading.octaves.clone());
    let other = profile.plateaus(reading.octaves.start + 2).find(|octaves| {
        let value = profile.over(octaves.clone());
        let differs = |from: f64| (value / from).ln().abs() > DIFFERENT.ln();
        differs(own) && differs(reading.dimension)
    })?;
    Some(notes::second_plateau(profile, reading.dimension, reading.octaves.clone(), other))
}
