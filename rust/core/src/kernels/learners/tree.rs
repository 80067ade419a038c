//! Growing one tree on the residuals, and taking its predictions out of them.

use super::histogram::{
    PRIOR_ROWS, Sides, Sums, TOGETHER, best_split, fall, fill, minus, plus, times,
};
use super::{Feature, Split};
use crate::base::buffer;
use crate::{Context, Result};

/// The share of a leaf's mean that is taken out of its residuals.
const RATE: f32 = 0.3;

pub(super) struct Grower<'a, const L: usize> {
    features: &'a [&'a Feature],
    split: &'a Split,
    context: &'a Context<'a>,
    pub residuals: Vec<Sums<L>>,
    /// For each feature, the fall in training error that its splits have brought.
    pub gains: Vec<f64>,
    depth: usize,
    /// Room for the histograms of a node at each depth, and for the rows of the nodes.
    histograms: Vec<Sums<L>>,
    rows: Vec<u32>,
    spare: Vec<u32>,
}

/// What holds for one whole tree.
struct Plan<'a> {
    places: Vec<usize>,
    features: Vec<&'a Feature>,
    n_bins: usize,
    variance: f32,
    least_gain: f32,
}

struct Node<'a, const L: usize> {
    train: &'a mut [u32],
    test: &'a mut [u32],
    total: Sums<L>,
    depth: usize,
}

