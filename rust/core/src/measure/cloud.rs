//! A table made ready for an estimator: scaled, without repeats, and with its rounding undone.

use rand::RngExt;

use super::chunked_knn::{ChunkedKnn, Wanted};
use super::given_lists::{DistinctLists, NeighborLists};
use super::neighborhoods::Neighborhoods;
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::base::random::{draw_positions, seeded};
use crate::data::points::Points;
use crate::data::validate::validate_for_passes;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::{Nearest, estimate_ahead, most_neighbors};
use crate::kernels::rows::Sample;
use crate::prepare::{Findings, Prepared, Repeats, RowOrder, Sampled, prepare, prepare_validated};
use crate::{Context, DistanceOptions, Result, Table};

/// Products of coordinates that one search may cost, and the limits on its queries.
const SEARCH_BUDGET: usize = 200_000_000_000;
const QUERIES: (usize, usize) = (2048, 100_000);
/// Rounding shows in distances of fewer steps than this.
const FELT_STEPS: f64 = 5.0;
/// The queries of a pilot search, which shows whether rounding is felt.
const PILOT: usize = 64;

/// Which rows of a large table may be neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// All of them, found chunk by chunk for a sample of queries.
    AllRows,
    /// Only the rows of a sample that fits in memory.
    Sample,
}

pub(crate) struct Cloud<'a> {
    /// Its rows are in the table's order.
    pub space: Space<'a>,
    pub theiler: usize,
    pub findings: Findings,
    /// See [`Prepared::merged`].
    pub merged: Vec<(usize, usize)>,
    /// Every row, repeats included, and the rounding steps.
    pub whole: Prepared<'a>,
    /// How many repeats were put back, because they coincide by chance.
    pub restored: usize,
    /// The share of all pairs that should so coincide, but are not in the cloud.
    pub missing_pairs: f64,
    /// The share of the rounding's cells that hold a row, if the rows lie on a curve or a sheet that
    /// cuts across them or the cells are uneven, and otherwise 0. Such rounding cannot be undone.
    pub blurred: f64,
    pub random_state: u64,
    /// The rows of a large table. Then `space` holds only those that the last search met.
    pub chunked: Option<ChunkedKnn<'a>>,
    /// The caller's own neighbours. Then `space` has no coordinates, and only numbers the rows.
    pub given: Option<DistinctLists>,
}

/// How many queries a search among so many rows can afford.
pub(crate) fn affordable_queries(space: &Space) -> usize {
    let per_query = space.n_rows().saturating_mul(space.n_columns());
    match space.metric().is_matrix() {
        true => space.n_rows(),
        false => (SEARCH_BUDGET / per_query).clamp(QUERIES.0, QUERIES.1),
    }
}

impl<'a> Cloud<'a> {
    /// The cloud of every row of a table in memory.
    pub fn new(table: Table<'a>, options: &DistanceOptions, context: &Context) -> Result<Self> {
        let (prepared, findings) = prepare(table, &options.preparation(), context)?;
        Self::of(prepared, findings, options, context)
    }

    /// The cloud of a large table, which must be in chunks if the `reach` is all rows.
    pub fn of_large(
        table: Table<'a>,
        options: &DistanceOptions,
        reach: Reach,
        context: &Context,
    ) -> Result<Self> {
        let mut findings = Findings::default();
        let data = validate_for_passes(table, options.nan_policy, &mut findings.notes, context)?;
        // Chunks check their rows as they are searched.
        if !data.points.is_chunked() {
            options.metric.check_rows(&data.points, context)?;
        }
        let (all, mut findings, _) =
            prepare_validated(data, findings, &options.preparation(), usize::MAX, context)?;
        if reach == Reach::AllRows {
            let chunked;
            (chunked, findings.repeats) =
                ChunkedKnn::new(all.clone(), options.random_state, context)?;
            return Ok(Self { chunked: Some(chunked), ..Self::unmerged(all, findings, options) });
        }
        let (sampled, sample) = all.sampled(table.most_fetched(), options.random_state, context)?;
        let (size, covered, n_rows) =
            (sample.picks.len(), sample.rows_covered(), all.space.n_rows());
        findings.repeats = Repeats::exact(covered - size);
        findings.sample = (covered < n_rows).then_some(Sampled { size, n_rows });
        Self::of(sampled, findings, options, context)
    }

