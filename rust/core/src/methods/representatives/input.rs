//! The table as coordinates, its repeats, and an order of its rows that their places do not affect.

use std::cmp::Ordering;

use super::options::{Affinity, RepresentativeOptions};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::base::points::Points;
use crate::base::random::mix;
use crate::base::validate::{Validated, validate};
use crate::kernels::geometry::{ColumnScaling, Preparation, Space, prepare, validate_for};
use crate::kernels::rows::{Copies, row_hashes, sample_key};
use crate::{Context, Error, Metric, NanPolicy, Note, Result, Table};

/// The complete rows of a table. Positions count among them.
pub(super) struct Input<'a> {
    /// For a matrix, a row's coordinates rise with its distance from each row, and are below 2 in size.
    pub space: Space<'a>,
    pub metric: Affinity,
    /// The coordinate in a matrix that stands for no distance at all.
    pub closest: f64,
    /// Each row's first copy.
    pub first: Vec<u32>,
    /// The first copies, in a random order that depends on their contents alone.
    pub distinct: Vec<usize>,
    /// Whether they are sorted by value instead, so that units and offsets do not matter either.
    /// They are if all of them are landmarks.
    pub is_sorted: bool,
}

impl<'a> Input<'a> {
    pub fn new(
        table: Table<'a>,
        options: &RepresentativeOptions,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let RepresentativeOptions { metric, standardize, nan_policy, .. } = *options;
        let (space, closest) = if metric.is_matrix() {
            matrix_space(table, metric, context)?
        } else {
            let wanted = Preparation { metric: metric.of_coordinates(), standardize, nan_policy };
            (prepare(table, &wanted, notes, context)?.space, 0.0)
        };
        let points = space.points();
        let hashes = row_hashes(points, context)?;
        let copies = Copies::find(points, &hashes, context)?;
        let hashes = if metric.is_matrix() { unordered_hashes(points, context)? } else { hashes };
        let key = |row: usize| (sample_key(hashes[row], options.random_state), row);
        let mut keyed = buffer::collect(copies.distinct()?.into_iter().map(key))?;
        let is_sorted = keyed.len() <= options.max_landmarks && !metric.is_matrix();
        if is_sorted {
            keyed.sort_unstable_by(|a, b| by_value(points, a.1, b.1));
        } else {
            context.sort_by(&mut keyed, &Ord::cmp)?;
        }
        let distinct = buffer::collect(keyed.into_iter().map(|(_, row)| row))?;
        let n_clusters = options.n_clusters.unwrap_or(1);
        ensure_option!(
            n_clusters <= distinct.len(),
            "n_clusters",
            "is {n_clusters}, but the table has {}; ask for at most that many clusters",
            counted(distinct.len(), "distinct row")
        );
        Ok(Self { space, metric, closest, first: copies.first, distinct, is_sorted })
    }
}

impl Affinity {
    /// How a [`Space`] is to read the rows.
    pub(super) fn of_coordinates(self) -> Metric {
        if self == Self::Cosine { Metric::Cosine } else { Metric::Euclidean }
    }
}

fn by_value(points: &Points, a: usize, b: usize) -> Ordering {
    let compare = |j| points.value(a, j).partial_cmp(&points.value(b, j));
    (0..points.n_columns()).filter_map(compare).find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
}

/// Shuffling the samples of a matrix also shuffles each row, so these hashes ignore column order.
fn unordered_hashes(matrix: &Points, context: &Context) -> Result<Vec<u64>> {
    context.map(0..matrix.n_rows(), |staged, row| {
        let values = matrix.rows::<f64>(row..row + 1, staged)?.iter();
        Ok(values.fold(0u64, |sum, x| sum.wrapping_add(mix((x + 0.0).to_bits()))))
    })
}

fn matrix_space<'a>(
    table: Table<'a>,
    metric: Affinity,
    context: &Context,
) -> Result<(Space<'a>, f64)> {
    let data = match metric {
        Affinity::Similarity => validate_similarity(table, context)?,
        _ => validate_for(table, Metric::Precomputed, NanPolicy::Raise, &mut Vec::new(), context)
            .map_err(|error| match error {
            Error::InvalidInput(problem) => Error::InvalidInput(
                problem.replace("turn them into distances first", "pass metric=\"similarity\""),
            ),
            other => other,
        })?,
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
    Ok((scaling.apply(&data.points, Metric::Euclidean), closest))
}

fn magnitude(data: &Validated) -> f64 {
    data.bounds.low.iter().chain(&data.bounds.high).fold(0.0, |most, x| x.abs().max(most))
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
