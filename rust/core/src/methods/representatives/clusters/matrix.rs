//! A square matrix of distances or of similarities as the input.

use super::super::options::Affinity;
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::base::random::mix;
use crate::data::points::Points;
use crate::data::validate::{Validated, validate};
use crate::kernels::geometry::ColumnScaling;
use crate::prepare::{MappedRows, validate_for};
use crate::{Context, Error, Metric, NanPolicy, Result, Table};

/// Shuffling the samples of a matrix also shuffles each row, so these hashes ignore column order.
pub(super) fn unordered_hashes(matrix: &Points, context: &Context) -> Result<Vec<u64>> {
    context.map(0..matrix.n_rows(), |staged, row| {
        let values = matrix.rows::<f64>(row..row + 1, staged)?.iter();
        Ok(values.fold(0u64, |sum, x| sum.wrapping_add(mix((x + 0.0).to_bits()))))
    })
}

/// Rows whose coordinates rise with their distance from each row and are below 2 in size, and the
/// coordinate that stands for no distance at all.
pub(in super::super) fn matrix_rows<'a>(
    table: Table<'a>,
    metric: Affinity,
    context: &Context,
) -> Result<(MappedRows<'a>, f64)> {
    let data = match metric {
        Affinity::Similarity => validate_similarity(table, context)?,
        _ => validate_distances(table, context)?,
    };
    let size = data.points.n_rows();
    let factor = libm::scalbn(1.0, -libm::ilogb(magnitude(&data)).clamp(-1022, 1022));
    let highest = data.bounds.high.iter().copied().fold(f64::MIN, f64::max);
    let (factor, closest) =
        if metric == Affinity::Similarity { (-factor, -factor * highest) } else { (factor, 0.0) };
    let scaling = ColumnScaling {
        columns: buffer::collect(0..size)?,
        offsets: buffer::zeros(size)?,
        factors: buffer::filled(factor, size)?,
        limit: f64::MAX,
        unit: 1.0,
    };
    Ok((
        MappedRows::of_space(&scaling.apply(&data.points, Metric::Euclidean), &data.points)?,
        closest,
    ))
}

fn magnitude(data: &Validated) -> f64 {
    data.bounds.low.iter().chain(&data.bounds.high).fold(0.0, |most, x| x.abs().max(most))
}

fn validate_distances<'a>(table: Table<'a>, context: &Context) -> Result<Validated<'a>> {
    let checked =
        validate_for(table, Metric::Precomputed, NanPolicy::Raise, &mut Vec::new(), context);
    checked.map_err(|error| match error {
        Error::InvalidInput(problem) if validate_similarity(table, context).is_ok() => {
            Error::InvalidInput(format!(
                "{problem}; or pass them as they are, with metric=\"similarity\""
            ))
        }
        other => other,
    })
}

fn validate_similarity<'a>(table: Table<'a>, context: &Context) -> Result<Validated<'a>> {
    let (rows, columns) = table.shape();
    ensure_input!(
        rows == columns,
        "a similarity is square, but this has {rows} rows and {columns} columns; pass the \
         similarity of every pair of samples, or choose another metric"
    );
    let checked = validate(table, NanPolicy::Raise, &mut Vec::new(), context);
    let data = checked.map_err(|error| match error {
        Error::NonFinite { row, label, value, .. } => Error::InvalidInput(format!(
            "row {row}, {label} of the similarity is {value}; fill it in, or drop that sample's \
             row and column"
        )),
        other => other,
    })?;
    let trifle = 1e-3 * data.bounds.high.iter().copied().fold(0.0, f64::max);
    ensure_input!(
        trifle == 0.0 || (0..rows).any(|i| data.points.value(i, i) > trifle),
        "the similarity's diagonal is 0, as that of distances is; pass metric=\"precomputed\" for \
         distances, or set the diagonal to the largest similarity"
    );
    Ok(data)
}
