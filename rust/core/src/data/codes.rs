//! Values such as -999 that stand for a missing one.
//!
//! A code lies at an end of its column, so only the few outermost values are looked at, and only in
//! columns where some evenly spread rows leave room for one.

use super::bounds::Bounds;
use super::points::Points;
use crate::base::buffer;
use crate::base::note::listed;
use crate::{Context, Kind, Note, NoteCode, Result};

/// The different values that are kept from each end of a column. All but one of them may be codes.
const DEPTH: usize = 4;
const PROBED_ROWS: usize = 32;
/// A customary code lies this many ranges of the other values beyond them. Top-coded incomes, such
/// as the census's 99999, lie nearer.
const CUSTOMARY_GAP: f64 = 2.0;
/// Any other value must lie this far out, and occur this often.
const OTHER_GAP: f64 = 10.0;
const OTHER_REPEATS: usize = 3;
/// No measurement is this large.
const ABSURD: f64 = 1e30;

/// A value that stands for a gap in one column.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Code {
    /// The column's position in the table.
    pub column: usize,
    /// The value.
    pub value: f64,
    /// The cells that hold it.
    pub count: usize,
}

/// The codes in the columns of numbers. Infinities count only if `with_infinity`. The `known` values
/// are plainly codes in other columns of the same records.
pub(crate) fn find_codes(
    points: &Points,
    bounds: &Bounds,
    with_infinity: bool,
    known: &[f64],
    context: &Context,
) -> Result<Vec<Code>> {
    let numbers = || (0..points.n_columns()).filter(|&j| points.kind(j) == Kind::Number);
    let extremes = |j: usize| [bounds.low[j], bounds.high[j]];
    let suspects: Vec<usize> = (leave_room(points, bounds, context)?.into_iter().enumerate())
        .filter_map(|(j, room)| (room && points.kind(j) == Kind::Number).then_some(j))
        .collect();
    let mut found: Vec<(f64, usize)> = Vec::new();
    for ends in scan(points, &suspects, context)? {
        found.extend(ends.far_out());
    }
    found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let is_plain = |same: &&[(f64, usize)]| match same[0].0.abs() {
        f64::INFINITY => with_infinity,
        size => is_fill_value(size) || same.len() > 1 || same[0].1 > 1,
    };
    let plain = found.chunk_by(|a, b| a.0 == b.0).filter(is_plain).map(|same| same[0].0);
    let mut plain: Vec<f64> = plain.chain(known.iter().copied()).collect();
    plain.sort_unstable_by(f64::total_cmp);
    if plain.is_empty() {
        return Ok(Vec::new());
    }
    // What is plainly a code in one column is one wherever it lies outside the other values.
    let is_code = |value: &f64| plain.binary_search_by(|code| code.total_cmp(value)).is_ok();
    let may_hold = |&j: &usize| extremes(j).iter().any(|x| is_code(x) || is_customary(*x));
    let holders: Vec<usize> = numbers().filter(may_hold).collect();
    let mut codes = Vec::new();
    for (&j, ends) in holders.iter().zip(scan(points, &holders, context)?) {
        let column = points.original_column(j);
        codes.extend(ends.outside(&is_code).map(|(value, count)| Code { column, value, count }));
    }
    codes.dedup();
    Ok(codes)
}

/// Names the codes, which were either `taken` for gaps or left as numbers.
pub(crate) fn codes_note(points: &Points, codes: &[Code], taken: bool) -> Option<Note> {
    let mut values: Vec<f64> = codes.iter().map(|code| code.value).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let spelled = |x: &f64| {
        if x.abs() < 1e15 { format!("{}", (x * 1e3).round() / 1e3) } else { format!("{x:.2e}") }
    };
    let values = listed(values.iter().map(spelled));
    let mut columns: Vec<usize> = codes.iter().map(|code| code.column).collect();
    columns.dedup();
    let place = Points::new(points.table()).label(&columns);
    let message = match taken {
        true => format!(
            "Took {values} for a missing value in {place}, since it lies far outside the rest; \
             pass missing_values=False if it is real."
        ),
        false => format!(
            "Found {values} in {place}, far outside the rest, and took it for a number; if it \
             stands for a missing value, put NaN in its place."
        ),
    };
    (!codes.is_empty()).then(|| Note::new(NoteCode::MissingCodes, message))
}

