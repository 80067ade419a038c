//! The rows of a sparse space, without their zeros.

use super::metric::Input;
use super::scaling::reciprocal_power_of_two;
use super::space::Space;

/// Coordinates in rising columns, each with its column.
pub(crate) type SparseRow = Vec<(u32, f64)>;

impl Space<'_> {
    /// Whether rows are quicker read by [`Self::read_entries`].
    pub fn is_sparse(&self) -> bool {
        let keeps_zeros = self.metric().input() != Input::Directions { centred: true };
        self.points().is_sparse() && self.dither.is_none() && keeps_zeros
    }

    /// A row's coordinates less those of a row of zeros, which leaves distances as they are.
    pub fn read_entries(&self, row: usize, out: &mut SparseRow) {
        self.points().read_entries(row, out);
        out.sort_unstable_by_key(|entry| entry.0);
        if self.metric().is_angular() {
            let largest = out.iter().fold(0.0, |most, entry| entry.1.abs().max(most));
            let factor = reciprocal_power_of_two(largest);
            let length = out.iter().map(|entry| (entry.1 * factor).powi(2)).sum::<f64>().sqrt();
            return out.iter_mut().for_each(|entry| entry.1 = entry.1 * factor / length);
        }
        for (column, value) in out {
            let mut pair = [*value, 0.0];
            self.scaling().transform_column(*column as usize, &mut pair);
            *value = pair[0] - pair[1];
        }
    }
}
