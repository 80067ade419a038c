//! Albergante, Bac and Zinovyev (2019), "Estimating the effective dimension of large biological
//! datasets using Fisher separability analysis".

use std::f64::consts::TAU;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use ndarray::{Array2, ArrayViewMut2, Axis, s};

use super::formula::{Formula, Outcome, Rows};
use super::lpca::scatter_of;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::numeric::newton_root;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::linalg::{LANES, set_product, symmetric_eigen};
use crate::methods::dimension::distance::count_axes;
use crate::{Context, Result};

/// The rows on each side of a tile of inner products.
const TILE: usize = 128;
const MOST_ALPHAS: usize = 1000;

/// After whitening, x is inseparable from y if x·y ≥ α x·x. On a sphere in n dimensions a share
/// (1 − α²)^((n−1)/2) / (α √(2πn)) of the pairs is, which is solved for n. The answer is that at nine
/// tenths of the largest α with any such pair.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FisherS {
    /// Principal axes are kept while the first one's variance is under this many times theirs.
    pub conditional_number: f64,
    /// Whether the whitened rows are brought to unit length.
    pub project_on_sphere: bool,
    /// The values of α, rising between 0 and 1.
    pub alphas: Vec<f64>,
    /// Whether the answer is held to the number of columns.
    pub limit_maxdim: bool,
}

impl Default for FisherS {
    fn default() -> Self {
        // The step has NumPy's round-off, which settles ties between two alphas as it does there.
        let alphas = (0..20).map(|i| 0.6 + f64::from(i) * (0.6 + 0.02 - 0.6)).collect();
        Self { conditional_number: 10.0, project_on_sphere: true, alphas, limit_maxdim: false }
    }
}

/// The dimension of the sphere on which this `share` of the pairs is inseparable at `alpha`.
/// NaN for a share of 0.
pub fn separability_dimension(share: f64, alpha: f64) -> f64 {
    let decay = -libm::log(1.0 - alpha * alpha);
    let level = decay - libm::log(TAU * (share * alpha).powi(2));
    let excess = |n: f64| (level - decay * n - libm::log(n), -decay - 1.0 / n);
    if share > 0.0 { newton_root(1.0, excess) } else { f64::NAN }
}

impl FisherS {
    /// The rows along the leading principal axes, each with a variance of 1. `None` if all are equal.
    fn whitened(&self, rows: &Rows, context: &Context) -> Result<Option<Array2<f64>>> {
        let (space, scatter) = (&rows.space, scatter_of(rows, true, context)?);
        let share = 1.0 / self.conditional_number.min(1e14);
        let kept = |values: &[f64]| count_axes(values, (values[0] * share).max(0.0));
        let axes = symmetric_eigen(scatter.products.view(), &kept, context)?.vectors;
        if axes.is_empty() {
            return Ok(None);
        }
        let mut scores = match space.n_rows() < space.n_columns() {
            true => axes.t().as_standard_layout().into_owned(),
            false => scatter.project(space, axes.view(), context)?,
        };
        let squares = scores.fold_axis(Axis(0), 0.0, |sum, x| sum + x * x);
        scores *= &squares.mapv(|sum| ((space.n_rows() - 1) as f64 / sum).sqrt());
        for mut row in scores.rows_mut().into_iter().filter(|_| self.project_on_sphere) {
            row /= row.dot(&row).sqrt().max(f64::MIN_POSITIVE);
        }
        Ok(Some(scores))
    }

