//! The factors that NMF starts from, in working units.

use ndarray::ArrayView2;
use rand::RngExt;

use super::NmfOptions;
use super::cells::Cells;
use super::source::Source;
use super::units::Units;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::random::seeded;
use crate::kernels::linalg::{Effort, Operator, leading_eigenpairs};
use crate::kernels::panels::{Panel, TILE};
use crate::{Context, Float, Result};

/// Row-major weights, and components with a row per column of the matrix.
pub(super) type Factors<F> = (Vec<F>, Panel<f64>);

pub(super) fn components_in(units: Units, components: ArrayView2<f64>) -> Result<Panel<f64>> {
    let (rank, width) = components.dim();
    Panel::from_fn(width, rank, |i, j| libm::scalbn(components[(j, i)], units.components))
}

pub(super) fn given<F: Float>(
    weights: ArrayView2<f64>,
    components: ArrayView2<f64>,
    units: Units,
) -> Result<Factors<F>> {
    let weights = weights.iter().map(|&weight| F::of(libm::scalbn(weight, units.weights())));
    Ok((buffer::collect(weights)?, components_in(units, components)?))
}

/// The size of entry at which the product has the matrix's mean.
fn typical_entry<F>(source: &Source<F>, rank: usize) -> f64 {
    (source.totals.mean() / rank as f64).sqrt()
}

pub(super) fn random<F: Float>(
    source: &Source<F>,
    rank: usize,
    random_state: u64,
) -> Result<Factors<F>> {
    let (mut random, typical) = (seeded(random_state, 0), typical_entry(source, rank));
    let mut entry = || 2.0 * typical * (1.0 - random.random::<f64>());
    let (n_rows, width) = source.totals.shape;
    let components = Panel::from_fn(width, rank, |_, _| entry())?;
    Ok((buffer::collect((0..n_rows * rank).map(|_| F::of(entry())))?, components))
}

/// NNDSVDa. Its zeros take a value that scales as the factors do, so that units do not matter.
pub(super) fn nndsvda<F: Float>(
    source: &Source<F>,
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factors<F>> {
    // A start needs only rough singular vectors.
    let effort = Effort { spare: 4, tol: 1e-6, max_products: 3 };
    let right =
        leading_eigenpairs(&Gram(source), rank, effort, options.random_state, context)?.vectors;
    let mut components = Panel::<f64>::from_view(right.t())?;
    let mut weights = project(source, &components, context)?;
    let left_norms = signed_norms(weights.chunks_exact(rank), rank);
    let right_norms = signed_norms((0..components.n_rows()).map(|i| components.row(i)), rank);
    let scales = left_norms.iter().zip(&right_norms).map(|(left, right)| {
        let side = usize::from(left[1] * right[1] > left[0] * right[0]);
        let (sign, balance) = ([1.0, -1.0][side], (right[side] / left[side]).sqrt());
        if balance.is_normal() { (sign * balance, sign / balance) } else { (0.0, 0.0) }
    });
    let (left_scales, right_scales): (Vec<f64>, Vec<f64>) = scales.unzip();
    // Multiplicative updates are slow to grow a small entry.
    let fill = if options.uses_hals() { 0.05 } else { 0.5 } * typical_entry(source, rank);
    for rows in weights.chunks_mut(TILE * TILE * rank) {
        context.check()?;
        rows.chunks_exact_mut(rank).for_each(|row| keep_one_sign(row, &left_scales, fill));
    }
    (0..components.n_rows())
        .for_each(|i| keep_one_sign(components.row_mut(i), &right_scales, fill));
    Ok((weights, components))
}

/// The norms of each column's positive and negative parts.
fn signed_norms<'a, F: Float>(rows: impl Iterator<Item = &'a [F]>, rank: usize) -> Vec<[f64; 2]> {
    let mut squares = vec![[0.0; 2]; rank];
    for row in rows {
        for ([positive, negative], x) in squares.iter_mut().zip(row) {
            *positive += x.wide().max(0.0).powi(2);
            *negative += x.wide().min(0.0).powi(2);
        }
    }
    squares.into_iter().map(|pair| pair.map(f64::sqrt)).collect()
}

fn keep_one_sign<F: Float>(row: &mut [F], scales: &[f64], fill: f64) {
    row.iter_mut().zip(scales).for_each(|(x, scale)| *x = F::of((x.wide() * scale).max(fill)));
}

/// The cells, with the mean in place of missing ones.
fn complete<'s, F: Float>(
    source: &Source<F>,
    cells: Cells<'s, F>,
    buffer: &'s mut Vec<F>,
) -> Result<Cells<'s, F>> {
    if source.totals.missing == 0 {
        return Ok(cells);
    }
    let means = cells.room(buffer)?;
    means.fill(F::of(source.totals.mean()));
    Ok(cells.filled(means))
}

/// `X · right`, row-major.
fn project<F: Float>(source: &Source<F>, right: &Panel<f64>, context: &Context) -> Result<Vec<F>> {
    let (n_rows, rank, right) = (source.totals.shape.0, right.n_columns(), right.converted()?);
    let ((step, context), mut product) =
        (source.plan(rank, context), buffer::zeros(n_rows * rank)?);
    context.fold(
        blocks(n_rows, step).zip(product.chunks_mut(step * rank)),
        || Ok((Panel::zeros(TILE, rank)?, Vec::new(), Vec::new())),
        |(tile, staged, filled), (stripe, out)| {
            source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                complete(source, cells, filled)?.project(tile.values_mut(), &right);
                let rows = out[place.start * rank..place.end * rank].chunks_exact_mut(rank);
                rows.enumerate().for_each(|(i, row)| row.copy_from_slice(tile.row(i)));
                Ok(())
            })
        },
    )?;
    Ok(product)
}

/// `XᵀX`, in one pass per product.
struct Gram<'a, F>(&'a Source<'a, F>);

impl<F: Float> Operator for Gram<'_, F> {
    fn size(&self) -> usize {
        self.0.totals.shape.1
    }

    fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, context: &Context) -> Result<()> {
        let (source, rank, block) = (self.0, block.n_columns(), block.converted()?);
        let ((step, context), (rows, columns)) =
            (source.plan(rank, context), source.sums_shape(rank));
        let mut total = Panel::zeros(rows, columns)?;
        context.merge_in_order(
            blocks(source.totals.shape.0, step),
            || Ok((Panel::zeros(TILE, rank)?, Vec::new(), Vec::new())),
            |(tile, staged, filled), stripe| {
                let mut part = Panel::<F>::zeros(rows, columns)?;
                source.for_tiles((stripe, rank), staged, &context, |_, cells| {
                    let cells = complete(source, cells, filled)?;
                    cells.project(tile.values_mut(), &block);
                    cells.accumulate(&mut part, tile);
                    Ok(())
                })?;
                Ok(part)
            },
            |part| total.add(&part),
        )?;
        *out = source.by_column(total)?;
        Ok(())
    }
}
