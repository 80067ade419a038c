//! Rows that differ by round-off alone, such as one sentence embedded in two batches.
//!
//! Rounding rows and hashing them would miss most such pairs in a wide table, since one of many
//! columns falls on a rounding boundary. So rows are sorted along a projection, and each is compared
//! with the few before it.

use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::geometry::dot;
use crate::{Context, Result};

/// Round-off as a share of a column's spread: that of `f32`, which many `f64` tables have been
/// through, and then that of `f64`.
const ROUND_OFFS: [f64; 2] = [4.0 * f32::EPSILON as f64, 64.0 * f64::EPSILON];
/// Pairs up to this many tolerances apart show how many are within one by chance.
const SHELL: f64 = 4.0;
/// Groups that average more rows than this are tight clusters, not copies.
const MOST_COPIES: usize = 10;
/// Projections count in units that put rows within a tolerance no further apart than this.
const REACH: u32 = 128;
const LOOK_BACK: usize = 64;

/// Each near-copy with an earlier row that stands for it. `space` has no exact repeats.
pub(super) fn near_copies(
    space: &Space,
    spreads: &[f64],
    context: &Context,
) -> Result<Vec<(u32, u32)>> {
    // Multiples of one row are one direction, however many there are.
    let is_angular = space.metric().is_angular();
    for round_off in ROUND_OFFS {
        let found = match space.metric().is_matrix() {
            true => in_matrix(space, round_off, context)?,
            false => in_table(space, &sharpness(space, spreads, round_off), context)?,
        };
        let mut originals = buffer::collect(found.copies.iter().map(|copy| copy.1))?;
        originals.sort_unstable();
        originals.dedup();
        let copies = found.copies.len();
        let are_copies = 4 * found.in_shell < copies && copies <= MOST_COPIES * originals.len();
        if copies == 0 || are_copies || round_off == ROUND_OFFS[1] && is_angular {
            return Ok(found.copies);
        }
    }
    Ok(Vec::new())
}

/// Whether a few of a wide table's columns show that it has no copies, near or exact, which saves
/// reading the rest.
pub(super) fn differ_in_some_columns(
    space: &Space,
    spreads: &[f64],
    context: &Context,
) -> Result<bool> {
    /// The columns come in runs, which share cache lines.
    const RUNS: usize = 8;
    const RUN: usize = 16;
    let width = space.n_columns();
    if width < 8 * RUNS * RUN || !space.metric().has_units() || space.is_sparse() {
        return Ok(false);
    }
    let start = |run: usize| (2 * run + 1) * width / (2 * RUNS);
    let some = Vec::from_iter((0..RUNS).flat_map(|run| start(run)..start(run) + RUN));
    let spreads = Vec::from_iter(some.iter().filter_map(|&j| spreads.get(j).copied()));
    let part = space.select_columns(&some);
    Ok(in_table(&part, &sharpness(&part, &spreads, ROUND_OFFS[0]), context)?.copies.is_empty())
}

#[derive(Default)]
struct Found {
    copies: Vec<(u32, u32)>,
    in_shell: usize,
}

impl Found {
    /// Takes in a row that is `gap` tolerances from an original.
    fn add(&mut self, row: u32, original: u32, gap: f64) -> Result<()> {
        if gap <= 1.0 {
            buffer::reserve(&mut self.copies, 1)?;
            self.copies.push((row, original));
        } else if gap <= SHELL {
            self.in_shell += 1;
        }
        Ok(())
    }
}

/// One over each coordinate's tolerance.
fn sharpness(space: &Space, spreads: &[f64], round_off: f64) -> Vec<f64> {
    let (scaling, epsilon) = (space.scaling(), space.points().epsilon());
    let tolerance = |j: usize| {
        let stored = 2.0 * epsilon * (scaling.offsets[j] * scaling.factors[j]).abs();
        // Rows of unit length have no spreads.
        round_off * spreads.get(j).unwrap_or(&0.5) + stored
    };
    (0..space.n_columns()).map(|j| 1.0 / tolerance(j).max(1e-280)).collect()
}

/// In this order the first two fields are read as one key when sorting.
#[derive(Clone, Copy)]
#[repr(C)]
struct Mark {
    row: u32,
    along: u32,
    across: u32,
}

