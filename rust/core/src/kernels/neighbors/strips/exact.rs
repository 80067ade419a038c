//! Measuring a list of pairs in full. Each row is read once, however many pairs it is in.

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::StripReader;
use crate::kernels::linalg::{Eight, LANES};
use crate::kernels::neighbors::between::{SIDE_BY_SIDE, add_squares};
use crate::{Context, Result};

/// So many columns of some hundred rows stay in the second-level cache.
const STRIP: usize = 128;
const STAGED_VALUES: usize = 1 << 19;
const ROWS_PER_TASK: usize = 16;
const MOST_PAIRS_PER_TASK: usize = 1 << 16;

/// The sum of squares for each pair of a query and a row. Without `queries`, both are rows.
pub(super) fn measure_pairs(
    rows: &StripReader,
    queries: Option<&StripReader>,
    pairs: &[[u32; 2]],
    context: &Context,
) -> Result<Vec<f64>> {
    let (n_rows, width) = (rows.space.n_rows(), rows.space.n_columns());
    // Queries are numbered after the rows.
    let ends = |&[query, row]: &[u32; 2]| match queries {
        Some(_) => [n_rows as u32 + query, row],
        None => [query.max(row), query.min(row)],
    };
    let mut distinct = buffer::collect(pairs.iter().map(ends))?;
    context.sort_by(&mut distinct, &<[u32; 2]>::cmp)?;
    distinct.dedup();

    let n_ends = n_rows + queries.map_or(0, |queries| queries.space.n_rows());
    let mut places = buffer::zeros::<usize>(n_ends)?;
    distinct.as_flattened().iter().for_each(|&end| places[end as usize] = 1);
    let used = buffer::collect((0..n_ends).filter(|&end| places[end] == 1))?;
    let (own, asking) = used.split_at(used.partition_point(|&end| end < n_rows));
    let asking = asking.iter().map(|end| end - n_rows).collect();
    let readers = [rows.select_rows(own.to_vec())?, queries.unwrap_or(rows).select_rows(asking)?];
    let step = (STAGED_VALUES / used.len().max(1)).clamp(1, width).next_multiple_of(STRIP);
    let stride = step + LANES;
    used.iter().enumerate().for_each(|(place, &end)| places[end] = place * stride);

    let mut staged = buffer::zeros::<Eight>(used.len() * stride / LANES)?;
    let staged: &mut [f64] = bytemuck::cast_slice_mut(&mut staged);
    let mut sums = buffer::zeros::<[f64; SIDE_BY_SIDE]>(distinct.len().div_ceil(SIDE_BY_SIDE))?;
    let batches =
        sums.len().div_ceil(context.threads()).clamp(1, MOST_PAIRS_PER_TASK / SIDE_BY_SIDE);
    for columns in blocks(width, step) {
        let parts = staged.split_at_mut(own.len() * stride);
        for (reader, staged) in readers.iter().zip([parts.0, parts.1]) {
            let tasks = blocks(reader.space.n_rows(), ROWS_PER_TASK);
            context.for_each(
                tasks.zip(staged.chunks_mut(ROWS_PER_TASK * stride)),
                |(rows, out)| {
                    reader.read(rows, columns.clone(), stride, out);
                    Ok(())
                },
            )?;
        }
        let (staged, places) = (&*staged, &places[..]);
        let tasks = distinct.chunks(batches * SIDE_BY_SIDE).zip(sums.chunks_mut(batches));
        context.for_each(tasks, |(pairs, sums)| {
            vectorized!(simd => for strip in blocks(columns.len(), STRIP) {
                for (pairs, sums) in pairs.chunks(SIDE_BY_SIDE).zip(&mut *sums) {
                    let mut lines = [(staged, staged); SIDE_BY_SIDE];
                    for (i, line) in lines.iter_mut().enumerate() {
                        let [a, b] = pairs[i.min(pairs.len() - 1)];
                        let (a, b) = (places[a as usize] + strip.start, places[b as usize] + strip.start);
                        *line = (&staged[a..a + strip.len()], &staged[b..b + strip.len()]);
                    }
                    *sums = add_squares(simd, lines, *sums);
                }
            });
            Ok(())
        })?;
    }
    let sum_of = |pair| sums.as_flattened()[distinct.partition_point(|&other| other < ends(pair))];
    buffer::collect(pairs.iter().map(sum_of))
}
