//! Which columns have nothing to do with the others.
//!
//! A column is unrelated if four tests of its ranks find nothing: a regression on the other columns;
//! the correlations of its rank and its distance from the middle with theirs; the same against their
//! sum, which finds a shell; and, in few columns, whether rows that are close in some are close in
//! another (Chatterjee 2021, JASA 116, 2009), which finds a coil.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};
use ndarray::{Array2, Axis};

use super::columns::{Column, Columns, Regressions};
use super::search::evenly;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::dot;
use crate::kernels::linalg::{LANES, set_product, standardize, sum_of};
use crate::kernels::panels::Panel;
use crate::kernels::rows::sorted_rows;
use crate::{Context, Result};

/// The chance that one of the tests takes an unrelated column for a related one is about this.
const LEVEL: f64 = 0.002;
/// The same as a normal deviate, for a test that is made once or a few times.
const DEVIATE: f64 = 4.0;
/// More unrelated columns than this are left to the neighbours.
const MOST_TESTED: usize = 128;
/// Rows are close in so few columns only, and the test is made on so many rows and queries.
const FEW: usize = 12;
const CLOSE_SAMPLE: (usize, usize) = (1024, 256);

/// The positions of the unrelated columns. None, if the tests are too weak to tell in this table.
pub(super) fn unrelated_columns(columns: &Columns, context: &Context) -> Result<Vec<usize>> {
    let width = columns.len();
    if width < 2 {
        return Ok(Vec::from_iter(0..width));
    }
    let ranks = coarse_ranks(columns, context)?;
    let Regressions { uniquenesses, error, .. } = Regressions::of(&ranks, context)?;
    let by_chance = 0.02 + DEVIATE * error;
    let (mut found, related): (Vec<usize>, Vec<usize>) =
        (0..width).partition(|&j| 1.0 - uniquenesses[j] < by_chance);
    // Where dozens of columns are only just related, or the rows are few, chance alone would hide
    // the ties of several.
    let n_plain = related.iter().filter(|&&j| 1.0 - uniquenesses[j] > 3.0 * by_chance).count();
    let is_short = by_chance > 0.08 && found.len() > FEW / 3 && !related.is_empty();
    let is_weak = width >= 2 * FEW && (2 * n_plain < related.len() || is_short);
    if found.is_empty() || found.len() > MOST_TESTED || is_weak {
        return Ok(Vec::new());
    }
    let extremes =
        transformed(&ranks, context, |_, ranks| ranks.iter_mut().for_each(|x| *x *= *x))?;
    let at_ends = transformed(&columns.scores, context, |j, scores| {
        let Column { mean, deviation, ends, .. } = columns.each[j];
        vectorized!(_ => for x in scores {
            let (value, tie) = (mean + *x * deviation, 1e-9 * deviation);
            *x = f64::from((value < ends.0 + tie) | (value > ends.1 - tie));
        });
    })?;
    let n_rows = columns.n_rows() as f64;
    for terms in [&extremes, &at_ends] {
        let total = terms.sum_axis(Axis(0));
        found.retain(|&j| {
            let mut others = (&total - &terms.row(j)).to_vec();
            standardize(&mut others);
            let own = terms.row(j).to_slice().unwrap_or_default();
            // A value that is at an end in one row or two shows nothing.
            own.iter().any(|x| x * x > n_rows / 6.0)
                || dot(own, &others).abs() < DEVIATE * n_rows.sqrt()
        });
    }
    let limit = (n_rows * 2.0 * libm::log(width as f64 / LEVEL)).sqrt();
    for (own, others) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        context.check()?;
        let (terms, mut products) = ([&ranks, &extremes], buffer::matrix(found.len(), width)?);
        set_product(
            products.view_mut(),
            terms[own].select(Axis(0), &found).view(),
            terms[others].t(),
        )?;
        let mut rows = products.rows().into_iter();
        let is_within = |j: usize, (k, x): (usize, &f64)| k == j || x.abs() < limit;
        found.retain(|&j| {
            rows.next().is_some_and(|row| row.iter().enumerate().all(|x| is_within(j, x)))
        });
    }
    if found.is_empty() || found.len() > FEW {
        Ok(found)
    } else {
        never_close(columns, found, context)
    }
}

