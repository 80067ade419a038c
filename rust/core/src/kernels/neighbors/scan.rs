//! Every query against every row in full precision: for small jobs, for distance matrices, and for
//! the metrics that have no faster way through wide data.

use super::leaf::{self, LEAF, Lanes, Norm, measure, with_norm};
use super::search::{Nearest, Queries};
use super::shortlist::Shortlist;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// Enough queries to pay for staging each leaf.
const QUERIES_PER_PASS: usize = 256;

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
    context.for_each(passes, |(range, (distances, indices))| {
        let (mut points, mut staged, mut leaf) = (Vec::new(), Vec::new(), buffer::zeros(width)?);
        let points = queries.space.rows(range.clone(), &mut points)?;
        let mut lists: Vec<_> =
            range.clone().map(|_| Shortlist::new(k, norm)).collect::<Result<_>>()?;
        let mut sums = Lanes([0.0; LEAF]);
        for block in blocks(rows.n_rows(), LEAF) {
            context.check()?;
            leaf::fill(&mut leaf, rows.rows(block.clone(), &mut staged)?.chunks_exact(width));
            let each = range.clone().zip(points.chunks_exact(width)).zip(&mut lists);
            vectorized!(simd => with_norm!(norm, norm => for ((query, point), list) in each {
                let within = measure(simd, norm, point, &leaf, list.limit, &mut sums);
                if within != 0 {
                    let allows = queries.filter(query, rows);
                    list.offer(simd, &sums, within, |lane| allows(block.start + lane));
                }
            }));
        }
        let each = lists.iter_mut().zip(distances.chunks_mut(k).zip(indices.chunks_mut(k)));
        vectorized!(simd => for (list, (distances, indices)) in each {
            list.finish(simd, distances, indices);
        });
        stage.advance(range.len())
    })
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
