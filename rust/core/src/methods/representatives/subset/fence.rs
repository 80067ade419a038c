//! How far rows usually lie from a subset, and how far is too far.

use crate::base::buffer;
use crate::{Context, Result};

const MOST_SORTED: usize = 1 << 13;

#[derive(Clone, Copy)]
pub(super) struct Spacing {
    /// The median gap.
    pub grain: f64,
    /// `Q90·max(3, (Q90/Q50)²)`. It moves out with the gaps' skew, since a long tail is part of the data.
    pub fence: f64,
}

impl Spacing {
    /// From the rows' gaps to a subset. Gaps of zero do not count.
    pub fn of(gaps: &[f64], context: &Context) -> Result<Self> {
        let quantiles =
            if gaps.len() <= MOST_SORTED { sorted(gaps)? } else { binned(gaps, context)? };
        let Some([grain, high]) = quantiles else {
            return Ok(Self { grain: 1.0, fence: f64::INFINITY });
        };
        Ok(Self { grain, fence: high * (high / grain).powi(2).max(3.0) })
    }
}

/// The ranks of the median and of the ninth decile among so many values.
fn ranks(count: usize) -> Option<[usize; 2]> {
    count.checked_sub(1).map(|last| [last / 2, last * 9 / 10])
}

fn sorted(gaps: &[f64]) -> Result<Option<[f64; 2]>> {
    let mut bits = buffer::collect(gaps.iter().map(|&gap| (gap as f32).to_bits()))?;
    bits.retain(|&gap| gap > 0);
    let ranks = ranks(bits.len());
    Ok(ranks
        .map(|ranks| ranks.map(|rank| f32::from_bits(*bits.select_nth_unstable(rank).1).into())))
}

/// The median and the ninth decile to within 2%, from a histogram of the gaps' leading bits.
fn binned(gaps: &[f64], context: &Context) -> Result<Option<[f64; 2]>> {
    const DROPPED_BITS: u32 = 18;
    let new = || buffer::zeros::<u32>(1 << (32 - DROPPED_BITS));
    let parts =
        context.for_work(gaps.len() / 4).fold(gaps.chunks(MOST_SORTED), new, |counts, gaps| {
            gaps.iter()
                .for_each(|&gap| counts[((gap as f32).to_bits() >> DROPPED_BITS) as usize] += 1);
            Ok(())
        })?;
    let mut total = 0;
    let up_to = buffer::collect((1..parts[0].len()).map(|bin| {
        total += parts.iter().map(|counts| counts[bin] as usize).sum::<usize>();
        total
    }))?;
    let bin = |rank: usize| 1 + up_to.partition_point(|&count| count <= rank) as u32;
    let middle = |bin: u32| f32::from_bits((2 * bin + 1) << (DROPPED_BITS - 1)).into();
    Ok(ranks(total).map(|ranks| ranks.map(bin).map(middle)))
}
