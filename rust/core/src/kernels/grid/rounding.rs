//! Rounded rows, of which some coincide by chance and others are true copies.
//!
//! The rounding is a grid, and rows that coincide share one of its cells. The pairs that share the
//! cells of two coarser grids show how many should, whatever shape the rows lie on.

use crate::base::buffer;
use crate::base::numeric::upper_median;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::kernels::rows::survey_columns;
use crate::{Context, Result};

/// Whether the small gaps among a column's first `rows` are whole steps, unlike those between logs.
pub(crate) fn has_even_steps(
    points: &Points,
    column: usize,
    rows: usize,
    step: f64,
) -> Result<bool> {
    let mut values = buffer::zeros(rows.min(points.n_rows()))?;
    points.read_column(column, 0, &mut values);
    values.sort_unstable_by(f64::total_cmp);
    let gaps = values.windows(2).map(|pair| (pair[1] - pair[0]) / step);
    let small = gaps.filter(|gap| (0.5..4.5).contains(gap));
    Ok(4 * small.clone().filter(|gap| (gap - gap.round()).abs() > 0.1).count() <= small.count())
}

/// Each column's step, or 0 for a few categories, if all are one or the other, so that different
/// rows can coincide. `known(column)` is a step that was found before, or else 0, and then the
/// first `rows` are searched.
pub(crate) fn rounding_steps(
    points: &Points,
    rows: usize,
    known: impl Fn(usize) -> f64,
    context: &Context,
) -> Result<Option<Vec<f64>>> {
    let first = points.select_rows((0..rows.min(points.n_rows())).collect());
    let mut steps = Vec::from_iter((0..points.n_columns()).map(known));
    for (column, step) in steps.iter_mut().enumerate().filter(|(_, step)| **step == 0.0) {
        let survey = survey_columns(&first.select_columns(vec![column]), context)?[0];
        match survey.fine_step {
            _ if survey.is_discrete() => (),
            0.0 => return Ok(None),
            found => *step = found,
        }
    }
    Ok(steps.iter().any(|&step| step > 0.0).then_some(steps))
}

/// What chance explains of the repeats among rounded rows.
pub(crate) struct Coincidences {
    /// How many rows each distinct row stands for, true copies apart.
    pub rows: Vec<u32>,
    /// The pairs among those that coincide.
    pub pairs: f64,
    /// The pairs that would, had the rows been drawn independently.
    pub expected: f64,
    /// The dimension of the rows over a few steps.
    pub dimension: f64,
}

impl Coincidences {
    /// `points` are distinct, and each occurs `copies` times.
    pub fn find(points: &Points, steps: &[f64], copies: &[u32], context: &Context) -> Result<Self> {
        /// With fewer pairs than this in its cells, a wider grid is more precise.
        const ENOUGH_PAIRS: f64 = 2000.0;
        let mut cells = Coarsened::new(points, steps, copies, 2.0, context)?;
        let [alone, fine, coarse] = cells.pairs(1.0);
        if fine - alone < ENOUGH_PAIRS && coarse > 0.0 && coarse < 6.0 * fine + 20.0 {
            cells = Coarsened::new(points, steps, copies, 4.0, context)?;
        }
        let (pairs, expected) = cells.coinciding(f64::INFINITY);
        let mut most = f64::INFINITY;
        if pairs > 1.05 * expected + 2.0 * expected.sqrt() {
            // True copies are among them. Find the most rows to a cell that leave no excess.
            let fullest = copies.iter().copied().max().unwrap_or(1);
            let (mut low, mut high) = (1.0, f64::from(fullest));
            while expected > 0.0 && high > 1.01 * low {
                context.check()?;
                let middle = (low * high).sqrt();
                *(if cells.has_excess(middle) { &mut high } else { &mut low }) = middle;
            }
            most = low;
        }
        let (pairs, expected) = cells.coinciding(most);
        let rows = buffer::collect((0..).zip(copies).map(|(row, &all)| capped(all, row, most)))?;
        let dimension = (1.0 + (cells.pairs(most)[1] - pairs) / expected).log(cells.width);
        Ok(Self { rows, pairs, expected, dimension })
    }

