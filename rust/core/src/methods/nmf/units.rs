//! Powers of two that keep very large or small input within range. Ordinary input has none.

use ndarray::ArrayView2;

use super::NmfLoss;
use crate::Result;
use crate::base::error::ensure_option;
use crate::kernels::panels::Frame;

/// The binary exponents by which working values exceed the user's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Units {
    pub cells: i32,
    pub components: i32,
}

/// The frame for non-negative values up to `largest`.
pub(super) fn frame_up_to(largest: f64, single: bool) -> Frame {
    Frame::scaling(largest, if single { -10..20 } else { -60..60 }, 0)
}

impl Units {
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
    name: &'static str,
    part: &str,
) -> Result<f64> {
    ensure_option!(
        factor.dim() == shape,
        name,
        "must hold {part} of shape {shape:?} for this table, not {:?}",
        factor.dim()
    );
    factor.indexed_iter().try_fold(0.0, |largest, ((row, column), &value)| {
        ensure_option!(
            value >= 0.0 && value.is_finite(),
            name,
            "has {value} at row {row}, column {column} of its {part}; entries must be finite and not negative"
        );
        Ok(value.max(largest))
    })
}
