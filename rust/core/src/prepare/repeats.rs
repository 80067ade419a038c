//! Keeping one row of each set of copies, in all of a table or in a sample of it.

use super::findings::Repeats;
use super::near_copies::{differ_in_some_columns, near_copies};
use super::rows::Prepared;
use crate::base::buffer;
use crate::data::points::Points;
use crate::kernels::rows::{Copies, Sample, row_hashes};
use crate::{Context, Result};

impl<'a> Prepared<'a> {
    /// Keeps one of each set of rows that are equal, or equal but for round-off.
    /// The rest stay in order. One row is left if all are equal.
    pub fn merge_copies(mut self, context: &Context) -> Result<(Self, Repeats)> {
        if differ_in_some_columns(&self.space, &self.spreads, context)? {
            return Ok((Self { space: self.space.held(context)?, ..self }, Repeats::exact(0)));
        }
        let points = self.space.points();
        let first = Copies::find(points, &row_hashes(points, context)?, context)?.first;
        let exact = buffer::collect((0..).zip(first).filter(|(row, first)| row != first))?;
        self.leave_out(&exact)?;
        self.space = self.space.held(context)?;
        let near = near_copies(&self.space, &self.spreads, context)?;
        self.leave_out(&near)?;
        Ok((self, Repeats { near: near.len(), ..Repeats::exact(exact.len()) }))
    }

    fn leave_out(&mut self, copies: &[(u32, u32)]) -> Result<()> {
        if copies.is_empty() {
            return Ok(());
        }
        let mut kept = buffer::filled(true, self.space.n_rows())?;
        let original = |row: u32| self.space.points().original_row(row as usize);
        buffer::reserve(&mut self.merged, copies.len())?;
        for &(copy, first) in copies {
            kept[copy as usize] = false;
            self.merged.push((original(copy), original(first)));
        }
        self.space =
            self.space.select_rows(buffer::collect((0..kept.len()).filter(|&row| kept[row]))?);
        Ok(())
    }

    /// The same preparation of other rows of the table.
    pub fn over(&self, points: Points<'a>) -> Self {
        Self { space: self.space.over(points), ..self.clone() }
    }

    /// At most `size` distinct rows, in the table's order.
    pub fn sampled(
        &self,
        size: usize,
        random_state: u64,
        context: &Context,
    ) -> Result<(Self, Sample)> {
        let source = Sample::source(self.space.points(), size, random_state, context)?;
        let sample = Sample::draw(&source, size, random_state, context)?;
        let mut rows = sample.rows()?;
        rows.sort_unstable();
        let points = source.select_rows(rows);
        self.space.metric().check_rows(&points, context)?;
        Ok((self.over(points), sample))
    }
}
