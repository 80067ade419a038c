//! The dimension at each level of detail.

use super::patches::{LOCAL_LEVELS, Level, Patches};
use crate::Detail;

/// The shares of the variance that are ignored.
const SHARES: [f64; 5] = [0.01, 0.02, 0.05, 0.1, 0.2];
/// A patch shows a level of detail if it holds this many times the variance that is ignored. In a
/// smaller one, a thin direction would hide in which patch a row belongs to.
const LARGER: f64 = 16.0;

/// For each share, the fewest principal axes that leave no more of the table's variance, in patches
/// of any size that shows it. `added` dimensions lie outside the patches, and no count is over `most`.
pub(super) fn details(patches: &Patches, added: usize, most: usize) -> Vec<Detail> {
    let whole = patches.levels[LOCAL_LEVELS].log_variance;
    let mut dimension = most;
    let mut found = Vec::from_iter(SHARES.map(|ignored| {
        let axes = |level: &Level| {
            let own = libm::exp(level.log_variance - whole).min(1.0);
            let needed = (1..=level.size / 3).find(|&j| own * level.left_by(j) <= ignored);
            needed.filter(|_| own >= (LARGER * ignored).min(1.0))
        };
        dimension =
            patches.levels.iter().filter_map(axes).map(|j| j + added).fold(dimension, usize::min);
        Detail { ignored, dimension }
    }));
    found.reverse();
    found
}
