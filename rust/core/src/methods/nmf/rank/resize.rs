//! From the factors at one rank to a start at the next.

use ndarray::Array2;

use crate::kernels::panels::{Panel, cross_product};
use crate::methods::nmf::start::Factors;
use crate::methods::nmf::weights::Weights;
use crate::{Context, Result};

/// The weights at a higher `rank`, with the new columns from `added`.
pub(super) fn widened(
    weights: &Weights<f32>,
    rank: usize,
    added: &dyn Fn(usize, usize) -> f32,
    context: &Context,
) -> Result<Weights<f32>> {
    let (n_rows, old) = weights.shape();
    let entry = |i, j| f64::from(if j < old { weights.get(i, j) } else { added(i, j) });
    Weights::from_fn((n_rows, rank), context, entry)
}

/// Two components as the one that is nearest to their sum (Guo and Holy, 2024).
pub(super) struct Merge {
    /// The first takes the result, and the last component moves into the second's place.
    pair: [usize; 2],
    /// What each of the two contributes to the new weights, and to the new component.
    of_weights: [f64; 2],
    of_components: [f64; 2],
    /// The squared error that it brings.
    cost: f64,
}

impl Merge {
    /// There are two components at least.
    pub fn cheapest((weights, components): &Factors<f32>, context: &Context) -> Result<Self> {
        let left = weights.moments(context)?.gram.converted::<f64>()?.to_array()?;
        let right = cross_product(components, components, context)?.to_array()?;
        let pairs = (1..left.nrows()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let merges = pairs.map(|pair| Self::of(pair, &left, &right));
        Ok(merges.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("a pair of components"))
    }

    /// The squared singular values of the pair's sum are the eigenvalues of `G·K`, with `G` and `K`
    /// the 2 × 2 Gram matrices of its weights and of its components.
    fn of(pair: [usize; 2], left: &Array2<f64>, right: &Array2<f64>) -> Self {
        let [g, k] = [left, right].map(|gram| pair.map(|a| pair.map(|b| gram[(a, b)])));
        let times = |m: [[f64; 2]; 2], v: [f64; 2]| m.map(|row| row[0] * v[0] + row[1] * v[1]);
        let determinant = |m: [[f64; 2]; 2]| (m[0][0] * m[1][1] - m[0][1] * m[1][0]).max(0.0);
        let half_trace = (times(g, k[0])[0] + times(g, k[1])[1]) / 2.0;
        let product = determinant(g) * determinant(k);
        let larger = half_trace + (half_trace.powi(2) - product).max(0.0).sqrt();
        let cost = product / larger.max(f64::MIN_POSITIVE);
        // Taking the smaller eigenvalue away leaves the leading eigenvector alone.
        let leading = times(g, times(k, [1.0; 2])).map(|x| (x - cost).max(0.0));
        let sum = leading[0] + leading[1];
        let of_components = if sum > 0.0 { leading.map(|x| x / sum) } else { [1.0, 0.0] };
        let overlaps = times(k, of_components);
        let squares = overlaps[0] * of_components[0] + overlaps[1] * of_components[1];
        let of_weights = overlaps.map(|x| x / squares.max(f64::MIN_POSITIVE));
        Self { pair, of_weights, of_components, cost }
    }

    pub fn weights(&self, weights: &Weights<f32>, context: &Context) -> Result<Weights<f32>> {
        let (n_rows, rank) = weights.shape();
        Weights::from_fn((n_rows, rank - 1), context, |i, j| {
            self.entry(self.of_weights, (j, rank), |j| weights.get(i, j).into())
        })
    }

    pub fn components(&self, components: &Panel<f64>) -> Result<Panel<f64>> {
        let rank = components.n_columns();
        Panel::from_fn(components.n_rows(), rank - 1, |i, j| {
            self.entry(self.of_components, (j, rank), |j| components.row(i)[j])
        })
    }

    fn entry(&self, mix: [f64; 2], (j, rank): (usize, usize), old: impl Fn(usize) -> f64) -> f64 {
        match self.pair {
            [a, b] if j == a => mix[0] * old(a) + mix[1] * old(b),
            [_, b] if j == b => old(rank - 1),
            _ => old(j),
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_split_component_is_joined_without_loss() {
        let w = array![[1.0, 0.0, 2.0], [0.0, 5.0, 1.0], [3.0, 1.0, 0.0]];
        let h = array![[1.0, 2.0, 0.0], [0.0, 1.0, 4.0], [3.0, 6.0, 0.0]];
        let context = Context::new();
        let weights = Weights::from_fn((3, 3), &context, |i, j| w[(i, j)]).unwrap();
        let factors = (weights, Panel::from_view(h.t()).unwrap());
        let merge = Merge::cheapest(&factors, &context).unwrap();
        assert_eq!((merge.pair, merge.cost), ([0, 2], 0.0));
        let weights = merge.weights(&factors.0, &context).unwrap();
        let weights = Array2::from_shape_fn((3, 2), |(i, j)| f64::from(weights.get(i, j)));
        let components = merge.components(&factors.1).unwrap().to_array().unwrap();
        assert!((weights.dot(&components.t()) - w.dot(&h)).abs().sum() < 1e-5);
    }
}
