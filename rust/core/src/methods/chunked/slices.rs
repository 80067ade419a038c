//! A large table in memory, or mapped into it, goes slice by slice the way that a chunked one does.
//! So both give one answer, and neither is copied.

use ndarray::s;

use crate::base::parallel::blocks;
use crate::chunks::{Chunk, Chunked, Job, Scheduler, map_chunk, merge_parts};
use crate::data::table::with_view;
use crate::data::validate::check_shape;
use crate::measure::{Cloud, Reach};
use crate::{Context, Dimension, DistanceOptions, Result, Table};

const SLICE_ROWS: usize = 1 << 20;

/// Runs an estimator on the prepared rows of a table of any size, in memory or in chunks.
pub(crate) fn with_cloud(
    table: Table,
    options: &DistanceOptions,
    reach: Reach,
    context: &Context,
    estimate: &dyn Fn(Cloud) -> Result<Dimension>,
) -> Result<Dimension> {
    if !options.is_large(table) {
        let table = table.whole(options.nan_policy, "metric=\"precomputed\"", context)?.0;
        return estimate(Cloud::new(table, options, context)?);
    }
    // A Theiler window ties rows to their order, which a search of chunks does not know.
    let reach = if options.theiler > 0 { Reach::Sample } else { reach };
    let of_large = |table: Table| estimate(Cloud::of_large(table, options, reach, context)?);
    let (Some(values), Reach::AllRows) = (table.dense(), reach) else { return of_large(table) };
    let (n_rows, width) = table.shape();
    check_shape((n_rows, width))?;
    let slice = |(index, rows): (usize, std::ops::Range<usize>)| {
        let part: Table = with_view!(values, view => view.slice_move(s![rows.clone(), ..]).into());
        Chunk { table: part, side: None, index, first_row: rows.start, state: Vec::new() }
    };
    let slices: Vec<_> = blocks(n_rows, SLICE_ROWS).enumerate().map(slice).collect();
    let surveys = slices.iter().map(|slice| Ok((String::new(), slice.survey(context)?)));
    let surveys = surveys.collect::<Result<_>>()?;
    let chunked = Chunked::new(InTurn(slices), surveys, None)?.of_table(table);
    of_large(chunked.table().with_names(table.names.unwrap_or_default()))
}

/// A scheduler that visits the slices one after another. It serves only the passes of the search
/// for neighbours, which neither shuffle nor keep a state.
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
