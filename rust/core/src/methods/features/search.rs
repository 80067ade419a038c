//! The greedy searches, over any way of judging a subset of the columns.

use crate::{Context, Result};

/// What adding one column to a subset would do.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    /// Higher is better. It compares the candidates for one subset.
    pub merit: f64,
    /// The least difference of merit that is more than noise.
    pub noise: f64,
    /// Whether the subset is better with the column than without.
    pub helps: bool,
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
        standings.sort_by(|(_, a), (_, b)| b.helps.cmp(&a.helps).then(b.merit.total_cmp(&a.merit)));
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

/// Removes the column that adds least to the others, for as long as one does not help, or down to
/// `fewest` if that is given. Returns the removed columns, the last first.
pub(super) fn eliminate<J: Judge>(
    judge: &J,
    fixed: &[usize],
    free: &mut Vec<usize>,
    fewest: Option<usize>,
    context: &Context,
) -> Result<Vec<usize>> {
    let stage = context.stage("removing columns", free.len());
    let mut removed = Vec::new();
    while free.len() > fewest.unwrap_or(0) {
        let mut trials = Vec::new();
        try_given_the_rest(
            judge,
            Path::along(judge, fixed, context)?.state,
            free,
            &mut trials,
            context,
        )?;
        let least = (0..free.len()).rev().min_by(|&a, &b| {
            trials[a].helps.cmp(&trials[b].helps).then(trials[a].merit.total_cmp(&trials[b].merit))
        });
        match least {
            Some(least) if fewest.is_some() || !trials[least].helps => {
                removed.insert(0, free.remove(least))
            }
            _ => break,
        }
        stage.advance(1)?;
    }
    Ok(removed)
}

/// Each column's trial against all the others. Halving takes E·log E additions, not E².
fn try_given_the_rest<J: Judge>(
    judge: &J,
    mut state: J::State,
    columns: &[usize],
    trials: &mut Vec<Trial>,
    context: &Context,
) -> Result<()> {
    if columns.len() == 1 {
        trials.extend(judge.try_each(&state, columns, context)?);
        return Ok(());
    }
    let (left, right) = columns.split_at(columns.len() / 2);
    let mut with_right = judge.copy(&state)?;
    right.iter().try_for_each(|&column| judge.add(&mut with_right, column, context))?;
    try_given_the_rest(judge, with_right, left, trials, context)?;
    left.iter().try_for_each(|&column| judge.add(&mut state, column, context))?;
    try_given_the_rest(judge, state, right, trials, context)
}

/// Undoes early choices that later ones made poor: drops those that no longer help, and swaps any
/// for a clearly better column of the pool.
pub(super) fn polish<J: Judge>(
    judge: &J,
    fixed: &[usize],
    free: &mut Vec<usize>,
    pool: &[usize],
    context: &Context,
) -> Result<()> {
    const ROUNDS: usize = 3;
    for _ in 0..ROUNDS {
        eliminate(judge, fixed, free, None, context)?;
        let before = free.clone();
        for place in 0..free.len() {
            let rest = [fixed, &free[..place], &free[place + 1..]].concat();
            let standings = Path::along(judge, &rest, context)?.standings(pool)?;
            let (best, trial) = standings[0];
            let beats = |(column, held): &(usize, Trial)| {
                *column == free[place] && trial.merit > held.merit + trial.noise
            };
            if standings.iter().any(beats) {
                free[place] = best;
            }
        }
        if *free == before {
            break;
        }
    }
    Ok(())
}
