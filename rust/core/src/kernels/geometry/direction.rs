//! Bringing a row to unit length, whatever its magnitude.

use super::reading::dot;
use super::scaling::reciprocal_power_of_two;

/// The map that made a row a direction, which can be repeated on any part of it.
#[derive(Clone, Copy)]
pub(super) struct Direction {
    prescale: f64,
    mean: f64,
    factor: f64,
}

impl Direction {
    /// Overwrites `row` with its direction, from its own mean if it is to be `centred`.
    #[inline(always)]
    pub fn take(row: &mut [f64], centred: bool) -> Self {
        let (mut prescale, mut mean, mut squares) = (1.0, 0.0, dot(row, row));
        if !(1e-200..1e200).contains(&squares) {
            prescale = reciprocal_power_of_two(row.iter().fold(0.0, |most, x| x.abs().max(most)));
            row.iter_mut().for_each(|x| *x *= prescale);
            squares = dot(row, row);
        }
        if centred {
            let ones = [1.0; 256];
            for part in row.chunks(ones.len()) {
                mean += dot(part, &ones[..part.len()]);
            }
            mean /= row.len() as f64;
            row.iter_mut().for_each(|x| *x -= mean);
            squares = dot(row, row);
        }
        let factor = 1.0 / squares.max(f64::MIN_POSITIVE).sqrt();
        row.iter_mut().for_each(|x| *x *= factor);
        Self { prescale, mean, factor }
    }

    #[inline(always)]
    pub fn apply(self, part: &mut [f64]) {
        part.iter_mut().for_each(|x| *x = (*x * self.prescale - self.mean) * self.factor);
    }
}
