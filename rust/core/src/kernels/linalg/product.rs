//! Matrix products on ndarray views of any layout. They cannot be cancelled: call them per block.
//!
//! Both operands are copied, a piece at a time, to where the loop of [`panels`](crate::kernels::panels)
//! reads them fastest (Goto and van de Geijn 2008, ACM TOMS 34, 12).

use ndarray::{ArrayView2, ArrayViewMut2, s};

use super::lanes::Eight;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::base::transpose::transpose_lines;
use crate::kernels::panels::vector::sum_pairs;
use crate::kernels::panels::{Strided, TILE, Write, multiply, padded};
use crate::{Float, Result};

/// The terms of a sum that are taken at a time.
const DEPTH: usize = 256;
/// So many strips of the right side stay in the second-level cache.
const STRIPS: usize = 6;

/// The entries of a product that are wanted. The others are left unspecified.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Whole,
    /// On and below the diagonal.
    Lower,
}

/// `out = left · right`.
pub(crate) fn set_product<F: Float>(
    mut out: ArrayViewMut2<F>,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) -> Result<()> {
    out.fill(F::of(0.0));
    add_product(out, left, right)
}

/// `out += left · right`.
pub(crate) fn add_product<F: Float>(
    out: ArrayViewMut2<F>,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) -> Result<()> {
    // With one column on the right, a copy of the left would cost more than the product.
    if let (1, Some(column), true) = (right.ncols(), right.as_slice(), has_whole_rows(&left)) {
        vectorized!(simd => for (sum, row) in out.into_iter().zip(left.outer_iter()) {
            let pairs = (row.to_slice().unwrap_or_default(), column);
            *sum += F::of(sum_pairs(simd, pairs, #[inline(always)] |a, b| a * b));
        });
        return Ok(());
    }
    match has_whole_rows(&out.view()) {
        true => add_part(out, Part::Whole, left, right),
        false => add_part(out.reversed_axes(), Part::Whole, right.t(), left.t()),
    }
}

pub(super) fn add_part<F: Float>(
    mut out: ArrayViewMut2<F>,
    part: Part,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) -> Result<()> {
    let ((n_rows, n_terms), n_columns) = (left.dim(), right.ncols());
    let (depth, width) = (DEPTH.min(n_terms), (4 * padded::<F>(1)).min(padded::<F>(n_columns)));
    if n_rows == 0 || depth == 0 || width == 0 {
        return Ok(());
    }
    let lens = [TILE * width, STRIPS.min(n_columns.div_ceil(width)) * depth * width, TILE * depth];
    let mut room = buffer::zeros::<Eight>(lens.iter().sum::<usize>() / padded::<F>(1))?;
    let (tile, room) = bytemuck::cast_slice_mut::<_, F>(&mut room).split_at_mut(lens[0]);
    let (strips, band) = room.split_at_mut(lens[1]);
    for terms in blocks(n_terms, depth) {
        for group in blocks(n_columns, STRIPS * width) {
            let start = group.start;
            let each = blocks(group.len(), width).map(|own| start + own.start..start + own.end);
            for (columns, strip) in each.clone().zip(strips.chunks_mut(depth * width)) {
                pack(right.slice(s![terms.clone(), columns]), width, strip);
            }
            for rows in blocks(n_rows, TILE).filter(|rows| part == Part::Whole || rows.end > start)
            {
                let band = packed(left.slice(s![rows.clone(), terms.clone()]), band);
                for (mut columns, strip) in each.clone().zip(strips.chunks(depth * width)) {
                    let mut first = rows.start;
                    if part == Part::Lower {
                        (first, columns.end) =
                            (first.max(columns.start), columns.end.min(rows.end));
                    }
                    if columns.is_empty() {
                        break;
                    }
                    let strip = Strided::new(strip, (terms.len(), columns.len()), width);
                    let band = band.rows(first - rows.start..rows.len());
                    multiply((tile, width), Write::Replace, band, strip);
                    add_tile(out.slice_mut(s![first..rows.end, columns]), tile, width);
                }
            }
        }
    }
    Ok(())
}

/// Whether each row lies in one piece.
pub(super) fn has_whole_rows<F>(matrix: &ArrayView2<F>) -> bool {
    matrix.ncols() <= 1 || matrix.strides()[1] == 1
}

/// A copy in the layout that `matrix` has, which the left side of a product may keep.
fn packed<'r, F: Float>(matrix: ArrayView2<F>, room: &'r mut [F]) -> Strided<'r, F> {
    let is_by_rows = has_whole_rows(&matrix);
    let lines = if is_by_rows { matrix } else { matrix.reversed_axes() };
    pack(lines, lines.ncols(), room);
    let copy = Strided::new(room, lines.dim(), lines.ncols());
    if is_by_rows { copy } else { copy.t() }
}

