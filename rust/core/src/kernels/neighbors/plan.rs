//! Choosing a method. Whether a tree pays depends on the data's own dimension rather than on its
//! width, so where it is in doubt a small tree is tried on a sample. Costs are rough nanoseconds.

use super::pairs::Radii;
use super::tree::Tree;
use crate::base::buffer;
use crate::kernels::geometry::{Metric, Space};
use crate::{Context, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Scan,
    Tree,
    Tiles,
}

/// Up to this width a tree beats all pairs on any data.
const ALWAYS_TREE_WIDTH: usize = 4;
/// Fewer rows than this are not worth a trial.
const FEWEST_TRIED: usize = 1024;

fn has_products(space: &Space) -> bool {
    matches!(space.metric(), Metric::Euclidean | Metric::Cosine)
}

fn tile_pair_cost(width: f64) -> f64 {
    0.05 + 0.0045 * width
}

fn exact_pair_cost(width: f64) -> f64 {
    0.05 + 0.03 * width
}

/// `size` rows, evenly spaced.
pub(super) fn strided<'a>(space: &Space<'a>, size: usize) -> Result<Space<'a>> {
    let (n_rows, size) = (space.n_rows() as u64, size.min(space.n_rows()) as u64);
    Ok(space.select_rows(buffer::collect((0..size).map(|i| (i * n_rows / size) as usize))?))
}

/// `n_queries` is `None` when every row is a query.
pub(super) fn for_search(
    space: &Space,
    n_queries: Option<usize>,
    k: usize,
    context: &Context,
) -> Result<Method> {
    if space.metric() == Metric::Precomputed {
        return Ok(Method::Scan);
    }
    let (n_rows, width) = (space.n_rows() as f64, space.n_columns() as f64);
    let queries = n_queries.map_or(n_rows, |count| count as f64);
    let scan = n_rows * (width + queries * exact_pair_cost(width)) + queries * k as f64 * 60.0;
    let pairs = n_rows * n_queries.map_or(n_rows / 2.0, |count| count as f64);
    let tiles = 3e3 * width
        + 2.0 * width * (n_rows + queries)
        + pairs * tile_pair_cost(width)
        + queries * k as f64 * (120.0 + 0.6 * width);
    let (all_pairs, cost) = if has_products(space) && tiles < scan {
        (Method::Tiles, tiles)
    } else {
        (Method::Scan, scan)
    };
    let build = (n_rows + n_queries.map_or(0.0, |_| queries)) * (70.0 + 6.0 * width);
    if cost < 1.5 * build {
        return Ok(all_pairs);
    }
    if space.n_columns() <= ALWAYS_TREE_WIDTH {
        return Ok(Method::Tree);
    }
    if space.n_rows() < FEWEST_TRIED {
        return Ok(all_pairs);
    }
    let sample = strided(space, (space.n_rows() / 16).max(FEWEST_TRIED))?;
    let trial = Tree::new(&sample, context)?;
    let visited = trial.leaves_per_query(k)?;
    // In a full tree a search visits more leaves, the more so the larger its share of this one.
    let growth = (visited.ln() / (trial.n_leaves() as f64).ln()).powi(2);
    let visited = visited * (n_rows / sample.n_rows() as f64).powf(growth);
    let leaf = 20.0 + width * if width > 32.0 { 4.0 } else { 2.0 };
    let tree = build + queries * (visited * leaf + k as f64 * 20.0);
    Ok(if tree < cost { Method::Tree } else { all_pairs })
}

/// For all pairs of the rows.
pub(super) fn for_pairs(space: &Space, radii: &Radii, context: &Context) -> Result<Method> {
    let all_pairs = for_pairs_of_rows(space);
    if all_pairs != Method::Tiles || space.n_rows() < 2 * FEWEST_TRIED {
        return Ok(all_pairs);
    }
    let sample = strided(space, (space.n_rows() / 16).max(FEWEST_TRIED / 2))?;
    let (bins, measured) = Tree::new(&sample, context)?.count(None, radii, context)?;
    let within =
        bins.0[..radii.sums.len()].iter().sum::<u64>() as f64 / (sample.n_rows() as f64).powi(2);
    // Leaves of the full tree are smaller, so fewer of them are in reach.
    let (measured, width) = (measured.min(1.0).powf(1.5).max(within), space.n_columns() as f64);
    let tree =
        measured * (exact_pair_cost(width) + 0.2) + (140.0 + 12.0 * width) / space.n_rows() as f64;
    Ok(if tree < tile_pair_cost(width) + within { Method::Tree } else { Method::Tiles })
}

/// For the pairs between a few rows and all.
pub(super) fn for_pairs_of_rows(space: &Space) -> Method {
    match space.metric() {
        Metric::Precomputed => Method::Scan,
        _ if has_products(space) && space.n_columns() > ALWAYS_TREE_WIDTH => Method::Tiles,
        _ => Method::Tree,
    }
}
