//! Neighbours and pair counts in a sparse table, through an inverted index.
//!
//! Two rows' sum is that of their own lengths, less a term for each column that they share. That
//! loses digits, so it only filters: a pair that may matter is measured again, column by column.

use super::leaf::Norm;
use super::pairs::{Bins, Radii};
use super::queries::Queries;
use super::search::Nearest;
use super::shortlist::Shortlist;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, SparseRow};
use crate::kernels::sparse::SparseColumns;
use crate::{Context, Result};

/// Lower bounds that are looked over at once, since hardly any of them pass.
const RUN: usize = 32;

/// For each column, the rows that have an entry in it.
pub(super) struct Postings {
    norm: Norm,
    columns: SparseColumns,
    /// Each row's sum to a row of zeros.
    lengths: Vec<f64>,
    most_entries: usize,
}

/// A worker's scratch.
#[derive(Default)]
struct Probe {
    query: SparseRow,
    other: SparseRow,
    /// No row's sum to the query is less than its value here.
    bounds: Vec<f64>,
}

/// The sum between two rows, with the columns taken in order, as the dense kernels take them.
pub(super) fn sum_between(norm: Norm, a: &[(u32, f64)], b: &[(u32, f64)]) -> f64 {
    let add = |sum: f64, gap: f64| match norm {
        Norm::Squares => sum + gap * gap,
        Norm::Absolute => sum + gap.abs(),
        Norm::Largest => sum.max(gap.abs()),
    };
    let (mut i, mut j, mut sum) = (0, 0, 0.0);
    while i < a.len() && j < b.len() {
        let (in_a, in_b) = (a[i].0 <= b[j].0, b[j].0 <= a[i].0);
        sum = add(sum, a[i].1 * f64::from(in_a) - b[j].1 * f64::from(in_b));
        (i, j) = (i + usize::from(in_a), j + usize::from(in_b));
    }
    a[i..].iter().chain(&b[j..]).fold(sum, |sum, entry| add(sum, entry.1))
}

impl Postings {
    pub fn new(space: &Space, context: &Context) -> Result<Self> {
        const STEP: usize = 1024;
        let (norm, n_rows) = (space.metric().norm(), space.n_rows());
        let read = |row: usize, entries: &mut SparseRow| space.read_entries(row, entries);
        let columns = SparseColumns::of((n_rows, space.n_columns()), &read, context)?;
        let mut lengths = buffer::zeros(n_rows)?;
        let parts = lengths.chunks_mut(STEP).enumerate();
        let longest = context.map(parts, |entries: &mut SparseRow, (part, lengths)| {
            let each = (part * STEP..).zip(lengths).map(|(row, length)| {
                read(row, entries);
                *length = sum_between(norm, entries, &[]);
                entries.len()
            });
            Ok(each.fold(0, usize::max))
        })?;
        let most_entries = longest.into_iter().fold(0, usize::max);
        Ok(Self { norm, columns, lengths, most_entries })
    }

    /// Fills the probe for a query. Returns the query's length, and the share of two rows' lengths
    /// by which a bound may fall short of their sum.
    fn bound(&self, queries: &Space, query: usize, probe: &mut Probe) -> Result<(f64, f64)> {
        queries.read_entries(query, &mut probe.query);
        let (norm, own) = (self.norm, sum_between(self.norm, &probe.query, &[]));
        let slack = 4.0 * f64::EPSILON * (self.most_entries + probe.query.len() + 4) as f64;
        let bounds = buffer::scratch(&mut probe.bounds, self.lengths.len())?;
        vectorized!(_ => for (bound, &length) in bounds.iter_mut().zip(&self.lengths) {
            *bound = if norm == Norm::Largest { length.max(own) } else { (length + own) * (1.0 - slack) };
        });
        for &(column, x) in &probe.query {
            let (rows, values) = self.columns.column(column as usize);
            let shared = rows.iter().zip(values);
            match norm {
                Norm::Squares => shared.for_each(|(&row, y)| bounds[row as usize] -= 2.0 * x * y),
                Norm::Absolute => shared.for_each(|(&row, y)| {
                    bounds[row as usize] -= x.abs() + y.abs() - (x - y).abs();
                }),
                Norm::Largest => shared.for_each(|(&row, _)| bounds[row as usize] = 0.0),
            }
        }
        Ok((own, if norm == Norm::Largest { f64::INFINITY } else { 2.0 * slack }))
    }

    pub fn search(
        &self,
        space: &Space,
        queries: &Queries,
        found: &mut Nearest,
        context: &Context,
    ) -> Result<()> {
        let (k, stage) = (found.k(), context.stage("finding neighbours", queries.len()));
        let new_state = || Ok((Shortlist::new(k, self.norm)?, Probe::default()));
        let each = found.chunks_mut(1).enumerate();
        context.fold(each, new_state, |(list, probe), (query, (distances, indices))| {
            let (own, slack) = self.bound(queries.space, query, probe)?;
            let (filter, Probe { query, other, bounds }) = (queries.filter(query, space), probe);
            let mut offer_all = |limit: f64, sum_of: &mut dyn FnMut(usize) -> f64| {
                list.restart(limit);
                vectorized!(simd => {
                    for (first, bounds) in (0..).step_by(RUN).zip(bounds.chunks(RUN)) {
                        if !bounds.iter().fold(false, |any, &bound| any | (bound <= list.limit)) {
                            continue;
                        }
                        for (row, &bound) in (first..).zip(bounds) {
                            if bound <= list.limit {
                                list.extend(simd, [(sum_of(row), row as u32)].into_iter(), filter);
                            }
                        }
                    }
                    list.finish(simd, distances, indices);
                });
                self.norm.sum_above(distances[k - 1])
            };
            // Upper bounds leave little more than the neighbours themselves to be measured.
            let limit = match slack.is_finite() {
                true => offer_all(f64::MAX, &mut |row| {
                    (bounds[row] + slack * (own + self.lengths[row])).max(0.0)
                }),
                false => f64::MAX,
            };
            offer_all(limit, &mut |row| {
                space.read_entries(row, other);
                sum_between(self.norm, query, other)
            });
            stage.advance(1)
        })?;
        Ok(())
    }

    /// Ordered pairs of a query and any row.
    pub fn count(
        &self,
        space: &Space,
        queries: &Space,
        radii: &Radii,
        context: &Context,
    ) -> Result<Bins> {
        let (limit, stage) =
            (radii.sums[radii.sums.len() - 1], context.stage("counting pairs", queries.n_rows()));
        let new_state = || Ok((radii.bins()?, Probe::default()));
        let parts = context.fold(0..queries.n_rows(), new_state, |(bins, probe), query| {
            let (own, slack) = self.bound(queries, query, probe)?;
            for (row, &bound) in probe.bounds.iter().enumerate().filter(|pair| *pair.1 <= limit) {
                let mut bin = radii.bin_of(bound);
                let is_sure = bound + slack * (own + self.lengths[row]) <= radii.sums[bin];
                if !is_sure {
                    space.read_entries(row, &mut probe.other);
                    bin = radii.bin_of(sum_between(self.norm, &probe.query, &probe.other));
                }
                bins.0[bin] += 1;
            }
            stage.advance(1)
        })?;
        Ok(Bins::sum(parts.into_iter().map(|part| part.0)))
    }
}
