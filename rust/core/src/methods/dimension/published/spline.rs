//! The lowest point of a smooth curve through values at whole numbers.

/// Where the not-a-knot cubic spline through `values`, at 0, 1, 2, …, is least within one step of
/// `near`, to a thousandth. Three values give a parabola, and two a line.
pub(super) fn lowest_near(values: &[f64], near: usize) -> f64 {
    const STEPS: usize = 1000;
    if values.len() < 3 {
        return near as f64;
    }
    let (bends, last) = (second_derivatives(values), values.len() - 1);
    let height = |x: f64| {
        let i = (x as usize).min(last - 1);
        let end = |i: usize, t: f64| values[i] * t + bends[i] * (t * t * t - t) / 6.0;
        end(i, (i + 1) as f64 - x) + end(i + 1, x - i as f64)
    };
    let steps = near.saturating_sub(1) * STEPS..=(near + 1).min(last) * STEPS;
    let points = steps.map(|step| step as f64 / STEPS as f64).map(|x| (x, height(x)));
    points.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(near as f64, |point| point.0)
}

/// Solves m[i−1] + 4 m[i] + m[i+1] = 6 Δ²y[i]. Without a knot at the second point and the last but
/// one, m is Δ²y there, and goes on in a line to the ends.
fn second_derivatives(y: &[f64]) -> Vec<f64> {
    let last = y.len() - 1;
    let difference = |i: usize| y[i - 1] - 2.0 * y[i] + y[i + 1];
    let (mut m, mut upper) = (vec![difference(1); y.len()], vec![0.0; y.len()]);
    if last == 2 {
        return m;
    }
    for i in 2..last - 1 {
        upper[i] = 1.0 / (4.0 - upper[i - 1]);
        m[i] = (6.0 * difference(i) - m[i - 1]) * upper[i];
    }
    m[last - 1] = difference(last - 1);
    (2..last - 1).rev().for_each(|i| m[i] -= upper[i] * m[i + 1]);
    (m[0], m[last]) = (2.0 * m[1] - m[2], 2.0 * m[last - 1] - m[last - 2]);
    m
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cubic_is_its_own_spline() {
        let cubic = |x: i32| (f64::from(x) - 2.25).powi(2) * (f64::from(x) + 9.0);
        for count in [4, 5, 9] {
            assert_eq!(lowest_near(&Vec::from_iter((0..count).map(cubic)), 2), 2.25);
        }
    }
}
