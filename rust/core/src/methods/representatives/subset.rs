//! Exactly so many rows, each standing for those nearest to it.

use super::input::Input;
use super::model::per_table_row;
use crate::base::buffer;
use crate::base::note::counted;
use crate::data::points::Points;
use crate::kernels::medoids::{Closest, closest};
use crate::kernels::neighbors::nearest_to;
use crate::{Context, Note, NoteCode, Result};

/// Up to this many rows are few enough to measure every row against each.
const MOST_FEW: usize = 128;
/// Cells are formed from a sample with this many rows for each.
pub(super) const SAMPLED_PER_CELL: usize = 100;

pub(super) fn sample_for_cells(size: usize) -> usize {
    size.saturating_mul(SAMPLED_PER_CELL).max(1 << 14)
}

/// Positions count among the input's rows.
pub(super) struct Subset {
    /// In ascending order.
    pub rows: Vec<usize>,
    pub weights: Vec<usize>,
    /// For each row of the input, the one that stands for it, and the distance to that.
    stand_ins: Vec<usize>,
    pub gaps: Vec<f64>,
}

impl Subset {
    /// `choose` gives `size` distinct rows. It is called only if the table has more.
    pub fn new(
        input: &Input,
        size: usize,
        choose: impl FnOnce() -> Result<Vec<usize>>,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let (first, n_distinct) = (&input.first, input.distinct.len());
        let (mut rows, mut stand_ins, gaps);
        if size >= n_distinct {
            let repeats = (0..first.len()).filter(|&row| first[row] as usize != row);
            let distinct = input.distinct.iter().copied();
            rows = buffer::collect(distinct.chain(repeats.take(size - n_distinct)))?;
            stand_ins = buffer::collect(first.iter().map(|&row| row as usize))?;
            gaps = buffer::zeros(first.len())?;
            notes.extend((size > n_distinct).then(|| repeats_note(n_distinct, size)));
        } else {
            rows = choose()?;
            Closest { places: stand_ins, gaps } = nearest_of(input, &rows, context)?;
            stand_ins.iter_mut().for_each(|place| *place = rows[*place]);
        }
        // Different rows can be at no distance, as multiples are under the cosine metric.
        rows.iter().for_each(|&row| stand_ins[row] = row);
        rows.sort_unstable();
        let mut counts = buffer::zeros::<u32>(first.len())?;
        stand_ins.iter().for_each(|&row| counts[row] += 1);
        let weights = buffer::collect(rows.iter().map(|&row| counts[row] as usize))?;
        Ok(Self { rows, weights, stand_ins, gaps })
    }

    /// By positions in the caller's table.
    pub fn stand_ins(&self, points: &Points) -> Result<Vec<i64>> {
        per_table_row(points, -1, |row| points.original_row(self.stand_ins[row]) as i64)
    }
}

fn nearest_of(input: &Input, rows: &[usize], context: &Context) -> Result<Closest> {
    let chosen = input.space.select_rows(buffer::collect(rows.iter().copied())?);
    if rows.len() <= MOST_FEW {
        return closest(chosen.to_array(context)?.view(), &input.space, false, context);
    }
    let nearest = nearest_to(&chosen, &input.space, 1, context)?;
    let places = nearest.indices.into_raw_vec_and_offset().0;
    Ok(Closest { places, gaps: nearest.distances.into_raw_vec_and_offset().0 })
}

fn repeats_note(n_distinct: usize, size: usize) -> Note {
    let message = format!(
        "The table has only {}, so the chosen rows include {}; a size of {n_distinct} holds as much.",
        counted(n_distinct, "distinct row"),
        counted(size - n_distinct, "repeat")
    );
    Note::new(NoteCode::Duplicates, message)
}
