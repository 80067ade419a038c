//! Factors for rows and columns that make the noise about equal in all cells.
//!
//! They keep the non-negative rank. Without them, the Frobenius loss rewards a component more for
//! the noise of a large row or column than for a pattern among the small ones.

use crate::base::buffer;
use crate::kernels::linalg::{Operator, leading_eigenpairs};
use crate::kernels::panels::Panel;
use crate::methods::nmf::nndsvd::{Gram, ROUGH, project};
use crate::methods::nmf::submatrix::{Submatrix, for_entries};
use crate::{Context, Result};

/// The noise is what this many singular vectors leave, or one for every four columns.
const PILOT_RANK: usize = 12;
/// With fewer columns, a row's factor would give away the cell that is held out.
const FEWEST_COLUMNS: usize = 8;
/// Residuals below this share of the squares are rounding errors.
const RESOLVED: f64 = 1e-4;
/// The shares of the median noise that each row and each column is given beside its own, so that
/// none counts for much more than the rest by luck. Rows have the fewer cells to judge by.
const SHRINKAGE: [f64; 2] = [0.25, 0.1];
/// The size of a sparse row is largely luck, so it is judged as if it had this many typical cells more.
const PRIOR_CELLS: f64 = 5.0;

pub(super) struct Scales {
    pub rows: Vec<f64>,
    pub columns: Vec<f64>,
}

impl Scales {
    pub fn ones((n_rows, width): (usize, usize)) -> Result<Self> {
        Ok(Self { rows: buffer::filled(1.0, n_rows)?, columns: buffer::filled(1.0, width)? })
    }

    /// They keep the sum of squares, against which penalties are set.
    pub fn equalizing(mut sample: Submatrix, random_state: u64, context: &Context) -> Result<Self> {
        let totals = sample.source(context)?.totals;
        let mut scales = Self::ones(totals.shape)?;
        if totals.squares == 0.0 {
            return Ok(scales);
        }
        let filled = totals.nonzero as f64 / totals.shape.0 as f64;
        let luck = PRIOR_CELLS * (1.0 / filled - 1.0 / totals.shape.1 as f64);
        // Equal sizes come first, or the singular vectors would be the largest columns themselves.
        scales.divide_columns(&scales.mean_squares(&mut sample, context)?[1], 0.0)?;
        scales.divide_rows(&scales.mean_squares(&mut sample, context)?[0], luck)?;
        scales.divide_columns(&scales.mean_squares(&mut sample, context)?[1], 0.0)?;
        sample.for_cells(context, |i, j, x| scales.apply(i, j, x))?;
        let [rows, columns] = noise(&mut sample, random_state, context)?;
        let mut rest = Self::ones(totals.shape)?;
        for scales in [&mut scales, &mut rest] {
            scales.divide_rows(&rows, SHRINKAGE[0] + luck)?;
            scales.divide_columns(&columns, SHRINKAGE[1])?;
        }
        let squares = rest.mean_squares(&mut sample, context)?[1].iter().sum::<f64>();
        let size = (totals.squares / (squares * totals.shape.0 as f64)).sqrt();
        scales.columns.iter_mut().for_each(|scale| *scale *= size);
        Ok(scales)
    }

    pub fn apply(&self, row: usize, column: usize, cell: &mut f32) {
        *cell = (f64::from(*cell) * self.rows[row] * self.columns[column]) as f32;
    }

    fn divide_rows(&mut self, variances: &[f64], shrinkage: f64) -> Result<()> {
        if self.columns.len() < FEWEST_COLUMNS {
            return Ok(());
        }
        divide(&mut self.rows, variances, shrinkage)
    }

    fn divide_columns(&mut self, variances: &[f64], shrinkage: f64) -> Result<()> {
        divide(&mut self.columns, variances, shrinkage)
    }

