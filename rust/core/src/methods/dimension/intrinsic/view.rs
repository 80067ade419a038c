//! The coordinates in which the related columns are measured.
//!
//! There are two views. The plain one keeps every column, on one scale and without its skew unless
//! the columns share a unit. The other keeps the axes above the noise floor. Where the floor is not
//! plain both are measured, and each has its weight.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::columns::{Column, Columns, Regressions};
use super::floor::Floor;
use super::groups::{self, GROUPED_ROWS};
use super::search::evenly;
use super::{median, ramp};
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::random::mix;
use crate::kernels::geometry::Space;
use crate::kernels::linalg::set_product;
use crate::{Context, Result};

/// A wider table is modelled on so many of its columns.
pub(super) const MOST_MODELLED: usize = 256;
/// The own shares of columns are found in a table of up to so many.
const MOST_PIVOTED: usize = 48;
/// Among columns that share a unit, a map of the marginals counts for no more than this, since it
/// enlarges the noise of the still ones. The noise of counts grows with them, so they are exempt.
const MOST_SHARED_GAIN: f64 = 0.15;

/// A model of the related columns.
pub(super) struct Model {
    /// In the better of their two forms: as they are, with no marginal maps, or mapped.
    columns: Columns,
    pub floor: Floor,
    /// See [`Floor::axes`]. Empty if the floor has no weight.
    axes: Array2<f64>,
    /// Whether those axes only tell clusters apart.
    pub are_clusters: bool,
    /// The weight of the view above the floor.
    pub weight: f64,
    /// The share of the variance that is under the floor.
    pub noise_share: f64,
    /// See [`Floor::own_shares`]. Empty in a wide table.
    pub own_shares: Vec<f64>,
    /// Whether the plain view is the prepared table.
    pub is_as_given: bool,
}

impl Model {
    /// `given` holds the columns that [`modelled`] chose from so many, with their marginals.
    pub fn fit(
        mut given: Columns,
        n_columns: usize,
        (is_shared, are_items): (bool, bool),
        context: &Context,
    ) -> Result<Self> {
        let width = given.len();
        let mut fit = Regressions::of(&given.scores, context)?;
        let gain_of = |column: &Column| match is_shared && !column.is_count() {
            true => column.marginal.gain.min(MOST_SHARED_GAIN),
            false => column.marginal.gain,
        };
        let gain: f64 = given.each.iter().map(gain_of).sum();
        let mut mapped = None;
        if given.each.iter().any(|column| !column.marginal.is_identity()) {
            let other = given.mapped();
            let other_fit = Regressions::of(&other.scores, context)?;
            if other_fit.likelihood + gain > fit.likelihood {
                (mapped, fit) = (Some(other), other_fit);
            }
        }
        let each = || given.each.iter().zip(&fit.uniquenesses);
        let n_coarse = each()
            .filter(|(column, own)| **own > 0.02 && (column.is_count() || column.is_coarse(**own)))
            .count();
        let variance = |column: &Column| if is_shared { column.deviation.powi(2) } else { 1.0 };
        let noise_share = each().map(|(column, own)| variance(column) * own.min(1.0)).sum::<f64>()
            / given.each.iter().map(variance).sum::<f64>();
        let is_as_given = is_shared || (mapped.is_none() && width < n_columns);
        given.each.iter_mut().for_each(|column| column.marginal = Default::default());
        let columns = mapped.unwrap_or(given);
        let floor = Floor::of(&columns, fit.uniquenesses, context)?;
        let weight = match are_items {
            true => floor.rank.min(1) as f64,
            false => ramp(floor.plainness(3 * n_coarse >= 2 * width, noise_share), 0.05, 0.95),
        };
        let (mut axes, mut are_clusters) = (Array2::default((0, width)), false);
        if weight > 0.0 {
            axes = floor.axes(context)?;
        }
        if weight > 0.5 {
            let some = columns.scores.slice(s![.., ..columns.n_rows().min(GROUPED_ROWS)]);
            let mut above = buffer::matrix(some.ncols(), axes.nrows())?;
            set_product(above.view_mut(), some.t(), axes.t())?;
            are_clusters = groups::are_clusters(above.view(), context)?;
        }
        let own_shares = if width <= MOST_PIVOTED { floor.own_shares() } else { Vec::new() };
        Ok(Self {
            columns,
            floor,
            axes,
            are_clusters,
            weight,
            noise_share,
            own_shares,
            is_as_given,
        })
    }

    /// The columns whose steps are so wide that spreading their values matters to the answer.
    pub fn coarsely_rounded(&self) -> Vec<usize> {
        let each = self.columns.each.iter().filter(|column| felt_step(column) > 0.05);
        each.map(|column| column.index).collect()
    }

    /// The standardised columns, with rounded values spread over their steps.
    pub fn plain(&self, space: &Space, context: &Context) -> Result<Array2<f64>> {
        let steps = Vec::from_iter(self.columns.each.iter().map(felt_step));
        let is_rounded = steps.iter().any(|&step| step > 0.0);
        let hashes = if is_rounded { row_keys(space, context)? } else { Vec::new() };
        self.coordinates(space, steps.len(), context, &|first, scores, mut out| {
            out.assign(&scores.t());
            for (mut row, &hash) in out.rows_mut().into_iter().zip(hashes.iter().skip(first)) {
                for ((x, step), j) in row.iter_mut().zip(&steps).zip(0..) {
                    *x += step * (mix(hash.wrapping_add(j)) as i64 as f64 / u64::MAX as f64);
                }
            }
            Ok(())
        })
    }

