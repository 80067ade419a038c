//! Reading a space a strip of columns at a time, for rows that are too long for the cache.

use std::ops::Range;

use super::direction::Direction;
use super::metric::Input;
use super::space::Space;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::{Context, Result};

/// Gives the same bits as reading whole rows.
pub(crate) struct StripReader<'a> {
    pub space: Space<'a>,
    /// One for each row, under an angular metric.
    directions: Vec<Direction>,
}

impl<'a> StripReader<'a> {
    pub fn new(space: &Space<'a>, context: &Context) -> Result<Self> {
        let directions = match space.metric().input() {
            Input::Directions { centred } => context.map(0..space.n_rows(), |room, row| {
                let values = buffer::scratch(room, space.n_columns())?;
                space.points().read_row(row, values);
                Ok(vectorized!(_ => Direction::take(values, centred)))
            })?,
            _ => Vec::new(),
        };
        Ok(Self { space: space.clone(), directions })
    }

    pub fn select_rows(&self, rows: Vec<usize>) -> Result<Self> {
        let directions = rows.iter().filter_map(|&row| self.directions.get(row).copied());
        Ok(Self { directions: buffer::collect(directions)?, space: self.space.as_queries(rows) })
    }

    /// Writes each row's coordinates in `columns` at the start of its run of `stride` values.
    pub fn read(&self, rows: Range<usize>, columns: Range<usize>, stride: usize, out: &mut [f64]) {
        self.space.points().read_part(rows.clone(), columns.clone(), stride, out);
        for (row, values) in rows.zip(out.chunks_mut(stride)) {
            let values = &mut values[..columns.len()];
            vectorized!(_ => match self.directions.get(row) {
                Some(direction) => direction.apply(values),
                None => self.space.scaling().transform_part(columns.start, values),
            });
            self.space.add_dither(row, columns.start, values);
        }
    }
}
