//! What both indices can be told.

use super::{EnvelopeOptions, Window};
use crate::NanPolicy;

/// Options of [`morisita_index`](super::morisita_index).
#[derive(Debug, Clone, PartialEq)]
pub struct SpatialOptions<'a> {
    /// How many points must share a cell: from 2, the default, to 1000.
    pub order: usize,
    /// Cells per axis. `None` chooses them.
    pub scales: Option<Vec<u64>>,
    /// The study area. Points outside are left out. `None` takes the points' bounding box.
    pub window: Option<Window<'a>>,
    /// Whether the columns, and the window's axes, are longitude and latitude in degrees.
    pub lonlat: bool,
    /// The simulations that the verdicts rest on.
    pub envelope: EnvelopeOptions,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for SpatialOptions<'_> {
    fn default() -> Self {
        let envelope = EnvelopeOptions::default();
        Self {
            order: 2,
            scales: None,
            window: None,
            lonlat: false,
            envelope,
            nan_policy: NanPolicy::Raise,
            _non_exhaustive: Default::default(),
        }
    }
}
