//! Forward selection of blocks of terms by least squares, for many outputs at once.
//!
//! Taking a term adds a column to the Cholesky factor of the Gram matrix, and takes its part out of
//! the other terms and of the outputs. A block's gain is then tr(CᵀB⁻¹C), where B is what is left of
//! its own products and C of its products with the outputs. This is orthogonal least squares (Chen,
//! Billings and Luo 1989), and with the columns themselves as outputs it is greedy column subset
//! selection (Farahat, Ghodsi and Kamel 2011).

use std::ops::Range;

use ndarray::{Array2, CowArray, Ix2};

use super::design::Products;
use super::{Design, Outputs};
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::simd::vectorized;
use crate::kernels::panels::{Strided, TILE, Write, multiply, padded};
use crate::{Context, Result};

/// A term with a smaller share of itself left is a combination of those taken.
const SPENT: f64 = 1e-8;
const MOST_ON_STACK: usize = 6;

/// Evaluates `body` with the `size` of a curve's block as a constant, so that its short loops unroll.
macro_rules! unrolled {
    ($size:ident => $body:expr) => {
        unrolled!($size => $body; 2, 3, 4, 5, 6)
    };
    ($size:ident => $body:expr; $($known:literal),+) => {
        match $size {
            $($known => {
                let $size: usize = $known;
                $body
            })+
            _ => $body,
        }
    };
}

pub(crate) struct Forward<'a> {
    design: &'a Design,
    gram: CowArray<'a, f64, Ix2>,
    /// Each term's sum of squares.
    sizes: Vec<f64>,
    /// A share of each term's sum of squares that is added to its ridge.
    shrinkage: f64,
    /// What the terms taken leave of the outputs. Their test lines are the residuals.
    left: Products,
    /// For each term, what they leave of its products with the terms of its own block.
    within: Vec<f64>,
    starts: Vec<usize>,
    /// For each term, the sum of the squares of its line of `left.cross`, if the outputs are several.
    cross_squares: Vec<f64>,
    /// For each term taken, its column of the Cholesky factor, and then its orthogonal part on the test rows.
    factor: Vec<f64>,
    /// The blocks taken.
    pub order: Vec<usize>,
    /// The training error of the outputs' means.
    pub whole_error: f64,
}

impl<'a> Forward<'a> {
    /// The fit of one column by its mean, on the rows in which it has a value.
    pub fn of(
        design: &'a Design,
        target: &Outputs,
        shrinkage: f64,
        context: &Context,
    ) -> Result<Self> {
        Self::from_products(design, target, design.cross(&[target], context)?, shrinkage, context)
    }

    /// As [`Self::of`], given the target's [`Design::cross`].
    pub fn from_products(
        design: &'a Design,
        target: &Outputs,
        products: Products,
        shrinkage: f64,
        context: &Context,
    ) -> Result<Self> {
        let gram = match target.has_gaps() {
            true => design.gram_where_known(target, context)?.into(),
            false => design.gram.view().into(),
        };
        Self::start(design, gram, products, shrinkage, context)
    }

    /// The fit of any outputs by their means. Their gaps count as typical values.
    pub fn new(
        design: &'a Design,
        products: Products,
        shrinkage: f64,
        context: &Context,
    ) -> Result<Self> {
        Self::start(design, design.gram.view().into(), products, shrinkage, context)
    }

    /// What a fit on all the blocks takes out of the test rows, for each product of a term with an
    /// output. With it, [`Products::fit`] fits any number of outputs by one matrix product.
    pub fn solution(design: &Design, context: &Context) -> Result<Array2<f64>> {
        let count = design.gram.nrows();
        let mut cross = buffer::matrix(count, count)?;
        cross.diag_mut().fill(1.0);
        let test = buffer::matrix(count, design.split.test.len())?;
        let products = Products { cross, squares: vec![0.0; count], test };
        let mut fit = Forward::new(design, products, 0.0, context)?;
        (0..design.blocks.len()).try_for_each(|block| fit.take(block, context))?;
        Ok(fit.left.test)
    }

