//! Ceruti, Bassis, Rozza, Lombardi, Casiraghi and Campadelli (2014), "DANCo: An intrinsic
//! dimensionality estimator exploiting angle and norm concentration".

use std::f64::consts::TAU;

use ndarray::Array2;
use rand::RngExt;

use super::formula::{Formula, Outcome, Rows, of_each_patch};
use super::mind::{MindMl, MindVersion};
use super::spline::lowest_near;
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::base::numeric::{digamma, mean};
use crate::base::random::{fill_normal, seeded};
use crate::kernels::geometry::{Patch, Space, dot, euclidean};
use crate::kernels::neighbors::{expected_growth, nearest_of_all};
use crate::{Context, Result};

/// Beyond this the alternating sum in the divergence is lost in round-off.
const MOST_NEIGHBORS: usize = 40;

choice! {
    /// Which estimate is made.
    pub enum DancoVersion for "ver" {
        /// The balls' distance estimates are held to at most `k`, as scikit-dimension holds them.
        Danco = "DANCo",
        /// The balls' distance estimates are not capped, as in the paper.
        Fit = "DANCoFit",
        /// The distance estimate alone.
        MindReal = "MIND_MLk",
        /// The distance estimate alone, as a whole number.
        MindWhole = "MIND_MLi",
    }
}

/// Compares the table with as many rows from a ball of each dimension, by the laws of the distances
/// to neighbours and of the angles between them. The answer has the least Kullback-Leibler divergence.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Danco {
    /// The number of neighbours.
    pub k: usize,
    /// The largest answer. By default the number of columns.
    pub max_dimension: Option<usize>,
    /// From an earlier fit to as many rows, the three statistics of each ball, one after another.
    pub calibration: Vec<f64>,
    /// The rows and the `k` of that fit, which must be those of this one.
    pub calibrated_for: Option<(usize, usize)>,
    /// Which estimate is made.
    pub ver: DancoVersion,
    /// Whether to interpolate between whole dimensions.
    pub fractal: bool,
}

impl Default for Danco {
    fn default() -> Self {
        Self {
            k: 10,
            max_dimension: None,
            calibration: Vec::new(),
            calibrated_for: None,
            ver: DancoVersion::default(),
            fractal: true,
        }
    }
}

/// The distance estimate, and the mean direction ν and concentration τ of the angles' von Mises law.
type Statistics = [f64; 3];

fn statistics(
    space: &Space,
    k: usize,
    max_dimension: usize,
    context: &Context,
) -> Result<Statistics> {
    let nearest = nearest_of_all(space, k + 1, 0, context)?;
    let distance =
        MindMl { k, max_dimension, ver: MindVersion::Real }.of_lists(&nearest, context)?.0;
    let laws = of_each_patch(space, &nearest, k, context, &|_, patch, room| {
        Ok(von_mises(patch, buffer::scratch(room, k)?))
    })?;
    let average = |j: usize| mean(laws.iter().map(|law| law[j]).filter(|x| x.is_finite()));
    // On a line all angles are 0 or π, and have no concentration to speak of.
    Ok([distance, average(0), if space.n_columns() == 1 { 1.0 } else { average(1) }])
}

/// Fits ν and τ to the angles between all pairs of neighbours, τ by Best and Fisher's approximation.
fn von_mises(patch: &Patch, scales: &mut [f64]) -> [f64; 2] {
    let (k, mut sines, mut cosines) = (scales.len(), 0.0, 0.0);
    for i in 0..k {
        scales[i] = 1.0 / patch.line(i)[i].sqrt();
        for (product, scale) in patch.line(i).iter().zip(&scales[..i]) {
            let cosine = product * scale * scales[i];
            (sines, cosines) = (sines + (1.0 - cosine * cosine).max(0.0).sqrt(), cosines + cosine);
        }
    }
    let r = (sines * sines + cosines * cosines).sqrt() / (k * (k - 1) / 2) as f64;
    let concentration = match r {
        ..0.53 => 2.0 * r + r.powi(3) + 5.0 * r.powi(5) / 6.0,
        ..0.85 => -0.4 + 1.39 * r + 0.43 / (1.0 - r),
        ..0.999_999 => 1.0 / (r * (1.0 - r) * (3.0 - r)),
        _ => f64::NAN,
    };
    [libm::atan(sines / cosines), concentration]
}

