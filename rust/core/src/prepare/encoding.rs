//! Mixed rows with gaps as plain coordinates, for the kernels that measure Euclidean distance.
//!
//! The squared distance between two encoded rows is a sum over their columns, after Gower (1971):
//!
//! - A category adds 0 for equal levels and 1 for different ones.
//! - A number adds `w (u - v)²`, where `u` and `v` are shares of its range and `w` makes the mean
//!   over all pairs equal that of Gower's `|u - v|`. An ordered category is such a number.
//! - A date's trend and cycles together weigh as much as one number.
//! - A gap adds the mean of what that column would add. It lies at the column's centre, and the
//!   column's variance goes into some extra axes, in a direction drawn from the row's contents.
//!   Were gaps skipped or only filled in, the emptiest rows would be near to everything.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Range;

use ndarray::{Array2, ArrayView2};

use super::Standardize;
use super::dates::{DatePart, date_parts};
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::random::mix;
use crate::data::chunks::{garbled, wire, wire_as};
use crate::data::points::Points;
use crate::data::validate::Validated;
use crate::kernels::rows::{Sample, survey_columns};
use crate::{Context, Kind, Result};

/// The commonest levels have an axis each. The others lie in pseudo-random directions of a few
/// shared axes, where two of them are about as far apart as any two levels.
const OWN_LEVELS: usize = 16;
const SHARED_AXES: usize = 8;
const GAP_AXES: usize = 16;
/// The values that the encoding is fitted on, and the limits on their rows.
const SAMPLE_VALUES: usize = 1 << 17;
const SAMPLE_ROWS: (usize, usize) = (256, 4096);
/// The mean of `|u - v|` for a uniform number.
const UNIFORM_SHARE: f64 = 1.0 / 3.0;

/// A fitted map from rows to coordinates.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Encoding {
    terms: Vec<Term>,
    /// The mean of each coordinate, the gap axes aside.
    center: Vec<f32>,
    has_gap_axes: bool,
}

/// Some adjacent coordinates that come from one column.
#[derive(Debug, Clone, PartialEq)]
struct Term {
    column: usize,
    form: Form,
    /// What the coordinates are multiplied by.
    scale: f64,
    /// The sum of their variances.
    variance: f64,
}

#[derive(Debug, Clone, PartialEq)]
enum Form {
    /// The share of a range, which starts at `low` and is twice `half` wide. Halves cannot overflow.
    Line {
        low: f64,
        half: f64,
    },
    Cycle(DatePart),
    /// The codes that have an axis of their own. If there are others, the shared axes follow.
    Levels {
        own: Vec<f64>,
        has_others: bool,
    },
}

wire!(Encoding { terms, center, has_gap_axes });
wire!(Term { column, form, scale, variance });
wire_as!(
    Form => (u8, Vec<f64>),
    |form| match form {
        Form::Line { low, half } => (0, vec![*low, *half]),
        Form::Cycle(part) => (1, vec![f64::from(*part as u8)]),
        Form::Levels { own, has_others } => (2 + u8::from(*has_others), own.clone()),
    },
    |(tag, numbers)| match (tag, &numbers[..]) {
        (0, &[low, half]) => Ok(Self::Line { low, half }),
        (1, &[part]) => DatePart::ALL.get(part as usize).copied().map(Self::Cycle).ok_or_else(garbled),
        _ => Ok(Self::Levels { own: numbers, has_others: tag == 3 }),
    }
);

impl Form {
    fn width(&self) -> usize {
        match self {
            Self::Line { .. } => 1,
            Self::Cycle(_) => 2,
            Self::Levels { own, has_others } => own.len() + SHARED_AXES * usize::from(*has_others),
        }
    }