    fn start(
        design: &'a Design,
        gram: CowArray<'a, f64, Ix2>,
        left: Products,
        shrinkage: f64,
        context: &Context,
    ) -> Result<Self> {
        let (mut within, mut starts) =
            (Vec::with_capacity(gram.nrows()), Vec::with_capacity(gram.nrows()));
        for block in &design.blocks {
            starts.push(within.len());
            block.clone().for_each(|i| within.extend(block.clone().map(|j| gram[(i, j)])));
        }
        let (factor, order, sizes) = (Vec::new(), Vec::new(), gram.diag().to_vec());
        let mut fit = Self {
            design,
            gram,
            sizes,
            shrinkage,
            left,
            within,
            cross_squares: buffer::zeros(design.gram.nrows())?,
            starts,
            factor,
            order,
            whole_error: 0.0,
        };
        fit.take_terms(0..1, context)?;
        fit.whole_error = fit.train_error();
        Ok(fit)
    }

    #[inline(always)]
    fn ridge(&self, term: usize) -> f64 {
        self.design.ridges[term] + if term > 0 { self.shrinkage * self.sizes[term] } else { 0.0 }
    }

    #[inline(always)]
    fn is_spent(&self, term: usize, left: f64) -> bool {
        left <= SPENT * self.sizes[term].max(1.0)
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.left.squares.len()
    }

    /// The outputs' squared error on the training rows.
    pub fn train_error(&self) -> f64 {
        self.left.squares.iter().sum::<f64>().max(0.0)
    }

    /// The residual of each output, for one test row after another.
    pub fn residuals(&self) -> Result<Vec<f32>> {
        buffer::collect(self.left.test.t().iter().map(|&residual| residual as f32))
    }

    /// The squared error of the `target`, whose outputs start at `first`, on the test rows that have a value.
    pub fn test_error(&self, target: &Outputs, first: usize) -> f64 {
        self.left.test_error(target, first, &self.design.split)
    }

    /// For each of the `blocks`, how far it would lower the training error, less `penalty` times
    /// what chance would give so many terms.
    pub fn gains(&self, blocks: &[usize], penalty: f64, context: &Context) -> Result<Vec<f64>> {
        let by_chance = penalty * self.train_error() / self.gram[(0, 0)].max(1.0);
        let gain = |(fall, n_terms): (f64, usize)| match n_terms {
            0 => f64::MIN,
            _ => fall - by_chance * n_terms as f64,
        };
        if self.width() == 1 {
            let mut room = Vec::new();
            return buffer::collect(blocks.iter().map(|&block| gain(self.fall(block, &mut room))));
        }
        let (mut gains, step) = (buffer::zeros(blocks.len())?, rows_per_block(4 * self.width()));
        let work = |room: &mut Vec<f64>, (blocks, gains): (&[usize], &mut [f64])| {
            vectorized!(_ => for (&block, out) in blocks.iter().zip(gains) {
                *out = gain(self.fall(block, room));
            });
            Ok(())
        };
        let parts = blocks.chunks(step).zip(gains.chunks_mut(step));
        context.for_work(blocks.len() * self.width()).fold(parts, || Ok(Vec::new()), work)?;
        Ok(gains)
    }

    /// The fall in error from a block, and the number of its terms that are not spent.
    #[inline(always)]
    fn fall(&self, block: usize, room: &mut Vec<f64>) -> (f64, usize) {
        let (terms, width) = (self.design.blocks[block].clone(), self.width());
        let (size, cross) = (terms.len(), self.left.cross.as_slice().unwrap_or_default());
        if size == 1 {
            let (term, left) = (terms.start, self.within[self.starts[block]]);
            let square =
                if width == 1 { cross[term] * cross[term] } else { self.cross_squares[term] };
            let fall = square / (left + self.ridge(term));
            return if self.is_spent(term, left) { (0.0, 0) } else { (fall, 1) };
        }
        let within = &self.within[self.starts[block]..];
        let cross = &cross[terms.start * width..];
        if width == 1 && size <= MOST_ON_STACK {
            let room = &mut [0.0; MOST_ON_STACK * (MOST_ON_STACK + 1)];
            return unrolled!(size => self.eliminate((terms.start, size), (within, cross, 1), room));
        }
        room.resize(size * (size + width), 0.0);
        self.eliminate((terms.start, size), (within, cross, width), room)
    }

