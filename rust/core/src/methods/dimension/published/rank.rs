//! How many principal variances stand above white noise: Marchenko and Pastur (1967), Gavish and
//! Donoho (2014), Kritchman and Nadler (2009), Minka (2000) and Horn (1965).

use std::f64::consts::{LN_2, PI, TAU};

use libm::{lgamma, log};
use ndarray::Axis;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::formula::{Outcome, Rows};
use super::lpca::{Lpca, LpcaRule};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::base::numeric::{newton_root, quantile};
use crate::base::random::seeded;
use crate::kernels::geometry::euclidean;
use crate::{Context, Error, Result};

/// Upper tail probabilities of the Tracy-Widom law for real matrices, with their quantiles.
const TRACY_WIDOM: [(f64, f64); 5] =
    [(0.1, 0.4501), (0.05, 0.9793), (0.01, 2.0234), (0.005, 2.4223), (0.001, 3.2722)];

choice! {
    /// How parallel analysis destroys the links between columns.
    pub enum Null for "null" {
        /// Each column is shuffled.
        Permute = "permute",
        /// Each cell gets a random sign.
        SignFlip = "signflip",
    }
}

/// The eigenvalues of a sample covariance matrix.
pub(super) struct Spectrum {
    /// One for each column, from the largest down.
    values: Vec<f64>,
    n_rows: usize,
    /// The degrees of freedom: the rows, less one if they were centred.
    freedom: usize,
}

impl Spectrum {
    pub fn new(
        values: &[f64],
        factor: f64,
        (n_rows, width): (usize, usize),
        freedom: usize,
    ) -> Result<Self> {
        let padded = (0..width).map(|i| values.get(i).map_or(0.0, |value| value * factor));
        let mut values = buffer::collect(padded)?;
        values.sort_unstable_by(|a, b| b.total_cmp(a));
        Ok(Self { values, n_rows, freedom })
    }

    pub fn rank(&self, options: &Lpca) -> Result<Outcome> {
        let (given, rule) = (&options.noise_var, options.ver);
        ensure_option!(
            given.iter().all(|&x| x >= 0.0) && (given.len() <= 1 || rule == LpcaRule::Denoised),
            "noise_var",
            "must be one number that is not negative; only ver=\"denoised\" takes one for each column"
        );
        match rule {
            LpcaRule::Minka => return Ok(self.minka()),
            LpcaRule::KritchmanNadler => {
                return self.kritchman_nadler(options.alpha_kn, given.first().copied());
            }
            _ => {}
        }
        let (n, p) = (self.freedom as f64, self.values.len() as f64);
        let (beta, stretch) = (n.min(p) / n.max(p), n.max(p) / n);
        let least = self.values[0] * p.max(self.n_rows as f64) * f64::EPSILON;
        let mut real =
            buffer::collect(self.values.iter().copied().take(self.freedom).filter(|&x| x > least))?;
        let noise = given
            .first()
            .copied()
            .unwrap_or_else(|| quantile(&mut real, 0.5) / (median_of_noise(beta) * stretch));
        let above = |bar: f64| real.iter().filter(|&&value| value > bar * noise).count();
        let rank = match rule {
            LpcaRule::MarchenkoPastur => above((1.0 + (p / n).sqrt()).powi(2)),
            LpcaRule::GavishDonoho => {
                let root = (beta * beta + 14.0 * beta + 1.0).sqrt();
                above(stretch * (2.0 * (beta + 1.0) + 8.0 * beta / (beta + 1.0 + root)))
            }
            _ => {
                let mut left = if given.len() > 1 { given.iter().sum() } else { p * noise };
                let of_noise = self.values.iter().rev().take_while(|&value| {
                    left -= value;
                    left >= 0.0
                });
                (self.values.len() - of_noise.count()).max(1)
            }
        };
        Ok(Outcome::new(rank as f64, Vec::new()).with_number("noise_var", noise))
    }

    /// Tests each variance in turn against the largest that noise would give in the remaining axes.
    fn kritchman_nadler(&self, level: f64, noise: Option<f64>) -> Result<Outcome> {
        let Some((_, bar)) = TRACY_WIDOM.into_iter().find(|entry| entry.0 == level) else {
            let problem =
                format!("must be one of {:?}, not {level:?}", TRACY_WIDOM.map(|entry| entry.0));
            return Err(Error::InvalidOption { name: "alphaKN", problem });
        };
        let (n, width) = (self.freedom as f64, self.values.len());
        let is_signal = |&k: &usize| {
            let (a, b) = ((n - 0.5).sqrt(), ((width - k) as f64 - 0.5).sqrt());
            let edge = (a + b) * (a + b + bar * libm::cbrt(1.0 / a + 1.0 / b));
            n * self.values[k] > edge * noise.unwrap_or_else(|| self.noise_beside(k))
        };
        let rank = (0..self.freedom.min(width) - 1).take_while(is_signal).count();
        Ok(Outcome::new(rank as f64, Vec::new()))
    }

