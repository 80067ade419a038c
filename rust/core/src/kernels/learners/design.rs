//! The terms of a least-squares fit: a block of them for each column, and their Gram matrix.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use super::feature::{Feature, Values};
use super::{Outputs, Split};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::kernels::linalg::{add_product, set_product};
use crate::kernels::panels::TILE;
use crate::{Context, Result};

/// The ridge of a term that may carry a fine difference, as a share of its sum of squares. It only
/// keeps rounding errors out.
const LEAST_RIDGE: f64 = 1e-9;

/// The functions of a quantity that are terms.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Basis {
    /// The value, and the rank as well if the values are skewed.
    Straight,
    /// So many of: the rank, the value, and Legendre polynomials of the rank from the second up.
    Smooth(usize),
}

#[derive(Clone, Copy)]
enum Term<'a> {
    One,
    Line(&'a [f32]),
    Polynomial(&'a [f32], usize),
    Indicator(&'a [u8], u8),
}

impl Term<'_> {
    fn read(self, rows: &[u32], out: &mut [f64]) {
        let cells = out.iter_mut().zip(rows.iter().map(|&row| row as usize));
        match self {
            Self::One => cells.for_each(|(out, _)| *out = 1.0),
            Self::Line(values) => cells.for_each(|(out, row)| *out = values[row].into()),
            Self::Indicator(bins, bin) => {
                cells.for_each(|(out, row)| *out = f64::from(bins[row] == bin));
            }
            Self::Polynomial(ranks, degree) => {
                cells.for_each(|(out, row)| *out = legendre(degree, ranks[row].into()));
            }
        }
    }

    /// A ridge of one row tempers a rare level, and a curve through few rows.
    fn ridge(self, n_rows: usize) -> f64 {
        match self {
            Self::One | Self::Line(_) => LEAST_RIDGE * n_rows as f64,
            Self::Polynomial(..) | Self::Indicator(..) => 1.0,
        }
    }
}

#[inline]
fn legendre(degree: usize, x: f64) -> f64 {
    let square = x * x;
    match degree {
        2 => (3.0 * square - 1.0) / 2.0,
        3 => (5.0 * square - 3.0) * x / 2.0,
        4 => ((35.0 * square - 30.0) * square + 3.0) / 8.0,
        _ => ((63.0 * square - 70.0) * square + 15.0) * x / 8.0,
    }
}

fn terms_of<'a>(feature: &'a Feature, basis: Basis, most_levels: usize, out: &mut Vec<Term<'a>>) {
    /// A rank adds little to a value with which it is correlated more than this.
    const STRAIGHT: f32 = 0.9;
    let indicator = |bin: usize| Term::Indicator(&feature.bins, bin as u8);
    let free = feature.n_filled().saturating_sub(1);
    match (&feature.values, basis) {
        (Values::Levels(..), _) => out.extend((0..free.min(most_levels)).map(indicator)),
        (Values::Quantity { ranks, scores }, Basis::Straight) => {
            let dot = |a: &[f32], b: &[f32]| ndarray::aview1(a).dot(&ndarray::aview1(b));
            let is_skewed = scores.as_ref().is_none_or(|scores| {
                dot(ranks, scores) < STRAIGHT * (dot(ranks, ranks) * dot(scores, scores)).sqrt()
            });
            let lines = scores.iter().chain(is_skewed.then_some(ranks));
            out.extend(lines.map(|line| Term::Line(line)).take(free));
        }
        (Values::Quantity { ranks, scores }, Basis::Smooth(count)) => {
            let lines = [ranks].into_iter().chain(scores).map(|line| Term::Line(line));
            let curves = (2..=5).map(|degree| Term::Polynomial(ranks, degree));
            out.extend(lines.chain(curves).take(count.min(free)));
        }
    }
    out.extend(feature.has_gaps.then(|| indicator(feature.n_filled())));
}

/// The first term is the constant, which is in no block.
pub(crate) struct Design {
    pub split: Split,
    /// A line for each term, on the training rows and on the test rows.
    train: Array2<f64>,
    pub(super) test: Array2<f64>,
    pub(super) gram: Array2<f64>,
    pub(super) ridges: Vec<f64>,
    pub(super) blocks: Vec<Range<usize>>,
}

impl Design {
    /// A block for each of the `columns`, from all of its parts.
    pub fn new(
        columns: &[&[Feature]],
        basis: Basis,
        split: &Split,
        context: &Context,
    ) -> Result<Self> {
        let most_levels = (2048 / columns.len().max(1)).clamp(4, 32);
        let (mut terms, mut blocks) = (vec![Term::One], Vec::new());
        for parts in columns {
            let start = terms.len();
            parts.iter().for_each(|part| terms_of(part, basis, most_levels, &mut terms));
            blocks.push(start..terms.len());
        }
        let train =
            lines(terms.len(), &split.train, |i, rows, out| terms[i].read(rows, out), context)?;
        let test =
            lines(terms.len(), &split.test, |i, rows, out| terms[i].read(rows, out), context)?;
        let gram = gram(train.view(), context)?;
        let ridges = terms.iter().map(|term| term.ridge(split.train.len())).collect();
        Ok(Self { split: split.clone(), train, test, gram, ridges, blocks })
    }

