//! Fuzzy memberships from squared distances.
//!
//! With `r` the least squared distance over a centre's own and `t = r^(1/(f−1))`, the membership is
//! `u = t/Σt` and a row's pull on the centre is `u^f = t·r/(Σt)^f`: one power for both.

use ndarray::{Array2, ArrayView2};

use super::Rows;
use super::nearest::nearest_in_tile;
use super::rows::Tile;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{
    Select, Simd, SimdBase, SimdFloat, Vector, by_precision, constant, lanes, load, splat, store,
};
use crate::kernels::panels::{Panel, TILE, exp2, log2, transpose};
use crate::{Context, Float, Result};

/// Vectors in flight at once, which hides the latency of the sums over centres.
const CHAINS: usize = 3;

/// Weighted sums, by lane, over the tiles of a stripe.
pub(super) struct Tally<F> {
    /// The pull on each centre.
    pub mass: Panel<F>,
    pub objective: [F; TILE],
    pub inertia: [F; TILE],
    pub squared_memberships: [F; TILE],
    pub weight: [F; TILE],
}

impl<F: Float> Tally<F> {
    pub fn new(n_centers: usize) -> Result<Self> {
        let (mass, zeros) = (Panel::zeros(n_centers, TILE / CHAINS)?, [F::of(0.0); TILE]);
        Ok(Self {
            mass,
            objective: zeros,
            inertia: zeros,
            squared_memberships: zeros,
            weight: zeros,
        })
    }
}

/// Turns a tile's distances into weighted pulls and tallies them, or without a tally into
/// memberships.
pub(super) fn share_out<F: Float>(
    tile: &mut Tile<F>,
    fuzziness: f64,
    tally: Option<&mut Tally<F>>,
) {
    let exponent = 1.0 / (fuzziness - 1.0);
    if fuzziness == 2.0 {
        vectorized!(simd => share::<_, F, PLAIN>(simd, tile, fuzziness, tally));
    } else if exponent > 1.0 && libm::frexp(exponent).0 == 0.5 {
        vectorized!(simd => share::<_, F, SQUARING>(simd, tile, fuzziness, tally));
    } else {
        vectorized!(simd => share::<_, F, GENERAL>(simd, tile, fuzziness, tally));
    }
}

// How ratios are raised to their power. The default fuzzinesses all need squaring alone.
const PLAIN: u8 = 0;
const SQUARING: u8 = 1;
const GENERAL: u8 = 2;

/// `base^exponent` for bases of 1 or more, or 0 below `2^least`, to keep clear of subnormals.
#[inline(always)]
fn power<S: Simd, F: Float>(
    simd: S,
    bases: [Vector<S, F>; CHAINS],
    exponent: f64,
    least: f64,
) -> [Vector<S, F>; CHAINS] {
    let (zero, least) = (constant::<S, F>(simd, 0.0), constant::<S, F>(simd, least));
    let mut logs = log2::<S, F, CHAINS>(simd, bases);
    for log in &mut logs {
        *log = (*log * F::of(exponent)).max(least);
    }
    let mut powers = exp2::<S, F, CHAINS>(simd, logs);
    for i in 0..CHAINS {
        powers[i] = logs[i].simd_gt(least).select(powers[i], zero);
    }
    powers
}

/// `base` squared so many `times`, or 0 where `base` is below `least`.
#[inline(always)]
fn squared<S: Simd, F: Float>(
    simd: S,
    mut bases: [Vector<S, F>; CHAINS],
    times: i32,
    least: F,
) -> [Vector<S, F>; CHAINS] {
    for base in &mut bases {
        *base = base.simd_ge(splat(simd, least)).select(*base, constant::<S, F>(simd, 0.0));
    }
    for _ in 0..times {
        bases = [bases[0] * bases[0], bases[1] * bases[1], bases[2] * bases[2]];
    }
    bases
}

