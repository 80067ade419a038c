//! The usual case: nothing is amiss at small distances, so the nearest neighbours give the answer.

use super::profile::{PATCH_OCTAVES, Profile};
use super::reading::{CORRECTED_COUNT, PLATEAU, Reading, TANGENT_SPACE};
use super::tangent::{Candidates, Choice};
use super::{Evidence, PATCH_RANK, notes};
use crate::Note;

/// Up to this reach a count is good to a few percent, so it tells a fraction from a whole number.
pub(super) const DENSE: f64 = 0.3;
/// Beyond this reach a count that is not corrected may be half the truth.
const SPARSE: f64 = 0.56;
/// And so it may beyond this one, if patches have gaps above the count.
const THIN: f64 = 0.43;
/// Edges make the profile fall by less than this for each unit of reach. A steeper fall shows
/// directions too narrow for the rows to resolve, and there may be more of them.
const MAX_FALL: f64 = 0.65;
/// Two readings that differ by this factor are two answers.
const DIFFERENT: f64 = 1.3;
/// A profile that drifts by this factor gives no one answer.
const MAX_DRIFT: f64 = 1.7;
/// Nor do counts and shapes that differ by this factor.
const MAX_DISAGREEMENT: f64 = 1.8;
/// Nor does an interval whose ends do.
const MAX_SPAN: f64 = 2.4;
/// The limit on the chance of an error over 20%.
const MAX_RISK: f64 = 0.08;
/// How far above the corrected count an answer may be without a gap that stands out.
const MAX_EXCESS: f64 = 1.15;

pub(super) fn among_nearest(evidence: &Evidence) -> Reading {
    let profile = &evidence.profile;
    let octaves = unbroken(profile);
    let candidates = Candidates::of(evidence, octaves);
    let choice = candidates.choose();
    let round_span = evidence.patches.round_span().map(|span| span as f64);
    // Any table ends at its last column, so that gap counts only if no direction is thin.
    let is_marked =
        stands_out(profile, &choice) && (!choice.fills || round_span == Some(choice.dimension));
    let method = |otherwise| if is_marked { TANGENT_SPACE } else { otherwise };
    let supposed = if is_marked { choice.dimension.max(profile.count) } else { profile.count };
    let is_dense = profile.reach(PATCH_OCTAVES, supposed) <= DENSE;
    // Curvature makes counts uneven too, but it makes the profile rise, as noise does not.
    let is_manifold = is_marked || profile.is_even() || (!is_dense && candidates.fall < 0.0);
    let mut reading = match (is_dense, is_manifold) {
        (true, _) => {
            counted(profile, octaves, is_manifold.then_some(choice.dimension), method(PLATEAU))
        }
        (false, true) => Reading {
            method: method(CORRECTED_COUNT),
            ..weighed(profile, octaves, &candidates, &choice)
        },
        (false, false) => uneven(profile, octaves, &candidates, round_span),
    };
    if let Some(peak) =
        candidates.peak().filter(|_| !is_manifold && reading.method != TANGENT_SPACE)
    {
        reading = below_gap(reading, peak.number, is_dense);
    }
    if reading.method != TANGENT_SPACE && !is_dense && candidates.fall > MAX_FALL * candidates.reach
    {
        reading = reading.doubting(notes::still_rising(profile, octaves));
    }
    let local = up_to_share(profile, octaves, 16);
    if reading.method != TANGENT_SPACE && (!is_dense || profile.drift(0..local) > MAX_DRIFT) {
        reading = across_scales(profile, local, reading);
    }
    reading.notes.extend(other_plateau(profile, &reading));
    Reading { candidates: Some(candidates), ..reading }
}

/// The variances of a real table fall away unevenly, so there a gap must be plainer.
fn stands_out(profile: &Profile, choice: &Choice) -> bool {
    choice.contrast > if profile.is_even() { 3.0 } else { 4.0 }
}

/// How many octaves to read: the precise ones, until a sudden change or a quarter of the rows.
fn unbroken(profile: &Profile) -> usize {
    let goes_on = |&i: &usize| {
        (0.7..1.25).contains(&(profile.at(i) / profile.at(i - 1))) && 8 << i <= profile.n_rows
    };
    PATCH_OCTAVES + (PATCH_OCTAVES..profile.precise).take_while(goes_on).count()
}

