//! Random cuts of binned features, tried side by side in the lanes of a vector.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u8x16, u32x16};

use super::Feature;
use super::histogram::Sums;
use crate::Result;
use crate::base::buffer;
use crate::base::random::mix;

/// The cuts that are tried at once.
pub(super) const CUTS: usize = 16;

/// The bins `first..=first + span` of a feature go to the left.
#[derive(Clone, Copy)]
pub(super) struct Cut<'a> {
    pub place: usize,
    bins: &'a [u8],
    first: u8,
    span: u8,
}

impl Cut<'_> {
    #[inline(always)]
    pub fn is_left(self, row: u32) -> bool {
        self.bins[row as usize].wrapping_sub(self.first) <= self.span
    }
}

/// The fields of [`CUTS`] cuts.
#[derive(Default)]
pub(super) struct Cuts {
    places: [u32; CUTS],
    firsts: [u8; CUTS],
    spans: [u8; CUTS],
}

/// The features' bins row by row, so that one shuffle of a row's bytes gives its bin for every cut.
pub(super) struct BinRows<'a> {
    features: &'a [&'a Feature],
    /// For each feature, one more than its last bin that has an order: 0 for a category.
    ends: Vec<u16>,
    /// `n_runs` for each row.
    runs: Vec<[u8; CUTS]>,
    n_runs: usize,
}

impl<'a> BinRows<'a> {
    pub fn new(features: &'a [&'a Feature]) -> Result<Self> {
        let n_runs = features.len().div_ceil(CUTS);
        let mut runs =
            buffer::zeros(n_runs * features.first().map_or(0, |first| first.bins.len()))?;
        for (place, feature) in features.iter().enumerate() {
            let own = runs.iter_mut().skip(place / CUTS).step_by(n_runs);
            own.zip(&feature.bins)
                .for_each(|(run, &bin): (&mut [u8; CUTS], _)| run[place % CUTS] = bin);
        }
        let end = |own: &&Feature| if own.is_ordered() { own.n_filled().max(1) as u16 } else { 0 };
        Ok(Self { features, ends: features.iter().map(end).collect(), runs, n_runs })
    }

    pub fn n_features(&self) -> usize {
        self.features.len()
    }

    /// `count` cuts, each at a random row: of its level from the others, or of the values up to or
    /// from its own. They follow from the numbers after `state`.
    #[inline(always)]
    pub fn draw<T>(&self, state: u64, count: usize, rows: &[(u32, T)]) -> Cuts {
        let (mut cuts, bins) = (Cuts::default(), self.runs.as_flattened());
        for i in 0..count.min(CUTS) {
            let bits = mix(state + 1 + i as u64);
            let below = |count: usize, shift: u32| {
                (((bits >> shift & 0xff_ffff) * count as u64) >> 24) as usize
            };
            let (place, row) = (below(self.ends.len(), 0), rows[below(rows.len(), 24)].0 as usize);
            let (bin, end) = (bins[row * self.n_runs * CUTS + place], self.ends[place]);
            let last = end.wrapping_sub(1) as u8;
            let is_upwards = (bin == last) | ((bin > 0) & (bits >> 63 == 1));
            let ordered = select_unpredictable(is_upwards, (bin, last.wrapping_sub(bin)), (0, bin));
            (cuts.firsts[i], cuts.spans[i]) =
                select_unpredictable(u16::from(bin) < end, ordered, (bin, 0));
            cuts.places[i] = place as u32;
        }
        cuts
    }

    pub fn cut(&self, cuts: &Cuts, lane: usize) -> Cut<'a> {
        let place = cuts.places[lane] as usize;
        Cut {
            place,
            bins: &self.features[place].bins,
            first: cuts.firsts[lane],
            span: cuts.spans[lane],
        }
    }

    /// The sums of the rows that each cut sends to the left, with a cut in each lane.
    #[inline(always)]
    pub fn left_sums<S: Simd, const L: usize>(
        &self,
        simd: S,
        cuts: &Cuts,
        rows: &[(u32, Sums<L>)],
    ) -> [f32x16<S>; L] {
        let lanes =
            u8x16::load_array_ref(simd, &cuts.places.map(|place| (place % CUTS as u32) as u8));
        let own_runs =
            u8x16::load_array_ref(simd, &cuts.places.map(|place| (place / CUTS as u32) as u8));
        let firsts = u8x16::load_array_ref(simd, &cuts.firsts);
        let spans = u32x16::load_array_ref(simd, &cuts.spans.map(u32::from));
        let mut sums = [f32x16::splat(simd, 0.0); L];
        for (row, own) in rows {
            let runs = &self.runs[*row as usize * self.n_runs..][..self.n_runs];
            let mut bins = u8x16::load_array_ref(simd, &runs[0]).swizzle_dyn(lanes);
            // Past one shuffle for each cut, it is quicker to fetch the bins one by one.
            if runs.len() > CUTS {
                (0..CUTS).for_each(|i| bins[i] = runs.as_flattened()[cuts.places[i] as usize]);
            } else {
                for (i, run) in runs.iter().enumerate().skip(1) {
                    let shuffled = u8x16::load_array_ref(simd, run).swizzle_dyn(lanes);
                    bins = own_runs.simd_eq(i as u8).select(shuffled, bins);
                }
            }
            let (offsets, mut wide) = ((bins - firsts).to_array(), [0; CUTS]);
            for i in 0..CUTS {
                wide[i] = u32::from(offsets[i]);
            }
            let is_left = u32x16::load_array_ref(simd, &wide).simd_le(spans);
            for lane in 0..L {
                sums[lane] = is_left.select(sums[lane] + own[lane], sums[lane]);
            }
        }
        sums
    }
}