/// Standard scores of each column, once a `function` of its position has changed its values.
fn transformed(
    values: &Array2<f64>,
    context: &Context,
    function: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<Array2<f64>> {
    let mut terms = values.clone();
    let rows = terms.as_slice_mut().unwrap_or_default().chunks_mut(values.ncols()).enumerate();
    context.for_work(2 * values.len()).for_each(rows, |(j, row)| {
        function(j, row);
        standardize(row);
        Ok(())
    })?;
    Ok(terms)
}

/// Ranks to the nearest sixteenth, with ties in the middle of their run.
fn coarse_ranks(columns: &Columns, context: &Context) -> Result<Array2<f64>> {
    transformed(&columns.scores, context, |j, scores| {
        let Column { mean, deviation, cuts, .. } = columns.each[j];
        let bounds = cuts.map(|cut| (cut - 1e-9 * deviation, cut + 1e-9 * deviation));
        vectorized!(_ => for x in scores {
            let (value, mut rank) = (mean + *x * deviation, 0.0);
            for (low, high) in bounds {
                rank += f64::from(value > high) - f64::from(value < low);
            }
            *x = rank;
        });
    })
}

/// One column's ranks in the sample, from 0 to 1.
struct Ranked {
    ranks: Vec<f64>,
    /// The rows from the least value up.
    order: Vec<usize>,
    /// The mean and the standard deviation of the gap between the ranks of two random rows.
    gap: (f64, f64),
}

impl Ranked {
    fn of(values: &[f64]) -> Result<Self> {
        let (count, order) = (values.len() as f64, sorted_rows(values)?);
        let order = Vec::from_iter(order.into_iter().map(|row| row as usize));
        let (mut ranks, mut before) = (vec![0.0; values.len()], 0.0);
        for ties in order.chunk_by(|&a, &b| values[a] == values[b]) {
            ties.iter().for_each(|&row| ranks[row] = (before + ties.len() as f64 / 2.0) / count);
            before += ties.len() as f64;
        }
        // Gini's mean difference of mid-ranks is four times their variance.
        let variance = sum_of(&ranks, |rank| (rank - 0.5).powi(2)) / count;
        let mean = 4.0 * variance;
        Ok(Self { ranks, order, gap: (mean, (2.0 * variance - mean * mean).max(0.0).sqrt()) })
    }

    /// Whether these pairs of rows are closer in this column than chance explains.
    fn is_close(&self, pairs: impl ExactSizeIterator<Item = (usize, usize)>) -> bool {
        let count = pairs.len() as f64;
        let mean = pairs.map(|(a, b)| (self.ranks[a] - self.ranks[b]).abs()).sum::<f64>() / count;
        self.gap.0 - mean > 1.1 * DEVIATE * self.gap.1 / count.sqrt()
    }
}

/// Those of `found` that are not close where the other columns are, nor make another close.
fn never_close(columns: &Columns, found: Vec<usize>, context: &Context) -> Result<Vec<usize>> {
    let n_rows = columns.n_rows().min(CLOSE_SAMPLE.0);
    let rest = Vec::from_iter((0..columns.len()).filter(|j| !found.contains(j)));
    let chosen = found.iter().copied().chain(evenly(&rest, FEW)?);
    let ranked =
        chosen.map(|j| Ranked::of(&columns.scores_of(j)[..n_rows])).collect::<Result<Vec<_>>>()?;
    let queries = 0..n_rows.min(CLOSE_SAMPLE.1);
    let context = context.for_work(n_rows * queries.len() * ranked.len());
    let mut ranks = Panel::<f64>::zeros(ranked.len(), n_rows)?;
    ranked.iter().enumerate().for_each(|(i, own)| ranks.row_mut(i).copy_from_slice(&own.ranks));
    let nearest = context.map(queries, |sums, query| {
        let sums = buffer::scratch(sums, ranks.stride())?;
        Ok(vectorized!(simd => nearest_without_each(simd, &ranks, (query, found.len()), sums)))
    })?;
    let is_related = |i: usize| {
        let next = || ranked[i].order.windows(2).map(|pair| (pair[0], pair[1]));
        ranked[i].is_close(nearest.iter().map(|rows| rows[i]).enumerate())
            || (0..ranked.len()).any(|other| other != i && ranked[other].is_close(next()))
    };
    Ok((0..found.len()).filter(|&i| !is_related(i)).map(|i| found[i]).collect())
}

/// For each of the first `count` columns, the row that is nearest to the `query` in all the others.
/// `ranks` has a row for each column.
#[inline(always)]
fn nearest_without_each<S: Simd>(
    simd: S,
    ranks: &Panel<f64>,
    (query, count): (usize, usize),
    sums: &mut [f64],
) -> [usize; FEW] {
    sums[..ranks.n_columns()].fill(1.0);
    sums[ranks.n_columns()..].fill(f64::MAX);
    sums[query] = f64::MAX;
    let (sums, lines) = (sums.as_chunks_mut::<LANES>().0, ranks.values().chunks(ranks.stride()));
    for line in lines.clone() {
        for (sums, ranks) in sums.iter_mut().zip(line.as_chunks().0) {
            let gaps = f64x8::load_array_ref(simd, ranks) - line[query];
            *sums = (f64x8::load_array_ref(simd, sums) + gaps * gaps).to_array();
        }
    }
    let mut nearest = [0; FEW];
    for (row, line) in nearest[..count].iter_mut().zip(lines) {
        let mut least = f64x8::splat(simd, f64::MAX);
        let mut rows = u64x8::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        for (sums, ranks) in sums.iter().zip(line.as_chunks().0) {
            let gaps = f64x8::load_array_ref(simd, ranks) - line[query];
            let less: u64x8<S> = (f64x8::load_array_ref(simd, sums) - gaps * gaps).bitcast();
            // The last bits hold the row, so that one minimum finds it. Ties differ by query.
            least = least.min(((less & !0xffff) | (rows ^ query as u64)).bitcast::<f64x8<S>>());
            rows += LANES as u64;
        }
        *row = (least.reduce_min().to_bits() & 0xffff) as usize ^ query;
    }
    nearest
}
