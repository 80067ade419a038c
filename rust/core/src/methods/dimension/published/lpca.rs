//! Rules that read a dimension off the principal variances: Fukunaga and Olsen (1971), Fan, Gu, Qiao
//! and Zhang (2010), Kaiser (1960), Frontier (1976), and those of `rank`.

use super::fit::{Estimator, Fitted};
use super::formula::{Formula, Outcome, Rows};
use super::rank::{self, Null, Spectrum};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::numeric::mean;
use crate::kernels::geometry::Scatter;
use crate::kernels::linalg::symmetric_eigenvalues;
use crate::kernels::neighbors::expected_growth;
use crate::methods::dimension::distance::count_axes;
use crate::{Context, Error, Result};

/// The largest eigenproblem. It takes seconds, and cannot be interrupted.
const MOST_AXES: usize = 4096;

choice! {
    /// Which principal axes count.
    pub enum LpcaRule for "ver" {
        /// The axes with over `alpha_fo` times the first one's variance.
        FukunagaOlsen = "FO",
        /// The axes up to a gap of `alpha_fan` or a share of `beta_fan`, once the noise is taken off.
        Fan = "Fan",
        /// The axes before the largest ratio of one variance to the next.
        MaxGap = "maxgap",
        /// The fewest that hold `alpha_ratio` of the variance.
        Ratio = "ratio",
        /// (Σλ)² / Σλ², which need not be whole.
        ParticipationRatio = "participation_ratio",
        /// The axes above the mean variance.
        Kaiser = "Kaiser",
        /// The axes above the pieces of a stick that is broken at random.
        BrokenStick = "broken_stick",
        /// The axes above the edge of the Marchenko-Pastur law of the noise.
        MarchenkoPastur = "MP",
        /// The axes above Gavish and Donoho's threshold.
        GavishDonoho = "GD",
        /// The axes that pass Kritchman and Nadler's tests.
        KritchmanNadler = "KN",
        /// The number with the greatest Bayesian evidence, after Minka.
        Minka = "Minka",
        /// The axes above the variances of scrambled tables, after Horn.
        Parallel = "parallel",
        /// The fewest that leave no more variance than the noise has.
        Denoised = "denoised",
    }
}

/// The number of principal axes that count under a rule.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Lpca {
    /// The rule.
    pub ver: LpcaRule,
    /// See [`LpcaRule::Ratio`].
    pub alpha_ratio: f64,
    /// See [`LpcaRule::FukunagaOlsen`].
    pub alpha_fo: f64,
    /// See [`LpcaRule::Fan`].
    pub alpha_fan: f64,
    /// See [`LpcaRule::Fan`].
    pub beta_fan: f64,
    /// Under that rule, the share of the variance after which the noise begins.
    pub p_fan: f64,
    /// Whether the columns' means are taken off. If not, the spectrum is the eigenvalues of XᵀX.
    pub center: bool,
    /// The variance of the noise, or for [`LpcaRule::Denoised`] that of each column. By default it is estimated.
    pub noise_var: Vec<f64>,
    /// The level of Kritchman and Nadler's tests.
    pub alpha_kn: f64,
    /// The number of scrambled tables.
    pub n_permutations: usize,
    /// The quantile of their variances that an axis must pass.
    pub quantile: f64,
    /// How they are scrambled.
    pub null: Null,
}

impl Default for Lpca {
    fn default() -> Self {
        Self {
            ver: LpcaRule::default(),
            alpha_ratio: 0.05,
            alpha_fo: 0.05,
            alpha_fan: 10.0,
            beta_fan: 0.8,
            p_fan: 0.95,
            center: true,
            noise_var: Vec::new(),
            alpha_kn: 0.05,
            n_permutations: 100,
            quantile: 0.95,
            null: Null::default(),
        }
    }
}

pub(super) fn scatter_of(rows: &Rows, centred: bool, context: &Context) -> Result<Scatter> {
    rows.check_coordinates()?;
    let (n_rows, width) = (rows.space.n_rows(), rows.space.n_columns());
    ensure_input!(
        n_rows.min(width) <= MOST_AXES,
        "all principal axes can be found for at most {MOST_AXES} rows or columns, and this table has \
         {n_rows} and {width}; pass a sample of the rows, or use pca_dimension"
    );
    Scatter::of(&rows.space, centred, context)
}

/// The running shares of the sum.
fn cumulative(values: &[f64]) -> impl Iterator<Item = f64> {
    let total: f64 = values.iter().sum();
    values.iter().scan(0.0, move |sum, value| {
        *sum += value;
        Some(*sum / total)
    })
}