    /// The scores on the axes above the floor. A wide column that no regression predicts, among
    /// others that one does, is tied to them in some other way, and stays as an axis of its own.
    pub fn above_floor(&self, space: &Space, context: &Context) -> Result<Array2<f64>> {
        let (each, own) = (&self.columns.each, &self.floor.uniquenesses);
        let (mut axes, widest) =
            (self.axes.clone(), each.iter().fold(0.0, |x, c| c.deviation.max(x)));
        let is_apart = |&j: &usize| {
            let is_wide = !self.is_as_given || each[j].deviation > 0.5 * widest;
            own[j] > 0.9 && is_wide && !each[j].is_coarse(own[j])
        };
        let apart = Vec::from_iter((0..each.len()).filter(is_apart));
        if self.noise_share < 0.4 && median(own.clone()) < 0.3 {
            let size = self.floor.heights[self.floor.rank / 2].sqrt();
            let units =
                Array2::from_shape_fn((apart.len(), each.len()), |(i, j)| f64::from(apart[i] == j));
            axes = ndarray::concatenate![Axis(0), axes, size * units];
        }
        self.coordinates(space, axes.nrows(), context, &|_, scores, out| {
            set_product(out, scores.t(), axes.t())
        })
    }

    /// `finish` turns the standard scores of a block, from its first row on, into `width` coordinates.
    fn coordinates(
        &self,
        space: &Space,
        width: usize,
        context: &Context,
        finish: &Finish,
    ) -> Result<Array2<f64>> {
        let each = &self.columns.each;
        let part = space.select_columns(&Vec::from_iter(each.iter().map(|column| column.index)));
        let (mut out, step) = (buffer::matrix(space.n_rows(), width)?, rows_per_block(each.len()));
        let parts = out.axis_chunks_iter_mut(Axis(0), step).zip(blocks(space.n_rows(), step));
        context.for_work(4 * space.n_rows() * each.len()).map(parts, |staged, (out, rows)| {
            // A stride that is a power of two would put every column in one set of the cache.
            let stride = rows.len() | 8;
            let staged = buffer::scratch(staged, stride * each.len())?;
            part.read_columns(rows.clone(), stride, staged)?;
            for (column, values) in each.iter().zip(staged.chunks_mut(stride)) {
                column.marginal.apply(values);
                let factor = if column.deviation > 1e-150 { column.deviation.recip() } else { 0.0 };
                let score = |x: f64| ((x - column.mean) * factor).clamp(-1e15, 1e15);
                values.iter_mut().for_each(|x| *x = score(*x));
            }
            let scores =
                ArrayView2::from_shape((each.len(), stride), staged).expect("its own shape");
            finish(rows.start, scores.slice(s![.., ..rows.len()]), out)
        })?;
        Ok(out)
    }
}

type Finish<'f> = dyn Fn(usize, ArrayView2<f64>, ArrayViewMut2<f64>) -> Result<()> + Sync + 'f;

/// A random key for each row. It comes from rounded coordinates, so that neither the order of the
/// rows nor the unit of a standardised column changes it.
pub(super) fn row_keys(space: &Space, context: &Context) -> Result<Vec<u64>> {
    /// No simple fraction of a spread falls on the boundary between two of so many steps.
    const STEPS: f64 = 4093.7183;
    let context = context.for_work(space.n_rows() * space.n_columns());
    let blocks = context.map(space.points().blocks(), |staged, rows| {
        let term = |sum: u64, x: &f64| {
            sum.wrapping_mul(0x9e37_79b9).wrapping_add((x * STEPS) as i64 as u64)
        };
        buffer::collect(space.each_row(rows, staged)?.map(|row| mix(row.iter().fold(1, term))))
    })?;
    buffer::collect(blocks.into_iter().flatten())
}

/// A column's rounding step in standard scores, taken high in its range, or 0 if it is too fine to matter.
fn felt_step(column: &Column) -> f64 {
    let ends = [column.cuts[1], column.cuts[13]].map(|at| {
        let mut pair = [at - column.step / 2.0, at + column.step / 2.0];
        column.marginal.apply(&mut pair);
        (pair[1] - pair[0]) / column.deviation
    });
    Some(ends[0].min(ends[1]).min(1.0)).filter(|&step| step > 0.003).unwrap_or(0.0)
}

/// Columns from all over the table. If they share a unit, half are the widest.
pub(super) fn modelled(spreads: &[f64], is_shared: bool) -> Result<Vec<usize>> {
    let (mut chosen, mut rest) = (Vec::new(), buffer::collect(0..spreads.len())?);
    if is_shared && spreads.len() > MOST_MODELLED {
        let wider = |&a: &usize, &b: &usize| spreads[b].total_cmp(&spreads[a]).then(a.cmp(&b));
        let last = *rest.select_nth_unstable_by(MOST_MODELLED / 2, wider).1;
        (chosen, rest) = (0..spreads.len()).partition(|j| wider(j, &last).is_lt());
    }
    chosen.extend(evenly(&rest, MOST_MODELLED - chosen.len())?);
    chosen.sort_unstable();
    Ok(chosen)
}
