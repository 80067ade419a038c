//! Which components of different runs are the same one, their median, and how well they agree.

use super::Run;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::panels::{Panel, TILE, Write, row_products};
use crate::{Context, Result};

/// Matching and taking medians alternate until the matches hold, which takes two or three rounds.
const MAX_ROUNDS: usize = 10;
/// Cosine distances below this are rounding errors.
const SAME: f64 = 1e-5;

pub(super) struct Consensus {
    /// A row of length 1 per component, from the largest down.
    pub components: Panel<f32>,
    pub stability: Vec<f64>,
}

/// Starts from the components of the run with the least loss.
pub(super) fn agree(runs: &[Run], context: &Context) -> Result<Consensus> {
    let best = runs.iter().min_by(|a, b| a.loss.total_cmp(&b.loss)).expect("two runs or more");
    let (rank, width) = (best.components.n_rows(), best.components.n_columns());
    let context = &context.for_work(runs.len() * rank * width);
    let (mut consensus, mut matches) = (best.components.converted::<f32>()?, Vec::new());
    for _ in 0..MAX_ROUNDS {
        let found = context.map(runs.iter(), |(), run| {
            greedy_matching(&cosines(&consensus, &run.components, context)?)
        })?;
        if found == matches {
            break;
        }
        matches = found;
        consensus = medians(runs, &matches, context)?;
    }
    let stability = silhouettes(runs, &matches, context)?;
    let size = |j: usize| runs.iter().zip(&matches).map(|(run, own)| run.sizes[own[j]]).sum();
    let mut order: Vec<(f64, usize)> = (0..rank).map(|j| (size(j), j)).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(Consensus {
        components: Panel::from_fn(rank, width, |j, i| consensus.row(order[j].1)[i].into())?,
        stability: order.iter().map(|&(_, j)| stability[j]).collect(),
    })
}

/// Brings a component to length 1 unless it is zero, and returns the length that it had.
pub(super) fn normalize(component: &mut [f32]) -> f64 {
    let length = component.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
    let factor = if length > 0.0 { 1.0 / length } else { 0.0 };
    // The floor of multiplicative updates stands for zero, and its squares would be subnormal.
    let scaled = |x: f32| Some(f64::from(x) * factor).filter(|&x| x > 1e-12).unwrap_or(0.0) as f32;
    component.iter_mut().for_each(|x| *x = scaled(*x));
    length
}

/// The product of each row of `left` with each row of `right`.
fn cosines(left: &Panel<f32>, right: &Panel<f32>, context: &Context) -> Result<Panel<f32>> {
    let mut products = Panel::zeros(left.n_rows(), right.n_rows())?;
    let stride = products.stride();
    for rows in blocks(left.n_rows(), TILE) {
        let out = &mut products.values_mut()[rows.start * stride..];
        row_products((out, stride), Write::Replace, left.view().rows(rows), right.view());
        context.check()?;
    }
    Ok(products)
}

/// A column for each row of a square matrix. The largest entries pair off first.
fn greedy_matching(cosines: &Panel<f32>) -> Result<Vec<usize>> {
    let rank = cosines.n_rows();
    let pair = |at: usize| (cosines.row(at / rank)[at % rank], at as u32);
    let mut pairs = buffer::collect((0..rank * rank).map(pair))?;
    pairs.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let (mut matches, mut taken) = (vec![None; rank], vec![false; rank]);
    for (row, column) in pairs.iter().map(|&(_, at)| (at as usize / rank, at as usize % rank)) {
        if matches[row].is_none() && !taken[column] {
            (matches[row], taken[column]) = (Some(column), true);
        }
    }
    Ok(matches.into_iter().flatten().collect())
}

/// The median of each entry over the matching components, at length 1.
fn medians(runs: &[Run], matches: &[Vec<usize>], context: &Context) -> Result<Panel<f32>> {
    let mut medians = Panel::zeros(matches[0].len(), runs[0].components.n_columns())?;
    let (width, stride) = (medians.n_columns(), medians.stride());
    context.for_each(medians.values_mut().chunks_mut(stride).enumerate(), |(j, median)| {
        let versions: Vec<_> =
            runs.iter().zip(matches).map(|(run, own)| run.components.row(own[j])).collect();
        let mut entries = vec![0; runs.len()];
        for (i, out) in median[..width].iter_mut().enumerate() {
            // The bits of numbers that are not negative sort as the numbers do.
            entries
                .iter_mut()
                .zip(&versions)
                .for_each(|(entry, version)| *entry = version[i].to_bits());
            let (lower, &mut upper, _) = entries.select_nth_unstable(runs.len() / 2);
            let lower = lower.iter().copied().max().filter(|_| runs.len().is_multiple_of(2));
            *out = (f32::from_bits(lower.unwrap_or(upper)) + f32::from_bits(upper)) / 2.0;
            if i % 256 == 255 {
                context.check()?;
            }
        }
        normalize(median);
        Ok(())
    })?;
    Ok(medians)
}

/// The mean silhouette of each group of matching components. The mean cosine with a group is the
/// product with its mean, so no pairs are formed.
fn silhouettes(runs: &[Run], matches: &[Vec<usize>], context: &Context) -> Result<Vec<f64>> {
    let (rank, count) = (matches[0].len(), runs.len() as f64);
    let mut sums = Panel::<f64>::zeros(rank, runs[0].components.n_columns())?;
    for (run, own) in runs.iter().zip(matches) {
        for (j, &version) in own.iter().enumerate() {
            let entries = sums.row_mut(j).iter_mut().zip(run.components.row(version));
            entries.for_each(|(sum, &x)| *sum += f64::from(x));
        }
        context.check()?;
    }
    let sums = sums.converted::<f32>()?;
    let of_runs = context.map(runs.iter().zip(matches), |(), (run, own)| {
        let products = cosines(&run.components, &sums, context)?;
        let silhouette = |(j, &version): (usize, &usize)| {
            let with = |group: usize| f64::from(products.row(version)[group]);
            let within = (1.0 - (with(j) - 1.0) / (count - 1.0)).clamp(0.0, 1.0);
            let nearest = (0..rank).filter(|&other| other != j).map(with).fold(0.0, f64::max);
            let between = (1.0 - nearest / count).max(0.0);
            (between - within) / between.max(within).max(SAME)
        };
        Ok(own.iter().enumerate().map(silhouette).collect::<Vec<_>>())
    })?;
    Ok((0..rank).map(|j| of_runs.iter().map(|run| run[j]).sum::<f64>() / count).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(rows: [[f64; 3]; 2], sizes: [f64; 2]) -> Run {
        let components = Panel::from_fn(2, 3, |j, i| rows[j][i]).unwrap();
        Run { components, sizes: sizes.into(), loss: 1.0, relative_error: 0.1, converged: true }
    }

    #[test]
    fn one_stray_run_lowers_the_stability_and_leaves_the_median() {
        let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let runs = [run([x, y], [1.0, 5.0]), run([y, x], [5.0, 1.0]), run([y, z], [5.0, 1.0])];
        let found = agree(&runs, &Context::new()).unwrap();
        assert_eq!(found.components.row(0), [0.0, 1.0, 0.0]);
        assert_eq!(found.components.row(1), [1.0, 0.0, 0.0]);
        // Two versions of the second have a = 1/2 and b = 1, and the stray one has a = b = 1.
        assert_eq!(found.stability, [1.0, 1.0 / 3.0]);
    }
}
