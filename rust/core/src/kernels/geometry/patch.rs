//! The inner products and the principal variances of patches: small sets of nearby rows.

use ndarray::Array2;

use super::space::{Metric, Space};
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::linalg::{
    Eight, LANES, add_column_products, batch_eigenvalues, triangle, write_columns,
};
use crate::{Context, Result};

/// The terms of an inner product that are taken at a time, to stay in the cache.
const DEPTH: usize = 128;

/// Room to work on one patch after another.
pub(crate) struct Patch<'s> {
    space: &'s Space<'s>,
    /// Wider rows are folded to this many columns with random signs, which keeps inner products well.
    width: usize,
    /// A row as it is read, the origin, and then [`LANES`] rows less the origin.
    rows: Vec<f64>,
    staged: Vec<Eight>,
    /// Products on and below the diagonal, with `stride` values in a row.
    products: Vec<Eight>,
    stride: usize,
}

impl<'s> Patch<'s> {
    pub fn new(space: &'s Space, most_columns: usize) -> Result<Self> {
        let width = space.n_columns().min(most_columns);
        let rows = buffer::zeros(2 * space.n_columns() + LANES * width)?;
        Ok(Self { space, width, rows, staged: Vec::new(), products: Vec::new(), stride: 0 })
    }

    /// Row `i` of the last products, up to the diagonal.
    #[inline(always)]
    pub fn line(&self, i: usize) -> &[f64] {
        &bytemuck::cast_slice(&self.products)[i * self.stride..][..=i]
    }

    fn clear(&mut self, count: usize) -> Result<()> {
        // An odd number of cache lines spreads a column over all of the cache's sets.
        self.stride = (count.div_ceil(LANES) | usize::from(count > 3 * LANES)) * LANES;
        let len = count.div_ceil(LANES) * self.stride;
        buffer::scratch(&mut self.products, len)?.fill(Eight([0.0; LANES]));
        Ok(())
    }

    /// Takes the inner products of `rows` as seen from the row `origin`.
    pub fn multiply_rows(
        &mut self,
        origin: usize,
        rows: &[usize],
        context: &Context,
    ) -> Result<()> {
        self.clear(rows.len())?;
        let (space, width, stride) = (self.space, self.width, self.stride);
        let products: &mut [f64] = bytemuck::cast_slice_mut(&mut self.products);
        if space.metric() == Metric::Precomputed {
            let points = space.points();
            let unit = rows
                .iter()
                .fold(f64::MIN_POSITIVE, |most, &row| most.max(points.value(origin, row)));
            let square = |a: usize, b: usize| (points.value(a, b) / unit).min(1e100).powi(2);
            let lengths = buffer::collect(rows.iter().map(|&row| square(origin, row)))?;
            for (i, j) in (0..rows.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                products[i * stride + j] =
                    (lengths[i] + lengths[j] - square(rows[i], rows[j])) / 2.0;
            }
            return Ok(());
        }
        let staged: &mut [f64] =
            bytemuck::cast_slice_mut(buffer::scratch(&mut self.staged, width * stride / LANES)?);
        let (room, rest) = self.rows.split_at_mut(space.n_columns());
        let (start, group) = rest.split_at_mut(space.n_columns());
        let start = space.row(origin, start);
        for (first, rows) in (0..).step_by(LANES).zip(rows.chunks(LANES)) {
            if room.len() > width {
                context.check()?;
            }
            vectorized!(simd => {
                for (&row, out) in rows.iter().zip(group.chunks_exact_mut(width)) {
                    subtract(space.row(row, room), start, out);
                }
                let each = std::array::from_fn(|i| &group[i * width..][..width]);
                write_columns(simd, each, stride, &mut staged[first..]);
            });
        }
        for columns in staged.chunks(DEPTH * stride) {
            if rows.len() > DEPTH {
                context.check()?;
            }
            add_column_products(products, columns, rows.len(), stride);
        }
        Ok(())
    }

    /// Takes the products of the columns, as seen from the first row, and of a last column of ones.
    fn multiply_columns(&mut self, rows: &[usize], context: &Context) -> Result<()> {
        self.clear(self.width + 1)?;
        let (space, width, stride) = (self.space, self.width, self.stride);
        let staged: &mut [f64] =
            bytemuck::cast_slice_mut(buffer::scratch(&mut self.staged, DEPTH * stride / LANES)?);
        let (room, rest) = self.rows.split_at_mut(space.n_columns());
        let start = space.row(rows[0], &mut rest[..space.n_columns()]);
        for rows in rows.chunks(DEPTH) {
            context.check()?;
            vectorized!(_ => for (&row, out) in rows.iter().zip(staged.chunks_exact_mut(stride)) {
                subtract(space.row(row, room), start, &mut out[..width]);
                out[width] = 1.0;
            });
            let products = bytemuck::cast_slice_mut(&mut self.products);
            add_column_products(products, &staged[..rows.len() * stride], width + 1, stride);
        }
        Ok(())
    }

    /// The size of the matrix that has the spectrum of so many rows.
    fn side(&self, n_rows: usize) -> usize {
        if self.space.metric() == Metric::Precomputed { n_rows } else { n_rows.min(self.width) }
    }

