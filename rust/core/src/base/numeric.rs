//! Small numerical tools: averages, quantiles, roots and special functions.

/// NaN for no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    sum / count
}

/// The quantile with linear interpolation, as NumPy's. It reorders the values. NaN for none.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    match above.iter().copied().reduce(f64::min) {
        Some(next) if place.fract() > 0.0 && next > below => below + (next - below) * place.fract(),
        _ => below,
    }
}

/// The value that would stand at `rank`, from 0, if they were sorted. It reorders the values.
pub(crate) fn order_statistic(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The middle value, or the greater of the two middle ones. It reorders the values. NaN for none.
pub(crate) fn upper_median(values: &mut [f64]) -> f64 {
    if values.is_empty() { f64::NAN } else { order_statistic(values, values.len() / 2) }
}

/// The positive root of a decreasing function, which returns its value and slope. It is Newton's
/// method from `guess`, with bisection whenever a step would leave the known bracket.
pub(crate) fn newton_root(guess: f64, mut function: impl FnMut(f64) -> (f64, f64)) -> f64 {
    const MOST_STEPS: usize = 200;
    let (mut low, mut high, mut x) = (0.0, f64::INFINITY, guess);
    for _ in 0..MOST_STEPS {
        let (value, slope) = function(x);
        if value.is_nan() {
            return f64::NAN;
        }
        *(if value > 0.0 { &mut low } else { &mut high }) = x;
        let next = x - value / slope;
        // The error after a step is about the square of the step.
        if (next - x).abs() <= 1e-7 * x {
            return next;
        }
        x = if low < next && next < high { next } else { low.midpoint(high).min(2.0 * x) };
    }
    x
}

/// ψ(x) for x > 0, by the recurrence up to 12 and the asymptotic series from there.
pub(crate) fn digamma(mut x: f64) -> f64 {
    const SERIES: [f64; 5] = [1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0];
    let mut shift = 0.0;
    while x < 12.0 {
        (shift, x) = (shift + 1.0 / x, x + 1.0);
    }
    let tail = SERIES.iter().rev().fold(0.0, |sum, term| (sum + term) / (x * x));
    libm::log(x) - 0.5 / x - tail - shift
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0, 2.0], 0.5), 2.5);
        assert_eq!(quantile(&mut [4.0, 1.0, 3.0], 1.0), 4.0);
        assert!(quantile(&mut [], 0.5).is_nan());
    }

    #[test]
    fn a_root_is_found_from_far_on_either_side() {
        for guess in [1e-6, 1e6] {
            let root = newton_root(guess, |x| (1.0 / x - 0.25, -1.0 / (x * x)));
            assert!((root - 4.0).abs() < 1e-12);
        }
    }

    #[test]
    fn digamma_of_one_is_minus_eulers_constant() {
        assert!((digamma(1.0) + 0.577_215_664_901_532_9).abs() < 1e-13);
    }
}
