//! All of Ward's merges in one block, by following chains of nearest neighbours.

use ndarray::ArrayView2;

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::panels::vector::{Select, Simd, SimdBase, constant, lanes, load, store};
use crate::kernels::panels::{Panel, Write, padded, squared_distances};
use crate::{Context, Result};

const STRIP_COLUMNS: usize = 64;
/// A squared distance beyond any real one. The updates would turn infinity into NaN.
const APART: f64 = 1e100;

/// The rise in the sum of squares from merging two groups, each named by its first point.
pub(super) struct Merge {
    pub cost: f64,
    pub pair: (usize, usize),
}

/// The merges that take `block`, which lists rows of `points` in ascending order, down to one group.
/// The first `n_apart` points merge with each other last.
pub(super) fn all_merges(
    points: ArrayView2<f64>,
    weights: &[f64],
    (block, n_apart): (&[usize], usize),
    scratch: &mut Vec<f64>,
    context: &Context,
) -> Result<Vec<Merge>> {
    // An odd number of cache lines keeps a column from crowding into a few cache sets.
    let (size, stride) = (block.len(), padded::<f64>(block.len()) | padded::<f64>(1));
    let costs = buffer::scratch(scratch, size * stride)?;
    for columns in blocks(points.ncols(), STRIP_COLUMNS) {
        let strip = Panel::<f64>::from_fn(columns.len(), size, |j, i| {
            points[(block[i], columns.start + j)]
        })?;
        let write = if columns.start == 0 { Write::Replace } else { Write::Add };
        squared_distances((&mut *costs, stride), write, strip.view().t(), strip.view());
        context.check()?;
    }
    let n_apart = block.partition_point(|&row| row < n_apart);
    costs.chunks_mut(stride).take(n_apart).for_each(|line| line[..n_apart].fill(APART));
    let each = |value: &dyn Fn(usize) -> f64, padding: f64| {
        buffer::collect((0..stride).map(|i| block.get(i).map_or(padding, |&row| value(row))))
    };
    let (weights, barred) = (each(&|row| weights[row], 1.0)?, each(&|_| 0.0, f64::INFINITY)?);
    let mut table = Costs { costs, stride, weights, barred };
    let mut merges = buffer::with_capacity(size)?;
    vectorized!(simd => table.merge_all(simd, block, &mut merges));
    Ok(merges)
}

struct Costs<'c> {
    costs: &'c mut [f64],
    stride: usize,
    weights: Vec<f64>,
    /// Infinity for the groups that are gone and for padding, and otherwise 0.
    barred: Vec<f64>,
}

impl Costs<'_> {
    #[inline(always)]
    fn merge_all<S: Simd>(&mut self, simd: S, block: &[usize], merges: &mut Vec<Merge>) {
        for (a, line) in self.costs.chunks_exact_mut(self.stride).enumerate() {
            let own = self.weights[a];
            for (cost, other) in line.iter_mut().zip(&self.weights) {
                *cost *= own * other / (own + other);
            }
            line[a] = f64::INFINITY;
        }
        let (mut chain, mut live): (_, Vec<usize>) = (Vec::new(), (0..block.len()).collect());
        while live.len() > 1 {
            if chain.is_empty() {
                chain.push(live[0]);
            }
            let last = chain[chain.len() - 1];
            let (nearest, cost) = self.nearest(simd, last);
            match chain[..] {
                [.., before, _] if self.costs[last * self.stride + before] <= cost => {
                    let (a, b) = (before.min(last), before.max(last));
                    merges.push(Merge { cost, pair: (block[a], block[b]) });
                    chain.retain(|&group| group != a && group != b);
                    live.remove(live.partition_point(|&group| group < b));
                    self.merge(a, b, &live);
                }
                _ => chain.push(nearest),
            }
        }
    }

    /// The cheapest partner, and the cost. A tie goes to the first.
    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, group: usize) -> (usize, f64) {
        const MOST_LANES: usize = 8;
        let line = &self.costs[group * self.stride..][..self.stride];
        let mut least = constant::<S, f64>(simd, f64::INFINITY);
        let mut start = constant::<S, f64>(simd, 0.0);
        for at in (0..self.stride).step_by(lanes::<S, f64>()) {
            let cost = load(simd, line, at) + load(simd, &self.barred, at);
            let lower = cost.simd_lt(least);
            start = lower.select(constant::<S, f64>(simd, at as f64), start);
            least = lower.select(cost, least);
        }
        let (mut costs, mut starts) = ([f64::INFINITY; MOST_LANES], [0.0; MOST_LANES]);
        store::<S, f64>(least, &mut costs, 0);
        store::<S, f64>(start, &mut starts, 0);
        let found = (0..MOST_LANES).map(|lane| (costs[lane], starts[lane] as usize + lane));
        let (cost, nearest) = found.fold((f64::INFINITY, 0), |a, b| if b < a { b } else { a });
        (nearest, cost)
    }

    /// The update of Lance and Williams. The merged group takes the place of `a`, the earlier one.
    #[inline(always)]
    fn merge(&mut self, a: usize, b: usize, live: &[usize]) {
        let (stride, weight_a, weight_b) = (self.stride, self.weights[a], self.weights[b]);
        let (before, after) = self.costs.split_at_mut(b * stride);
        let (line_a, line_b) = (&mut before[a * stride..][..stride], &after[..stride]);
        let between = line_a[b];
        for ((to_a, to_b), other) in line_a.iter_mut().zip(line_b).zip(&self.weights) {
            *to_a = ((weight_a + other) * *to_a + (weight_b + other) * to_b - other * between)
                / (weight_a + weight_b + other);
        }
        for &other in live {
            self.costs[other * stride + a] = self.costs[a * stride + other];
        }
        (self.weights[a], self.barred[b]) = (weight_a + weight_b, f64::INFINITY);
    }
}