    /// The variance of the noise if the first `k` axes hold signal, which drew some noise into them.
    fn noise_beside(&self, k: usize) -> f64 {
        const MOST_STEPS: usize = 30;
        let (signal, rest) = self.values.split_at(k);
        let (others, total) = (rest.len() as f64, rest.iter().sum::<f64>());
        let mut noise = total / others;
        for _ in 0..MOST_STEPS {
            let drawn = |&value: &f64| {
                let sum = value + noise * (1.0 - others / self.freedom as f64);
                value - (sum + (sum * sum - 4.0 * value * noise).max(0.0).sqrt()) / 2.0
            };
            let next = (total + signal.iter().map(drawn).sum::<f64>()) / others;
            if (next - std::mem::replace(&mut noise, next)).abs() <= 1e-5 * next {
                break;
            }
        }
        noise
    }

    /// Laplace's approximation to the evidence for each rank of probabilistic PCA.
    fn minka(&self) -> Outcome {
        let values: Vec<f64> = self.values.iter().map(|value| value / self.values[0]).collect();
        let (n, width) = (self.n_rows as f64, values.len());
        let rank = values.iter().filter(|&&value| value > width as f64 * f64::EPSILON).count();
        let logs = |terms: &mut dyn Iterator<Item = f64>| {
            terms.map(|x| log(x.max(f64::MIN_POSITIVE))).sum::<f64>()
        };
        let (mut prior, mut curvature, mut evidence) = (0.0, 0.0, Vec::new());
        for k in 1..rank {
            let ((signal, rest), last) = (values.split_at(k), values[k - 1]);
            let (others, half) = (rest.len() as f64, (rest.len() + 1) as f64 / 2.0);
            let noise = rest.iter().sum::<f64>() / others;
            prior += lgamma(half) - half * log(PI) - LN_2;
            curvature += logs(&mut rest.iter().map(|value| last - value));
            curvature += logs(&mut signal[..k - 1].iter().map(|value| 1.0 / last - 1.0 / value));
            let with_noise =
                others * logs(&mut signal.iter().map(|value| 1.0 / noise - 1.0 / value));
            let parameters = (width * k - k * (k + 1) / 2 + k) as f64;
            let fit = -n / 2.0 * (logs(&mut signal.iter().copied()) + others * log(noise));
            evidence.push(
                prior + fit + parameters / 2.0 * log(TAU / n) - (curvature + with_noise) / 2.0,
            );
        }
        let best =
            (1..rank).min_by(|a, b| evidence[b - 1].total_cmp(&evidence[a - 1])).unwrap_or(rank);
        Outcome::new(best as f64, Vec::new()).with_list("log_evidence", evidence)
    }
}

/// The median of the Marchenko-Pastur law of ratio `beta`, from its distribution function in the
/// angle θ of x = 1 + β − 2√β cos θ.
fn median_of_noise(beta: f64) -> f64 {
    let root = beta.sqrt();
    let value = |angle: f64| 1.0 + beta - 2.0 * root * libm::cos(angle);
    let shortfall = |angle: f64| {
        let (sin, cos) = libm::sincos(angle);
        let below =
            angle + sin / root - (1.0 - beta) / beta * libm::atan2(root * sin, 1.0 - root * cos);
        (PI / 2.0 - below, -2.0 * sin * sin / value(angle))
    };
    value(newton_root(PI / 2.0, shortfall))
}

/// The number of leading `variances` above those of tables whose columns are unrelated.
pub(super) fn parallel_analysis(
    options: &Lpca,
    rows: &Rows,
    variances: &[f64],
    context: &Context,
) -> Result<f64> {
    let share = options.quantile;
    ensure_option!(
        share > 0.0 && share <= 1.0,
        "quantile",
        "must be above 0 and at most 1, not {share:?}"
    );
    ensure_option!(options.n_permutations >= 1, "n_permutations", "must be at least 1");
    let mut table = rows.space.to_array::<f64>(context)? * rows.space.unit();
    if options.center {
        table -= &(table.sum_axis(Axis(0)) / table.nrows() as f64);
    }
    let spectra = context.map(0..options.n_permutations, |(), draw| {
        let mut random = seeded(rows.random_state, draw as u64);
        let mut columns = buffer::matrix(table.ncols(), table.nrows())?;
        columns.assign(&table.t());
        for column in columns.as_slice_mut().unwrap_or_default().chunks_mut(table.nrows()) {
            match options.null {
                Null::Permute => column.shuffle(&mut random),
                Null::SignFlip => {
                    column.iter_mut().for_each(|x| *x *= if random.random() { 1.0 } else { -1.0 })
                }
            }
        }
        let space = euclidean(columns.t());
        options.variances(&Rows { space, given: None, random_state: 0 }, &context.on_one_thread())
    })?;
    let stands_out = |&axis: &usize| {
        variances[axis]
            > quantile(&mut spectra.iter().map(|values| values[axis]).collect::<Vec<_>>(), share)
    };
    Ok((0..variances.len()).take_while(stands_out).count() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_square_noise_is_gavish_and_donohos() {
        // Their threshold for unknown noise is 2.858 medians, where that for known noise is 4/√3.
        assert!((4.0 / (3.0 * median_of_noise(1.0)).sqrt() - 2.858).abs() < 1e-3);
    }
}