    /// The pairs that should coincide and do not, as when repeats were dropped beforehand.
    pub fn missing(&self) -> f64 {
        let missing = self.expected - self.pairs;
        let is_clear = missing > 0.5 * self.expected + 2.0 * self.expected.sqrt();
        if is_clear { missing } else { 0.0 }
    }
}

/// At most `most` of a row's copies. A fraction is met at random.
fn capped(copies: u32, row: u32, most: f64) -> u32 {
    copies.min((most + f64::from(mix(row.into()) as u32) / 2f64.powi(32)) as u32)
}

/// The rows in the order of their cells, in a grid of some steps and one as many times wider.
struct Coarsened {
    /// The hash of the coarse cell above that of the fine one, the row and its copies.
    rows: Vec<(u64, u32, u32)>,
    width: f64,
}

impl Coarsened {
    const FINE_BITS: u32 = 20;

    fn new(
        points: &Points,
        steps: &[f64],
        copies: &[u32],
        width: f64,
        context: &Context,
    ) -> Result<Self> {
        let mut values = buffer::zeros::<f64>(copies.len())?;
        let (mut fine, mut coarse) =
            (buffer::zeros::<u64>(copies.len())?, buffer::zeros::<u64>(copies.len())?);
        for (column, &step) in steps.iter().enumerate() {
            context.check()?;
            points.read_column(column, 0, &mut values);
            let origin = upper_median(&mut values);
            points.read_column(column, 0, &mut values);
            let (narrow, wide) = (1.0 / width, 1.0 / (width * width));
            vectorized!(_ => for ((fine, coarse), &value) in fine.iter_mut().zip(&mut coarse).zip(&values) {
                let place = (value - origin) / step + 0.5;
                let cells = match step > 0.0 {
                    true => [(place * narrow).floor(), (place * wide).floor()],
                    false => [value; 2],
                };
                *fine = mix(*fine ^ (cells[0] + 0.0).to_bits());
                *coarse = mix(*coarse ^ (cells[1] + 0.0).to_bits());
            });
        }
        let key =
            |(fine, coarse): (u64, u64)| coarse << Self::FINE_BITS | fine >> (64 - Self::FINE_BITS);
        let rows = fine.into_iter().zip(coarse).zip(0..).zip(copies);
        let mut rows = buffer::collect(rows.map(|((hashes, row), &all)| (key(hashes), row, all)))?;
        context.sort_by(&mut rows, &|a, b| a.0.cmp(&b.0))?;
        Ok(Self { rows, width })
    }

    /// The pairs that coincide, that share a fine cell and a coarse one, with `most` copies of a row.
    fn pairs(&self, most: f64) -> [f64; 3] {
        let (mut pairs, mut held, mut last) = ([0u64; 3], [0u64; 3], 0);
        for &(key, row, copies) in &self.rows {
            let rows = u64::from(capped(copies, row, most));
            let stays = [false, key == last, (key ^ last) >> Self::FINE_BITS == 0];
            for grid in 0..3 {
                held[grid] *= u64::from(stays[grid]);
                pairs[grid] += rows * held[grid] + rows * (rows - 1) / 2;
                held[grid] += rows;
            }
            last = key;
        }
        pairs.map(|pairs| pairs as f64)
    }

    /// Whether more pairs coincide than chance explains, or more rows repeat.
    fn has_excess(&self, most: f64) -> bool {
        let (pairs, expected) = self.coinciding(most);
        let rows: f64 = self.rows.iter().map(|row| f64::from(capped(row.2, row.1, most))).sum();
        let per_cell = 2.0 * expected / rows;
        pairs > expected || (self.rows.len() as f64) < rows * -(-per_cell).exp_m1() / per_cell
    }

    /// The pairs that coincide, and those that should. From grid to grid pairs grow by one factor.
    fn coinciding(&self, most: f64) -> (f64, f64) {
        /// Pairs that grow more slowly than this are in tight clumps, which rounding does not explain.
        const LEAST_GROWTH: f64 = 1.3;
        let [equal, fine, coarse] = self.pairs(most);
        let growth = (coarse - fine) / (fine - equal);
        (equal, if growth > LEAST_GROWTH { (fine - equal) / (growth - 1.0) } else { 0.0 })
    }
}
