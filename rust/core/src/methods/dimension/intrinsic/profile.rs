//! The dimension against distance, from how fast neighbours recede.
//! Octave `i` reads it between the ranks `2^i` and `2^(i + 1)`.

use std::ops::Range;

use super::PATCH_RANK;
use super::search::{Layer, Search, THINNING};
use crate::base::buffer;
use crate::kernels::neighbors::{expected_growth, log_spread};
use crate::kernels::rows::{sort_floats, sorting_room};
use crate::{Curve, Result};

/// The octaves up to the rank of the smallest patch.
pub(super) const PATCH_OCTAVES: usize = PATCH_RANK.ilog2() as usize;
/// A plateau is this many octaves whose dimensions are within this factor.
pub(super) const PLATEAU_OCTAVES: usize = 3;
const FLAT: f64 = 1.12;
/// The unevenness that chance alone gives, in any dimension.
pub(super) const EVEN: f64 = 1.73;
/// Distances that differ by less than this share are equal.
const TIE: f64 = 1e-6;

#[derive(Debug, Clone, Copy)]
struct Octave {
    /// The mean log of the distance at the start, and how much it grows until the end.
    start: f64,
    growth: f64,
    /// What it would grow by in one dimension.
    expected: f64,
}

pub(super) struct Profile {
    octaves: Vec<Octave>,
    /// How many of the octaves come from the many queries, and so are precise.
    pub precise: usize,
    pub n_rows: usize,
    n_queries: usize,
    /// The maximum-likelihood dimension from the ranks up to `PATCH_RANK`.
    pub count: f64,
    /// The same at single rows: its 15% and 85% points.
    pub row_counts: [f64; 2],
    /// The share of rows whose two nearest neighbours are equally far.
    pub tied: f64,
    /// Whether most rows are nearest to the row before or after them.
    pub follows_time: bool,
}

/// The octaves of one search, from the `first` on.
fn octaves_of(Layer { space, found }: &Layer, first: usize) -> Vec<Octave> {
    let mean_log = |octave: usize| found.nearest.mean_log(1 << octave);
    let logs: Vec<f64> = (first..=found.k().ilog2() as usize).map(mean_log).collect();
    let octave = |(i, pair): (usize, &[f64])| Octave {
        start: pair[0] + libm::log(space.unit()),
        growth: (pair[1] - pair[0]).max(TIE),
        expected: expected_growth(1 << i, 2 << i),
    };
    (first..).zip(logs.windows(2)).map(octave).collect()
}

impl Profile {
    pub fn of(search: &Search) -> Result<Self> {
        let Layer { space, found } = &search.near;
        let mut octaves = octaves_of(&search.near, 0);
        octaves.extend(octaves_of(&search.middle, octaves.len()));
        let precise = octaves.len();
        for (layer, found) in search.far.iter().enumerate() {
            let skipped = layer * THINNING.ilog2() as usize;
            octaves.extend(octaves_of(found, octaves.len().saturating_sub(skipped)));
        }

        let inverse_count =
            |list: &[f64]| (log_spread(&list[..PATCH_RANK]) / (PATCH_RANK - 1) as f64).max(TIE);
        let mut inverses = buffer::collect(found.nearest.lists().map(inverse_count))?;
        sort_floats(&mut inverses, &mut buffer::zeros(sorting_room(found.queries.len()))?);
        let n_queries = inverses.len();
        let count_at = |percent: usize| 1.0 / inverses[n_queries * percent / 100];

        let tied = found.nearest.lists().filter(|list| list[1] <= list[0] * (1.0 + TIE));
        Ok(Self {
            octaves,
            precise,
            n_rows: search.n_rows,
            n_queries,
            count: n_queries as f64 / inverses.iter().sum::<f64>(),
            row_counts: [count_at(85), count_at(15)],
            tied: tied.count() as f64 / n_queries as f64,
            follows_time: found.beside(space.points(), 1, 1) > 0.5,
        })
    }

