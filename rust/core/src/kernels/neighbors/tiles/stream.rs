//! A few queries among many rows, which are encoded a block at a time, so the table is not copied.

use super::codes::{Codes, block_rows};
use super::grid::{Grid, Slack};
use super::nearest::{Pools, STAGE, sweep};
use super::pool::Job;
use crate::base::parallel::blocks;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::leaf::LEAF;
use crate::kernels::neighbors::queries::Queries;
use crate::kernels::neighbors::search::Nearest;
use crate::{Context, Result};

/// Shows each block to the queries of all the `searches`. The first should be the largest.
pub(in crate::kernels::neighbors) fn stream(
    space: &Space,
    searches: Vec<(&Queries, &mut Nearest)>,
    context: &Context,
) -> Result<()> {
    let Some(demand) = searches.first().map(|(queries, found)| queries.demand(found.k())) else {
        return Ok(());
    };
    let (grid, alone) = (Grid::for_search(space, demand, context)?, context.for_work(0));
    let mut open = Vec::new();
    for (queries, found) in searches {
        let asking = Codes::of_all(&grid, queries.space, context)?;
        let slack = Slack::of(asking.error, grid.worst_error);
        let job = Job { rows: space, queries, scale: grid.scale, slack, k: found.k() };
        open.push((Pools::new(&job, &asking, found)?, job, asking));
    }
    let stage = context.stage(STAGE, space.n_rows());
    let tasks = blocks(space.n_rows(), block_rows(&grid)).enumerate();
    let new_state = || {
        let benches = open.iter().map(|(_, job, _)| job.bench());
        Ok((benches.collect::<Result<Vec<_>>>()?, Codes::default()))
    };
    context.fold(tasks, new_state, |(benches, codes), (task, rows)| {
        codes.fill(&grid, space, rows.clone(), &alone)?;
        for ((pools, job, asking), bench) in open.iter().zip(benches) {
            // Workers start at different pools, so that they seldom wait for each other.
            let (count, threads) = (job.queries.len(), context.threads());
            let start = task % threads * count.div_ceil(LEAF) / threads * LEAF;
            for panel in asking.panels(start..count).chain(asking.panels(0..start)) {
                if panel.first_row % (64 * LEAF) == 0 {
                    context.check()?;
                }
                sweep(job, bench, (panel, &mut pools.lock(panel)), codes, rows.clone());
            }
        }
        stage.advance(rows.len())
    })?;
    open.into_iter().try_for_each(|(pools, job, _)| pools.finish(&job, context))
}
