//! Sums of residuals by bin, and the best split of a feature that they show.

use std::hint::select_unpredictable;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::Feature;
use crate::base::simd::vectorized;

/// Sums of a row's outputs. The last lane counts the rows.
pub(super) type Sums<const L: usize> = [f32; L];

/// Calls a closure with the fewest [`Lanes`] that hold so many outputs and a count.
macro_rules! with_lanes {
    ($width:expr, |$lanes:ident| $body:expr) => {
        match $width {
            ..=1 => with_lanes!(@ $lanes = 2, $body),
            2..=3 => with_lanes!(@ $lanes = 4, $body),
            4..=7 => with_lanes!(@ $lanes = 8, $body),
            _ => with_lanes!(@ $lanes = 16, $body),
        }
    };
    (@ $lanes:ident = $count:literal, $body:expr) => {{
        let $lanes = Lanes::<$count>;
        $body
    }};
}

pub(super) use with_lanes;

pub(super) struct Lanes<const L: usize>;

/// A mean is taken as though so many more rows had no residual, which tempers small leaves.
pub(super) const PRIOR_ROWS: f32 = 3.0;
/// Features whose histograms are filled together, so that no addition waits for the last.
pub(super) const TOGETHER: usize = 4;

/// The cuts that are scored in one vector.
const RUN: usize = 16;

/// For each bin, whether its rows go to the left.
pub(super) type Sides = [bool; 256];

#[inline(always)]
pub(super) fn plus<const L: usize>(mut sums: Sums<L>, other: &Sums<L>) -> Sums<L> {
    for lane in 0..L {
        sums[lane] += other[lane];
    }
    sums
}

#[inline(always)]
pub(super) fn minus<const L: usize>(mut sums: Sums<L>, other: &Sums<L>) -> Sums<L> {
    for lane in 0..L {
        sums[lane] -= other[lane];
    }
    sums
}

#[inline(always)]
pub(super) fn times<const L: usize>(mut sums: Sums<L>, factor: f32) -> Sums<L> {
    for sum in &mut sums {
        *sum *= factor;
    }
    sums
}

/// The fall in squared error when some rows are predicted by their mean.
#[inline(always)]
pub(super) fn fall<const L: usize>(sums: &Sums<L>) -> f32 {
    let mut squares = [0.0; L];
    for lane in 0..L - 1 {
        squares[lane] = sums[lane] * sums[lane];
    }
    let mut half = L / 2;
    while half > 0 {
        for lane in 0..half {
            squares[lane] += squares[lane + half];
        }
        half /= 2;
    }
    squares[0] / (sums[L - 1] + PRIOR_ROWS)
}

/// Sets `out` to the histograms of up to [`TOGETHER`] features, one after another.
pub(super) fn fill<const L: usize>(
    features: &[&Feature],
    residuals: &[Sums<L>],
    rows: &[u32],
    out: &mut [Sums<L>],
) {
    out.fill([0.0; L]);
    vectorized!(_ => match *features {
        [a] => add_rows([a], residuals, rows, out),
        [a, b] => add_rows([a, b], residuals, rows, out),
        [a, b, c] => add_rows([a, b, c], residuals, rows, out),
        [a, b, c, d, ..] => add_rows([a, b, c, d], residuals, rows, out),
        [] => {}
    });
}

#[inline(always)]
fn add_rows<const L: usize, const N: usize>(
    features: [&Feature; N],
    residuals: &[Sums<L>],
    rows: &[u32],
    mut out: &mut [Sums<L>],
) {
    let bins = features.map(|feature| &feature.bins[..residuals.len()]);
    let histograms =
        features.map(|feature| out.split_off_mut(..feature.n_bins).unwrap_or_default());
    for &row in rows {
        let residual = residuals[row as usize];
        for i in 0..N {
            let sums = &mut histograms[i][usize::from(bins[i][row as usize])];
            *sums = plus(*sums, &residual);
        }
    }
}

/// The best split of a feature among rows whose sums are `total`: its gain, less what the choice
/// among a category's levels would give by chance to residuals of this `variance`. `sides` is set to it.
pub(super) fn best_split<const L: usize>(
    feature: &Feature,
    histogram: &[Sums<L>],
    total: &Sums<L>,
    variance: f32,
    sides: Option<&mut Sides>,
) -> f32 {
    /// The best of all ways to part levels in two gains 2/π of a variance for each, on noise.
    const PER_LEVEL: f32 = 0.7;
    let filled = feature.n_filled();
    if feature.is_ordered() || feature.n_bins <= 2 {
        let (values, gaps) =
            (&histogram[..filled], histogram.get(filled).filter(|gaps| gaps[L - 1] > 0.0));
        let last = best_cut(values, [0.0; L], total);
        let first =
            gaps.map(|gaps| best_cut(values, *gaps, total)).filter(|first| first.0 > last.0);
        let (gain, cut) = first.unwrap_or(last);
        if let Some(sides) = sides {
            sides[..cut].fill(true);
            sides[filled] = first.is_some();
        }
        return gain;
    }
    // For one output, the best split cuts the levels in the order of their means (Fisher 1958).
    let offset =
        |sums: &Sums<L>, lane: usize| sums[lane] - sums[L - 1] * total[lane] / total[L - 1];
    let mut spreads = [0.0; L];
    let mut levels = [(0.0, 0); 256];
    let mut count = 0;
    for (bin, sums) in histogram.iter().enumerate().filter(|(_, sums)| sums[L - 1] > 0.0) {
        for (lane, spread) in spreads[..L - 1].iter_mut().enumerate().filter(|_| L > 2) {
            *spread += offset(sums, lane).powi(2) / (sums[L - 1] + PRIOR_ROWS);
        }
        (levels[count].1, count) = (bin as u8, count + 1);
    }
    let lane = (0..L - 1).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0);
    let levels = &mut levels[..count];
    for (mean, bin) in levels.iter_mut() {
        let sums = &histogram[usize::from(*bin)];
        *mean = offset(sums, lane) / (sums[L - 1] + PRIOR_ROWS);
    }
    levels.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let in_order = Vec::from_iter(levels.iter().map(|&(_, bin)| histogram[usize::from(bin)]));
    let (gain, cut) = best_cut(&in_order, [0.0; L], total);
    if let Some(sides) = sides {
        levels[..cut].iter().for_each(|&(_, bin)| sides[usize::from(bin)] = true);
    }
    gain - PER_LEVEL * variance * count.saturating_sub(3) as f32
}

