//! The only use of rayon, so that a sequential context never starts a thread.
//!
//! Results must not depend on the thread count. Integer counts and extremes may gather in a worker's
//! state. Float sums go into one slot per block, with blocks fixed by shape, and are added in order.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::buffer;
use crate::{Context, Result};

/// Values in a block of rows: 256 KiB of `f64`, which stays in the second-level cache.
pub(crate) const BLOCK_VALUES: usize = 1 << 15;

/// Below this many nanoseconds of work, waking a thread costs more than it saves.
const MIN_PARALLEL_WORK: usize = 50_000;

pub(crate) fn rows_per_block(columns: usize) -> usize {
    (BLOCK_VALUES / columns.max(1)).max(1)
}

/// `0..len` in ranges of `step`.
pub(crate) fn blocks(
    len: usize,
    step: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + Send {
    (0..len).step_by(step).map(move |start| start..len.min(start.saturating_add(step)))
}

impl Context<'_> {
    pub(crate) fn threads(&self) -> usize {
        if self.sequential { 1 } else { rayon::current_num_threads() }
    }

    /// This context, made sequential if the job takes only about `nanoseconds`.
    pub(crate) fn for_work(&self, nanoseconds: usize) -> Self {
        let mut context = self.clone();
        context.sequential |= nanoseconds < MIN_PARALLEL_WORK;
        context
    }

    /// This context, for work that must stay on the calling thread, as inside a worker.
    pub(crate) fn on_one_thread(&self) -> Self {
        self.for_work(0)
    }

    /// Deals `items` to workers, each with a state of its own, and returns the states: at least one,
    /// in no fixed order. Checks for cancellation before each item.
    pub(crate) fn fold<I, S>(
        &self,
        items: I,
        new_state: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<()> + Sync,
    ) -> Result<Vec<S>>
    where
        I: Iterator + Send,
        S: Send,
    {
        let workers = items.size_hint().1.unwrap_or(usize::MAX).clamp(1, self.threads());
        let queue = Mutex::new(Some(items));
        let lock_queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || lock_queue().as_mut().and_then(Iterator::next);
        let outcomes = Mutex::new(Vec::with_capacity(workers));
        run_workers(workers, &|| {
            let outcome = new_state().and_then(|mut state| {
                while let Some(item) = next() {
                    self.check()?;
                    work(&mut state, item)?;
                }
                Ok(state)
            });
            if outcome.is_err() {
                *lock_queue() = None;
            }
            outcomes.lock().unwrap_or_else(PoisonError::into_inner).push(outcome);
        });
        outcomes.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }

    /// Runs `work` on every item. Zip the items with `chunks_mut` to write results in place.
    pub(crate) fn for_each<I: Iterator + Send>(
        &self,
        items: I,
        work: impl Fn(I::Item) -> Result<()> + Sync,
    ) -> Result<()> {
        self.fold(items, || Ok(()), |(), item| work(item)).map(drop)
    }

    /// One result per item, in the items' order. Each worker has a scratch value.
    pub(crate) fn map<I, S, T>(
        &self,
        items: I,
        work: impl Fn(&mut S, I::Item) -> Result<T> + Sync,
    ) -> Result<Vec<T>>
    where
        I: ExactSizeIterator + Send,
        S: Default + Send,
        T: Send,
    {
        let mut slots = buffer::collect((0..items.len()).map(|_| None))?;
        self.fold(
            items.zip(&mut slots),
            || Ok(S::default()),
            |scratch, (item, slot)| {
                *slot = Some(work(scratch, item)?);
                Ok(())
            },
        )?;
        buffer::collect(slots.into_iter().flatten())
    }

    /// `value(i)` for each `i` below `len`, where that takes a few nanoseconds.
    pub(crate) fn tabulate<T: bytemuck::Zeroable + Send>(
        &self,
        len: usize,
        value: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut values = buffer::zeros(len)?;
        self.for_work(len).for_each(
            values.chunks_mut(BLOCK_VALUES).enumerate(),
            |(block, values)| {
                for (i, to) in values.iter_mut().enumerate() {
                    *to = value(block * BLOCK_VALUES + i);
                }
                Ok(())
            },
        )?;
        Ok(values)
    }

    /// The `i` below `len` that are wanted, in ascending order.
    pub(crate) fn positions(
        &self,
        len: usize,
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<usize>> {
        let context = self.for_work(len);
        let count = |(): &mut (), block: Range<usize>| Ok(block.filter(|&i| is_wanted(i)).count());
        let counts = context.map(blocks(len, BLOCK_VALUES), count)?;
        let mut found = buffer::zeros(counts.iter().sum())?;
        let mut rest = &mut found[..];
        let parts = counts.iter().filter_map(|&count| rest.split_off_mut(..count));
        context.for_each(blocks(len, BLOCK_VALUES).zip(parts), |(block, part)| {
            let mut next = 0;
            // Writing every position and keeping some needs no branch that could be mispredicted.
            for i in block {
                let Some(to) = part.get_mut(next) else { break };
                (*to, next) = (i, next + usize::from(is_wanted(i)));
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// Runs both, side by side if there are threads.
    pub(crate) fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> Result<A> + Send,
        second: impl FnOnce() -> Result<B> + Send,
    ) -> Result<(A, B)> {
        if self.sequential {
            return Ok((first()?, second()?));
        }
        let (first, second) = rayon::join(first, second);
        Ok((first?, second?))
    }

    /// An unstable sort that can be cancelled. Equal items fall alike at any thread count.
    pub(crate) fn sort_by<T: Send>(
        &self,
        items: &mut [T],
        compare: &(impl Fn(&T, &T) -> Ordering + Sync),
    ) -> Result<()> {
        const AT_ONCE: usize = 1 << 18;
        self.check()?;
        if items.len() <= AT_ONCE {
            items.sort_unstable_by(compare);
            return Ok(());
        }
        let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, compare);
        self.join(|| self.sort_by(low, compare), || self.sort_by(high, compare)).map(drop)
    }
}

fn run_workers(count: usize, worker: &(dyn Fn() + Sync)) {
    if count == 1 {
        worker();
    } else {
        rayon::join(|| run_workers(count / 2, worker), || run_workers(count - count / 2, worker));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::*;
    use crate::Error;

    #[test]
    fn map_keeps_the_order() {
        let squares = Context::new().map(0..1000usize, |(), i| Ok(i * i)).unwrap();
        assert!(squares.into_iter().eq((0..1000).map(|i| i * i)));
    }

    #[test]
    fn a_sort_in_parts_is_whole() {
        let mut items: Vec<u64> = (0..1 << 21).map(|i| i * 7919 % (1 << 21)).collect();
        Context::new().sort_by(&mut items, &u64::cmp).unwrap();
        assert!(items.into_iter().eq(0..1 << 21));
    }

    #[test]
    fn a_cancelled_context_does_no_work() {
        let stop = AtomicBool::new(true);
        let outcome = Context::new().with_cancel(&stop).for_each(0..9, |_| panic!("ran an item"));
        assert_eq!(outcome, Err(Error::Cancelled));
    }
}
