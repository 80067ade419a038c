//! A sample of the rows with each value replaced by its rank, so that units, skew and outliers play no part.

use std::ops::Range;

use ndarray::Array2;
use rand::seq::SliceRandom;

use crate::base::buffer;
use crate::base::note::counted;
use crate::base::random::seeded;
use crate::data::points::Points;
use crate::kernels::rows::{Copies, Sample, row_hashes, sort_key};
use crate::kernels::subsets::Codes;
use crate::prepare::Repeats;
use crate::{Context, Note, NoteCode, Result};

pub(super) const MOST_ROWS: usize = 50_000;

/// Rows in random order, without the repeats that would pass for structure.
pub(super) fn sample(
    points: &Points,
    target: Option<&[f64]>,
    random_state: u64,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Vec<usize>> {
    let sample = Sample::draw_with(points, target, MOST_ROWS, random_state, context)?;
    let (mut rows, covered) = (sample.rows()?, sample.rows_covered());
    if covered < points.population() {
        let all = counted(points.population(), "row");
        notes.push(Note::new(
            NoteCode::Sampled,
            format!("Judged the columns on a random sample of {MOST_ROWS} of the {all}."),
        ));
    }
    if covered == rows.len() {
        return Ok(rows);
    }
    if !repeats_are_natural(&points.select_rows(rows.clone()), covered, context)? {
        notes.extend(Repeats::exact(covered - rows.len()).notes());
        return Ok(rows);
    }
    let share = (MOST_ROWS as f64 / covered as f64).min(1.0);
    let copies = sample.picks.iter().flat_map(|pick| {
        std::iter::repeat_n(pick.row as usize, (f64::from(pick.copies) * share).ceil() as usize)
    });
    rows = buffer::collect(copies)?;
    rows.shuffle(&mut seeded(random_state, 0));
    Ok(rows)
}

/// Whether the columns have so few values that different cases often coincide. Then how often they
/// do is evidence, while elsewhere a repeat is the same case again.
fn repeats_are_natural(distinct: &Points, covered: usize, context: &Context) -> Result<bool> {
    let without_target =
        Copies::find(distinct, &row_hashes(distinct, context)?, context)?.distinct()?.len();
    let mut combinations = 1.0;
    for column in 0..distinct.n_columns() {
        if combinations > 100.0 * covered as f64 {
            break;
        }
        let column = distinct.select_columns(vec![column]);
        combinations *= Copies::find(&column, &row_hashes(&column, context)?, context)?
            .distinct()?
            .len() as f64;
    }
    Ok(combinations <= 100.0 * covered as f64
        || without_target < 100
        || 4 * distinct.n_rows() > 5 * without_target)
}

/// A row for each column, holding each value's mid-rank as a share in (0, 1). Ties share a rank.
pub(super) fn ranks(points: &Points, context: &Context) -> Result<Array2<f32>> {
    let rows = points.n_rows();
    let mut ranks = buffer::matrix(points.n_columns(), rows)?;
    let stage = context.stage("ranking values", points.n_columns());
    let rank = |(values, order): &mut (Vec<f64>, Vec<i64>), (column, out): (usize, &mut [f32])| {
        let values = buffer::scratch(values, rows)?;
        points.read_column(column, 0, values);
        rank_values(values, buffer::scratch(order, rows)?, out);
        stage.advance(1)
    };
    let columns = ranks.as_slice_mut().unwrap_or_default().chunks_mut(rows).enumerate();
    context.for_work(10 * rows * points.n_columns()).fold(
        columns,
        || Ok(Default::default()),
        rank,
    )?;
    Ok(ranks)
}

/// Single words sort twice as fast as pairs, so a row rides in the lowest bits of its value.
fn rank_values(values: &[f64], order: &mut [i64], out: &mut [f32]) {
    let low_bits = values.len().next_power_of_two() as i64 - 1;
    let row = |entry: &i64| (entry & low_bits) as usize;
    for ((entry, value), row) in order.iter_mut().zip(values).zip(0..) {
        *entry = sort_key(value + 0.0) & !low_bits | row;
    }
    order.sort_unstable();
    let mut below = 0;
    for alike in order.chunk_by_mut(|a, b| a & !low_bits == b & !low_bits) {
        if alike.len() > 1 {
            alike.sort_unstable_by_key(|entry| sort_key(values[row(entry)] + 0.0));
        }
        for tied in alike.chunk_by(|a, b| values[row(a)] == values[row(b)]) {
            let rank = (below as f32 + tied.len() as f32 / 2.0) / values.len() as f32;
            tied.iter().for_each(|entry| out[row(entry)] = rank);
            below += tied.len();
        }
    }
}

/// Cells of equal population, at about two scales per octave up to `finest`.
pub(super) fn codes(ranks: &Array2<f32>, finest: u64, context: &Context) -> Result<Codes> {
    let scales: Vec<u64> = (0..)
        .flat_map(|octave| [2 << octave, 3 << octave])
        .take_while(|&scale| scale <= finest)
        .collect();
    let by_column = Points::new(ranks.t());
    let read = |rows: Range<usize>, column, out: &mut [f64]| {
        by_column.read_column(column, rows.start, out)
    };
    Codes::new((ranks.ncols(), ranks.nrows()), &scales, &read, context)
}
