//! A sample of rows laid out by columns, with what each column's own values show.

use ndarray::{Array2, Axis};

use crate::base::buffer;
use crate::kernels::geometry::Space;
use crate::kernels::linalg::{Precision, correlations, interleaved_groups, standardize};
use crate::kernels::neighbors::expected_growth;
use crate::kernels::rows::{FEWEST_MEASURED_LEVELS, sort_floats, sorting_room};
use crate::prepare::Marginal;
use crate::{Context, Result};

/// A ridge that stands for noise of a hundredth of each column's spread, which is as good as none.
pub(super) const RIDGE: f64 = 1e-4;

/// One column, in the space's coordinates.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Column {
    /// Its position in the space.
    pub index: usize,
    pub levels: usize,
    /// The least gap between values if many are tied, and otherwise 0.
    pub step: f64,
    /// The least and the greatest value.
    pub ends: (f64, f64),
    /// Values beyond these are held to them in sums of squares.
    pub fences: (f64, f64),
    /// The values at the sixteenths.
    pub cuts: [f64; 15],
    pub mean: f64,
    pub deviation: f64,
    /// The coordinate of the caller's zero.
    pub zero: f64,
    /// Whether its values fill less than a line, as those of a Cantor set do.
    pub is_dust: bool,
    pub marginal: Marginal,
}

pub(super) struct Columns {
    pub each: Vec<Column>,
    /// A row for each column: its values within the fences, as standard scores. The sample is in
    /// random order.
    pub scores: Array2<f64>,
}

impl Columns {
    /// The `chosen` columns of all rows of `sample`. Marginals are fitted if `with_marginals`.
    pub fn read(
        sample: &Space,
        chosen: &[usize],
        with_marginals: bool,
        context: &Context,
    ) -> Result<Self> {
        const STRIP: usize = 16;
        let (n_rows, scaling) = (sample.n_rows(), sample.scaling());
        let mut scores = buffer::matrix(chosen.len(), n_rows)?;
        let strips = scores.as_slice_mut().unwrap_or_default().chunks_mut(STRIP * n_rows);
        let context = context.for_work(10 * n_rows * chosen.len());
        let strips =
            context.map(strips.zip(chosen.chunks(STRIP)), |(sorted, room), (out, own)| {
                sample.select_columns(own).read_columns(0..n_rows, n_rows, out)?;
                let sorted = buffer::scratch(sorted, n_rows)?;
                let room = buffer::scratch(room, sorting_room(n_rows))?;
                let of_column = |(values, &index): (&mut [f64], &usize)| {
                    sorted.copy_from_slice(values);
                    sort_floats(sorted, room);
                    let mut column = Column::of_sorted(sorted);
                    if with_marginals && !column.is_discrete() {
                        column.marginal = Marginal::fit(sorted);
                    }
                    values.iter_mut().for_each(|x| *x = x.clamp(column.fences.0, column.fences.1));
                    let (mean, deviation) = standardize(values);
                    let zero = -scaling.offsets[index] * scaling.factors[index];
                    Column { index, mean, deviation, zero, ..column }
                };
                Ok(Vec::from_iter(out.chunks_mut(n_rows).zip(own).map(of_column)))
            })?;
        Ok(Self { each: strips.concat(), scores })
    }

    pub fn n_rows(&self) -> usize {
        self.scores.ncols()
    }

    pub fn len(&self) -> usize {
        self.each.len()
    }

    pub fn scores_of(&self, j: usize) -> &[f64] {
        &self.scores.as_slice().unwrap_or_default()[j * self.n_rows()..][..self.n_rows()]
    }

    pub fn select(&self, chosen: &[usize]) -> Self {
        let each = chosen.iter().map(|&j| self.each[j]).collect();
        Self { each, scores: self.scores.select(Axis(0), chosen) }
    }

    /// The same columns after their marginal maps, whose means and deviations they then have.
    pub fn mapped(&self) -> Self {
        let (mut each, mut scores) = (self.each.clone(), self.scores.clone());
        let rows = scores.as_slice_mut().unwrap_or_default().chunks_mut(self.n_rows());
        for (column, values) in each.iter_mut().zip(rows) {
            if !column.marginal.is_identity() {
                values.iter_mut().for_each(|x| *x = column.mean + *x * column.deviation);
                column.marginal.apply(values);
                (column.mean, column.deviation) = standardize(values);
            }
        }
        Self { each, scores }
    }
}