    /// Those of each scaled row and of each scaled column, over the cells that are there.
    fn mean_squares(&self, sample: &mut Submatrix, context: &Context) -> Result<[Vec<f64>; 2]> {
        let (n_rows, width) = (self.rows.len(), self.columns.len());
        // A line has a sum of squares and a count of gaps.
        let add = |line: &mut (f64, usize), square: f64| {
            *line = if square.is_nan() { (line.0, line.1 + 1) } else { (line.0 + square, line.1) };
        };
        let mean = |(sum, gaps): (f64, usize), len: usize| sum / (len - gaps).max(1) as f64;
        let new_state =
            |length| Ok((buffer::with_capacity(length)?, buffer::filled((0.0, 0), width)?));
        let runs = sample.fold_rows(context, new_state, |(rows, columns), i, stored, cells| {
            let (mut row, factor) = ((0.0, 0), self.rows[i]);
            for_entries(stored, cells, |j, x| {
                let square = (f64::from(*x) * factor * self.columns[j]).powi(2);
                add(&mut row, square);
                add(&mut columns[j], square);
            });
            rows.push(mean(row, width));
        })?;
        let column = |j: usize| {
            let parts = runs.iter().map(|(_, columns)| columns[j]);
            mean(parts.fold((0.0, 0), |all, own| (all.0 + own.0, all.1 + own.1)), n_rows)
        };
        let rows = buffer::collect(runs.iter().flat_map(|(rows, _)| rows.iter().copied()))?;
        Ok([rows, buffer::collect((0..width).map(column))?])
    }
}

/// By the root of each variance plus `shrinkage` times their median. A line of zeros takes the median.
fn divide(scales: &mut [f64], variances: &[f64], shrinkage: f64) -> Result<()> {
    let mut positive = buffer::collect(variances.iter().copied().filter(|&x| x > 0.0))?;
    let Some(last) = positive.len().checked_sub(1) else { return Ok(()) };
    let median = *positive.select_nth_unstable_by(last / 2, f64::total_cmp).1;
    for (scale, &variance) in scales.iter_mut().zip(variances) {
        *scale /= (if variance > 0.0 { variance } else { median } + shrinkage * median).sqrt();
    }
    Ok(())
}

/// The mean squared error of predicting each row and each column from the others: its residual from
/// the leading singular vectors, over `(1 − leverage)²`. Missing cells are filled with the mean.
fn noise(sample: &mut Submatrix, random_state: u64, context: &Context) -> Result<[Vec<f64>; 2]> {
    let totals = sample.source(context)?.totals;
    if totals.missing > 0 {
        let mean = totals.mean() as f32;
        sample.for_cells(context, |_, _, x| *x = if x.is_nan() { mean } else { *x })?;
    }
    let [mut rows, mut columns] = Scales::ones(totals.shape)?.mean_squares(sample, context)?;
    let (source, (n_rows, width)) = (sample.source(context)?, totals.shape);
    let rank = (width / 4).clamp(1, PILOT_RANK);
    let eigen = leading_eigenpairs(&Gram(&source), rank, ROUGH, random_state, context)?;
    let (right, mut image) = (Panel::from_view(eigen.vectors.t())?, Panel::zeros(width, rank)?);
    Gram(&source).apply(&mut image, &right, context)?;
    let left = project(&source, &right, context)?;
    let value = |k: usize| eigen.values[k].max(f64::from(f32::EPSILON) * eigen.values[0]);
    let error = |squares: f64, explained: f64, leverage: f64| {
        ((squares - explained) / (1.0 - leverage).powi(2)).max(RESOLVED * squares).min(squares)
    };
    for (i, squares) in rows.iter_mut().enumerate() {
        let part = |k: usize| f64::from(left.get(i, k)).powi(2);
        let explained = (0..rank).map(part).sum::<f64>() / width as f64;
        *squares = error(*squares, explained, (0..rank).map(|k| part(k) / value(k)).sum());
    }
    for (j, squares) in columns.iter_mut().enumerate() {
        let (vector, image) = (&right.row(j)[..rank], image.row(j));
        let part = |k: usize| vector[k] * (2.0 * image[k] - vector[k] * eigen.values[k]);
        let explained = (0..rank).map(part).sum::<f64>() / n_rows as f64;
        *squares = error(*squares, explained, vector.iter().map(|x| x * x).sum());
    }
    Ok([rows, columns])
}
