//! Choosing a method. Whether a tree pays depends on the data's own dimension rather than on its
//! width, so where it is in doubt a small tree is tried on a sample. Costs are rough nanoseconds.

use super::leaf::LEAF;
use super::pairs::Radii;
use super::queries::Demand;
use super::scan::{QUERIES_PER_PASS, is_joined, span_rows};
use super::tree::Tree;
use super::{strips, tiles};
use crate::base::buffer;
use crate::kernels::geometry::{Norm, Space};
use crate::{Context, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Scan,
    Tree,
    Tiles,
    Postings,
    Strips,
}

/// Up to this width a tree visits few leaves on any data.
pub(super) const ALWAYS_TREE_WIDTH: usize = 4;
/// From this width a search of a small tree may visit every leaf.
const WIDTH_OF_FULL_VISITS: f64 = 12.0;
/// From this width a tile takes longer than finding the bin of a sum.
const WIDE: usize = 256;
/// From this width the strips' estimates can stand for distances, and from half of it they count
/// pairs sooner than tiles, whose slack leaves many in doubt.
pub(super) const VERY_WIDE: usize = 2048;
/// The least size of a trial.
const FEWEST_TRIED: usize = 1024;
/// About what the last-level cache holds.
const CACHED_VALUES: f64 = (1 << 22) as f64;
/// A table with more values than this is not copied into a tree for the sake of a few queries.
pub(super) const LARGE_TABLE: usize = 1 << 24;

fn has_products(space: &Space) -> bool {
    space.metric().norm() == Norm::Squares
}

/// A sparse table cannot be read a strip at a time.
pub(super) fn has_strips(space: &Space) -> bool {
    has_products(space) && !space.points().is_sparse()
}

pub(super) fn tile_pair_cost(width: f64) -> f64 {
    0.05 + 0.0045 * width
}

fn exact_pair_cost(width: f64) -> f64 {
    0.05 + 0.03 * width
}

fn recheck_cost(width: f64) -> f64 {
    40.0 + 0.45 * width
}

/// `size` rows, evenly spaced.
pub(super) fn strided<'a>(space: &Space<'a>, size: usize) -> Result<Space<'a>> {
    let (n_rows, size) = (space.n_rows() as u64, size.min(space.n_rows()) as u64);
    Ok(space.select_rows(buffer::collect((0..size).map(|i| (i * n_rows / size) as usize))?))
}

/// A sample to try a tree on.
fn trial_rows<'a>(space: &Space<'a>, fewest: usize) -> Result<Space<'a>> {
    strided(space, (space.n_rows() / 16).min(LARGE_TABLE / 4 / space.n_columns()).max(fewest))
}

fn scan_cost(space: &Space, demand: Demand) -> f64 {
    let (n_rows, width, k) = (space.n_rows() as f64, space.n_columns() as f64, demand.k as f64);
    let queries = demand.n_queries.map_or(n_rows, |count| count as f64);
    if is_joined(space, demand) {
        return n_rows * (width + n_rows * (0.2 + 0.4 * exact_pair_cost(width)) + 60.0 + 7.0 * k);
    }
    let spans = (n_rows / span_rows(space.n_columns()) as f64).ceil();
    let passes = if spans > 1.0 { (queries / QUERIES_PER_PASS as f64).ceil() } else { 1.0 };
    // Rows come in no order, so each list is overtaken about k ln(spans) times.
    let listing = 60.0 * spans + k * (7.0 + 20.0 * spans.ln());
    n_rows * (0.5 * width * passes + queries * (0.03 + exact_pair_cost(width))) + queries * listing
}

fn tiles_cost(space: &Space, demand: Demand) -> f64 {
    if !has_products(space) {
        return f64::INFINITY;
    }
    let (n_rows, width, k) = (space.n_rows() as f64, space.n_columns() as f64, demand.k as f64);
    let queries = demand.n_queries.map_or(n_rows, |count| count as f64);
    let (share, listing) = match tiles::is_short(space, demand) {
        true => (1.0, 30.0),
        false => (demand.n_queries.map_or(0.5, |_| 1.0), 15.0 + 12.0 * (n_rows / k).ln()),
    };
    // The slack grows with the width, and holds more candidates.
    let rechecked = (k * (width / 6000.0).exp()).min(n_rows);
    300.0 * width
        + (10.0 + width) * (n_rows + queries)
        + n_rows * queries * share * tile_pair_cost(width)
        + queries * rechecked * (listing + 0.15 * width)
}

fn strips_cost(space: &Space, demand: Demand) -> f64 {
    let (n_rows, width, k) = (space.n_rows() as f64, space.n_columns() as f64, demand.k as f64);
    let queries = demand.n_queries.map_or(n_rows, |count| count as f64);
    let (products, read) = match strips::is_symmetric(space, demand) {
        true => (n_rows * n_rows / 2.0, n_rows),
        false => (n_rows * queries, n_rows + queries),
    };
    let measured = queries * (1.2 * k + 1.0).min(n_rows);
    width * (20.0 + 0.5 * read + 0.3 * read.min(measured) + 0.005 * products + 0.08 * measured)
        + 7.0 * n_rows * queries
        + 80.0 * measured
}

