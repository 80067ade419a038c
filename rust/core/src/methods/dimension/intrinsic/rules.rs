//! From evidence to an answer. The first rule that applies decides.

use super::clumps::{self, level_start, peak};
use super::nearest::{DENSE, among_nearest};
use super::profile::{PATCH_OCTAVES, Profile};
use super::reading::{PLATEAU, Reading, TANGENT_SPACE};
use super::sheet::{self, NOISE_EXCESS};
use super::{Evidence, notes};

/// Beyond this reach a flat profile may be edges and curvature that cancel.
const LOCAL: f64 = 0.4;
const MIN_ROWS_PER_DIMENSION: f64 = 8.0;
/// The shares of rows with tied neighbours that show rounding, and that spoil a count.
const SOME_TIED: f64 = 0.1;
const MAX_TIED: f64 = 0.2;
const MAX_UNEVENNESS: f64 = 2.8;

pub(super) fn read(evidence: &Evidence) -> Reading {
    let profile = &evidence.profile;
    let on_grid = profile.tied > SOME_TIED;
    if profile.count > profile.n_rows as f64 {
        let reason = if on_grid { notes::too_coarse(profile) } else { notes::too_sparse(profile) };
        return Reading::new(f64::NAN, PLATEAU, 0..0).doubting(reason);
    }
    let most = evidence.patches.span().unwrap_or(profile.n_rows - 1).max(1) as f64;
    if let Some(sheet) = sheet::under_noise(evidence) {
        let note = match on_grid {
            true => notes::quantised(profile),
            false => notes::noise_floor(profile, sheet.dimension, sheet.octaves.clone()),
        };
        return sheet.at_most(most).noting(note);
    }
    let mut reading = between_clumps(profile)
        .or_else(|| within_folds(profile))
        .or_else(|| above_noise(profile))
        .unwrap_or_else(|| among_nearest(evidence));
    if !reading.has_clumps && profile.unevenness() > MAX_UNEVENNESS {
        reading = reading.covering(profile.row_counts).doubting(notes::mixed_dimensions(profile));
    }
    reading = reading.at_most(most);
    if (profile.n_rows as f64) < MIN_ROWS_PER_DIMENSION * reading.dimension {
        reading = reading.doubting(notes::too_sparse(profile));
    }
    if profile.tied > MAX_TIED && reading.method != TANGENT_SPACE {
        return reading.doubting(notes::too_coarse(profile));
    }
    if on_grid { reading.noting(notes::quantised(profile)) } else { reading }
}

/// What to say if merging the clumps does not remove them.
fn between_clumps(profile: &Profile) -> Option<Reading> {
    let octaves = clumps::beyond(profile)?;
    let reading = Reading::fraction(profile, octaves.clone());
    let doubt = notes::clumps_remain(profile, reading.dimension, octaves);
    Some(Reading { has_clumps: true, ..reading }.doubting(doubt))
}

/// A short plateau, and then a rise: other layers of a folded sheet are among the neighbours.
fn within_folds(profile: &Profile) -> Option<Reading> {
    let level = Some(level_start(profile)).filter(|level| (2..PATCH_OCTAVES).contains(level))?;
    let (inner, outer) =
        (profile.over(0..level), peak(profile, level..profile.precise.max(level + 2)));
    let rises_by = |factor: f64| outer / inner > factor + profile.error(1);
    let is_dense = profile.reach(PATCH_OCTAVES, profile.count) <= DENSE;
    if !rises_by(if is_dense { 1.2 } else { 1.5 }) {
        return None;
    }
    // The other layers have begun to raise the plateau itself.
    let below = (inner + 0.1).floor();
    let reading = match inner < 1.12 * below {
        true => Reading::rounded(profile, 0..level, below),
        false => Reading::fraction(profile, 0..level),
    };
    let note = notes::folded(profile, reading.dimension, level, outer);
    // Short strands, each one thing measured a few times, give a steep rise too.
    Some(if rises_by(1.5) {
        reading.covering([outer]).doubting(note)
    } else {
        reading.noting(note)
    })
}

/// A fall from the nearest neighbours onto a plateau, with no flat patches to confirm it.
fn above_noise(profile: &Profile) -> Option<Reading> {
    // The profile of an uneven table wanders by itself, so it must fall further.
    let excess = if profile.is_even() { NOISE_EXCESS } else { 1.5 };
    let octaves = profile.plateaus(1).find(|octaves| {
        let value = profile.over(octaves.clone());
        profile.reach(octaves.end, value) < LOCAL && profile.finest() > excess * value
    })?;
    let reading = Reading::whole_or_fraction(profile, octaves.clone());
    let note = notes::noise_floor(profile, reading.dimension, octaves);
    Some(reading.noting(note))
}
