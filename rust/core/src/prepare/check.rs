//! What each metric asks of a table.

use crate::base::error::{ensure_input, ensure_option};
use crate::base::parallel::blocks;
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::data::validate::{Validated, validate};
use crate::kernels::geometry::Metric;
use crate::{Context, Error, NanPolicy, Note, Result, Table};

/// Matrices made from dot products in `f32` are this far off, relative to their largest distance.
const MATRIX_TOLERANCE: f64 = 1e-3;
/// That error is in the squares, so a distance near 0 may be off by its root.
const SQUARES_TOLERANCE: f64 = 0.03;

/// `validate`, and the checks of the metric.
pub(crate) fn validate_for<'a>(
    table: Table<'a>,
    metric: Metric,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    if !metric.is_matrix() {
        let data = validate(table, nan_policy, notes, context)?;
        metric.check_rows(&data.points, context)?;
        return Ok(data);
    }
    let (rows, columns) = table.shape();
    ensure_input!(
        rows == columns,
        "a distance matrix is square, but this has {rows} rows and {columns} columns; \
         pass all pairwise distances (scipy's squareform makes them), or choose another metric"
    );
    let data = validate_distances(table, context)?;
    check_square(&data.points, largest(&data.bounds), context)?;
    Ok(data)
}

/// The same for numbers that are measured as they are, with no scaling to tame an extreme cell.
pub(crate) fn validate_as_given<'a>(
    table: Table<'a>,
    metric: Metric,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Validated<'a>> {
    let data = validate_for(table, metric, nan_policy, notes, context)?;
    if metric.has_units() {
        data.refuse_extreme_cell::<f64>(context)?;
    }
    Ok(data)
}

/// The same for points to be measured against a table of `n_columns` columns.
pub(crate) fn validate_queries<'a>(
    queries: Table<'a>,
    n_columns: usize,
    metric: Metric,
    context: &Context,
) -> Result<Validated<'a>> {
    let found = queries.shape().1;
    let remedy = match metric.is_matrix() {
        true => "give each query its distance to every row",
        false => "give each query a row with the same columns",
    };
    ensure_input!(
        found == n_columns,
        "the table has {n_columns} columns but the queries have {found}; {remedy}"
    );
    let checked = match metric.is_matrix() {
        true => validate_distances(queries, context),
        false => validate_for(queries, metric, NanPolicy::Raise, &mut Vec::new(), context),
    };
    checked.map_err(|error| match error {
        Error::NonFinite { row, label, value, .. } => Error::InvalidInput(format!(
            "in the queries, row {row}, {label} is {value}; fill it in, or drop that query"
        )),
        Error::InvalidInput(problem) => Error::InvalidInput(format!("in the queries, {problem}")),
        other => other,
    })
}

/// For a search from queries.
pub(crate) fn refuse_theiler(theiler: usize) -> Result<()> {
    ensure_option!(
        theiler == 0,
        "theiler",
        "compares places within one table, so it cannot be used with queries; leave one of them out"
    );
    Ok(())
}

fn largest(bounds: &Bounds) -> f64 {
    bounds.high.iter().copied().fold(0.0, f64::max)
}

fn validate_distances<'a>(table: Table<'a>, context: &Context) -> Result<Validated<'a>> {
    ensure_input!(
        table.entries().is_none(),
        "a sparse matrix cannot be one of distances, since those that it leaves out would count as 0; \
         pass all distances as an array, or the rows themselves"
    );
    let data = validate(table, NanPolicy::Raise, &mut Vec::new(), context).map_err(|error| match error {
        Error::NonFinite { row, label, value, .. } => Error::InvalidInput(format!(
            "row {row}, {label} of the distance matrix is {value}; every distance must be finite, \
             so fill it in, or drop that sample's row and column"
        )),
        other => other,
    })?;
    let least = -MATRIX_TOLERANCE * MATRIX_TOLERANCE * largest(&data.bounds);
    if let Some(column) = data.bounds.low.iter().position(|&low| low < least) {
        let low = data.bounds.low[column];
        let row = (0..table.shape().0).position(|row| data.points.value(row, column) == low);
        return Err(Error::InvalidInput(format!(
            "row {}, column {column} of the distance matrix is {low:?}, but no distance is negative; \
             if these are similarities, turn them into distances first",
            row.unwrap_or_default()
        )));
    }
    Ok(data)
}

fn check_square(matrix: &Points, largest: f64, context: &Context) -> Result<()> {
    const TILE: usize = 64;
    let (size, mut round_off) = (matrix.n_rows(), 0.0_f64);
    for i in 0..size {
        let own = matrix.value(i, i);
        ensure_input!(
            own <= SQUARES_TOLERANCE * largest,
            "row {i} of the distance matrix is {own:?} away from itself, but the diagonal must be 0; \
             if these are similarities, turn them into distances first, and if that is round-off, \
             pass the rows themselves"
        );
        round_off = round_off.max(own);
    }
    let tolerance = (MATRIX_TOLERANCE * largest).max(2.0 * round_off);
    let first_faults = context.map(blocks(size, TILE), |(), rows| {
        let tiles = blocks(rows.end, TILE)
            .flat_map(|columns| rows.clone().map(move |i| (i, columns.clone())));
        let mut cells = tiles.flat_map(|(i, columns)| columns.map(move |j| (i, j)));
        Ok(cells.find(|&(i, j)| (matrix.value(i, j) - matrix.value(j, i)).abs() > tolerance))
    })?;
    match first_faults.into_iter().flatten().next() {
        None => Ok(()),
        Some((i, j)) => Err(Error::InvalidInput(format!(
            "the distance matrix is not symmetric: row {i}, column {j} is {:?} but row {j}, \
             column {i} is {:?}; pass (D + D.T) / 2",
            matrix.value(i, j),
            matrix.value(j, i)
        ))),
    }
}
