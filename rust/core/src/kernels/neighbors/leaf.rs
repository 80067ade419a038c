//! Distances in full precision: the definition, and its vector form over a leaf of rows.

use fearless_simd::prelude::*;

use crate::base::simd::vectorized;
use crate::base::transpose::transposed;
use crate::kernels::geometry::Metric;
use crate::kernels::linalg::{LANES, write_columns};

/// Rows in a leaf. A set of them is a `u32` mask.
pub(super) const LEAF: usize = 32;

/// One value for each row of a leaf. A leaf is a slice of these, one per column, and NaN fills the
/// places that have no row.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Lanes(pub [f64; LEAF]);

// SAFETY: all-zero bits are an array of zeros.
unsafe impl bytemuck::Zeroable for Lanes {}

// SAFETY: any bits are an array of floats, and its size is a multiple of the alignment.
unsafe impl bytemuck::Pod for Lanes {}

impl Lanes {
    /// The vector that starts at lane `at`.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> S::f64s {
        S::f64s::from_slice(simd, &self.0[at..][..S::f64s::LEN])
    }
}

/// How differences add up to a *sum*, which is the distance, or under `Squares` its square.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Norm {
    Squares,
    Absolute,
    Largest,
}

impl Norm {
    pub fn of(metric: Metric) -> Self {
        match metric {
            Metric::Euclidean | Metric::Cosine => Self::Squares,
            Metric::Manhattan | Metric::Precomputed => Self::Absolute,
            Metric::Chebyshev => Self::Largest,
        }
    }

    #[inline(always)]
    pub fn distance(self, sum: f64) -> f64 {
        if self == Self::Squares { sum.sqrt() } else { sum }
    }

    /// A sum that no pair within `distance` exceeds.
    #[inline(always)]
    pub fn sum_above(self, distance: f64) -> f64 {
        if self == Self::Squares {
            distance * distance * (1.0 + 4.0 * f64::EPSILON)
        } else {
            distance
        }
    }

    /// A sum that every pair at `distance` or more reaches.
    #[inline(always)]
    pub fn sum_below(self, distance: f64) -> f64 {
        if self == Self::Squares {
            distance * distance * (1.0 - 4.0 * f64::EPSILON)
        } else {
            distance
        }
    }

    /// Takes one more difference into a sum. A NaN difference gives NaN.
    #[inline(always)]
    pub fn add<S: Simd, V: SimdFloat<S, Element = f64>>(self, sum: V, difference: V) -> V {
        match self {
            Self::Squares => sum + difference * difference,
            Self::Absolute => sum + difference.abs(),
            Self::Largest => sum.simd_gt(difference.abs()).select(sum, difference.abs()),
        }
    }
}

/// Evaluates an expression once for each norm, so that the compiler sees a constant.
macro_rules! with_norm {
    ($value:expr, $norm:ident => $body:expr) => {{
        use $crate::kernels::neighbors::leaf::Norm;
        match $value {
            Norm::Squares => with_norm!(@as Squares, $norm => $body),
            Norm::Absolute => with_norm!(@as Absolute, $norm => $body),
            Norm::Largest => with_norm!(@as Largest, $norm => $body),
        }
    }};
    (@as $variant:ident, $norm:ident => $body:expr) => {{
        let $norm = Norm::$variant;
        $body
    }};
}

pub(super) use with_norm;

/// Writes the sums from `point` to a leaf's rows, and returns the mask of those within `limit`.
#[inline(always)]
pub(super) fn measure<S: Simd>(
    simd: S,
    norm: Norm,
    point: &[f64],
    leaf: &[Lanes],
    limit: f64,
    out: &mut Lanes,
) -> u32 {
    measure_each(simd, norm, [point], leaf, [limit], std::array::from_mut(out))[0]
}

