//! A few queries among many rows, which are encoded a block at a time, so the table is not copied.

use super::codes::{Codes, block_rows};
use super::grid::{Grid, Slack};
use super::nearest::{Pools, STAGE, sweep};
use super::pool::Job;
use super::pruning::Pruner;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::leaf::LEAF;
use crate::kernels::neighbors::queries::{Origin, Queries};
use crate::kernels::neighbors::search::Nearest;
use crate::kernels::neighbors::tree::kd_order;
use crate::{Context, Result};

/// Pruning needs enough queries to form compact panels, and enough rows to repay sorting them.
fn is_pruned(space: &Space, queries: &Queries) -> bool {
    const MOST_VALUES: usize = 1 << 21;
    (4 * LEAF..=space.n_rows() / 32).contains(&queries.len())
        && queries.len() * space.n_columns() <= MOST_VALUES
}

/// Shows each block of rows to the queries, of which there are fewer than rows.
pub(in crate::kernels::neighbors) fn stream(
    space: &Space,
    queries: &Queries,
    k: usize,
    context: &Context,
) -> Result<Nearest> {
    if !is_pruned(space, queries) {
        return pass(space, queries, k, context);
    }
    // In the order of a kd-tree, the queries of each panel lie close together.
    let values = queries.space.to_array::<f64>(context)?;
    let order = kd_order(values.as_slice().unwrap_or_default(), values.ncols(), context)?;
    let order = buffer::collect(order.into_iter().map(|query| query as usize))?;
    let chosen;
    let origin = match queries.origin {
        Origin::Rows(rows) => {
            chosen = buffer::collect(order.iter().map(|&query| rows[query]))?;
            Origin::Rows(&chosen)
        }
        _ => Origin::Elsewhere,
    };
    let sorted = Queries {
        space: &queries.space.as_queries(order.clone()),
        origin,
        theiler: queries.theiler,
    };
    let (sorted, mut found) = (pass(space, &sorted, k, context)?, Nearest::new(order.len(), k)?);
    for (place, &query) in order.iter().enumerate() {
        found.distances.row_mut(query).assign(&sorted.distances.row(place));
        found.indices.row_mut(query).assign(&sorted.indices.row(place));
    }
    Ok(found)
}

fn pass(space: &Space, queries: &Queries, k: usize, context: &Context) -> Result<Nearest> {
    let (grid, alone) =
        (Grid::for_search(space, queries.demand(k), context)?, context.on_one_thread());
    let asking = Codes::of_all(&grid, queries.space, context)?;
    let pruner =
        (is_pruned(space, queries) && !grid.is_polar).then(|| Pruner::new(&asking)).transpose()?;
    let job = Job::new(space, queries, &grid, Slack::of(asking.error, grid.worst_error), k);
    let mut found = Nearest::new(queries.len(), k)?;
    let pools = Pools::new(&job, &asking, &mut found)?;
    let stage = context.stage(STAGE, space.n_rows());
    let tasks = blocks(space.n_rows(), block_rows(&grid)).enumerate();
    let new_state = || Ok((job.workspace()?, Codes::default(), Vec::new()));
    context.fold(tasks, new_state, |(workspace, codes, tiles), (task, rows)| {
        codes.fill(&grid, space, rows.clone(), &alone)?;
        let tiles = pruner.as_ref().map(|pruner| pruner.measure(codes, tiles)).transpose()?;
        let mut masks = vec![u32::MAX; rows.len().div_ceil(LEAF)];
        // Workers start at different pools, so that they seldom wait for each other.
        let (count, threads) = (queries.len(), context.threads());
        let start = task % threads * count.div_ceil(LEAF) / threads * LEAF;
        for panel in asking.panels(start..count).chain(asking.panels(0..start)) {
            if panel.first_row % (64 * LEAF) == 0 {
                context.check()?;
            }
            let mut pool = pools.lock(panel);
            if let Some((pruner, tiles)) = pruner.as_ref().zip(tiles) {
                pruner.admit((panel, &pool.bounds), tiles, &mut masks);
            }
            sweep(&job, workspace, (panel, &mut pool), codes, rows.clone(), &masks);
        }
        stage.advance(rows.len())
    })?;
    pools.finish(&job, context)?;
    Ok(found)
}
