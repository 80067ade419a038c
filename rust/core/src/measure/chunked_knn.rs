//! Neighbours among more rows than one process holds.
//!
//! Queries come from a sample. Every chunk lists its nearest rows to them, the lists merge, and those
//! rows are fetched. Among the few that arrive, the queries have the neighbours that they have among all.

use crate::base::buffer;
use crate::base::random::{draw_positions, seeded};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::{CoordinateMap, Lists, QueryBatch};
use crate::prepare::{Prepared, Repeats};
use crate::{Context, Result};

/// The distinct rows that queries are chosen from.
const SAMPLED: usize = 1 << 14;
/// Lists that hold near-copies are asked for again, at most this many times as long.
const MOST_SPARE: usize = 12;

/// The distinct rows of a chunked table.
pub(crate) struct ChunkedKnn<'a> {
    whole: Prepared<'a>,
    mapping: CoordinateMap,
    /// In the table's order, and without copies.
    pub sample: Space<'a>,
    /// How many distinct rows there are: an estimate, if some repeat and the sample lacks some.
    pub n_rows: usize,
}

/// Rows of the sample, each to get `k` neighbours.
pub(crate) struct Wanted {
    pub rows: Vec<usize>,
    pub k: usize,
}

/// A space that holds some rows and their neighbours, and those rows' positions in it.
type Surroundings<'a> = (Space<'a>, Vec<usize>);

impl<'a> ChunkedKnn<'a> {
    pub fn new(
        whole: Prepared<'a>,
        random_state: u64,
        context: &Context,
    ) -> Result<(Self, Repeats)> {
        let (space, all) = (&whole.space, whole.space.n_rows());
        let (sampled, drawn) = whole.sampled(SAMPLED, random_state, context)?;
        let (size, covered) = (drawn.picks.len(), drawn.rows_covered());
        let is_complete = size < SAMPLED || covered == all;
        // Two estimates of the distinct rows. That from the density of the sample's keys is less
        // precise, but it is not misled when a few rows outside the sample fill the table.
        let by_keys = size as f64 * u64::MAX as f64 / drawn.picks[size - 1].key as f64;
        let by_copies = all as f64 * (size as f64 / covered as f64);
        let agree = (by_keys / by_copies).ln().abs() < 5.0 / (size as f64).sqrt();
        let n_rows =
            if is_complete { size } else { (if agree { by_copies } else { by_keys }) as usize }
                .min(all);
        let (Prepared { space: sample, .. }, in_sample) = sampled.merge_copies(context)?;
        let near = if is_complete { in_sample.near } else { 0 };
        let repeats = Repeats { near, is_estimate: !is_complete, ..Repeats::exact(all - n_rows) };
        let (scaling, metric) = (space.scaling().clone(), space.metric());
        let mapping =
            CoordinateMap { scaling, metric, steps: None, keeps_repeats: false, random_state };
        let n_rows = if is_complete { sample.n_rows() } else { n_rows };
        Ok((Self { whole, mapping, sample, n_rows }, repeats))
    }

    /// Spreads every row at random within the cell that it was rounded to.
    pub fn dither(&mut self, keeps_repeats: bool, context: &Context) -> Result<()> {
        (self.mapping.steps, self.mapping.keeps_repeats) =
            (Some(self.whole.steps.clone()), keeps_repeats);
        let (all, mut points) = (self.whole.space.points(), self.sample.points().clone());
        if keeps_repeats {
            // Repeats share their contents, so only their places can tell them apart.
            self.n_rows = all.n_rows();
            let mut rows =
                draw_positions(self.n_rows, SAMPLED, &mut seeded(self.mapping.random_state, 0));
            rows.sort_unstable();
            points = all.take_rows(rows, context)?;
        }
        self.sample = self.whole.space.over(points);
        Ok(())
    }

    /// The surroundings of each of the `wanted`, in two passes.
    pub fn surroundings(
        &self,
        wanted: &[Wanted],
        repeats: &mut Repeats,
        context: &Context,
    ) -> Result<Vec<Surroundings<'a>>> {
        let (mut found, growth) = self.ask(wanted, 1, context)?;
        if growth > 1.0 {
            let growth_again;
            (found, growth_again) =
                self.ask(wanted, ((2.0 * growth) as usize).min(MOST_SPARE), context)?;
            repeats.has_uncounted |= growth_again > 1.0 && repeats.near == 0;
        }
        Ok(found)
    }

    /// With `spare` times as many neighbours. It also gives the most that near-copies had swollen a space by.
    fn ask(
        &self,
        wanted: &[Wanted],
        spare: usize,
        context: &Context,
    ) -> Result<(Vec<Surroundings<'a>>, f64)> {
        let (all, sample) =
            (self.whole.space.points(), self.mapping.space(self.sample.points(), context)?);
        let batch = |wanted: &Wanted| {
            let queries = sample.select_rows(wanted.rows.clone()).to_array(context)?;
            // A query finds itself first.
            Ok(QueryBatch { queries, k: spare * (wanted.k + 1) })
        };
        let batches = wanted.iter().map(batch).collect::<Result<_>>()?;
        let lists = all.pass(&Lists { mapping: self.mapping.clone(), batches }, context)?;

        let own = |&row: &usize| self.sample.points().original_row(row);
        let places = wanted.iter().zip(&lists).map(|(wanted, list)| {
            ascending(list.iter().map(|neighbor| neighbor.place).chain(wanted.rows.iter().map(own)))
        });
        let places: Vec<Vec<usize>> = places.collect::<Result<_>>()?;
        let union = ascending(places.iter().flatten().copied())?;
        let fetched = all.take_places(buffer::collect(union.iter().copied())?, context)?;

        let (mut found, mut growth) = (Vec::new(), 1.0f64);
        for (wanted, places) in wanted.iter().zip(&places) {
            let rows = places.iter().map(|place| union.partition_point(|other| other < place));
            let mut part = self.whole.over(fetched.select_rows(buffer::collect(rows)?));
            if !self.mapping.keeps_repeats {
                part = part.merge_copies(context)?.0;
            }
            let points = part.space.points();
            growth = growth.max(places.len() as f64 / points.n_rows() as f64);
            let kept = buffer::collect((0..points.n_rows()).map(|row| points.original_row(row)))?;
            part.merged.sort_unstable();
            let stand_in = |place: &usize| {
                part.merged
                    .binary_search_by_key(place, |pair| pair.0)
                    .ok()
                    .map(|at| part.merged[at].1)
            };
            let position = |row: &usize| {
                kept.binary_search(&std::iter::successors(Some(own(row)), stand_in).last()?).ok()
            };
            let queries = buffer::collect(wanted.rows.iter().filter_map(position))?;
            found.push((self.mapping.space(points, context)?, queries));
        }
        Ok((found, growth))
    }
}

fn ascending(places: impl Iterator<Item = usize>) -> Result<Vec<usize>> {
    let mut places = buffer::collect(places)?;
    places.sort_unstable();
    places.dedup();
    Ok(places)
}