    /// The cloud of which only each row's neighbours are known, in lists of at least `k`.
    pub fn of_lists(lists: NeighborLists<'a>, k: usize, options: &DistanceOptions) -> Result<Self> {
        ensure_input!(
            lists.indices.is_some(),
            "these are the neighbours of queries, but the estimate needs those of the table's own \
             rows; find them without queries, or use local_dimension"
        );
        let given = DistinctLists::of(lists, k, options)?;
        let points = Points::new(lists.distances).select_rows(given.rows.clone());
        let whole = Prepared::as_given(Space::of_coordinates(points, Metric::Euclidean));
        let findings = Findings { repeats: given.repeats(), ..Findings::default() };
        Ok(Self { given: Some(given), ..Self::unmerged(whole, findings, options) })
    }

    /// The cloud of rows that are prepared, but still hold their copies.
    pub fn of(
        whole: Prepared<'a>,
        mut findings: Findings,
        options: &DistanceOptions,
        context: &Context,
    ) -> Result<Self> {
        let (Prepared { space, merged, .. }, repeats) = whole.clone().merge_copies(context)?;
        findings.repeats.add(repeats);
        if options.theiler == 0 {
            findings.order = RowOrder::of(&space, context)?;
        }
        let theiler = findings.order.window(options.theiler);
        Ok(Self { space, merged, theiler, ..Self::unmerged(whole, findings, options) })
    }

    fn unmerged(whole: Prepared<'a>, findings: Findings, options: &DistanceOptions) -> Self {
        Self {
            space: whole.space.clone(),
            theiler: options.theiler,
            findings,
            merged: Vec::new(),
            whole,
            restored: 0,
            missing_pairs: 0.0,
            blurred: 0.0,
            random_state: options.random_state,
            chunked: None,
            given: None,
        }
    }

    pub fn n_rows(&self) -> usize {
        self.chunked.as_ref().map_or(self.space.n_rows(), |chunked| chunked.n_rows)
    }

    /// Distances near this show the rounding rather than the data.
    pub fn resolution(&self) -> f64 {
        self.whole.resolution()
    }

    pub fn most_neighbors(&self) -> usize {
        match &self.given {
            Some(given) => given.most_neighbors(),
            None => most_neighbors(self.n_rows(), self.theiler),
        }
    }

    /// At most `size` rows, in the table's order.
    pub fn sample(&self, size: usize, context: &Context) -> Result<Vec<usize>> {
        self.sample_of(&self.space, size, context)
    }

    /// At most `size` rows of a part of the cloud, in the table's order. The choice depends on the
    /// rows' contents, not on their order.
    pub fn sample_of(&self, part: &Space, size: usize, context: &Context) -> Result<Vec<usize>> {
        if part.n_rows() <= size {
            return buffer::collect(0..part.n_rows());
        }
        let mut rows = if self.restored > 0 {
            // Repeats share their contents, so only their places can tell them apart.
            draw_positions(
                part.n_rows(),
                size,
                &mut seeded(self.random_state, part.n_rows() as u64),
            )
        } else {
            Sample::draw(part.points(), size, self.random_state, context)?.rows()?
        };
        rows.sort_unstable();
        Ok(rows)
    }

