//! Distances in full precision: the definition, and its vector form over a leaf of rows.

use fearless_simd::prelude::*;

use crate::base::simd::vectorized;
use crate::base::transpose::transpose_lines;
pub(super) use crate::kernels::geometry::Norm;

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

impl Norm {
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

/// Points that are measured against a leaf together.
pub(super) const TOGETHER: usize = 4;

/// Measures several points against a leaf, which share each load of it. See [`measure`].
#[inline(always)]
pub(super) fn measure_each<S: Simd, const N: usize>(
    simd: S,
    norm: Norm,
    points: [&[f64]; N],
    leaf: &[Lanes],
    limits: [f64; N],
    out: &mut [Lanes; N],
) -> [u32; N] {
    sum_each::<S, N, false, false>(simd, norm, points, leaf, limits, out)
}

/// Adds further columns to the sums from several points to a leaf's rows. `FUSED` squares are quicker, but differ in the last bits.
#[inline(always)]
pub(super) fn add_each<S: Simd, const FUSED: bool>(
    simd: S,
    norm: Norm,
    points: [&[f64]; TOGETHER],
    leaf: &[Lanes],
    sums: &mut [Lanes; TOGETHER],
) {
    sum_each::<S, TOGETHER, true, FUSED>(simd, norm, points, leaf, [0.0; TOGETHER], sums);
}

#[inline(always)]
fn sum_each<S: Simd, const N: usize, const RESUMES: bool, const FUSED: bool>(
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
    // Some processors add and multiply in separate units. Taking half of the differences as
    // `x * 1 - y`, which has the same bits, keeps both kinds busy.
    let one = (RESUMES && !FUSED && width >= 4).then(|| std::hint::black_box(1.0));
    for first in (0..LEAF).step_by(chains * width) {
        let mut sums = [[S::f64s::splat(simd, 0.0); MOST_CHAINS]; N];
        if RESUMES {
            for (sums, out) in sums.iter_mut().zip(&*out) {
                for (chain, sum) in sums[..chains].iter_mut().enumerate() {
                    *sum = out.load(simd, first + chain * width);
                }
            }
        }
        for (j, column) in leaf.iter().enumerate() {
            #[allow(clippy::needless_range_loop, reason = "iterators may leave the sums in memory")]
            for i in 0..N {
                for chain in 0..chains {
                    let (sum, point) = (&mut sums[i][chain], own[i]);
                    let values = column.load(simd, first + chain * width);
                    let difference = match one {
                        Some(one) if chain % 2 == 1 => values.mul_sub(one, point[j]),
                        _ => values - point[j],
                    };
                    *sum = if FUSED {
                        difference.mul_add(difference, *sum)
                    } else {
                        norm.add(*sum, difference)
                    };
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
pub(super) fn fill<'r>(leaf: &mut [Lanes], rows: impl ExactSizeIterator<Item = &'r [f64]>) {
    let (count, mut lines) = (rows.len(), [&[][..]; LEAF]);
    lines.iter_mut().zip(rows).for_each(|(line, row)| *line = row);
    if count < LEAF {
        leaf.fill(Lanes([f64::NAN; LEAF]));
    }
    let (shape, out) = ((count.min(LEAF), leaf.len()), bytemuck::cast_slice_mut::<_, f64>(leaf));
    vectorized!(simd => transpose_lines(simd, |i| lines[i % LEAF], shape, (|x| x, 0), LEAF, out));
}
