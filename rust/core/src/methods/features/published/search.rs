//! The forward searches, over any way of judging a subset of the columns.

use std::cmp::Ordering;

use crate::{Context, Result};

/// What adding one column to a subset would do.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    /// Higher is better. It compares the candidates for one subset.
    pub merit: f64,
    /// Whether the subset is better with the column than without.
    pub helps: bool,
}

impl Trial {
    /// Those that help are greater, and then those of more merit.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.helps.cmp(&other.helps).then(self.merit.total_cmp(&other.merit))
    }
}

pub(super) trait Judge {
    type State;

    fn empty(&self, context: &Context) -> Result<Self::State>;

    fn copy(&self, state: &Self::State) -> Result<Self::State>;

    fn add(&self, state: &mut Self::State, column: usize, context: &Context) -> Result<()>;

    /// A trial for each of the ascending `candidates`.
    fn try_each(
        &self,
        state: &Self::State,
        candidates: &[usize],
        context: &Context,
    ) -> Result<Vec<Trial>>;

    /// The number that users see after each step.
    fn score(&self, state: &Self::State) -> f64;
}

/// Columns in the order in which they were added, with the score after each.
pub(super) struct Path<'a, J: Judge> {
    judge: &'a J,
    context: &'a Context<'a>,
    pub state: J::State,
    pub order: Vec<usize>,
    pub scores: Vec<f64>,
}

impl<'a, J: Judge> Path<'a, J> {
    pub fn along(judge: &'a J, columns: &[usize], context: &'a Context<'a>) -> Result<Self> {
        let mut path = Self {
            judge,
            context,
            state: judge.empty(context)?,
            order: Vec::new(),
            scores: Vec::new(),
        };
        columns.iter().try_for_each(|&column| path.take(column))?;
        Ok(path)
    }

    pub fn take(&mut self, column: usize) -> Result<()> {
        self.judge.add(&mut self.state, column, self.context)?;
        self.order.push(column);
        self.scores.push(self.judge.score(&self.state));
        Ok(())
    }

    /// Those of the ascending `pool` that are not on the path.
    pub fn others(&self, pool: &[usize]) -> Vec<usize> {
        let mut taken = self.order.clone();
        taken.sort_unstable();
        pool.iter().copied().filter(|column| taken.binary_search(column).is_err()).collect()
    }

    /// The rest of the pool from the best down: those that help, by merit, and then the others.
    pub fn standings(&self, pool: &[usize]) -> Result<Vec<(usize, Trial)>> {
        let candidates = self.others(pool);
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        let trials = self.judge.try_each(&self.state, &candidates, self.context)?;
        let mut standings: Vec<_> = candidates.into_iter().zip(trials).collect();
        standings.sort_by(|(_, a), (_, b)| b.compare(a));
        Ok(standings)
    }

    /// Adds the best column while one helps, up to `most` on the path. Returns the standings at the end.
    pub fn grow(&mut self, pool: &[usize], most: usize) -> Result<Vec<(usize, Trial)>> {
        self.advance(pool, most, |trial| trial.helps)
    }

    /// Adds the best column, whether or not it helps, up to `length`.
    pub fn extend(&mut self, pool: &[usize], length: usize) -> Result<Vec<(usize, Trial)>> {
        self.advance(pool, length, |_| true)
    }

    fn advance(
        &mut self,
        pool: &[usize],
        most: usize,
        accepts: impl Fn(&Trial) -> bool,
    ) -> Result<Vec<(usize, Trial)>> {
        let stage = self
            .context
            .stage("adding columns", most.min(pool.len()).saturating_sub(self.order.len()));
        loop {
            let standings = self.standings(pool)?;
            match standings.first() {
                Some((column, trial)) if self.order.len() < most && accepts(trial) => {
                    self.take(*column)?
                }
                _ => return Ok(standings),
            }
            stage.advance(1)?;
        }
    }
}