    /// Writes the coordinates of a value that is no gap over zeros.
    #[inline(always)]
    fn write(&self, value: f64, scale: f64, out: &mut [f32]) {
        match self {
            Self::Line { low, half } => {
                out[0] = (scale * share_of_range(value, *low, *half)) as f32
            }
            Self::Cycle(part) => {
                let (sine, cosine) = part.on_circle(value);
                out.copy_from_slice(&[(scale * sine) as f32, (scale * cosine) as f32]);
            }
            Self::Levels { own, has_others } => {
                // Codes that are given by frequency are their own places.
                let guess = Some(value as usize).filter(|&place| own.get(place) == Some(&value));
                match guess.or_else(|| own.iter().position(|&code| code == value)) {
                    Some(place) => out[place] = scale as f32,
                    None if *has_others => {
                        write_direction(mix(value as u64), scale, &mut out[own.len()..])
                    }
                    None => {}
                }
            }
        }
    }
}

/// Beyond the range it grows as a logarithm, so that an outlier stays apart and rules nothing.
#[inline(always)]
fn share_of_range(value: f64, low: f64, half: f64) -> f64 {
    match (value / 2.0 - low / 2.0) / half {
        share if share < 0.0 => -libm::log1p((-share).min(f64::MAX)),
        share if share > 1.0 => 1.0 + libm::log(share.min(f64::MAX)),
        share => share,
    }
}

/// A vector of this length, with the signs of the hash's bits.
#[inline(always)]
fn write_direction(hash: u64, length: f64, out: &mut [f32]) {
    let side = (length / (out.len() as f64).sqrt()) as f32;
    for (bit, x) in out.iter_mut().enumerate() {
        *x = f32::from_bits(side.to_bits() | ((hash >> bit) as u32) << 31);
    }
}

impl Encoding {
    /// Whether the rows are anything but complete numbers.
    pub fn is_needed(data: &Validated) -> bool {
        !data.bounds.finite || data.points.is_mixed()
    }

    /// Fits a sample of the rows, which may be in chunks. With `Standardize::Never` all columns of
    /// numbers share a unit, as those of a vector always do.
    pub fn fit(data: &Validated, standardize: Standardize, context: &Context) -> Result<Self> {
        let width = data.points.n_columns();
        let size = (SAMPLE_VALUES / width).clamp(SAMPLE_ROWS.0, SAMPLE_ROWS.1);
        let sample = Sample::take(&data.points, size, 0, context)?.0;
        let fitted = context.for_work(sample.n_rows() * width * 50).map(
            0..width,
            |values: &mut Vec<f64>, j| {
                values.resize(sample.n_rows(), 0.0);
                sample.read_column(j, 0, values);
                values.retain(|x| !x.is_nan());
                fit_column(data, j, values)
            },
        )?;
        let mut fitted: Vec<Fitted> = buffer::collect(fitted.into_iter().flatten())?;
        let of_columns = |fitted: &[Fitted], columns: &Range<usize>| {
            let before = |end: usize| fitted.partition_point(|own| own.term.column < end);
            before(columns.start)..before(columns.end)
        };
        if standardize == Standardize::Never {
            let is_number = |own: &&mut Fitted| data.points.kind(own.term.column) == Kind::Number;
            let numbers: Vec<&mut Fitted> = fitted.iter_mut().filter(is_number).collect();
            let share = numbers.iter().map(|own| own.share()).sum();
            share_unit(numbers, share);
        } else {
            for field in data.points.fields().iter().filter(|field| field.len() > 1) {
                // A vector says more than one number, but should not drown the other columns.
                let (terms, share) =
                    (of_columns(&fitted, field), UNIFORM_SHARE * (field.len() as f64).sqrt());
                share_unit(fitted[terms].iter_mut().collect(), share);
            }
        }
        let center =
            fitted.iter().flat_map(|own| own.mean.iter().map(|x| (x * own.term.scale) as f32));
        let mut center = buffer::collect(center)?;
        center.resize(center.len().max(1), 0.0);
        let terms = fitted.into_iter().map(|own| Term { variance: own.share() / 2.0, ..own.term });
        Ok(Self { terms: buffer::collect(terms)?, center, has_gap_axes: !data.bounds.finite })
    }

    /// The number of coordinates: at least one.
    pub fn width(&self) -> usize {
        self.center.len() + GAP_AXES * usize::from(self.has_gap_axes)
    }

