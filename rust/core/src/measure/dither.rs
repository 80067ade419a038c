//! Undoing a table's rounding: its values are spread over their steps, and the rows that coincide by
//! chance, which are different points, are put back.

use super::chunked_knn::ChunkedKnn;
use super::cloud::Cloud;
use crate::base::buffer;
use crate::data::points::Points;
use crate::kernels::grid::{Coincidences, has_even_steps, rounding_steps};
use crate::prepare::{Dither, Repeats};
use crate::{Context, Result};

/// Rows that are searched for a step in a table with repeats.
const SEARCHED_ROWS: usize = 1 << 16;
/// Rows that cannot coincide in this many columns cannot in all.
const FIRST_COLUMNS: usize = 6;
/// Fewer coinciding pairs than this to a row move no estimate.
const FELT_PAIRS: f64 = 0.004;
/// Fewer coinciding pairs than this in the whole table move no estimate.
const FEWEST_PAIRS: f64 = 2.0;

impl Cloud<'_> {
    /// Dithers the cloud if different rows can coincide, and puts back those that did.
    pub(super) fn restore_coincidences(&mut self, context: &Context) -> Result<()> {
        let distinct = self.chunked.as_ref().map_or(&self.space, |chunked| &chunked.sample).clone();
        if !distinct.metric().has_units() {
            return Ok(());
        }
        let (points, factors) = (distinct.points(), &distinct.scaling().factors);
        let has_repeats = self.n_rows() < self.whole.space.n_rows();
        // Without repeats, only a step that a row in thirty would feel must be found.
        let searched = if has_repeats { SEARCHED_ROWS } else { 16 * self.n_rows().isqrt() };
        let known = |column: usize| self.whole.steps[column] / factors[column];
        if points.n_columns() > 2 * FIRST_COLUMNS {
            let first = points.select_columns((0..FIRST_COLUMNS).collect());
            if let Some(steps) = rounding_steps(&first, searched, known, context)? {
                let once = buffer::filled(1, points.n_rows())?;
                if Coincidences::find(&first, &steps, &once, context)?.expected < FEWEST_PAIRS {
                    return Ok(());
                }
            }
        }
        let Some(steps) = rounding_steps(points, searched, known, context)? else { return Ok(()) };
        let stand_ins = stand_ins(points, &self.merged)?;
        let mut copies = buffer::filled(1, points.n_rows())?;
        stand_ins.iter().flatten().for_each(|&row| copies[row] += 1);
        let found = Coincidences::find(points, &steps, &copies, context)?;
        let all_pairs = (points.n_rows() as f64).powi(2) / 2.0;
        let per_row = found.expected / all_pairs * self.n_rows() as f64 / 2.0;
        if found.expected < FEWEST_PAIRS || per_row < FELT_PAIRS {
            return Ok(());
        }
        self.whole.steps = steps.iter().zip(factors).map(|(step, factor)| step * factor).collect();
        if found.dimension + 0.5 < steps.iter().filter(|&&step| step > 0.0).count() as f64 {
            self.blurred = 2.0 * per_row;
        }
        if self.chunked.is_some() {
            self.restore_chunked(2.0 * per_row, found.expected, context)?;
        } else {
            self.missing_pairs = found.missing() / all_pairs;
            self.restore_rows(found.rows, &stand_ins)?;
            // Where the steps are wider than the least, repeats that were left out may be chance too.
            let left_out = 2.0 * self.merged.len() as f64 / self.n_rows() as f64;
            for (column, &step) in steps.iter().enumerate() {
                if left_out > self.blurred && !has_even_steps(points, column, searched, step)? {
                    self.blurred = left_out;
                }
            }
        }
        self.dither(context)
    }

    /// Puts merged rows back until each row of the space has as many copies as are `wanted`.
    fn restore_rows(&mut self, mut wanted: Vec<u32>, stand_ins: &[Option<usize>]) -> Result<()> {
        let (all, mut stand_ins) = (&self.whole.space, stand_ins.iter());
        let n_merged = self.merged.len();
        self.merged.retain(|_| {
            let spare = stand_ins.next().and_then(|&row| row).filter(|&row| wanted[row] > 1);
            spare.inspect(|&row| wanted[row] -= 1).is_none()
        });
        self.restored = n_merged - self.merged.len();
        if self.restored == 0 {
            return Ok(());
        }
        self.merged.sort_unstable();
        let mut left_out = self.merged.iter().map(|pair| pair.0).peekable();
        let is_kept = |&row: &usize| left_out.next_if_eq(&all.points().original_row(row)).is_none();
        self.space = all.select_rows(buffer::collect((0..all.n_rows()).filter(is_kept))?);
        self.findings.repeats = Repeats::exact(self.merged.len());
        Ok(())
    }

    /// A chunked table keeps all of its repeats or none. `filled` is the share of the cells that hold a row,
    /// as judged from so many `pairs`.
    fn restore_chunked(&mut self, filled: f64, pairs: f64, context: &Context) -> Result<()> {
        let (distinct, repeats) = (self.n_rows(), self.whole.space.n_rows() - self.n_rows());
        let by_chance = (-(-filled).ln_1p() / filled - 1.0) * distinct as f64;
        let is_chance =
            filled > 0.5 || (repeats as f64 / by_chance).ln().abs() < 0.3 + 2.5 / pairs.sqrt();
        if is_chance && repeats > 0 {
            self.restored = repeats;
            self.findings.repeats = Repeats::default();
        } else {
            self.missing_pairs = filled / distinct as f64;
        }
        let whole = self.whole.clone();
        self.chunked = Some(ChunkedKnn::new(whole, self.random_state, context)?.0);
        Ok(())
    }

    /// Spreads the values at random within their steps, since ties and empty gaps bias every estimator.
    pub(super) fn dither(&mut self, context: &Context) -> Result<()> {
        let steps = &self.whole.steps;
        self.space = self.space.dithered(steps, self.random_state).held(context)?;
        self.chunked
            .iter_mut()
            .try_for_each(|chunked| chunked.dither(self.restored > 0, context))?;
        let rounded: Vec<usize> = (0..steps.len()).filter(|&j| steps[j] > 0.0).collect();
        let columns = self.space.points().label(&rounded);
        self.findings.dither = Some(Dither { columns, restored: self.restored });
        Ok(())
    }
}

/// For each merged row, the one of `points` that stands for it, unless that was merged in turn.
fn stand_ins(points: &Points, merged: &[(usize, usize)]) -> Result<Vec<Option<usize>>> {
    let rows = buffer::collect((0..points.n_rows()).map(|row| points.original_row(row)))?;
    buffer::collect(merged.iter().map(|(_, first)| rows.binary_search(first).ok()))
}
