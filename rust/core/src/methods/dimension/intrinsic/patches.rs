//! The shape of neighbourhoods: gaps between their principal variances, and angles within them.

use super::PATCH_RANK;
use super::profile::PATCH_OCTAVES;
use super::search::{Layer, Search, THINNING, evenly};
use crate::base::buffer;
use crate::kernels::geometry::{Patch, patch_spectra};
use crate::kernels::rows::{sort_floats, sorting_room};
use crate::{Context, Result};

/// A direction with less than this share of a patch's variance is not spanned at all.
const NEGLIGIBLE: f64 = 1e-9;
/// A patch is round if the logs of its variances are no further apart than this.
const ROUND: f64 = 1.2;
/// Wider rows are folded to this many columns.
const MOST_COLUMNS: usize = 2048;

/// The patches of one size.
pub(super) struct Level {
    /// Each patch reaches to the neighbour of rank `2^octaves`.
    pub octaves: usize,
    /// The rows in a patch, at even steps in rank.
    pub size: usize,
    /// `gaps[j - 1]` is the median log of the `j`-th principal variance over the next. It ends with
    /// the last direction that any patch spans.
    pub gaps: Vec<f64>,
}

pub(super) struct Patches {
    /// From small to large, each with twice the rank of the one before.
    pub levels: Vec<Level>,
    /// The dimension in which the angles between neighbours would vary as much as they do.
    /// Unlike a count it is not lowered by edges, but curvature raises it more.
    pub angle_dimension: f64,
}

impl Patches {
    /// `count` is a first guess at the dimension: more dimensions need more rows in a patch.
    pub fn of(search: &Search, count: f64, context: &Context) -> Result<Self> {
        let most_rows = match count {
            ..6.0 => 128,
            ..12.0 => 256,
            _ => 512,
        };
        let mut wanted = Vec::new();
        for (layer, found) in search.far.iter().enumerate() {
            let skipped = layer * THINNING.ilog2() as usize;
            let first = PATCH_OCTAVES + wanted.len();
            let last = skipped + found.found.k().ilog2() as usize;
            wanted.extend((first..=last).map(|octaves| (found, octaves, 1 << (octaves - skipped))));
        }
        let stage = context.stage("examining neighbourhoods", wanted.len());
        let mut levels = Vec::new();
        for (found, octaves, rank) in wanted {
            let size = most_rows.min(rank);
            levels.push(Level { octaves, size, gaps: median_gaps(found, rank, size, context)? });
            stage.advance(1)?;
        }
        Ok(Self { levels, angle_dimension: angle_dimension(&search.far[0], context)? })
    }

    /// The most directions that a patch spans, if more rows would not have shown more.
    pub fn span(&self) -> Option<usize> {
        let span = self.levels.iter().map(|level| level.gaps.len()).max()?;
        self.levels.iter().any(|level| span + 1 < level.size).then_some(span)
    }

    /// That span, if the largest patches are about equally wide in all of its directions.
    pub fn round_span(&self) -> Option<usize> {
        let (span, level) = (self.span()?, self.levels.iter().max_by_key(|level| level.size)?);
        // Sampling alone spreads the variances this far, by the Marchenko-Pastur law.
        let by_chance = 4.0 * (span as f64 / level.size as f64).sqrt().atanh();
        let spread: f64 = level.gaps.iter().take(span.saturating_sub(1)).sum();
        (spread - by_chance < ROUND).then_some(span)
    }
}

fn median_gaps(
    Layer { space, found }: &Layer,
    rank: usize,
    size: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    // Large patches vary little and cost much, and those of a short table overlap.
    let n_patches = (4096.min(3 * space.n_rows()) / size).next_multiple_of(8).clamp(8, 32);
    let anchors = evenly(&Vec::from_iter(0..found.queries.len()), n_patches, 0)?;
    let rows_of = |patch: usize, rows: &mut [usize]| {
        let steps = found.nearest.list(anchors[patch]).1.chunks_exact(rank / size);
        rows.iter_mut().zip(steps).for_each(|(row, step)| *row = step[step.len() - 1]);
    };
    let spectra = patch_spectra(space, (anchors.len(), size), &rows_of, MOST_COLUMNS, context)?;
    let share =
        |patch: usize, j: usize| spectra.get((patch, j)).map_or(NEGLIGIBLE, |x| x.max(NEGLIGIBLE));
    let is_spanned = |&j: &usize| (0..anchors.len()).any(|patch| share(patch, j) > NEGLIGIBLE);
    let (mut ratios, mut room) =
        (vec![0.0; anchors.len()], buffer::zeros(sorting_room(anchors.len()))?);
    let median_gap = |j: usize| {
        (0..)
            .zip(&mut ratios)
            .for_each(|(patch, ratio)| *ratio = share(patch, j) / share(patch, j + 1));
        sort_floats(&mut ratios, &mut room);
        libm::log(ratios[(ratios.len() - 1) / 2] * ratios[ratios.len() / 2]) / 2.0
    };
    Ok((0..).take_while(is_spanned).map(median_gap).collect())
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
    Ok((length / variance.max(f64::MIN_POSITIVE)).clamp(1.0, space.n_rows() as f64))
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