    /// The space of at most `size` rows.
    pub fn thinned(&self, size: usize, context: &Context) -> Result<Space<'a>> {
        if self.n_rows() <= size {
            return Ok(self.space.clone());
        }
        Ok(self.space.select_rows(self.sample(size, context)?))
    }

    /// At most `count` rows of the space. Those of a large table are first brought into it, each with `k` neighbours.
    fn queries(&mut self, k: usize, count: usize, context: &Context) -> Result<Vec<usize>> {
        let Some(chunked) = &self.chunked else { return self.sample(count, context) };
        let wanted = Wanted { rows: self.sample_of(&chunked.sample, count, context)?, k };
        let mut queries;
        (self.space, queries) =
            chunked.surroundings(&[wanted], &mut self.findings.repeats, context)?.remove(0);
        queries.sort_unstable();
        queries.dedup();
        Ok(queries)
    }

    /// The `k` neighbours of at most `n_queries` rows. Rounding that they would feel is undone first.
    pub fn search(
        &mut self,
        k: usize,
        n_queries: usize,
        context: &Context,
    ) -> Result<Neighborhoods> {
        if let Some(given) = &self.given {
            return given.neighborhoods(k);
        }
        let search = |cloud: &mut Self, n_queries: usize| {
            let queries = cloud.queries(k, n_queries, context)?;
            Neighborhoods::find(&cloud.space, queries, k, cloud.theiler, context)
        };
        // Noise in every cell would make the rows dense, and a sparse table's zeros are exact.
        if self.space.is_sparse() {
            return search(self, n_queries);
        }
        if self.findings.dither.is_none() {
            self.restore_coincidences(context)?;
        }
        let felt = FELT_STEPS * self.resolution();
        if self.findings.dither.is_some() || felt == 0.0 {
            if self.chunked.is_none() && n_queries >= self.n_rows() {
                estimate_ahead(&self.space, context)?;
            }
            return search(self, n_queries);
        }
        // Where a few queries leave no doubt, the full search is made once only.
        let has_pilot = self.chunked.is_none() && self.n_rows().min(n_queries) >= 8 * PILOT;
        if !(has_pilot && search(self, PILOT)?.share_within(k.min(16), felt) > 0.75) {
            let found = search(self, n_queries)?;
            if found.share_within(k.min(16), felt) <= 0.5 {
                return Ok(found);
            }
        }
        self.dither(context)?;
        search(self, n_queries)
    }

    /// The `k` neighbours of at most `n_queries` rows, for an estimate of the whole cloud.
    ///
    /// A Theiler window keeps out a row's own stretch of a trajectory, but if that is finely sampled
    /// its neighbours still come in runs from a few other stretches. Then rows are skipped.
    pub fn search_apart(
        &mut self,
        k: usize,
        n_queries: usize,
        context: &Context,
    ) -> Result<Neighborhoods> {
        const FEWEST_ROWS: usize = 400;
        let (n_rows, mut stride) = (self.n_rows(), 1);
        loop {
            let (found, half) = (self.search(k, n_queries, context)?, self.n_rows() / 2);
            let can_halve = stride <= self.theiler
                && half >= FEWEST_ROWS
                && most_neighbors(half, self.theiler) >= k;
            if can_halve && found.come_in_runs() {
                self.space =
                    self.space.select_rows(buffer::collect((0..self.n_rows()).step_by(2))?);
                stride *= 2;
                continue;
            }
            self.findings.stride = (stride > 1).then_some((stride, n_rows));
            return Ok(found);
        }
    }

    /// Lists of `k` neighbours as they would be among `size` of the rows, and the number of queries.
    /// One deeper search is thinned at random several times, so little depends on the seed.
    pub fn search_among(
        &mut self,
        size: usize,
        k: usize,
        n_queries: usize,
        context: &Context,
    ) -> Result<(Neighborhoods, usize)> {
        const MOST_QUERIES: usize = 8192;
        const DRAWS: usize = 12;
        const MOST_THINNED: usize = 8;
        if self.resolution() > 0.0 {
            // This undoes coarse rounding, which may put rows back.
            self.search(k, PILOT, context)?;
        }
        self.space = self.thinned(size.saturating_mul(MOST_THINNED), context)?;
        // So many hold `k` of the chosen rows all but always.
        let depth = (k as f64 + 3.0 * (k as f64).sqrt()) * self.n_rows() as f64 / size as f64;
        let depth = (depth as usize).min(self.most_neighbors());
        let rows = self.sample(n_queries.min(MOST_QUERIES), context)?;
        let deep = Neighborhoods::find(&self.space, rows, depth, self.theiler, context)?;
        let queries = buffer::collect(deep.queries.iter().flat_map(|&row| [row; DRAWS]))?;
        let mut nearest = Nearest::new(queries.len(), k)?;
        for query in 0..deep.queries.len() {
            context.check()?;
            let (distances, indices) = deep.nearest.list(query);
            // A row's draws follow from its neighbourhood, whatever its place and the units.
            let key = ((distances[0] / distances[depth - 1]) as f32).to_bits() >> 4;
            let mut random = seeded(self.random_state, key.into());
            for list in DRAWS * query..DRAWS * (query + 1) {
                let mut taken = 0;
                for rank in 0..depth {
                    let is_drawn =
                        random.random_range(rank..self.n_rows() - 1) < rank + size - 1 - taken;
                    if is_drawn || depth - rank == k - taken {
                        nearest.distances[(list, taken)] = distances[rank];
                        nearest.indices[(list, taken)] = indices[rank];
                        taken += 1;
                        if taken == k {
                            break;
                        }
                    }
                }
            }
        }
        Ok((Neighborhoods { queries, nearest }, deep.queries.len()))
    }

    /// Records it if only `n_queries` of the rows had their neighbours found.
    pub fn record_queries(&mut self, n_queries: usize) {
        let is_sample = n_queries < self.n_rows() && self.given.is_none();
        self.findings.queries = is_sample.then(|| (n_queries, self.n_rows()));
    }
}
