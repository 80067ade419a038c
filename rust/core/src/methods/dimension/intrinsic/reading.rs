//! An answer in the making, and the two ways to take one from a stretch of the profile.

use std::ops::Range;

use super::profile::{PATCH_OCTAVES, Profile};
use super::tangent::Candidates;
use crate::Note;

/// The names of the methods.
pub(super) const PLATEAU: &str = "plateau";
pub(super) const TANGENT_SPACE: &str = "tangent_space";
pub(super) const CORRECTED_COUNT: &str = "corrected_count";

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
    /// Whether it was read between clumps, which merging may remove.
    pub has_clumps: bool,
    /// What was weighed, if whole numbers were.
    pub candidates: Option<Candidates>,
}

impl Reading {
    pub fn new(dimension: f64, method: &'static str, octaves: Range<usize>) -> Self {
        Self { dimension, interval: (dimension, dimension), method, octaves, ..Self::default() }
    }

    /// The profile's value over `octaves`. Edges bias it down, so the interval reaches further up.
    pub fn fraction(profile: &Profile, octaves: Range<usize>) -> Self {
        let value = profile.flat_value(octaves.clone());
        let reach = profile.reach(octaves.start + PATCH_OCTAVES.min(octaves.len()), value);
        let margin = 2.0 * (profile.error(octaves.len()) + 0.005).hypot(0.15 * reach);
        Self::new(value, PLATEAU, octaves.clone())
            .covering([value * (-margin).exp(), value * (margin + 0.3 * reach).exp()])
            .covering(ends(&octaves, 2).map(|end| profile.over(end)))
    }

    /// `number`, if edges, curvature and chance explain how far the profile is from it.
    pub fn whole(profile: &Profile, octaves: Range<usize>, number: f64) -> Option<Self> {
        let reach = profile.reach(octaves.start + PATCH_OCTAVES, number);
        let allowed = 0.45 * reach + 2.5 * profile.error(octaves.len());
        // Noise may spoil one end, or curvature the other.
        let fits = |end| (profile.over(end) / number).ln().abs() <= allowed;
        (ends(&octaves, PATCH_OCTAVES).into_iter().any(fits))
            .then(|| Self::rounded(profile, octaves, number))
    }

    /// `number`, in an interval that keeps the measured value: a fractal can lie that close.
    pub fn rounded(profile: &Profile, octaves: Range<usize>, number: f64) -> Self {
        let (value, margin) = (profile.flat_value(octaves.clone()), profile.error(octaves.len()));
        Self::new(number, PLATEAU, octaves)
            .covering([-2.0, 2.0].map(|z| value * (z * margin).exp()))
    }

    pub fn whole_or_fraction(profile: &Profile, octaves: Range<usize>) -> Self {
        let nearest = profile.flat_value(octaves.clone()).round().max(1.0);
        let whole = Self::whole(profile, octaves.clone(), nearest).filter(|_| profile.is_even());
        whole.unwrap_or_else(|| Self::fraction(profile, octaves))
    }

    /// Widens the interval to hold `values`.
    pub fn covering(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        self.interval = values.into_iter().fold(self.interval, widen);
        self
    }

    pub fn at_most(self, most: f64) -> Self {
        let interval = (self.interval.0.min(most), self.interval.1.min(most));
        Self { dimension: self.dimension.min(most), interval, ..self }
    }

    pub fn noting(mut self, note: Note) -> Self {
        self.notes.push(note);
        self
    }

    /// Each kind of reason is given once.
    pub fn doubting(mut self, reason: Note) -> Self {
        if self.doubts.iter().all(|doubt| doubt.code != reason.code) {
            self.doubts.push(reason);
        }
        self
    }
}

/// The first and the last `width` of `octaves`.
fn ends(octaves: &Range<usize>, width: usize) -> [Range<usize>; 2] {
    let width = width.min(octaves.len());
    [octaves.start..octaves.start + width, octaves.end - width..octaves.end]
}
