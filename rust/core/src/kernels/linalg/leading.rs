//! Leading eigenpairs of a symmetric operator, by Chebyshev-filtered subspace iteration.
//!
//! It works on a block of vectors, so repeated eigenvalues are no trouble, and it can be cancelled.

use rand::RngExt;

use super::{Eigen, symmetric_eigen};
use crate::base::buffer;
use crate::base::random::{Random, seeded};
use crate::base::simd::vectorized;
use crate::kernels::panels::{Panel, cross_product, tall_product};
use crate::{Context, Result};

/// A symmetric matrix that is known by its products alone.
pub(crate) trait Operator {
    fn size(&self) -> usize;

    /// `out = self · block`. Both have `size` rows. Padding must stay zero.
    fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, context: &Context) -> Result<()>;
}

impl Operator for Panel<f64> {
    fn size(&self) -> usize {
        self.n_rows()
    }

    fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, context: &Context) -> Result<()> {
        tall_product(out, self.view(), block, context)
    }
}

/// How hard to try.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    /// Vectors beyond the wanted ones, which speed up the last of those.
    pub spare: usize,
    /// The residual to reach, relative to the largest eigenvalue.
    pub tol: f64,
    /// Products with the operator, after which the best so far is returned.
    pub max_products: usize,
}

/// The `count` largest eigenvalues, from the largest down, with orthonormal vectors in rows.
/// `count` is from 1 to the operator's size.
pub(crate) fn leading_eigenpairs(
    operator: &dyn Operator,
    count: usize,
    effort: Effort,
    random_state: u64,
    context: &Context,
) -> Result<Eigen> {
    let (size, mut random) = (operator.size(), seeded(random_state, 0x6569_6765));
    let width = size.min(count + effort.spare);
    let mut basis = Panel::from_fn(size, width, |_, _| random.random::<f64>() - 0.5)?;
    let (mut image, mut spare) = (Panel::zeros(size, width)?, Panel::zeros(size, width)?);
    let (mut products, mut lowest) = (0, 0.0f64);
    let stage = context.stage("finding eigenvectors", effort.max_products);
    loop {
        orthonormalize(&mut basis, &mut spare, &mut random, context)?;
        operator.apply(&mut image, &basis, context)?;
        products += 1;
        let projected = cross_product(&basis, &image, context)?.to_array()?;
        let ritz = symmetric_eigen(projected.view(), &<[f64]>::len, context)?;
        let rotation = Panel::from_view(ritz.vectors.t())?;
        for block in [&mut basis, &mut image] {
            tall_product(&mut spare, block.view(), &rotation, context)?;
            std::mem::swap(block, &mut spare);
        }
        let (values, least) = (&ritz.values[..count], ritz.values[width - 1]);
        let residual = largest_residual(&basis, &image, values);
        let top = values[0].max(-least);
        if residual <= effort.tol * top || products >= effort.max_products {
            let mut vectors = buffer::matrix(count, size)?;
            vectors.indexed_iter_mut().for_each(|((j, i), x)| *x = basis.row(i)[j]);
            return Ok(Eigen { values: values.to_vec(), vectors });
        }
        // Negative eigenvalues that the filter lets through show up here, and are damped from then on.
        lowest = lowest.min(1.2 * least);
        let top = top + residual;
        let cut = least.clamp(1e-6 * top, 0.999 * top);
        let (middle, radius) = ((cut + lowest) / 2.0, (cut - lowest) / 2.0);
        // A random block says too little of the spectrum to filter by.
        if products == 1 {
            std::mem::swap(&mut basis, &mut image);
            continue;
        }
        // More growth than e^14 would drown the last vectors in the first.
        let safe = (14.0 / ((top - middle) / radius).acosh()) as usize;
        let degree = safe.clamp(1, 30).min(effort.max_products - products);
        combine(&mut spare, [(1.0 / radius, &image), (-middle / radius, &basis)], 0.0, context)?;
        for _ in 1..degree {
            operator.apply(&mut image, &spare, context)?;
            combine(
                &mut basis,
                [(2.0 / radius, &image), (-2.0 * middle / radius, &spare)],
                -1.0,
                context,
            )?;
            std::mem::swap(&mut basis, &mut spare);
        }
        std::mem::swap(&mut basis, &mut spare);
        products += degree - 1;
        stage.advance(degree)?;
    }
}

