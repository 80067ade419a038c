//! The rows that columns are judged on, if the table is chunked.

use super::FeatureOptions;
use super::held_out::MOST_ROWS;
use super::target::ensure_varies;
use crate::data::validate::{Validated, validate_mixed};
use crate::kernels::rows::Sample;
use crate::{Context, Note, Result, Table};

/// Whether a table is better fetched whole: it is little more than a sample, or the scores need every row.
pub(super) fn is_taken_whole(table: Table, options: &FeatureOptions) -> bool {
    let most = if options.n_subsamples > 0 { table.most_fetched() } else { 2 * MOST_ROWS };
    table.chunks().is_none() || options.scales.is_some() || table.shape().0 <= most
}

/// Rows that hold the sample which the whole table would give, with its bounds, and their target.
pub(super) fn sampled<'a>(
    table: Table<'a>,
    options: &FeatureOptions,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<(Validated<'a>, Vec<f64>)> {
    let Validated { points, bounds } = validate_mixed(table, options.nan_policy, notes, context)?;
    // A subsample is half of the rows, and must still fill a sample.
    let size = if options.n_subsamples > 0 { 3 * MOST_ROWS } else { MOST_ROWS };
    let points = Sample::source(&points, size, options.random_state, context)?;
    let target = points.side()?;
    if !target.is_empty() {
        ensure_varies(&target)?;
    }
    Ok((Validated { points, bounds }, target))
}