/// The same for several points, which share each load of the leaf.
#[inline(always)]
pub(super) fn measure_each<S: Simd, const N: usize>(
    simd: S,
    norm: Norm,
    points: [&[f64]; N],
    leaf: &[Lanes],
    limits: [f64; N],
    out: &mut [Lanes; N],
) -> [u32; N] {
    const MOST_CHAINS: usize = 4;
    let width = S::f64s::LEN;
    // Narrower vectors come with half as many registers.
    let chains = if N > 2 && width < 8 { MOST_CHAINS / 2 } else { MOST_CHAINS };
    let (mut within, mut own) = ([0; N], points);
    for point in &mut own {
        *point = &point[..leaf.len()];
    }
    for first in (0..LEAF).step_by(chains * width) {
        let mut sums = [[S::f64s::splat(simd, 0.0); MOST_CHAINS]; N];
        for (j, column) in leaf.iter().enumerate() {
            for (sums, point) in sums.iter_mut().zip(own) {
                for (chain, sum) in sums[..chains].iter_mut().enumerate() {
                    *sum = norm.add(*sum, column.load(simd, first + chain * width) - point[j]);
                }
            }
        }
        for (i, sums) in sums.iter().enumerate() {
            for (chain, sum) in sums[..chains].iter().enumerate() {
                let at = first + chain * width;
                sum.store_slice(&mut out[i].0[at..][..width]);
                within[i] |= (sum.simd_le(limits[i]).to_bitmask() as u32) << at;
            }
        }
    }
    within
}

/// Stores up to [`LEAF`] rows by column.
pub(super) fn fill<'r>(leaf: &mut [Lanes], mut rows: impl ExactSizeIterator<Item = &'r [f64]>) {
    if rows.len() == LEAF {
        let out: &mut [f64] = bytemuck::cast_slice_mut(leaf);
        return vectorized!(simd => for first in (0..LEAF).step_by(LANES) {
            let group = std::array::from_fn(|_| rows.next().unwrap_or_default());
            write_columns(simd, group, LEAF, &mut out[first..]);
        });
    }
    leaf.fill(Lanes([f64::NAN; LEAF]));
    for (lane, row) in (0..LEAF).zip(rows) {
        leaf.iter_mut().zip(row).for_each(|(column, &x)| column.0[lane] = x);
    }
}

/// The positions of a mask's set bits, from the lowest.
#[inline(always)]
pub(super) fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize % LEAF)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// Pairs whose sums are taken side by side, since each sum is one long chain of additions.
pub(super) const SIDE_BY_SIDE: usize = LANES;

/// The sums of squares between pairs of rows of one width.
#[inline(always)]
pub(super) fn squares_between<S: Simd>(
    simd: S,
    mut pairs: [(&[f64], &[f64]); SIDE_BY_SIDE],
) -> [f64; SIDE_BY_SIDE] {
    let (width, side, mut out) = (pairs[0].0.len(), S::f64s::LEN, [0.0; SIDE_BY_SIDE]);
    for pair in &mut pairs {
        *pair = (&pair.0[..width], &pair.1[..width]);
    }
    if width < side {
        for (sum, (a, b)) in out.iter_mut().zip(pairs) {
            *sum = a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + (a - b) * (a - b));
        }
        return out;
    }
    for first in (0..SIDE_BY_SIDE).step_by(side) {
        let (mut sum, mut at) = (S::f64s::splat(simd, 0.0), 0);
        while at <= width - side {
            for &square in &squares_at(simd, &pairs[first..], at)[..side] {
                sum += square;
            }
            at += side;
        }
        if at < width {
            // The last columns overlap those before them.
            for (j, &square) in
                squares_at(simd, &pairs[first..], width - side)[..side].iter().enumerate()
            {
                if width - side + j >= at {
                    sum += square;
                }
            }
        }
        sum.store_slice(&mut out[first..][..side]);
    }
    out
}

/// The squared differences in a vector's worth of columns from `at` on, with a pair in each lane.
#[inline(always)]
fn squares_at<S: Simd>(simd: S, pairs: &[(&[f64], &[f64])], at: usize) -> [S::f64s; LANES] {
    let (side, mut square) = (S::f64s::LEN, [S::f64s::splat(simd, 0.0); LANES]);
    for i in 0..side {
        let (a, b) = (&pairs[i].0[at..at + side], &pairs[i].1[at..at + side]);
        let gap = S::f64s::from_slice(simd, a) - S::f64s::from_slice(simd, b);
        square[i] = gap * gap;
    }
    transposed(square)
}