/// Whether people and programs use this value as a code: -9, 99, 999.9, -9998, -200, the limits of
/// integer types, and fill values.
pub(super) fn is_customary(value: f64) -> bool {
    const INTEGER_LIMITS: [f64; 6] =
        [32767.0, 32768.0, 65535.0, 2147483647.0, 2147483648.0, 4294967295.0];
    let size = value.abs();
    if !(9.0..ABSURD).contains(&size) || (0.0..97.0).contains(&value) {
        return size >= ABSURD;
    }
    let power = 10f64.powi(size.log10().floor() as i32);
    let is_round = (value < 0.0 && size >= 100.0 && size % power == 0.0)
        || (size >= 1e20 && (size / power).fract() < 1e-6);
    is_round || is_nines(size) || INTEGER_LIMITS.contains(&size)
}

/// netCDF's fill value and the largest floats, of which even one cell is a code.
fn is_fill_value(size: f64) -> bool {
    [9.969e36, f32::MAX.into(), f64::MAX].iter().any(|fill| (size / fill - 1.0).abs() < 0.01)
}

/// 9, 99, 999 and so on, also with decimal nines, or as a series such as 997, 998, 999.
fn is_nines(size: f64) -> bool {
    let short = 10f64.powi(size.log10().floor() as i32 + 1) - size;
    let is = |step: f64| (short - step).abs() <= (1e-7 * size).min(step / 20.0);
    [1.0, 0.1, 0.01, 0.001].into_iter().any(is) || (size > 90.0 && (is(2.0) || is(3.0)))
}

/// Whether `value` lies far enough outside the other values, which run from `low` to `high`.
fn is_far(value: f64, (low, high): (f64, f64)) -> bool {
    // Halves, so that the least float does not overflow.
    let (gap, range) =
        ((low / 2.0 - value / 2.0).max(value / 2.0 - high / 2.0), high / 2.0 - low / 2.0);
    if gap <= CUSTOMARY_GAP * range {
        return value <= -9.0 && low >= 0.0 && is_nines(-value);
    }
    value != 0.0 && (gap > OTHER_GAP * range || is_customary(value))
}

/// For each column, whether an extreme is far from the probed rows. It must be, to be far from all.
fn leave_room(points: &Points, bounds: &Bounds, context: &Context) -> Result<Vec<bool>> {
    let mut inner = buffer::filled((f64::INFINITY, f64::NEG_INFINITY), points.n_columns())?;
    let mut row = buffer::zeros::<f64>(points.n_columns())?;
    for i in (0..points.n_rows()).step_by(points.n_rows().div_ceil(PROBED_ROWS).max(1)) {
        context.check()?;
        points.read_row(i, &mut row);
        for (j, (inner, &x)) in inner.iter_mut().zip(&row).enumerate() {
            let is_inner = x > bounds.low[j] && x < bounds.high[j];
            if is_inner && (x < inner.0 || x > inner.1) && !is_customary(x) {
                *inner = (inner.0.min(x), inner.1.max(x));
            }
        }
    }
    buffer::collect(inner.iter().enumerate().map(|(j, &(low, high))| {
        // Where the probe met too few values, as in sparse columns, only customary codes are sought.
        let has_room = |x: f64| if low < high { is_far(x, (low, high)) } else { is_customary(x) };
        bounds.low[j] <= bounds.high[j] && (has_room(bounds.low[j]) || has_room(bounds.high[j]))
    }))
}

/// The outermost different values of a column with their counts, from each end inwards. Those of the
/// high end are negated. Unused places have a count of 0.
#[derive(Clone, Copy)]
struct Ends([[(f64, usize); DEPTH]; 2]);

fn scan(points: &Points, columns: &[usize], context: &Context) -> Result<Vec<Ends>> {
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let (points, blank) =
        (points.select_columns(columns.to_vec()), Ends([[(f64::INFINITY, 0); DEPTH]; 2]));
    let mut parts = context.for_work(points.n_rows().saturating_mul(columns.len())).fold(
        points.blocks(),
        || Ok((buffer::filled(blank, columns.len())?, Vec::<f64>::new())),
        |(all, staged), rows| {
            for row in points.rows(rows, staged)?.chunks_exact(columns.len()) {
                for (ends, &x) in all.iter_mut().zip(row) {
                    ends.add(0, (x, 1));
                    ends.add(1, (-x, 1));
                }
            }
            Ok(())
        },
    )?;
    let mut all = parts.pop().unwrap_or_default().0;
    for (ends, more) in parts.iter().flat_map(|(part, _)| part.iter().enumerate()) {
        (0..2).for_each(|side| more.0[side].iter().for_each(|&entry| all[ends].add(side, entry)));
    }
    Ok(all)
}

