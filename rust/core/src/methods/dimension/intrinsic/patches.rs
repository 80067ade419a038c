//! The shape of neighbourhoods: gaps between their principal variances, and angles within them.

use ndarray::{Array1, Array2, Axis, s};

use super::PATCH_RANK;
use super::profile::PATCH_OCTAVES;
use super::search::{Neighborhoods, Search, THINNING, evenly};
use crate::base::buffer;
use crate::base::random::mix;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::linalg::{set_product, symmetric_eigenvalues};
use crate::{Context, Result};

/// A direction with less than this share of a patch's variance is not spanned at all.
const NEGLIGIBLE: f64 = 1e-9;
/// A patch is round if the logs of its variances are no further apart than this.
const ROUND: f64 = 1.2;
/// Wider rows are folded to this many columns with random signs, which keeps their inner products.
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
            let last = skipped + found.nearest.k().ilog2() as usize;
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
    found: &Neighborhoods,
    rank: usize,
    size: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    // Large patches vary little and cost much.
    let n_patches = (4096 / size).min(32);
    let anchors = evenly(&Vec::from_iter(0..found.rows.len()), n_patches, 0)?;
    let context = context.for_work(n_patches * size * found.space.n_columns().saturating_mul(8));
    let spectra = context.map(anchors.iter(), |(), &anchor| {
        let list = found.nearest.indices.row(anchor);
        let rows: Vec<usize> = (1..=size).map(|i| list[i * rank / size - 1]).collect();
        log_variances(&found.space, &rows, &context)
    })?;
    let median_gap = |j: usize| {
        let log = |spectrum: &Vec<f64>, j| spectrum.get(j).copied().unwrap_or(NEGLIGIBLE.ln());
        let mut gaps: Vec<f64> =
            spectra.iter().map(|each| log(each, j) - log(each, j + 1)).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        (gaps[(gaps.len() - 1) / 2] + gaps[gaps.len() / 2]) / 2.0
    };
    Ok((0..spectra.iter().map(Vec::len).max().unwrap_or(0)).map(median_gap).collect())
}

/// The logs of the shares of variance along the directions that `rows` span, largest first.
fn log_variances(space: &Space, rows: &[usize], context: &Context) -> Result<Vec<f64>> {
    let moments = if space.metric() == Metric::Precomputed {
        products_from_distances(space, rows)?
    } else {
        let patch = centred(space, rows, context)?;
        products(if patch.ncols() < patch.nrows() { patch.reversed_axes() } else { patch })?
    };
    let total = moments.diag().sum();
    if total <= 0.0 {
        return Ok(Vec::new());
    }
    let shares = symmetric_eigenvalues((moments / total).view())?;
    Ok(shares.into_iter().take_while(|&share| share > NEGLIGIBLE).map(libm::log).collect())
}

/// The rows' coordinates about their mean, scaled to at most 1.
fn centred(space: &Space, rows: &[usize], context: &Context) -> Result<Array2<f64>> {
    let width = space.n_columns().min(MOST_COLUMNS);
    let mut patch = buffer::matrix::<f64>(rows.len(), width)?;
    let mut wide = buffer::zeros(if width < space.n_columns() { space.n_columns() } else { 0 })?;
    for (&row, out) in rows.iter().zip(patch.as_slice_mut().unwrap_or_default().chunks_mut(width)) {
        if wide.is_empty() {
            space.read_row(row, out);
            continue;
        }
        context.check()?;
        space.read_row(row, &mut wide);
        for (j, x) in wide.iter().enumerate() {
            out[j % MOST_COLUMNS] += if mix(j as u64) & 1 == 0 { *x } else { -x };
        }
    }
    patch -= &(patch.sum_axis(Axis(0)) / rows.len() as f64);
    let largest =
        patch.fold(f64::MIN_POSITIVE, |most, x| if x.abs() > most { x.abs() } else { most });
    Ok(patch * (1.0 / largest))
}

