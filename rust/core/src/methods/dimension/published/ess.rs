//! Johnsson, Soneson and Fontes (2015), "Low bias local intrinsic dimension estimation from expected
//! simplex skewness".

use libm::lgamma;

use super::formula::{Formula, LARGEST_PATCH, Outcome, Pointwise, Rows, of_each_patch};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_option;
use crate::base::random::{draw_positions, seeded};
use crate::kernels::geometry::Patch;
use crate::kernels::neighbors::Nearest;
use crate::{Context, Result};

/// With more simplices than this, so many are drawn at random.
const MOST_SIMPLICES: usize = 5000;
const MOST_CORNERS: usize = 16;

choice! {
    /// What is measured of a simplex.
    pub enum EssVersion for "ver" {
        /// Its volume.
        Volume = "a",
        /// The projection of one edge on the other.
        Projection = "b",
    }
}

/// Simplices are spanned by `d + 1` rows of a neighbourhood, as seen from its centroid. Their mean
/// volume, as a share of what right angles would give, is matched to that in a ball of n dimensions:
/// Γ(n/2)^(d+1) / (Γ((n+1)/2)ᵈ Γ((n−d)/2)).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Ess {
    /// What is measured of a simplex.
    pub ver: EssVersion,
    /// One less than the number of rows in a simplex.
    pub d: usize,
}

impl Default for Ess {
    fn default() -> Self {
        Self { ver: EssVersion::default(), d: 1 }
    }
}

impl Ess {
    /// The corners of the simplices among `size` rows, one simplex after another, each descending.
    fn simplices(&self, size: usize, rows: &Rows) -> Result<Vec<usize>> {
        rows.check_coordinates()?;
        let most = if self.ver == EssVersion::Volume {
            MOST_CORNERS.min(size) - 1
        } else {
            1.min(size - 1)
        };
        ensure_option!(
            (1..=most).contains(&self.d),
            "d",
            "must be from 1 to {most} here, not {}",
            self.d
        );
        let corners = self.d + 1;
        let count = (0..corners).fold(1.0, |count, i| count * (size - i) as f64 / (i + 1) as f64);
        if count.round() > MOST_SIMPLICES as f64 {
            let mut random = seeded(rows.random_state, 0x65_7373);
            let draws = (0..MOST_SIMPLICES).flat_map(|_| {
                let mut simplex = draw_positions(size, corners, &mut random);
                simplex.sort_unstable_by(|a, b| b.cmp(a));
                simplex
            });
            return Ok(draws.collect());
        }
        let mut all = vec![Vec::new()];
        for left in (0..corners).rev() {
            let longer = |start: &Vec<usize>| {
                let next = left..start.last().copied().unwrap_or(size);
                next.map(|corner| [&start[..], &[corner]].concat()).collect::<Vec<_>>()
            };
            all = all.iter().flat_map(longer).collect();
        }
        Ok(all.concat())
    }

    /// The skewness of `size` rows, from their products as seen from any point.
    fn skewness(
        &self,
        patch: &Patch,
        size: usize,
        simplices: &[usize],
        room: &mut Vec<f64>,
    ) -> Result<f64> {
        let (means, lengths) = buffer::scratch(room, 2 * size)?.split_at_mut(size);
        for i in 0..size {
            means[..i].iter_mut().zip(patch.line(i)).for_each(|(sum, x)| *sum += x);
            means[i] = patch.line(i).iter().sum();
        }
        means.iter_mut().for_each(|sum| *sum /= size as f64);
        let overall = means.iter().sum::<f64>() / size as f64;
        let product = |i: usize, j: usize| patch.line(i)[j] - means[i] - means[j] + overall;
        (0..size).for_each(|i| lengths[i] = product(i, i).max(0.0).sqrt());
        // A product of many lengths stays in range if they are of order one.
        let (mut measured, mut upright, unit) =
            (0.0, 0.0, size as f64 / lengths.iter().sum::<f64>());
        for corners in simplices.chunks(self.d + 1) {
            let weight: f64 = corners.iter().map(|&i| lengths[i] * unit).product();
            let cosine = |a: usize, b: usize| {
                product(corners[a], corners[b]) / (lengths[corners[a]] * lengths[corners[b]])
            };
            if weight > 0.0 {
                upright += weight;
                measured += weight
                    * match (self.ver, self.d) {
                        (EssVersion::Projection, _) => cosine(0, 1).abs(),
                        (_, 1) => (1.0 - cosine(0, 1).powi(2)).max(0.0).sqrt(),
                        _ => volume(corners.len(), cosine),
                    };
            }
        }
        Ok(measured / upright)
    }

