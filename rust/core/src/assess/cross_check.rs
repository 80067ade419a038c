//! Whether a slope of pair counts agrees with the dimension by nearest neighbours.

use super::scaling::Reading;
use crate::measure::CrossCheck;
use crate::{Note, NoteCode};

/// The largest |ln| of the ratio to a slope that counts as agreement: for the neighbours' estimate,
/// or for each of its two parts, which are less precise.
const MOST_DISAGREEMENT: (f64, f64) = (0.15, 0.182);

impl CrossCheck {
    /// The |ln| of the ratio between the two estimates.
    pub fn distance(&self, by_pairs: f64) -> f64 {
        (self.dimension / by_pairs).ln().abs()
    }

    pub fn confirms(&self, by_pairs: f64) -> bool {
        by_pairs.is_finite() && self.disagreement(by_pairs).is_none()
    }

    pub fn disagreement(&self, by_pairs: f64) -> Option<Note> {
        let gap = |other: f64| (other / by_pairs).ln().abs();
        let (other, most) = match self.parts {
            None => (self.dimension, MOST_DISAGREEMENT.0),
            Some([near, far]) => {
                (if gap(near) > gap(far) { near } else { far }, MOST_DISAGREEMENT.1)
            }
        };
        (gap(other) > most).then(|| {
            let message = format!(
                "Close pairs give {by_pairs:.2} but the distances to neighbours give {other:.2}, as \
                 when a few dense clumps hold most close pairs; see dimension_profile, or try \
                 intrinsic_dimension."
            );
            Note::new(NoteCode::EstimatorsDisagree, message)
        })
    }

    /// Widens the interval to hold the neighbours' estimate.
    pub fn widen(&self, reading: &mut Reading) {
        if self.dimension.is_finite() && reading.dimension.is_finite() {
            let (low, high) = reading.interval;
            reading.interval = (low.min(self.least), high.max(self.dimension));
        }
    }
}
