//! Levina and Bickel (2004), "Maximum likelihood estimation of intrinsic dimension", with the noise
//! model of Haro, Randall and Sapiro (2008), "Translated Poisson mixture model for stratification
//! learning".

use super::formula::{Formula, Outcome, Pointwise, Rows, of_each_list};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::numeric::mean;
use crate::kernels::geometry::dot;
use crate::kernels::neighbors::{Nearest, log_spread};
use crate::{Context, Result};

/// (k − 1) / Σ ln(T_k / T_j), where T_j is the distance to a row's j-th neighbour.
///
/// A fit of the whole table takes the distances from its centroid, or those of `pooled`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Mle {
    /// Whether to use k − 2, which removes the bias of each row's estimate.
    pub unbiased: bool,
    /// The deviation of Gaussian noise on the distances. Each log becomes its mean under that noise.
    pub sigma: f64,
    /// `(K, k)`: pool every row's `K` nearest distances, and use the `k` smallest different ones.
    pub pooled: Option<(usize, usize)>,
}

impl Mle {
    fn noise(&self, rows: &Rows) -> Result<f64> {
        let sigma = self.sigma;
        ensure_option!(
            (0.0..f64::INFINITY).contains(&sigma),
            "sigma",
            "must be finite and not negative, not {sigma:?}"
        );
        Ok(sigma / rows.space.unit())
    }

    fn of_distances(&self, list: &[f64], sigma: f64) -> f64 {
        let list = &list[list.partition_point(|&distance| distance <= 0.0)..];
        let Some((&last, nearer)) = list.split_last() else { return f64::NAN };
        let spread = match sigma > 0.0 {
            true => nearer.iter().map(|&t| libm::log(last / sigma) - mean_log(t / sigma)).sum(),
            false => log_spread(list),
        };
        (nearer.len() as f64 - f64::from(self.unbiased)) / spread
    }
}

/// The mean of ln x over the positive part of a normal law of deviation 1.
fn mean_log(center: f64) -> f64 {
    const REACH: f64 = 7.0;
    const STEPS: u32 = 64;
    // With x = u⁶ the logarithm's pole at 0 is gone, and the midpoint rule converges quickly.
    let [low, high] = [(center - REACH).max(0.0), center + REACH].map(|x| libm::cbrt(x.sqrt()));
    let (mut logs, mut mass) = (0.0, 0.0);
    for step in 0..STEPS {
        let u = low + (high - low) * (f64::from(step) + 0.5) / f64::from(STEPS);
        let weight = u.powi(5) * libm::exp(-0.5 * (u.powi(6) - center).powi(2));
        (logs, mass) = (logs + weight * 6.0 * libm::log(u), mass + weight);
    }
    if mass > 0.0 { logs / mass } else { libm::log(center) }
}

impl Formula for Mle {
    fn repeats_borne(&self) -> f64 {
        0.0
    }

    fn n_neighbors(&self) -> usize {
        20
    }

    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (sigma, mut notes) = (self.noise(rows)?, Vec::new());
        let mut distances = match self.pooled {
            Some((each, _)) => {
                let nearest = rows.nearest(rows.at_most(("K", each), 1, &mut notes)?, context)?;
                buffer::collect(nearest.distances.iter().copied())?
            }
            None => {
                rows.check_coordinates()?;
                let mut table = rows.space.to_array::<f64>(context)?;
                table -= &table
                    .columns()
                    .into_iter()
                    .map(|x| mean(x.iter().copied()))
                    .collect::<ndarray::Array1<_>>();
                let each = table.as_slice().unwrap_or_default().chunks(table.ncols());
                buffer::collect(each.map(|row| dot(row, row).sqrt()))?
            }
        };
        context.sort_by(&mut distances, &f64::total_cmp)?;
        if let Some((_, smallest)) = self.pooled {
            distances.dedup();
            distances.truncate(rows.at_most(("n_neighbors", smallest), 2, &mut notes)?);
        }
        Ok(Outcome::new(self.of_distances(&distances, sigma), notes))
    }

    fn each(&self, rows: &Rows, nearest: &Nearest, context: &Context) -> Result<Pointwise> {
        let sigma = self.noise(rows)?;
        of_each_list(nearest, context, &|list| self.of_distances(list, sigma)).map(Pointwise::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_log_of_a_half_normal_is_known() {
        let euler = 0.577_215_664_901_532_9;
        assert!((mean_log(0.0) + (euler + std::f64::consts::LN_2) / 2.0).abs() < 1e-8);
        assert!((mean_log(1e4) - 1e4f64.ln()).abs() < 1e-8);
    }
}