    /// Takes a block's terms in turn, on a copy of their products in `room`.
    #[inline(always)]
    fn eliminate(
        &self,
        (first, size): (usize, usize),
        (own_products, with_outputs, width): (&[f64], &[f64], usize),
        room: &mut [f64],
    ) -> (f64, usize) {
        let (within, cross) = room[..size * (size + width)].split_at_mut(size * size);
        within.copy_from_slice(&own_products[..size * size]);
        cross.copy_from_slice(&with_outputs[..size * width]);
        let (mut fall, mut n_terms) = (0.0, 0);
        for i in 0..size {
            let term = first + i;
            if self.is_spent(term, within[i * size + i]) {
                continue;
            }
            let pivot = within[i * size + i] + self.ridge(term);
            let (own, later) = within[i * size..].split_at_mut(size);
            let (own_cross, later_cross) = cross[i * width..].split_at_mut(width);
            (fall, n_terms) = (fall + squares(own_cross) / pivot, n_terms + 1);
            for j in i + 1..size {
                let (place, weight) = (j - i - 1, own[j] / pivot);
                subtract(&mut later[place * size..][j..size], weight, &own[j..]);
                subtract(&mut later_cross[place * width..][..width], weight, own_cross);
            }
        }
        (fall, n_terms)
    }

    pub fn take(&mut self, block: usize, context: &Context) -> Result<()> {
        self.order.push(block);
        self.take_terms(self.design.blocks[block].clone(), context)
    }

    fn take_terms(&mut self, terms: Range<usize>, context: &Context) -> Result<()> {
        let (n_terms, n_test, width) = (self.gram.nrows(), self.left.test.ncols(), self.width());
        let (stride, before) = (padded::<f64>(n_terms + n_test), self.factor.len());
        buffer::reserve(&mut self.factor, terms.len() * stride)?;
        for term in terms.clone() {
            self.factor.extend_from_slice(self.gram.row(term).to_slice().unwrap_or_default());
            self.factor.extend_from_slice(
                &self.design.test.row(term).to_slice().unwrap_or_default()[..n_test],
            );
            self.factor.resize(self.factor.len().next_multiple_of(stride), 0.0);
        }
        // The earlier blocks are taken out of all the new terms at once, so that they are read once.
        let (earlier, new) = self.factor.split_at_mut(before);
        for lines in earlier.chunks(TILE * stride).filter(|_| !terms.is_empty()) {
            let each = lines.chunks(stride).flat_map(|line| line[terms.clone()].iter().map(|x| -x));
            let (weights, count) = (Vec::from_iter(each), lines.len() / stride);
            let left = Strided::new(&weights, (count, terms.len()), terms.len()).t();
            multiply((new, stride), Write::Add, left, Strided::new(lines, (count, stride), stride));
        }
        let (mut weights, mut start) = (Vec::new(), before);
        for term in terms {
            let ridge = self.ridge(term);
            let (earlier, own) = self.factor[..start + stride].split_at_mut(start);
            vectorized!(_ => for line in earlier[before..].chunks_exact(stride) {
                subtract(own, line[term], line);
            });
            if own[term] <= SPENT * self.sizes[term].max(1.0) {
                self.factor.drain(start..start + stride);
                continue;
            }
            start += stride;
            let scale = 1.0 / (own[term] + ridge).sqrt();
            vectorized!(_ => own.iter_mut().for_each(|value| *value *= scale));
            let done = weights.len();
            weights.extend_from_slice(self.left.cross.row(term).to_slice().unwrap_or_default());
            let (pending, weight) = weights.split_at_mut(done);
            for (line, pending) in earlier[before..].chunks_exact(stride).zip(pending.chunks(width))
            {
                subtract(weight, line[term], pending);
            }
            for (weight, squares) in weight.iter_mut().zip(&mut self.left.squares) {
                *weight *= scale;
                *squares -= *weight * *weight;
            }
            vectorized!(_ => for (block, &start) in self.design.blocks.iter().zip(&self.starts) {
                let (own, within) = (&own[block.start..], &mut self.within[start..]);
                match block.len() {
                    1 => within[0] -= own[0] * own[0],
                    size => unrolled!(size => subtract_square(within, &own[..size])),
                }
            });
        }
        // The outputs may be many, so they are brought up to date once for the whole block.
        let lines = self.factor[before..].chunks_exact(stride).zip(weights.chunks(width));
        let (of_terms, of_tests): (Vec<_>, Vec<_>) = lines
            .map(|(line, weight)| ((line, weight), (weight, &line[n_terms..][..n_test])))
            .unzip();
        subtract_products(&mut self.left.cross, &of_terms, &mut self.cross_squares, context)?;
        subtract_products(&mut self.left.test, &of_tests, &mut [], context)
    }
}