fn in_table(space: &Space, sharpness: &[f64], context: &Context) -> Result<Found> {
    let context = context.for_work(space.n_rows().saturating_mul(space.n_columns() + 20));
    let mut marks = project(space, sharpness, &context)?;
    sort(&mut marks, &context)?;
    let (mut found, mut heads) = (Found::default(), 0usize);
    let (mut own, mut other) = (buffer::zeros(sharpness.len())?, buffer::zeros(sharpness.len())?);
    for next in 0..marks.len() {
        if next % rows_per_block(sharpness.len()) == 0 {
            context.check()?;
        }
        let mark = marks[next];
        let mut nearest = (f64::INFINITY, 0);
        for head in (heads.saturating_sub(LOOK_BACK)..heads).rev() {
            if mark.along - marks[head].along > REACH || nearest.0 <= 1.0 {
                break;
            }
            if mark.across.wrapping_sub(marks[head].across).wrapping_add(REACH) <= 2 * REACH {
                space.read_row(mark.row as usize, &mut own);
                space.read_row(marks[head].row as usize, &mut other);
                let gaps =
                    own.iter().zip(&other).zip(sharpness).map(|((a, b), s)| (a - b).abs() * s);
                let gap = gaps.fold(0.0, f64::max);
                nearest = if gap < nearest.0 { (gap, head) } else { nearest };
            }
        }
        let (gap, head) = nearest;
        found.add(mark.row.max(marks[head].row), head as u32, gap)?;
        if gap <= 1.0 {
            marks[head].row = mark.row.min(marks[head].row);
        } else {
            marks[heads] = mark;
            heads += 1;
        }
    }
    // Until now a group was known by its place, since its first row could still change.
    found.copies.iter_mut().for_each(|(_, head)| *head = marks[*head as usize].row);
    Ok(found)
}

/// Each row's place along two fixed directions. Places wrap round, which only adds comparisons.
fn project(space: &Space, sharpness: &[f64], context: &Context) -> Result<Vec<Mark>> {
    let width = sharpness.len();
    let direction = |stream: u64| -> Vec<f64> {
        let random = |j: usize| (mix(2 * j as u64 + stream) as i64 as f64) / i64::MAX as f64;
        let weights: Vec<f64> = (0..width).map(|j| random(j) + random(j).signum()).collect();
        // Errors of up to a tolerance in each column add up to far less than 8 lengths.
        let per_unit = f64::from(REACH) / (8.0 * dot(&weights, &weights).sqrt());
        weights.iter().zip(sharpness).map(|(weight, sharp)| weight * sharp * per_unit).collect()
    };
    let (along, across) = (direction(1), direction(2));
    // The median row is at zero, which must not be where places wrap.
    let mark_of = |row: usize, along: f64, across: f64| Mark {
        along: (along as i64 as u32) ^ (1 << 31),
        across: across as i64 as u32,
        row: row as u32,
    };
    if space.is_sparse() {
        return context.map(0..space.n_rows(), |entries, row| {
            space.read_entries(row, entries);
            let on = |line: &[f64]| entries.iter().map(|&(j, x)| x * line[j as usize]).sum();
            Ok(mark_of(row, on(&along), on(&across)))
        });
    }
    let mut marks = buffer::filled(mark_of(0, 0.0, 0.0), space.n_rows())?;
    let blocks = space.points().blocks().zip(marks.chunks_mut(rows_per_block(width)));
    context.map(blocks, |scratch, (rows, marks)| {
        let each = rows.clone().zip(space.each_row(rows, scratch)?).zip(marks);
        vectorized!(_ => for ((row, values), mark) in each {
            *mark = mark_of(row, dot(values, &along), dot(values, &across));
        });
        Ok(())
    })?;
    Ok(marks)
}

fn sort(marks: &mut [Mark], context: &Context) -> Result<()> {
    let key = |mark: &Mark| u64::from(mark.along) << 32 | u64::from(mark.row);
    context.sort_by(marks, &|a, b| key(a).cmp(&key(b)))
}

/// The tolerance is a share of the median distance from the first row, or else what the diagonal
/// shows of the round-off in a matrix that was made from inner products.
fn in_matrix(space: &Space, round_off: f64, context: &Context) -> Result<Found> {
    let mut first = buffer::zeros(space.n_rows())?;
    space.read_row(0, &mut first);
    let typical = *first.select_nth_unstable_by(space.n_rows() / 2, f64::total_cmp).1;
    let diagonal = (0..space.n_rows()).map(|row| space.points().value(row, row));
    let seen = if round_off == ROUND_OFFS[0] { 1.5 * diagonal.fold(0.0, f64::max) } else { 0.0 };
    let tolerance = (round_off * typical).max(seen).max(f64::MIN_POSITIVE);
    let nearest_earlier = context.map(1..space.n_rows(), |line, row| {
        let line = buffer::scratch::<f64>(line, row)?;
        space.read_row(row, line);
        let close = line.iter().enumerate().filter(|&(_, &gap)| gap <= SHELL * tolerance);
        let gaps = close.map(|(other, gap)| ((gap / tolerance).max(1.0), other as u32));
        Ok(gaps.min_by(|a, b| a.0.total_cmp(&b.0)))
    })?;
    let mut found = Found::default();
    for (row, nearest) in (1..).zip(nearest_earlier) {
        nearest.map_or(Ok(()), |(gap, other)| found.add(row, other, gap))?;
    }
    Ok(found)
}