impl<'a, const L: usize> Grower<'a, L> {
    pub fn new(
        features: &'a [&'a Feature],
        residuals: Vec<Sums<L>>,
        split: &'a Split,
        context: &'a Context,
    ) -> Result<Self> {
        let depth = ((split.train.len() / 60).max(1).ilog2() as usize).clamp(3, 6);
        let n_bins: usize = features.iter().map(|feature| feature.n_bins).sum();
        Ok(Self {
            histograms: buffer::filled([0.0; L], depth * n_bins)?,
            rows: buffer::zeros(split.train.len() + split.test.len())?,
            spare: buffer::zeros(residuals.len() + 1)?,
            gains: vec![0.0; features.len()],
            features,
            split,
            context,
            residuals,
            depth,
        })
    }

    pub fn uses_all(&self) -> bool {
        self.gains.iter().all(|&gain| gain > 0.0)
    }

    /// Grows a tree on all the features, or on those used before, and returns the fall in training
    /// error. A split must gain `chance` times the `variance`, unless it is the given `root`.
    pub fn grow(
        &mut self,
        sees_all: bool,
        root: Option<&(usize, Sides)>,
        variance: f32,
        chance: f32,
    ) -> Result<f64> {
        let places =
            Vec::from_iter((0..self.gains.len()).filter(|&i| sees_all || self.gains[i] > 0.0));
        let features = Vec::from_iter(places.iter().map(|&i| self.features[i]));
        let Some(first) = features.first().map(|feature| feature.n_bins) else { return Ok(0.0) };
        let n_bins = features.iter().map(|feature| feature.n_bins).sum();
        let plan = Plan { places, features, n_bins, variance, least_gain: chance * variance };
        let (mut histograms, mut rows) =
            (std::mem::take(&mut self.histograms), std::mem::take(&mut self.rows));
        let (train, test) = rows.split_at_mut(self.split.train.len());
        train.copy_from_slice(&self.split.train);
        test.copy_from_slice(&self.split.test);
        let (own, deeper) = histograms.split_at_mut(n_bins);
        self.fill(&plan, train, own)?;
        let total = own[..first].iter().fold([0.0; L], plus);
        let before = root.map(|root| (root.0, self.gains.clone()));
        let gain = self.branch(&plan, Node { train, test, total, depth: 0 }, root, own, deeper)?;
        if let Some((root, before)) = before {
            // A given root made the other splits possible, so it has half of their gain.
            self.gains.iter_mut().zip(before).for_each(|(now, before)| *now = now.midpoint(before));
            self.gains[root] += gain / 2.0;
        }
        (self.histograms, self.rows) = (histograms, rows);
        Ok(gain)
    }

    fn fill(&self, plan: &Plan, rows: &[u32], mut out: &mut [Sums<L>]) -> Result<()> {
        let parts = plan.features.chunks(TOGETHER).map(|features| {
            let n_bins = features.iter().map(|feature| feature.n_bins).sum();
            (features, out.split_off_mut(..n_bins).unwrap_or_default())
        });
        self.context.for_work(rows.len() * plan.features.len() / 2).for_each(
            parts,
            |(features, out)| {
                fill(features, &self.residuals, rows, out);
                Ok(())
            },
        )
    }

    /// The feature to split a node on, with its histogram and the gain. Of equals it is the first.
    fn best<'h>(
        plan: &Plan,
        total: &Sums<L>,
        root: Option<usize>,
        mut histograms: &'h [Sums<L>],
    ) -> Option<(usize, &'h [Sums<L>])> {
        let (mut best, mut most) = (None, plan.least_gain);
        for (&place, feature) in plan.places.iter().zip(&plan.features) {
            let histogram = histograms.split_off(..feature.n_bins)?;
            let gain = match root {
                Some(root) if root == place => f32::INFINITY,
                Some(_) => 0.0,
                None => best_split(feature, histogram, total, plan.variance, None),
            };
            if gain > most {
                (best, most) = (Some((place, histogram)), gain * 1.0001);
            }
        }
        best
    }

    fn branch(
        &mut self,
        plan: &Plan,
        node: Node<L>,
        root: Option<&(usize, Sides)>,
        own: &mut [Sums<L>],
        deeper: &mut [Sums<L>],
    ) -> Result<f64> {
        let Some((place, histogram)) = Self::best(plan, &node.total, root.map(|root| root.0), own)
        else {
            return Ok(self.settle(node));
        };
        let (feature, mut sides) = (self.features[place], [false; 256]);
        match root {
            Some(root) => sides = root.1,
            None => {
                _ = best_split(feature, histogram, &node.total, plan.variance, Some(&mut sides))
            }
        }
        let on_left = histogram.iter().zip(sides).filter(|(_, is_left)| *is_left);
        let left = on_left.fold([0.0; L], |sums, (bin, _)| plus(sums, bin));
        let right = minus(node.total, &left);
        self.gains[place] += f64::from(
            RATE * (2.0 - RATE) * (fall(&left) + fall(&right) - fall(&node.total)).max(0.0),
        );

        let (train, test) =
            (self.part(node.train, feature, &sides), self.part(node.test, feature, &sides));
        let depth = node.depth + 1;
        let left = Node { train: train.0, test: test.0, total: left, depth };
        let right = Node { train: train.1, test: test.1, total: right, depth };
        if depth == self.depth {
            return Ok(self.settle(left) + self.settle(right));
        }
        // The larger child's histograms are its parent's less the smaller one's.
        let (small, large) =
            if left.train.len() < right.train.len() { (left, right) } else { (right, left) };
        let (next, rest) = deeper.split_at_mut(plan.n_bins);
        self.fill(plan, small.train, next)?;
        let pairs = own.as_flattened_mut().iter_mut().zip(next.as_flattened());
        pairs.for_each(|(own, next)| *own -= next);
        Ok(self.branch(plan, small, None, next, rest)?
            + self.branch(plan, large, None, own, deeper)?)
    }

    /// The rows that go left and those that go right, each in order.
    fn part<'r>(
        &mut self,
        rows: &'r mut [u32],
        feature: &Feature,
        sides: &Sides,
    ) -> (&'r mut [u32], &'r mut [u32]) {
        let (mut n_left, bins, spare) = (0, &feature.bins[..], &mut self.spare[..]);
        for i in 0..rows.len() {
            let row = rows[i];
            (rows[n_left], spare[i - n_left]) = (row, row);
            n_left += usize::from(sides[usize::from(bins[row as usize])]);
        }
        let (left, right) = rows.split_at_mut(n_left);
        right.copy_from_slice(&spare[..right.len()]);
        (left, right)
    }

    /// Makes a leaf of a node, and returns the fall in training error.
    fn settle(&mut self, node: Node<L>) -> f64 {
        let count = node.total[L - 1];
        let mut step = times(node.total, RATE / (count + PRIOR_ROWS));
        step[L - 1] = 0.0;
        for rows in [node.train, node.test] {
            for &row in &*rows {
                self.residuals[row as usize] = minus(self.residuals[row as usize], &step);
            }
        }
        step.iter()
            .zip(node.total)
            .map(|(step, sum)| f64::from(step * (2.0 * sum - count * step)))
            .sum()
    }
}