    /// The coordinates of any rows that have the columns of the fit.
    pub fn apply(&self, points: &Points, context: &Context) -> Result<Array2<f32>> {
        let (width, step) = (self.width(), rows_per_block(self.width().max(points.n_columns())));
        let mut encoded = buffer::matrix(points.n_rows(), width)?;
        let blocks =
            encoded.as_slice_mut().unwrap_or_default().chunks_mut(step * width).enumerate();
        context.for_work(points.n_rows().saturating_mul(width)).fold(
            blocks,
            || Ok(Vec::new()),
            |staged, (block, out)| self.write_rows(points, block * step, staged, out),
        )?;
        Ok(encoded)
    }

    /// Fills `out` with the coordinates of whole rows from `first_row` on, for a pass that keeps none.
    pub fn write_rows(
        &self,
        points: &Points,
        first_row: usize,
        staged: &mut Vec<f64>,
        out: &mut [f32],
    ) -> Result<()> {
        let rows = points.rows(first_row..first_row + out.len() / self.width(), staged)?;
        out.fill(0.0);
        for (row, out) in
            rows.chunks_exact(points.n_columns()).zip(out.chunks_exact_mut(self.width()))
        {
            let (coordinates, gap_axes) = out.split_at_mut(self.center.len());
            let (mut start, mut unknown) = (0, 0.0);
            for term in &self.terms {
                let (own, value) = (start..start + term.form.width(), row[term.column]);
                start = own.end;
                if value.is_nan() {
                    coordinates[own.clone()].copy_from_slice(&self.center[own]);
                    unknown += term.variance;
                } else {
                    term.form.write(value, term.scale, &mut coordinates[own]);
                }
            }
            if unknown > 0.0 {
                write_direction(content_hash(coordinates), unknown.sqrt(), gap_axes);
            }
        }
        Ok(())
    }
}

/// A hash of coordinates rather than of values, so that units play no part in it.
#[inline(always)]
fn content_hash(coordinates: &[f32]) -> u64 {
    let terms = coordinates.iter().zip(0u32..).map(|(x, place)| {
        // Adding 100 rounds off the last bits.
        (x + 100.0).to_bits().wrapping_mul(place.wrapping_mul(0x9e37_79b9) | 1)
    });
    mix(terms.fold(0, u32::wrapping_add).into())
}

/// A term, with the mean and the variance that its coordinates have at a scale of 1.
struct Fitted {
    term: Term,
    mean: Vec<f64>,
}

impl Fitted {
    fn new(column: usize, form: Form, scale: f64, values: &[f64]) -> Self {
        let (mut mean, mut squares, mut out) =
            (vec![0.0; form.width()], 0.0, vec![0.0; form.width()]);
        for &value in values {
            out.fill(0.0);
            form.write(value, 1.0, &mut out);
            for (sum, &x) in mean.iter_mut().zip(&out) {
                *sum += f64::from(x);
                squares += f64::from(x).powi(2);
            }
        }
        mean.iter_mut().for_each(|sum| *sum /= values.len() as f64);
        let variance = squares / values.len() as f64 - mean.iter().map(|x| x * x).sum::<f64>();
        Self { term: Term { column, form, scale, variance: variance.max(0.0) }, mean }
    }

    /// What it adds to the squared distance, in the mean over all pairs.
    fn share(&self) -> f64 {
        2.0 * self.term.scale.powi(2) * self.term.variance
    }

    fn with_share(mut self, share: f64) -> Self {
        if self.term.variance > 0.0 && share > 0.0 {
            self.term.scale = (share / (2.0 * self.term.variance)).sqrt();
        }
        self
    }
}