    /// The products of each term with each output of the `targets`, over the training rows.
    pub fn cross(&self, targets: &[&Outputs], context: &Context) -> Result<Products> {
        let outputs = Vec::from_iter(targets.iter().flat_map(|target| target.values.outer_iter()));
        let read = |i: usize, rows: &[u32], out: &mut [f64]| {
            Term::Line(outputs[i].as_slice().unwrap_or_default()).read(rows, out);
        };
        let train = lines(outputs.len(), &self.split.train, read, context)?;
        Ok(Products {
            cross: products(self.train.view(), train.view(), false, context)?,
            squares: train.outer_iter().map(|line| line.dot(&line)).collect(),
            test: lines(outputs.len(), &self.split.test, read, context)?,
        })
    }

    /// The Gram matrix over the training rows in which the `target` has a value.
    pub(super) fn gram_where_known(
        &self,
        target: &Outputs,
        context: &Context,
    ) -> Result<Array2<f64>> {
        let rows = self.split.train.iter().zip(0..);
        let gaps =
            buffer::collect(rows.filter(|(row, _)| !target.is_known(**row)).map(|(_, i)| i))?;
        let read = |term: usize, places: &[u32], out: &mut [f64]| {
            let line = self.train.row(term);
            out.iter_mut().zip(places).for_each(|(out, &place)| *out = line[place as usize]);
        };
        let mut gram = gram(lines(self.train.nrows(), &gaps, read, context)?.view(), context)?;
        gram.zip_mut_with(&self.gram, |in_gaps, all| *in_gaps = all - *in_gaps);
        Ok(gram)
    }
}

/// What a fit needs of its outputs.
#[derive(Clone)]
pub(crate) struct Products {
    /// A line for each term, and a place in it for each output.
    pub(super) cross: Array2<f64>,
    pub(super) squares: Vec<f64>,
    /// A line for each output, on the test rows.
    pub(super) test: Array2<f64>,
}

impl Products {
    /// Leaves the residuals of a fit in the test rows, given its [`solution`](super::Forward::solution).
    pub fn fit(&mut self, solution: &Array2<f64>) -> Result<()> {
        add_product(self.test.view_mut(), self.cross.t(), solution.view())
    }

    /// The sum of squares in the test rows where the `target`, whose outputs start at `first`, has a value.
    pub fn test_error(&self, target: &Outputs, first: usize, split: &Split) -> f64 {
        let error = |output: usize| {
            let line = self.test.row(output);
            let rows = line.iter().zip(&split.test);
            match target.has_gaps() {
                true => rows.filter(|(_, row)| target.is_known(**row)).map(|(x, _)| x * x).sum(),
                false => line.dot(&line),
            }
        };
        (first..first + target.width()).map(error).sum()
    }

    /// Those of some outputs, for a fit that is tried on no rows.
    pub fn untested(&self, outputs: Range<usize>) -> Self {
        Self {
            cross: self.cross.slice(s![.., outputs.clone()]).as_standard_layout().into_owned(),
            test: Array2::zeros((outputs.len(), 0)),
            squares: self.squares[outputs].to_vec(),
        }
    }
}

fn lines(
    count: usize,
    rows: &[u32],
    read: impl Fn(usize, &[u32], &mut [f64]) + Sync,
    context: &Context,
) -> Result<Array2<f64>> {
    let mut lines = buffer::matrix(count, rows.len())?;
    let each = lines.as_slice_mut().unwrap_or_default().chunks_mut(rows.len().max(1)).enumerate();
    context.for_work(count * rows.len()).for_each(each, |(i, out)| {
        read(i, rows, out);
        Ok(())
    })?;
    Ok(lines)
}

fn gram(lines: ArrayView2<f64>, context: &Context) -> Result<Array2<f64>> {
    let mut gram = products(lines, lines, true, context)?;
    for (i, j) in (0..lines.nrows()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        gram[(j, i)] = gram[(i, j)];
    }
    Ok(gram)
}

/// Each line of `left` times each of `right`, or only up to the diagonal if `is_lower`.
fn products(
    left: ArrayView2<f64>,
    right: ArrayView2<f64>,
    is_lower: bool,
    context: &Context,
) -> Result<Array2<f64>> {
    // Each band copies all of `right` once, so bands grow with the matrix.
    let step = TILE * (left.nrows() / (8 * TILE)).clamp(1, 4);
    let mut out = buffer::matrix(left.nrows(), right.nrows())?;
    let bands = blocks(left.nrows(), step).zip(out.axis_chunks_iter_mut(ndarray::Axis(0), step));
    context.for_work(left.len() * right.nrows() / 16).for_each(bands, |(band, mut out)| {
        let end = if is_lower { band.end } else { right.nrows() };
        let (left, right) = (left.slice(s![band, ..]), right.slice(s![..end, ..]));
        set_product(out.slice_mut(s![.., ..end]), left, right.t())
    })?;
    Ok(out)
}
