//! What a learner predicts: a few numbers for each row, whose variances add up to one.

use ndarray::{Array2, Axis};

use super::Split;
use super::feature::{Feature, Values};
use crate::Result;
use crate::base::buffer;
use crate::base::random::mix;

/// With a count, these fill a vector of sixteen lanes.
const MOST_OUTPUTS: usize = 15;

#[derive(Debug, Clone)]
pub(crate) struct Outputs {
    /// A line for each output, with a mean of zero. A gap is zero.
    pub values: Array2<f32>,
    /// Which rows have a value, unless all do.
    known: Option<Vec<bool>>,
    /// For levels, the mean of each output when it was 0 or 1, and the factor that it has since.
    shares: Vec<f32>,
    scale: f32,
    /// Whether those shares are of all the levels, and so add up to one.
    is_simplex: bool,
}

impl Outputs {
    /// The levels or the ranks of the `parts` of one column.
    pub fn ranks(parts: &[Feature]) -> Result<Self> {
        Self::new(parts, false)
    }

    /// The levels, or the values where their tails allow it.
    pub fn values(feature: &Feature) -> Result<Self> {
        Self::new(std::slice::from_ref(feature), true)
    }

    fn new(parts: &[Feature], prefers_scores: bool) -> Result<Self> {
        let (first, n_rows) = (&parts[0], parts[0].bins.len());
        let known = (0..n_rows).map(|row| !first.is_gap(row));
        let known = first.has_gaps.then(|| buffer::collect(known)).transpose()?;
        let width = match first.values {
            Values::Levels(_, ..=2) => 1,
            Values::Levels(_, n_levels) => n_levels.min(MOST_OUTPUTS),
            Values::Quantity { .. } => parts.len(),
        };
        let mut values = buffer::matrix::<f32>(width, n_rows)?;
        let mut shares = Vec::new();
        for (output, mut line) in values.outer_iter_mut().enumerate() {
            match &parts[output.min(parts.len() - 1)].values {
                Values::Quantity { ranks, scores } => {
                    let source = scores.as_ref().filter(|_| prefers_scores).unwrap_or(ranks);
                    line.iter_mut().zip(source).for_each(|(out, &value)| *out = value);
                }
                Values::Levels(levels, n_levels) => {
                    let rows = || (0..n_rows).filter(|&row| !first.is_gap(row));
                    let value = |row: usize| f32::from(corner(levels[row], *n_levels, output));
                    let mean = rows().map(value).sum::<f32>() / rows().count() as f32;
                    rows().for_each(|row| line[row] = value(row) - mean);
                    shares.push(mean);
                }
            }
        }
        let squares: f64 = values.iter().map(|&value| f64::from(value * value)).sum();
        let scale = if squares > 0.0 { (n_rows as f64 / squares).sqrt() as f32 } else { 0.0 };
        values *= scale;
        let is_simplex = matches!(first.values, Values::Levels(_, 3..=MOST_OUTPUTS));
        Ok(Self { values, known, shares, scale, is_simplex })
    }

    pub fn width(&self) -> usize {
        self.values.nrows()
    }

    pub fn has_levels(&self) -> bool {
        !self.shares.is_empty() && self.scale > 0.0
    }

    /// The squared error of a guess that leaves these `residuals` in a row. A guess of levels is
    /// first multiplied by `boldness`, and moved to the nearest probabilities (Michelot 1986).
    pub fn error(&self, row: u32, residuals: &[f32], boldness: f32) -> f32 {
        if !self.has_levels() {
            return residuals.iter().map(|residual| residual * residual).sum();
        }
        let mut pairs = [(0.0, 0.0); MOST_OUTPUTS];
        for (output, (residual, share)) in residuals.iter().zip(&self.shares).enumerate() {
            let truth = self.values[(output, row as usize)] / self.scale + share;
            pairs[output] = (truth, 0.5 + boldness * (truth - residual / self.scale - 0.5));
        }
        let pairs = &pairs[..residuals.len()];
        let (mut shift, mut n_above) = (if self.is_simplex { f32::MIN } else { 0.0 }, usize::MAX);
        for _ in pairs.iter().filter(|_| self.is_simplex) {
            let above = pairs.iter().filter(|pair| pair.1 > shift);
            let (count, sum) = above.fold((0, 0.0), |(count, sum), pair| (count + 1, sum + pair.1));
            if count >= n_above || count == 0 {
                break;
            }
            (shift, n_above) = ((sum - 1.0) / count as f32, count);
        }
        let error = |(truth, guess): &(f32, f32)| truth - (guess - shift).clamp(0.0, 1.0);
        pairs.iter().map(|pair| (error(pair) * self.scale).powi(2)).sum()
    }

    pub fn has_gaps(&self) -> bool {
        self.known.is_some()
    }

    pub fn is_known(&self, row: u32) -> bool {
        self.known.as_ref().is_none_or(|known| known[row as usize])
    }

    /// The split without the rows that have no value.
    pub fn known_in(&self, split: &Split) -> Result<Split> {
        let known =
            |rows: &[u32]| buffer::collect(rows.iter().copied().filter(|&row| self.is_known(row)));
        Ok(Split { train: known(&split.train)?, test: known(&split.test)? })
    }

    /// About 3 for a normal quantity, and one over its share for a rare class. The rows are worth
    /// as many of equal weight as their number over this.
    pub fn kurtosis(&self) -> f64 {
        let squares = self.values.axis_iter(Axis(1)).map(|row| f64::from(row.dot(&row)));
        squares.map(|square| square * square).sum::<f64>() / self.values.ncols() as f64
    }
}

/// A level is a corner of a simplex. Too many for that get random corners of a cube, which are
/// about equally far apart.
fn corner(level: u32, n_levels: usize, output: usize) -> bool {
    if n_levels <= MOST_OUTPUTS {
        level as usize == output
    } else {
        mix(u64::from(level) + 1) >> output & 1 == 1
    }
}
