//! A random sample of the distinct rows that depends on their contents alone, so that row order,
//! threads and chunking do not change it.

use super::hash::{RowHasher, term};
use super::picks::{Pick, Picks};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::{Context, Result};

/// The distinct rows with the least keys, in key order: every prefix is itself a sample.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sample {
    pub picks: Vec<Pick>,
}

/// A row's place in the random order.
#[inline(always)]
pub(crate) fn sample_key(hash: u64, random_state: u64) -> u64 {
    mix(hash ^ mix(random_state.wrapping_add(1)))
}

#[inline(always)]
fn into_keys(hashes: &mut [u64], random_state: u64) {
    for hash in hashes {
        *hash = sample_key(*hash, random_state);
    }
}

impl Sample {
    /// At most `size` distinct rows, in one pass and with memory for the sample only.
    pub fn draw(
        points: &Points,
        size: usize,
        random_state: u64,
        context: &Context,
    ) -> Result<Self> {
        Self::draw_with(points, None, size, random_state, context)
    }

    /// At most `size` distinct rows, where each row's `target` is part of its contents.
    pub fn draw_with(
        points: &Points,
        target: Option<&[f64]>,
        size: usize,
        random_state: u64,
        context: &Context,
    ) -> Result<Self> {
        Self::raising_threshold(points.population(), size, |threshold| {
            let sample = Self::below(threshold, points, target, size, random_state, context)?;
            let found = sample.picks.len();
            Ok((sample, found))
        })
    }

    /// Calls `draw` until the distinct rows that it finds under its threshold are `size`, or all.
    pub(super) fn raising_threshold<T>(
        n_rows: usize,
        size: usize,
        draw: impl Fn(u64) -> Result<(T, usize)>,
    ) -> Result<T> {
        // Keys are uniform, so the threshold can be guessed. Repeats can leave the guess short.
        let expected = size as f64 + 6.0 * (size as f64).sqrt() + 16.0;
        let mut threshold = (expected / n_rows as f64 * u64::MAX as f64) as u64;
        loop {
            let (sample, found) = draw(threshold)?;
            if found == size || threshold == u64::MAX {
                return Ok(sample);
            }
            threshold = (threshold as f64 * 1.5 * expected / found as f64) as u64;
        }
    }

    pub(super) fn below(
        threshold: u64,
        points: &Points,
        target: Option<&[f64]>,
        size: usize,
        random_state: u64,
        context: &Context,
    ) -> Result<Self> {
        let hasher = RowHasher::new(points)?;
        let parts = hasher.context(context).fold(
            blocks(points.n_rows(), hasher.step),
            || Ok((Picks::new(size, threshold, points.n_rows())?, Vec::new(), Vec::new())),
            |(picks, staging, hashes), rows| {
                let hashes = buffer::scratch(hashes, rows.len())?;
                hasher.hash(rows.start, hashes, staging)?;
                for (hash, &value) in
                    hashes.iter_mut().zip(target.map_or(&[][..], |target| &target[rows.clone()]))
                {
                    *hash = hash.wrapping_add(term(value, 0));
                }
                vectorized!(_ => into_keys(hashes, random_state));
                picks.offer(rows.start, hashes);
                Ok(())
            },
        )?;
        let mut parts = parts.into_iter().map(|part| part.0);
        let mut all = parts.next().expect("a state for each worker");
        parts.for_each(|part| all.merge(part));
        let mut sample = Self { picks: all.in_key_order() };
        if points.population() > points.n_rows() {
            let copies =
                |pick: &Pick| points.copies(pick.row as usize).try_into().unwrap_or(u32::MAX);
            sample.picks.iter_mut().for_each(|pick| pick.copies = copies(pick));
        }
        Ok(sample)
    }

    /// The sampled rows' positions, in key order.
    pub fn rows(&self) -> Result<Vec<usize>> {
        buffer::collect(self.picks.iter().map(|pick| pick.row as usize))
    }

    /// How many rows of the table the sample stands for, copies included.
    pub fn rows_covered(&self) -> usize {
        self.picks.iter().map(|pick| pick.copies as usize).sum()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, s};

    use super::*;

    #[test]
    fn row_order_and_repeats_do_not_change_the_sample() {
        let x = Array2::from_shape_fn((30_000, 2), |(i, j)| ((i % 500) * (j + 1)) as f64);
        let draw = |view, size| Sample::draw(&Points::new(view), size, 3, &Context::new()).unwrap();
        let keys = |sample: &Sample| sample.picks.iter().map(|pick| pick.key).collect::<Vec<_>>();
        let sample = draw(x.view(), 100);
        assert_eq!(keys(&sample), keys(&draw(x.slice(s![..500;-1, ..]), 100)));
        assert_eq!(keys(&sample), keys(&draw(x.view(), 900))[..100]);
        assert!(sample.picks.iter().all(|pick| pick.copies == 60 && pick.row < 500));
        assert_eq!(draw(x.view(), 900).rows_covered(), 30_000);
    }
}
