//! The rows that columns are judged on.

use rand::seq::SliceRandom;

use crate::base::buffer;
use crate::base::random::seeded;
use crate::data::points::Points;
use crate::kernels::rows::{Copies, Sample, row_hashes};
use crate::{Context, Result};

/// The most rows on which columns are judged against a target.
pub(in crate::methods::features) const MOST_ROWS: usize = 50_000;

pub(super) struct Drawn {
    /// In random order, so that every start is a sample too.
    pub rows: Vec<usize>,
    /// Whether they stand for every row of the table.
    pub is_whole: bool,
    /// The number of repeated rows that were left out.
    pub repeats: usize,
}

/// About `size` rows, without the repeats that would pass for structure.
pub(super) fn draw(
    points: &Points,
    target: Option<&[f64]>,
    size: usize,
    random_state: u64,
    context: &Context,
) -> Result<Drawn> {
    let sample = Sample::draw_with(points, target, size, random_state, context)?;
    let (rows, covered) = (sample.rows()?, sample.rows_covered());
    let (is_whole, repeats) = (covered == points.population(), covered - rows.len());
    if repeats == 0 || !repeats_are_natural(&points.select_rows(rows.clone()), covered, context)? {
        return Ok(Drawn { rows, is_whole, repeats });
    }
    let share = (size as f64 / covered as f64).min(1.0);
    let copies = sample.picks.iter().flat_map(|pick| {
        std::iter::repeat_n(pick.row as usize, (f64::from(pick.copies) * share).ceil() as usize)
    });
    let mut rows = buffer::collect(copies)?;
    rows.shuffle(&mut seeded(random_state, 0));
    Ok(Drawn { rows, is_whole: is_whole && covered <= size, repeats: 0 })
}

/// Whether columns with so many `values` each are so coarse that different cases often coincide.
pub(super) fn can_coincide(
    values: impl Iterator<Item = Result<usize>>,
    n_rows: usize,
) -> Result<bool> {
    let mut combinations = 1usize;
    for count in values {
        combinations = combinations.saturating_mul(count?);
        if combinations > 100 * n_rows {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether repeats are different cases, so that their number is evidence. Elsewhere a repeat is the
/// same case again.
fn repeats_are_natural(distinct: &Points, covered: usize, context: &Context) -> Result<bool> {
    let count = |points: &Points| {
        Ok(Copies::find(points, &row_hashes(points, context)?, context)?.distinct()?.len())
    };
    let values = (0..distinct.n_columns()).map(|j| count(&distinct.select_columns(vec![j])));
    // Rows that are equal but for the target are different cases too.
    Ok(can_coincide(values, covered)? || 4 * distinct.n_rows() > 5 * count(distinct)?)
}
