//! Powers of two that keep very large or small input within range. Ordinary input has none.

use ndarray::ArrayView2;

use super::NmfLoss;
use super::source::Source;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::parallel::BLOCK_VALUES;
use crate::base::simd::vectorized;
use crate::kernels::panels::Frame;
use crate::{Context, Float, FloatMatrix, Result};

/// The binary exponents by which working values exceed the user's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Units {
    pub cells: i32,
    pub components: i32,
}

/// The frame for non-negative values up to `largest`. A `narrow` range suits `f32` and factors.
pub(super) fn frame_up_to(largest: f64, narrow: bool) -> Frame {
    Frame::scaling(largest, if narrow { -10..20 } else { -20..60 }, 0)
}

impl Units {
    /// Both factors take half of the cells' exponent.
    pub(super) fn even(cells: i32) -> Self {
        Self { cells, components: cells / 2 }
    }

    /// Checks components that the user gave, and finds units that suit them and the matrix.
    pub(super) fn for_components<F>(
        source: &Source<F>,
        components: ArrayView2<f64>,
        rank: usize,
        name: &'static str,
        context: &Context,
    ) -> Result<Self> {
        let largest =
            check_factor(components, (rank, source.totals.shape.1), (name, "components"), context)?;
        Ok(Self { cells: source.exponent, components: frame_up_to(largest, true).exponent })
    }

    pub fn weights(&self) -> i32 {
        self.cells - self.components
    }

    pub fn loss(&self, loss: NmfLoss) -> i32 {
        if loss == NmfLoss::Frobenius { 2 * self.cells } else { self.cells }
    }
}

/// Checks a factor that the user gave as the option `name`, and returns its largest entry.
pub(super) fn check_factor(
    factor: ArrayView2<f64>,
    shape: (usize, usize),
    (name, part): (&'static str, &str),
    context: &Context,
) -> Result<f64> {
    ensure_option!(
        factor.dim() == shape,
        name,
        "must hold {part} of shape {shape:?} for this table, not {:?}",
        factor.dim()
    );
    factor.indexed_iter().try_fold(0.0, |largest, ((row, column), &value)| {
        if (row * shape.1 + column).is_multiple_of(BLOCK_VALUES) {
            context.check()?;
        }
        ensure_option!(
            value >= 0.0 && value.is_finite(),
            name,
            "has {value} at row {row}, column {column} of its {part}; entries must be finite and not negative"
        );
        Ok(value.max(largest))
    })
}

#[inline(always)]
pub(super) fn above(value: f64, floor: f64) -> f64 {
    if value <= floor { 0.0 } else { value }
}

/// A factor in the user's units, with zeros for entries at the floor.
pub(super) fn finished<F: Float>(
    mut factor: Vec<F>,
    columns: usize,
    exponent: i32,
    floor: f64,
    context: &Context,
) -> Result<FloatMatrix> {
    for block in factor.chunks_mut(BLOCK_VALUES) {
        context.check()?;
        vectorized!(_ => block.iter_mut().for_each(|x| *x = F::of(above(x.wide(), floor))));
        if exponent != 0 {
            block.iter_mut().for_each(|x| *x = F::of(libm::scalbn(x.wide(), -exponent)));
        }
        ensure_input!(
            vectorized!(_ => block.iter().fold(true, |all, x| all & x.is_finite())),
            "a factor is too large for its number type; bring the table and the components to like sizes"
        );
    }
    Ok(FloatMatrix::new(factor, columns))
}
