//! Nearest neighbours by tiles. The rows are encoded whole.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use fearless_simd::prelude::*;

use super::block_pairs;
use super::codes::{Codes, Panel, block_rows};
use super::grid::{Grid, Slack};
use super::pool::{Job, Pool, Workspace};
use super::product::{PairProducts, Words, product, whole_square};
use super::short;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::leaf::LEAF;
use crate::kernels::neighbors::queries::{Demand, Origin, Queries};
use crate::kernels::neighbors::search::Nearest;
use crate::{Context, Result};

pub(super) const STAGE: &str = "finding neighbours";

/// Encoded rows.
pub(in crate::kernels::neighbors) struct Tiles {
    grid: Grid,
    codes: Codes,
}

/// Pools that several workers fill. The outcome is exact, so their order does not show in it.
pub(super) struct Pools<'f>(Vec<Mutex<Pool<'f>>>);

impl<'f> Pools<'f> {
    pub fn new(job: &Job, queries: &Codes, found: &'f mut Nearest) -> Result<Self> {
        let mut pools = buffer::with_capacity(job.queries.len().div_ceil(LEAF))?;
        for (panel, out) in queries.panels(queries.rows()).zip(found.chunks_mut(LEAF)) {
            pools.push(Mutex::new(Pool::new(job, panel, out)?));
        }
        Ok(Self(pools))
    }

    #[inline(always)]
    pub fn lock(&self, panel: Panel) -> MutexGuard<'_, Pool<'f>> {
        self.0[panel.first_row / LEAF].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn finish(self, job: &Job, context: &Context) -> Result<()> {
        let pools = self
            .0
            .into_iter()
            .map(|pool| pool.into_inner().unwrap_or_else(PoisonError::into_inner));
        context.fold(
            pools,
            || job.workspace(),
            |workspace, mut pool| {
                pool.finish(job, workspace);
                Ok(())
            },
        )?;
        Ok(())
    }
}

impl Tiles {
    pub fn new(space: &Space, demand: Demand, context: &Context) -> Result<Self> {
        let grid = Grid::for_search(space, demand, context)?;
        Ok(Self { codes: Codes::of_all(&grid, space, context)?, grid })
    }

    /// `space` is the one that was encoded.
    pub fn search(
        &self,
        space: &Space,
        queries: &Queries,
        found: &mut Nearest,
        context: &Context,
    ) -> Result<()> {
        let is_join = matches!(queries.origin, Origin::AllRows);
        let error = self.codes.error;
        let slack = Slack::of(error, if is_join { error } else { self.grid.worst_error });
        let job = Job::new(space, queries, &self.grid, slack, found.k());
        let is_short = self.grid.axes.is_none()
            && !self.grid.is_polar
            && short::is_short(space, queries.demand(job.k));
        if is_join && !is_short {
            self.join(&job, found, context)
        } else {
            self.answer(&job, is_short, found, context)
        }
    }

    /// Every row is a query, so each product serves both of its panels.
    fn join(&self, job: &Job, found: &mut Nearest, context: &Context) -> Result<()> {
        let pools = Pools::new(job, &self.codes, found)?;
        let blocks = buffer::collect(blocks(job.rows.n_rows(), block_rows(&self.grid)))?;
        let stage = context.stage(STAGE, blocks.len() * (blocks.len() + 1) / 2);
        context.fold(
            block_pairs(&blocks),
            || job.workspace(),
            |workspace, (earlier, later)| {
                // Locks are taken in the order of their rows, so workers cannot deadlock.
                let rows = [earlier.clone(), later.start.max(earlier.end)..later.end];
                let panels = rows.into_iter().flat_map(|rows| self.codes.panels(rows));
                let mut held: Vec<_> = panels.map(|panel| (panel, pools.lock(panel))).collect();
                let (n_earlier, mut squares) =
                    (earlier.len().div_ceil(LEAF), [Words::CLOSED; LEAF]);
                for next in 1..=n_earlier {
                    let (done, rest) = held.split_at_mut(next);
                    let (across, pool) = &mut done[next - 1];
                    if earlier == later {
                        let own = across.first_row..across.first_row + 1;
                        sweep(job, workspace, (*across, pool), &self.codes, own, &[]);
                    }
                    let skipped = if earlier == later { 0 } else { n_earlier - next };
                    vectorized!(simd => for (down, other) in &mut rest[skipped..] {
                        meet(simd, job, workspace, (*across, pool), (*down, Some(other)), &mut squares);
                    });
                }
                stage.advance(1)
            },
        )?;
        pools.finish(job, context)
    }

