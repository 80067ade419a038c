//! How far rows usually lie from a subset, and how far is too far.

use crate::Result;
use crate::base::buffer;

#[derive(Clone, Copy)]
pub(super) struct Spacing {
    /// The median gap.
    pub grain: f64,
    /// `Q90·max(3, (Q90/Q50)²)`. It moves out with the gaps' skew, since a long tail is part of the data.
    pub fence: f64,
}

impl Spacing {
    /// From the rows' gaps to a subset. Gaps of zero do not count.
    pub fn of(gaps: &[f64]) -> Result<Self> {
        let mut bits = buffer::collect(gaps.iter().map(|&gap| (gap as f32).to_bits()))?;
        let n_zeros = bits.iter().filter(|&&gap| gap == 0).count();
        let Some(last) = (bits.len() - n_zeros).checked_sub(1) else {
            return Ok(Self { grain: 1.0, fence: f64::INFINITY });
        };
        let mut quantile = |rank: usize, among: usize| {
            f64::from(f32::from_bits(
                *bits[..=n_zeros + among].select_nth_unstable(n_zeros + rank).1,
            ))
        };
        let high = quantile(last * 9 / 10, last);
        let grain = quantile(last / 2, last * 9 / 10);
        Ok(Self { grain, fence: high * (high / grain).powi(2).max(3.0) })
    }
}
