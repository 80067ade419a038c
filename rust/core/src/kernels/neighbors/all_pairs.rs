//! Measuring every pair of a short, wide table once. Searches, counts and patches then look them up.

use fearless_simd::Simd;

use super::leaf::{self, LEAF, Lanes, Norm, TOGETHER, add_each, with_norm};
use super::pairs::{Bins, Radii};
use super::plan::{VERY_WIDE, has_strips, strided};
use super::strips;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::{prefetch, vectorized};
use crate::kernels::geometry::{BAND, PairSums, Space};
use crate::kernels::linalg::{LANES, triangle};
use crate::{Context, Result};

/// The most rows of a narrow table and of a wide one. A narrow table's sums cost more to store than
/// to measure again.
const MOST_ROWS: (usize, usize) = (1024, 2048);
/// With more rows it takes the large patches of a high dimension to pay for all pairs.
const ALWAYS_ROWS: usize = 1400;
const MOST_VALUES: usize = 1 << 23;
/// So many columns of a leaf stay in the first-level cache.
const STRIP_COLUMNS: usize = 128;

const _: () = assert!(BAND == LEAF);

/// Whether the sums and a copy of the rows are small enough to hold.
pub(super) fn fits(space: &Space) -> bool {
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    !space.metric().is_matrix()
        && !space.is_sparse()
        && n_rows <= (8 * width).clamp(MOST_ROWS.0, MOST_ROWS.1)
        && n_rows * width <= MOST_VALUES
}

/// Measures all pairs ahead of several searches and many patches, if that costs less than they would.
/// If the rows are very wide, or many and of high dimension, later distances in this space are right
/// to about five digits.
pub(crate) fn measure_ahead(space: &Space, context: &Context) -> Result<()> {
    estimate_ahead(space, context)?;
    if space.n_rows() <= ALWAYS_ROWS || !has_strips(space) {
        return measure_ahead_in_full(space, context);
    }
    if all_pairs_pay(space, context)? {
        space.keep_sums(strips::approximate(space, context)?)?;
    }
    Ok(())
}

/// Estimates all pairs ahead if the rows are very wide, which costs less than one exact search.
pub(crate) fn estimate_ahead(space: &Space, context: &Context) -> Result<()> {
    const MOST_EXACT_VALUES: usize = 1 << 21;
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    let is_large = width >= VERY_WIDE && n_rows * width > MOST_EXACT_VALUES;
    if is_large && has_strips(space) && n_rows <= strips::MOST_ROWS && space.known_sums().is_none()
    {
        space.keep_sums(strips::approximate(space, context)?)?;
    }
    Ok(())
}

/// Measures all pairs ahead if that pays, for formulas that must match their source: only the last
/// bits of a distance may change.
pub(crate) fn measure_ahead_in_full(space: &Space, context: &Context) -> Result<()> {
    if all_pairs_pay(space, context)? {
        let is_fused = space.metric().norm() == Norm::Squares;
        space.keep_sums(measure_by(space, is_fused, context)?)?;
    }
    Ok(())
}

fn all_pairs_pay(space: &Space, context: &Context) -> Result<bool> {
    const FEWEST_COLUMNS: usize = 64;
    Ok(space.n_columns() >= FEWEST_COLUMNS.max(space.n_rows() / 8)
        && fits(space)
        && space.known_sums().is_none()
        && (space.n_rows() <= ALWAYS_ROWS || !neighbors_are_distinct(space, context)?))
}

/// Whether, in a pilot sample, most rows' second neighbour is well beyond their first, as in data of
/// low dimension.
fn neighbors_are_distinct(space: &Space, context: &Context) -> Result<bool> {
    /// The median ratio of the squares in 14 dimensions.
    const RATIO: f64 = 1.1;
    let sample = strided(space, LEAF)?;
    let (sums, n_rows) = (measure(&sample, context)?, sample.n_rows());
    let is_distinct = |&row: &usize| {
        let others =
            (0..n_rows).filter(|&other| other != row).map(|other| sums.between(row, other));
        let keep_two =
            |[first, second]: [f64; 2], sum: f64| [first.min(sum), second.min(first.max(sum))];
        let [first, second] = others.fold([f64::INFINITY; 2], keep_two);
        second > RATIO * first
    };
    Ok(2 * (0..n_rows).filter(is_distinct).count() > n_rows)
}