/// The method for a single search.
pub(super) fn for_search(space: &Space, demand: Demand, context: &Context) -> Result<Method> {
    let is_wide = has_strips(space) && space.n_columns() >= WIDE;
    if is_wide
        && strips_cost(space, demand) < scan_cost(space, demand).min(tiles_cost(space, demand))
    {
        return Ok(Method::Strips);
    }
    for_index(space, demand, context)
}

/// The method for rows that are prepared once for many searches. Strips prepare nothing that lasts.
pub(super) fn for_index(space: &Space, demand: Demand, context: &Context) -> Result<Method> {
    if space.metric().is_matrix() {
        return Ok(Method::Scan);
    }
    if space.is_sparse() {
        return Ok(Method::Postings);
    }
    let Demand { n_queries, k, .. } = demand;
    let (n_rows, width) = (space.n_rows() as f64, space.n_columns() as f64);
    let queries = n_queries.map_or(n_rows, |count| count as f64);
    let (scan, mut tiles) = (scan_cost(space, demand), tiles_cost(space, demand));
    let flat = |tiles: f64| if tiles < scan { Method::Tiles } else { Method::Scan };

    // The two copies of a long table are fresh memory, and are read out of order.
    let copying = width * if n_rows * width > CACHED_VALUES { 12.0 } else { 4.0 };
    let build = (n_rows + n_queries.map_or(0.0, |_| queries)) * (3.5 * n_rows.log2() + copying);
    let leaf = 20.0 + width * if width > 32.0 { 4.0 } else { 2.0 };
    let tree_cost = |visited: f64| build + queries * (visited * leaf + k as f64 * 9.0);
    let must_stream = n_rows * width > LARGE_TABLE as f64 && 16.0 * queries < n_rows;
    let is_narrow = space.n_columns() <= ALWAYS_TREE_WIDTH;
    if scan.min(tiles) < tree_cost(1.3 * width.min(4.0)) || must_stream && !is_narrow {
        return Ok(flat(tiles));
    }
    if is_narrow {
        return Ok(Method::Tree);
    }
    if space.n_rows() < 2 * FEWEST_TRIED {
        // Too small for a trial, so the rows are taken to fill their columns.
        let visited = n_rows / LEAF as f64 * (width / WIDTH_OF_FULL_VISITS).min(1.0);
        return Ok(if tree_cost(visited) < scan.min(tiles) { Method::Tree } else { flat(tiles) });
    }

    let sample = trial_rows(space, FEWEST_TRIED)?;
    let trial = Tree::new(&sample, context)?;
    let probes = trial.probe(k)?;
    let mean = |count: usize| count as f64 / probes.len() as f64;
    let visited = mean(probes.iter().map(|probe| probe.0).sum());
    // In a full tree a search visits more leaves, the more so the larger its share of this one.
    let growth = (visited.ln() / (trial.n_leaves() as f64).ln()).powi(2);
    let visited = visited * (n_rows / sample.n_rows() as f64).powf(growth);
    let tree = tree_cost(visited);
    if tiles < tree {
        // Tight clusters far apart fall within the slack, and are rechecked whole.
        let resolution = tiles::resolution(space, context)?;
        let blurred = mean(probes.iter().filter(|probe| probe.1 < 10.0 * resolution).count());
        tiles += blurred * queries * visited * LEAF as f64 * recheck_cost(width);
    }
    Ok(if tree < scan.min(tiles) { Method::Tree } else { flat(tiles) })
}

/// The method that counts all pairs of the rows.
pub(super) fn for_pairs(space: &Space, radii: &Radii, context: &Context) -> Result<Method> {
    let method = for_pairs_of_rows(space);
    let (n_rows, width) = (space.n_rows() as f64, space.n_columns() as f64);
    if method == Method::Tiles
        && has_strips(space)
        && space.n_columns() >= VERY_WIDE / 2
        && space.n_rows() <= strips::MOST_ROWS
    {
        return Ok(Method::Strips);
    }
    if method != Method::Tiles || space.n_rows() < 2 * FEWEST_TRIED {
        return Ok(method);
    }
    let sample = trial_rows(space, FEWEST_TRIED / 2)?;
    let (bins, measured) = Tree::new(&sample, context)?.count(None, radii, context)?;
    let within =
        bins.0[..radii.sums.len()].iter().sum::<u64>() as f64 / (sample.n_rows() as f64).powi(2);
    // Leaves of the full tree are smaller, so fewer of them are in reach.
    let measured = measured.min(1.0).powf(1.5).max(within);
    let tree = measured * (exact_pair_cost(width) + 0.2) + (140.0 + 12.0 * width) / n_rows;
    Ok(if tree < tile_pair_cost(width) + within { Method::Tree } else { Method::Tiles })
}

/// The method that counts the pairs between a few rows and all.
pub(super) fn for_pairs_of_rows(space: &Space) -> Method {
    match space.metric() {
        metric if metric.is_matrix() => Method::Scan,
        _ if space.is_sparse() => Method::Postings,
        _ if space.n_columns() >= WIDE && space.known_sums().is_some() => Method::Scan,
        _ if has_products(space) && space.n_columns() > ALWAYS_TREE_WIDTH => Method::Tiles,
        _ => Method::Tree,
    }
}
