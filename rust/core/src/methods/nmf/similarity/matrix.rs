//! A similarity that the user gave as a matrix.

use super::super::NonNegative;
use super::super::cells::Cells;
use super::super::source::Source;
use super::super::weights::by_component;
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::base::parallel::blocks;
use crate::data::points::Points;
use crate::kernels::linalg::Operator;
use crate::kernels::panels::{Panel, TILE, Write, multiply, row_products, transpose};
use crate::{Context, Result};

/// Mirrored entries may differ by this share of the largest, which rounding in `f32` can cause.
const ASYMMETRY: f64 = 1e-5;

/// A square, symmetric matrix that is not all zeros.
pub(super) struct Similarity<'a>(pub Source<'a, f64>);

impl<'a> Similarity<'a> {
    pub fn checked(matrix: NonNegative<'a>, context: &Context) -> Result<Self> {
        let (n_rows, width) = matrix.shape();
        ensure_input!(
            n_rows == width,
            "a similarity is square, but this is {n_rows} × {width}; for a table of samples use nmf"
        );
        let source = Source::checked(matrix, None, context)?;
        let largest = libm::scalbn(source.totals.largest, -source.exponent);
        ensure_input!(
            largest > 0.0,
            "the similarity is all zeros; give alike rows a positive value"
        );
        check_symmetry(matrix, ASYMMETRY * largest, context)?;
        Ok(Self(source))
    }
}

fn check_symmetry(matrix: NonNegative, allowed: f64, context: &Context) -> Result<()> {
    let (size, points) = (matrix.shape().0, Points::new(matrix.stored()));
    let compare = |row: usize, column: usize, value: f64, mirrored: f64| {
        ensure_input!(
            (value - mirrored).abs() <= allowed,
            "the similarity is not symmetric: row {row}, column {column} is {value:?} and row \
             {column}, column {row} is {mirrored:?}; average it with its transpose"
        );
        Ok(())
    };
    let mut staged = Vec::new();
    for rows in blocks(size, TILE) {
        context.check()?;
        match matrix {
            NonNegative::Dense(_) => {
                let (own, mirrored) =
                    buffer::scratch(&mut staged, 2 * TILE * size)?.split_at_mut(TILE * size);
                points.read_some_columns(rows.clone(), 0..rows.end, TILE, own);
                points.read_part(0..rows.end, rows.clone(), TILE, mirrored);
                for j in 0..rows.end {
                    let mut cells = rows.clone().zip(j * TILE..);
                    cells.try_for_each(|(i, at)| compare(i, j, own[at], mirrored[at]))?;
                }
            }
            NonNegative::Sparse(table) => {
                for i in rows {
                    for entry in table.starts[i]..table.starts[i + 1] {
                        let j = table.columns[entry] as usize;
                        let (first, end) = (table.starts[j], table.starts[j + 1]);
                        let found = table.columns[first..end].binary_search(&(i as u32));
                        let mirrored = found.map_or(0.0, |at| points.value(first + at, 0));
                        compare(i, j, points.value(entry, 0), mirrored)?;
                    }
                }
            }
        }
    }
    Ok(())
}

impl Operator for Similarity<'_> {
    fn size(&self) -> usize {
        self.0.totals.shape.0
    }

    fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, context: &Context) -> Result<()> {
        let (rank, stride) = (block.n_columns(), block.stride());
        let (step, context) = self.0.plan(rank, context);
        // Vectors run across the block, unless it leaves lanes idle and the matrix is in the cache.
        let is_small = self.0.is_dense() && rank <= 6 && self.size() <= 1024;
        let operand = if is_small { block.transposed()? } else { Panel::zeros(0, 0)? };
        let stripes = blocks(self.size(), step).zip(out.values_mut().chunks_mut(step * stride));
        let new_state = || Ok((Panel::zeros(operand.n_rows(), TILE)?, Vec::new()));
        context.fold(stripes, new_state, |(lanes, staged), (stripe, out)| {
            self.0.for_tiles((stripe, rank), staged, &context, |place, cells| {
                let out = &mut out[place.start * stride..];
                let rows = match cells {
                    Cells::Rows(rows) => rows,
                    Cells::Columns(lines, _) => by_component(lines).t().rows(0..place.len()),
                    Cells::Sparse(rows) => {
                        rows.multiply(out, block);
                        return Ok(());
                    }
                };
                if is_small && matches!(cells, Cells::Rows(_)) {
                    row_products(
                        (lanes.values_mut(), TILE),
                        Write::Replace,
                        operand.view(),
                        rows.fetching(rows.following()),
                    );
                    transpose(out, stride, lanes.view().columns(0..place.len()));
                } else {
                    multiply(
                        (out, stride),
                        Write::Replace,
                        rows.fetching(rows.following()),
                        block.view(),
                    );
                }
                Ok(())
            })
        })?;
        Ok(())
    }
}
