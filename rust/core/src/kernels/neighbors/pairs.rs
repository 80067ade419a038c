//! The number of pairs within each of many radii, in one pass.
//!
//! Every method counts ordered pairs, a row with itself included. Those and the pairs inside the
//! Theiler window are few, and are taken off afterwards.

use super::plan::{self, Method};
use super::postings::Postings;
use super::tree::Tree;
use super::{all_pairs, strips, tiles, window};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// Bins are numbered in 16 bits.
pub(crate) const MAX_RADII: usize = 65_000;

/// Values in each tree that a few queries are counted against.
const TREE_VALUES: usize = 1 << 22;

/// Counts of different sets of pairs add up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PairCounts {
    /// For each radius, the pairs at that distance or less.
    pub within: Vec<u64>,
    /// The pairs at any distance.
    pub total: u64,
}

/// Ascending radii.
pub(super) struct Radii<'r> {
    pub distances: &'r [f64],
    /// The largest sum within each.
    pub sums: Vec<f64>,
}

/// Pairs by the first radius that holds them. A last bin, which is never read, takes others.
pub(super) struct Bins(pub Vec<u64>);

impl<'r> Radii<'r> {
    fn new(distances: &'r [f64], space: &Space) -> Result<Self> {
        let norm = space.metric().norm();
        let sums = distances.iter().map(|&radius| {
            largest_where(norm.sum_below(radius), |sum| norm.distance(sum) <= radius)
        });
        Ok(Self { distances, sums: buffer::collect(sums)? })
    }

    pub fn bins(&self) -> Result<Bins> {
        buffer::zeros(self.sums.len() + 1).map(Bins)
    }

    #[inline(always)]
    pub fn bin_of(&self, sum: f64) -> usize {
        self.sums.partition_point(|&limit| limit < sum)
    }
}

impl Bins {
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let add = |mut total: Self, part: Self| {
            total.0.iter_mut().zip(part.0).for_each(|(total, count)| *total += count);
            total
        };
        parts.into_iter().reduce(add).unwrap_or(Self(Vec::new()))
    }
}

/// The largest finite number that passes a test which holds from 0 up to some point near `guess`.
pub(crate) fn largest_where(guess: f64, holds: impl Fn(f64) -> bool) -> f64 {
    const NEAR: u64 = 4;
    let (guess, end) = (guess.clamp(0.0, f64::MAX).abs().to_bits(), f64::INFINITY.to_bits());
    let holds = |bits: u64| holds(f64::from_bits(bits));
    let mut low = Some(guess.saturating_sub(NEAR)).filter(|&low| holds(low)).unwrap_or(0);
    let mut high = Some(guess + NEAR).filter(|&high| high < end && !holds(high)).unwrap_or(end);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    f64::from_bits(low)
}

/// Unordered pairs of different rows. `radii` ascend, and number from 1 to [`MAX_RADII`].
///
/// Rows whose places in the caller's table differ by at most `theiler` do not pair; if it is not 0,
/// the space's rows must be in the table's order.
pub(crate) fn count_pairs(
    space: &Space,
    radii: &[f64],
    theiler: usize,
    context: &Context,
) -> Result<PairCounts> {
    let method = plan::for_pairs(space, &Radii::new(radii, space)?, context)?;
    count_by(method, space, None, radii, theiler, context)
}

/// Counts the ordered pairs of one of the `chosen` rows and any other row. See [`count_pairs`].
pub(crate) fn count_pairs_of_rows(
    space: &Space,
    chosen: &[usize],
    radii: &[f64],
    theiler: usize,
    context: &Context,
) -> Result<PairCounts> {
    count_by(plan::for_pairs_of_rows(space), space, Some(chosen), radii, theiler, context)
}

pub(super) fn count_by(
    method: Method,
    space: &Space,
    chosen: Option<&[usize]>,
    radii: &[f64],
    theiler: usize,
    context: &Context,
) -> Result<PairCounts> {
    let radii = Radii::new(radii, space)?;
    let queries = chosen.map(|chosen| buffer::collect(chosen.iter().copied())).transpose()?;
    let queries = queries.map(|rows| space.as_queries(rows));
    let all = match (method, &queries) {
        (Method::Scan, _) if space.metric().is_matrix() => {
            window::count_matrix(space, chosen, usize::MAX, &radii, context)?.0
        }
        (Method::Scan, _) => all_pairs::count(space, chosen, &radii, context)?,
        (Method::Postings, _) => {
            let queries = queries.as_ref().unwrap_or(space);
            Postings::new(space, context)?.count(space, queries, &radii, context)?
        }
        (Method::Strips, None) => strips::count(space, &radii, context)?,
        (Method::Tiles | Method::Strips, _) => {
            tiles::count(space, queries.as_ref(), &radii, context)?
        }
        (Method::Tree, None) => Tree::new(space, context)?.count(None, &radii, context)?.0,
        (Method::Tree, Some(queries)) => count_in_trees(space, queries, &radii, context)?,
    };
    let (left_out, n_left_out) = window::count(space, chosen, theiler, &radii, context)?;
    let times_counted = if chosen.is_some() { 1 } else { 2 };
    let mut running = 0;
    let within = all.0.iter().zip(&left_out.0).take(radii.sums.len()).map(|(all, left_out)| {
        running += all - left_out;
        running / times_counted
    });
    let ordered = space.n_rows() as u64 * chosen.map_or(space.n_rows(), <[usize]>::len) as u64;
    Ok(PairCounts {
        within: buffer::collect(within)?,
        total: (ordered - n_left_out) / times_counted,
    })
}

/// A tree for a part of the rows at a time, so that the table is never copied whole.
fn count_in_trees(
    space: &Space,
    queries: &Space,
    radii: &Radii,
    context: &Context,
) -> Result<Bins> {
    let (asking, mut bins) = (Tree::new(queries, context)?, radii.bins()?);
    let stage = context.stage("counting pairs", space.n_rows());
    for rows in blocks(space.n_rows(), (TREE_VALUES / space.n_columns()).max(32)) {
        let part = Tree::new(&space.select_rows(buffer::collect(rows.clone())?), context)?;
        bins = Bins::sum([bins, part.count(Some(&asking), radii, context)?.0]);
        stage.advance(rows.len())?;
    }
    Ok(bins)
}
