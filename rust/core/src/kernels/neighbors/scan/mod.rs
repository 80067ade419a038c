//! Every query against every row in full precision: for small jobs, for distance matrices, and for
//! the metrics that have no faster way through wide data.

mod join;
mod selection;

use std::ops::Range;

use fearless_simd::prelude::*;

pub(super) use self::join::is_joined;
use self::selection::TopK;
use super::all_pairs;
use super::leaf::{self, LEAF, Lanes, Norm, TOGETHER, measure_each, with_norm};
use super::queries::{Filter, Queries};
use super::search::Nearest;
use super::shortlist::Shortlist;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// Enough queries to pay for staging each span of rows.
pub(super) const QUERIES_PER_PASS: usize = 256;

/// The rows that are staged at a time, in the second-level cache.
pub(super) fn span_rows(width: usize) -> usize {
    ((1 << 16) / width / LEAF).clamp(1, 128) * LEAF
}

/// A worker's scratch.
struct Scanner {
    lists: Vec<Shortlist>,
    top_k: TopK<TOGETHER>,
    lines: Vec<[Lanes; TOGETHER]>,
    leaves: Vec<Lanes>,
    /// The first row in `leaves`.
    staged: Option<usize>,
    points: Vec<f64>,
    rows: Vec<f64>,
}

pub(super) fn search(
    rows: &Space,
    queries: &Queries,
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let (k, n_rows, width, norm) =
        (found.k(), rows.n_rows(), rows.n_columns(), rows.metric().norm());
    let context =
        context.for_work(queries.len().saturating_mul(n_rows * (width + 4) / 40 + 10 * k));
    if let Some(known) = rows.known_sums().filter(|_| queries.are_rows()) {
        if let Some(sums) = known.in_order().filter(|_| queries.demand(k).n_queries.is_none()) {
            return join::search(rows, sums, queries, found, &context);
        }
        let read = |query: usize, line: &mut [f64]| {
            let own = queries.filter(query, rows).own as usize;
            line.iter_mut().enumerate().for_each(|(row, sum)| *sum = known.between(own, row));
        };
        return search_lines(rows, queries, &read, found, &context);
    }
    if is_joined(rows, queries.demand(k)) {
        let sums = all_pairs::measure(rows, &context)?;
        join::search(rows, &sums, queries, found, &context)?;
        return rows.keep_sums(sums);
    }
    let (span, share) = (span_rows(width).min(n_rows), queries.len().div_ceil(context.threads()));
    let step = QUERIES_PER_PASS.min(share).min(32 * rows_per_block(width.max(k)));
    // With one span a query is done at once, and leaves its list to the next.
    let n_lists = if span == n_rows { TOGETHER } else { step.next_multiple_of(TOGETHER) };
    let new_state = || {
        Ok(Scanner {
            lists: (0..n_lists).map(|_| Shortlist::new(k, norm)).collect::<Result<_>>()?,
            top_k: TopK::new(queries.demand(k).with_passed_over, span.div_ceil(LEAF))?,
            lines: buffer::zeros(span.div_ceil(LEAF))?,
            leaves: buffer::zeros(span.div_ceil(LEAF) * width)?,
            staged: None,
            points: Vec::new(),
            rows: Vec::new(),
        })
    };
    let stage = context.stage("finding neighbours", queries.len());
    let passes = blocks(queries.len(), step).zip(found.chunks_mut(step));
    context.fold(passes, new_state, |scanner, (range, (distances, indices))| {
        let Scanner { lists, top_k, lines, leaves, staged, points, rows: values } = scanner;
        let points = &*queries.space.rows(range.clone(), points)?;
        for span in blocks(n_rows, span) {
            context.check()?;
            if staged.replace(span.start) != Some(span.start) {
                stage_leaves(rows, span.clone(), leaves, values)?;
            }
            let lines = &mut lines[..span.len().div_ceil(LEAF)];
            for group in blocks(range.len(), TOGETHER) {
                measure_lines(norm, together(points, &group, width), leaves, width, lines);
                let lists = &mut lists[group.start % n_lists..][..group.len()];
                if span.start == 0 {
                    lists.iter_mut().for_each(|list| list.restart(f64::MAX));
                }
                let first = range.start + group.start;
                vectorized!(simd => select(simd, top_k, lines, span.start, lists, |i| queries.filter(first + i, rows)));
                if span.end == n_rows {
                    vectorized!(simd => for (list, query) in lists.iter_mut().zip(group) {
                        list.finish(simd, &mut distances[query * k..][..k], &mut indices[query * k..][..k]);
                    });
                }
            }
        }
        stage.advance(range.len())
    })?;
    Ok(())
}

