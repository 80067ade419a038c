//! A subset of the columns: its groups at every scale.

use super::groups::{CellGroups, Scratch};
use super::tally::tally;
use super::{Source, TILE};
use crate::base::buffer;
use crate::{Context, Result};

pub(crate) struct Subset<S: Source> {
    pub groups: Vec<CellGroups<S::Item>>,
}

impl<S: Source> Subset<S> {
    /// No columns, so all rows share one cell.
    pub fn empty(source: &S) -> Result<Self> {
        let groups = |scale| CellGroups::whole(source, scale);
        Ok(Self { groups: (0..source.scales().len()).map(groups).collect::<Result<_>>()? })
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { groups: self.groups.iter().map(CellGroups::try_clone).collect::<Result<_>>()? })
    }

    /// The pairs of rows that share a cell, at each scale.
    pub fn pairs(&self) -> Vec<u64> {
        self.groups.iter().map(|groups| groups.pairs).collect()
    }

    fn context<'a>(&self, columns: usize, context: &Context<'a>) -> Context<'a> {
        context.for_work(
            self.groups
                .iter()
                .map(|groups| groups.items.len())
                .sum::<usize>()
                .saturating_mul(columns),
        )
    }

    pub fn add(&mut self, source: &S, column: usize, context: &Context) -> Result<()> {
        let context = self.context(4, context);
        let split = |scratch: &mut _, (scale, groups): (usize, &mut CellGroups<_>)| {
            groups.split(source, scale, column, scratch, &context)
        };
        context.fold(self.groups.iter_mut().enumerate(), || Ok(Scratch::new()), split).map(drop)
    }

    /// For each of the ascending `candidates`, the pairs at each scale if that column were added.
    pub fn pairs_with(
        &self,
        source: &S,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Vec<u64>>> {
        let tiles: Vec<&[usize]> = candidates.chunk_by(|a, b| a / TILE == b / TILE).collect();
        let scales = self.groups.len();
        let counted = self.context(candidates.len() + 1, context).map(
            0..tiles.len() * scales,
            |counters, task| {
                let (columns, scale) = (tiles[task / scales], task % scales);
                if source.scales()[scale] == 1 {
                    return Ok([self.groups[scale].pairs; TILE]);
                }
                let counters = buffer::scratch(counters, source.scales()[scale] as usize)?;
                let tally = [
                    tally::<S, 1>,
                    tally::<S, 2>,
                    tally::<S, 3>,
                    tally::<S, 4>,
                    tally::<S, 5>,
                    tally::<S, 6>,
                    tally::<S, 7>,
                    tally::<S, 8>,
                ];
                tally[columns.len() - 1](
                    &self.groups[scale],
                    source,
                    scale,
                    columns,
                    counters,
                    context,
                )
            },
        )?;
        let by_column = tiles.iter().zip(counted.chunks(scales)).flat_map(|(columns, by_scale)| {
            (0..columns.len()).map(move |i| by_scale.iter().map(|pairs| pairs[i]).collect())
        });
        buffer::collect(by_column)
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use ndarray::Array2;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::data::points::Points;
    use crate::kernels::grid::{Frame, count_cells};
    use crate::kernels::subsets::{Codes, Merged};

    fn assert_matches_fresh_counts(source: &impl Source, points: &Points, frame: &Frame) {
        let context = Context::new();
        let (mut subset, mut chosen) = (Subset::empty(source).unwrap(), Vec::new());
        for next in [9, 2, 5, 0, 7, 1] {
            let candidates: Vec<usize> =
                (0..10).filter(|column| !chosen.contains(column)).collect();
            let tried = subset.pairs_with(source, &candidates, &context).unwrap();
            subset.add(source, next, &context).unwrap();
            for (column, pairs) in candidates.into_iter().zip(tried) {
                let columns = points.select_columns([&chosen[..], &[column]].concat());
                let fresh = count_cells(&columns, frame, source.scales(), &context).unwrap();
                assert!(fresh.iter().map(|cells| cells.pairs() as u64).eq(pairs.iter().copied()));
                assert!(column != next || pairs == subset.pairs());
            }
            chosen.push(next);
        }
    }

    #[test]
    fn every_subset_has_the_pairs_of_a_fresh_count() {
        let (mut random, context, scales) = (seeded(0, 0), Context::new(), [1, 2, 3, 4, 6, 7, 30]);
        let x = Array2::from_shape_simple_fn((700, 10), || {
            f64::from(random.random_range(0..=12u8)).powi(2)
        });
        let (points, frame) =
            (Points::new(&x), Frame::new(&[0.0; 10], &[144.0; 10], f64::EPSILON, 30));
        let read = |rows: Range<usize>, column: usize, out: &mut [f64]| {
            points.read_column(column, rows.start, out);
            frame.axes[column].place(out);
        };
        assert_matches_fresh_counts(
            &Codes::new(x.dim(), &scales, &read, &context).unwrap(),
            &points,
            &frame,
        );
        assert_matches_fresh_counts(
            &Merged::new(x.dim(), &scales, &read, &context).unwrap().unwrap(),
            &points,
            &frame,
        );
    }
}