fn products(rows: Array2<f64>) -> Result<Array2<f64>> {
    let mut products = buffer::matrix(rows.nrows(), rows.nrows())?;
    set_product(products.view_mut(), rows.view(), rows.t())?;
    Ok(products)
}

/// The inner products about the mean that classical scaling gives.
fn products_from_distances(space: &Space, rows: &[usize]) -> Result<Array2<f64>> {
    let mut table = buffer::matrix::<f64>(rows.len(), rows.len())?;
    table.indexed_iter_mut().for_each(|((i, j), x)| *x = space.points().value(rows[i], rows[j]));
    let largest = table.fold(f64::MIN_POSITIVE, |most, &x| most.max(x));
    table.mapv_inplace(|distance| -0.5 * (distance / largest).powi(2));
    for axis in [Axis(0), Axis(1)] {
        table -= &(table.sum_axis(axis) / rows.len() as f64).insert_axis(axis);
    }
    Ok(table)
}

/// Between random directions in `d` dimensions the cosine has variance `1 / d`. The pull that all
/// neighbours share, towards the middle of the data, is taken out first.
fn angle_dimension(found: &Neighborhoods, context: &Context) -> Result<f64> {
    let context = context.for_work(found.rows.len() * PATCH_RANK * 8 * found.space.n_columns());
    let moments = context.map(found.rows.iter().enumerate(), |(), (anchor, &own)| {
        let mut rows = found.nearest.indices.slice(s![anchor, ..PATCH_RANK]).to_vec();
        rows.push(own);
        let about_mean = match found.space.metric() {
            Metric::Precomputed => products_from_distances(&found.space, &rows)?,
            _ => products(centred(&found.space, &rows, &context)?)?,
        };
        Ok(cosine_moments(&about_mean))
    })?;
    let (length, variance) = moments.iter().fold((0.0, 0.0), |sum, x| (sum.0 + x.0, sum.1 + x.1));
    Ok((length / variance.max(f64::MIN_POSITIVE)).clamp(1.0, found.space.n_rows() as f64))
}

/// For the directions from the last point to the others, less their mean: unbiased estimates of
/// the squared trace of their covariance, and of the trace of its square.
fn cosine_moments(products: &Array2<f64>) -> (f64, f64) {
    let last = products.nrows() - 1;
    let from_last = |i: usize, j: usize| {
        products[[i, j]] - products[[i, last]] - products[[j, last]] + products[[last, last]]
    };
    let lengths = Array1::from_shape_fn(last, |i| from_last(i, i).max(1e-30).sqrt());
    let cosines = Array2::from_shape_fn((last, last), |(i, j)| {
        if i == j { 0.0 } else { (from_last(i, j) / (lengths[i] * lengths[j])).clamp(-1.0, 1.0) }
    });
    let (k, sums) = (last as f64, cosines.sum_axis(Axis(0)));
    let total = sums.sum();
    let squares = cosines.fold(0.0, |sum, x| sum + x * x) - 2.0 * sums.dot(&sums) / (k - 2.0)
        + total * total / ((k - 1.0) * (k - 2.0));
    ((1.0 - total / (k * (k - 1.0))).powi(2), squares / (k * (k - 3.0)))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::base::points::Points;

    #[test]
    fn coordinates_and_distances_give_the_variances_of_a_cross() {
        let x = array![[2.0, 0.0, 7.0], [-2.0, 0.0, 7.0], [0.0, 1.0, 7.0], [0.0, -1.0, 7.0f64]];
        let apart = |(i, j)| (&x.row(i) - &x.row(j)).pow2().sum().sqrt();
        let distances = Array2::from_shape_fn((4, 4), apart);
        for (table, metric) in [(&x, Metric::Euclidean), (&distances, Metric::Precomputed)] {
            let space = Space::of_coordinates(Points::new(table), metric);
            let logs = log_variances(&space, &[0, 1, 2, 3], &Context::new()).unwrap();
            let shares: Vec<f64> = logs.iter().map(|log| (log.exp() * 1e6).round()).collect();
            assert_eq!(shares, [800_000.0, 200_000.0]);
        }
    }
}