/// ln I₀(x) and I₁(x) / I₀(x), from the Bessel functions' power series, or their asymptotic one.
fn bessel(x: f64) -> (f64, f64) {
    if x > 500.0 {
        let t = 1.0 / (8.0 * x);
        let (zero, one) = (1.0 + t + 4.5 * t * t, 1.0 - 3.0 * t - 7.5 * t * t);
        return (x + libm::log(zero / (TAU * x).sqrt()), one / zero);
    }
    let (mut term, mut zero, mut one, mut m) = (1.0, 0.0, 0.0, 1.0);
    while term > f64::EPSILON * zero {
        (zero, one) = (zero + term, one + term * x / (2.0 * m));
        (term, m) = (term * x * x / (4.0 * m * m), m + 1.0);
    }
    (libm::log(zero), one / zero)
}

fn divergence(k: usize, [d, nu, tau]: Statistics, [ball_d, ball_nu, ball_tau]: Statistics) -> f64 {
    let (ratio, mut weight, mut sum) = (ball_d / d, 1.0, 0.0);
    for i in 0..=k {
        sum += weight * digamma(1.0 + i as f64 / ratio);
        weight *= -((k - i) as f64) / (i + 1) as f64;
    }
    let of_distances = expected_growth(1, k + 1) * ratio - libm::log(ratio) - (k - 1) as f64 * sum;
    let (log_norm, resultant) = bessel(tau);
    of_distances + bessel(ball_tau).0 - log_norm
        + resultant * (tau - ball_tau * libm::cos(nu - ball_nu))
}

impl Danco {
    fn of_ball(
        &self,
        rows: &Rows,
        dimension: usize,
        k: usize,
        context: &Context,
    ) -> Result<Statistics> {
        let mut ball = buffer::matrix(rows.space.n_rows(), dimension)?;
        let mut random = seeded(rows.random_state, dimension as u64);
        for point in ball.as_slice_mut().unwrap_or_default().chunks_mut(dimension) {
            fill_normal(point, &mut random);
            let factor =
                libm::pow(random.random(), 1.0 / dimension as f64) / dot(point, point).sqrt();
            point.iter_mut().for_each(|x| *x *= factor);
        }
        let most = if self.ver == DancoVersion::Danco { k } else { usize::MAX };
        statistics(&euclidean(&ball), k, most, context)
    }
}

impl Formula for Danco {
    fn repeats_borne(&self) -> f64 {
        0.0
    }

    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let max_dimension = self.max_dimension.unwrap_or(rows.space.n_columns());
        let alone = |ver| MindMl { k: self.k, max_dimension, ver }.whole(rows, context);
        match self.ver {
            DancoVersion::MindReal => return alone(MindVersion::Real),
            DancoVersion::MindWhole => return alone(MindVersion::Whole),
            _ => rows.check_coordinates()?,
        }
        ensure_option!(max_dimension >= 1, "D", "must be at least 1");
        ensure_option!(
            self.k <= MOST_NEIGHBORS,
            "k",
            "must be at most {MOST_NEIGHBORS}, not {}",
            self.k
        );
        let mut notes = Vec::new();
        let k = rows.at_most(("k + 1", self.k + 1), 4, &mut notes)? - 1;
        let needed = (rows.space.n_rows(), k);
        let given = self.calibrated_for.unwrap_or(needed);
        ensure_option!(
            given == needed,
            "calibration_data",
            "is for (N, k) = {given:?}, but this fit has {needed:?}; leave it out"
        );
        let own = statistics(&rows.space, k, max_dimension, context)?;
        let mut balls = self.calibration.as_chunks::<3>().0.to_vec();
        let (mut divergences, mut best) = (Vec::new(), 0);
        // The divergence has one valley, so balls far beyond the best so far need not be drawn.
        while divergences.len() < max_dimension.min(best + best / 2 + 5) {
            let next = divergences.len();
            if next == balls.len() {
                balls.push(self.of_ball(rows, next + 1, k, context)?);
            }
            divergences.push(divergence(k, own, balls[next]));
            best = if divergences[next] < divergences[best] { next } else { best };
        }
        let dimension = match self.fractal {
            _ if divergences[best].is_nan() => f64::NAN,
            true => lowest_near(&divergences, best) + 1.0,
            false => best as f64 + 1.0,
        };
        let calibration = Array2::from_shape_fn((balls.len(), 3), |(i, j)| balls[i][j]);
        Ok(Outcome::new(dimension, notes)
            .with_number("kl_divergence", divergences[best])
            .with_number("k", k as f64)
            .with("calibration", calibration))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_bessel_series_meet() {
        assert!((bessel(1.0).0.exp() - 1.266_065_877_752_008).abs() < 1e-14);
        let (below, above) = (bessel(500.0), bessel(500f64.next_up()));
        assert!((below.0 - above.0).abs() < 1e-8 && (below.1 - above.1).abs() < 1e-8);
    }
}