    /// The skewness in a ball of `n` dimensions.
    fn expected(&self, n: f64) -> f64 {
        let (d, step) = (self.d as f64, lgamma(n / 2.0) - lgamma((n + 1.0) / 2.0));
        match self.ver {
            EssVersion::Volume if n <= d => 0.0,
            EssVersion::Volume => libm::exp(d * step + lgamma(n / 2.0) - lgamma((n - d) / 2.0)),
            EssVersion::Projection => libm::exp(step) / std::f64::consts::PI.sqrt(),
        }
    }

    /// Interpolates between the whole dimensions on either side of a skewness.
    fn dimension(&self, skewness: f64) -> f64 {
        const MOST_DIMENSIONS: f64 = 65_536.0;
        let sign = if self.ver == EssVersion::Volume { 1.0 } else { -1.0 };
        let is_reached = |n: f64| sign * self.expected(n) <= sign * skewness;
        let (mut low, mut high) = (1.0, MOST_DIMENSIONS);
        if is_reached(high) {
            return f64::NAN;
        }
        while high - low > 1.0 {
            let middle = f64::midpoint(low, high).floor().min(2.0 * low);
            *(if is_reached(middle) { &mut low } else { &mut high }) = middle;
        }
        low + (skewness - self.expected(low)) / (self.expected(high) - self.expected(low))
    }
}

/// The volume that unit vectors span, by Cholesky's factorisation. `cosine(a, b)` needs `a < b`.
fn volume(count: usize, cosine: impl Fn(usize, usize) -> f64) -> f64 {
    let (mut factor, mut volume) = ([[0.0; MOST_CORNERS]; MOST_CORNERS], 1.0);
    for i in 0..count {
        for j in 0..i {
            let known: f64 = (0..j).map(|l| factor[i][l] * factor[j][l]).sum();
            factor[i][j] = (cosine(j, i) - known) / factor[j][j];
        }
        let height = 1.0 - factor[i][..i].iter().map(|x| x * x).sum::<f64>();
        if height <= 0.0 {
            return 0.0;
        }
        factor[i][i] = height.sqrt();
        volume *= factor[i][i];
    }
    volume
}

impl Formula for Ess {
    fn reads_patches(&self) -> bool {
        true
    }

    fn repeats_borne(&self) -> f64 {
        1.0
    }

    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let count = rows.space.n_rows();
        let mut chosen = draw_positions(count, LARGEST_PATCH, &mut seeded(rows.random_state, 0));
        chosen.sort_unstable();
        let simplices = self.simplices(chosen.len(), rows)?;
        let mut patch = Patch::new(&rows.space, usize::MAX)?;
        patch.multiply_rows(chosen[0], &chosen, context)?;
        let skewness = self.skewness(&patch, chosen.len(), &simplices, &mut Vec::new())?;
        Ok(Outcome::new(self.dimension(skewness), Vec::new()).with_number("essval", skewness))
    }

    fn each(&self, rows: &Rows, nearest: &Nearest, context: &Context) -> Result<Pointwise> {
        let (k, simplices) = (nearest.k(), self.simplices(nearest.k(), rows)?);
        let found = of_each_patch(&rows.space, nearest, k, context, &|_, patch, room| {
            self.skewness(patch, k, &simplices, room).map(|value| [self.dimension(value), value])
        })?;
        let column = |j: usize| buffer::collect(found.iter().map(|pair| pair[j]));
        Ok(Pointwise { dimensions: column(0)?, statistic: Some(("essval", column(1)?)) })
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_2_PI;

    use super::*;

    #[test]
    fn in_a_plane_the_mean_sine_and_cosine_are_two_over_pi() {
        for ver in [EssVersion::Volume, EssVersion::Projection] {
            assert!((Ess { ver, d: 1 }.dimension(FRAC_2_PI) - 2.0).abs() < 1e-12);
        }
    }
}