    /// For each α and each row, the share of the other rows that it is inseparable from.
    fn inseparable(&self, points: &Array2<f64>, context: &Context) -> Result<Array2<f64>> {
        let (count, levels) = (points.nrows(), Levels::new(&self.alphas));
        let inverse = |row: ndarray::ArrayView1<f64>| 1.0 / row.dot(&row).max(f64::MIN_POSITIVE);
        let scales = buffer::collect(points.rows().into_iter().map(inverse))?;
        let tiles = blocks(count, TILE)
            .flat_map(|down| blocks(down.end, TILE).map(move |across| (down.clone(), across)));
        let width = self.alphas.len() + 1;
        let new_state = || Ok((buffer::zeros::<u32>(count * width)?, buffer::zeros(TILE * TILE)?));
        let parts = context.for_work(count * count).fold(tiles, new_state, |(tally, tile), (down, across)| {
            let out = ArrayViewMut2::from_shape((TILE, TILE), &mut tile[..]).expect("a whole tile");
            let (left, right) = (points.slice(s![down.clone(), ..]), points.slice(s![across.clone(), ..]));
            set_product(out.slice_move(s![..down.len(), ..across.len()]), left, right.t())?;
            let largest = scales[across.clone()].iter().copied().fold(0.0, f64::max);
            vectorized!(simd => for (i, line) in down.zip(tile.chunks(TILE)) {
                let (floor, mut near) = (self.alphas[0] / scales[i].max(largest) * (1.0 - 1e-12), 0u128);
                for (at, some) in (0..).step_by(LANES).zip(line.as_chunks::<LANES>().0) {
                    near |= u128::from(f64x8::load_array_ref(simd, some).simd_ge(floor).to_bitmask()) << at;
                }
                // Each pair is met once, and counted for both of its rows.
                near &= u128::MAX.unbounded_shr((TILE - across.len().min(i - across.start)) as u32);
                while near != 0 {
                    let at = near.trailing_zeros() as usize;
                    near &= near - 1;
                    for row in [i, across.start + at] {
                        tally[row * width + levels.reached(line[at] * scales[row])] += 1;
                    }
                }
            });
            Ok(())
        })?;
        let mut shares = buffer::matrix(width - 1, count)?;
        for row in 0..count {
            let mut total = 0;
            for level in (1..width).rev() {
                total += parts.iter().map(|part| part.0[row * width + level]).sum::<u32>();
                shares[(level - 1, row)] = f64::from(total) / (count - 1) as f64;
            }
        }
        Ok(shares)
    }
}

/// Counts the thresholds that a value reaches, with a table in place of a search.
struct Levels {
    /// The ascending thresholds, and then infinity.
    thresholds: Vec<f64>,
    /// The count at the start of each of the even cells between 0 and 1.
    starts: [u16; Self::CELLS + 1],
}

impl Levels {
    const CELLS: usize = 2048;

    fn new(thresholds: &[f64]) -> Self {
        let start =
            |cell| thresholds.partition_point(|&t| t <= cell as f64 / Self::CELLS as f64) as u16;
        Self {
            thresholds: [thresholds, &[f64::INFINITY]].concat(),
            starts: std::array::from_fn(start),
        }
    }

    #[inline(always)]
    fn reached(&self, value: f64) -> usize {
        let value = if value < 1.0 { value } else { 1.0 };
        let mut count = usize::from(self.starts[(value * Self::CELLS as f64) as u16 as usize]);
        while self.thresholds[count] <= value {
            count += 1;
        }
        count
    }
}

impl Formula for FisherS {
    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (alphas, condition) = (&self.alphas, self.conditional_number);
        let are_inside = alphas.iter().all(|&alpha| alpha > 0.0 && alpha < 1.0);
        ensure_option!(
            are_inside && alphas.is_sorted() && (1..=MOST_ALPHAS).contains(&alphas.len()),
            "alphas",
            "must be from 1 to {MOST_ALPHAS} rising values between 0 and 1"
        );
        ensure_option!(condition > 1.0, "conditional_number", "must be above 1, not {condition:?}");
        let Some(points) = self.whitened(rows, context)? else {
            return Ok(Outcome::new(f64::NAN, Vec::new()));
        };
        let shares = self.inseparable(&points, context)?;
        let of_alpha = shares.rows().into_iter().zip(alphas);
        let dimensions: Vec<f64> = of_alpha
            .map(|(shares, &alpha)| separability_dimension(shares.mean().unwrap_or(0.0), alpha))
            .collect();
        let known =
            || alphas.iter().zip(&dimensions).filter(|(_, dimension)| dimension.is_finite());
        let wanted = 0.9 * known().next_back().map_or(0.0, |(alpha, _)| *alpha);
        let nearest = known().min_by(|a, b| {
            (a.0 - wanted).abs().total_cmp(&(b.0 - wanted).abs()).then(b.1.total_cmp(a.1))
        });
        let most = if self.limit_maxdim { rows.space.n_columns() as f64 } else { f64::INFINITY };
        let dimension = nearest.map_or(f64::NAN, |(_, dimension)| dimension.min(most));
        let separable = shares.map_axis(Axis(1), |shares| {
            shares.iter().filter(|&&share| share == 0.0).count() as f64 / shares.len() as f64
        });
        Ok(Outcome::new(dimension, Vec::new())
            .with_list("n_alpha", dimensions)
            .with_list("alphas", alphas.clone())
            .with("separable_fraction", separable)
            .with("p_alpha", shares)
            .with("Xp", points))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dimension_inverts_the_share_on_a_sphere() {
        let share = 0.36f64.powi(3) / (0.8 * (TAU * 7.0).sqrt());
        assert!((separability_dimension(share, 0.8) - 7.0).abs() < 1e-10);
    }
}
