//! Groups of landmarks that ranks alone would misread: near-copies, which use up each other's
//! neighbours, and small clusters, whose neighbours reach across empty space.

use ndarray::Array2;

use super::Graph;
use crate::Result;
use crate::base::buffer;
use crate::base::numeric::upper_median;
use crate::kernels::neighbors::Nearest;
use crate::kernels::ward::DisjointSets;

/// Other rows are over this many times as far from a row as its near-copies are.
const NEAR_COPY_RATIO: f64 = 10.0;
const LARGEST_CLUMP: usize = 512;
/// A smaller group is a few outliers.
const SMALLEST_CLUSTER: usize = 4;
/// A wide gap spans this many usual neighbourhood radii, and this many times any gap that is left.
const WIDE_GAP: f64 = 5.0;
const STANDS_OUT: f64 = 1.25;

/// The landmarks that remain when each clump of near-copies keeps one. None unless most landmarks
/// are in clumps, and `fewest` would remain. `search` lists any number of each one's neighbours.
pub(crate) fn without_near_copies(
    graph: &Graph,
    nearest: &Nearest,
    fewest: usize,
    search: &dyn Fn(usize) -> Result<Nearest>,
) -> Result<Option<Vec<usize>>> {
    // A clump that is larger than a neighbourhood shows only as a separate part of the graph.
    if graph.parts.count < fewest && one_per_clump(nearest)?.is_none() {
        return Ok(None);
    }
    let size = nearest.indices.nrows();
    let kept = one_per_clump(&search((2 * size / fewest).clamp(1, LARGEST_CLUMP))?)?;
    Ok(kept.filter(|kept| (fewest..size).contains(&kept.len())))
}

/// The first landmark of each clump of near-copies, and those in no clump. None unless most
/// landmarks have near-copies among the neighbours that are listed.
fn one_per_clump(nearest: &Nearest) -> Result<Option<Vec<usize>>> {
    let size = nearest.indices.nrows();
    let (mut kept, mut in_clumps) = (buffer::with_capacity(size)?, 0);
    for (landmark, distances) in nearest.distances.rows().into_iter().enumerate() {
        let ratio = |rank: &usize| distances[*rank] / distances[rank - 1].max(f64::MIN_POSITIVE);
        let widest = (2..nearest.k()).max_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        let clump = widest.filter(|rank| ratio(rank) > NEAR_COPY_RATIO).unwrap_or(0);
        in_clumps += usize::from(clump > 0);
        if (0..clump).all(|rank| nearest.indices[(landmark, rank)] >= landmark) {
            kept.push(landmark);
        }
    }
    Ok((2 * in_clumps > size).then_some(kept))
}

/// A link of the minimum spanning forest, with the size of the smaller group that it joins.
struct Link {
    length: f64,
    ends: (usize, usize),
    smaller: usize,
}

/// The neighbour lists without the ties across wide gaps, if those gaps leave exactly `count`
/// groups. Eigenvectors would sooner split a large, flat cluster than cut a small one off.
pub(crate) fn cut_at_wide_gaps(nearest: &Nearest, count: usize) -> Result<Option<Array2<usize>>> {
    let (size, k) = nearest.indices.dim();
    let mut radii = buffer::collect(nearest.distances.column(k - 1).iter().copied())?;
    let usual = upper_median(&mut radii);
    if radii.iter().all(|&radius| radius <= WIDE_GAP * usual) {
        return Ok(None);
    }
    let (mut gaps, mut kept): (Vec<_>, Vec<_>) =
        spanning_forest(nearest)?.into_iter().partition(|link| link.smaller >= SMALLEST_CLUSTER);
    let parts = size - gaps.len() - kept.len();
    if !(parts + 1..=parts + gaps.len()).contains(&count) {
        return Ok(None);
    }
    let cut = gaps.split_off(gaps.len() - (count - parts));
    let widest_left = gaps.last().map_or(0.0, |link| link.length);
    if cut[0].length <= (WIDE_GAP * usual).max(STANDS_OUT * widest_left) {
        return Ok(None);
    }
    kept.append(&mut gaps);
    let mut sets = DisjointSets::new(size)?;
    kept.iter().for_each(|link| sets.join(link.ends.0, link.ends.1));
    let (labels, mut sizes) = (sets.into_groups()?.labels, vec![0; count]);
    labels.iter().for_each(|&label| sizes[label] += 1);
    // One body with a few clumps of stray values around it is better divided within.
    if sizes.iter().filter(|&&rows| rows >= 2 * k).count() < 2 {
        return Ok(None);
    }
    let mut neighbors = buffer::matrix(size, k)?;
    for (((own, _), &other), to) in nearest.indices.indexed_iter().zip(&mut neighbors) {
        *to = if labels[own] == labels[other] { other } else { own };
    }
    Ok(Some(neighbors))
}

/// Kruskal's links, from the shortest up.
fn spanning_forest(nearest: &Nearest) -> Result<Vec<Link>> {
    let size = nearest.indices.nrows();
    let ties = nearest.indices.indexed_iter().zip(&nearest.distances);
    let mut ties = buffer::collect(ties.map(|(((a, _), &b), length)| (length.to_bits(), a, b)))?;
    ties.sort_unstable();
    let (mut sets, mut sizes) = (DisjointSets::new(size)?, buffer::filled(1, size)?);
    let mut links = buffer::with_capacity(size)?;
    for (length, a, b) in ties {
        let (one, other) = (sets.root(a), sets.root(b));
        if one != other {
            let smaller = sizes[one].min(sizes[other]);
            links.push(Link { length: f64::from_bits(length), ends: (a, b), smaller });
            sets.join(one, other);
            sizes[one.min(other)] = sizes[one] + sizes[other];
        }
    }
    Ok(links)
}
