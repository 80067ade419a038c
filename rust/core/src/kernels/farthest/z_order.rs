//! An order of the rows in which neighbours tend to be near each other: Morton's curve through a
//! grid, refined where cells are crowded. One counting sort does the work of many kd-tree levels.

use crate::base::buffer;
use crate::base::simd::{ROUNDER, vectorized};
use crate::kernels::geometry::Space;
use crate::kernels::rows::Grouped;
use crate::{Context, Result};

/// The rows that set a grid's extent. The few others that lie outside it fall into its outer cells.
const SAMPLED: usize = 128;
const MOST_BITS: u32 = 15;
const MOST_LEVELS: usize = 4;
const BLOCK_ROWS: usize = 512;

/// One column of a grid.
struct Axis {
    column: usize,
    low: f64,
    cells_per_unit: f64,
    /// What each cell along the column adds to a row's key.
    keys: Vec<u16>,
}

/// Runs of `leaf` rows in this order are compact.
pub(super) fn z_order(space: &Space, leaf: usize, context: &Context) -> Result<Vec<u32>> {
    refined(space, leaf, MOST_LEVELS, context)
}

fn refined(space: &Space, leaf: usize, levels: usize, context: &Context) -> Result<Vec<u32>> {
    let n_rows = space.n_rows();
    let context = &context.for_work(n_rows * 4);
    let bits = (4 * n_rows / leaf).max(1).ilog2().min(MOST_BITS);
    let keys = keys(space, &grid(space, bits, context)?, context)?;
    let mut grouped = Grouped::new(keys.iter().map(|&key| usize::from(key)), 1 << bits)?;
    let cells = grouped.each_mut();
    let crowded = cells.filter(|cell| levels > 1 && (4 * leaf..n_rows).contains(&cell.len()));
    context.for_each(crowded, |cell| {
        let own = space.select_rows(buffer::collect(cell.iter().map(|&row| row as usize))?);
        let mut inner = refined(&own, leaf, levels - 1, context)?;
        inner.iter_mut().for_each(|place| *place = cell[*place as usize]);
        cell.copy_from_slice(&inner);
        Ok(())
    })?;
    Ok(grouped.order)
}

/// Each bit of a key, from the highest down, halves the longest side of the cells.
fn grid(space: &Space, bits: u32, context: &Context) -> Result<Vec<Axis>> {
    let sampled = (0..space.n_rows()).step_by(space.n_rows().div_ceil(SAMPLED));
    let sample = space.select_rows(sampled.collect()).to_array::<f64>(context)?;
    let mut axes = Vec::new();
    for (column, values) in sample.columns().into_iter().enumerate() {
        let low = values.fold(f64::INFINITY, |low, &x| low.min(x));
        let side = values.fold(0.0, |side: f64, &x| side.max(x - low));
        axes.push(Axis { column, low, cells_per_unit: 1.0 / side, keys: vec![0] });
    }
    for bit in (0..bits).rev() {
        let longest = axes.iter_mut().min_by(|a, b| a.cells_per_unit.total_cmp(&b.cells_per_unit));
        if let Some(axis) = longest {
            axis.keys = axis.keys.iter().flat_map(|&key| [key, key | 1 << bit]).collect();
            axis.cells_per_unit *= 2.0;
        }
    }
    axes.retain(|axis| axis.keys.len() > 1);
    Ok(axes)
}

fn keys(space: &Space, axes: &[Axis], context: &Context) -> Result<Vec<u16>> {
    let mut keys = buffer::zeros(space.n_rows())?;
    context.fold(
        keys.chunks_mut(BLOCK_ROWS).enumerate(),
        || buffer::zeros::<f64>(BLOCK_ROWS * space.n_columns()),
        |columns, (block, keys): (usize, &mut [u16])| {
            let first = block * BLOCK_ROWS;
            space.read_columns(first..first + keys.len(), BLOCK_ROWS, columns)?;
            for axis in axes {
                let values = &mut columns[axis.column * BLOCK_ROWS..][..keys.len()];
                let last = (axis.keys.len() - 1) as f64;
                vectorized!(_ => for x in values.iter_mut() {
                    *x = ((*x - axis.low) * axis.cells_per_unit - 0.5).max(0.0).min(last) + ROUNDER;
                });
                for (key, cell) in keys.iter_mut().zip(values) {
                    *key |= axis.keys[usize::from(cell.to_bits() as u16)];
                }
            }
            Ok(())
        },
    )?;
    Ok(keys)
}
