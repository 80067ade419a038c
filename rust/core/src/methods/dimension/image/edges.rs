//! Box counts are bent at both ends: by the pixels in proportion to `1 / side`, and by the shape's
//! outline in proportion to `side`. Where the two do not cancel, even the steadiest slope is too low.

use ndarray::Array1;

/// One more than there are unknowns.
const FEWEST_SLOPES: usize = 4;
/// Slopes that stray further from the fit are bent by something else.
const MOST_MISFIT: f64 = 0.04;
/// Holds the two effects towards zero, since few slopes determine them.
const RIDGE: f64 = 0.15;
/// Effects of opposite signs mostly cancel, so a smaller gain than this is then noise.
const LEAST_GAIN: f64 = 0.03;

/// `D` in the fit of `D + a / side + b · side` to the `slopes` of octaves that run from so many
/// `cells` along the shape to boxes of two pixels. None unless that shows the `plain` slope to be low.
pub(super) fn slope_between_edges(slopes: &[f64], cells: f64, plain: f64) -> Option<f64> {
    if slopes.len() < FEWEST_SLOPES {
        return None;
    }
    let count = slopes.len() as f64;
    let centred = |term: &dyn Fn(usize) -> f64| {
        let values = Array1::from_iter((0..slopes.len()).map(term));
        let mean = values.sum() / count;
        (values - mean, mean)
    };
    let (fine, mean_fine) = centred(&|i| (i as f64 - count).exp2());
    let (coarse, mean_coarse) = centred(&|i| 8.0 / cells / (i as f64).exp2());
    let (bend, mean) = centred(&|i| slopes[i]);
    let (of_fine, of_coarse) =
        (fine.dot(&fine) + (RIDGE / 4.0).powi(2), coarse.dot(&coarse) + RIDGE.powi(2));
    let overlap = fine.dot(&coarse);
    let determinant = of_fine * of_coarse - overlap * overlap;
    let pixels = (of_coarse * fine.dot(&bend) - overlap * coarse.dot(&bend)) / determinant;
    let outline = (of_fine * coarse.dot(&bend) - overlap * fine.dot(&bend)) / determinant;
    let dimension = mean - pixels * mean_fine - outline * mean_coarse;
    let fits =
        (bend - fine * pixels - coarse * outline).iter().all(|misfit| misfit.abs() < MOST_MISFIT);
    let least_gain = if outline < 0.0 { 0.0 } else { LEAST_GAIN };
    (fits && pixels < 0.0 && dimension > plain + least_gain).then_some(dimension)
}
