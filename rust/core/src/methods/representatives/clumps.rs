//! Tight groups of landmarks, which a fixed number of neighbours would misread: near-copies, which
//! use up each other's neighbours, and clusters with fewer rows than a row has neighbours.

use ndarray::Array2;

use crate::Result;
use crate::base::buffer;
use crate::kernels::neighbors::Nearest;

/// Other rows are over this many times as far from a row as its near-copies are.
const NEAR_COPY_RATIO: f64 = 10.0;
/// A smaller group is a few outliers.
const SMALLEST_CLUSTER: usize = 4;
/// A small cluster is at least this many usual neighbourhood radii from every other row.
const ISOLATION: f64 = 5.0;

/// The first landmark of each clump of near-copies, and those in no clump. None unless most
/// landmarks have near-copies among the neighbours that are listed.
pub(super) fn one_per_clump(nearest: &Nearest) -> Result<Option<Vec<usize>>> {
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

/// The neighbour lists with every tie to or from a small, isolated group cut, and how many such
/// groups there are.
pub(super) fn cut_off_small_groups(nearest: &Nearest) -> Result<(Array2<usize>, usize)> {
    let (Nearest { distances, indices }, k) = (nearest, nearest.k());
    let mut radii = buffer::collect(distances.column(k - 1).iter().copied())?;
    let usual = *radii.select_nth_unstable_by(indices.nrows() / 2, f64::total_cmp).1;
    let first = |landmark: usize, count| indices.row(landmark).into_iter().copied().take(count);
    let is_isolated = |leader: usize, count: usize| {
        first(leader, count).all(|member| {
            let gap = distances[(member, count)];
            gap > ISOLATION * usual
                && gap > distances[(leader, count - 1)]
                && first(member, count).all(|other| first(leader, count).any(|own| own == other))
        })
    };
    let (mut group_of, mut n_groups) = (buffer::zeros::<usize>(indices.nrows())?, 0);
    for leader in (0..indices.nrows()).filter(|&i| distances[(i, k - 1)] > ISOLATION * usual) {
        let count = (SMALLEST_CLUSTER..k).rev().find(|&count| is_isolated(leader, count));
        if let Some(count) = count.filter(|&n| first(leader, n).all(|i| group_of[i] == 0)) {
            n_groups += 1;
            first(leader, count).for_each(|member| group_of[member] = n_groups);
        }
    }
    let mut cut = buffer::matrix(indices.nrows(), k)?;
    for ((i, _), (to, &other)) in
        ndarray::indices(indices.dim()).into_iter().zip(cut.iter_mut().zip(indices))
    {
        *to = if group_of[i] == group_of[other] { other } else { i };
    }
    Ok((cut, n_groups))
}