/// The sums of all pairs. A place without a row holds NaN.
pub(super) fn measure(space: &Space, context: &Context) -> Result<PairSums> {
    measure_by(space, false, context)
}

fn measure_by(space: &Space, is_fused: bool, context: &Context) -> Result<PairSums> {
    let (n_rows, width, norm) = (space.n_rows(), space.n_columns(), space.metric().norm());
    let (mut sums, mut staged) = (PairSums::zeros(n_rows)?, Vec::new());
    let rows = buffer::collect(space.each_row(0..n_rows, &mut staged)?)?;
    let n_tiles = triangle(n_rows.div_ceil(LEAF));
    let stage = context.stage("measuring pairs", n_tiles * width.div_ceil(STRIP_COLUMNS));
    let context = context.for_work(n_tiles * LEAF * LEAF * width / 40);
    context.map(sums.bands_mut().enumerate(), |leaf, (band, sums)| {
        let (rows, sums): (_, &mut [Lanes]) =
            (&rows[band * LEAF..], bytemuck::cast_slice_mut(sums));
        for strip in blocks(width, STRIP_COLUMNS) {
            let leaf = buffer::scratch(leaf, strip.len())?;
            leaf::fill(leaf, rows.iter().take(LEAF).map(|row| &row[strip.clone()]));
            if is_fused {
                vectorized!(simd => add_strip::<_, true>(simd, Norm::Squares, rows, strip.start, leaf, sums));
            } else {
                vectorized!(simd => with_norm!(norm, norm => add_strip::<_, false>(simd, norm, rows, strip.start, leaf, sums)));
            }
            stage.advance(sums.len() / LEAF)?;
        }
        sums[rows.len()..].fill(Lanes([f64::NAN; LEAF]));
        Ok(())
    })?;
    Ok(sums)
}

/// Takes into each row's sums the columns that `leaf` holds, which start at `first`.
#[inline(always)]
fn add_strip<S: Simd, const FUSED: bool>(
    simd: S,
    norm: Norm,
    rows: &[&[f64]],
    first: usize,
    leaf: &[Lanes],
    sums: &mut [Lanes],
) {
    let groups = (0..rows.len()).step_by(TOGETHER).zip(sums.as_chunks_mut::<TOGETHER>().0);
    for (row, sums) in groups {
        for next in rows.iter().skip(row + TOGETHER).take(TOGETHER) {
            (0..leaf.len()).step_by(LANES).for_each(|at| prefetch(next, first + at));
        }
        let points = std::array::from_fn(|i| &rows[(row + i).min(rows.len() - 1)][first..]);
        add_each::<S, FUSED>(simd, norm, points, leaf, sums);
    }
}

/// Ordered pairs of one of the `chosen` rows, or of any, and any row.
pub(super) fn count(
    space: &Space,
    chosen: Option<&[usize]>,
    radii: &Radii,
    context: &Context,
) -> Result<Bins> {
    if let Some(known) = space.known_sums() {
        return count_known(&|a, b| known.between(a, b), space.n_rows(), chosen, radii, context);
    }
    let sums = measure(space, context)?;
    let bins = count_known(&|a, b| sums.between(a, b), space.n_rows(), chosen, radii, context)?;
    space.keep_sums(sums)?;
    Ok(bins)
}

pub(super) fn count_known(
    sum: &impl Fn(usize, usize) -> f64,
    n_rows: usize,
    chosen: Option<&[usize]>,
    radii: &Radii,
    context: &Context,
) -> Result<Bins> {
    let (mut bins, limit) = (radii.bins()?, radii.sums[radii.sums.len() - 1]);
    for i in 0..chosen.map_or(n_rows, <[usize]>::len) {
        context.check()?;
        let (row, end, weight) = chosen.map_or((i, i, 2), |chosen| (chosen[i], n_rows, 1));
        bins.0[0] += u64::from(chosen.is_none());
        for sum in (0..end).map(|other| sum(row, other)).filter(|&sum| sum <= limit) {
            bins.0[radii.bin_of(sum)] += weight;
        }
    }
    Ok(bins)
}
