//! Where the slope stops growing with the embedding dimension.

use std::ops::Range;

use super::sums::{EmbeddingSum, HEIGHTS};

/// Embeddings in a row whose slopes must agree, within 10% and within 0.25.
pub(super) const RUN: usize = 3;

/// Embeddings in a row whose slopes agree at one height.
pub(super) struct Plateau {
    pub embeddings: Range<usize>,
    pub height: usize,
    pub dimension: f64,
    /// The greatest slope less the least.
    spread: f64,
    pub scatter: f64,
}

impl Plateau {
    /// The levellest and straightest. `widths` are the embeddings' numbers of coordinates,
    /// and `lags` is the length of the series over that of its memory.
    pub fn best(sums: &[EmbeddingSum], widths: &[usize], lags: usize) -> Option<Self> {
        /// Plateaus whose costs differ by about this differ by chance, so they are averaged.
        const CHANCE: f64 = 0.005;
        let run = RUN.min(sums.len());
        let places = (0..=sums.len() - run).flat_map(|i| (0..HEIGHTS.len()).map(move |j| (i, j)));
        let plateaus =
            places.filter_map(|(first, height)| Self::at(sums, first..first + run, height));
        // Noise fills every embedding, so a plateau must leave room in its widest.
        let saturates = |plateau: &Self| {
            let width = widths[plateau.embeddings.end - 1] as f64;
            plateau.spread < (0.1 * plateau.dimension).min(0.25)
                && (run < RUN || plateau.dimension < 0.7 * width)
        };
        let mut plateaus: Vec<_> = plateaus.filter(saturates).collect();
        plateaus.sort_unstable_by(|a, b| b.cost(lags).total_cmp(&a.cost(lags)));
        let least = plateaus.last()?.cost(lags);
        let weight = |plateau: &Self| ((least - plateau.cost(lags)) / CHANCE).exp();
        let total: f64 = plateaus.iter().map(|plateau| weight(plateau) * plateau.dimension).sum();
        let dimension = total / plateaus.iter().map(weight).sum::<f64>();
        plateaus.pop().map(|best| Self { dimension, ..best })
    }

    fn at(sums: &[EmbeddingSum], embeddings: Range<usize>, height: usize) -> Option<Self> {
        let slopes = sums[embeddings.clone()].iter().map(|sum| sum.filled_slope(height));
        let slopes: Vec<_> = slopes.collect::<Option<_>>()?;
        let (values, count) = (|| slopes.iter().map(|slope| slope.value), slopes.len() as f64);
        Some(Self {
            embeddings,
            height,
            dimension: values().sum::<f64>() / count,
            spread: values().fold(0.0, f64::max) - values().fold(f64::MAX, f64::min),
            scatter: slopes.iter().map(|slope| slope.scatter).sum::<f64>() / count,
        })
    }

    /// Large radii also see the attractor's folds and edges, and small ones only a few of its orbits.
    fn cost(&self, lags: usize) -> f64 {
        let share = HEIGHTS[self.height];
        let (edges, sparseness) = (0.04 * share.sqrt(), 0.08 / (share * lags as f64));
        0.5 * self.spread / self.dimension + self.scatter + edges + sparseness
    }

    /// Reaches as far as the slope moves between embeddings and to the heights on either side.
    pub fn interval(&self, sums: &[EmbeddingSum]) -> (f64, f64) {
        let near = self.height.saturating_sub(1)..HEIGHTS.len().min(self.height + 2);
        let others = near.filter_map(|height| Self::at(sums, self.embeddings.clone(), height));
        let drift =
            others.map(|other| (other.dimension - self.dimension).abs()).fold(0.0, f64::max);
        let reach = (0.04 * self.dimension).hypot(drift).hypot(self.spread) + 2.0 * self.scatter;
        ((self.dimension - reach).max(0.0), self.dimension + reach)
    }
}