fn stage_leaves(
    space: &Space,
    rows: Range<usize>,
    leaves: &mut [Lanes],
    values: &mut Vec<f64>,
) -> Result<()> {
    let width = space.n_columns();
    for (leaf, part) in leaves.chunks_mut(width).zip(blocks(rows.len(), LEAF)) {
        let part = rows.start + part.start..rows.start + part.end;
        leaf::fill(leaf, space.rows(part, values)?.chunks_exact(width));
    }
    Ok(())
}

/// The points of a `group`, which repeats its last if it is short.
fn together<'p>(points: &'p [f64], group: &Range<usize>, width: usize) -> [&'p [f64]; TOGETHER] {
    std::array::from_fn(|i| &points[(group.start + i).min(group.end - 1) * width..])
}

fn measure_lines(
    norm: Norm,
    points: [&[f64]; TOGETHER],
    leaves: &[Lanes],
    width: usize,
    lines: &mut [[Lanes; TOGETHER]],
) {
    let each = leaves.chunks_exact(width).zip(lines);
    vectorized!(simd => with_norm!(norm, norm => for (leaf, sums) in each {
        measure_each(simd, norm, points, leaf, [0.0; TOGETHER], sums);
    }));
}

/// Offers each list the least of its line, which starts at `first_row`.
#[inline(always)]
fn select<'r, S: Simd, const N: usize>(
    simd: S,
    top_k: &mut TopK<N>,
    lines: &[[Lanes; N]],
    first_row: usize,
    lists: &mut [Shortlist],
    filter: impl Fn(usize) -> Filter<'r>,
) {
    let bounds = top_k.bounds(simd, lines);
    for (i, (list, bound)) in lists.iter_mut().zip(bounds).enumerate() {
        list.narrow(bound);
        let found =
            |&at: &u32| (lines[at as usize / LEAF][i].0[at as usize % LEAF], first_row as u32 + at);
        for places in top_k.within(simd, lines, i, list.limit).chunks(LEAF) {
            // Ties go to the lower position, so no later row displaces a full list of copies.
            if list.last.0 == 0.0 && list.last.1 < first_row as u32 + places[0] {
                break;
            }
            list.extend(simd, places.iter().map(found), filter(i));
        }
    }
}

/// The search under a precomputed metric, where each query holds its distances to the rows.
pub(super) fn search_matrix(
    rows: &Space,
    queries: &Queries,
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let read = |query: usize, line: &mut [f64]| {
        queries.space.read_row(query, line);
        line.iter_mut().for_each(|value| *value = value.abs());
    };
    search_lines(rows, queries, &read, found, context)
}

/// `read` gives a query's sums to all rows.
fn search_lines(
    rows: &Space,
    queries: &Queries,
    read: &(dyn Fn(usize, &mut [f64]) + Sync),
    found: &mut Nearest,
    context: &Context,
) -> Result<()> {
    let (k, n_rows) = (found.k(), rows.n_rows());
    let stage = context.stage("finding neighbours", queries.len());
    let new_state = || {
        let line = buffer::filled([Lanes([f64::NAN; LEAF])], n_rows.div_ceil(LEAF))?;
        let top_k = TopK::new(queries.demand(k).with_passed_over, line.len())?;
        Ok(([Shortlist::new(k, rows.metric().norm())?], top_k, line))
    };
    // The sums of rows that follow each other share cache lines.
    let mut each = buffer::collect(found.chunks_mut(1).enumerate())?;
    each.sort_unstable_by_key(|(query, _)| queries.filter(*query, rows).own);
    context.fold(
        each.into_iter(),
        new_state,
        |(list, top_k, line), (query, (distances, indices))| {
            read(query, &mut bytemuck::cast_slice_mut(line)[..n_rows]);
            list[0].restart(f64::MAX);
            vectorized!(simd => {
                select(simd, top_k, line, 0, list, |_| queries.filter(query, rows));
                list[0].finish(simd, distances, indices);
            });
            stage.advance(1)
        },
    )?;
    Ok(())
}
