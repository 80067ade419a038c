//! Priority sampling (Duffield, Lund and Thorup, 2007): a sample without replacement in which an
//! item's chance goes with its importance, and from which weighted sums are unbiased.

use crate::base::buffer;
use crate::{Context, Result};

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
        let ranks = context.tabulate(len, |place| {
            let (key, importance) = item(place);
            let uniform = ((key >> 11) + 1) as i64 as f64 / (1u64 << 53) as f64;
            (uniform / importance).to_bits()
        })?;
        let bound = rough_bound(&ranks, most)?;
        let mut items = context.positions(len, |place| ranks[place] <= bound)?;
        if items.len() <= most {
            items = buffer::collect(0..len)?;
        }
        let mut drawn = context.tabulate(items.len(), |i| (ranks[items[i]], items[i]))?;
        let mut cutoff = f64::INFINITY;
        if len > most {
            let mut ranks = buffer::collect(drawn.iter().map(|own| own.0))?;
            let (below, &mut rank, _) = ranks.select_nth_unstable(most);
            // The first items that tie with the cutoff fill up the sample.
            let mut n_tied = below.iter().filter(|&&own| own == rank).count();
            drawn.retain(|own| {
                own.0 < rank
                    || (own.0 == rank && n_tied > 0 && {
                        n_tied -= 1;
                        true
                    })
            });
            cutoff = f64::from_bits(rank);
        }
        Ok(Self { drawn, cutoff })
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

/// A value that somewhat over `n` of the values are all but sure not to exceed, from a few of them.
fn rough_bound(values: &[u64], n: usize) -> Result<u64> {
    let step = values.len().div_ceil(4096).max(1);
    let mut some = buffer::collect(values.iter().copied().step_by(step))?;
    let place = n / step + 5 * (n / step).isqrt() + 8;
    Ok(if place < some.len() { *some.select_nth_unstable(place).1 } else { u64::MAX })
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
