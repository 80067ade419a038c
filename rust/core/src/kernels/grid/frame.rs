//! The box that a grid covers, and where values lie in it.

use crate::base::simd::vectorized;
use crate::data::chunks::wire;

/// The greatest position, so that the maximum goes in the last cell.
const LAST_POSITION: f64 = 1.0 - f64::EPSILON;

/// Maps each column to [0, 1). A position's cell at scale ℓ is floor(position · ℓ).
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    pub axes: Vec<Axis>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis {
    /// A power of two that keeps the range and its inverse finite.
    prescale: f64,
    origin: f64,
    gain: f64,
    /// Lifts a value that round-off left just under a cell's edge into the upper cell.
    pub allowance: f64,
}

wire!(Axis { prescale, origin, gain, allowance });

impl Axis {
    /// Maps `low` to 0 and `high` to 1. A range of zero maps everything to 0.
    pub fn new(low: f64, high: f64) -> Self {
        let prescale = if high - low < 1e-290 && high > low { 2f64.powi(200) } else { 0.5 };
        let range = high * prescale - low * prescale;
        Self {
            prescale,
            origin: low * prescale,
            gain: if range > 0.0 { range.recip() } else { 0.0 },
            allowance: 0.0,
        }
    }

    /// The share of the range that lies below `value`: outside [0, 1] for a value outside it.
    #[inline(always)]
    pub fn share(&self, value: f64) -> f64 {
        (value * self.prescale - self.origin) * self.gain
    }

    #[inline(always)]
    pub fn position(&self, value: f64) -> f64 {
        let position = self.share(value) + self.allowance;
        if position < LAST_POSITION { position } else { LAST_POSITION }
    }

    /// Turns values inside the range into positions.
    pub fn place(&self, values: &mut [f64]) {
        let axis = *self;
        vectorized!(_ => for value in values {
            *value = axis.position(*value);
        });
    }
}

impl Frame {
    /// `epsilon` is the values' relative rounding error, and `finest` the largest scale to be counted.
    pub fn new(low: &[f64], high: &[f64], epsilon: f64, finest: u64) -> Self {
        let cell = (finest as f64).recip();
        let axes = low.iter().zip(high).map(|(&low, &high)| {
            let axis = Axis::new(low, high);
            let round_off = 2.0 * epsilon * (low.abs().max(high.abs()) * axis.prescale * axis.gain);
            Axis { allowance: (round_off + 1e-9 * cell).min(cell / 128.0), ..axis }
        });
        Self { axes: axes.collect() }
    }

    /// Whether a row lies inside, give or take round-off.
    pub fn covers(&self, row: &[f64]) -> bool {
        let inside = |(axis, &value): (&Axis, _)| {
            (-axis.allowance..=1.0 + axis.allowance).contains(&axis.share(value))
        };
        self.axes.iter().zip(row).all(inside)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_on_an_edge_is_in_the_upper_cell_at_any_magnitude() {
        for unit in [1.0, 0.1, 1.0 / 2.54, 1e-320, 3e307] {
            let frame = Frame::new(&[-5.0 * unit], &[5.0 * unit], f64::EPSILON, 10);
            let cells =
                (-5..=5).map(|i| (frame.axes[0].position(f64::from(i) * unit) * 10.0) as u8);
            assert!(cells.eq([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9]), "unit {unit}");
        }
    }
}
