//! The start from leading singular vectors (Boutsidis and Gallopoulos, 2008).

use ndarray::ArrayView1;
use rand::RngExt;

use super::cells::{Cells, Room};
use super::input::check_unchanged;
use super::source::Source;
use super::start::{Factors, typical_entry};
use super::weights::{Weights, clear_past};
use super::{NmfInit, NmfOptions};
use crate::base::parallel::blocks;
use crate::base::random::seeded;
use crate::base::simd::vectorized;
use crate::kernels::linalg::{Effort, Operator, leading_eigenpairs};
use crate::kernels::panels::{Panel, TILE};
use crate::{Context, Float, Result};

/// A start needs only rough singular vectors.
pub(super) const ROUGH: Effort = Effort { spare: 4, tol: 1e-6, max_products: 3 };

/// NNDSVD, or its variant in `options.init`. What fills the zeros scales as the factors do, so that
/// units do not matter.
pub(super) fn nndsvd<F: Float>(
    source: &Source<F>,
    rank: usize,
    options: &NmfOptions,
    context: &Context,
) -> Result<Factors<F>> {
    let right =
        leading_eigenpairs(&Gram(source), rank, ROUGH, options.random_state, context)?.vectors;
    let mut components = Panel::<f64>::from_view(right.t())?;
    let mut weights = project(source, &components, context)?;
    let mut squares = vec![[[0.0; TILE]; 2]; rank];
    weights.for_tiles(context, |_, tile| {
        vectorized!(_ => for (line, [positive, negative]) in tile.iter().zip(&mut squares) {
            for lane in 0..TILE {
                let parts = signed_squares(line[lane].wide());
                positive[lane] += parts[0];
                negative[lane] += parts[1];
            }
        });
    })?;
    let norm = |lanes: [f64; TILE]| lanes.iter().sum::<f64>().sqrt();
    let left_norms: Vec<_> = squares.into_iter().map(|parts| parts.map(norm)).collect();
    let norms = |vector: ArrayView1<f64>| {
        [0, 1].map(|side| vector.iter().map(|&x| signed_squares(x)[side]).sum::<f64>().sqrt())
    };
    let right_norms: Vec<_> = right.outer_iter().map(norms).collect();
    let scales = left_norms.iter().zip(&right_norms).map(|(left, right)| {
        let side = usize::from(left[1] * right[1] > left[0] * right[0]);
        let (sign, balance) = ([1.0, -1.0][side], (right[side] / left[side]).sqrt());
        if balance.is_normal() { (sign * balance, sign / balance) } else { (0.0, 0.0) }
    });
    let (left_scales, right_scales): (Vec<f64>, Vec<f64>) = scales.unzip();
    // Multiplicative updates are slow to grow a small entry.
    let small = if options.uses_hals() { 0.05 } else { 0.5 } * typical_entry(source, rank);
    let fill = if options.init == NmfInit::Nndsvda { small } else { 0.0 };
    weights.for_tiles(context, |_, tile| {
        vectorized!(_ => for (line, &scale) in tile.iter_mut().zip(&left_scales) {
            line.iter_mut().for_each(|x| *x = F::of((x.wide() * scale).max(fill)));
        });
    })?;
    for i in 0..components.n_rows() {
        let entries = components.row_mut(i).iter_mut().zip(&right_scales);
        entries.for_each(|(x, scale)| *x = (*x * scale).max(fill));
    }
    if options.init == NmfInit::Nndsvdar {
        let mut random = seeded(options.random_state, 0);
        let mut filled = |x: f64| if x > 0.0 { x } else { small * random.random::<f64>() };
        weights.for_tiles(context, |_, tile| {
            tile.as_flattened_mut().iter_mut().for_each(|x| *x = F::of(filled(x.wide())));
        })?;
        for i in 0..components.n_rows() {
            components.row_mut(i).iter_mut().for_each(|x| *x = filled(*x));
        }
    }
    Ok((weights, components))
}

/// The squares of a value's positive and negative parts.
#[inline(always)]
fn signed_squares(x: f64) -> [f64; 2] {
    if x > 0.0 { [x * x, 0.0] } else { [0.0, x * x] }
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

/// `X · right`.
pub(super) fn project<F: Float>(
    source: &Source<F>,
    right: &Panel<f64>,
    context: &Context,
) -> Result<Weights<F>> {
    let (n_rows, rank, right) = (source.totals.shape.0, right.n_columns(), source.operand(right)?);
    let ((step, context), mut product) =
        (source.plan(rank, context), Weights::zeros(n_rows, rank)?);
    context.fold(
        blocks(n_rows, step).zip(product.values_mut().chunks_mut(step * rank)),
        || Ok((Room::new(source, rank)?, Vec::new())),
        |(room, staged), (stripe, out)| {
            source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                let tile = &mut out[place.start * rank..][..TILE * rank];
                complete(source, cells, &mut room.cells)?.project(tile, &right, &mut room.rows);
                clear_past(tile, place.len());
                Ok(())
            })
        },
    )?;
    Ok(product)
}

/// `XᵀX`, in one pass per product.
pub(super) struct Gram<'a, F>(pub &'a Source<'a, F>);

impl<F: Float> Operator for Gram<'_, F> {
    fn size(&self) -> usize {
        self.0.totals.shape.1
    }

    fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, context: &Context) -> Result<()> {
        let (source, rank, block) = (self.0, block.n_columns(), self.0.operand(block)?);
        let ((step, context), (rows, columns)) =
            (source.plan(rank, context), source.sums_shape(rank));
        let mut total = Panel::zeros(rows, columns)?;
        context.merge_in_order(
            blocks(source.totals.shape.0, step),
            || Ok((Panel::zeros(rank, TILE)?, Room::new(source, rank)?, Vec::new())),
            |(tile, room, staged), stripe| {
                let mut part = Panel::<F>::zeros(rows, columns)?;
                source.for_tiles((stripe, rank), staged, &context, |place, cells| {
                    let cells = complete(source, cells, &mut room.cells)?;
                    cells.project(tile.values_mut(), &block, &mut room.rows);
                    clear_past(tile.values_mut(), place.len());
                    cells.accumulate(&mut part, tile.values(), &mut room.rows);
                    Ok(())
                })?;
                Ok(part)
            },
            |part| total.add(&part),
        )?;
        *out = source.by_column(total)?;
        check_unchanged(out.inner_product(out))
    }
}
