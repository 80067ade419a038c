//! The dimension against distance, from how fast neighbours recede.
//! Octave `i` reads it between the ranks `2^i` and `2^(i + 1)`.

use super::PATCH_RANK;
use super::search::{Layer, Search, THINNING};
use crate::base::buffer;
use crate::kernels::neighbors::{expected_growth, log_spread};
use crate::kernels::rows::{sort_floats, sorting_room};
use crate::{Curve, Result};

/// A plateau is read over this many octaves.
const WINDOW: usize = 3;
/// The factor by which chance alone makes the count vary from row to row, in any dimension.
const EVEN: f64 = 1.73;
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
    pub n_rows: usize,
    n_queries: usize,
    /// The maximum-likelihood dimension from the ranks up to `PATCH_RANK`.
    pub count: f64,
    /// The same at single rows: its 15% and 85% points.
    pub row_counts: [f64; 2],
    /// The share of rows whose two nearest neighbours are equally far.
    pub tied: f64,
    /// The standard deviation of the log of the density at a row.
    pub density_spread: f64,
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
        let found = &search.near.found;
        let mut octaves = octaves_of(&search.near, 0);
        octaves.extend(octaves_of(&search.middle, octaves.len()));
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

        let count = n_queries as f64 / inverses.iter().sum::<f64>();
        let mut radii = buffer::collect(found.nearest.lists().map(|list| list[PATCH_RANK - 1]))?;
        sort_floats(&mut radii, &mut buffer::zeros(sorting_room(n_queries))?);
        let quartiles = libm::log((radii[3 * n_queries / 4] / radii[n_queries / 4]).max(1.0));

        let tied = found.nearest.lists().filter(|list| list[1] <= list[0] * (1.0 + TIE));
        Ok(Self {
            octaves,
            n_rows: search.n_rows,
            n_queries,
            count,
            row_counts: [count_at(85), count_at(15)],
            tied: tied.count() as f64 / n_queries as f64,
            density_spread: count * quartiles / 1.35,
        })
    }

    /// The dimension between the ranks `2^from` and `2^to`, as far as the profile reaches.
    pub fn between(&self, from: f64, to: f64) -> f64 {
        let beyond = (to - self.octaves.len() as f64).max(0.0);
        let (from, to) = (from - beyond, to - beyond);
        let (mut expected, mut growth) = (0.0, 0.0);
        for (i, octave) in (0..).map(f64::from).zip(&self.octaves) {
            let share = (to.min(i + 1.0) - from.max(i)).max(0.0);
            (expected, growth) =
                (expected + share * octave.expected, growth + share * octave.growth);
        }
        expected / growth
    }

    /// The dimension among the four nearest neighbours.
    pub fn finest(&self) -> f64 {
        self.between(0.0, 2.0)
    }

    /// The radius that holds so many neighbours, as a share of the extent of a set of this
    /// dimension. Edges and curvature bias a count in proportion to it.
    pub fn reach(&self, neighbors: usize, dimension: f64) -> f64 {
        libm::pow(neighbors as f64 / self.n_rows as f64, dimension.recip())
    }

    /// The log of the factor by which the count varies from row to row more than by chance.
    pub fn unevenness(&self) -> f64 {
        libm::log(self.row_counts[1] / self.row_counts[0] / EVEN)
    }

    /// The relative standard error of `count`.
    pub fn error(&self) -> f64 {
        0.4 / (self.n_queries as f64).sqrt()
    }

    /// The dimension where the profile is level: a weighted mean over its windows, so that a small
    /// change in the table makes a small change in the answer.
    ///
    /// A window weighs more the flatter it is. It weighs less the wider it is, above all as it takes in a good share of all
    /// rows, and if the profile rises beyond it, as it does outside a clump.
    pub fn plateau(&self) -> Plateau {
        const AS_GOOD_AS_FLAT: f64 = 0.06;
        const BY_CHANCE: f64 = 0.08;
        let is_local =
            |end: usize| 1.0 / (1.0 + (f64::from(24 << end) / self.n_rows as f64).powi(2));
        let value = |first: usize| self.between(first as f64, (first + WINDOW) as f64);
        let n_windows = (self.octaves.len() + 1 - WINDOW).min(8);
        let weight = |first: usize| {
            let each = (first..first + WINDOW).map(|i| self.between(i as f64, (i + 1) as f64));
            let [low, high] =
                each.fold([f64::MAX, 0.0], |[low, high], x| [x.min(low), x.max(high)]);
            let rise = |later: usize| is_local(later) * libm::log(value(later) / value(first));
            let rise = (first..n_windows.min(first + 5)).map(rise).fold(BY_CHANCE, f64::max);
            let flatness = libm::hypot(AS_GOOD_AS_FLAT, libm::log(high / low)).powi(-2);
            flatness * is_local(first + WINDOW) * libm::exp(-4.0 * rise - 0.25 * first as f64)
        };
        let mut weights = Vec::from_iter((0..n_windows).map(weight));
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let mean =
            |of: &dyn Fn(usize) -> f64| (0..n_windows).map(|i| weights[i] * of(i)).sum::<f64>();
        let log = mean(&|first| libm::log(value(first)));
        let spread = mean(&|first| (libm::log(value(first)) - log).powi(2)).sqrt();
        Plateau { value: libm::exp(log), spread, weights }
    }

    /// Each dimension has `added` more. The octaves that the plateau rests on are marked as used.
    pub fn curve(&self, added: f64) -> Curve {
        let weights = self.plateau().weights;
        let is_used = |i: usize| {
            weights.iter().take(i + 1).skip((i + 1).saturating_sub(WINDOW)).sum::<f64>() > 0.15
        };
        let each = || self.octaves.iter();
        Curve {
            scales: each().map(|octave| libm::exp(octave.start + octave.growth / 2.0)).collect(),
            values: each().map(|octave| added + octave.expected / octave.growth).collect(),
            used: (0..self.octaves.len()).map(is_used).collect(),
        }
    }
}

pub(super) struct Plateau {
    pub value: f64,
    /// The standard deviation of the log of the dimension over the windows.
    pub spread: f64,
    /// Those of the windows, which add up to 1.
    weights: Vec<f64>,
}
