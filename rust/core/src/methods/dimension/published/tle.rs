//! Amsaleg, Chelly, Houle, Kawarabayashi, Radovanović and Treeratanajaru (2019), "Intrinsic
//! dimensionality estimation within tight localities".

use super::formula::{Formula, Pointwise, Rows, of_each_patch};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Patch;
use crate::kernels::neighbors::{Nearest, log_spread};
use crate::{Context, Result};

/// Levina and Bickel's estimate from all pairs within a row's neighbourhood. Each distance between
/// two neighbours is taken as a share of the way from the first to the neighbourhood's edge, once as
/// it is and once with the first mirrored through the row.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tle {
    /// Distances below this are left out. It is in the table's units.
    pub epsilon: f64,
}

impl Default for Tle {
    fn default() -> Self {
        Self { epsilon: 1e-4 }
    }
}

/// The distance between two neighbours as a share of the way from the first to the edge of a ball
/// of radius 1, from the squares of that distance and of theirs to the row.
#[inline(always)]
fn share(gap: f64, from: f64, to: f64) -> f64 {
    let lean = from + gap - to;
    2.0 * gap / ((lean * lean + 4.0 * gap * (1.0 - from)).sqrt() + lean)
}

/// `patch` holds the products of the neighbours as seen from the row.
#[inline(always)]
fn estimate(patch: &Patch, distances: &[f64], epsilon: f64, room: &mut [f64]) -> f64 {
    let (k, radius) = (distances.len(), distances[distances.len() - 1]);
    let (least, scale) = (epsilon / radius, 1.0 / (radius * radius));
    let (squares, rest) = room.split_at_mut(k);
    let (lengths, rest) = rest.split_at_mut(k);
    let (gaps, rest) = rest.split_at_mut(k * k);
    for i in 0..k {
        (squares[i], lengths[i]) = ((distances[i] / radius).powi(2), patch.line(i)[i]);
        for (j, product) in patch.line(i).iter().enumerate() {
            let gap = (lengths[i] + lengths[j] - 2.0 * product) * scale;
            (gaps[i * k + j], gaps[j * k + i]) = (gap, gap);
        }
    }
    let (shares, mut n_pairs) = (&mut rest[..=k * k], 0);
    for ((gaps, out), &from) in gaps.chunks(k).zip(shares.chunks_mut(k)).zip(&*squares) {
        for ((&gap, out), &to) in gaps.iter().zip(out).zip(&*squares) {
            let (direct, mirrored) =
                (share(gap, from, to), share(2.0 * (from + to) - gap, from, to));
            let counts = (gap > 0.0)
                & (direct >= least)
                & (mirrored >= least)
                & (direct * mirrored).is_finite();
            *out = if counts { direct * mirrored } else { 1.0 };
            n_pairs += usize::from(counts);
        }
    }
    // Against a last value of 1, the spread is minus the sum of the logs.
    shares[k * k] = 1.0;
    let (of_pairs, apart) =
        (log_spread(shares), &distances[distances.partition_point(|&t| t < epsilon)..]);
    match n_pairs {
        0 => f64::NAN,
        _ => 2.0 * (n_pairs + apart.len()) as f64 / (of_pairs + 2.0 * log_spread(apart)),
    }
}

impl Formula for Tle {
    fn reads_patches(&self) -> bool {
        true
    }

    fn repeats_borne(&self) -> f64 {
        1.0
    }

    fn n_neighbors(&self) -> usize {
        20
    }

    fn each(&self, rows: &Rows, nearest: &Nearest, context: &Context) -> Result<Pointwise> {
        rows.check_coordinates()?;
        ensure_option!(
            self.epsilon >= 0.0,
            "epsilon",
            "must not be negative, not {:?}",
            self.epsilon
        );
        let (k, epsilon) = (nearest.k(), self.epsilon / rows.space.unit());
        let found = of_each_patch(&rows.space, nearest, k, context, &|row, patch, room| {
            let room = buffer::scratch(room, 2 * k * (k + 1) + 1)?;
            Ok([vectorized!(_ => estimate(patch, nearest.list(row).0, epsilon, room)), 0.0])
        })?;
        buffer::collect(found.iter().map(|pair| pair[0])).map(Pointwise::from)
    }
}
