//! Fuzzy memberships from a tile's squared distances.
//!
//! With `r` the least squared distance over a centre's own and `t = r^(1/(f−1))`, the membership is
//! `u = t/Σt` and a row's pull on the centre is `u^f = t·r/(Σt)^f`: one power for both.
//!
//! Each step is a loop over the whole tile. Its chains of operations are then short and many, so that
//! they overlap.

use super::rows::Tile;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{
    Select, Simd, SimdBase, SimdFloat, Vector, by_precision, constant, lanes, load, splat, store,
};
use crate::kernels::panels::{Panel, TILE, exp2, log2};
use crate::{Float, Result};

/// Vectors in flight at once, which hides the latency of the sums over centres.
const CHAINS: usize = 3;

type Chains<S, F> = [Vector<S, F>; CHAINS];
/// A value for each row of a tile.
type Line<F> = [F; TILE];

/// Weighted sums, by lane, over the tiles of a stripe.
pub(super) struct Tally<F> {
    /// The pull on each centre.
    pub mass: Panel<F>,
    pub objective: Line<F>,
    pub inertia: Line<F>,
    pub squared_memberships: Line<F>,
    pub weight: Line<F>,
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

/// An expression for each chain.
macro_rules! chains {
    (|$i:ident| $value:expr) => {
        [
            {
                let $i = 0;
                $value
            },
            {
                let $i = 1;
                $value
            },
            {
                let $i = 2;
                $value
            },
        ]
    };
}

/// Where the vectors of each group of chains start in a line.
#[inline(always)]
fn groups<S: Simd, F: Float>() -> impl Iterator<Item = [usize; CHAINS]> {
    let lanes = lanes::<S, F>();
    (0..TILE / CHAINS / lanes).map(move |group| chains!(|i| (CHAINS * group + i) * lanes))
}

#[inline(always)]
fn put<S: Simd, F: Float>(vectors: Chains<S, F>, line: &mut Line<F>, at: [usize; CHAINS]) {
    let _ = chains!(|i| store::<S, F>(vectors[i], line, at[i]));
}

/// The logarithm of the least pull that is kept. Smaller ones become 0, to keep clear of subnormals.
#[inline(always)]
const fn least_log<F>() -> f64 {
    by_precision::<F, _>(-120.0, -1000.0)
}

/// The logarithms of `base^exponent`, down to the least.
#[inline(always)]
fn logs_of<S: Simd, F: Float>(simd: S, bases: Chains<S, F>, exponent: f64) -> Chains<S, F> {
    let logs = log2::<S, F, CHAINS>(simd, bases);
    chains!(|i| (logs[i] * F::of(exponent)).max(constant::<S, F>(simd, least_log::<F>())))
}

#[inline(always)]
fn powers_of<S: Simd, F: Float>(simd: S, logs: Chains<S, F>) -> Chains<S, F> {
    let (zero, least) = (constant::<S, F>(simd, 0.0), constant::<S, F>(simd, least_log::<F>()));
    let powers = exp2::<S, F, CHAINS>(simd, logs);
    chains!(|i| logs[i].simd_gt(least).select(powers[i], zero))
}

#[inline(always)]
fn share<S: Simd, F: Float, const POWER: u8>(
    simd: S,
    tile: &mut Tile<F>,
    fuzziness: f64,
    mut tally: Option<&mut Tally<F>>,
) {
    let (zero, one) = (constant::<S, F>(simd, 0.0), constant::<S, F>(simd, 1.0));
    let (exponent, pulls) = (1.0 / (fuzziness - 1.0), tally.is_some());
    let lines: &mut [Line<F>] = tile.distances.values_mut().as_chunks_mut().0;
    let logs: &mut [Line<F>] = tile.spare.values_mut().as_chunks_mut().0;
    let [mut least, mut totals, mut squares, mut factors] = [[F::of(0.0); TILE]; 4];

    for at in groups::<S, F>() {
        let mut found = [constant::<S, F>(simd, f64::INFINITY); CHAINS];
        for line in &*lines {
            found = chains!(|i| found[i].min(load(simd, line, at[i])));
        }
        put::<S, F>(found, &mut least, at);
    }

    // The general power takes inverse ratios, which saves a division.
    for at in groups::<S, F>().filter(|_| POWER == GENERAL) {
        let least = chains!(|i| load(simd, &least, at[i]));
        let (inverse, most) = (chains!(|i| one / least[i]), splat(simd, F::max_value()));
        for (line, logs) in lines.iter_mut().zip(&mut *logs) {
            let ratios = chains!(|i| {
                let distance = load(simd, line, at[i]);
                distance.simd_gt(least[i]).select((distance * inverse[i]).min(most), one)
            });
            put::<S, F>(ratios, line, at);
            put::<S, F>(logs_of::<S, F>(simd, ratios, -exponent - 1.0), logs, at);
        }
    }

    let (squarings, least_ratio) = match POWER {
        SQUARING => (libm::ilogb(exponent), libm::exp2(least_log::<F>() / 2.0 / exponent)),
        _ => (0, 0.0),
    };
    for at in groups::<S, F>() {
        let least = chains!(|i| load(simd, &least, at[i]));
        let (mut total, mut square) = ([zero; CHAINS], [zero; CHAINS]);
        for (line, logs) in lines.iter_mut().zip(&*logs) {
            let values = chains!(|i| load(simd, line, at[i]));
            let (shares, pulled) = if POWER == GENERAL {
                let pulled = powers_of::<S, F>(simd, chains!(|i| load(simd, logs, at[i])));
                (chains!(|i| pulled[i] * values[i]), pulled)
            } else {
                let ratios =
                    chains!(|i| values[i].simd_gt(least[i]).select(least[i] / values[i], one));
                let mut shares = ratios;
                if POWER == SQUARING {
                    shares =
                        chains!(|i| ratios[i].simd_ge(F::of(least_ratio)).select(ratios[i], zero));
                    for _ in 0..squarings {
                        shares = chains!(|i| shares[i] * shares[i]);
                    }
                }
                (shares, chains!(|i| shares[i] * ratios[i]))
            };
            total = chains!(|i| total[i] + shares[i]);
            square = chains!(|i| shares[i].mul_add(shares[i], square[i]));
            put::<S, F>(if pulls { pulled } else { shares }, line, at);
        }
        put::<S, F>(total, &mut totals, at);
        put::<S, F>(square, &mut squares, at);
    }

    for at in groups::<S, F>() {
        let total = chains!(|i| load(simd, &totals, at[i]));
        let mut factor = chains!(|i| one / total[i]);
        if let Some(tally) = &mut tally {
            let inverse_squares = chains!(|i| factor[i] * factor[i]);
            factor = match POWER {
                PLAIN => inverse_squares,
                _ => powers_of::<S, F>(simd, logs_of::<S, F>(simd, total, -fuzziness)),
            };
            for i in 0..CHAINS {
                let (weight, least) = (load(simd, &tile.weights, at[i]), load(simd, &least, at[i]));
                let square = load(simd, &squares, at[i]);
                factor[i] *= weight;
                for (sums, term) in [
                    (&mut tally.objective, factor[i] * total[i] * least),
                    (&mut tally.inertia, weight * least),
                    (&mut tally.squared_memberships, weight * square * inverse_squares[i]),
                    (&mut tally.weight, weight),
                ] {
                    store::<S, F>(load(simd, sums, at[i]) + term, sums, at[i]);
                }
            }
        }
        put::<S, F>(factor, &mut factors, at);
    }

    let mass = tally.map_or(&mut [][..], |tally| tally.mass.values_mut());
    let mut mass = mass.chunks_exact_mut(TILE / CHAINS);
    for line in lines {
        let mut sum = zero;
        for at in groups::<S, F>() {
            let scaled = chains!(|i| load(simd, line, at[i]) * load(simd, &factors, at[i]));
            put::<S, F>(scaled, line, at);
            sum += scaled[0] + scaled[1] + scaled[2];
        }
        if let Some(mass) = mass.next() {
            store::<S, F>(load(simd, mass, 0) + sum, mass, 0);
        }
    }
}
