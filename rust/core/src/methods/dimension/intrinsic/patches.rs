//! The shape of neighbourhoods: their principal variances, and the angles within them.

use super::search::{Layer, Search, THINNING, evenly};
use super::{PATCH_RANK, median};
use crate::kernels::geometry::{Patch, Space, patch_spectra};
use crate::kernels::linalg::EigenBatch;
use crate::{Context, Result};

/// A direction with less than this share of a patch's variance is not spanned at all.
const NEGLIGIBLE: f64 = 1e-9;
/// Wider rows are folded to this many columns.
const MOST_COLUMNS: usize = 2048;
/// The sizes of neighbourhood. One more level is the whole table.
pub(super) const LOCAL_LEVELS: usize = 4;

/// The patches of one size.
pub(super) struct Level {
    /// Each patch reaches to the neighbour of this rank.
    pub rank: usize,
    /// The rows in a patch, at even steps in rank.
    pub size: usize,
    /// The median log of a patch's variance.
    pub log_variance: f64,
    /// The median share of that along each principal axis that a patch spans.
    pub shares: Vec<f64>,
    /// `gaps[j - 1]` is the median log of the `j`-th principal variance over the next.
    pub gaps: Vec<f64>,
}

pub(super) struct Patches {
    /// At even steps in the log of the rank, from a few times the count to a quarter of the rows.
    /// The last is the whole table.
    pub levels: Vec<Level>,
    /// The dimension in which the angles between neighbours would vary as much as they do.
    /// Unlike a count it is not lowered by edges, but curvature raises it more.
    pub angle_dimension: f64,
}

impl Patches {
    /// `count` is a first guess at the dimension: more dimensions need more rows in a patch.
    pub fn of(search: &Search, count: f64, context: &Context) -> Result<Self> {
        let (n_rows, space) = (search.n_rows, &search.near.space);
        let most_rows = (14.0 * count).clamp(96.0, 384.0) as usize;
        let reach = |layer: usize| search.far[layer].found.k() * THINNING.pow(layer as u32);
        let last = (n_rows / 4).max(PATCH_RANK).min(reach(search.far.len() - 1)) as f64;
        let first = (3.0 * count).min(last / 2.0).max(PATCH_RANK as f64);
        let stage = context.stage("examining neighbourhoods", LOCAL_LEVELS + 1);
        let levels = context.map(0..LOCAL_LEVELS + 1, |(), level| {
            let found = if level == LOCAL_LEVELS {
                of_table(search, most_rows.max(128), context)?
            } else {
                let step = level as f64 / (LOCAL_LEVELS - 1) as f64;
                let rank =
                    ((first * libm::pow(last / first, step)).round() as usize).min(last as usize);
                let layer = (0..search.far.len()).find(|&layer| rank <= reach(layer)).unwrap_or(0);
                let within = rank / THINNING.pow(layer as u32);
                Level { rank, ..around(&search.far[layer], within, most_rows, context)? }
            };
            stage.advance(1).map(|()| found)
        })?;
        let angle_dimension = angle_dimension(&search.far[0], context)?.min(space.n_rows() as f64);
        Ok(Self { levels, angle_dimension })
    }

    /// The most directions that a patch spans, if more rows would not have shown more.
    pub fn span(&self) -> Option<usize> {
        let span = self.levels.iter().map(|level| level.gaps.len()).max()?;
        self.levels.iter().any(|level| span + 1 < level.size).then_some(span)
    }
}

impl Level {
    /// `rows_of` lists the `size` rows of each of so many patches.
    fn of(
        space: &Space,
        (n_patches, size): (usize, usize),
        rows_of: &(dyn Fn(usize, &mut [usize]) + Sync),
        context: &Context,
    ) -> Result<Self> {
        let (spectra, log_variances) =
            patch_spectra(space, (n_patches, size), rows_of, MOST_COLUMNS, context)?;
        let share = |patch: usize, j: usize| {
            spectra.get((patch, j)).map_or(NEGLIGIBLE, |x| x.max(NEGLIGIBLE))
        };
        let typical = |of: &dyn Fn(usize) -> f64| median((0..n_patches).map(of).collect());
        let is_spanned = |&j: &usize| (0..n_patches).any(|patch| share(patch, j) > NEGLIGIBLE);
        let axes = || (0..).take_while(is_spanned);
        let gap = |j: usize| libm::log(typical(&|patch| share(patch, j) / share(patch, j + 1)));
        Ok(Self {
            rank: space.n_rows(),
            size,
            log_variance: median(log_variances),
            shares: axes().map(|j| typical(&|patch| share(patch, j))).collect(),
            gaps: axes().map(gap).collect(),
        })
    }