    pub fn len(&self) -> usize {
        self.octaves.len()
    }

    pub fn at(&self, octave: usize) -> f64 {
        self.over(octave..octave + 1)
    }

    /// The dimension between the ranks at the two ends of `octaves`.
    pub fn over(&self, octaves: Range<usize>) -> f64 {
        let sum = |part: fn(&Octave) -> f64| self.octaves[octaves.clone()].iter().map(part).sum();
        let (expected, growth): (f64, f64) = (sum(|each| each.expected), sum(|each| each.growth));
        expected / growth
    }

    /// The dimension among the four nearest neighbours.
    pub fn finest(&self) -> f64 {
        self.over(0..2)
    }

    /// The least and the greatest dimension of single octaves.
    pub fn extremes(&self, octaves: Range<usize>) -> [f64; 2] {
        let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        octaves.map(|i| self.at(i)).fold([f64::INFINITY, 0.0], widen)
    }

    /// The greatest over the least.
    pub fn drift(&self, octaves: Range<usize>) -> f64 {
        let [low, high] = self.extremes(octaves);
        high / low
    }

    /// Every stretch of `PLATEAU_OCTAVES` within `octaves`, or all of them if they are fewer.
    pub fn windows(octaves: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let width = octaves.len().min(PLATEAU_OCTAVES);
        (octaves.start..=octaves.end - width).map(move |start| start..start + width)
    }

    /// The plateaus from an octave on, finest first. They may overlap.
    pub fn plateaus(&self, first: usize) -> impl Iterator<Item = Range<usize>> {
        Self::windows(first.min(self.len())..self.len())
            .filter(|window| window.len() == PLATEAU_OCTAVES && self.drift(window.clone()) < FLAT)
    }

    /// The dimension where the profile is flattest. Weights rather than a choice of one stretch, so
    /// that a small change in the table makes a small change in the answer.
    pub fn flat_value(&self, octaves: Range<usize>) -> f64 {
        const AS_GOOD_AS_FLAT: f64 = 0.05;
        let (total, weights) =
            Self::windows(octaves).fold((0.0, 0.0), |(total, weights), window| {
                let weight = AS_GOOD_AS_FLAT.hypot(self.drift(window.clone()).ln()).powi(-2);
                (total + weight * self.over(window), weights + weight)
            });
        total / weights
    }

    /// The relative standard error of a dimension read over this many octaves.
    pub fn error(&self, octaves: usize) -> f64 {
        1.3 / ((self.n_queries as f64).sqrt() * (0.25 + 0.75 * octaves as f64))
    }

    /// The radius that holds `2^octaves` neighbours, as a share of the extent of a set of this
    /// dimension. Edges and curvature bias a count in proportion to it.
    pub fn reach(&self, octaves: usize, dimension: f64) -> f64 {
        ((1u64 << octaves) as f64 / self.n_rows as f64).powf(1.0 / dimension)
    }

    /// Whether the count varies from row to row by no more than chance, as on a manifold.
    pub fn is_even(&self) -> bool {
        self.unevenness() < 1.04 * EVEN + 2.0 * self.error(1)
    }

    /// The factor by which the count varies from row to row.
    pub fn unevenness(&self) -> f64 {
        self.row_counts[1] / self.row_counts[0]
    }

    /// The typical distance half way through `octaves`, in the caller's units.
    pub fn distance(&self, octaves: Range<usize>) -> f64 {
        let (first, last) = (self.octaves[octaves.start], self.octaves[octaves.end - 1]);
        libm::exp((first.start + last.start + last.growth) / 2.0)
    }

    pub fn curve(&self, used: Range<usize>) -> Curve {
        Curve {
            scales: (0..self.len()).map(|i| self.distance(i..i + 1)).collect(),
            values: (0..self.len()).map(|i| self.at(i)).collect(),
            used: (0..self.len()).map(|i| used.contains(&i)).collect(),
        }
    }
}
