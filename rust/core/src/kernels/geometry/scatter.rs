//! The products of a whole table with itself, on its smaller side.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::space::Space;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::linalg::{Eight, LANES, add_column_products, add_product, add_row_products};
use crate::{Context, Result};

/// Terms of each product that are taken at a time.
const DEPTH: usize = 256;
/// From this many columns on, a general product repays its packing.
const WIDE: usize = 64;

/// XᵀX, or XXᵀ if the table has fewer rows than columns. Both have the same nonzero eigenvalues.
pub(crate) struct Scatter {
    /// Only the entries on and below the diagonal are set.
    pub products: Array2<f64>,
    /// What was taken from each column.
    pub center: Array1<f64>,
}

impl Scatter {
    /// With `centred`, X is the table less its mean.
    pub fn of(space: &Space, centred: bool, context: &Context) -> Result<Self> {
        match space.n_rows() < space.n_columns() {
            true => Self::of_rows(space, centred, context),
            false => Self::of_columns(space, centred, context),
        }
    }

    fn of_rows(space: &Space, centred: bool, context: &Context) -> Result<Self> {
        let mut rows = space.to_array::<f64>(context)?;
        let center = rows.sum_axis(Axis(0)) * (f64::from(centred) / rows.nrows() as f64);
        rows -= &center;
        Ok(Self { products: row_products(rows.view(), context)?, center })
    }

    /// One pass. Rows are taken from the mean of the first few, so that little cancels afterwards.
    fn of_columns(space: &Space, centred: bool, context: &Context) -> Result<Self> {
        const PARTS: usize = 4;
        let (n_rows, width) = (space.n_rows(), space.n_columns());
        let mut shift = Array1::from_vec(buffer::zeros(width)?);
        if centred {
            let (count, mut first) = (n_rows.min(LANES), Vec::new());
            for row in space.rows(0..count, &mut first)?.chunks(width) {
                shift.iter_mut().zip(row).for_each(|(mean, x)| *mean += x / count as f64);
            }
        }
        let stage = context.stage("finding principal axes", n_rows);
        let stride = width.next_multiple_of(LANES);
        let parts = blocks(n_rows, n_rows.div_ceil(PARTS).max(4 * width).max(4 * DEPTH));
        let parts = context.for_work(n_rows * width).map(parts, |scratch, part| {
            let mut products = buffer::matrix::<f64>(stride, stride)?;
            let mut sums = buffer::zeros::<f64>(width)?;
            let mut staged = buffer::zeros::<Eight>(DEPTH.min(part.len()) * stride / LANES)?;
            for rows in blocks(part.len(), DEPTH) {
                let staged = &mut bytemuck::cast_slice_mut(&mut staged)[..rows.len() * stride];
                let read = space.rows(part.start + rows.start..part.start + rows.end, scratch)?;
                let shift = shift.as_slice().unwrap_or_default();
                vectorized!(_ => shift_rows(read, shift, staged, &mut sums));
                add_block(&mut products, staged, width)?;
                stage.advance(rows.len())?;
            }
            Ok((products, Array1::from_vec(sums)))
        })?;
        let total = parts.into_iter().reduce(|a, b| (a.0 + b.0, a.1 + b.1)).unwrap_or_default();
        let (mut products, sums) = (total.0.slice_move(ndarray::s![..width, ..width]), total.1);
        let offset = &sums * (f64::from(centred) / n_rows as f64);
        for (mut line, sum) in products.rows_mut().into_iter().zip(&sums) {
            line.scaled_add(-sum, &offset);
        }
        Ok(Self { products, center: shift + offset })
    }

    /// The coordinates of the centred rows along `axes`, which has a unit vector in each row.
    pub fn project(
        &self,
        space: &Space,
        axes: ArrayView2<f64>,
        context: &Context,
    ) -> Result<Array2<f64>> {
        let mut scores = buffer::matrix(space.n_rows(), axes.nrows())?;
        let outs = scores.as_slice_mut().unwrap_or_default().chunks_mut(DEPTH * axes.nrows());
        context.map(blocks(space.n_rows(), DEPTH).zip(outs), |scratch, (rows, out)| {
            let view =
                |values, width| ndarray::ArrayViewMut2::from_shape((rows.len(), width), values);
            let read = space.rows(rows.clone(), scratch)?;
            let mut read = view(read, space.n_columns()).expect("whole rows");
            read -= &self.center;
            add_product(view(out, axes.nrows()).expect("whole rows"), read.view(), axes.t())
        })?;
        Ok(scores)
    }
}

/// XXᵀ, on and below the diagonal.
pub(crate) fn row_products(rows: ArrayView2<f64>, context: &Context) -> Result<Array2<f64>> {
    let mut products = buffer::matrix(rows.nrows(), rows.nrows())?;
    for strip in rows.axis_chunks_iter(Axis(1), DEPTH) {
        context.check()?;
        add_row_products(products.view_mut(), strip)?;
    }
    Ok(products)
}

/// Writes each row less `shift` to its padded line of `staged`, and adds it to `sums`.
#[inline(always)]
fn shift_rows(rows: &[f64], shift: &[f64], staged: &mut [f64], sums: &mut [f64]) {
    let lines = staged.chunks_exact_mut(shift.len().next_multiple_of(LANES));
    for (row, line) in rows.chunks_exact(shift.len()).zip(lines) {
        for ((to, sum), (x, shift)) in line.iter_mut().zip(&mut *sums).zip(row.iter().zip(shift)) {
            *to = x - shift;
            *sum += *to;
        }
    }
}

fn add_block(products: &mut Array2<f64>, staged: &[f64], width: usize) -> Result<()> {
    let stride = products.ncols();
    if width < WIDE {
        add_column_products(products.as_slice_mut().unwrap_or_default(), staged, width, stride);
        return Ok(());
    }
    let rows = ArrayView2::from_shape((staged.len() / stride, stride), staged).expect("whole rows");
    add_row_products(products.view_mut(), rows.t())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::points::Points;
    use crate::kernels::geometry::Metric;

    #[test]
    fn products_are_those_of_the_centred_table() {
        for shape in [(3000, 5), (300, 70), (9, 300)] {
            let x = Array2::from_shape_fn(shape, |(i, j)| 1e3 + ((i * i + 7 * j) as f64).sin());
            let space = Space::of_coordinates(Points::new(&x), Metric::Euclidean);
            let found = Scatter::of(&space, true, &Context::new()).unwrap().products;
            let x = &x - &x.mean_axis(Axis(0)).unwrap();
            let expected = if shape.0 < shape.1 { x.dot(&x.t()) } else { x.t().dot(&x) };
            let mut lower = expected.indexed_iter().filter(|((i, j), _)| j <= i);
            assert!(lower.all(|(at, value)| (found[at] - value).abs() < 1e-8));
        }
    }
}
