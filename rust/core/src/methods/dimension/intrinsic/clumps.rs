//! Rows that recur with small changes, such as one patient on several days. Counts inside a clump
//! show how its rows differ, which is not what the table is about.

use std::ops::Range;

use super::IntrinsicOptions;
use super::profile::{PATCH_OCTAVES, Profile};
use super::reading::{Reading, TANGENT_SPACE};
use super::search::{Layer, from_centre_out};
use crate::base::buffer;
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// Clumps are merged in a sample of this many rows.
const SAMPLE: usize = 8192;
/// The rank of a neighbour that is surely outside the clump.
const OUTER_RANK: usize = 64;
/// Two rows are one clump if so close a neighbour has less than this chance.
const CHANCE: f64 = 0.03;

/// How many octaves, from the first, agree with the first.
pub(super) fn level_start(profile: &Profile) -> usize {
    let tolerance = 0.1 + 2.0 * profile.error(1);
    let agrees = |&i: &usize| (profile.at(i) / profile.at(0)).ln().abs() < tolerance;
    (0..profile.precise).take_while(agrees).count()
}

/// The most that the profile reaches over two of `octaves` in a row.
pub(super) fn peak(profile: &Profile, octaves: Range<usize>) -> f64 {
    let starts = octaves.start..octaves.end.min(profile.len()) - 1;
    starts.map(|i| profile.over(i..i + 2)).fold(0.0, f64::max)
}

/// The octaves beyond the clumps, if there are any. Clumps show as a dip where a row's own clump
/// runs out, or as a profile that climbs from its very start.
pub(super) fn beyond(profile: &Profile) -> Option<Range<usize>> {
    // A few large groups are clusters, each with a dimension that can be read.
    let small = (0..=PATCH_OCTAVES).take_while(|&i| i == 0 || 32 << i <= profile.n_rows);
    let dip = small.min_by(|&a, &b| profile.at(a).total_cmp(&profile.at(b)))?;
    let rise = peak(profile, dip + 1..dip + 5) / profile.at(dip);
    let dips = profile.at(dip) < 0.85 * profile.at(0) && rise > 1.8;
    let climbs = dip == 0 && level_start(profile) < 2 && rise > 1.25 + 2.0 * profile.error(1);
    let outside = (dip + 2).min(profile.len() - 1);
    let flattest = || {
        Profile::windows(outside..profile.len().min(outside + 6))
            .min_by(|a, b| profile.drift(a.clone()).total_cmp(&profile.drift(b.clone())))
    };
    (dips || climbs).then(flattest)?
}

/// A sample with one row of each clump, and the share of its rows that were dropped for that.
/// `dimension` is the one between clumps.
pub(super) fn one_row_each<'a>(
    space: &Space<'a>,
    dimension: f64,
    options: &IntrinsicOptions,
    context: &Context,
) -> Result<(Space<'a>, f64)> {
    let size = SAMPLE.max(options.theiler.saturating_mul(4));
    let sample = space.select_rows(from_centre_out(space, size, options.random_state, context)?);
    let all = buffer::collect(0..sample.n_rows())?;
    let found = Layer::find(&sample, all, OUTER_RANK, options.theiler, context)?.found;
    let nearest = &found.nearest;
    let share_of_radius = (CHANCE / nearest.k() as f64).powf(1.0 / dimension);
    let leads = |&row: &usize| {
        let distances = nearest.distances.row(row);
        let radius = share_of_radius * distances[nearest.k() - 1];
        let mut others = distances.into_iter().zip(nearest.indices.row(row));
        others.all(|(&distance, &other)| distance > radius || other > row)
    };
    let kept = buffer::collect((0..sample.n_rows()).filter(leads))?;
    let dropped = 1.0 - kept.len() as f64 / sample.n_rows() as f64;
    Ok((sample.select_rows(kept), dropped))
}

/// The reading after merging, unless it shows remains of the clumps: a short plateau at the start,
/// or a value far below the one `between` them.
pub(super) fn confirmed(merged: Reading, between: &Reading) -> Option<Reading> {
    let is_above_noise = merged.octaves.start > 0;
    let is_clean =
        merged.octaves.len() >= PATCH_OCTAVES && merged.dimension > 0.7 * between.dimension;
    (!merged.has_clumps && (is_clean || is_above_noise)).then(|| match merged.method {
        TANGENT_SPACE => merged,
        _ => merged.covering([between.dimension]),
    })
}