    /// Writes that matrix to a lane of `lower`, with a trace of 1, or as zeros if the rows coincide.
    fn centred(
        &mut self,
        rows: &[usize],
        lane: usize,
        lower: &mut [Eight],
        context: &Context,
    ) -> Result<()> {
        let (side, share) = (self.side(rows.len()), 1.0 / rows.len() as f64);
        if side < rows.len() {
            self.multiply_columns(rows, context)?;
            let sums = self.line(side);
            self.write(side, lane, lower, |i, j| sums[i] * sums[j] * share);
            return Ok(());
        }
        self.multiply_rows(rows[0], rows, context)?;
        let mut sums = buffer::zeros::<f64>(side)?;
        for i in 0..side {
            sums[..i].iter_mut().zip(self.line(i)).for_each(|(sum, x)| *sum += x);
            sums[i] = self.line(i).iter().sum();
        }
        let mean = sums.iter().sum::<f64>() * share;
        self.write(side, lane, lower, |i, j| (sums[i] + sums[j] - mean) * share);
        Ok(())
    }

    fn write(
        &self,
        side: usize,
        lane: usize,
        lower: &mut [Eight],
        of_mean: impl Fn(usize, usize) -> f64,
    ) {
        let trace: f64 = (0..side).map(|i| self.line(i)[i] - of_mean(i, i)).sum();
        let factor = if trace > 1e-290 { 1.0 / trace } else { 0.0 };
        for i in 0..side {
            for (j, (to, x)) in lower[triangle(i)..].iter_mut().zip(self.line(i)).enumerate() {
                to.0[lane] = (x - of_mean(i, j)) * factor;
            }
        }
    }
}

/// Writes `row - start`, folded if `out` is shorter.
#[inline(always)]
fn subtract(row: &[f64], start: &[f64], out: &mut [f64]) {
    if row.len() == out.len() {
        for ((to, x), start) in out.iter_mut().zip(row).zip(start) {
            *to = x - start;
        }
        return;
    }
    out.fill(0.0);
    let firsts = (0u64..).step_by(out.len());
    for (first, (row, start)) in firsts.zip(row.chunks(out.len()).zip(start.chunks(out.len()))) {
        for (j, (to, (x, start))) in out.iter_mut().zip(row.iter().zip(start)).enumerate() {
            *to += f64::from_bits((x - start).to_bits() ^ mix(first + j as u64) << 63);
        }
    }
}

/// For each patch, the shares of its variance along its principal axes, from the largest down.
/// `rows_of` lists the `size` rows of a patch. Rows are folded if they have over `most_columns`.
pub(crate) fn patch_spectra(
    space: &Space,
    (n_patches, size): (usize, usize),
    rows_of: &(dyn Fn(usize, &mut [usize]) + Sync),
    most_columns: usize,
    context: &Context,
) -> Result<Array2<f64>> {
    let new_state = || Ok((Patch::new(space, most_columns)?, buffer::zeros(size)?, Vec::new()));
    let side = Patch::new(space, most_columns)?.side(size);
    let mut spectra = buffer::matrix(n_patches, side)?;
    let stage = context.stage("finding principal axes", n_patches);
    let batches = spectra.as_slice_mut().unwrap_or_default().chunks_mut(LANES * side).enumerate();
    let work = n_patches.saturating_mul(size).saturating_mul(space.n_columns());
    context.for_work(work).fold(batches, new_state, |(patch, rows, lower), (batch, out)| {
        let (lower, count) = (buffer::scratch(lower, triangle(side))?, out.len() / side);
        if count < LANES {
            lower.fill(Eight([0.0; LANES]));
        }
        for lane in 0..count {
            rows_of(batch * LANES + lane, rows);
            patch.centred(rows, lane, lower, context)?;
        }
        let values = batch_eigenvalues(lower, side, context)?;
        for (lane, spectrum) in out.chunks_mut(side).enumerate() {
            spectrum.iter_mut().zip(&values).for_each(|(to, value)| *to = value.0[lane].max(0.0));
        }
        stage.advance(count)
    })?;
    Ok(spectra)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::base::points::Points;

    #[test]
    fn coordinates_and_distances_give_the_variances_of_a_cross() {
        let x = array![[2.0, 0.0, 7.0], [-2.0, 0.0, 7.0], [0.0, 1.0, 7.0], [0.0, -1.0, 7.0f64]];
        let wide = Array2::from_shape_fn((4, 27), |(i, j)| x[(i, j % 3)]);
        let apart = |(i, j)| (&x.row(i) - &x.row(j)).pow2().sum().sqrt();
        let distances = Array2::from_shape_fn((4, 4), apart);
        let euclidean = Metric::Euclidean;
        for (table, metric) in
            [(&x, euclidean), (&wide, euclidean), (&distances, Metric::Precomputed)]
        {
            let space = Space::of_coordinates(Points::new(table), metric);
            let all = |_, rows: &mut [usize]| rows.copy_from_slice(&[0, 1, 2, 3]);
            let spectra = patch_spectra(&space, (9, 4), &all, 99, &Context::new()).unwrap();
            let shares = spectra.row(8).mapv(|share| (share * 1e9).round()).to_vec();
            assert_eq!(shares[..3], [8e8, 2e8, 0.0]);
        }
    }
}