impl Ends {
    #[inline(always)]
    fn add(&mut self, side: usize, (value, count): (f64, usize)) {
        let end = &mut self.0[side];
        if value <= end[DEPTH - 1].0 {
            let place = end.iter().position(|held| value <= held.0).unwrap_or_default();
            if end[place].0 != value {
                end[place..].rotate_right(1);
                end[place] = (value, 0);
            }
            end[place].1 += count;
        }
    }

    /// One end's values, with their own signs.
    fn side(&self, side: usize) -> impl Iterator<Item = (f64, usize)> + Clone {
        let sign = [1.0, -1.0][side];
        self.0[side].into_iter().filter(|held| held.1 > 0).map(move |(x, count)| (sign * x, count))
    }

    /// The values that are far outside the rest.
    fn far_out(&self) -> Vec<(f64, usize)> {
        let inner = |side| self.side(side).map(|held| held.0).find(|&x| !is_customary(x));
        let rest = inner(0).zip(inner(1));
        let mut far = Vec::new();
        for side in 0..2 {
            let customary = self.side(side).take_while(|held| is_customary(held.0));
            // A column of two values, such as 0 and 99, is a flag.
            let is_out = |&(x, _): &(f64, usize)| {
                x.is_infinite()
                    || rest.is_some_and(|rest| {
                        (rest.0 < rest.1 || x.abs() >= ABSURD) && is_far(x, rest)
                    })
            };
            far.extend(customary.filter(is_out));
            let has_many_values = self.0[0][DEPTH - 1].0 < -self.0[1][DEPTH - 1].0;
            let mut own = self.side(side);
            if let (Some(end), Some((next, _)), Some(other)) =
                (own.next(), own.next(), inner(1 - side))
            {
                let is_repeated = has_many_values && end.1 >= OTHER_REPEATS && !is_customary(end.0);
                far.extend(
                    (is_repeated && is_far(end.0, (next.min(other), next.max(other))))
                        .then_some(end),
                );
            }
        }
        far
    }

    /// The codes at the ends, but for one that only continues a run such as 97, 98, 99.
    fn outside(&self, is_code: &impl Fn(&f64) -> bool) -> impl Iterator<Item = (f64, usize)> {
        (0..2).flat_map(move |side| {
            let outer = self.side(side).take_while(|held| is_code(&held.0) || is_customary(held.0));
            let mut rest = self.side(side).map(|held| held.0).skip_while(is_code);
            let run = rest.next().zip(rest.next());
            let continues = move |x: f64| {
                run.is_some_and(|(next, then)| (x - next).abs() == (next - then).abs())
            };
            outer.filter(move |held| is_code(&held.0) && !continues(held.0))
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    fn codes_of(columns: &[&dyn Fn(usize) -> f64]) -> Vec<(usize, f64, usize)> {
        let x = Array2::from_shape_fn((100, columns.len()), |(i, j)| columns[j](i));
        let (points, context) = (Points::new(&x), Context::new());
        let found =
            find_codes(&points, &Bounds::of(&points, &context).unwrap(), true, &[], &context);
        found.unwrap().iter().map(|code| (code.column, code.value, code.count)).collect()
    }

    #[test]
    fn a_plain_code_is_one_in_every_column_that_it_lies_outside_of() {
        let narrow = |i| if i < 2 { -200.0 } else { i as f64 / 10.0 };
        let wide = |i| if i == 7 { -200.0 } else { i as f64 * 20.0 };
        let around = |i| i as f64 * 20.0 - 1000.0;
        assert_eq!(codes_of(&[&narrow, &wide, &around]), [(0, -200.0, 2), (1, -200.0, 1)]);
        assert_eq!(codes_of(&[&wide]), []);
    }

    #[test]
    fn zeros_and_limits_are_no_codes() {
        let zeros = |i| if i < 30 { 0.0 } else { 1000.0 + i as f64 / 10.0 };
        assert_eq!(codes_of(&[&zeros, &|i| (i as f64 * 20.0).min(999.0)]), []);
    }
}
