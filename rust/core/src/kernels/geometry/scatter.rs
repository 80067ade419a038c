//! The products of a whole table with itself, on its smaller side.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use super::space::Space;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::linalg::{Eight, LANES, add_product, add_row_products};
use crate::{Context, Result};

/// Terms of each product that are taken at a time.
const DEPTH: usize = 256;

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

    /// Rows are taken from the mean of the first few, so that little cancels afterwards.
    fn of_columns(space: &Space, centred: bool, context: &Context) -> Result<Self> {
        let (width, mut first) = (space.n_columns(), Vec::new());
        let mut shift = buffer::zeros::<f64>(width)?;
        let count = space.n_rows().min(LANES);
        for row in space.rows(0..count, &mut first)?.chunks(width).filter(|_| centred) {
            shift.iter_mut().zip(row).for_each(|(mean, x)| *mean += x / count as f64);
        }
        let sums = ColumnSums::of(space, &shift, f64::INFINITY, context)?;
        Ok(match centred {
            true => sums.centred(&shift),
            false => Self { products: sums.products, center: shift.into() },
        })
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

/// The count, sums and products of columns, from one pass.
pub(crate) struct ColumnSums {
    pub count: f64,
    sums: Array1<f64>,
    products: Array2<f64>,
}

impl ColumnSums {
    /// Of the rows less `shift`, leaving out those whose own squared length is beyond `reach`.
    pub fn of(space: &Space, shift: &[f64], reach: f64, context: &Context) -> Result<Self> {
        const PARTS: usize = 8;
        let (n_rows, width) = (space.n_rows(), space.n_columns());
        // An odd number of cache lines, so that a row spreads over the cache's sets.
        let step = ((512 / width).clamp(32, 128) | 1) * LANES;
        let stage = context.stage("finding principal axes", n_rows);
        let parts = blocks(n_rows, n_rows.div_ceil(PARTS).max(4 * step).max(4 * width));
        let parts = context.for_work(n_rows.saturating_mul(width)).map(parts, |staged, part| {
            let mut products = buffer::matrix::<f64>(width + 1, width + 1)?;
            let staged = buffer::scratch::<Eight>(staged, (width + 1) * step / LANES)?;
            let staged: &mut [f64] = bytemuck::cast_slice_mut(staged);
            for rows in blocks(part.len(), step) {
                space.read_columns(part.start + rows.start..part.start + rows.end, step, staged)?;
                vectorized!(_ => keep_near(staged, step, shift, reach));
                let columns =
                    ArrayView2::from_shape((width + 1, step), &*staged).expect("whole columns");
                add_row_products(products.view_mut(), columns.slice(s![.., ..rows.len()]))?;
                stage.advance(rows.len())?;
            }
            Ok(products)
        })?;
        let all = parts.into_iter().reduce(|total, part| total + part).unwrap_or_default();
        let (count, sums) = (all[(width, width)], all.slice(s![width, ..width]).to_owned());
        Ok(Self { count, sums, products: all.slice_move(s![..width, ..width]) })
    }

    /// The scatter around the mean, given the `shift` that they were taken with.
    pub fn centred(self, shift: &[f64]) -> Scatter {
        let (mut products, mean) = (self.products, &self.sums / self.count);
        for (mut line, sum) in products.rows_mut().into_iter().zip(&self.sums) {
            line.scaled_add(-sum, &mean);
        }
        Scatter { products, center: mean + ArrayView1::from(shift) }
    }
}

/// Shifts columns of `step` values, and sets rows beyond `reach` to zero. A further column gets 1 for
/// each other row, so that its products are the sums and the count.
#[inline(always)]
fn keep_near(staged: &mut [f64], step: usize, shift: &[f64], reach: f64) {
    let (columns, kept) = staged.split_at_mut(shift.len() * step);
    kept.fill(0.0);
    for column in columns.chunks_exact(step) {
        for (square, x) in kept.iter_mut().zip(column) {
            *square += x * x;
        }
    }
    for square in &mut *kept {
        *square = if *square <= reach { 1.0 } else { 0.0 };
    }
    for (column, &shift) in columns.chunks_exact_mut(step).zip(shift) {
        for (x, kept) in column.iter_mut().zip(&*kept) {
            *x = (*x - shift) * kept;
        }
    }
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
