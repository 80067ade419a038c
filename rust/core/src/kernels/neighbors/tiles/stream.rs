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

/// A search with its queries in an order that makes each panel compact.
struct Sorted<'a> {
    order: Vec<usize>,
    space: Space<'a>,
    chosen: Option<Vec<usize>>,
}

impl<'a> Sorted<'a> {
    fn new(queries: &Queries<'_, 'a>, context: &Context) -> Result<Self> {
        let values = queries.space.to_array::<f64>(context)?;
        let order = kd_order(values.as_slice().unwrap_or_default(), values.ncols(), context)?;
        let order = buffer::collect(order.into_iter().map(|query| query as usize))?;
        let chosen = match queries.origin {
            Origin::Rows(chosen) => {
                Some(buffer::collect(order.iter().map(|&query| chosen[query]))?)
            }
            _ => None,
        };
        Ok(Self { space: queries.space.as_queries(order.clone()), order, chosen })
    }

    fn queries(&self, theiler: usize) -> Queries<'_, 'a> {
        let origin = self.chosen.as_deref().map_or(Origin::Elsewhere, Origin::Rows);
        Queries { space: &self.space, origin, theiler }
    }

    fn restore(&self, found: &mut Nearest) -> Result<()> {
        let sorted = std::mem::replace(found, Nearest::new(self.order.len(), found.k())?);
        for (place, &query) in self.order.iter().enumerate() {
            found.distances.row_mut(query).assign(&sorted.distances.row(place));
            found.indices.row_mut(query).assign(&sorted.indices.row(place));
        }
        Ok(())
    }
}

/// Shows each block to the queries of all the `searches`, each of which has fewer than there are
/// rows. The first should be the largest.
pub(in crate::kernels::neighbors) fn stream(
    space: &Space,
    mut searches: Vec<(&Queries, &mut Nearest)>,
    context: &Context,
) -> Result<()> {
    let mut sorted = Vec::new();
    for (queries, _) in &searches {
        sorted.push(is_pruned(space, queries).then(|| Sorted::new(queries, context)).transpose()?);
    }
    let each = searches.iter_mut().zip(&sorted).map(|((queries, found), sorted)| {
        let own = sorted.as_ref().map(|sorted| sorted.queries(queries.theiler));
        (own.unwrap_or(Queries { ..**queries }), &mut **found)
    });
    pass(space, &mut each.collect::<Vec<_>>(), context)?;
    let mut each = searches.into_iter().zip(&sorted);
    each.try_for_each(|((_, found), sorted)| {
        sorted.iter().try_for_each(|sorted| sorted.restore(found))
    })
}

fn pass(space: &Space, searches: &mut [(Queries, &mut Nearest)], context: &Context) -> Result<()> {
    let Some(demand) = searches.first().map(|(queries, found)| queries.demand(found.k())) else {
        return Ok(());
    };
    let (grid, alone) = (Grid::for_search(space, demand, context)?, context.on_one_thread());
    let mut open = Vec::new();
    for (queries, found) in searches {
        let asking = Codes::of_all(&grid, queries.space, context)?;
        let slack = Slack::of(asking.error, grid.worst_error);
        let pruner = (is_pruned(space, queries) && !grid.is_polar)
            .then(|| Pruner::new(&asking))
            .transpose()?;
        let job = Job::new(space, queries, &grid, slack, found.k());
        open.push((Pools::new(&job, &asking, found)?, job, asking, pruner));
    }
    let stage = context.stage(STAGE, space.n_rows());
    let tasks = blocks(space.n_rows(), block_rows(&grid)).enumerate();
    let new_state = || {
        let workspaces = open.iter().map(|(_, job, ..)| job.workspace());
        Ok((workspaces.collect::<Result<Vec<_>>>()?, Codes::default(), Vec::new()))
    };
    context.fold(tasks, new_state, |(workspaces, codes, tiles), (task, rows)| {
        codes.fill(&grid, space, rows.clone(), &alone)?;
        for ((pools, job, asking, pruner), workspace) in open.iter().zip(workspaces) {
            let tiles = pruner.as_ref().map(|pruner| pruner.measure(codes, tiles)).transpose()?;
            let mut masks = vec![u32::MAX; rows.len().div_ceil(LEAF)];
            // Workers start at different pools, so that they seldom wait for each other.
            let (count, threads) = (job.queries.len(), context.threads());
            let start = task % threads * count.div_ceil(LEAF) / threads * LEAF;
            for panel in asking.panels(start..count).chain(asking.panels(0..start)) {
                if panel.first_row % (64 * LEAF) == 0 {
                    context.check()?;
                }
                let mut pool = pools.lock(panel);
                if let Some((pruner, tiles)) = pruner.as_ref().zip(tiles) {
                    pruner.admit((panel, &pool.bounds), tiles, &mut masks);
                }
                sweep(job, workspace, (panel, &mut pool), codes, rows.clone(), &masks);
            }
        }
        stage.advance(rows.len())
    })?;
    open.into_iter().try_for_each(|(pools, job, ..)| pools.finish(&job, context))
}
