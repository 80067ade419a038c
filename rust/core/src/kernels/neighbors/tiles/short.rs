//! A few neighbours among few rows, such as landmarks. All of a panel's distances fit the cache, so a
//! close bound is found before any row is offered, and lists hardly ever need thinning.

use fearless_simd::prelude::*;

use super::codes::{Codes, Panel};
use super::pool::{Job, Pool, Workspace};
use super::product::{Words, product};
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::leaf::LEAF;
use crate::kernels::neighbors::queries::Demand;

const MOST_ROWS: usize = 6144;
const MOST_JOINED_VALUES: usize = 1 << 18;

/// The squared code distances between two panels.
pub(super) type Tile = [Words; LEAF];

/// Whether [`sweep`] suits a search, unless its codes are sketches.
pub(in crate::kernels::neighbors) fn is_short(rows: &Space, demand: Demand) -> bool {
    // The general join uses each product for both of its rows, so it wins on a larger table.
    let is_join = demand.n_queries.is_none();
    let is_small = !is_join || rows.n_rows() * (rows.n_columns() + 16) <= MOST_JOINED_VALUES;
    is_small && rows.n_rows() <= MOST_ROWS && demand.with_passed_over <= LEAF * 3 / 4
}

/// Shows all rows to a panel of queries. `tiles` has one for each panel of the rows.
pub(super) fn sweep(
    job: &Job,
    workspace: &mut Workspace,
    (across, pool): (Panel, &mut Pool),
    codes: &Codes,
    tiles: &mut [Tile],
) {
    vectorized!(simd => {
        // Rows in the same place of their panels form a group, whose nearest stands for it.
        let mut nearest = [Words([i32::MAX; LEAF]); LEAF];
        for (down, tile) in codes.panels(codes.rows()).zip(&mut *tiles) {
            product(simd, (down, &Words::CLOSED), (across, &Words::CLOSED), tile);
            for row in set_bits(down.filled & !down.far) {
                for (least, &square) in nearest[row].0.iter_mut().zip(&tile[row].0) {
                    *least = square.min(*least);
                }
            }
        }
        pool.narrow(job, &kth_least(simd, &nearest, job.queries.demand(job.k).with_passed_over));
        for (down, tile) in codes.panels(codes.rows()).zip(&*tiles) {
            let (mut masks, mut reached) = ([0; LEAF], 0);
            for (row, (mask, squares)) in masks.iter_mut().zip(tile).enumerate() {
                *mask = squares.within(simd, |at| pool.bounds.load(simd, at)) & across.filled;
                reached |= u32::from(*mask != 0) << row;
            }
            for row in set_bits(reached & down.filled) {
                for lane in set_bits(masks[row]) {
                    pool.offer(job, workspace, lane, tile[row].0[lane], (down, row));
                }
            }
        }
    });
}

/// In each lane, the least value that `k` of them do not exceed.
#[inline(always)]
fn kth_least<S: Simd>(simd: S, values: &Tile, k: usize) -> Words {
    let mut found = Words::CLOSED;
    for at in (0..LEAF).step_by(S::i32s::LEN) {
        let mut least = S::i32s::splat(simd, i32::MAX);
        for own in values {
            let (own, mut count) = (own.load(simd, at), S::i32s::splat(simd, 0));
            for other in values {
                count -= other.load(simd, at).simd_le(own).to_vector().bitcast::<S::i32s>();
            }
            least = count.simd_ge(k as i32).select(least.min(own), least);
        }
        least.store_slice(&mut found.0[at..][..S::i32s::LEN]);
    }
    found
}