/// Those of the first `octaves` that reach to no more than one row in `share`.
fn up_to_share(profile: &Profile, octaves: usize, share: usize) -> usize {
    octaves.min((profile.n_rows / share).max(PATCH_RANK).ilog2() as usize)
}

/// With no gap to settle the answer, its interval spans all that the profile shows nearby.
fn across_scales(profile: &Profile, octaves: usize, reading: Reading) -> Reading {
    let reading = reading.covering(profile.extremes(0..octaves));
    let (drift, note) = (profile.drift(0..octaves), notes::scale_dependent(profile, octaves));
    if drift > MAX_DRIFT || reading.interval.1 > MAX_SPAN * reading.interval.0 {
        return reading.doubting(note);
    }
    if drift > DIFFERENT { reading.noting(note) } else { reading }
}

/// Rows are dense, so the count has the last word.
fn counted(
    profile: &Profile,
    octaves: usize,
    number: Option<f64>,
    method: &'static str,
) -> Reading {
    let close = 0..up_to_share(profile, octaves, 40);
    match number.and_then(|number| Reading::whole(profile, close.clone(), number)) {
        Some(reading) => Reading { method, ..reading },
        None => Reading::whole_or_fraction(profile, close),
    }
}

/// Rows are sparse, so counts and gaps are weighed together.
fn weighed(profile: &Profile, octaves: usize, candidates: &Candidates, choice: &Choice) -> Reading {
    let mut reading =
        Reading::new(choice.dimension, CORRECTED_COUNT, 0..octaves).covering(choice.interval);
    if choice.fills {
        // A fractal, or a crumpled sheet, can span every direction too.
        reading =
            reading.covering([profile.count.clamp(0.85 * choice.dimension, choice.dimension)]);
    }
    if !profile.is_even() {
        reading = reading.covering([profile.count]);
    }
    let is_unsupported =
        !stands_out(profile, choice) && choice.dimension > MAX_EXCESS * candidates.corrected();
    if choice.risk > MAX_RISK || is_unsupported {
        reading = reading.covering([profile.count]).doubting(notes::too_sparse(profile));
    }
    reading
}

/// Rows are sparse and unlike a manifold's, as in most real tables. The corrections for edges do
/// not hold, so the profile is read where it is flat, and they only widen the interval.
fn uneven(
    profile: &Profile,
    octaves: usize,
    candidates: &Candidates,
    round_span: Option<f64>,
) -> Reading {
    let (flat, spanned) = (
        Reading::fraction(profile, 0..octaves),
        round_span.or(candidates.peak().filter(|peak| peak.closes).map(|peak| peak.number)),
    );
    let (by_count, by_shape) = (flat.dimension, spanned.unwrap_or(candidates.corrected()));
    let most_reach = if candidates.has_later_gap() { THIN } else { SPARSE };
    let reading = match spanned {
        // Variables with heavy tails span their directions, though counts fall far short of them.
        Some(span) => Reading::new(span, TANGENT_SPACE, 0..octaves),
        None if candidates.reach > most_reach => flat.doubting(notes::too_sparse(profile)),
        None => flat,
    }
    .covering([by_count, by_shape]);
    match by_shape > MAX_DISAGREEMENT * by_count {
        true => reading.doubting(notes::estimators_disagree(by_count, by_shape)),
        false => reading,
    }
}

/// A fractal on a curved sheet has a gap above its count too, and so has a column that others add up
/// to. So this gap does not overrule the count.
fn below_gap(reading: Reading, gap_after: f64, is_dense: bool) -> Reading {
    let by_count = reading.dimension;
    match (gap_after > DIFFERENT * by_count, is_dense) {
        (true, false) => reading.doubting(notes::estimators_disagree(by_count, gap_after)),
        (true, true) => reading.noting(notes::wider_span(by_count, gap_after)),
        (false, _) => reading,
    }
    .covering([gap_after])
}

fn other_plateau(profile: &Profile, reading: &Reading) -> Option<Note> {
    let own = profile.over(reading.octaves.clone());
    let other = profile.plateaus(2).find(|octaves| {
        let differs =
            |from: f64| (profile.over(octaves.clone()) / from).ln().abs() > DIFFERENT.ln();
        differs(own) && differs(reading.dimension)
    })?;
    Some(notes::second_plateau(profile, reading.dimension, reading.octaves.clone(), other))
}
