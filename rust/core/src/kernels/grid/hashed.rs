//! Counting in hash tables, for grids with far more cells than rows.
//!
//! Each worker reads all the rows and owns some of the tables, so nothing is shared or merged. It fills
//! as many at once as its memory allows, and leaves the others for another pass.

use super::count::{Chain, Counted};
use super::frame::Frame;
use super::keys::{Block, KeyLayout, STRIP};
use super::slot::{Narrow, Packing, Wide};
use super::table::{BATCH, CellTable, slots_for};
use crate::base::context::Stage;
use crate::base::parallel::blocks;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::{Context, Result};

const BLOCK_VALUES: usize = 1 << 15;
const FIRST_SLOTS: usize = 1 << 14;

/// More tables than this at once crowd each other out of the cache.
const TABLES_PER_PASS: usize = 8;

/// Past this, reading every row in every worker costs more than the counting.
const MOST_WORKERS: usize = 16;

/// The bits of a key that each column takes, if they all fit.
pub(super) fn field_bits(scale: u64, columns: usize) -> Option<u32> {
    let bits = scale.next_power_of_two().ilog2().max(1);
    (bits as usize * columns <= 64).then_some(bits)
}

/// Counts chains whose keys fit, finest first and each with its field bits, in about `budget` bytes.
/// A scale may come back in several parts, which have no cell in common.
pub(super) fn count(
    chains: &[(Chain, u32)],
    points: &Points,
    frame: &Frame,
    budget: usize,
    stage: &Stage,
    context: &Context,
) -> Result<Vec<Counted>> {
    if chains.is_empty() {
        return Ok(Vec::new());
    }
    let workers = context.threads().min(MOST_WORKERS);
    let narrow = Narrow::if_fits(chains[0].1 * points.n_columns() as u32, points.n_rows());
    let largest_table = slots_for(points.n_rows()) * if narrow.is_some() { 8 } else { 12 };
    let teams = workers.min(chains.len()).min(budget / largest_table).max(1);
    let shards = workers / teams;
    let budget = budget / (teams * shards);
    let teams = if shards == 1 && teams == context.threads() {
        chains.len().div_ceil(TABLES_PER_PASS).next_multiple_of(teams)
    } else {
        teams
    };
    let parts = context.map(0..teams * shards, |(), task| {
        let worker = Worker { points, frame, shard: task % shards, shards, budget, stage, context };
        // Dealt from the coarsest up, so that the team with a chain to spare gets cheap ones.
        let mine = chains.iter().rev().skip(teams - 1 - task / shards).step_by(teams).rev();
        let mine = Vec::from_iter(mine);
        narrow.map_or_else(|| worker.count(&mine, Wide), |narrow| worker.count(&mine, narrow))
    })?;
    Ok(parts.into_iter().flatten().collect())
}

struct Worker<'a> {
    points: &'a Points<'a>,
    frame: &'a Frame,
    /// Workers with the same chains split their cells by hash.
    shard: usize,
    shards: usize,
    budget: usize,
    stage: &'a Stage<'a>,
    context: &'a Context<'a>,
}

struct Tally<'a, P: Packing> {
    chain: &'a Chain,
    layout: KeyLayout,
    /// The lowest bit of every column's field. Halving a scale drops those bits.
    lowest_bits: u64,
    table: CellTable<P>,
}

impl Worker<'_> {
    fn count<P: Packing>(&self, mut chains: &[&(Chain, u32)], packing: P) -> Result<Vec<Counted>> {
        let columns = self.points.n_columns();
        let (mut counted, mut block) = (Vec::new(), Block::default());
        while !chains.is_empty() {
            let first_slots = FIRST_SLOTS.min(slots_for(self.points.n_rows()) + BATCH);
            let mut tallies = Vec::new();
            for (chain, bits) in
                chains.iter().take((self.budget / (first_slots * size_of::<P::Slot>())).max(1))
            {
                let layout =
                    KeyLayout::new(std::iter::repeat_n((chain.finest(), 1 << bits), columns));
                let lowest_bits =
                    (0..columns as u32).fold(0, |mask, column| mask | 1 << (column * bits));
                tallies.push(Tally {
                    chain,
                    layout,
                    lowest_bits,
                    table: CellTable::new(packing, first_slots)?,
                });
            }
            self.fill(&mut tallies, &mut block)?;
            chains = &chains[tallies.len()..];
            for Tally { chain, lowest_bits, table, .. } in tallies {
                let halve = |table: CellTable<P>, _| {
                    table.rekeyed(|key| (key & !lowest_bits) >> 1, self.context)
                };
                counted.extend(chain.descend(
                    table,
                    |table| table.occupancy(self.context),
                    halve,
                )?);
            }
        }
        Ok(counted)
    }

    /// One pass over the rows. Tallies that outgrow the budget are dropped from the end.
    fn fill<P: Packing>(&self, tallies: &mut Vec<Tally<P>>, block: &mut Block) -> Result<()> {
        let rows = self.points.n_rows();
        let mut reported = 0;
        for range in
            blocks(rows, (BLOCK_VALUES / self.points.n_columns().max(8)).next_multiple_of(STRIP))
        {
            let (mut bytes, most) = (0, rows / self.shards);
            let mut wanted = Vec::with_capacity(tallies.len());
            for tally in tallies.iter() {
                let slots = tally.table.slots_wanted(range.start / self.shards, most);
                bytes += slots * size_of::<P::Slot>();
                if bytes > self.budget && !wanted.is_empty() {
                    break;
                }
                wanted.push(slots);
            }
            tallies.truncate(wanted.len());
            block.stage(self.points, self.frame, range.clone())?;
            for (tally, slots) in tallies.iter_mut().zip(wanted) {
                tally.table.grow(slots, self.context)?;
                self.add(tally, block)?;
            }
            let done = if self.shard == 0 { range.end * tallies.len() } else { 0 };
            self.stage.advance(done.saturating_sub(reported))?;
            reported = reported.max(done);
        }
        Ok(())
    }

    fn add<P: Packing>(&self, tally: &mut Tally<P>, block: &Block) -> Result<()> {
        // Cells that halving will join must fall to the same shard.
        let coarsest_bits = !(tally.lowest_bits.wrapping_mul(tally.chain.span() - 1));
        let mut keys = [0; BATCH];
        for rows in blocks(block.rows, BATCH) {
            let mut count = rows.len();
            vectorized!(simd => block.keys(simd, &tally.layout, rows.start, &mut keys[..count.next_multiple_of(STRIP)]));
            if self.shards > 1 {
                for i in 0..std::mem::take(&mut count) {
                    keys[count] = keys[i];
                    let shard =
                        ((mix(keys[i] & coarsest_bits) as usize & 0xffff) * self.shards) >> 16;
                    count += usize::from(shard == self.shard);
                }
            }
            tally.table.add_growing(&keys[..count], |_| 1, self.context)?;
        }
        Ok(())
    }
}
