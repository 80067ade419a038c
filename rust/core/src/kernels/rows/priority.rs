//! Priority sampling (Duffield, Lund and Thorup, 2007): a sample without replacement in which an
//! item's chance goes with its importance, and from which weighted sums are unbiased.

use crate::base::buffer;
use crate::{Context, Result};

const BLOCK_ITEMS: usize = 1 << 14;

pub(crate) struct PrioritySample {
    /// The bits of a uniform number over the importance, and the item. The items ascend.
    drawn: Vec<(u64, usize)>,
    /// The least such quotient among the items that were not drawn.
    cutoff: f64,
}

impl PrioritySample {
    /// At most `most` of `len` items. `item` gives each a random key and a positive importance.
    pub fn draw(
        len: usize,
        most: usize,
        item: impl Fn(usize) -> (u64, f64) + Sync,
        context: &Context,
    ) -> Result<Self> {
        let mut ranks = buffer::zeros::<u64>(len)?;
        context.for_work(2 * len).for_each(
            ranks.chunks_mut(BLOCK_ITEMS).enumerate(),
            |(block, ranks)| {
                for (rank, place) in ranks.iter_mut().zip(block * BLOCK_ITEMS..) {
                    let (key, importance) = item(place);
                    let uniform = ((key >> 11) + 1) as i64 as f64 / (1u64 << 53) as f64;
                    *rank = (uniform / importance).to_bits();
                }
                Ok(())
            },
        )?;
        let cutoff = if len > most { nth_least(&ranks, most)? } else { f64::INFINITY.to_bits() };
        let is_drawn = |&(rank, _): &(u64, usize)| rank < cutoff || len <= most;
        let mut drawn = buffer::collect(ranks.iter().copied().zip(0..).filter(is_drawn))?;
        // Items that tie with the cutoff fill up the sample.
        let tied = ranks.iter().copied().zip(0..).filter(|&(rank, _)| rank == cutoff);
        if drawn.len() < most.min(len) {
            drawn.extend(tied.take(most - drawn.len()));
            drawn.sort_unstable_by_key(|&(_, item)| item);
        }
        Ok(Self { drawn, cutoff: f64::from_bits(cutoff) })
    }

    /// The chance that an item of this importance had of being drawn.
    pub fn chance(&self, importance: f64) -> f64 {
        (importance * self.cutoff).min(1.0)
    }

    pub fn ascending(&self) -> impl ExactSizeIterator<Item = usize> {
        self.drawn.iter().map(|&(_, item)| item)
    }

    /// The items in the order of their drawing, so that every prefix is itself a sample.
    pub fn in_order(&self, context: &Context) -> Result<Vec<usize>> {
        let mut drawn = buffer::collect(self.drawn.iter().copied())?;
        context.sort_by(&mut drawn, &|a, b| a.0.cmp(&b.0))?;
        buffer::collect(drawn.into_iter().map(|(_, item)| item))
    }
}

/// The value that has `n` others below it. Values are culled whenever twice that many are held.
fn nth_least(values: &[u64], n: usize) -> Result<u64> {
    let room = (2 * n + 1024).min(values.len() + 1);
    let (mut held, mut bar) = (buffer::with_capacity(room)?, u64::MAX);
    for &value in values {
        if value < bar {
            held.push(value);
            if held.len() == room {
                bar = *held.select_nth_unstable(n).1;
                held.truncate(n + 1);
            }
        }
    }
    Ok(*held.select_nth_unstable(n).1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::mix;

    #[test]
    fn heavy_items_are_drawn_and_the_total_is_kept() {
        let weight = |item: usize| if item == 7 { 50_000.0 } else { 1.0 };
        let item = |item: usize| (mix(item as u64), weight(item));
        let sample = PrioritySample::draw(50_001, 2000, item, &Context::new()).unwrap();
        let total: f64 = sample.ascending().map(|i| weight(i) / sample.chance(weight(i))).sum();
        assert_eq!((sample.ascending().len(), sample.chance(weight(7))), (2000, 1.0));
        assert!((total / 100_000.0 - 1.0).abs() < 0.04, "{total}");
    }
}