    /// The log of the share of the variance along the `j`-th axis, from 1.
    pub fn log_share(&self, j: usize) -> f64 {
        libm::log(self.shares.get(j - 1).copied().unwrap_or(NEGLIGIBLE))
    }

    /// The share of the variance that the first `j` axes leave.
    pub fn left_by(&self, j: usize) -> f64 {
        self.shares.iter().skip(j).sum()
    }

    /// The participation ratio: how many equal axes would spread the variance as evenly.
    pub fn participation(&self) -> f64 {
        (self.left_by(0).powi(2) / self.shares.iter().map(|x| x * x).sum::<f64>()).max(1.0)
    }
}

fn around(layer: &Layer, rank: usize, most_rows: usize, context: &Context) -> Result<Level> {
    let (Layer { space, found }, size) = (layer, rank.min(most_rows));
    // Large patches vary little and cost much.
    let n_patches = (2048 / size).next_multiple_of(8).clamp(8, 32);
    let anchors = evenly(&Vec::from_iter(0..found.queries.len()), n_patches)?;
    let rows_of = |patch: usize, rows: &mut [usize]| {
        let neighbors = found.nearest.list(anchors[patch]).1;
        (1..).zip(rows).for_each(|(i, row)| *row = neighbors[i * rank / size - 1]);
    };
    Level::of(space, (anchors.len(), size), &rows_of, context)
}

/// Samples of the table without its rim, where one wild row could claim an axis.
fn of_table(search: &Search, most_rows: usize, context: &Context) -> Result<Level> {
    let (space, inner) = (&search.near.space, &search.pool[..search.pool.len() * 97 / 100]);
    let size = inner.len().min(most_rows);
    // Large samples cost much, and those that share most of their rows say the same.
    let is_large = size.min(space.n_columns()) > EigenBatch::LARGEST_TOGETHER;
    let samples = if is_large { (2 * inner.len() / size).min(8) } else { 8 };
    let rows_of = |patch: usize, rows: &mut [usize]| {
        let place = |i: usize| (i * samples + patch) * inner.len() / (size * samples);
        (0..).zip(rows).for_each(|(i, row)| *row = inner[place(i)]);
    };
    Level::of(space, (samples, size), &rows_of, context)
}

/// Between random directions in `d` dimensions the cosine has variance `1 / d`. The pull that all
/// neighbours share, towards the middle of the data, is taken out first.
fn angle_dimension(Layer { space, found }: &Layer, context: &Context) -> Result<f64> {
    let (mut patch, mut length, mut variance) = (Patch::new(space, MOST_COLUMNS)?, 0.0, 0.0);
    for (own, _, neighbors) in found.some() {
        context.check()?;
        patch.multiply_rows(own, &neighbors[..PATCH_RANK], context)?;
        let moments = cosine_moments(&patch);
        (length, variance) = (length + moments.0, variance + moments.1);
    }
    Ok((length / variance.max(f64::MIN_POSITIVE)).max(1.0))
}

/// For the directions to the rows of a patch, less their mean: unbiased estimates of the squared
/// trace of their covariance, and of the trace of its square.
fn cosine_moments(patch: &Patch) -> (f64, f64) {
    let inverses: [f64; PATCH_RANK] =
        std::array::from_fn(|i| patch.line(i)[i].max(1e-300).sqrt().recip());
    let (mut sums, mut squares) = ([0.0; PATCH_RANK], [0.0; PATCH_RANK]);
    for i in 0..PATCH_RANK {
        let mut own = 0.0;
        for (j, product) in patch.line(i)[..i].iter().enumerate() {
            let cosine = (product * inverses[i] * inverses[j]).clamp(-1.0, 1.0);
            (own, sums[j], squares[j]) =
                (own + cosine, sums[j] + cosine, squares[j] + cosine * cosine);
        }
        sums[i] = own;
    }
    let (k, total) = (PATCH_RANK as f64, sums.iter().sum::<f64>());
    let squares = 2.0 * squares.iter().sum::<f64>()
        - 2.0 * sums.iter().map(|sum| sum * sum).sum::<f64>() / (k - 2.0)
        + total * total / ((k - 1.0) * (k - 2.0));
    ((1.0 - total / (k * (k - 1.0))).powi(2), squares / (k * (k - 3.0)))
}