/// `out = a·x + b·y + keep·out`.
fn combine(
    out: &mut Panel<f64>,
    [(a, x), (b, y)]: [(f64, &Panel<f64>); 2],
    keep: f64,
    context: &Context,
) -> Result<()> {
    const STEP: usize = 1 << 13;
    let parts =
        out.values_mut().chunks_mut(STEP).zip(x.values().chunks(STEP).zip(y.values().chunks(STEP)));
    context.for_work(x.values().len()).for_each(parts, |(out, (x, y))| {
        let (x, y) = (&x[..out.len()], &y[..out.len()]);
        vectorized!(_ => for (i, out) in out.iter_mut().enumerate() {
            *out = a * x[i] + b * y[i] + keep * *out;
        });
        Ok(())
    })
}

fn largest_residual(basis: &Panel<f64>, image: &Panel<f64>, values: &[f64]) -> f64 {
    let mut squares = vec![0.0; values.len()];
    for i in 0..basis.n_rows() {
        let pairs = basis.row(i).iter().zip(image.row(i));
        for ((sum, value), (x, y)) in squares.iter_mut().zip(values).zip(pairs) {
            *sum += (y - value * x).powi(2);
        }
    }
    squares.into_iter().fold(0.0, f64::max).sqrt()
}

/// Repeated Cholesky QR. A column that depends on those before it is drawn anew.
fn orthonormalize(
    block: &mut Panel<f64>,
    spare: &mut Panel<f64>,
    random: &mut Random,
    context: &Context,
) -> Result<()> {
    const MAX_ROUNDS: usize = 8;
    const LOST: f64 = 1e-14;
    const ACCURATE: f64 = 1e-2;
    let width = block.n_columns();
    for _ in 0..MAX_ROUNDS {
        let gram = cross_product(block, block, context)?;
        // Row j holds the mix of the old columns that makes the new column j.
        let mut mixes = Panel::<f64>::zeros(width, width)?;
        let (mut lost, mut least_kept) = (Vec::new(), 1.0f64);
        for j in 0..width {
            let (mut mix, mut left) = (vec![0.0; j + 1], gram.row(j)[j]);
            mix[j] = 1.0;
            for earlier in (0..j).map(|i| &mixes.row(i)[..=i]) {
                let overlap: f64 = earlier.iter().zip(gram.row(j)).map(|(a, b)| a * b).sum();
                mix.iter_mut().zip(earlier).for_each(|(x, a)| *x -= overlap * a);
                left -= overlap * overlap;
            }
            if left > LOST * gram.row(j)[j] && left.is_normal() {
                least_kept = least_kept.min(left / gram.row(j)[j]);
                mixes.row_mut(j).iter_mut().zip(mix).for_each(|(to, x)| *to = x / left.sqrt());
            } else {
                lost.push(j);
            }
            if j % 64 == 63 {
                context.check()?;
            }
        }
        tall_product(spare, block.view(), &mixes.transposed()?, context)?;
        std::mem::swap(block, spare);
        if lost.is_empty() && least_kept > ACCURATE {
            break;
        }
        for (i, &j) in (0..block.n_rows()).flat_map(|i| lost.iter().map(move |j| (i, j))) {
            block.row_mut(i)[j] = random.random::<f64>() - 0.5;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Diagonal(Vec<f64>);

    impl Operator for Diagonal {
        fn size(&self) -> usize {
            self.0.len()
        }

        fn apply(&self, out: &mut Panel<f64>, block: &Panel<f64>, _: &Context) -> Result<()> {
            *out =
                Panel::from_fn(self.size(), block.n_columns(), |i, j| self.0[i] * block.row(i)[j])?;
            Ok(())
        }
    }

    #[test]
    fn close_repeated_negative_and_zero_eigenvalues_are_all_found() {
        let spectra: [fn(f64) -> f64; 6] = [
            |i| 1.0 - i / 300.0,
            |i| if i < 3.0 { 1.0 } else { 0.9 - i / 400.0 },
            |i| 1.0 - i / 150.0,
            |i| if i < 2.0 { 5.0 } else { 0.0 },
            |i| 0.1f64.powf(i),
            |_| 0.0,
        ];
        let effort = Effort { spare: 10, tol: 1e-8, max_products: 3000 };
        for (spectrum, size) in spectra.into_iter().flat_map(|f| [(f, 300), (f, 5)]) {
            let operator = Diagonal((0..size).map(|i| spectrum(f64::from(i))).collect());
            let found = leading_eigenpairs(&operator, 5, effort, 0, &Context::new()).unwrap();
            let gram = found.vectors.dot(&found.vectors.t());
            for (i, j) in ndarray::indices((5, 5)) {
                assert!((found.values[i] - operator.0[i]).abs() < 1e-7, "{:?}", found.values);
                assert!((gram[(i, j)] - f64::from(i == j)).abs() < 1e-10);
            }
        }
    }
}
