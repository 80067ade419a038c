//! A table made ready for an estimator: scaled, without repeats, and with its rounding undone.

use super::neighborhoods::Neighborhoods;
use super::options::DistanceOptions;
use crate::base::buffer;
use crate::base::note::counted;
use crate::base::random::seeded;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::{Crowd, Wanted, most_neighbors};
use crate::kernels::rows::{Sample, sampled_note};
use crate::prepare::{Prepared, prepare};
use crate::{Context, Note, NoteCode, Result, Table};

/// Products of coordinates that one search may cost, and the limits on its queries.
const SEARCH_BUDGET: usize = 200_000_000_000;
const QUERIES: (usize, usize) = (2048, 100_000);
/// Rounding shows in distances of fewer steps than this.
const FELT_STEPS: f64 = 5.0;
/// The queries of a first look at whether it does.
const GLANCE: usize = 64;

pub(super) struct Cloud<'a> {
    /// Its rows are in the table's order.
    pub space: Space<'a>,
    pub theiler: usize,
    pub notes: Vec<Note>,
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
    pub is_dithered: bool,
    pub random_state: u64,
    /// The rows of a large table. Then `space` holds only those that the last search met.
    pub crowd: Option<Crowd<'a>>,
}

/// How many queries a search among so many rows can afford.
pub(super) fn affordable_queries(space: &Space) -> usize {
    let per_query = space.n_rows().saturating_mul(space.n_columns());
    match space.metric() {
        Metric::Precomputed => space.n_rows(),
        _ => (SEARCH_BUDGET / per_query).clamp(QUERIES.0, QUERIES.1),
    }
}

impl<'a> Cloud<'a> {
    pub fn new(table: Table<'a>, options: &DistanceOptions, context: &Context) -> Result<Self> {
        let mut notes = Vec::new();
        let prepared = prepare(table, &options.preparation(), &mut notes, context)?;
        Self::of((prepared, None), options, notes, context)
    }

    /// The same for a table that may be large, and must be chunked if it is to be searched `among_all` rows.
    pub fn bounded(
        table: Table<'a>,
        options: &DistanceOptions,
        among_all: bool,
        context: &Context,
    ) -> Result<Self> {
        let mut notes = Vec::new();
        let rows = options.bounded_rows(table, among_all, &mut notes, context)?;
        Self::of(rows, options, notes, context)
    }

    pub fn of(
        (prepared, crowd): (Prepared<'a>, Option<Crowd<'a>>),
        options: &DistanceOptions,
        mut notes: Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let whole = prepared.clone();
        let Prepared { space, merged, .. } =
            if crowd.is_some() { prepared } else { prepared.merge_copies(&mut notes, context)? };
        let DistanceOptions { theiler, random_state, .. } = *options;
        Ok(Self {
            space,
            theiler,
            notes,
            merged,
            whole,
            restored: 0,
            missing_pairs: 0.0,
            blurred: 0.0,
            is_dithered: false,
            random_state,
            crowd,
        })
    }

    pub fn n_rows(&self) -> usize {
        self.crowd.as_ref().map_or(self.space.n_rows(), |crowd| crowd.n_rows)
    }

    /// Distances near this show the rounding rather than the data.
    pub fn resolution(&self) -> f64 {
        self.whole.resolution()
    }

    pub fn most_neighbors(&self) -> usize {
        most_neighbors(self.n_rows(), self.theiler)
    }

    /// Why an estimator that needs `k` neighbours has no answer.
    pub fn too_few_for(&self, k: usize) -> Note {
        let window = match self.theiler {
            0 => String::new(),
            theiler => format!(" outside a Theiler window of {theiler}"),
        };
        let rows = counted(self.n_rows(), "distinct row");
        let message = format!(
            "With {rows} there are too few rows to give each {k} neighbours{window}; add rows."
        );
        Note::new(NoteCode::TooFewPoints, message)
    }

    /// At most `size` rows, in the table's order.
    pub fn sample(&self, size: usize, context: &Context) -> Result<Vec<usize>> {
        self.sample_of(&self.space, size, context)
    }

    /// The same from a part of the cloud. The choice depends on the rows' contents, not their order.
    pub fn sample_of(&self, part: &Space, size: usize, context: &Context) -> Result<Vec<usize>> {
        if part.n_rows() <= size {
            return buffer::collect(0..part.n_rows());
        }
        let mut rows = if self.restored > 0 {
            // Repeats share their contents, so only their places can tell them apart.
            let mut random = seeded(self.random_state, part.n_rows() as u64);
            rand::seq::index::sample(&mut random, part.n_rows(), size).into_vec()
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

    /// At most `count` rows of the space. A crowd's are first brought into it, each with `k` neighbours.
    fn queries(&mut self, k: usize, count: usize, context: &Context) -> Result<Vec<usize>> {
        let Some(crowd) = &self.crowd else { return self.sample(count, context) };
        let wanted =
            Wanted { rows: self.sample_of(&crowd.sample, count, context)?, k, thinning: 1 };
        let mut queries;
        (self.space, queries) = crowd.surroundings(&[wanted], &mut self.notes, context)?.remove(0);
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
        let search = |cloud: &mut Self, n_queries: usize| {
            let queries = cloud.queries(k, n_queries, context)?;
            Neighborhoods::find(&cloud.space, queries, k, cloud.theiler, context)
        };
        if !self.is_dithered {
            self.restore_coincidences(context)?;
        }
        let felt = FELT_STEPS * self.resolution();
        if self.is_dithered || felt == 0.0 {
            return search(self, n_queries);
        }
        // Where a few queries leave no doubt, the full search is made once only.
        let glances = self.crowd.is_none() && self.n_rows().min(n_queries) >= 8 * GLANCE;
        if !(glances && search(self, GLANCE)?.share_within(k.min(16), felt) > 0.75) {
            let found = search(self, n_queries)?;
            if found.share_within(k.min(16), felt) <= 0.5 {
                return Ok(found);
            }
        }
        self.dither(context)?;
        search(self, n_queries)
    }

    /// As [`Self::search`], for an estimate of the whole cloud.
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
            if stride > 1 {
                let message = format!(
                    "Kept one in {stride} of the {n_rows} rows, since rows that follow each other so \
                     closely add no independent neighbours; a longer record would add more."
                );
                self.notes.push(Note::new(NoteCode::Oversampled, message));
            }
            return Ok(found);
        }
    }

    /// Says so if `n_queries` is not all rows.
    pub fn note_sampling(&mut self, n_queries: usize) {
        if n_queries < self.n_rows() {
            let done = format!(
                "Measured from a random sample of {n_queries} rows to all {}",
                self.n_rows()
            );
            self.notes.push(sampled_note(&done));
        }
    }
}