/// The greatest gain from sending `left` and a start of the `bins` one way, and that start's length.
#[inline(always)]
fn best_cut<const L: usize>(bins: &[Sums<L>], mut left: Sums<L>, total: &Sums<L>) -> (f32, usize) {
    let ((runs, rest), whole) = (bins.as_chunks::<RUN>(), fall(total));
    let mut best = (whole, 0);
    if !runs.is_empty() {
        vectorized!(simd => for (i, run) in runs.iter().enumerate() {
            let both = falls(simd, run, &mut left, total);
            let most = both.reduce_max();
            let length = i * RUN + 1 + both.simd_eq(most).to_bitmask().trailing_zeros() as usize;
            best = select_unpredictable(most > best.0, (most, length), best);
        });
    }
    for (sums, length) in rest.iter().zip(runs.len() * RUN + 1..) {
        left = plus(left, sums);
        let both = fall(&left) + fall(&minus(*total, &left));
        if both > best.0 {
            best = (both, length);
        }
    }
    (best.0 - whole, best.1)
}

/// The [`fall`] on both sides of a cut after each bin of a `run`, which is then added to `left`.
#[inline(always)]
fn falls<S: Simd, const L: usize>(
    simd: S,
    run: &[Sums<L>; RUN],
    left: &mut Sums<L>,
    total: &Sums<L>,
) -> f32x16<S> {
    let zero = f32x16::splat(simd, 0.0);
    let (mut squares, mut sides) = ([zero; 2], [zero; 2]);
    for lane in 0..L {
        squares = [squares[0] + sides[0] * sides[0], squares[1] + sides[1] * sides[1]];
        let mut line = [0.0; RUN];
        for i in 0..RUN {
            line[i] = run[i][lane];
        }
        // Running sums, by adding the vector to itself at shifts of 1, 2, 4 and 8.
        let mut sums = f32x16::load_array_ref(simd, &line);
        sums += zero.slide::<15>(sums);
        sums += zero.slide::<14>(sums);
        sums += zero.slide::<12>(sums);
        sums += zero.slide::<8>(sums);
        sides = [sums + left[lane], -(sums + left[lane]) + total[lane]];
        left[lane] += sums[RUN - 1];
    }
    squares[0] / (sides[0] + PRIOR_ROWS) + squares[1] / (sides[1] + PRIOR_ROWS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_cut_is_found_in_whole_runs_and_after_them() {
        for (len, step) in [(48, 1), (48, 16), (48, 17), (40, 37), (5, 2)] {
            let bin = |i: usize| [f32::from(i < step), 0.0, -f32::from(i < step), 9.0];
            let bins = Vec::from_iter((0..len).map(bin));
            let total = bins.iter().fold([0.0; 4], plus);
            let left = [total[0], 0.0, total[2], 9.0 * step as f32];
            assert_eq!(best_cut(&bins, [0.0; 4], &total), (fall(&left) - fall(&total), step));
        }
    }

    #[test]
    fn levels_and_gaps_go_to_the_side_that_they_resemble() {
        let values = Vec::from_iter([0.0, 1.0, 2.0, f64::NAN].into_iter().cycle().take(12));
        let split = |feature: Feature, means: [f32; 4]| {
            let residuals =
                Vec::from_iter(means.into_iter().cycle().take(12).map(|mean| [mean, 1.0]));
            let (mut histogram, mut sides) = ([[0.0; 2]; 4], [false; 256]);
            fill(&[&feature], &residuals, &Vec::from_iter(0..12), &mut histogram);
            let gain = best_split(&feature, &histogram, &[0.0, 12.0], 0.0, Some(&mut sides));
            assert_eq!(gain, 2.0 * 36.0 / (6.0 + PRIOR_ROWS));
            sides[..4].to_vec()
        };
        let by_order = split(Feature::quantity(&values).unwrap(), [-1.0, 1.0, 1.0, -1.0]);
        assert_eq!(by_order, [true, false, false, true]);
        let by_level = split(Feature::category(&values).unwrap(), [-1.0, 1.0, -1.0, 1.0]);
        assert_eq!(by_level, [true, false, true, false]);
    }
}