#[inline(always)]
fn share<S: Simd, F: Float, const POWER: u8>(
    simd: S,
    tile: &mut Tile<F>,
    fuzziness: f64,
    mut tally: Option<&mut Tally<F>>,
) {
    let (zero, one) = (constant::<S, F>(simd, 0.0), constant::<S, F>(simd, 1.0));
    let (exponent, least_log) = (1.0 / (fuzziness - 1.0), by_precision::<F, _>(-60.0, -500.0));
    let (times, least_ratio) = match POWER {
        SQUARING => (libm::ilogb(exponent), F::of(libm::exp2(least_log / exponent))),
        _ => (0, F::of(0.0)),
    };
    let (lanes, pulls, values) = (lanes::<S, F>(), tally.is_some(), tile.distances.values_mut());
    for first in (0..TILE).step_by(CHAINS * lanes) {
        let at = [first, first + lanes, first + 2 * lanes];
        let mut least = [constant::<S, F>(simd, f64::INFINITY); CHAINS];
        for line in values.chunks_exact(TILE) {
            for i in 0..CHAINS {
                least[i] = least[i].min(load(simd, line, at[i]));
            }
        }
        let inverse_least = [one / least[0], one / least[1], one / least[2]];
        let (mut total, mut squares) = ([zero; CHAINS], [zero; CHAINS]);
        for line in values.chunks_exact_mut(TILE) {
            // The general power takes inverse ratios, which saves a division.
            let mut ratios = [one; CHAINS];
            for i in 0..CHAINS {
                let distance = load(simd, line, at[i]);
                let ratio = match POWER {
                    GENERAL => (distance * inverse_least[i]).min(splat(simd, F::max_value())),
                    _ => least[i] / distance,
                };
                ratios[i] = distance.simd_gt(least[i]).select(ratio, one);
            }
            let powers = match POWER {
                PLAIN => ratios,
                SQUARING => squared::<S, F>(simd, ratios, times, least_ratio),
                _ => power::<S, F>(simd, ratios, -exponent - 1.0, 2.0 * least_log),
            };
            for i in 0..CHAINS {
                let product = powers[i] * ratios[i];
                let (share, pull) =
                    if POWER == GENERAL { (product, powers[i]) } else { (powers[i], product) };
                total[i] += share;
                squares[i] = share.mul_add(share, squares[i]);
                store::<S, F>(if pulls { pull } else { share }, line, at[i]);
            }
        }
        let mut factor = [one / total[0], one / total[1], one / total[2]];
        if let Some(tally) = &mut tally {
            let inverse_squares = squared::<S, F>(simd, factor, 1, F::of(0.0));
            factor = match POWER {
                PLAIN => inverse_squares,
                _ => power::<S, F>(simd, total, -fuzziness, 2.0 * least_log),
            };
            for i in 0..CHAINS {
                let weight = load(simd, &tile.weights, at[i]);
                factor[i] *= weight;
                for (sums, term) in [
                    (&mut tally.objective, factor[i] * total[i] * least[i]),
                    (&mut tally.inertia, weight * least[i]),
                    (&mut tally.squared_memberships, weight * squares[i] * inverse_squares[i]),
                    (&mut tally.weight, weight),
                ] {
                    store::<S, F>(load(simd, sums, at[i]) + term, sums, at[i]);
                }
            }
        }
        let mass = tally.as_mut().map_or(&mut [][..], |tally| tally.mass.values_mut());
        let mut mass = mass.chunks_exact_mut(TILE / CHAINS);
        for line in values.chunks_exact_mut(TILE) {
            let mut sum = zero;
            for i in 0..CHAINS {
                let scaled = load(simd, line, at[i]) * factor[i];
                store::<S, F>(scaled, line, at[i]);
                sum += scaled;
            }
            if let Some(mass) = mass.next() {
                store::<S, F>(load(simd, mass, 0) + sum, mass, 0);
            }
        }
    }
}

impl<F: Float> Rows<'_, F> {
    /// Each row's memberships, which sum to 1, and its nearest centre. `fuzziness` is above 1.
    pub fn memberships(
        &self,
        centers: ArrayView2<f64>,
        fuzziness: f64,
        context: &Context,
    ) -> Result<(Array2<F>, Vec<usize>)> {
        let (n_rows, count, centers) =
            (self.shape().0, centers.nrows(), Panel::from_view(centers)?);
        let (step, context) = self.plan(count, context);
        let (mut memberships, mut labels) =
            (buffer::matrix(n_rows, count)?, buffer::zeros(n_rows)?);
        let flat = memberships.as_slice_mut().unwrap_or_default();
        context.fold(
            blocks(n_rows, step).zip(flat.chunks_mut(step * count).zip(labels.chunks_mut(step))),
            || self.scratch(count),
            |scratch, (stripe, (memberships, labels))| {
                self.for_tiles(stripe, &centers, scratch, &context, |place, tile, _| {
                    let found = nearest_in_tile(&tile.distances).0;
                    share_out(tile, fuzziness, None);
                    let shares = tile.distances.view().columns(0..place.len());
                    transpose(&mut memberships[place.start * count..], count, shares);
                    labels[place].iter_mut().zip(found).for_each(|(to, x)| *to = x.wide() as usize);
                })
            },
        )?;
        Ok((memberships, labels))
    }
}