/// The terms of one column, from its sampled values. A constant column has none.
fn fit_column(data: &Validated, column: usize, values: &mut Vec<f64>) -> Result<Vec<Fitted>> {
    let (low, high, kind) =
        (data.bounds.low[column], data.bounds.high[column], data.points.kind(column));
    if low >= high {
        return Ok(Vec::new());
    }
    if values.is_empty() {
        values.extend([low, high]);
    }
    values.sort_unstable_by(f64::total_cmp);
    if kind == Kind::Category && high - low > 1.0 {
        let mut runs: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        let has_others = high >= OWN_LEVELS as f64;
        let mut own: Vec<f64> = match has_others {
            true => runs.iter().take(OWN_LEVELS).map(|run| run[0]).collect(),
            false => (0..=high as u8).map(f64::from).collect(),
        };
        own.sort_unstable_by(f64::total_cmp);
        return Ok(vec![Fitted::new(
            column,
            Form::Levels { own, has_others },
            FRAC_1_SQRT_2,
            values,
        )]);
    }
    let one_column =
        ArrayView2::from_shape((values.len(), 1), &values[..]).map_err(|_| garbled())?;
    let (low, high) =
        match survey_columns(&Points::new(one_column), &Context::sequential())?[0].range {
            (low, high) if low < high && kind != Kind::Category => (low, high),
            _ => (low, high),
        };
    let half = (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE);
    // Gini's mean difference, from the ranks.
    let n = values.len() as f64;
    let weighted = values
        .iter()
        .zip(0u32..)
        .map(|(&x, rank)| share_of_range(x, low, half) * (2.0 * f64::from(rank) + 1.0 - n));
    let share = 2.0 * weighted.sum::<f64>() / (n * n);
    let line = Fitted::new(column, Form::Line { low, half }, 1.0, values);
    let parts = if kind == Kind::Date { date_parts(values) } else { Vec::new() };
    let cycles = parts.iter().filter(|part| part.period().is_some());
    let each = 1.0 / parts.len().max(1) as f64;
    let cycles = cycles.map(|&part| {
        Fitted::new(column, Form::Cycle(part), 1.0, values).with_share(each * UNIFORM_SHARE)
    });
    Ok(std::iter::once(line.with_share(each * share)).chain(cycles).collect())
}

/// Rescales numbers so that a unit is as long in each, and together they add `share`.
fn share_unit(mut numbers: Vec<&mut Fitted>, share: f64) {
    let half_of =
        |own: &Fitted| if let Form::Line { half, .. } = own.term.form { half } else { 0.0 };
    let widest = numbers.iter().map(|own| half_of(own)).fold(0.0, f64::max);
    numbers.iter_mut().for_each(|own| own.term.scale = half_of(own) / widest);
    let total: f64 = numbers.iter().map(|own| own.share()).sum();
    if total > 0.0 {
        numbers.iter_mut().for_each(|own| own.term.scale *= (share / total).sqrt());
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::data::chunks::Wire;
    use crate::data::validate::validate_mixed;
    use crate::{NanPolicy, Table};

    fn squared_distances(x: &Array2<f64>, kinds: &[Kind]) -> Array2<f32> {
        let (table, context) = (Table::from(x).with_kinds(kinds), Context::new());
        let data = validate_mixed(table, NanPolicy::Use, &mut Vec::new(), &context).unwrap();
        let encoding = Encoding::fit(&data, Standardize::Auto, &context).unwrap();
        assert_eq!(Encoding::from_bytes(&encoding.to_bytes().unwrap()).unwrap(), encoding);
        let z = encoding.apply(&data.points, &context).unwrap();
        Array2::from_shape_fn((x.nrows(), x.nrows()), |(a, b)| (&z.row(a) - &z.row(b)).pow2().sum())
    }

    #[test]
    fn levels_are_one_apart_and_a_gap_is_a_typical_difference() {
        let found = squared_distances(&array![[0.0], [1.0], [2.0], [f64::NAN]], &[Kind::Category]);
        let expected = array![0.0, 1.0, 1.0, 2.0 / 3.0];
        assert!((&found.row(0) - &expected).iter().all(|error| error.abs() < 1e-6));
    }

    #[test]
    fn a_number_adds_as_much_as_it_does_to_gowers_distance() {
        // Of the nine pairs, two each are 1/4, 3/4 and the whole of the range apart.
        let found = squared_distances(&array![[10.0], [20.0], [50.0]], &[Kind::Number]);
        assert!((found.sum() - 4.0).abs() < 1e-5);
    }

    #[test]
    fn many_levels_take_few_axes_and_stay_apart() {
        let x = Array2::from_shape_fn((600, 1), |(i, _)| (i % 300) as f64);
        let found = squared_distances(&x, &[Kind::Category]);
        assert!((found.mean().unwrap() - 1.0).abs() < 0.02 && found[(299, 599)] == 0.0);
    }
}