impl Column {
    fn of_sorted(sorted: &[f64]) -> Self {
        let (count, tail) = (sorted.len(), sorted.len().div_ceil(200));
        let gaps = || sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0);
        let (levels, ends) = (gaps().count() + 1, (sorted[0], sorted[count - 1]));
        let (low, high) = (sorted[tail.min(count / 2)], sorted[(count - 1).saturating_sub(tail)]);
        let reach = if low < high { 3.0 * (high - low) } else { ends.1 - ends.0 };
        Self {
            levels,
            ends,
            step: if 10 * levels < 9 * count { gaps().fold(reach, f64::min) } else { 0.0 },
            fences: (low.min(high) - reach, high + reach),
            cuts: std::array::from_fn(|i| sorted[(i + 1) * count / 16]),
            is_dust: 50 * levels > 49 * count && spacing_dimension(sorted) < 0.85,
            ..Self::default()
        }
    }

    pub fn is_discrete(&self) -> bool {
        self.levels < FEWEST_MEASURED_LEVELS
    }

    /// Whether it has three or more levels at even steps, as a factor of an experiment has.
    pub fn has_even_steps(&self) -> bool {
        let steps = (self.ends.1 - self.ends.0) / self.step;
        self.levels >= 3 && (steps + 1.0 - self.levels as f64).abs() < 0.01
    }

    /// Whether it holds small counts: skewed, from near zero, and more spread than Poisson's.
    pub fn is_count(&self) -> bool {
        let (mean, least) = (self.mean - self.zero, self.ends.0 - self.zero);
        (-1e-9 * self.step..mean / 3.0).contains(&least)
            && mean < 100.0 * self.step
            && self.deviation.powi(2) > self.step * mean
            && self.cuts[7] < self.mean - 0.1 * self.deviation
    }

    /// Whether rounding, or the scatter of a count, explains this share of its variance.
    pub fn is_coarse(&self, own_share: f64) -> bool {
        let (own, mean) = (own_share * self.deviation.powi(2), self.mean - self.zero);
        let may_count = self.ends.0 >= self.zero && self.deviation.powi(2) > self.step * mean;
        self.is_discrete()
            || own < 4.0 * self.step * self.step
            || (may_count && own < 2.5 * self.step * mean)
    }
}

/// The dimension of sorted values, from how much further the 16th next one is than the next.
fn spacing_dimension(sorted: &[f64]) -> f64 {
    const LAG: usize = 16;
    if sorted.len() < 16 * LAG {
        return 1.0;
    }
    // A log costs many products, so it is taken only when the product nears the largest number.
    let (mut sum, mut product, mut count) = (0.0, 1.0, 0.0);
    for run in sorted.windows(LAG + 1).step_by(sorted.len() / 256).filter(|run| run[1] > run[0]) {
        (product, count) = (product * ((run[LAG] - run[0]) / (run[1] - run[0])), count + 1.0);
        if product > 1e100 {
            (sum, product) = (sum + libm::log(product), 1.0);
        }
    }
    expected_growth(1, LAG) * count / (sum + libm::log(product))
}

/// Each column regressed on the others, or on a group of them if the rows are too few for all.
pub(super) struct Regressions {
    /// The share of each column's variance that is left.
    pub uniquenesses: Vec<f64>,
    /// The normal log-likelihood of a row, over that of unrelated columns.
    pub likelihood: f64,
    /// The standard error of the uniqueness of an unrelated column.
    pub error: f64,
}

impl Regressions {
    /// `scores` has a row for each standardised column.
    pub fn of(scores: &Array2<f64>, context: &Context) -> Result<Self> {
        let (width, n_rows) = scores.dim();
        let groups = interleaved_groups(width, n_rows);
        let fits = context.map(groups.iter(), |(), group| {
            let matrix = match groups.len() {
                1 => correlations(scores.view())?,
                _ => correlations(scores.select(Axis(0), group).view())?,
            };
            Precision::of(matrix.view(), RIDGE)
        })?;
        let (mut uniquenesses, mut likelihood) = (vec![1.0; width], 0.0);
        for (group, fit) in groups.iter().zip(fits) {
            group.iter().zip(fit.uniquenesses(n_rows)).for_each(|(&j, own)| uniquenesses[j] = own);
            likelihood -= fit.log_determinant / 2.0;
        }
        let size = groups.first().map_or(0, Vec::len) as f64;
        let error = (2.0 * size).sqrt() / (n_rows as f64 - size).max(1.0);
        Ok(Self { uniquenesses, likelihood, error })
    }
}
