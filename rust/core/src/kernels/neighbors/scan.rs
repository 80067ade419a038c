//! Every query against every row in full precision: for small jobs, for distance matrices, and for
//! the metrics that have no faster way through wide data.

use super::leaf::{self, LEAF, Lanes, Norm, measure_each, with_norm};
use super::search::{Nearest, Queries};
use super::shortlist::Shortlist;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// Enough queries to pay for staging each leaf.
const QUERIES_PER_PASS: usize = 256;
/// Queries that are measured against a leaf together.
const TOGETHER: usize = 4;

pub(super) fn search(
    rows: &Space,
    queries: &Queries,
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let (k, width, norm) = (found.k(), rows.n_columns(), Norm::of(rows.metric()));
    let share = queries.len().div_ceil(context.threads());
    let step = QUERIES_PER_PASS.min(share).min(32 * rows_per_block(width.max(k)));
    let stage = context.stage("finding neighbours", queries.len());
    let passes = blocks(queries.len(), step).zip(found.chunks_mut(step));
    let new_state = || {
        let lists = (0..step).map(|_| Shortlist::new(k, norm)).collect::<Result<Vec<_>>>()?;
        Ok((lists, Vec::new(), Vec::new(), buffer::zeros(width)?))
    };
    context.fold(passes, new_state, |(lists, points, staged, leaf), (range, (distances, indices))| {
        let (points, lists) = (&*queries.space.rows(range.clone(), points)?, &mut lists[..range.len()]);
        lists.iter_mut().for_each(|list| list.restart(f64::INFINITY));
        let mut sums = [Lanes([0.0; LEAF]); TOGETHER];
        for block in blocks(rows.n_rows(), LEAF) {
            context.check()?;
            leaf::fill(leaf, rows.rows(block.clone(), staged)?.chunks_exact(width));
            let groups = points.chunks(TOGETHER * width).zip(lists.chunks_mut(TOGETHER));
            let groups = range.clone().step_by(TOGETHER).zip(groups);
            vectorized!(simd => with_norm!(norm, norm => for (first, (points, lists)) in groups {
                // A short group repeats its last query.
                let (mut own, mut limits) = ([points; TOGETHER], [0.0; TOGETHER]);
                for (i, (own, limit)) in own.iter_mut().zip(&mut limits).enumerate() {
                    let i = i.min(lists.len() - 1);
                    (*own, *limit) = (&points[i * width..], lists[i].limit);
                }
                let within = measure_each(simd, norm, own, leaf, limits, &mut sums);
                if within == [0; TOGETHER] {
                    continue;
                }
                for (i, list) in lists.iter_mut().enumerate() {
                    let allows = queries.filter(first + i, rows);
                    list.offer(simd, &sums[i], within[i], |lane| allows(block.start + lane));
                }
            }));
        }
        let each = lists.iter_mut().zip(distances.chunks_mut(k).zip(indices.chunks_mut(k)));
        vectorized!(simd => for (list, (distances, indices)) in each {
            list.finish(simd, distances, indices);
        });
        stage.advance(range.len())
    })?;
    Ok(())
}

/// The same for queries that hold their distances to the rows.
pub(super) fn search_matrix(
    rows: &Space,
    queries: &Queries,
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let (k, n_rows) = (found.k(), rows.n_rows());
    let stage = context.stage("finding neighbours", queries.len());
    let new_state = || {
        let line = buffer::filled(Lanes([f64::NAN; LEAF]), 1)?;
        Ok((Shortlist::new(k, Norm::Absolute)?, line, buffer::zeros::<f64>(n_rows)?))
    };
    let each = found.chunks_mut(1).enumerate();
    context.fold(each, new_state, |(list, sums, line), (query, (distances, indices))| {
        queries.space.read_row(query, line);
        list.restart(f64::INFINITY);
        let allows = queries.filter(query, rows);
        vectorized!(simd => {
            for (block, values) in line.chunks(LEAF).enumerate() {
                let mut within = 0;
                for (lane, (sum, value)) in sums[0].0.iter_mut().zip(values).enumerate() {
                    *sum = value.abs();
                    within |= u32::from(*sum <= list.limit) << lane;
                }
                list.offer(simd, &sums[0], within, |lane| allows(block * LEAF + lane));
            }
            list.finish(simd, distances, indices);
        });
        stage.advance(1)
    })?;
    Ok(())
}