impl Lpca {
    /// Applies the rule to variances, from the largest down. Rules that model the noise need the
    /// number of rows that they came from.
    pub fn fit_variances(&self, variances: &[f64], n_samples: Option<usize>) -> Result<Fitted> {
        ensure_input!(
            variances.len() >= 2 && variances.iter().all(|value| value.is_finite()),
            "the variances must be two or more finite numbers"
        );
        let spectrum = n_samples
            .filter(|&n| n >= 2)
            .map(|n| Spectrum::new(variances, 1.0, (n, variances.len()), n - 1));
        let outcome =
            self.read(buffer::collect(variances.iter().copied())?, spectrum.transpose()?)?;
        Ok(Estimator::from(self.clone()).fitted(outcome, n_samples.unwrap_or(0)))
    }

    /// The variance along each principal axis. Those that are round-off alone are 0.
    pub(super) fn variances(&self, rows: &Rows, context: &Context) -> Result<Vec<f64>> {
        let mut values = symmetric_eigenvalues(
            scatter_of(rows, self.center, context)?.products.view(),
            context,
        )?;
        let freedom = if self.center { (rows.space.n_rows() - 1).max(1) as f64 } else { 1.0 };
        let (least, unit) =
            (values[0] * f64::EPSILON * 8.0 * (values.len() as f64).sqrt(), rows.space.unit());
        values
            .iter_mut()
            .for_each(|x| *x = if *x > least { *x / freedom * unit * unit } else { 0.0 });
        Ok(values)
    }

    fn read(&self, mut values: Vec<f64>, spectrum: Option<Spectrum>) -> Result<Outcome> {
        let gaps =
            |values: &[f64]| buffer::collect(values.windows(2).map(|pair| pair[0] / pair[1]));
        let mut outcome = Outcome::default();
        outcome.dimension = match self.ver {
            _ if values.iter().all(|&value| value == 0.0) => 0.0,
            LpcaRule::FukunagaOlsen => count_axes(&values, self.alpha_fo * values[0]) as f64,
            LpcaRule::Kaiser => count_axes(&values, mean(values.iter().copied())) as f64,
            LpcaRule::Ratio => {
                (cumulative(&values).filter(|&share| share < self.alpha_ratio).count() + 1) as f64
            }
            LpcaRule::ParticipationRatio => {
                let total: f64 = values.iter().sum();
                1.0 / values.iter().map(|value| (value / total).powi(2)).sum::<f64>()
            }
            LpcaRule::MaxGap => {
                let widest = |best: (f64, f64), (gap, axes): (f64, u32)| {
                    if gap > best.0 { (gap, axes.into()) } else { best }
                };
                gaps(&values)?.into_iter().zip(1..).fold((0.0, 1.0), widest).1
            }
            LpcaRule::BrokenStick => {
                let (count, total) = (values.len(), values.iter().sum::<f64>());
                let is_short = |&i: &usize| {
                    expected_growth(i + 1, count + 1) / count as f64 > values[i] / total
                };
                (0..count).find(is_short).unwrap_or(0) as f64
            }
            LpcaRule::Fan => {
                let signal = cumulative(&values).take_while(|&share| share <= self.p_fan).count();
                let noise = mean(values[signal.min(values.len() - 1)..].iter().copied());
                values.iter_mut().for_each(|value| *value -= noise);
                let at_gap = gaps(&values)?.iter().position(|&gap| gap > self.alpha_fan);
                let at_share = cumulative(&values).position(|share| share > self.beta_fan);
                at_gap.into_iter().chain(at_share).min().map_or(f64::NAN, |axis| (axis + 1) as f64)
            }
            rule => {
                ensure_option!(
                    rule != LpcaRule::Parallel,
                    "ver",
                    "\"parallel\" needs the table itself, not its variances"
                );
                let problem = format!("must be given, and at least 2, for ver={:?}", rule.name());
                let spectrum =
                    spectrum.ok_or(Error::InvalidOption { name: "n_samples", problem })?;
                outcome = spectrum.rank(self)?;
                outcome.dimension
            }
        };
        Ok(outcome.with_list("gap", gaps(&values)?))
    }
}

impl Formula for Lpca {
    fn repeats_borne(&self) -> f64 {
        1.0
    }

    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (values, count) = (self.variances(rows, context)?, rows.space.n_rows());
        let (freedom, factor) =
            if self.center { (count - 1, 1.0) } else { (count, 1.0 / count as f64) };
        let spectrum =
            Spectrum::new(&values, factor, (count, rows.space.n_columns()), freedom.max(1))?;
        let outcome = if self.ver == LpcaRule::Parallel {
            let gaps = Self::default().read(values.clone(), None)?;
            Outcome { dimension: rank::parallel_analysis(self, rows, &values, context)?, ..gaps }
        } else {
            self.read(values.clone(), Some(spectrum))?
        };
        Ok(outcome.with_list("explained_var", values))
    }
}
