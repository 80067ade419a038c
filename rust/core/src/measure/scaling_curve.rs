//! A log-log curve, and straight lines through its parts.

use std::f64::consts::LN_2;

/// Lets a window that ends on a scale include it despite round-off.
pub(crate) const SLACK: f64 = 1e-6;

/// Points whose slope is a dimension.
#[derive(Debug, Clone, Default)]
pub(crate) struct ScalingCurve {
    /// ln(1 / length scale), increasing.
    pub x: Vec<f64>,
    /// ln of the effective number of cells, such as −ln C(r).
    pub y: Vec<f64>,
    /// The count behind each point: 1 / count stands for the variance of y.
    pub counts: Vec<f64>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Slope {
    pub value: f64,
    pub error: f64,
}

/// The ordinary least-squares slope. NaN for fewer than two different `x`.
pub(crate) fn line_slope(x: &[f64], y: &[f64]) -> f64 {
    fit_line(x, y, |_| (1.0, 0.0)).value
}

/// Weighted least squares. `point(i)` is a point's weight and the variance of its `y`.
fn fit_line(x: &[f64], y: &[f64], point: impl Fn(usize) -> (f64, f64)) -> Slope {
    if x.len() < 2 {
        return Slope { value: f64::NAN, error: 0.0 };
    }
    let (mut weights, mut sum) = (0.0, 0.0);
    for (i, x) in x.iter().enumerate() {
        (weights, sum) = (weights + point(i).0, sum + point(i).0 * x);
    }
    let mean = sum / weights;
    let (mut spread, mut rise, mut variance, mut finer) = (0.0, 0.0, 0.0, 0.0);
    for i in (0..x.len()).rev() {
        let (weight, noise) = point(i);
        let lever = weight * (x[i] - mean);
        spread += lever * (x[i] - mean);
        // Measured from the first `y`, so that a level curve has a slope of exactly 0.
        rise += lever * (y[i] - y[0]);
        // What is counted at a fine scale is counted again at every coarser one, so two points'
        // covariance is the variance of the coarser.
        variance += lever * (1.3 * lever + 2.0 * finer) * noise + (0.01 * lever).powi(2);
        finer += lever;
    }
    Slope { value: rise / spread, error: variance.max(0.0).sqrt() / spread }
}

impl ScalingCurve {
    pub fn push(&mut self, x: f64, y: f64, count: f64) {
        self.x.push(x);
        self.y.push(y);
        self.counts.push(count);
    }

    /// The points with `start <= x <= end`.
    pub fn window(&self, start: f64, end: f64) -> std::ops::Range<usize> {
        let first = self.x.partition_point(|&x| x < start - SLACK);
        first..self.x.partition_point(|&x| x <= end + SLACK).max(first)
    }

    /// The slope over a window, with sparse points weighted down. NaN for fewer than two points.
    pub fn slope(&self, start: f64, end: f64) -> Slope {
        /// How far a point strays from the line however many rows there are.
        const WOBBLE: f64 = 0.05;
        self.fit(self.window(start, end), |count| count / (1.0 + count * WOBBLE * WOBBLE))
    }

    pub(crate) fn fit(&self, points: std::ops::Range<usize>, weight: impl Fn(f64) -> f64) -> Slope {
        let counts = &self.counts[points.clone()];
        let point = |i: usize| (weight(counts[i]), counts[i].recip());
        fit_line(&self.x[points.clone()], &self.y[points], point)
    }

    /// The finest scale that is at least `octaves` coarser than `end`, or else the coarsest.
    pub(crate) fn back(&self, end: f64, octaves: f64) -> f64 {
        self.x[self.x.partition_point(|&x| x <= end - octaves * LN_2 + SLACK).saturating_sub(1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn least_squares_by_hand() {
        assert_eq!(line_slope(&[0.0, 1.0, 2.0], &[1.0, 1.0, 4.0]), 1.5);
        assert!(line_slope(&[1.0], &[1.0]).is_nan());
    }
}