/// Subtracts the outer product of each pair. While a line of several values is in the cache, the sum
/// of its squares goes to `sums`, unless that is empty.
fn subtract_products(
    matrix: &mut Array2<f64>,
    pairs: &[(&[f64], &[f64])],
    sums: &mut [f64],
    context: &Context,
) -> Result<()> {
    let (width, step) = (matrix.ncols().max(1), rows_per_block(matrix.ncols()));
    if width == 1 || matrix.is_empty() {
        let column = matrix.as_slice_mut().unwrap_or_default();
        pairs
            .iter()
            .for_each(|(down, across)| subtract(column, across.first().map_or(0.0, |&x| x), down));
        return Ok(());
    }
    let context = context.for_work(matrix.len() * pairs.len() / 4);
    let parts = matrix.as_slice_mut().unwrap_or_default().chunks_mut(step * width).enumerate();
    let sums = sums.chunks_mut(step).chain(std::iter::repeat_with(Default::default));
    context.for_each(parts.zip(sums), |((part, lines), sums)| {
        vectorized!(_ => for (i, line) in lines.chunks_exact_mut(width).enumerate() {
            for (down, across) in pairs {
                subtract(line, down[part * step + i], across);
            }
            if let Some(sum) = sums.get_mut(i) {
                *sum = squares(line);
            }
        });
        Ok(())
    })
}

/// Subtracts the outer product of `values` with themselves from the start of `matrix`.
#[inline(always)]
fn subtract_square(matrix: &mut [f64], values: &[f64]) {
    let matrix = &mut matrix[..values.len() * values.len()];
    for (i, &weight) in values.iter().enumerate() {
        subtract(&mut matrix[i * values.len()..][..values.len()], weight, values);
    }
}

#[inline(always)]
fn subtract(from: &mut [f64], weight: f64, values: &[f64]) {
    for (from, value) in from.iter_mut().zip(values) {
        *from -= weight * value;
    }
}

#[inline(always)]
fn squares(values: &[f64]) -> f64 {
    let (whole, rest) = values.as_chunks::<16>();
    let mut total: f64 = rest.iter().map(|value| value * value).sum();
    if !whole.is_empty() {
        let mut sums = [0.0; 16];
        for chunk in whole {
            for (sum, value) in sums.iter_mut().zip(chunk) {
                *sum += value * value;
            }
        }
        total += sums.iter().sum::<f64>();
    }
    total
}

#[cfg(test)]
mod tests {
    use super::super::{Basis, Feature, Split};
    use super::*;

    #[test]
    fn a_plane_is_found_and_each_gain_is_the_fall_in_error() {
        let column = |f: &dyn Fn(f64) -> f64| {
            Feature::quantity(&Vec::from_iter((0..60).map(|row| f(row.into())))).unwrap()
        };
        let inputs = [0.7, 1.9, 2.3].map(|rate| [column(&|row| (rate * row).sin())]);
        let target = column(&|row| 3.0 * (2.3 * row).sin() - (0.7 * row).sin());
        let (target, context) = (Outputs::values(&target).unwrap(), Context::new());
        let split = Split { train: (0..40).collect(), test: (40..60).collect() };
        let columns = inputs.each_ref().map(|parts| &parts[..]);
        let design = Design::new(&columns, Basis::Smooth(2), &split, &context).unwrap();
        let mut fit = Forward::of(&design, &target, 0.0, &context).unwrap();
        for block in [2, 0] {
            let (gain, before) =
                (fit.gains(&[block], 0.0, &context).unwrap()[0], fit.train_error());
            fit.take(block, &context).unwrap();
            assert!((before - fit.train_error() - gain).abs() < 1e-6);
        }
        assert!(fit.test_error(&target, 0) < 1e-6);
    }
}
