//! Gaps filled by regression on the other columns, so that a row stays on the surface that the rest
//! lie on.
//!
//! This is chained regression with predictive mean matching (van Buuren 2018, Flexible Imputation
//! of Missing Data), under one normal model of the columns or of their [`Marginal`] maps.

use ndarray::{Array2, Axis};

use super::marginal::Marginal;
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::kernels::geometry::dot;
use crate::kernels::linalg::{Precision, correlations, interleaved_groups, sum_of};
use crate::kernels::rows::{sort_floats, sorting_room};
use crate::{Context, Result};

/// The ridge of each round. The first ones allow for the error of the fills so far.
const RIDGES: [f64; 6] = [3e-2, 1e-2, 1e-3, 1e-4, 1e-5, 1e-5];
const SWEEPS: usize = 3;
/// A column with more than this share of its variance to itself has that share drawn at random,
/// since a fill without it would lie in fewer dimensions than the rows do.
const OWN_SHARE: f64 = 0.2;
/// Standard scores are held within this, so that one wild cell does not steer a regression.
const FARTHEST: f64 = 10.0;

/// The points, each gap holding one of its column's values, with a row for each column.
/// Give it some thousands of rows at most, in an order that their contents decide.
pub(crate) fn fill_gaps(points: &Points, context: &Context) -> Result<Array2<f64>> {
    let (n_rows, width) = (points.n_rows(), points.n_columns());
    let mut columns = buffer::matrix(width, n_rows)?;
    points.read_columns(0..n_rows, n_rows, columns.as_slice_mut().unwrap_or_default());
    let groups = interleaved_groups(width, n_rows);
    let filled = context.map(groups.iter(), |(), group| {
        let given = columns.select(Axis(0), group);
        let (plain, mapped) = (fill(&given, false, context)?, fill(&given, true, context)?);
        Ok(if plain.1 >= mapped.1 { plain.0 } else { mapped.0 })
    })?;
    for (group, filled) in groups.iter().zip(filled) {
        group.iter().zip(filled.rows()).for_each(|(&j, values)| columns.row_mut(j).assign(&values));
    }
    Ok(columns)
}

/// The filled columns, and the log-likelihood of a row under their model, but for a constant.
fn fill(given: &Array2<f64>, is_mapped: bool, context: &Context) -> Result<(Array2<f64>, f64)> {
    let (width, n_rows) = given.dim();
    let (mut scores, mut likelihood, mut known) = (given.clone(), 0.0, Vec::new());
    let mut room = buffer::zeros(sorting_room(n_rows))?;
    for scores in scores.as_slice_mut().unwrap_or_default().chunks_mut(n_rows) {
        let mut sorted = buffer::collect(scores.iter().copied().filter(|x| !x.is_nan()))?;
        if sorted.is_empty() {
            sorted.push(0.0);
        }
        sort_floats(&mut sorted, &mut room);
        let marginal = if is_mapped { Marginal::fit(&sorted) } else { Marginal::default() };
        let mut sorted_scores = sorted.clone();
        marginal.apply(&mut sorted_scores);
        marginal.apply(scores);
        into_scores(&mut sorted_scores, scores);
        likelihood += marginal.gain;
        known.push((sorted, sorted_scores));
    }
    scores.zip_mut_with(given, |score, x| *score = if x.is_nan() { 0.0 } else { *score });
    let (mut row, mut gaps, mut log_determinant) = (vec![0.0; width], Vec::new(), 0.0);
    for ridge in RIDGES {
        context.check()?;
        let precision = Precision::of(correlations(scores.view())?.view(), ridge)?;
        let (matrix, own) =
            (precision.matrix.as_slice().unwrap_or_default(), precision.uniquenesses(n_rows));
        log_determinant = precision.log_determinant;
        for i in 0..n_rows {
            gaps.clear();
            gaps.extend((0..width).filter(|&j| given[(j, i)].is_nan()));
            row.iter_mut().zip(scores.column(i)).for_each(|(to, x)| *to = *x);
            vectorized!(_ => for &j in gaps.iter().cycle().take(SWEEPS * gaps.len()) {
                let weights = &matrix[j * width..][..width];
                row[j] -= dot(weights, &row) / weights[j];
                if own[j] > OWN_SHARE {
                    row[j] += own[j].min(1.0).sqrt() * bell(mix((i * width + j) as u64));
                }
            });
            gaps.iter().for_each(|&j| scores[(j, i)] = row[j].clamp(-FARTHEST, FARTHEST));
        }
    }
    for ((j, i), score) in scores.indexed_iter_mut() {
        let (values, at) = &known[j];
        *score = if given[(j, i)].is_nan() { values[nearest(at, *score)] } else { given[(j, i)] };
    }
    Ok((scores, likelihood - log_determinant / 2.0))
}

/// Gives the sorted values the mean 0 and the variance 1, and maps the `others` alike.
fn into_scores(sorted: &mut [f64], others: &mut [f64]) {
    let (count, tail) = (sorted.len(), sorted.len() / 200);
    let middle = sorted[count / 2];
    let unit = (sorted[count - 1 - tail] / 2.0 - sorted[tail] / 2.0).max(f64::MIN_POSITIVE);
    let near = |x: f64| ((x - middle) / unit).clamp(-FARTHEST, FARTHEST);
    let mean = sum_of(sorted, near) / count as f64;
    let deviation = (sum_of(sorted, |x| (near(x) - mean).powi(2)) / count as f64).sqrt().max(1e-9);
    sorted.iter_mut().chain(others).for_each(|x| *x = (near(*x) - mean) / deviation);
}

/// A draw of mean 0 and variance 1, from the sum of four even ones.
fn bell(bits: u64) -> f64 {
    let sum: u64 = (0..4).map(|part| bits >> (16 * part) & 0xffff).sum();
    (sum as f64 / 65536.0 - 2.0) * 3f64.sqrt()
}

fn nearest(sorted: &[f64], x: f64) -> usize {
    let above = sorted.partition_point(|&value| value < x).min(sorted.len() - 1);
    above - usize::from(above > 0 && x - sorted[above - 1] < sorted[above] - x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_gets_the_value_that_the_other_columns_imply() {
        let whole = Array2::from_shape_fn((600, 8), |(i, j)| {
            (i as f64).sin() * (j + 1) as f64 + (1.7 * i as f64).cos() * (j % 3) as f64
        });
        let mut holed = whole.clone();
        let is_gap = |cell: usize| mix(cell as u64 + 1).is_multiple_of(10);
        holed.iter_mut().enumerate().filter(|(at, _)| is_gap(*at)).for_each(|(_, x)| *x = f64::NAN);
        let filled = fill_gaps(&Points::new(&holed), &Context::new()).unwrap();
        assert!((&filled.t() - &whole).abs().mean().unwrap() < 0.01);
    }
}
