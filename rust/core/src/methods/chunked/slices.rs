//! A large table in memory, or mapped into it, goes slice by slice the way that a chunked one does.
//! So both give one answer, and neither is copied.

use ndarray::s;

use super::{Chunk, Chunked, Job, Scheduler, map_chunk, merge_parts};
use crate::base::parallel::blocks;
use crate::data::table::with_view;
use crate::data::validate::check_shape;
use crate::{Context, Dimension, DistanceOptions, Metric, Result, Table};

const SLICE_ROWS: usize = 1 << 20;

/// Whether a table has too many rows for an estimator to look at the neighbours of each.
pub(crate) fn is_large(table: Table, options: &DistanceOptions) -> bool {
    table.shape().0 > table.most_fetched() && options.metric != Metric::Precomputed
}

/// Runs an estimator on a table that is all here if it is not large, and that is chunked if it is and
/// `in_chunks` asks for that.
pub(crate) fn by_size(
    table: Table,
    options: &DistanceOptions,
    in_chunks: bool,
    context: &Context,
    estimate: &dyn Fn(Table) -> Result<Dimension>,
) -> Result<Dimension> {
    if !is_large(table, options) {
        return estimate(table.whole(options.nan_policy, "metric=\"precomputed\"", context)?.0);
    }
    if table.chunks.is_some() || !in_chunks {
        return estimate(table.allowing_chunks());
    }
    let (n_rows, width) = table.shape();
    check_shape((n_rows, width))?;
    let slice = |(index, rows): (usize, std::ops::Range<usize>)| {
        let part: Table =
            with_view!(table.values, view => view.slice_move(s![rows.clone(), ..]).into());
        Chunk { table: part, side: None, index, first_row: rows.start, state: Vec::new() }
    };
    let slices: Vec<_> = blocks(n_rows, SLICE_ROWS).enumerate().map(slice).collect();
    let surveys = slices.iter().map(|slice| Ok((String::new(), slice.survey(context)?)));
    let surveys = surveys.collect::<Result<_>>()?;
    let chunked = Chunked::new(InTurn(slices), surveys, None)?.of_table(table);
    estimate(chunked.table().with_names(table.names.unwrap_or_default()).allowing_chunks())
}

/// It serves the passes of the search for neighbours, which neither shuffle nor keep a state.
struct InTurn<'a>(Vec<Chunk<'a>>);

impl Scheduler for InTurn<'_> {
    fn run(&self, job: &Job, context: &Context) -> Result<Vec<Vec<u8>>> {
        let (stage, mut total) = (context.stage("reading the rows", job.chunks.len()), Vec::new());
        for &index in &job.chunks {
            for part in map_chunk(&job.request, &mut self.0[index].clone(), context)? {
                total = merge_parts(&job.request, &[&total, &part])?;
            }
            stage.advance(1)?;
        }
        Ok(vec![total])
    }
}