/// Copies the rows of `matrix` to lines that start `stride` apart.
fn pack<F: Float>(matrix: ArrayView2<F>, stride: usize, out: &mut [F]) {
    let (n_rows, n_columns) = matrix.dim();
    if has_whole_rows(&matrix) {
        for (row, line) in matrix.outer_iter().zip(out.chunks_mut(stride)) {
            line[..n_columns].copy_from_slice(row.to_slice().unwrap_or_default());
        }
    } else if has_whole_rows(&matrix.t()) {
        let column = |j: usize| matrix.index_axis_move(ndarray::Axis(1), j).to_slice();
        let line = |j: usize| column(j).unwrap_or_default();
        vectorized!(simd => transpose_lines(simd, line, (n_columns, n_rows), (|x| x, 0), stride, out));
    } else {
        matrix.indexed_iter().for_each(|((i, j), &x)| out[i * stride + j] = x);
    }
}

fn add_tile<F: Float>(mut out: ArrayViewMut2<F>, tile: &[F], stride: usize) {
    vectorized!(_ => for (mut row, line) in out.outer_iter_mut().zip(tile.chunks(stride)) {
        match row.as_slice_mut() {
            Some(row) => row.iter_mut().zip(line).for_each(|(sum, &x)| *sum += x),
            None => row.iter_mut().zip(line).for_each(|(sum, &x)| *sum += x),
        }
    });
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, ShapeBuilder};

    use super::*;

    /// Small whole numbers, whose sums are exact, by rows, by columns, and with gaps both ways.
    fn in_each_layout<F: Float>(rows: usize, columns: usize) -> [Array2<F>; 3] {
        let entry = |(i, j): (usize, usize)| F::of(((3 * i + 5 * j + i * j) % 7) as f64);
        let spaced = Array2::from_shape_fn((2 * rows, 2 * columns), |(i, j)| entry((i / 2, j / 2)));
        let by_columns = Array2::from_shape_fn((rows, columns).f(), entry);
        [
            Array2::from_shape_fn((rows, columns), entry),
            by_columns,
            spaced.slice_move(s![..;2, ..;2]),
        ]
    }

    fn check<F: Float>(rows: usize, terms: usize, columns: usize) {
        let (lefts, rights) = (in_each_layout::<F>(rows, terms), in_each_layout(terms, columns));
        let expected = lefts[0].dot(&rights[0]);
        for (turn, mut out) in in_each_layout(rows, columns).into_iter().enumerate() {
            for (left, right) in lefts.iter().zip(rights.iter().cycle().skip(turn)) {
                set_product(out.view_mut(), left.view(), right.view()).unwrap();
                assert_eq!(out, expected);
                add_part(out.view_mut(), Part::Lower, left.view(), right.view()).unwrap();
                assert!(
                    out.indexed_iter()
                        .all(|(at, &x)| at.0 < at.1 || x == F::of(2.0) * expected[at])
                );
            }
        }
    }

    #[test]
    fn products_are_ndarrays_in_every_layout() {
        for (rows, terms, columns) in [
            (1, 1, 1),
            (3, 0, 2),
            (0, 4, 2),
            (7, 300, 1),
            (50, 3, 400),
            (200, 17, 200),
            (33, 513, 70),
        ] {
            check::<f32>(rows, terms, columns);
            check::<f64>(rows, terms, columns);
        }
    }
}
