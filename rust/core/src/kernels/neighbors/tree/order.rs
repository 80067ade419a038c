//! The order of rows in which every aligned run of 32, 64, 128… is a compact cell.

use crate::base::buffer;
use crate::kernels::neighbors::leaf::LEAF;
use crate::{Context, Result};

/// Rows that choose the column to split.
const SAMPLE: usize = 16;
/// Smaller cells stay on one thread.
const SHARED_ROWS: usize = 4096;

/// `values` is row-major.
pub(in crate::kernels::neighbors) fn kd_order(
    values: &[f64],
    width: usize,
    context: &Context,
) -> Result<Vec<u32>> {
    // An entry is a sort key above a row, so equal values stay in the order of their rows.
    let mut entries = buffer::collect(0..(values.len() / width) as u64)?;
    split(&mut entries, values, width, context)?;
    buffer::collect(entries.into_iter().map(|entry| entry as u32))
}

fn split(entries: &mut [u64], values: &[f64], width: usize, context: &Context) -> Result<()> {
    if entries.len() <= LEAF {
        return Ok(());
    }
    let (column, center, spread) = widest_column(entries, values, width);
    let factor = 1.0 / spread.max(1e-300);
    for entry in entries.iter_mut() {
        let row = *entry as u32;
        let bits = (((values[row as usize * width + column] - center) * factor) as f32).to_bits();
        let key = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        *entry = u64::from(key) << 32 | u64::from(row);
    }
    let (shared, middle) = (entries.len() > SHARED_ROWS, entries.len().next_power_of_two() / 2);
    entries.select_nth_unstable(middle);
    let (low, high) = entries.split_at_mut(middle);
    if shared {
        context.check()?;
        context
            .join(|| split(low, values, width, context), || split(high, values, width, context))?;
        return Ok(());
    }
    split(low, values, width, context)?;
    split(high, values, width, context)
}

/// The column with the largest mean absolute deviation, with its mean and that deviation.
fn widest_column(entries: &[u64], values: &[f64], width: usize) -> (usize, f64, f64) {
    let starts: [usize; SAMPLE] =
        std::array::from_fn(|i| entries[i * entries.len() / SAMPLE] as u32 as usize * width);
    let mut widest = (0, 0.0, -1.0);
    for column in 0..width {
        let sample = starts.map(|start| values[start + column]);
        let mean = sample.iter().sum::<f64>() / SAMPLE as f64;
        let spread = sample.iter().map(|x| (x - mean).abs()).sum::<f64>();
        if spread > widest.2 {
            widest = (column, mean, spread);
        }
    }
    widest
}
