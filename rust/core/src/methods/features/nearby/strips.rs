//! The nearest rows to a strip of queries. Each vector lane holds one query, so one pass without a
//! branch tries a candidate. The general neighbour search would start afresh for every one.

use fearless_simd::prelude::*;

use crate::base::parallel::blocks;
use crate::kernels::panels::{Strided, Write, squared_distances};
use crate::{Context, Result};

/// Queries that are searched for together.
pub(super) const STRIP: usize = 32;
/// Candidates that share a pass.
pub(super) const TOGETHER: usize = 4;

/// A value for each query of a strip.
pub(super) type Strip = [f32; STRIP];

/// The squared distance over `columns` from each row to the strip of queries from `first` on.
pub(super) fn distances(
    columns: Strided<f32>,
    first: usize,
    out: &mut [Strip],
    context: &Context,
) -> Result<()> {
    const COLUMNS_AT_ONCE: usize = 64;
    out.fill([0.0; STRIP]);
    for some in blocks(columns.n_rows(), COLUMNS_AT_ONCE) {
        context.check()?;
        let some = columns.rows(some);
        let (rows, queries) = (some.columns(0..out.len()).t(), some.columns(first..first + STRIP));
        squared_distances((out.as_flattened_mut(), STRIP), Write::Add, rows, queries);
    }
    Ok(())
}

/// For each column, each query's nearest of the rows from `start` on, by the squared distances
/// `near` and that column.
#[inline(always)]
pub(super) fn nearest<S: Simd>(
    simd: S,
    first: usize,
    (start, near): (usize, &[Strip]),
    columns: [&[f32]; TOGETHER],
) -> [[u32; STRIP]; TOGETHER] {
    let (lanes, low_bits) = (S::f32s::LEN, near.len().next_power_of_two() as u32 - 1);
    let mut found = [[0; STRIP]; TOGETHER];
    for at in (0..STRIP).step_by(lanes) {
        let (mut own, mut values) = ([S::f32s::splat(simd, 0.0); TOGETHER], columns);
        for i in 0..TOGETHER {
            own[i] = S::f32s::from_slice(simd, &columns[i][first + at..][..lanes]);
            values[i] = &columns[i][start..][..near.len()];
        }
        // A row's number rides in the lowest bits, mixed with the query's so that ties favour no row.
        let turn = S::u32s::from_fn(simd, |lane| (first + at + lane) as u32) & low_bits;
        let mut least = [S::u32s::splat(simd, u32::MAX); TOGETHER];
        for (row, near) in near.iter().enumerate() {
            let (near, number) =
                (S::f32s::from_slice(simd, &near[at..][..lanes]), turn ^ row as u32);
            for i in 0..TOGETHER {
                let gap = own[i] - values[i][row];
                let bits: S::u32s = gap.mul_add(gap, near).bitcast();
                least[i] = least[i].min((bits & !low_bits) | number);
            }
        }
        for (least, found) in least.into_iter().zip(&mut found) {
            (((least & low_bits) ^ turn) + start as u32).store_slice(&mut found[at..][..lanes]);
        }
    }
    found
}
