//! The inner products of patches: small sets of nearby rows.

use ndarray::{ArrayView2, ShapeBuilder};

use super::metric::Norm;
use super::space::Space;
use super::sums::KnownSums;
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::linalg::{Eight, LANES, add_column_products, sum_of, write_columns};
use crate::{Context, Result};

/// The terms of an inner product that are taken at a time, to stay in the cache.
const DEPTH: usize = 128;
/// A patch with more values than this takes long enough to check for cancellation within it.
const LARGE_PATCH: usize = 1 << 15;

/// Room to work on one patch after another.
pub(crate) struct Patch<'s> {
    space: &'s Space<'s>,
    /// The squared distances, if they are known.
    squares: Option<KnownSums<'s>>,
    /// Wider rows are folded to this many columns with random signs, which keeps inner products well.
    width: usize,
    /// A row as it is read, the origin, and then [`LANES`] rows less the origin.
    rows: Vec<f64>,
    staged: Vec<Eight>,
    /// Products on and below the diagonal, with `stride` values in a row.
    products: Vec<Eight>,
    stride: usize,
    /// The length that the products take for 1.
    unit: f64,
}

impl<'s> Patch<'s> {
    pub fn new(space: &'s Space, most_columns: usize) -> Result<Self> {
        let width = space.n_columns().min(most_columns);
        let rows = buffer::zeros(2 * space.n_columns() + LANES * width)?;
        let is_euclidean = space.metric().norm() == Norm::Squares;
        let squares = space.known_sums().filter(|_| is_euclidean);
        Ok(Self {
            space,
            squares,
            width,
            rows,
            staged: Vec::new(),
            products: Vec::new(),
            stride: 0,
            unit: 1.0,
        })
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
        if space.metric().is_matrix() {
            let points = space.points();
            let unit = rows
                .iter()
                .fold(f64::MIN_POSITIVE, |most, &row| most.max(points.value(origin, row)));
            self.unit = unit;
            let square = |a: usize, b: usize| (points.value(a, b) / unit).min(1e100).powi(2);
            return from_squares(square, origin, rows, stride, products);
        }
        if let Some(squares) = &self.squares {
            let places = buffer::collect(rows.iter().map(|&row| squares.place(row)))?;
            return from_squares(
                |a, b| squares.at(a, b),
                squares.place(origin),
                &places,
                stride,
                products,
            );
        }
        let staged: &mut [f64] =
            bytemuck::cast_slice_mut(buffer::scratch(&mut self.staged, width * stride / LANES)?);
        let (room, rest) = self.rows.split_at_mut(space.n_columns());
        let (start, group) = rest.split_at_mut(space.n_columns());
        let (start, is_large) = (space.row(origin, start), rows.len() * room.len() > LARGE_PATCH);
        for (first, rows) in (0..).step_by(LANES).zip(rows.chunks(LANES)) {
            if is_large {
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
            if is_large {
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
        let is_large = rows.len() * room.len() > LARGE_PATCH;
        for rows in rows.chunks(DEPTH) {
            if is_large {
                context.check()?;
            }
            let mut upcoming = rows.iter().skip(2);
            vectorized!(_ => for (&row, out) in rows.iter().zip(staged.chunks_exact_mut(stride)) {
                upcoming.next().inspect(|&&row| space.prefetch_row(row));
                subtract(space.row(row, room), start, &mut out[..width]);
                out[width] = 1.0;
            });
            let products = bytemuck::cast_slice_mut(&mut self.products);
            add_column_products(products, &staged[..rows.len() * stride], width + 1, stride);
        }
        Ok(())
    }

    /// The size of the matrix that has the spectrum of so many rows.
    pub(super) fn side(&self, n_rows: usize) -> usize {
        if self.space.metric().is_matrix() { n_rows } else { n_rows.min(self.width) }
    }

    /// That matrix, on and below its diagonal; its trace, which is 0 if the rows coincide; and the log
    /// of the rows' variance.
    pub(super) fn centred(
        &mut self,
        rows: &[usize],
        context: &Context,
    ) -> Result<(ArrayView2<'_, f64>, f64, f64)> {
        const LEAST_TRACE: f64 = 1e-290;
        let (side, share) = (self.side(rows.len()), 1.0 / rows.len() as f64);
        let mut sums = buffer::zeros::<f64>(side)?;
        if side < rows.len() {
            self.multiply_columns(rows, context)?;
            sums.copy_from_slice(&self.line(side)[..side]);
        } else {
            self.multiply_rows(rows[0], rows, context)?;
            vectorized!(_ => for i in 0..side {
                sums[..i].iter_mut().zip(self.line(i)).for_each(|(sum, x)| *sum += x);
                sums[i] = sum_of(self.line(i), |x| x);
            });
        }
        let products: &mut [f64] = bytemuck::cast_slice_mut(&mut self.products);
        let (mean, stride, mut trace) = (sums.iter().sum::<f64>() * share, self.stride, 0.0);
        vectorized!(_ => for (i, (line, own)) in products.chunks_mut(stride).zip(&sums).enumerate() {
            // What the mean adds to a product of two columns, or of two rows, is linear in the other's sum.
            let (slope, level) = if side < rows.len() { (*own, 0.0) } else { (1.0, own - mean) };
            line[..=i].iter_mut().zip(&sums).for_each(|(x, sum)| *x -= (slope * sum + level) * share);
            trace += line[i];
        });
        let matrix = ArrayView2::from_shape((side, side).strides((stride, 1)), &*products);
        let log_variance = libm::log(trace.max(LEAST_TRACE) * share) + 2.0 * libm::log(self.unit);
        Ok((
            matrix.expect("whole rows"),
            if trace > LEAST_TRACE { trace } else { 0.0 },
            log_variance,
        ))
    }
}

/// Inner products by the law of cosines.
fn from_squares<R: Copy>(
    square: impl Fn(R, R) -> f64,
    origin: R,
    rows: &[R],
    stride: usize,
    products: &mut [f64],
) -> Result<()> {
    let lengths = buffer::collect(rows.iter().map(|&row| square(origin, row)))?;
    for (i, line) in products.chunks_mut(stride).take(rows.len()).enumerate() {
        for (to, (&other, length)) in line[..=i].iter_mut().zip(rows.iter().zip(&lengths)) {
            *to = (lengths[i] + length - square(rows[i], other)) / 2.0;
        }
    }
    Ok(())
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
