//! Float sums that have the same bits at any thread count, without a slot for every block.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::{Context, Result};

impl Context<'_> {
    /// Runs `work` on every item and hands the results to `merge` in the items' order.
    /// A result is kept only until those before it have come in.
    pub(crate) fn merge_in_order<I: Iterator + Send, S: Send, T: Send>(
        &self,
        items: I,
        new_scratch: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, I::Item) -> Result<T> + Sync,
        merge: impl FnMut(T) + Send,
    ) -> Result<()> {
        let queue = Mutex::new((0, BTreeMap::new(), merge));
        self.fold(items.enumerate(), new_scratch, |scratch, (position, item)| {
            let part = work(scratch, item)?;
            let (next, waiting, merge) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(position, part);
            while let Some(part) = waiting.remove(next) {
                merge(part);
                *next += 1;
            }
            Ok(())
        })
        .map(drop)
    }
}