    /// Each worker takes a block of queries through all the rows.
    fn answer(
        &self,
        job: &Job,
        is_short: bool,
        found: &mut Nearest,
        context: &Context,
    ) -> Result<()> {
        let (n_queries, step, alone) =
            (job.queries.len(), block_rows(&self.grid), context.on_one_thread());
        let stage = context.stage(STAGE, n_queries);
        let tasks = blocks(n_queries, step).zip(found.chunks_mut(step));
        let n_tiles = if is_short { job.rows.n_rows().div_ceil(LEAF) } else { 0 };
        let new_state = || Ok((job.workspace()?, Codes::default(), buffer::zeros(n_tiles)?));
        context.fold(
            tasks,
            new_state,
            |(workspace, asking, tiles), (queries, (distances, indices))| {
                asking.fill(&self.grid, job.queries.space, queries.clone(), &alone)?;
                let outputs =
                    distances.chunks_mut(LEAF * job.k).zip(indices.chunks_mut(LEAF * job.k));
                let pools = asking
                    .panels(queries.clone())
                    .zip(outputs)
                    .map(|(panel, out)| Pool::new(job, panel, out));
                let mut pools: Vec<Pool> = pools.collect::<Result<_>>()?;
                for rows in
                    blocks(job.rows.n_rows(), if is_short { job.rows.n_rows() } else { step })
                {
                    context.check()?;
                    for (panel, pool) in asking.panels(queries.clone()).zip(&mut pools) {
                        if is_short {
                            short::sweep(job, workspace, (panel, pool), &self.codes, tiles);
                        } else {
                            sweep(job, workspace, (panel, pool), &self.codes, rows.clone(), &[]);
                        }
                    }
                }
                for pool in &mut pools {
                    context.check()?;
                    pool.finish(job, workspace);
                }
                stage.advance(queries.len())
            },
        )?;
        Ok(())
    }
}

/// Shows a block of rows to a panel of queries. If there are `masks`, only the rows in them.
pub(super) fn sweep(
    job: &Job,
    workspace: &mut Workspace,
    (panel, pool): (Panel, &mut Pool),
    codes: &Codes,
    rows: Range<usize>,
    masks: &[u32],
) {
    vectorized!(simd => {
        let mut squares = [Words::CLOSED; LEAF];
        for (i, mut down) in codes.panels(rows).enumerate() {
            down.filled &= masks.get(i).unwrap_or(&u32::MAX);
            meet(simd, job, workspace, (panel, pool), (down, None), &mut squares);
        }
    });
}

/// Offers the rows of `down` to the queries of `across`, and the reverse if `down` has a pool.
#[inline(always)]
fn meet<S: PairProducts>(
    simd: S,
    job: &Job,
    workspace: &mut Workspace,
    (across, pool): (Panel, &mut Pool),
    (down, mut other): (Panel, Option<&mut Pool>),
    squares: &mut [Words; LEAF],
) {
    let down_bounds = other.as_ref().map_or(&Words::CLOSED, |other| &other.bounds);
    let mut reached = product(simd, (down, down_bounds), (across, &pool.bounds), squares);
    if let Some(polar) = job.polar {
        reached = polar.filter(
            (down, down_bounds),
            (across, &pool.bounds),
            squares,
            &mut workspace.masks,
        );
    }
    for row in set_bits(reached) {
        let [own, theirs] = if job.polar.is_some() {
            workspace.masks[row]
        } else {
            let bound =
                S::i32s::splat(simd, other.as_ref().map_or(-1, |other| other.bounds.0[row]));
            let own = squares[row].within(simd, |at| pool.bounds.load(simd, at));
            [own & across.filled, squares[row].within(simd, |_| bound) & across.filled]
        };
        if !down.whole.is_empty() {
            for lane in set_bits(own | theirs) {
                squares[row].0[lane] =
                    whole_square(simd, down.whole_row(row), across.whole_row(lane));
            }
        }
        for lane in set_bits(own) {
            pool.offer(job, workspace, lane, squares[row].0[lane], (down, row));
        }
        if let Some(other) = other.as_deref_mut() {
            for lane in set_bits(theirs) {
                other.offer(job, workspace, row, squares[row].0[lane], (across, lane));
            }
        }
    }
}
