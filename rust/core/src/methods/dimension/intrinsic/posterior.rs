//! The one calibrated step: from the statistics of a view to the chance of each dimension.
//!
//! Two projection-pursuit regressions (Friedman and Stuetzle 1981, JASA 76, 817) do it, each a sum
//! of ridge functions of linear forms. The first corrects the count of neighbours for edges,
//! curvature and noise, says how far off that may be, and scores the case that no whole number is
//! right. The second scores each whole number. The chances are the softmax of the scores, as in a
//! conditional logit model. `python -m benches.accuracy.fit` fits both by maximum likelihood.

use super::evidence::Statistics;
use super::fitted::{NUMBER, TABLE};
use crate::kernels::geometry::dot;

/// y = B r(A x), with r(u) = u (1 + u / √(1 + u²)) / 2, and a constant 1 put before x and before r.
pub(super) struct Regression {
    /// A, by rows.
    pub forms: &'static [f64],
    /// B, by rows.
    pub outputs: &'static [f64],
}

impl Regression {
    fn at(&self, statistics: &[&[f64]]) -> Vec<f64> {
        let inputs = [&[1.0][..], &statistics.concat()].concat();
        let ridge = |u: f64| u * (1.0 + u / (1.0 + u * u).sqrt()) / 2.0;
        let ridges = self.forms.chunks_exact(inputs.len()).map(|form| ridge(dot(form, &inputs)));
        let terms = Vec::from_iter([1.0].into_iter().chain(ridges));
        self.outputs.chunks_exact(terms.len()).map(|weights| dot(weights, &terms)).collect()
    }
}

pub(super) struct Posterior {
    /// The count of neighbours, corrected.
    pub corrected: f64,
    /// The scale of the error of its log.
    pub scale: f64,
    /// The chance that no whole number is right.
    pub fractional: f64,
    /// The chances of 1, 2, 3, … dimensions.
    pub whole: Vec<f64>,
}

impl Posterior {
    pub fn of(statistics: &Statistics) -> Self {
        let first = TABLE.at(&[&statistics.table]);
        let corrected = statistics.count * libm::exp(first[0].clamp(-6.0, 4.0));
        let scale = libm::exp(first[1].clamp(-4.5, 1.0));
        let score = |(j, own): (u32, &Vec<f64>)| {
            let off = libm::log(f64::from(j) / corrected) / scale;
            let distance = [libm::asinh(off), libm::log1p(off * off)];
            NUMBER.at(&[own, &statistics.table, &distance])[0] - distance[1]
        };
        let mut whole = Vec::from_iter((1..).zip(&statistics.numbers).map(score).chain([first[2]]));
        let best = whole.iter().copied().fold(f64::MIN, f64::max);
        whole.iter_mut().for_each(|score| *score = libm::exp(*score - best));
        let total: f64 = whole.iter().sum();
        whole.iter_mut().for_each(|chance| *chance /= total);
        Self { corrected, scale, fractional: whole.pop().unwrap_or(0.0), whole }
    }
}
