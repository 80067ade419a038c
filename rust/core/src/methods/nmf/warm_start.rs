//! A warm start from a fit to a sample of the rows, which leaves few iterations to make on all of them.
//!
//! The squared error of a row grows with the square of its size. So a row that is drawn with chance
//! `p` and divided by `√p` counts for all those that it stands for.

use rand::RngExt;

use super::NmfOptions;
use super::iterate::descend;
use super::model::Model;
use super::pass::Weighted;
use super::settle::ROUGH;
use super::source::Source;
use super::start::Factors;
use super::units::Units;
use super::weights::Weights;
use crate::base::buffer;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::random::seeded;
use crate::methods::fuzzy::Stop;
use crate::{Context, Float, FloatMatrix, Result};

/// The sample is a copy, so it stays small.
const MOST_VALUES: usize = 1 << 19;
/// Fewer rows than this, or than so many per component, lead too far from the fit to all of them.
const FEWEST_ROWS: (usize, usize) = (1000, 50);

/// The `factors`, brought near the end of the fit where the table is tall enough for that to pay.
pub(super) fn warm_start<F: Float>(
    source: &Source<F>,
    (weights, components): Factors<F>,
    (options, units): (&NmfOptions, Units),
    context: &Context,
) -> Result<Factors<F>> {
    let ((n_rows, width), rank) = (source.totals.shape, components.n_columns());
    let size = (n_rows / 8).min(MOST_VALUES / width);
    let is_plain = options.uses_hals() && [options.l1, options.l2] == [(0.0, 0.0); 2];
    let is_complete = source.is_dense() && source.totals.missing == 0;
    let is_tall = size >= FEWEST_ROWS.0.max(FEWEST_ROWS.1 * rank);
    if !(is_plain && is_complete && is_tall && options.tol > 0.0) {
        return Ok((weights, components));
    }
    let (drawn, values) = draw(source, size, options.random_state, context)?;
    let sample = match &values {
        FloatMatrix::F32(values) => Source::<F>::in_units(values.into(), 0, context)?,
        FloatMatrix::F64(values) => Source::<F>::in_units(values.into(), 0, context)?,
    };
    let model =
        |source: &Source<F>| Model::new(options, rank, source.totals, units, size_of::<F>() == 4);
    let entry = |i: usize, j: usize| weights.get(drawn[i].0, j).wide() * drawn[i].1;
    let mut rows = Weighted::new(
        &sample,
        model(&sample),
        Weights::from_fn((drawn.len(), rank), context, entry)?,
    );
    let stop = Stop { max_iter: options.max_iter, tol: options.tol };
    let components = descend(&mut rows, components, &model(&sample), stop, context)?.components;
    let mut rows = Weighted::new(source, model(source), weights);
    rows.settle(&components, ROUGH, context)?;
    Ok((rows.weights, components))
}

/// About `size` rows, each with the factor that it was multiplied by, and their values.
/// Half of the chances go by squared size, so that no huge row is missed, and half are even.
fn draw<F: Float>(
    source: &Source<F>,
    size: usize,
    random_state: u64,
    context: &Context,
) -> Result<(Vec<(usize, f64)>, FloatMatrix)> {
    let ((n_rows, width), half) = (source.totals.shape, size as f64 / 2.0);
    let (even, by_size) = (half / n_rows as f64, half / source.totals.squares);
    let (mut drawn, mut values, mut staged) = (Vec::new(), Vec::new(), Vec::new());
    // The chances are laid end to end, and each unit of them has one mark at a random place.
    let mut random = seeded(random_state, 1);
    let (mut reached, mut marks, mut mark) = (0.0, 0.0, random.random::<f64>());
    for rows in blocks(n_rows, rows_per_block(width)) {
        context.check()?;
        let block = source.read_flat(rows.clone(), &mut staged)?;
        for (row, cells) in rows.zip(block.chunks_exact(width)) {
            let chance = even + by_size * cells.iter().map(|x| x.wide().powi(2)).sum::<f64>();
            let mut count = 1.0;
            if chance < 1.0 {
                (reached, count) = (reached + chance, 0.0);
                while mark < reached {
                    (count, marks) = (count + 1.0 / chance, marks + 1.0);
                    mark = marks + random.random::<f64>();
                }
            }
            if count > 0.0 {
                buffer::reserve(&mut drawn, 1)?;
                buffer::reserve(&mut values, width)?;
                drawn.push((row, count.sqrt()));
                values.extend(cells.iter().map(|&x| x * F::of(count.sqrt())));
            }
        }
    }
    Ok((drawn, FloatMatrix::new(values, width)))
}
