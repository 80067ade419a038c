//! A sheet that noise or rounding has thickened: the nearest neighbours lie in every direction,
//! but larger patches are flat.

use super::Evidence;
use super::patches::Level;
use super::reading::{Reading, TANGENT_SPACE};
use super::tangent::{END_GAP, WIDE_GAP};

/// The nearest neighbours show noise if they count this many times the dimensions of the data.
pub(super) const NOISE_EXCESS: f64 = 1.25;
/// Noise is alike everywhere, so counts within it are no more uneven than this.
const EVEN_NOISE: f64 = 2.0;

/// The sheet, read at the octaves where it first shows.
pub(super) fn under_noise(evidence: &Evidence) -> Option<Reading> {
    let Evidence { profile, patches } = evidence;
    let pairs = patches.levels.iter().zip(patches.levels.iter().skip(1));
    pairs.take_while(|(_, level)| 3 << level.octaves <= profile.n_rows).find_map(
        |(smaller, level)| {
            let at = level.gaps.iter().take(level.size / 2).position(|&gap| gap >= 1.5)?;
            let (dimension, octaves) = ((at + 1) as f64, level.octaves - 2..level.octaves);
            let count = profile.over(octaves.clone());
            // A patch that spans a few clusters has a gap too, but it moves as the patch grows.
            let lasts = smaller.gaps.get(at).is_some_and(|&gap| gap >= 1.0);
            // Noise in many columns inflates counts at every distance, so its own evenness may vouch.
            let confirmed = level.gaps[at] >= WIDE_GAP && count < 1.15 * dimension;
            let found = lasts
                && count > 0.7 * dimension
                && (confirmed || (is_even_after(level, at) && profile.unevenness() < EVEN_NOISE))
                && profile.finest() > NOISE_EXCESS * dimension.max(count);
            let measured = (confirmed || !profile.is_even()).then_some(count);
            found.then(|| Reading::new(dimension, TANGENT_SPACE, octaves).covering(measured))
        },
    )
}

/// Whether the variances after a gap have no structure of their own.
fn is_even_after(level: &Level, at: usize) -> bool {
    let rest = level.gaps.iter().take(level.size / 2).skip(at + 1);
    rest.take_while(|&&gap| gap < END_GAP).all(|gap| 4.0 * gap < level.gaps[at])
}
